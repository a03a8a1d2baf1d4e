"""The order in which a scan lists its points changes nothing."""

import numpy as np
import pytest

import danet
from danet.data.scan import Scan
from danet.geometry.orientation import find_orientation
from tests.geometry.built_rooms import as_saved, block, building, points_on, room


def reordered(scan):
    for order in (np.random.default_rng(0).permutation(len(scan)), scan.positions[:, 2].argsort()):
        yield scan.subset(order)


@pytest.mark.parametrize(
    ("parts", "count"),
    [(room(), 500), (room(), 8_000), (room(), 450_000), (building(3, 2, 2), 150_000)],
    ids=["no room", "sparse", "dense", "building"],
)
def test_the_orientation_is_exactly_the_same(parts, count):
    scan = as_saved(points_on(parts, count).round(2), tilt=4, yaw=20, units="mm")
    given = {"tilt": (3, 2)} if count < 1000 else {}
    found = find_orientation(scan, **given)
    assert [find_orientation(other, **given) for other in reordered(scan)] == [found, found]


def test_repeated_points_count_once():
    points = points_on(room()).astype(np.float32)
    repeated = np.vstack([np.tile(points[0], (2_000_000, 1)), *[points] * 3])
    assert find_orientation(Scan(repeated)) == find_orientation(Scan(points))


@pytest.mark.parametrize("distinct", [1, 2, 3, 20])
def test_a_few_points_many_times_are_no_room(distinct):
    points = np.tile(points_on(room(), distinct), (2000, 1))
    assert find_orientation(as_saved(points)).doubt


def test_a_draw_is_even_on_a_lattice():
    from danet.geometry.draw import draw_points

    lattice = np.indices((64, 64, 64)).reshape(3, -1).T.astype(np.float32)
    drawn = draw_points(lattice, 32_000)
    assert len(np.unique(drawn, axis=0)) == 32_000
    for axis in drawn.T.astype(int):
        assert abs(np.bincount(axis) - 500).max() < 5 * 500**0.5


@pytest.mark.parametrize("count", [700, 5000])
def test_a_shape_gets_exactly_the_same_probabilities(count):
    scan = as_saved(points_on(block(0, 0, 0, 1, 0.6, 0.7), count))
    expected = danet.classify(scan, device="cpu").probabilities
    for other in reordered(scan):
        np.testing.assert_array_equal(danet.classify(other, device="cpu").probabilities, expected)
