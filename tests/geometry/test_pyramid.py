import numpy as np
import pytest
from scipy.spatial.distance import cdist

from danet.architecture import Preprocessing
from danet.geometry.pyramid import build_pyramid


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
