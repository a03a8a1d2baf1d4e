"""Reading and writing scans: one module a format, loaded on first use."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from danet.data.fields import Field
from danet.data.names import readable
from danet.data.scan import Scan, origin_of
from danet.errors import DanetError, FileError, ScanError
from danet.io import scannet
from danet.io.class_lists import ClassListSource, Numbering, read_class_list
from danet.io.columns import LEFT_OUT, PREDICTION, Export
from danet.io.folders import annotations_of, find_scans, is_pointcept_room, scan_name, scans_in
from danet.io.formats import FORMATS, format_of
from danet.io.targets import Inputs, check_targets
from danet.io.true_labels import Labelling, with_true_labels
from danet.progress import Progress, part, silent
from danet.runtime.atomic import replacing

__all__ = [
    "FORMATS",
    "ClassListSource",
    "Labelling",
    "Numbering",
    "check_writable",
    "find_scans",
    "first_reading",
    "read_class_list",
    "read_scan",
    "read_unjudged",
    "write_scan",
]

PathLike = str | os.PathLike[str]


def _load(module: str) -> ModuleType:
    return import_module(f"danet.io.{module}")


def read_scan(
    path: PathLike,
    progress: Progress = silent,
    *,
    class_list: ClassListSource | None = None,
    label_field: str | None = None,
) -> Scan:
    """Read a file or a room's folder. Whatever is wrong with it raises a ScanError.

    `label_field` names the field of true labels, and `class_list` the classes that its numbers
    stand for: see `read_class_list`. Where they do not fit, a note says so.
    """
    path = Path(path)
    numbering = None if class_list is None else read_class_list(class_list)
    scan = read_unjudged(path, progress)
    with _explained(path):
        if numbering is not None:
            scan = scannet.with_real_colors(scan, path, _read_twin)
        scan = with_true_labels(scan, Labelling(numbering, label_field))
    progress(1, "Reading")
    return scan


def read_unjudged(path: Path, progress: Progress = silent) -> Scan:
    """As `read_scan`, but bare class numbers stay a field."""
    with _explained(path):
        scan = scannet.with_ids(_read(path, progress), path, _read_twin)
        if LEFT_OUT in scan.fields:
            scan = _without_left_out(scan)
        if scan.crs and scan.metres_per_unit is None:
            scan = _load("crs").with_stated_units(scan)
    return replace(scan, name=readable(scan_name(path)), path=path)


def _read_twin(path: Path) -> Scan:
    return _read_file(path, silent)


def first_reading(path: PathLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The origin and positions that version 1 of stored corrections knows a scan by.

    The third array says which of those points `read_scan` keeps.
    """
    with _explained(Path(path)):
        scan = _read(Path(path), silent)
    origin = origin_of(scan.coordinates(slice(None, None, len(scan) // 1000 + 1)))
    kept = scan.fields.get(LEFT_OUT, np.zeros(len(scan))) == 0
    return origin, (scan.xyz - origin).astype(np.float32), kept


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except DanetError as error:
        raise ScanError(path, str(error)) from error
    except FileNotFoundError as error:
        raise ScanError(path, "there is no such file or folder") from error
    except OSError as error:
        raise ScanError(path, f"it cannot be read ({error.strerror or error})") from error
    except MemoryError as error:
        raise ScanError(path, "there is not enough memory to read it") from error
    except ImportError as error:
        raise ScanError(path, f"a package that reads it is missing ({error})") from error
    except Exception as error:  # Each format's library has its own ways to fail on a bad file.
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise ScanError(path, f"it is damaged or cut off ({detail})") from error


def _without_left_out(scan: Scan) -> Scan:
    fields = dict(scan.fields)
    if (unwanted := fields.pop(LEFT_OUT)).all():
        raise DanetError(f"none of its points is left. {' '.join(scan.notes)}")
    return replace(scan, fields=fields).subset(unwanted == 0).stretched(scan.stretch)


def _read(path: Path, progress: Progress) -> Scan:
    return (_read_folder if path.is_dir() else _read_file)(path, progress)


def _read_file(path: Path, progress: Progress) -> Scan:
    if not path.stat().st_size:
        raise DanetError("the file is empty")
    if not (format := format_of(path)):
        suffixes = ", ".join(suffix for each in FORMATS for suffix in each.suffixes)
        raise DanetError(f"it is not a kind of scan that opens here: {suffixes}")
    annotations = annotations_of(path.parent) if path.suffix.lower() == ".txt" else None
    if annotations is None or annotations == path.parent:
        return _load(format.module).read(path, progress)
    scan = _load(format.module).read(path, part(progress, 0, 0.5))
    return _load("s3dis").with_labels(scan, annotations, part(progress, 0.5, 1))


def _read_folder(folder: Path, progress: Progress) -> Scan:
    if annotations := annotations_of(folder):
        return _load("s3dis").read(annotations, progress)
    if is_pointcept_room(folder):
        return _load("npy").read_folder(folder, progress)
    scans = scans_in(folder)
    if len(scans) != 1:
        raise DanetError(f"this folder holds {len(scans) or 'no'} scans; open one scan or room")
    return _read(scans[0], progress)


def check_writable(
    *paths: Path, inputs: Inputs = (), predicted: bool = False, new_folders: bool = False
) -> None:
    """Refuse paths that `write_scan` would refuse, so that a caller can ask before a long job.

    `predicted` says that a prediction will be saved. The rest is as for `check_target`.
    """
    for path in paths:
        if path.suffix and not ((format := format_of(path)) and format.writable):
            suffixes = ", ".join(f.suffixes[0] for f in FORMATS if f.writable)
            raise FileError(path, f"save as {suffixes}, or with no suffix as an S3DIS room")
    check_targets(paths, "scan", inputs, new_folders=new_folders)
    for path in paths:
        if not path.suffix and path.exists():
            _load("s3dis").check_replaceable(path, predicted)


def write_scan(
    scan: Scan,
    path: PathLike,
    fields: Sequence[Field] = (),
    progress: Progress = silent,
    *,
    chosen: np.ndarray | None = None,
) -> None:
    """Save `scan` and `fields`, or the points `chosen` from them by a mask or by indices.

    The suffix names the format; a path without one becomes an S3DIS room. What was at `path` is
    replaced only once the new file is whole, and never if `scan` was read from it.
    """
    path = Path(path)
    export = Export.of(scan, fields)
    check_writable(path, inputs=[scan.path, *scan.sidecars], predicted=PREDICTION in export.legends)
    if chosen is not None:
        export = export.subset(chosen)
    if not len(export.scan):
        raise FileError(path, "there are no points to save")
    with replacing(path) as draft:
        if format := format_of(path):
            _load(format.module).write(export, draft, progress)
        else:
            _load("s3dis").write(export, draft, path.resolve().name, progress)
