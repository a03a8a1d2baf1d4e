"""A scan boiled down to a few thousand patches of equal area, whatever its units and density."""

from dataclasses import dataclass

import numpy as np

from danet.geometry.neighbours import search
from danet.geometry.orientation.sample import even_sample, find_bulk
from danet.geometry.tree import build_tree
from danet.runtime.compiled import spread

POINTS_PER_PATCH = 6
NEIGHBOURS = 12
FEWEST_PATCHES = 2_500
ENOUGH_PLANES = 0.5  # of the patches
CLEAR_GAIN = 0.15
COARSER = 3.5
PLANE_THICKNESS = 0.06  # the most variance across a plane, as a share of the least within it
STRAY_AREA = 6  # times the median patch: a rough patch this wide is scattered points
LARGEST_AREA = 16  # times the median patch


@dataclass(frozen=True, eq=False)
class Surface:
    """Coordinates come first, (3, n), so that each is contiguous."""

    points: np.ndarray
    normals: np.ndarray  # of either sign; zero where the patch is no plane
    patch_area: float

    def transformed(self, rotation: np.ndarray, scale: float = 1.0) -> "Surface":
        return Surface(
            rotation * scale @ self.points, rotation @ self.normals, self.patch_area * scale**2
        )

    @property
    def area(self) -> float:
        return self.points.shape[1] * self.patch_area

    @property
    def planar(self) -> np.ndarray:
        return np.asarray(self.normals.any(axis=0))


def sample_surface(positions: np.ndarray) -> Surface | None:
    """None where the points span no surface."""
    if (bulk := find_bulk(positions)) is None:
        return None
    area = bulk.hull
    surface = _patches(even_sample(positions, bulk, area))
    # A building holds far more surface than its outside, and needs a closer look.
    if min(len(positions), bulk.sample_size(surface.area)) > 1.5 * bulk.sample_size(area):
        area = surface.area
        surface = _patches(even_sample(positions, bulk, area))
    # Noise hides the planes of a small scan unless the patches are wider.
    if surface.planar.mean() < ENOUGH_PLANES:
        coarse = _patches(even_sample(positions, bulk, area, COARSER))
        if coarse.planar.mean() > surface.planar.mean() + CLEAR_GAIN:
            surface = coarse
    return surface if surface.area else None


def _patches(points: np.ndarray) -> Surface:
    count = max(len(points) // POINTS_PER_PATCH, min(len(points), FEWEST_PATCHES))
    tree = build_tree(points)
    points = points.take(tree.order, axis=0)  # in which every few points spread evenly
    centres = points[np.linspace(0, len(points) - 1, count).astype(np.intp)]
    neighbours, squared_distances = search(tree, centres, NEIGHBOURS)
    squared_radii = squared_distances[:, -1].astype(np.float64)
    groups = np.array(points.T, np.float64, order="C").take(neighbours.T, axis=1)
    normals, thickness = map(
        np.hstack, zip(*spread(_planes, count, groups, grain=600), strict=True)
    )
    areas = np.pi * squared_radii / (NEIGHBOURS - 1) * len(points) / count
    typical = np.median(areas)
    # A stray is far from its neighbours. So is a point on a distant wall, but it lies amid them.
    amid = ((groups.mean(axis=1) - centres.T) ** 2).sum(axis=0) < squared_radii / 3
    areas[(areas > STRAY_AREA * typical) & ~(amid & (thickness < PLANE_THICKNESS / 4))] = 0
    normals *= thickness < PLANE_THICKNESS
    running = np.minimum(areas, LARGEST_AREA * typical).cumsum()
    patch_area = float(running[-1] / count)
    drawn = np.searchsorted(running, (np.arange(count) + 0.5) * patch_area)
    return Surface(centres.T.take(drawn, axis=1), normals.take(drawn, axis=1), patch_area)


def _planes(start: int, stop: int, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The normal and relative thickness of some of the groups (3, neighbours, n)."""
    groups = groups[..., start:stop]
    offsets = groups - groups.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.einsum("ikn,jkn->nij", offsets, offsets))
    least, middle, most = variances.T
    is_sheet = middle > PLANE_THICKNESS * most  # a row of points has no normal
    return axes[:, :, 0].T, np.divide(least, middle, out=np.ones_like(least), where=is_sheet)
