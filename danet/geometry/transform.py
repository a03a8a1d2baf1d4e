"""Moving points. BLAS would do, but its threads then spin, and slow whatever runs next."""

import numpy as np

from danet.errors import DanetError
from danet.geometry.voxels import read_only
from danet.runtime.compiled import kernel, spread


def transformed(positions: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`positions` (..., 3) under a 4 × 4 affine `matrix`, as float32."""
    points = read_only(np.asarray(positions, np.float32))
    if points.shape[-1] != 3 or matrix.shape != (4, 4):
        raise DanetError(f"A matrix of {matrix.shape} cannot move points of shape {points.shape}.")
    moved = np.empty(points.shape, np.float32)
    arrays = matrix.astype(np.float32), points.reshape(-1, 3), moved.reshape(-1, 3)
    spread(_transform, points.size // 3, *arrays, grain=100_000)
    return moved


@kernel
def _transform(
    start: int, stop: int, matrix: np.ndarray, points: np.ndarray, moved: np.ndarray
) -> None:
    for point in range(np.uint64(start), np.uint64(stop)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        for axis in range(3):
            turned = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z
            moved[point, axis] = turned + matrix[axis, 3]
