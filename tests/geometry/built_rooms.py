"""Rooms of rectangles, whose units, vertical and floors are known exactly."""

import numpy as np
from scipy.spatial.transform import Rotation

from danet.data.scan import Scan
from danet.geometry.orientation import METRES_PER_UNIT, Axis


def sheet(low, high):
    """A rectangle between two corners that agree in one coordinate."""
    return [(low, high)]


def sides(x0, y0, z0, x1, y1, z1):
    return [
        ((x0, y0, z0), (x1, y0, z1)),
        ((x0, y1, z0), (x1, y1, z1)),
        ((x0, y0, z0), (x0, y1, z1)),
        ((x1, y0, z0), (x1, y1, z1)),
    ]


def slab(x0, y0, x1, y1, z):
    return [((x0, y0, z), (x1, y1, z))]


def block(x0, y0, z0, x1, y1, z1):
    return sides(x0, y0, z0, x1, y1, z1) + slab(x0, y0, x1, y1, z1)


def room(length=5.0, width=4.0, height=2.7, *, at=(0, 0, 0), floor=True, ceiling=True, seed=0):
    """Walls, and about one table, chair and cupboard for each ten square metres."""
    random = np.random.default_rng(seed)
    parts = sides(0, 0, 0, length, width, height)
    parts += slab(0, 0, length, width, 0) * floor + slab(0, 0, length, width, height) * ceiling
    for _ in range(round(length * width / 10) if min(length, width) > 2.5 else 0):
        x, y = random.uniform((0, 0), (length - 1.6, width - 1.4))
        parts += block(x, y, 0.7, x + 1.6, y + 0.8, 0.74)
        parts += block(x + 0.5, y + 0.9, 0.38, x + 0.95, y + 1.35, 0.45)
        parts += sheet((x + 0.5, y + 1.35, 0.45), (x + 0.95, y + 1.35, 0.9))
        x, y = random.uniform(0, length - 0.8), random.choice([0, width - 0.4])
        parts += block(x, y, 0, x + 0.8, y + 0.4, random.uniform(0.8, 2.0))
    return list(np.array(parts) + at)


def building(columns, rows, storeys=1, *, height=2.7, slab_depth=0.3):
    """A grid of offices on each storey."""
    return [
        part
        for x, y, z in np.ndindex(columns, rows, storeys)
        for part in room(
            height=height, at=(5.15 * x, 4.15 * y, (height + slab_depth) * z), seed=x + 9 * y + z
        )
    ]


def street(seed=0):
    """A road between uneven house fronts, with parked cars."""
    random = np.random.default_rng(seed)
    parts = slab(0, 0, 80, 18, 0)
    for x in range(0, 80, 10):
        for y, kerb in ((0, 3), (18, 13)):
            parts += sheet((x, y, 0), (x + 10, y, random.uniform(6, 15)))
            parts += block(x, kerb, 0.2, x + 4.4, kerb + 1.8, 1.4)
    return parts


def points_on(parts, count=40_000, noise=0.004, seed=0):
    random = np.random.default_rng(seed)
    low, high = np.array(parts, dtype=float).transpose(1, 0, 2)
    areas = np.sort(high - low)[:, 1:].prod(axis=1)
    part = random.choice(len(areas), count, p=areas / areas.sum())
    points = low[part] + random.random((count, 3)) * (high - low)[part]
    return points + random.normal(0, noise, (count, 3))


def as_saved(points, *, units="m", up="z", tilt=0.0, towards=30.0, yaw=0.0, shift=(0, 0, 0)):
    """The scan that a file of these upright, metric points would give."""
    hinge = np.array([np.cos(np.radians(towards)), np.sin(np.radians(towards)), 0])
    turn = Rotation.from_rotvec(hinge * tilt, True) * Rotation.from_euler("z", yaw, True)
    xyz = points @ turn.as_matrix().T @ Axis(up).rotation / METRES_PER_UNIT[units] + shift
    origin = np.round(xyz[0]) if len(xyz) else np.zeros(3)
    return Scan((xyz - origin).astype(np.float32), origin)
