"""Depth frames fused into a mesh, through a truncated signed distance field.

The field is kept in blocks of 4 x 4 x 4 voxels, and only where it is needed.
"""

from typing import NamedTuple

import numpy as np

from danet.runtime.compiled import kernel

_SIDE = 4
_BLOCK = _SIDE**3


class Frames(NamedTuple):
    """Depth images of one pinhole camera."""

    depths: np.ndarray  # (frames, rows, columns) along the camera's axis; 0 for none
    slants: np.ndarray  # like `depths`: the cosine of the angle at which the surface is met
    axes: np.ndarray  # (frames, 3, 3): the camera's right, down and forward, as rows
    places: np.ndarray  # (frames, 3)
    focal: float  # pixels


class Mesh(NamedTuple):
    vertices: np.ndarray
    normals: np.ndarray
    pixels: np.ndarray  # for each vertex, the flat index of the depth pixel that best explains it
    quads: np.ndarray


def fuse(
    frames: Frames, bounds: np.ndarray, voxel: float, band: float, trust: float, *, closed: bool
) -> Mesh:
    """The surface within `bounds`, where at least the weight `trust` of evidence supports it.

    Distances are truncated at `band`. A `closed` mesh takes all unseen space to be solid.
    """
    low, size = bounds[0].astype(np.float32), np.float32(voxel)
    wanted = np.full(np.ceil((bounds[1] - low) / (_SIDE * voxel)).astype(int), closed)
    if not closed:
        _mark(frames.depths, frames.axes, frames.places, frames.focal, low, size, band, wanted)
    blocks = np.argwhere(wanted)
    table = np.full(np.add(wanted.shape, 1), -1, np.int32)  # the rim also answers for index -1
    table[tuple(blocks.T)] = np.arange(len(blocks))
    field, pixels = _integrate(*frames, low, size, np.float32(band), blocks)
    unseen = field[:, 1] < trust
    distances = field[:, 0] / np.maximum(field[:, 1], np.float32(1e-6))
    distances[unseen] = -band if closed else np.nan
    vertices, normals, sources, quads = _extract(distances, field[:, 2], pixels, table, blocks)
    return Mesh(low + size * vertices, normals, sources, quads)


@kernel
def _mark(
    depths: np.ndarray,
    axes: np.ndarray,
    places: np.ndarray,
    focal: float,
    low: np.ndarray,
    voxel: float,
    band: float,
    wanted: np.ndarray,
) -> None:
    count, rows, columns = depths.shape
    scale = 1 / (_SIDE * voxel)
    for frame in range(count):
        axis, start = axes[frame], (places[frame] - low) * scale
        for row in range(rows):
            for column in range(columns):
                if depths[frame, row, column] <= 0:
                    continue
                u, v = (column - (columns - 1) / 2) / focal, (row - (rows - 1) / 2) / focal
                for step in (-0.7, 0.0, 0.7):
                    depth = (depths[frame, row, column] + step * band) * scale
                    x = start[0] + depth * (u * axis[0, 0] + v * axis[1, 0] + axis[2, 0])
                    y = start[1] + depth * (u * axis[0, 1] + v * axis[1, 1] + axis[2, 1])
                    z = start[2] + depth * (u * axis[0, 2] + v * axis[1, 2] + axis[2, 2])
                    size = wanted.shape
                    if 0 <= x < size[0] and 0 <= y < size[1] and 0 <= z < size[2]:
                        wanted[int(x), int(y), int(z)] = True


