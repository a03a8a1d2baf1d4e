import numpy as np
import pytest
from scipy.spatial.distance import cdist

from danet.data.architecture import Preprocessing
from danet.geometry.pyramid import build_pyramid
from danet.models.room_inputs import prepare, thin


@pytest.fixture
def points():
    return np.random.default_rng(0).random((1500, 3), np.float32) * np.float32([1.5, 1.5, 0.02])


def test_links_join_each_level_to_the_next(points):
    pyramid, order = build_pyramid(points, np.ones(len(points)), Preprocessing())
    np.testing.assert_array_equal(pyramid.levels[0].positions, points[order])
    for link, fine, coarse in zip(pyramid.links, pyramid.levels, pyramid.levels[1:], strict=False):
        np.testing.assert_array_equal(fine.positions[link.centres], coarse.positions)
        distances = cdist(fine.positions, coarse.positions)
        np.testing.assert_array_equal(link.parents[:, 0], distances.argmin(axis=1))
        np.testing.assert_allclose(link.weights.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("weigh_by_count", [False, True])
def test_counts_raise_the_density_only_when_asked_and_only_relatively(points, weigh_by_count):
    settings = Preprocessing(weigh_by_count=weigh_by_count)
    crowded = points[:, 0] < 0.4

    def densities(counts):
        pyramid, order = build_pyramid(points, counts, settings)
        return pyramid.levels[0].density[points[order, 0] < 0.2]

    even = densities(np.ones(len(points)))
    np.testing.assert_allclose(densities(np.full(len(points), 50)), even, atol=1e-5)
    gain = np.exp(densities(np.where(crowded, 10, 1)) - even)
    np.testing.assert_allclose(gain, 10 if weigh_by_count else 1, rtol=1e-3)


def plane(points_a_voxel, slope):
    """Evenly spread over 3 m by 3 m, rising along x."""
    steps = np.arange(int(points_a_voxel * 9 / 0.04**2))[:, None] * (0.7548776662, 0.5698402910)
    u, v = 3 * (steps % 1).T
    return np.column_stack([u / np.hypot(1, slope), v, u * slope / np.hypot(1, slope)])


def inner_values(points, settings):
    sample = prepare(thin(points, None, settings)[0], settings)
    inner = [
        np.linalg.norm(level.positions - points.mean(axis=0), axis=1) < 0.8
        for level in sample.pyramid.levels
    ]
    levels = zip(sample.pyramid.levels, inner, strict=True)
    return [np.exp(level.density[rows]) for level, rows in levels], sample.inputs[inner[0]]


@pytest.mark.parametrize("slope", [0, 0.03, 1])
@pytest.mark.parametrize("points_a_voxel", [1, 2, 8])
def test_the_scans_density_is_the_same_all_over_an_even_plane(slope, points_a_voxel):
    densities, _ = inner_values(plane(points_a_voxel, slope), Preprocessing(density="scan"))
    for density in densities[:3]:
        np.testing.assert_allclose(
            density, 1 - np.exp(-points_a_voxel), rtol=0.2 / points_a_voxel**0.5
        )


@pytest.mark.parametrize("slope", [0, 1])
def test_the_inputs_hold_a_planes_normal(slope):
    _, inputs = inner_values(plane(4, slope), Preprocessing(normals=True))
    normals = inputs[:, -6:] / 2 + np.array([1, 1, 1, 0, 0, 0]) / 3
    x, z = np.array([-slope, 1]) / np.hypot(1, slope)
    np.testing.assert_allclose(normals.mean(axis=0), [x * x, 0, z * z, 0, x * z, 0], atol=0.1)


def test_sampling_can_stop_at_a_count(points):
    settings = Preprocessing(spacings=(0.01, 0.02, 0.04), centres=0.25)
    pyramid, _ = build_pyramid(points, np.ones(len(points)), settings)
    assert [level.sizes for level in pyramid.levels] == [(1500,), (375,), (94,)]
