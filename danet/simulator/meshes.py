"""Reads a furniture model, and thins it to the detail that a scanner resolves."""

import io
import zipfile
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

STEPS = 255  # along each side of a model's box
_CELLS = 40  # along a model's longest side; the vertices of a cell merge
_FINEST = 0.025  # metres


class Mesh(NamedTuple):
    vertices: np.ndarray  # (n, 3) uint8, in steps
    faces: np.ndarray  # (m, 3) uint16
    colors: np.ndarray  # (m, 3) uint8

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        for array in self:
            np.save(stream, array)
        return stream.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> "Mesh":
        stream = io.BytesIO(data)
        return Mesh(*(np.load(stream) for _ in Mesh._fields))


def read_obj(archive: zipfile.ZipFile, member: str) -> tuple[np.ndarray, np.ndarray]:
    """Triangles, each in the mean colour of its material."""
    import trimesh

    path = PurePosixPath(member)
    beside = {
        PurePosixPath(name).name: io.BytesIO(archive.read(name))
        for name in archive.namelist()
        if name.rpartition("/")[0] == str(path.parent)
    }
    resolver = trimesh.resolvers.ZipResolver(beside)
    scene = trimesh.load_scene(beside[path.name], "obj", resolver=resolver, process=False)
    triangles, colors = [], []
    for _, mesh in sorted(scene.geometry.items()):
        if not isinstance(mesh, trimesh.Trimesh):
            continue
        material = getattr(mesh.visual, "material", None)
        color = np.full(3, 160) if material is None else material.main_color[:3]
        if material is not None and material.image is not None and material.image.width > 2:
            color = np.asarray(material.image.convert("RGB")).mean((0, 1))
        triangles.append(mesh.triangles)
        colors.append(np.tile(color, (len(mesh.faces), 1)))
    return np.concatenate(triangles), np.concatenate(colors).round().astype(np.uint8)


def thinned(triangles: np.ndarray, colors: np.ndarray, size: tuple[float, float, float]) -> Mesh:
    """From triangles with y up and z to the front."""
    x, up, front = triangles.reshape(-1, 3).T
    corners = np.stack([-x, front, up], axis=1)
    corners = (corners - corners.min(0)) / np.ptp(corners, axis=0)
    cells = (corners * size / max(_FINEST, max(size) / _CELLS)).astype(np.int64)
    _, cell = np.unique(np.ravel_multi_index(cells.T, cells.max(0) + 1), return_inverse=True)
    merged = np.stack([np.bincount(cell, axis) / np.bincount(cell) for axis in corners.T], axis=1)
    faces = cell.reshape(-1, 3)
    whole = (faces != np.roll(faces, 1, axis=1)).all(1)
    faces, colors = faces[whole], colors[whole]
    # Starting each face at its lowest vertex makes repeats equal, and keeps their winding.
    faces = np.take_along_axis(faces, (faces.argmin(1)[:, None] + np.arange(3)) % 3, axis=1)
    faces, first = np.unique(faces, axis=0, return_index=True)
    return Mesh((STEPS * merged).round().astype(np.uint8), faces.astype(np.uint16), colors[first])
