"""Whether bare class numbers are S3DIS's. Many lists count from 0, so the geometry must agree."""

import numpy as np

from danet.data.classes import S3DIS_CLASSES

_CEILING, _FLOOR, _WALL, _BEAM, _COLUMN, _WINDOW, _DOOR, _TABLE, _CHAIR, _SOFA = range(10)
_BOARD = S3DIS_CLASSES.names.index("board")
_LEVEL, _UPRIGHT = (_CEILING, _FLOOR), (_WALL, _WINDOW, _DOOR, _BOARD)
_PATCHES, _PATCH_POINTS = 100, 10


def lies_as_s3dis(positions: np.ndarray, labels: np.ndarray) -> bool:
    """Whether each class lies as its name says, about one vertical. Pose and scale are free."""
    size = int(np.clip(len(labels) // 100, 20_000, 200_000))
    if len(labels) > size:
        chosen = np.random.default_rng(0).integers(len(labels), size=size)
        positions, labels = positions[chosen], labels[chosen]
    groups = {label: positions[labels == label] for label in range(len(S3DIS_CLASSES))}
    groups = {k: v for k, v in groups.items() if len(v) >= max(_PATCH_POINTS, len(labels) / 500)}
    normals = {k: _flat_normals(groups[k]) for k in (*_LEVEL, *_UPRIGHT, _TABLE) if k in groups}
    structure = [k for k in (*_LEVEL, _WALL) if k in groups]
    if not structure or not all(len(normals[k]) for k in structure):
        return False
    levels = [normals[k] for k in structure if k in _LEVEL]
    up = _directions(np.concatenate(levels))[1][2] if levels else _directions(normals[_WALL])[1][0]

    def lies(label: int) -> bool:
        rise = np.abs(normals[label] @ up)
        return bool(len(rise) and np.mean(rise < 0.35 if label in _UPRIGHT else rise > 0.8) > 0.7)

    heights = {k: points @ up for k, points in groups.items()}
    # One level plane and one upright look the same with their names swapped, so more is needed.
    certain = _WALL in groups and _encloses(groups[_WALL])
    if len(levels) == 2:
        ceiling, floor = (np.percentile(heights[k], [10, 50, 90]) for k in _LEVEL)
        certain |= abs(ceiling[1] - floor[1]) > 2 * (np.ptp(ceiling) + np.ptp(floor))
    elif len(structure) == 2 and _TABLE in groups:
        certain |= lies(_TABLE)
    fittings = [lies(k) for k in _UPRIGHT if k in groups]
    return (
        bool(certain)
        and all(map(lies, structure))
        and 2 * sum(fittings) > len(fittings) - (_WALL not in groups)
        and _heights_agree(heights, up)
    )


def _flat_normals(points: np.ndarray) -> np.ndarray:
    """The normals of patches spread over `points`; none unless a fair share of them are flat."""
    points = (points - points[0]).astype(np.float64)
    centres = points[:: len(points) // _PATCHES + 1]
    # Without the centre's own square, which does not change the order. `@` would wake BLAS.
    apart = np.square(points).sum(axis=1) - 2 * np.einsum("ci,ip->cp", centres, points.T.copy())
    size = int(np.clip(len(points) // 100, _PATCH_POINTS, 3 * _PATCH_POINTS))  # to outreach noise
    patches = points[apart.argpartition(size - 1)[:, :size]]
    patches -= patches.mean(axis=1, keepdims=True)
    spread, axes = np.linalg.eigh(patches.mT @ patches)
    flat = spread[:, 0] < 0.1 * spread[:, 1]
    return axes[flat & (flat.mean() > 1 / 3), :, 0]


def _directions(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their mean square along three axes, the least first, and those axes as rows."""
    squares, axes = np.linalg.eigh(np.einsum("ni,nj->ij", vectors, vectors) / len(vectors))
    return squares, axes.T


def _encloses(wall: np.ndarray) -> bool:
    """Whether walls turn a corner or face each other, as the ground or a floor does not."""
    spread = _directions(wall - wall.mean(axis=0, dtype=np.float64))[0]
    return bool(spread[0] > 0.03 * spread[1])


def _heights_agree(heights: dict[int, np.ndarray], up: np.ndarray) -> bool:
    """Whether floor and ceiling are the right way round, with beams overhead."""
    middle = {label: float(values.mean()) for label, values in heights.items()}
    levels = [middle[k] for k in _LEVEL if k in middle]
    centre = sum(levels) / 2 if len(levels) == 2 else middle[_WALL]
    furniture = [heights[k] for k in (_TABLE, _CHAIR, _SOFA) if k in heights]
    if not levels:  # Nothing says which way is overhead, so beams need company.
        return _BEAM not in heights or max(heights) > _COLUMN
    rise = middle.get(_CEILING, centre) - middle.get(_FLOOR, centre)
    if furniture:
        return bool((np.concatenate(furniture).mean() - centre) * rise < 0)
    # With nothing on the floor, a list that starts with the floor is a room upside down.
    upside_down = abs(up[2]) > 0.9 and rise * up[2] < 0
    overhead = _BEAM not in heights or np.mean((heights[_BEAM] - centre) * rise > 0) > 0.8
    return bool(overhead and not upside_down)
