"""The triangle meshes that everything is drawn with. Solid ones fill the unit cube."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import ConvexHull


@dataclass(frozen=True, eq=False)
class Shape:
    triangles: np.ndarray  # (n, 3, 3), anticlockwise seen from outside
    colors: np.ndarray | None = None  # (n, 3) from 0 to 1, in place of the material's


def _in_unit_cube(points: np.ndarray) -> np.ndarray:
    rows = points.reshape(-1, 3)
    return (points - rows.min(0)) / np.ptp(rows, axis=0)


def _hull(points: np.ndarray) -> Shape:
    points = _in_unit_cube(points)
    hull = ConvexHull(points)
    triangles = points[hull.simplices]
    inward = (cross_products(triangles) * hull.equations[:, :3]).sum(1) < 0
    triangles[inward] = triangles[inward, ::-1]
    return Shape(triangles.astype(np.float32))


def _turned(profile: list[tuple[float, float]], sides: int = 16, power: float = 1) -> np.ndarray:
    """Rings of (radius, height). A power below 1 squares the rings off."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    ring = np.sign(ring) * np.abs(ring) ** power
    return np.vstack([np.c_[ring * radius, np.full(sides, z)] for radius, z in profile])


def cross_products(triangles: np.ndarray) -> np.ndarray:
    """Outward normals, each twice as long as its triangle is large."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def sheet(outline: shapely.Geometry, *, facing_up: bool) -> Shape:
    """A level polygon at height 0, in its own coordinates."""
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(outline))
    triangles = np.pad(corners.reshape(-1, 4, 2)[:, :3], ((0, 0), (0, 0), (0, 1)))
    wrong = (cross_products(triangles)[:, 2] > 0) != facing_up
    triangles[wrong] = triangles[wrong, ::-1]
    return Shape(triangles.astype(np.float32))


def patch(grid: np.ndarray, *, two_sided: bool = False) -> Shape:
    """The surface through rows of points. It faces up if rows run along x and follow along y."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    corners = (a, b, c, a, c, d) + ((c, b, a, d, c, a) if two_sided else ())
    return Shape(np.stack(corners, axis=-2).reshape(-1, 3, 3).astype(np.float32))


def _rings(profile: list[tuple[float, float, float]], sides: int = 16) -> np.ndarray:
    """Closed rings of (radius, height, norm), which is 2 for a circle and infinite for a square."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    rings = [
        np.c_[radius * circle / np.linalg.norm(circle, norm, 1, True), np.full(sides + 1, z)]
        for radius, z, norm in profile
    ]
    return np.array(rings)


def _lathed(profile: list[tuple[float, float, float]], sides: int = 16) -> Shape:
    """The profile climbs the outside, and goes down the inside of what is hollow."""
    return patch(_in_unit_cube(_rings(profile, sides)))


def _heap(seed: int) -> Shape:
    dome = [(0.9, 0), (1, 0.25), (0.85, 0.55), (0.6, 0.8), (0.3, 0.95), (0, 0.9)]
    rings = _rings([(radius, z, 2.5) for radius, z in dome], 10)
    waves = np.random.default_rng(seed).normal(0, 3.5, (2, 3, 3))
    rings[1:] += 0.14 * np.sin(rings[1:] @ waves[0] + seed) + 0.1 * np.cos(rings[1:] @ waves[1])
    return patch(_in_unit_cube(rings))


def _basin(norm: float, rim: float) -> Shape:
    """A hollow in a square rim, to be sunk into a top."""
    inner = [(1 - rim, 1), (0.94 - rim, 0.45), (0.75 - rim, 0.06), (0, 0)]
    return _lathed([(1, 1, np.inf), *((radius, z, norm) for radius, z in inner)], 24)


_STRAIGHT = [(1.0, 0.0), (1.0, 1.0)]
BOX = _hull(_turned(_STRAIGHT, 4))
CYLINDER = _hull(_turned(_STRAIGHT, 24))
PIPE = _hull(_turned(_STRAIGHT, 12)[:, ::-1])  # lies along x
ROUNDED = _hull(_turned(_STRAIGHT, 24, 0.35))
CONE = _hull(_turned([(1, 0), (0.55, 1)]))
BUCKET = _hull(_turned([(0.75, 0), (1, 1)], power=0.6))
CUSHION = _hull(_turned([(0.8, 0), (1, 0.2), (1, 0.8), (0.8, 1)], power=0.3))
BALL = _hull(_turned([(np.sin(a), np.cos(a)) for a in np.linspace(0.3, np.pi - 0.3, 6)], 12))
ROD = _hull(_turned(_STRAIGHT, 6))
DISC = _hull(_turned(_STRAIGHT)[:, [0, 2, 1]])  # faces along y
PILLOW = _hull(
    _rings([(0.45, 0, 2), (0.85, 0.2, 3), (1, 0.5, 6), (0.85, 0.8, 3), (0.45, 1, 2)]).reshape(-1, 3)
)
HEAPS = tuple(_heap(seed) for seed in range(8))
BASINS = (_basin(2, 0.12), _basin(3.5, 0.1), _basin(8, 0.08))
BOWLS = tuple(
    _lathed(
        [
            (0, 0, n),
            (0.55, 0, n),
            (0.92, 0.55, n),
            (1, 1, n),
            (0.82, 1, n),
            (0.55, 0.3, n),
            (0, 0.2, n),
        ]
    )
    for n in (2, 3, 7)
)
BIN = _lathed([(0.8, 0, 3), (1, 1, 3), (0.93, 1, 3), (0.78, 0.3, 3), (0, 0.3, 3)], 12)
CRATE = _lathed(
    [(1, 0, np.inf), (1, 1, np.inf), (0.94, 1, np.inf), (0.94, 0.3, np.inf), (0, 0.3, 2)], 8
)
VASE = _lathed(
    [(0.6, 0, 2), (1, 0.35, 2), (0.8, 0.65, 2), (0.35, 0.85, 2), (0.45, 1, 2), (0, 1, 2)], 8
)
BOTTLE = _lathed([(1, 0, 2), (1, 0.65, 2), (0.35, 0.8, 2), (0.35, 1, 2), (0, 1, 2)], 6)
SHADES = tuple(
    _lathed([(1, 0, n), (top, 1, n), (0.97 * top, 1, n), (0.97, 0, n)])
    for top, n in ((0.45, 2), (0.7, 2), (1, 2), (0.7, 12))
)
HOOD = _hull(
    np.array(
        [
            (x * r, y * r - 1 + r, z)
            for x in (-1, 1)
            for y in (-1, 1)
            for r, z in ((1, 0), (1, 0.25), (0.45, 1))
        ]
    )
)
