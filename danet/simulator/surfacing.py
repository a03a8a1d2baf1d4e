"""From a fused mesh to labelled, coloured points."""

from typing import NamedTuple

import numpy as np

from danet.simulator.camera import camera_axes
from danet.simulator.fusion import Mesh, relax
from danet.simulator.sampling import Hits
from danet.simulator.scene import DOOR, WALL
from danet.simulator.survey import Capture, Echoes, Survey


class Samples(NamedTuple):
    """Points on a mesh."""

    points: np.ndarray
    normals: np.ndarray
    pixels: np.ndarray


def roughen(survey: Survey, mesh: Mesh, echoes: Echoes, rough: float, smoothing: int) -> Mesh:
    """Soft and shiny things come out lumpy, and then the whole mesh is smoothed."""
    lumps = survey.material("lumps", echoes.hits.faces[mesh.pixels]) * np.float32(rough)
    lumps *= survey.noise(mesh.vertices, 0.08) + survey.noise(mesh.vertices, 0.22)
    vertices = relax(mesh.vertices + lumps[:, None] * mesh.normals, mesh.quads, smoothing)
    return mesh._replace(vertices=vertices)


def decimated(survey: Survey, mesh: Mesh, voxel: float) -> Samples:
    """The vertices that a simplification keeps: most where the surface bends, few where flat."""
    dice, arrays, count = survey.dice, survey.dice.arrays, len(mesh.vertices)
    slide = np.cross(mesh.normals, arrays.random((count, 3), np.float32) - np.float32(0.5))
    points = mesh.vertices + np.float32(0.8 * voxel) * slide
    bend = 1 - np.linalg.norm(relax(mesh.normals, mesh.quads, 1), axis=1)
    flat = bend < dice(0.004, 0.03) * 2 * arrays.random(count)
    fine = dice.pick((0.5 * voxel, dice(0.025, 0.045)))
    spacing = np.where(flat, max(fine, dice(0.025, 0.065)), fine)
    # Cells that lie askew to the walls leave no rows.
    askew = camera_axes(*arrays.uniform(0.3, 1.2, (3, 1)))[0]
    cells = np.floor(np.einsum("ij,kj->ik", points, askew) / (1.2 * spacing[:, None])).astype(
        np.int64
    )
    keys = 2 * ((cells[:, 0] << 40) + (cells[:, 1] << 20) + cells[:, 2]) + flat
    order = arrays.permutation(count)
    kept = np.sort(order[np.unique(keys[order], return_index=True)[1]])
    return Samples(points[kept], mesh.normals[kept], mesh.pixels[kept])


def over_quads(survey: Survey, mesh: Mesh, density: float) -> Samples:
    """Points spread over the faces, as a mesh is sampled when it is read."""
    arrays, corners = survey.dice.arrays, mesh.vertices[mesh.quads]
    diagonals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    counts = np.linalg.norm(diagonals, axis=1) / 2 * density + arrays.random(len(corners))
    chosen = np.arange(len(corners)).repeat(counts.astype(np.int64))
    u, v = arrays.random((2, len(chosen)), np.float32)
    weights = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=1)
    nearest = mesh.quads[chosen, weights.argmax(1)]
    points = np.einsum("ij,ijk->ik", weights, corners.take(chosen, axis=0))
    return Samples(points, mesh.normals.take(nearest, axis=0), mesh.pixels[nearest])


def dress(
    survey: Survey,
    samples: Samples,
    echoes: Echoes,
    voxel: float,
    misfit: float | None,
) -> Capture:
    """Label each point by the surface under it, and colour it from about `misfit` metres aside."""
    points, normals, pixels = samples
    sources = echoes.take(pixels)

    def under(at: np.ndarray) -> Hits:
        found = survey.trace(at + np.float32(voxel) * normals, -normals)
        near = (found.ranges < 2.5 * voxel) & ~sources.glazed
        return Hits(
            np.where(near[:, None], found.hits.points, sources.hits.points),
            np.where(near, found.hits.faces, sources.hits.faces),
            np.where(near[:, None], found.hits.normals, sources.hits.normals),
        )

    colors = np.empty((len(points), 0), np.float32)
    if misfit is not None:
        aside = np.stack([survey.noise(points, 0.9) for _ in range(3)], axis=1)
        colors = survey.photograph(under(points + 2 * misfit * np.cross(normals, aside)))
    hits = under(points)
    capture = survey.capture(points, colors, hits.faces, sources.mirrored)
    # A mesh that is closed along the shadow of a door's frame has a wall there, not more door.
    shadow = (capture.labels == DOOR) & (np.abs(points - hits.points).max(1) > 0.2)
    capture.labels[shadow], capture.objects[shadow] = WALL, 0
    return capture
