"""A random sample of points that does not depend on the order in which they are listed."""

import numpy as np

from danet.errors import DanetError
from danet.geometry.voxels import read_only
from danet.runtime.compiled import kernel, spread

_HASHES = 1 << 63
_FIRST_FACTOR, _SECOND_FACTOR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_BLOCK = 1024
_SPARE = 1.1  # so that one pass nearly always finds enough


def draw_points(positions: np.ndarray, count: int) -> np.ndarray:
    """`count` of the distinct `positions` (n, 3), or all of them, as float32 in random order.

    They are those whose coordinates have the smallest hashes, so the same points give the same
    array however they were sorted, and a fixed stride cannot follow scan lines.
    """
    positions = read_only(np.asarray(positions, np.float32))
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise DanetError(f"Points must have the shape (n, 3), not {positions.shape}.")
    share = _SPARE * (count + 100) / max(len(positions), 1)
    while True:
        limit = min(int(share * _HASHES), _HASHES - 1)
        shares = spread(_below, len(positions), positions.view(np.uint32), limit, grain=200_000)
        hashes, points = map(np.concatenate, zip(*shares, strict=True))
        order = hashes.argsort()
        distinct = order[np.diff(hashes[order], prepend=-1) != 0]
        if len(distinct) >= count or share >= 1:
            return positions.take(points[distinct[:count]], axis=0)
        share *= 2 * count / max(len(distinct), 1)  # many points are listed more than once


@kernel
def _hash(x: np.uint32, y: np.uint32, z: np.uint32) -> np.int64:
    half = np.uint64(32)
    value = (np.uint64(x) << half | np.uint64(y)) * _FIRST_FACTOR
    value = ((value ^ value >> half) + ~np.uint64(z)) * _SECOND_FACTOR
    value = (value ^ value >> half) * _SECOND_FACTOR
    return np.int64(value >> np.uint64(1))


@kernel
def _below(start: int, stop: int, bits: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The hashes up to `limit`, and their points. Only the filled pages cost memory."""
    hashes, points = np.empty(stop - start, np.int64), np.empty(stop - start, np.int64)
    block, found = np.empty(_BLOCK, np.int64), 0
    for first in range(start, stop, _BLOCK):
        count, rows = min(_BLOCK, stop - first), bits[first:].ravel()
        for at in range(count):  # a loop of its own, which LLVM can vectorise
            block[at] = _hash(rows[3 * at], rows[3 * at + 1], rows[3 * at + 2])
        for at in range(count):
            if block[at] <= limit:
                hashes[found], points[found] = block[at], first + at
                found += 1
    return hashes[:found].copy(), points[:found].copy()
