"""Faces: from polygons to triangles, and from triangles to points on the surface."""

from dataclasses import replace

import numpy as np

from danet.data.scan import Scan, color_bytes

MAX_SURFACE_POINTS = 5_000_000


def triangles(
    corners: np.ndarray, starts: np.ndarray, sizes: np.ndarray, step: int = 1
) -> np.ndarray:
    """Cut into fans the polygons `corners[start::step][:size]`."""
    if (sizes == 3).all():
        return np.stack([corners[i * step :][starts] for i in range(3)], axis=1)
    counts = np.maximum(sizes.astype(np.int64) - 2, 0)
    first = np.repeat(starts, counts)
    second = first + step * (
        1 + np.arange(len(first)) - (np.cumsum(counts) - counts).repeat(counts)
    )
    return np.stack([corners[first], corners[second], corners[second + step]], axis=1)


def with_face_colors(scan: Scan, colors: np.ndarray) -> Scan:
    """`scan` with each vertex in the mean colour of its faces."""
    if scan.faces is None or len(scan.faces) != len(colors) or not colors.any():
        return scan
    corners, colors = scan.faces.ravel(), color_bytes(colors)
    uses = np.bincount(corners, minlength=len(scan))[:, None]
    sums = np.stack([np.bincount(corners, c.repeat(3), len(scan)) for c in colors.T], axis=1)
    means = np.where(uses, sums / np.maximum(uses, 1), np.median(colors, axis=0))
    return replace(scan, colors=means.round().astype(np.uint8))


def with_surface(scan: Scan, spacing: float | None = None, *, in_file_order: bool = False) -> Scan:
    """A mesh's vertices, followed by points about `spacing` apart on its faces.

    `spacing` is in the scan's units. Without it, the whole surface gets 300,000 points, which is
    enough to find those units. A cloud, or a mesh already as fine as that, comes back as it is.
    `in_file_order` gives the samples that 0.1.0 drew, to which its stored corrections refer.
    """
    if scan.faces is None:
        return scan
    faces = scan.faces if in_file_order else _by_place(scan.positions, scan.faces)
    a, b, c = scan.positions[faces.T].astype(np.float64)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    if not areas.any():
        return scan
    area_of_one = areas.sum() / 300_000 if spacing is None else spacing**2
    area_of_one = max(area_of_one, areas.sum() / MAX_SURFACE_POINTS)
    rng = np.random.default_rng(0)
    # A mesh has half a vertex a face already.
    wanted = np.maximum(areas / area_of_one - 0.5, 0)
    corners = np.repeat(faces, (wanted + rng.random(len(areas))).astype(np.int64), axis=0)
    if not len(corners):
        return scan
    weights = rng.dirichlet(np.ones(3), len(corners)).astype(np.float32)
    nearest = corners[np.arange(len(corners)), weights.argmax(axis=1)]

    def blended(values: np.ndarray) -> np.ndarray:
        samples = np.einsum("nk,nkc->nc", weights, values[corners])
        samples = samples.round() if values.dtype == np.uint8 else samples
        return np.concatenate([values, samples.astype(values.dtype)])

    # Labels and fields cannot be blended, so a sample has those of its nearest corner.
    every = np.concatenate([np.arange(len(scan)), nearest])
    dense = replace(scan, faces=None, texture=None).subset(every)
    colors = None if scan.colors is None else blended(scan.colors)
    if colors is not None and (texture := scan.texture) is not None:
        replace(texture, uv=blended(texture.uv), image=texture.image[every]).paint(colors)
    return replace(dense, positions=blended(scan.positions), colors=colors, precise=None)


def _by_place(positions: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Faces and their corners in an order that depends only on where they are."""
    order = np.lexsort(positions.T)
    ranks = np.zeros(len(positions), np.int32)
    ranks[order[1:]] = np.diff(positions[order], axis=0).any(axis=1).cumsum()
    faces = np.take_along_axis(faces, ranks[faces].argsort(axis=1), axis=1)
    return faces[np.lexsort(ranks[faces].T)]
