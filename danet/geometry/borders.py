"""Class borders that follow the surface, and not the faces of the voxels."""

import numpy as np

from danet.runtime.compiled import kernel, spread

NEARBY = 8
"""The voxels that a point may take its result from: its own and those nearest to that."""

# A point's distances from a voxel along the surface, off it and in colour count in these units.
_ALONG, _OFF, _COLOR = 0.03, 0.01, 25.0


def on_borders(classes: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    """Which voxels have one of another class `nearby`, (voxels, NEARBY)."""
    return _differing(classes, nearby)


def likest_voxels(
    positions: np.ndarray,
    colors: np.ndarray | None,
    own: np.ndarray,
    nearby: np.ndarray,
    centroids: np.ndarray,
    voxel_colors: np.ndarray | None,
    normals: np.ndarray,
) -> np.ndarray:
    """For each point, of the voxels near its `own`, the one whose patch of surface suits it best.

    `normals` are the voxels' `normal_products`.
    """
    tones: tuple[np.ndarray, np.ndarray | None] = (
        (colors.astype(np.float32), voxel_colors) if colors is not None else (positions, centroids)
    )
    weights = np.array([_ALONG, _OFF, np.inf if colors is None else _COLOR], np.float32) ** -2
    chosen = np.empty_like(own)
    arrays = positions, centroids, *tones, normals, own, nearby, weights, chosen
    spread(_choose, len(own), *arrays, grain=4096)
    return chosen


@kernel
def _differing(classes: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    differs = np.zeros(len(nearby), np.bool_)
    for voxel in range(len(nearby)):
        for other in nearby[voxel]:
            differs[voxel] |= classes[other] != classes[voxel]
    return differs


@kernel
def _choose(
    start: int,
    stop: int,
    positions: np.ndarray,
    centroids: np.ndarray,
    colors: np.ndarray,
    voxel_colors: np.ndarray,
    normals: np.ndarray,
    own: np.ndarray,
    nearby: np.ndarray,
    weights: np.ndarray,
    chosen: np.ndarray,
) -> None:
    for i in range(start, stop):
        least, best = np.float32(np.inf), own[i]
        for rank in range(nearby.shape[1]):
            v = np.uint32(nearby[own[i], rank])
            x = positions[i, 0] - centroids[v, 0]
            y = positions[i, 1] - centroids[v, 1]
            z = positions[i, 2] - centroids[v, 2]
            r = colors[i, 0] - voxel_colors[v, 0]
            g = colors[i, 1] - voxel_colors[v, 1]
            b = colors[i, 2] - voxel_colors[v, 2]
            mixed = normals[v, 3] * x * y + normals[v, 4] * x * z + normals[v, 5] * y * z
            off = normals[v, 0] * x * x + normals[v, 1] * y * y + normals[v, 2] * z * z
            cost = weights[0] * (x * x + y * y + z * z) + weights[2] * (r * r + g * g + b * b)
            cost += weights[1] * max(off + mixed + mixed, np.float32(0))
            least, best = min(cost, least), np.int32(v) if cost < least else best
        chosen[i] = best
