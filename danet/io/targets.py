"""What a save may replace: never an input, and never a file of another kind."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from danet.errors import FileError
from danet.io.formats import FORMATS
from danet.runtime.atomic import replacing

Kind = Literal["scan", "checkpoint", "training run", "workspace", "picture", "table"]
Inputs = Iterable[str | os.PathLike[str] | None]

_SIGNATURES: dict[Kind, bytes] = {
    "scan": rb"ply\s|LASF|ASTM-E57|\x93NUMPY|glTF",
    "checkpoint": rb'.{8}\{.*"danet_format"',
    "training run": rb'.{8}\{.*"danet_snapshot"',
    "workspace": rb'\s*\{\s*"format":\s*"DANet Studio workspace"',
    "picture": rb"\x89PNG|\xff\xd8\xff|%PDF",
}
# For a file without a signature, such as text or one that is damaged.
_SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "scan": tuple(s for each in FORMATS if each.writable for s in each.suffixes if s != ".csv"),
    "checkpoint": (".safetensors",),
    "training run": (".resume",),
    "workspace": (".danet",),
    "picture": (".png", ".jpg", ".jpeg", ".svg", ".pdf"),
    "table": (".csv",),
}
_OPENING = 1 << 16
_MAX_SAFETENSORS_HEADER = 100_000_000


@contextmanager
def saving(target: Path, kind: Kind, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield where to write a `kind` of file, which becomes `target` if the block succeeds.

    `inputs` are the files and folders that the work came from; None among them is passed over.
    """
    check_target(target, kind, inputs)
    with replacing(target) as draft:
        yield draft


def check_target(
    target: Path, kind: Kind, inputs: Inputs = (), *, new_folders: bool = False
) -> None:
    """Refuse, before a long job, what `saving` would refuse or could not write.

    `new_folders` says that the caller will make the target's folder if it is missing.
    """
    check_targets([target], kind, inputs, new_folders=new_folders)


def check_targets(
    targets: Iterable[Path], kind: Kind, inputs: Inputs = (), *, new_folders: bool = False
) -> None:
    """`check_target` for many, in time that grows with their number and not its square."""
    places = [Path(path).resolve() for path in inputs if path is not None]
    sources = set(map(_identity, places)) - {None}
    holders = set(map(_identity, {folder for place in places for folder in place.parents}))
    probed: set[Path] = set()
    for target in targets:
        try:
            real = Path(os.path.realpath(target))
            if identity := _identity(real):
                # A Pointcept room is the arrays in its folder.
                in_room = real.suffix == ".npy" and _identity(real.parent) in sources
                if identity in sources or identity in holders or in_room:
                    raise FileError(target, "saving would replace an input; choose another name")
                _check_replaceable(target, kind)
            folder = next(p for p in real.parents if not new_folders or p.exists())
            if folder not in probed:
                probed.add(folder)
                _probe(folder)
        except OSError as error:
            raise FileError(target, f"cannot be written ({error.strerror or error})") from error


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every spelling of a path: through links, or in another letter case."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None


def _check_replaceable(target: Path, kind: Kind) -> None:
    if target.is_dir():
        if kind != "scan" or target.suffix:  # `danet.io` judges the folders of rooms
            raise FileError(target, "this is a folder")
    elif not target.is_file():
        raise FileError(target, "this is a device or a pipe, not a file")
    elif target.stat().st_size and (found := _kind_of(target)) != kind:
        what = f"a {found}" if found else "another kind of file"
        raise FileError(target, f"this is {what}, which a {kind} may not replace")
    if not os.access(target, os.W_OK):  # a rename would not ask
        raise FileError(target, "cannot be written (it is read-only)")


def _kind_of(path: Path) -> Kind | None:
    with path.open("rb") as file:
        opening = file.read(_OPENING)
        length = int.from_bytes(opening[:8], "little")
        if weights := opening[8:9] == b"{" and length < _MAX_SAFETENSORS_HEADER:
            opening += file.read(length)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, opening, re.S):
            return kind
    if weights:  # of another program
        return None
    suffix = path.suffix.lower()
    if suffix == ".csv":
        from danet.io.dialect import holds_points

        if holds_points(opening.splitlines()):
            return "scan"
    return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def _probe(folder: Path) -> None:
    """Only a write tells: permissions say nothing of a full disk or a read-only mount."""
    with tempfile.TemporaryFile(dir=folder, prefix=".", buffering=0) as file:
        file.write(b"\0")
