"""Tells a building from the sparse points that a scanner catches through its windows."""

import numpy as np

from .camera import Box, vector

_CELL = 0.5  # metres
_SPARSE = 0.2  # of the count that a cell of the building reaches for three points in four
_DWARFED = 2  # times the building's floor area


def without_surroundings(points: np.ndarray) -> np.ndarray:
    """The points over the well-filled part of the plan, if the rest would dwarf it."""
    x, y = np.floor(points[:, :2] / _CELL).astype(np.int64).T
    _, cells, counts = np.unique((x << 32) + y, return_inverse=True, return_counts=True)
    filling = counts[cells]
    filled = Box.around(points[filling >= _SPARSE * np.percentile(filling, 25)])
    box = Box(vector(np.subtract(filled.low, _CELL)), vector(np.add(filled.high, _CELL)))
    is_dwarfed = _plan_area(Box.around(points)) > _DWARFED * _plan_area(box)
    return points[box.holds(points)] if is_dwarfed else points


def _plan_area(box: Box) -> float:
    return (box.high[0] - box.low[0]) * (box.high[1] - box.low[1])
