"""Furniture meshes from Sweet Home 3D's libraries, thinned once and kept in the user's cache."""

import io
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np

from danet.atomic import replacing
from danet.cache import cache_folder
from danet.errors import FileError
from danet.training.simulator.shapes import Shape

_CACHE_VERSION = 1
_LARGEST_MODEL = 1_500_000  # bytes
_CELLS = 50  # along a model's longest side; the vertices of a cell merge

# A model's role is the first whose pattern matches its name in the library.
_ROLES = {
    "chair": r"(Oak |Folding |Plastic |Bar )?chair( with cushion)?|(Bar )?stool",
    "armchair": r"(Modern |Winchester )?armchair",
    "sofa": r"(Burlap |Clear |Corner |Winchester )?sofa( . seats)?|(Futon )?couch",
    "table": r"(Black|Coffee|Glass|Oak|Round|Folding|Wooden.*|Desk) table|table( on trestles)?"
    r"|(Wooden )?desk",
    "bookcase": r"(Full )?bookcase|(Vertical )?shelves|Filing cabinet",
    "cupboard": r"Wardrobe|Cupboard|Chest|Dresser with drawers|Bedside table|TV stand",
    "bed": r"(Iron |Bunk |Day |Child )?bed|Crib",
    "appliance": r"(Large )?fridge|Refrigerator|Cooker|Stove|.*(washing|Dryer) machine"
    r"|Water cooler|Chest freezer",
    "sanitary": r"Toilets unit|Bidet|Bath|Washbasin|Vanity|Shower stall|Urinal",
    "floor": r"(Decorative |Indoor )?plant|Yucca|Bamboo|Dustbin|(Open )?cardboard box|Crate"
    r"|Backpack|Suitcase|Briefcase|Recycling bin|Bullet trash can|(Small )?step ladder|Puff"
    r"|Clothes (rack|basket|horse)|Extinguisher|Speaker|Safe|Indoor bike"
    r"|Upright piano|Electric guitar|Male|Female",
    "desk": r"Apple i(Book|Mac.*)|Laptop|Inkjet.*|Letter tray|Phone|(Desk |Little )lamp"
    r"|Little plant|Vase|Coffee (machine|maker|brewer)|Microwave|Toaster|Mini stereo|Handbag|Helmet"
    r"|Teddy bear|Folded clothes|Video projector|Table fan|Bowl with fruits|Box",
}


@dataclass(frozen=True)
class Model:
    library: Path
    member: str
    size: tuple[float, float, float]  # width, depth and height in metres
    rotation: str


Catalog = Mapping[str, Sequence[Model]]


def library_folder() -> Path:
    """Where Debian keeps the libraries, unless DANET_FURNITURE names another folder."""
    return Path(os.environ.get("DANET_FURNITURE", "/usr/share/sweethome3d/furniture"))


@cache
def read_catalog(folder: Path) -> Catalog:
    """The usable models of a folder's libraries, by role. Empty where there are none."""
    catalog = defaultdict(list)
    for library in sorted(folder.glob("*.sh3f")):
        try:
            for role, model in _read_library(library):
                catalog[role].append(model)
        except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise FileError(library, f"is not a furniture library ({error})") from error
    return dict(catalog)


def _read_library(library: Path) -> Iterator[tuple[str, Model]]:
    with zipfile.ZipFile(library) as archive:
        text = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*)$", text, re.MULTILINE):
        entries[number][key] = value.strip()
    for entry in entries.values():
        role, member = _role(entry), entry["model"].lstrip("/")
        if role and member.endswith(".obj") and sizes[member] <= _LARGEST_MODEL:
            width, depth, height = (float(entry[key]) / 100 for key in ("width", "depth", "height"))
            rotation = entry.get("modelRotation", "1 0 0 0 1 0 0 0 1")
            yield role, Model(library, member, (width, depth, height), rotation)


def _role(entry: dict[str, str]) -> str | None:
    name = entry["name"]
    role = next((role for role, names in _ROLES.items() if re.fullmatch(names, name, re.I)), None)
    if role == "armchair" and (entry["category"] == "Office" or float(entry["width"]) < 72):
        return "chair"
    return None if entry["category"] == "Exterior" else role


@cache
def load_shape(model: Model) -> Shape:
    """The model in the unit cube, with its front towards +y."""
    with zipfile.ZipFile(model.library) as archive:
        name = f"{PurePosixPath(model.member).stem}-{archive.getinfo(model.member).CRC:08x}.npz"
        path = cache_folder() / f"furniture-{_CACHE_VERSION}" / name
        with (
            suppress(OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile),
            np.load(path) as kept,
        ):
            return Shape(kept["triangles"], kept["colors"])
        triangles, colors = _thinned(model, *_read_obj(archive, model.member))
    # Without a cache the simulator is only slower.
    with suppress(OSError, FileError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            np.savez(draft, triangles=triangles, colors=colors)
    return Shape(triangles, colors)


def _read_obj(archive: zipfile.ZipFile, member: str) -> tuple[np.ndarray, np.ndarray]:
    """Triangles, each in the mean colour of its material."""
    import trimesh

    path = PurePosixPath(member)
    beside = {
        PurePosixPath(name).name: io.BytesIO(archive.read(name))
        for name in archive.namelist()
        if PurePosixPath(name).parent == path.parent
    }
    resolver = trimesh.resolvers.ZipResolver(beside)
    scene = trimesh.load_scene(beside[path.name], "obj", resolver=resolver, process=False)
    triangles, colors = [], []
    for _, mesh in sorted(scene.geometry.items()):
        material = getattr(mesh.visual, "material", None)
        color = np.full(3, 160) if material is None else material.main_color[:3]
        if material is not None and material.image is not None and material.image.width > 2:
            color = np.asarray(material.image.convert("RGB")).mean((0, 1))
        triangles.append(mesh.triangles)
        colors.append(np.tile(color / 255, (len(mesh.faces), 1)))
    return np.concatenate(triangles), np.concatenate(colors)


def _thinned(
    model: Model, triangles: np.ndarray, colors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    rotation = np.array(model.rotation.split(), float).reshape(3, 3)
    x, up, front = rotation @ triangles.reshape(-1, 3).T
    corners = np.stack([-x, front, up], axis=1)
    corners = (corners - corners.min(0)) / np.ptp(corners, axis=0)
    cells = (corners * model.size / max(0.02, max(model.size) / _CELLS)).astype(np.int64)
    _, cell = np.unique(np.ravel_multi_index(cells.T, cells.max(0) + 1), return_inverse=True)
    merged = np.stack([np.bincount(cell, axis) / np.bincount(cell) for axis in corners.T], axis=1)
    faces = cell.reshape(-1, 3)
    whole = (faces != np.roll(faces, 1, axis=1)).all(1)
    return merged[faces[whole]].astype(np.float32), colors[whole].astype(np.float32)
