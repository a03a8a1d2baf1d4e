"""The GPU's geometry against the CPU's. With no GPU, Triton's interpreter runs it."""

import numpy as np
import pytest
import torch

from danet.geometry.neighbours import search
from danet.geometry.tree import build_tree
from danet.geometry.voxels import average_voxels, read_only

cuda = pytest.importorskip("danet.geometry.cuda")
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@pytest.mark.parametrize(
    ("points", "queries", "count"), [(330, 70, 16), (100, 33, 3), (5, 40, 16), (1, 1, 1)]
)
def test_neighbours_equal_the_cpus(points, queries, count):
    rng = np.random.default_rng(0)
    tree = build_tree(rng.random((points, 3), np.float32) * np.float32([8, 1, 0.1]))
    asking = rng.random((queries, 3), np.float32) * np.float32([8, 1, 0.1])
    asking = asking[build_tree(asking).order]
    found, distances = cuda.search(DEVICE, tree, asking, count)
    expected, expected_distances = search(tree, asking, count)
    np.testing.assert_array_equal(found, expected, strict=True)
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-5, strict=True)


@pytest.mark.filterwarnings("error")
def test_voxels_equal_the_cpus_to_the_last_bit():
    rng = np.random.default_rng(0)
    positions = rng.normal(size=(50_000, 3)).astype(np.float32)
    positions[0] = 1000
    values = positions, read_only(rng.integers(256, size=positions.shape, dtype=np.uint8))
    voxels, means = cuda.average_voxels(DEVICE, 0.2, *values)
    expected, expected_means = average_voxels(0.2, *values)
    np.testing.assert_array_equal(voxels.of_point, expected.of_point, strict=True)
    np.testing.assert_array_equal(voxels.counts, expected.counts, strict=True)
    np.testing.assert_array_equal(means, expected_means, strict=True)
