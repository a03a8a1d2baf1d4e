"""The per-point loops: smooth noise and local averages."""

import numpy as np

from danet.runtime.compiled import kernel


@kernel
def _mix(x: int, y: int, z: int, seed: int) -> int:
    bits = (x * 73856093 + y * 19349663 + z * 83492791 + seed * 2654435761) & 0x7FFFFFFF
    bits = ((bits ^ (bits >> 15)) * 1540483477) & 0x7FFFFFFF
    bits = ((bits ^ (bits >> 13)) * 668265261) & 0x7FFFFFFF
    return bits ^ (bits >> 16)


@kernel
def _corner_weight(corner: int, u: float, v: float, w: float) -> float:
    return (
        (u if corner & 1 else 1 - u) * (v if corner & 2 else 1 - v) * (w if corner & 4 else 1 - w)
    )


@kernel
def noise(points: np.ndarray, seed: int) -> np.ndarray:
    """Values from -1 to 1 that change smoothly over one unit, and are random at whole numbers."""
    values = np.empty(len(points), np.float32)
    for i in range(len(points)):
        x, y, z = np.floor(points[i, 0]), np.floor(points[i, 1]), np.floor(points[i, 2])
        u, v, w = points[i, 0] - x, points[i, 1] - y, points[i, 2] - z
        u, v, w = u * u * (3 - 2 * u), v * v * (3 - 2 * v), w * w * (3 - 2 * w)
        total = 0.0
        for corner in range(8):
            bits = _mix(
                int(x) + (corner & 1), int(y) + (corner >> 1 & 1), int(z) + (corner >> 2), seed
            )
            total += _corner_weight(corner, u, v, w) * bits
        values[i] = total / 2**30 - 1
    return values


@kernel
def local_mean(
    points: np.ndarray, values: np.ndarray, cell: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of `values` within about `cell` of each point, and the count of points behind it.

    Values are spread over the corners of a sparse grid and read back, both trilinearly.
    """
    count, width = values.shape
    if count == 0:
        return np.zeros((0, width), np.float32), np.zeros(0, np.float32)
    low = np.array([points[:, axis].min() for axis in range(3)])
    size = [int((points[:, axis].max() - low[axis]) / cell) + 3 for axis in range(3)]
    slots = np.zeros((size[0], size[1], size[2]), np.int32)
    sums = np.zeros((min(8 * count, slots.size) + 1, width + 1), np.float32)
    result = np.zeros((count, width + 1), np.float32)
    used = 0
    for reading in (False, True):
        for i in range(count):
            u = (points[i, 0] - low[0]) / cell
            v = (points[i, 1] - low[1]) / cell
            w = (points[i, 2] - low[2]) / cell
            for corner in range(8):
                node = (int(u) + (corner & 1), int(v) + (corner >> 1 & 1), int(w) + (corner >> 2))
                if slots[node] == 0:
                    used += 1
                    slots[node] = used
                slot = slots[node]
                weight = np.float32(_corner_weight(corner, u - int(u), v - int(v), w - int(w)))
                if reading:
                    for channel in range(width + 1):
                        result[i, channel] += weight * sums[slot, channel]
                else:
                    for channel in range(width):
                        sums[slot, channel] += weight * values[i, channel]
                    sums[slot, width] += weight
    return result[:, :width] / result[:, width:], result[:, width]
