"""Thinning a scan as a poorer scanner would, for the density test and the stress test."""

from dataclasses import replace
from enum import StrEnum

import numpy as np

from danet.data.scan import Scan
from danet.io.mesh import with_surface

SCANNER_HEIGHT = 1.5
POINT_COUNTS = (1024, 512, 256, 128, 64)  # to which a shape is thinned
_STRAY_PERCENT = 0.5
_SURFACE_SPACING = 0.015  # metres


class Thinning(StrEnum):
    UNIFORM = "uniform"
    RANGE = "range"


def as_cloud(scan: Scan, metres_per_unit: float = 1) -> Scan:
    """The scan's points and then, of a mesh, its surface's. Dropping vertices would tear holes."""
    if scan.faces is None:
        return scan
    return replace(with_surface(scan, _SURFACE_SPACING / metres_per_unit), faces=None)


def thinning_keys(upright: np.ndarray, thinning: Thinning) -> np.ndarray:
    """A seeded random key for each of the `upright` points; thinning keeps the lowest keys.

    With RANGE, the keys below r² are every point within r metres of a scanner in one corner,
    and beyond that a share that falls as 1/range².
    """
    keys = np.random.default_rng(0).random(len(upright))
    if Thinning(thinning) is Thinning.RANGE:
        corner = np.percentile(upright[:, :2], _STRAY_PERCENT, axis=0)
        keys *= np.square(upright - (*corner, SCANNER_HEIGHT)).sum(axis=1)
    return keys


def keep_share(keys: np.ndarray, share: float) -> np.ndarray:
    """The indices, ascending, of that share of the points. A smaller share keeps a subset."""
    last = max(round(share * len(keys)), 1) - 1
    return np.flatnonzero(keys <= np.partition(keys, last)[last])


def random_points(total: int, count: int, seed: int) -> np.ndarray:
    """The indices of `count` of `total` points. With one seed, fewer are a subset of more."""
    return np.random.default_rng(seed).permutation(total)[:count]