@kernel
def _integrate(
    depths: np.ndarray,
    slants: np.ndarray,
    axes: np.ndarray,
    places: np.ndarray,
    focal: float,
    low: np.ndarray,
    voxel: float,
    band: float,
    blocks: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each voxel's summed distance, weight and nearness to the nearest pixel; and that pixel."""
    count, rows, columns = depths.shape
    field = np.zeros((len(blocks) * _BLOCK, 3), np.float32)
    pixels = np.zeros(len(field), np.int32)
    radius = 0.9 * _SIDE * voxel
    wide, high = columns / 2 / focal, rows / 2 / focal
    farthest = np.array([depths[frame].max() for frame in range(count)]) + band + radius
    for block in range(len(blocks)):
        for frame in range(count):
            axis = axes[frame]
            x = low[0] + (_SIDE * blocks[block, 0] + 1.5) * voxel - places[frame, 0]
            y = low[1] + (_SIDE * blocks[block, 1] + 1.5) * voxel - places[frame, 1]
            z = low[2] + (_SIDE * blocks[block, 2] + 1.5) * voxel - places[frame, 2]
            ahead = axis[2, 0] * x + axis[2, 1] * y + axis[2, 2] * z
            if not 0 < ahead < farthest[frame]:
                continue
            right = axis[0, 0] * x + axis[0, 1] * y + axis[0, 2] * z
            down = axis[1, 0] * x + axis[1, 1] * y + axis[1, 2] * z
            if abs(right) > wide * ahead + radius or abs(down) > high * ahead + radius:
                continue
            strength = 1 / (0.5 + 0.25 * ahead * ahead)
            for cell in range(_BLOCK):
                x, y = ((cell >> 4) - 1.5) * voxel, ((cell >> 2 & 3) - 1.5) * voxel
                z = ((cell & 3) - 1.5) * voxel
                depth = ahead + axis[2, 0] * x + axis[2, 1] * y + axis[2, 2] * z
                zoom = focal / max(depth, 1e-3)
                u = (right + axis[0, 0] * x + axis[0, 1] * y + axis[0, 2] * z) * zoom
                v = (down + axis[1, 0] * x + axis[1, 1] * y + axis[1, 2] * z) * zoom
                u, v = u + (columns - 1) / 2, v + (rows - 1) / 2
                if not (0 <= u < columns - 1 and 0 <= v < rows - 1):
                    continue
                row, column = int(v + 0.5), int(u + 0.5)
                seen = depths[frame, row, column]
                if seen <= 0 or (depth - seen) > 1.2:
                    continue
                i, j = int(v), int(u)
                a, b = depths[frame, i, j], depths[frame, i, j + 1]
                c, d = depths[frame, i + 1, j], depths[frame, i + 1, j + 1]
                slant = slants[frame, row, column]
                if (max(a, b, c, d) - min(a, b, c, d)) * slant * zoom < 2.2:  # no edge between
                    top = a + (u - j) * (b - a)
                    seen = top + (v - i) * (c + (u - j) * (d - c) - top)
                gap, at = seen - depth, block * _BLOCK + cell
                nearness = 1 / (abs(gap) + 0.01)
                if nearness > field[at, 2]:
                    field[at, 2], pixels[at] = nearness, (frame * rows + row) * columns + column
                if gap * max(slant, 0.55) > -band:
                    weight = strength * (0.3 + slant)
                    field[at, 0] += weight * min(gap * max(slant, 0.3), band)
                    field[at, 1] += weight
    return field, pixels


@kernel
def _index(table: np.ndarray, x: int, y: int, z: int) -> int:
    """Of a voxel in the field; negative if it is not kept."""
    return table[x >> 2, y >> 2, z >> 2] * _BLOCK + ((x & 3) << 4) + ((y & 3) << 2) + (z & 3)


@kernel
def _extract(
    distances: np.ndarray,
    nearness: np.ndarray,
    pixels: np.ndarray,
    table: np.ndarray,
    blocks: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Surface nets: a vertex in each cell that is cut, and a quad around each cut edge."""
    most = len(distances) // 2
    vertices, normals = np.empty((most, 3), np.float32), np.empty((most, 3), np.float32)
    sources, quads = np.empty(most, np.int32), np.empty((3 * most, 4), np.int32)
    numbers = np.full(len(distances), -1, np.int32)
    corners, values = np.empty(8, np.int64), np.empty(8, np.float32)
    used = joined = 0
    for at in range(len(distances)):
        if np.isnan(distances[at]) or used == most:
            continue
        block, cell = at >> 6, at & 63
        x, y = _SIDE * blocks[block, 0] + (cell >> 4), _SIDE * blocks[block, 1] + (cell >> 2 & 3)
        z = _SIDE * blocks[block, 2] + (cell & 3)
        inside, best = 0, at
        for corner in range(8):
            other = _index(table, x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2))
            if other < 0 or np.isnan(distances[other]):
                inside = 0
                break
            corners[corner], values[corner] = other, distances[other]
            inside += values[corner] < 0
        if inside == 0 or inside == 8:
            continue
        for corner in range(8):
            if nearness[corners[corner]] > nearness[best]:
                best = corners[corner]
        if nearness[best] == 0:
            continue
        vertices[used], normals[used], cuts = 0, 0, 0
        for axis in range(3):
            for corner in range(8):
                if corner >> axis & 1:
                    continue
                first, second = values[corner], values[corner | 1 << axis]
                normals[used, axis] += second - first
                if (first < 0) != (second < 0):
                    cuts += 1
                    for other in range(3):
                        vertices[used, other] += corner >> other & 1
                    vertices[used, axis] += first / (first - second)
        length = np.sqrt(normals[used, 0] ** 2 + normals[used, 1] ** 2 + normals[used, 2] ** 2)
        for axis, start in enumerate((x, y, z)):
            vertices[used, axis] = start + vertices[used, axis] / cuts
            normals[used, axis] /= length + 1e-12
        numbers[at], sources[used] = used, pixels[best]
        # Blocks and their cells come in rising order, so the cells before this one are done.
        for axis in range(3):
            if (values[0] < 0) == (values[1 << axis] < 0):
                continue
            one, two = 1 << (axis + 1) % 3, 1 << (axis + 2) % 3
            whole = True
            for side, back in enumerate((0, one, one | two, two)):
                other = _index(table, x - (back & 1), y - (back >> 1 & 1), z - (back >> 2))
                quads[joined, side] = numbers[other] if other >= 0 else -1
                whole &= quads[joined, side] >= 0
            joined += whole
        used += 1
    return (
        vertices[:used].copy(),
        normals[:used].copy(),
        sources[:used].copy(),
        quads[:joined].copy(),
    )


@kernel
def relax(values: np.ndarray, quads: np.ndarray, rounds: int) -> np.ndarray:
    """Values at the vertices, each replaced `rounds` times by the mean over the quads around it."""
    for _ in range(rounds):
        sums, counts = values.copy(), np.ones(len(values), np.float32)
        for quad in quads:
            for channel in range(values.shape[1]):
                total = values[quad[0], channel] + values[quad[1], channel]
                total += values[quad[2], channel] + values[quad[3], channel]
                for vertex in quad:
                    sums[vertex, channel] += total / 4
            for vertex in quad:
                counts[vertex] += 1
        for vertex in range(len(values)):
            for channel in range(values.shape[1]):
                sums[vertex, channel] /= counts[vertex]
        values = sums
    return values
