"""Furniture meshes from Sweet Home 3D's libraries, thinned once and kept in the user's cache.

`python -m danet.simulator.catalog FILE` packs them all into one file, which
DANET_FURNITURE may name in place of a folder.
"""

import hashlib
import io
import json
import lzma
import os
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

import numpy as np

from danet.errors import FileError
from danet.runtime.atomic import replacing
from danet.runtime.cache import cache_folder
from danet.simulator.meshes import STEPS, Mesh, read_obj, thinned
from danet.simulator.roles import role_of
from danet.simulator.shapes import Shape

_CACHE_VERSION = 2  # raise it whenever the thinning changes
_LARGEST_MODEL = 5_000_000  # bytes
_INDEX = "catalog.json"
_LISTINGS = {
    ".sh3f": "PluginFurnitureCatalog.properties",
    ".jar": "com/eteks/sweethome3d/io/DefaultFurnitureCatalog.properties",
}
_UNREADABLE = (
    OSError,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Model:
    key: str  # changes with the mesh
    size: tuple[float, float, float]  # width, depth and height in metres
    elevation: float  # of what hangs on a wall
    source: Path  # a library or a packed catalog
    member: str | None = None  # in a library
    rotation: str = ""


Catalog = Mapping[str, Sequence[Model]]


def library_folder() -> Path:
    """Where Debian keeps the libraries, unless DANET_FURNITURE names a folder or a packed file."""
    return Path(os.environ.get("DANET_FURNITURE", "/usr/share/sweethome3d"))


@cache
def read_catalog(place: Path) -> Catalog:
    """The usable models of a folder or a packed file, by role. Empty where there are none."""
    if place.is_file():
        return _read_packed(place)
    patterns = ("*.sh3f", "furniture/*.sh3f", "sweethome3d.jar")
    catalog = defaultdict(list)
    for library in (path for pattern in patterns for path in sorted(place.glob(pattern))):
        try:
            for role, model in _read_library(library):
                catalog[role].append(model)
        except _UNREADABLE as error:
            raise FileError(library, f"is not a furniture library ({error})") from error
    return dict(catalog)


def catalog_checksum() -> str:
    """Of the catalog in use. A folder and its packed file have the same."""
    return hashlib.sha256(_index(read_catalog(library_folder())).encode()).hexdigest()[:12]


def pack_catalog(catalog: Catalog, path: Path) -> None:
    """Write every thinned model into one file, which gives the very same rooms."""
    models = {model.key: model for models in catalog.values() for model in models}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr(_INDEX, _index(catalog))
        for key, model in models.items():
            archive.writestr(key, _mesh(model).to_bytes())


def _index(catalog: Catalog) -> str:
    rows = {
        role: [(model.key, model.size, model.elevation) for model in models]
        for role, models in catalog.items()
    }
    return json.dumps(rows, sort_keys=True)


def _read_packed(path: Path) -> Catalog:
    try:
        with zipfile.ZipFile(path) as archive:
            index = dict(json.loads(archive.read(_INDEX)))
        return {
            role: [Model(key, tuple(size), elevation, path) for key, size, elevation in rows]
            for role, rows in index.items()
        }
    except _UNREADABLE as error:
        raise FileError(path, f"is not a packed furniture catalog ({error})") from error


def _read_library(library: Path) -> Iterator[tuple[str, Model]]:
    with zipfile.ZipFile(library) as archive:
        text = archive.read(_LISTINGS[library.suffix]).decode("latin-1")
        members = {member.filename: member for member in archive.infolist()}
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*)$", text, re.MULTILINE):
        entries[number][key] = value.strip()
    for entry in entries.values():
        width, depth, height, elevation = (
            float(entry.get(key, 0)) / 100 for key in ("width", "depth", "height", "elevation")
        )
        size, name = (width, depth, height), entry["model"].lstrip("/")
        stem = PurePosixPath(name).stem
        role = role_of(f"{entry['category']}/{entry['name']}", stem, size, elevation)
        if role and name.endswith(".obj") and members[name].file_size <= _LARGEST_MODEL:
            key = f"{stem}-{members[name].CRC:08x}-{_CACHE_VERSION}"
            rotation = entry.get("modelRotation", "1 0 0 0 1 0 0 0 1")
            yield role, Model(key, size, elevation, library, name, rotation)


@lru_cache(maxsize=1024)
def load_shape(model: Model) -> Shape:
    """The model in the unit cube, with its front towards +y."""
    vertices, faces, colors = _mesh(model)
    painted = (colors != colors[0]).any() or np.ptp(colors[0]) > 0  # else it is plain grey
    return Shape(vertices[faces] / np.float32(STEPS), colors / np.float32(255) if painted else None)


@cache
def _packed_meshes(path: Path) -> zipfile.ZipFile:
    # In memory, because forked workers would share an open file's position.
    return zipfile.ZipFile(io.BytesIO(path.read_bytes()))


def _mesh(model: Model) -> Mesh:
    if model.member is None:
        try:
            return Mesh.from_bytes(_packed_meshes(model.source).read(model.key))
        except _UNREADABLE as error:
            raise FileError(model.source, f"is damaged; pack it again ({error})") from error
    path = cache_folder() / "furniture" / model.key
    with suppress(*_UNREADABLE):
        return Mesh.from_bytes(path.read_bytes())
    with zipfile.ZipFile(model.source) as archive:
        triangles, colors = read_obj(archive, model.member)
    rotation = np.array(model.rotation.split(), float).reshape(3, 3)
    mesh = thinned(triangles @ rotation.T, colors, model.size)
    # Without a cache the simulator is only slower.
    with suppress(OSError, FileError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(mesh.to_bytes())
    return mesh


if __name__ == "__main__":
    pack_catalog(read_catalog(library_folder()), Path(sys.argv[1]))
