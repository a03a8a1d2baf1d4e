"""Thinning on a sparse grid. Time and memory follow the points, not the extent."""

from dataclasses import dataclass

import numpy as np

from danet.errors import DanetError
from danet.runtime.compiled import kernel

# A cell's key is a sum of large odd multiples of its indices; the key's top bits pick its slot.
KEY_FACTORS = _X, _Y, _Z = 0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9


@dataclass(frozen=True, eq=False)
class Voxels:
    """The occupied cells, numbered in the order in which points first fall into them."""

    of_point: np.ndarray  # (n,) int32
    counts: np.ndarray  # (voxels,) int32

    def __len__(self) -> int:
        return len(self.counts)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each voxel's mean of per-point `values` (n, 3), as float32."""
        if values.shape != (len(self.of_point), 3):
            raise DanetError(f"There must be three values a point, not {values.shape} in all.")
        return _mean(self.of_point, self.counts, read_only(values))

    def one_from_each(self) -> np.ndarray:
        """A point of each voxel, with no regard to the file's order, which may be by class."""
        count, picked = len(self.of_point), np.empty(len(self), np.int32)
        stride = next(prime for prime in (7919, 7927, 7933) if count % prime)
        scrambled = np.arange(count) * stride % count
        picked[self.of_point[scrambled]] = scrambled
        return picked


def voxelise(positions: np.ndarray, size: float) -> Voxels:
    """Group finite `positions` (n, 3) into cubes of side `size`."""
    positions = np.asarray(positions, np.float32)
    if positions.shape[1:] != (3,) or not 0 < size < np.inf:
        raise DanetError(f"Points of shape {positions.shape} cannot go into voxels of side {size}.")
    return Voxels(*_assign(read_only(positions), 1 / size))


def average_voxels(size: float, *values: np.ndarray) -> tuple[Voxels, list[np.ndarray]]:
    """The voxels of the positions that come first in `values`, and their means of all `values`."""
    voxels = voxelise(values[0], size)
    return voxels, [voxels.mean(each) for each in values]


def by_cell(centroids: np.ndarray, size: float) -> np.ndarray:
    """An order of voxels that owes nothing to that of the points: by cell, along x, y, then z."""
    cells = np.rint(centroids.T.astype(np.float64, order="C") * (1 / size))
    cells -= cells.min(axis=1, keepdims=True)
    _, deep, high = extent = cells.max(axis=1) + 1
    if extent.prod() < 2**53:
        keys = (cells[0] * deep + cells[1]) * high + cells[2]
        order = keys.argsort()
        if np.diff(keys[order]).all():  # rounding may put a centroid in the next cell
            return order
    return np.lexsort((*centroids.T, *cells[::-1]))


def read_only(array: np.ndarray) -> np.ndarray:
    """A contiguous read-only view, so that one compiled kernel serves every caller."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _slot_of(table: np.ndarray, bits: int, key: int) -> int:
    mask = (1 << bits) - 1
    slot = (key >> (64 - bits)) & mask
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(
    table: np.ndarray,
    bits: int,
    positions: np.ndarray,
    scale: float,
    of_point: np.ndarray,
    start: int,
    found: int,
) -> tuple[int, int]:
    """Assign points from `start` until the table is half full. Rows are (key, voxel + 1)."""
    for point in range(start, len(positions)):
        # Cells are centred on zero, so that a floor at z = 0 does not straddle two layers.
        key = (
            int(np.rint(positions[point, 0] * scale)) * _X
            + int(np.rint(positions[point, 1] * scale)) * _Y
            + int(np.rint(positions[point, 2] * scale)) * _Z
        )
        slot = _slot_of(table, bits, key)
        if not table[slot, 1]:
            if 2 * found >= len(table):
                return point, found
            found += 1
            table[slot, 0] = key
            table[slot, 1] = found
        of_point[point] = table[slot, 1] - 1
    return len(positions), found


@kernel
def _assign(positions: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    of_point = np.empty(len(positions), np.int32)
    table = np.zeros((0, 2), np.int64)
    bits, done, found = np.int64(15), np.int64(0), np.int64(0)
    while done < len(positions):
        bits += 2
        full, table = table, np.zeros((1 << bits, 2), np.int64)
        for row in range(len(full)):
            if full[row, 1]:
                slot = _slot_of(table, bits, full[row, 0])
                table[slot, 0], table[slot, 1] = full[row, 0], full[row, 1]
        done, found = _fill(table, bits, positions, scale, of_point, done, found)
    counts = np.zeros(found, np.int32)
    for voxel in of_point:
        counts[voxel] += 1
    return of_point, counts


@kernel
def _mean(of_point: np.ndarray, counts: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(counts), 3))
    for point, voxel in enumerate(of_point):
        for axis in range(3):
            sums[voxel, axis] += values[point, axis]
    means = np.empty((len(counts), 3), np.float32)
    for voxel, count in enumerate(counts):
        for axis in range(3):
            means[voxel, axis] = sums[voxel, axis] / count
    return means
