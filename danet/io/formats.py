"""The table of formats."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Format:
    """Its module has `read(path, progress)` and, if writable, `write(export, path, progress)`."""

    name: str
    module: str
    suffixes: tuple[str, ...]
    writable: bool = False


FORMATS = (
    Format("PLY", "ply", (".ply",), writable=True),
    Format("LAS", "las", (".las",), writable=True),
    Format("LAZ", "las", (".laz",), writable=True),
    Format("E57", "e57", (".e57",)),
    Format("PCD", "pcd", (".pcd",)),
    Format("OFF", "off", (".off",)),
    Format("OBJ", "models", (".obj",)),
    Format("glTF", "models", (".glb", ".gltf")),
    Format("PTX", "ptx", (".ptx",)),
    Format("NumPy", "npy", (".npy",), writable=True),
    Format("CSV", "text", (".csv",), writable=True),
    Format("Text", "text", (".txt", ".xyz", ".pts", ".asc", ".tsv", ".xyzi", ".xyzn", ".xyzrgb")),
)
_COLMAP = Format("COLMAP", "colmap", ())
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}


def format_of(path: Path) -> Format | None:
    return _COLMAP if path.name.lower() == "points3d.bin" else _BY_SUFFIX.get(path.suffix.lower())
