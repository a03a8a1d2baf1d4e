"""Which folders are rooms, and which scans the others hold."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from danet.errors import ScanError
from danet.io.formats import format_of
from danet.io.scannet import companions

_NO_SCAN = re.compile(r"\..*|(readme|licen[cs]e|.*_alignmentAngle|cameras|images)\.txt", re.I)


def find_scans(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """`paths`, with each folder of scans replaced by the files and rooms in it, at any depth."""
    found = []
    for path in map(Path, paths):
        try:
            scans = scans_in(path) if path.is_dir() and not _is_room(path) else [path]
        except OSError as error:
            cause = f"it cannot be read ({error.strerror})"
            raise ScanError(error.filename or path, cause) from error
        if not scans:
            raise ScanError(path, "this folder holds no scans")
        found += scans
    return list(dict.fromkeys(found))


def scans_in(folder: Path) -> list[Path]:
    seen: set[Path] = set()  # links can form a loop

    def below(folder: Path) -> Iterator[Path]:
        seen.add(folder.resolve())
        paths = sorted(folder.iterdir())
        passed_over = companions(paths)
        for path in paths:
            if _NO_SCAN.fullmatch(path.name) or path.name in passed_over:
                continue
            if _is_room(path) if path.is_dir() else format_of(path):
                yield path
            elif path.is_dir() and path.resolve() not in seen:
                yield from below(path)

    return list(below(folder))


def place_of(path: Path) -> Path:
    """`path` from the root, with a room's Annotations folder standing for the room."""
    path = Path(os.path.normpath(path.absolute()))
    return path.parent if path.name.lower() == "annotations" else path


def scan_name(path: Path) -> str:
    """A file's name without its suffix, or the name of the room whose folder this is."""
    return place_of(path).name if path.is_dir() else path.stem


def annotations_of(folder: Path) -> Path | None:
    """An S3DIS room's Annotations folder, given the room or that folder."""
    if folder.absolute().name.lower() == "annotations":
        return folder
    return next((p for n in ("Annotations", "annotations") if (p := folder / n).is_dir()), None)


def is_pointcept_room(folder: Path) -> bool:
    return (folder / "coord.npy").is_file()


def _is_room(folder: Path) -> bool:
    annotations = annotations_of(folder)
    return bool(annotations and any(annotations.glob("*.*"))) or is_pointcept_room(folder)
