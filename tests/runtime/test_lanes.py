"""`lanes` writes LLVM IR through Numba's internals, so these vet a new Numba for us."""

import numba
import numpy as np
import pytest
import torch

from danet.runtime import lanes
from danet.runtime.lanes import LANES, load, load_every, splat, store, where

A, B = np.random.default_rng(0).normal(size=(2, LANES)).astype(np.float32)


def test_arithmetic_with_lanes_and_with_numbers_on_either_side():
    @numba.njit
    def compute(first, second, out):
        a, b = load(first, 0), load(second, 0)
        gained = a
        gained += b
        rows = (a + b, a - b, a * b, a / b, min(a, b), max(a, b), gained, lanes.sqrt(a * a))
        for row, value in enumerate((*rows, 2.0 - a, a / 4, min(a, 0.0), splat(1.5))):
            store(out, row * LANES, value)

    compute(A, B, out := np.empty((12, LANES), np.float32))
    rows = A + B, A - B, A * B, A / B, np.minimum(A, B), np.maximum(A, B), A + B, abs(A)
    np.testing.assert_array_equal(out, [*rows, 2 - A, A / 4, A.clip(max=0), np.full(LANES, 1.5)])


def test_masks_choose_and_reductions_see_every_lane():
    @numba.njit
    def compute(first, second, chosen, ranks):
        a, b = load(first, 0), load(second, 0)
        store(chosen, 0, where(a < b, a, b))
        store(ranks, 0, where(a < b, 200, splat(7)))
        return lanes.any_lane(a < -50.0), lanes.largest(b), lanes.total(b)

    chosen, ranks = np.empty(LANES, np.float32), np.empty(LANES, np.uint8)
    assert not compute(A, B, chosen, ranks)[0]
    np.testing.assert_array_equal(chosen, np.minimum(A, B))
    np.testing.assert_array_equal(ranks, np.where(A < B, 200, 7))
    for spike in 100 * np.eye(LANES, dtype=np.float32):
        found = compute(A - spike, B + spike, chosen, ranks)
        assert found == pytest.approx((True, (B + spike).max(), B.sum() + 100))


@numba.njit
def copy(source, start, target, place):
    store(target, place, load(source, start))


@pytest.mark.parametrize(
    ("held", "kept"), [(np.float32, np.float32), (np.int32, np.uint8), (np.uint8, np.int32)]
)
def test_a_row_moves_between_any_offsets_and_touches_nothing_else(held, kept):
    source, target = np.arange(200, 240).astype(held), np.zeros((4, 10), kept)
    copy(source, 3, target, 5)
    np.testing.assert_array_equal(target.ravel(), np.pad(source[3 : 3 + LANES], (5, 35 - LANES)))


def test_uint16_is_bfloat16_as_torch_has_it():
    expected = torch.from_numpy(A).bfloat16()
    copy(A, 0, rounded := np.empty(LANES, np.uint16), 0)
    np.testing.assert_array_equal(rounded, expected.view(torch.uint16).numpy())
    copy(rounded, 0, widened := np.empty(LANES, np.float32), 0)
    np.testing.assert_array_equal(widened, expected.float().numpy())


@pytest.mark.parametrize("width", [1, 3, 8])
def test_short_strided_rows(width):
    @numba.njit
    def pick(source, target, width):
        store(target, 1, load_every(source, 2, 5, width) * 2.0)

    source, target = np.arange(50, dtype=np.float32), np.zeros(width + 2, np.float32)
    pick(source, target, lanes.width_of(width))
    np.testing.assert_array_equal(target, np.pad(2 * source[2::5][:width], 1))
