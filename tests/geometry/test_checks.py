import numpy as np
import pytest

import danet
from danet.errors import DanetError
from danet.geometry.neighbours import nearest, search
from danet.geometry.orientation import Orientation, find_orientation
from danet.geometry.sampling import farthest_points
from danet.geometry.tree import build_tree
from tests.geometry.built_rooms import as_saved, points_on, room

POINTS = np.random.default_rng(0).random((100, 3), np.float32)


def with_one(value):
    return np.vstack([POINTS, [0, value, 0]])


@pytest.mark.parametrize(
    "points",
    [POINTS[:, :2], POINTS[0], POINTS.astype(str), *map(with_one, (np.nan, -np.inf, 1e20, 1e300))],
    ids=["2D", "one row", "text", "NaN", "infinite", "far", "past float32"],
)
@pytest.mark.parametrize(
    "door",
    [
        build_tree,
        lambda points: nearest(POINTS, 3, points),
        lambda points: search(build_tree(POINTS), points, 3),
        lambda points: danet.density(points, 0.1),
    ],
    ids=["tree", "nearest", "search", "density"],
)
def test_points_that_a_kernel_cannot_take_are_refused(door, points):
    with pytest.raises(DanetError):
        door(points)


@pytest.mark.parametrize(
    "call",
    [
        lambda: build_tree(POINTS[:0]),
        lambda: nearest(POINTS, 0),
        lambda: search(build_tree(POINTS), POINTS, 1, np.arange(1, 101, dtype=np.int32)),
        lambda: search(build_tree(POINTS), POINTS, 1, np.arange(5, dtype=np.int32)),
        lambda: search(build_tree(POINTS), POINTS, 1, np.zeros(100, np.int32)),
        lambda: farthest_points(build_tree(POINTS), np.nan),
        lambda: danet.density(POINTS, 1e-30),
        lambda: danet.density(POINTS, 1e200),
        lambda: danet.density(with_one(1e12), 1e-9),
        lambda: Orientation().apply(POINTS[:, :2][:99]),
    ],
)
def test_other_arguments_are_checked(call):
    with pytest.raises(DanetError):
        call()


def test_no_queries_find_nothing():
    assert [each.shape for each in nearest(POINTS, 3, POINTS[:0])] == [(0, 3), (0, 3)]


@pytest.mark.parametrize("spacing", [1e30, 1e300, np.inf])
def test_any_spacing_leaves_a_point(spacing):
    assert farthest_points(build_tree(POINTS), spacing).tolist() == [0]


@pytest.mark.parametrize("floor", [1e300, -1e300, 1e30, 1e9, -5000])
@pytest.mark.parametrize("count", [100, 20_000])
def test_a_floor_far_from_the_scan_is_refused(floor, count):
    scan = as_saved(points_on(room(), count, noise=0), shift=(0, 0, 200))
    with pytest.raises(DanetError, match=r"nowhere near the scan.* between 200\.0 and 202\.7"):
        find_orientation(scan, floor=floor)


@pytest.mark.parametrize(
    "values",
    [
        {"lift": 1e300},
        {"lift": np.nan},
        {"tilt": (np.nan, 0)},
        {"tilt": (0, 90)},
        {"yaw_degrees": np.inf},
        {"storeys": (1e30,)},
        {"storeys": ()},
        {"dividers": (3.0,)},
        {"units": "yards"},
        {"up": "w"},
    ],
    ids=str,
)
def test_an_absurd_orientation_cannot_be_made(values):
    with pytest.raises(DanetError):
        Orientation(**values)
