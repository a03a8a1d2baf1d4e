"""OBJ and glTF models with their textures, through trimesh."""

import io
import json
import os
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

import numpy as np
import trimesh

from danet.data.scan import Scan, Texture, check_count, color_bytes
from danet.errors import DanetError
from danet.io.columns import AXES, RGB, to_scan
from danet.io.stations import fill_colors
from danet.progress import Progress

# Not all that Pillow knows: it opens PostScript by running it.
_PICTURES = ("JPEG", "MPO", "PNG", "WEBP", "BMP", "TIFF", "TGA")
_LARGEST_SIDE = 4096  # pixels; the surface is sampled far more coarsely
_HARMLESS_EXTENSION = re.compile("KHR_materials_.*|KHR_lights_punctual|(EXT|KHR)_texture_.*")


class _Beside(dict[str, bytes]):
    """The files that a model names, as trimesh asks for them: only from its folder or below."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.missing = Path(os.path.realpath(folder)), set[str]()
        self.tried: set[Path] = set()

    def __missing__(self, name: str) -> bytes:
        # A name may be a URL's, or a path on the machine that made the model.
        given = PureWindowsPath(name.strip('"'))
        relative = [] if given.anchor else [given.as_posix(), unquote(given.as_posix())]
        for spelling in (*relative, given.name, name.split(" ")[-1] * name.startswith("-")):
            path = Path(os.path.realpath(self.folder / spelling))
            with suppress(OSError):
                if not path.is_relative_to(self.folder) or path.is_dir():
                    continue
                self.tried.add(path)
                if path.is_file():
                    content = path.read_bytes()
                    return _as_utf8(content) if path.suffix.lower() == ".mtl" else content
        self.missing.add(given.name)
        raise DanetError(f"it needs {given.name}, which is not in its folder")

    def get(self, name: str) -> bytes:  # type: ignore[override]
        return self[name]


def read(path: Path, progress: Progress) -> Scan:
    progress(0, "Reading")
    kind, content = path.suffix.lower()[1:], path.read_bytes()
    if kind == "obj":
        content, textured, stated = _checked_obj(content), True, {}
    else:
        textured, stated = _check_gltf(content, kind), {"metres_per_unit": 1.0, "up": "y"}
    beside = _Beside(path.parent)
    scene = trimesh.load_scene(
        io.BytesIO(content), kind, beside, process=False, skip_materials=not textured
    )
    progress(0.7, "Reading")
    placed = (scene.graph[node] for node in sorted(scene.graph.nodes_geometry))
    parts = [(scene.geometry[name], pose) for pose, name in placed]
    parts = [each for each in parts if isinstance(each[0], trimesh.Trimesh | trimesh.PointCloud)]
    check_count(sum(len(part.vertices) for part, _ in parts))
    notes = [f"{name} is not in its folder, so its colours are missing." for name in beside.missing]
    if not textured:
        notes.append("Its textures are shifted by KHR_texture_transform, so they are left out.")
    return _joined(parts, sorted(notes), stated | {"sidecars": tuple(sorted(beside.tried))})


def _as_utf8(text: bytes) -> bytes:
    return text.decode("utf-8-sig", "replace").encode()


def _checked_obj(content: bytes) -> bytes:
    if not re.search(rb"^(\xef\xbb\xbf)?v\s", content, re.M):
        raise DanetError("it is not an OBJ file with vertices")
    # trimesh counts such corners back from the end of the file.
    if 0 <= content.find(b"\nf -") < content.rfind(b"\nv "):
        raise DanetError("its faces count their corners backwards; save it again from MeshLab")
    return _as_utf8(content)


def _check_gltf(content: bytes, kind: str) -> bool:
    """Refuse what trimesh would misread. Returns whether it reads the textures rightly."""
    if kind == "glb":
        length, text_length = (int.from_bytes(content[i : i + 4], "little") for i in (8, 12))
        if content.startswith(b"glTF") and length > len(content):
            raise DanetError("it is cut off: it ends before its header says")
        content = content[20 : 20 + text_length] if content.startswith(b"glTF") else b""
    try:
        tree = dict(json.loads(content))
    except (TypeError, ValueError) as error:
        raise DanetError("it is not a glTF file") from error
    for name in tree.get("extensionsRequired", ()):
        if not _HARMLESS_EXTENSION.fullmatch(name):
            raise DanetError(f"it needs {name}; export it again without compression")
    return "KHR_texture_transform" not in tree.get("extensionsUsed", ())


def _joined(parts: list[tuple[Any, np.ndarray]], notes: list[str], stated: dict[str, Any]) -> Scan:
    starts = np.cumsum([0, *(len(part.vertices) for part, _ in parts)])
    count = starts[-1]
    xyz, colors = np.empty((count, 3)), np.zeros((count, 3), np.uint8)
    colored, image, uv = np.zeros(count, bool), np.full(count, -1), np.zeros((count, 2), np.float32)
    mapped = np.zeros(count, bool)
    faces = [np.empty((0, 3), np.int64)]
    pictures: dict[int, Any] = {}  # by identity, since parts share them
    for (part, pose), start in zip(parts, starts, strict=False):
        own, visual = slice(start, start + len(part.vertices)), part.visual
        xyz[own] = trimesh.transform_points(part.vertices, pose)
        if len(corners := np.asarray(getattr(part, "faces", ()))):
            if not 0 <= corners.min() <= corners.max() < len(part.vertices):
                raise DanetError("a face names a vertex that does not exist")
            faces.append(corners + start)
        mapped[own] = has_uv = getattr(visual, "uv", None) is not None
        if has_uv and (picture := _picture_of(visual.material)) is not None:
            pictures[id(picture)] = picture
            image[own], uv[own] = list(pictures).index(id(picture)), np.nan_to_num(visual.uv[:, :2])
        if (found := _vertex_colors(part)) is not None:
            colors[own], colored[own] = found[:, :3], True
    images = [_pixels(picture) for picture in pictures.values()]
    image[np.isin(image, [i for i, pixels in enumerate(images) if not pixels.size])] = -1
    if not notes and (mapped & (image < 0) & ~colored).any():
        notes.append("A texture is absent or cannot be read, so its colours are missing.")
    texture = Texture(tuple(images), image, uv) if (image >= 0).any() else None
    if texture:
        texture.paint(colors)
    columns = dict(zip(AXES + RGB, (*xyz.T, *colors.T), strict=True))
    notes += fill_colors(columns, colored | (image >= 0), np.ones(count, bool))
    return to_scan(columns, notes=notes, faces=np.concatenate(faces), texture=texture, **stated)


def _picture_of(material: Any) -> Any:
    picture = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    return picture if getattr(picture, "format", None) else None  # trimesh's stand-in has none


def _vertex_colors(part: Any) -> np.ndarray | None:
    """A material's one colour is passed over: it is nearly always an exporter's default grey."""
    if part.visual.kind == "vertex":
        found = part.visual.vertex_colors
    else:  # glTF's, beside a material
        found = getattr(part.visual, "vertex_attributes", {}).get("color", ())
    return color_bytes(np.asarray(found)[:, :3]) if len(found) == len(part.vertices) > 0 else None


def _pixels(picture: Any) -> np.ndarray:
    """Empty if the picture is damaged or of a strange kind."""
    with suppress(OSError, ValueError):
        if picture.format in _PICTURES:
            picture.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
            return np.asarray(picture.convert("RGB"))
    return np.empty((0, 0, 3), np.uint8)
