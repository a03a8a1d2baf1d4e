import numpy as np
import pytest
from scipy.spatial.distance import cdist

import danet
from danet.runtime.resources import SAMPLE_ROOM

BANDWIDTHS = [0.02, 0.035, 0.05, 0.1, 0.2, 0.3]


def worst_error(xyz, bandwidth):
    """The 99th percentile of the error against the exact sum, at 300 of the points."""
    asked = np.random.default_rng(0).choice(len(xyz), 300, replace=False)
    exact = []
    for point in xyz[asked]:
        near = xyz[abs(xyz[:, 0] - point[0]) < 6 * bandwidth]
        exact.append(np.exp(cdist([point], near, "sqeuclidean") / (-2 * bandwidth**2)).sum())
    exact = np.array(exact) / (2 * np.pi * bandwidth**2) ** 1.5
    return np.percentile(abs(danet.density(xyz, bandwidth)[asked] / exact - 1), 99)


@pytest.mark.parametrize("bandwidth", BANDWIDTHS)
def test_close_to_the_exact_sum_with_a_dense_corner_and_strays(bandwidth):
    rng = np.random.default_rng(1)
    room = danet.read_scan(SAMPLE_ROOM).xyz
    kept = rng.random(len(room)) < 1 / np.square(room - room.min(axis=0)).sum(axis=1)
    strays = rng.uniform(room.min(axis=0), room.max(axis=0), (2000, 3))
    assert worst_error(np.vstack([room[kept], strays]), bandwidth) < 0.03


@pytest.mark.parametrize("bandwidth", [0.02, 0.05, 0.3])
def test_close_to_the_exact_sum_on_a_real_room(data, bandwidth):
    assert worst_error(danet.read_scan(data / "s3dis/Area_1/office_3").xyz, bandwidth) < 0.03


def test_the_unit_is_points_a_cubic_metre():
    cube = np.random.default_rng(2).random((100_000, 3))
    inner = (abs(cube - 0.5) < 0.25).all(axis=1)
    assert danet.density(cube, 0.06)[inner].mean() == pytest.approx(100_000, rel=0.03)


def test_survey_coordinates_change_nothing():
    points = np.random.default_rng(3).random((2000, 3))
    moved = points + np.array([500_000, 5_400_000, 300])
    np.testing.assert_allclose(danet.density(moved, 0.03), danet.density(points, 0.03), rtol=0.03)


def test_no_point_and_a_lone_point():
    assert danet.density(np.empty((0, 3)), 0.1).shape == (0,)
    assert danet.density([[1, 2, 3]], 0.1) == pytest.approx((2 * np.pi * 0.01) ** -1.5)


@pytest.mark.parametrize(
    ("xyz", "bandwidth", "cause"),
    [
        ([[0, 0, 0]], 0, "bandwidth"),
        ([[0, 0, 0]], np.nan, "bandwidth"),
        ([[0, 0]], 1, "shape"),
        ([[0, np.nan, 0]], 1, "finite"),
    ],
)
def test_bad_input_is_named(xyz, bandwidth, cause):
    with pytest.raises(danet.DanetError, match=cause):
        danet.density(xyz, bandwidth)
