"""Just enough of a scan's points to show its planes, whatever its units and density."""

import math
from typing import NamedTuple

import numpy as np

from danet.geometry.draw import draw_points
from danet.geometry.voxels import voxelise

GLANCE = 2_000
SAMPLE_RANGE = (20_000, 400_000)
DETAIL = 120  # points, for each unit of area³ / volume²: the more walls to a volume, the more
FAR = 10  # times the scan's core size


class Bulk(NamedTuple):
    """Where most points are, as a box of any attitude, in the file's units."""

    middle: np.ndarray
    reach: float
    hull: float  # the box's area
    volume: float

    def sample_size(self, area: float) -> int:
        """How many points a surface of this area, folded into the box, needs."""
        return int(np.clip(DETAIL * area**3 / self.volume**2, *SAMPLE_RANGE))


def find_bulk(positions: np.ndarray) -> Bulk | None:
    """None where nearly all points are the same."""
    glance = draw_points(positions, GLANCE).astype(np.float64)
    low, middle, high = np.quantile(glance, [0.02, 0.5, 0.98], axis=0)
    core_size = (high - low).max()
    if core_size < 1e-9:
        return None
    core = glance[(abs(glance - middle) <= core_size).all(axis=1)]
    variances = np.linalg.eigvalsh(np.cov(core.T))
    thin, wide, long = np.sqrt(12 * variances.clip(min=core_size**2 * 1e-7))
    hull = 2 * (thin * wide + thin * long + wide * long)
    return Bulk(middle, FAR * core_size, hull, thin * wide * long)


def even_sample(positions: np.ndarray, bulk: Bulk, area: float, coarser: float = 1) -> np.ndarray:
    """One point to a cell, since a scanner crowds its points round itself."""
    points = draw_points(positions, bulk.sample_size(area))
    cell = coarser * math.sqrt(area / len(points) / 2)
    near = np.abs(points.T - bulk.middle[:, None], order="C").max(axis=0) < bulk.reach
    points = points.compress(near, axis=0)
    voxels = voxelise(points, cell)
    if coarser > 1:
        return voxels.mean(points)
    # A real point, because a mean could fall between the two faces of a slab.
    kept = np.empty(len(voxels), np.intp)
    kept[voxels.of_point] = np.arange(len(points))
    return points.take(kept, axis=0)
