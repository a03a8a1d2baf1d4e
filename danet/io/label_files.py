"""Files of another method's labels: which one belongs to a scan, and its number for each point."""

import re
from itertools import takewhile
from pathlib import Path

import numpy as np

from danet.data.scan import Scan
from danet.errors import FileError
from danet.io.folders import place_of
from danet.io.formats import format_of

SUFFIXES = (".npy", ".txt", ".label", ".labels")
_OPENING = 4096
# What methods and ScanNet add to a room's name.
_ENDINGS = re.compile(r"([_.-](preds?|predictions?|predicted|labels?|vh_clean_2))+$")


def read_label_file(path: Path) -> np.ndarray | None:
    """The numbers, or None if the file has several to a row, as a copy of the scan has."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES or path.is_dir():
        return None
    try:
        if suffix == ".npy":
            array = np.load(path, mmap_mode="r", allow_pickle=False)
            is_column = array.dtype.names is None and array.size == len(array)
            return np.array(array).ravel() if is_column else None
        with path.open("rb") as file:
            opening = file.read(_OPENING)
        if not opening.strip():
            raise FileError(path, "the file is empty")
        if suffix == ".label" and b"\0" in opening:
            # SemanticKITTI's layout, in which the upper half is the object's number.
            return np.frombuffer(path.read_bytes(), "<u4") & 0xFFFF
        if suffix == ".txt" and re.search(rb"\S[ \t,;]+\S", opening):
            return None
        return np.loadtxt(path, ndmin=1, encoding="utf-8-sig")
    except OSError as error:
        raise FileError(path, f"it cannot be read ({error.strerror or error})") from error
    except (ValueError, TypeError, EOFError) as error:
        raise FileError(path, "it does not hold one number a point") from error


def file_for(scan: Scan, folder: Path) -> Path:
    """The file in `folder`, at any depth, that is named after the scan.

    Of several, it is the one that shares more of the scan's path, as `Area_5-office_1_pred.npy`
    does with `Area_5/office_1`.
    """
    name = _words(scan.name)
    place = place_of(scan.path) if scan.path else None
    own = [*_words(str(place.parent)), *name] if place else name
    shared: dict[Path, int] = {}
    for path in folder.rglob("*"):
        words = _words(str(path.relative_to(folder).with_suffix("")))
        if words[-len(name) :] != name or not path.is_file():
            continue
        is_the_scan = place and path.resolve().is_relative_to(place.resolve())
        if not is_the_scan and (path.suffix.lower() in SUFFIXES or format_of(path)):
            pairs = zip(reversed(words), reversed(own), strict=False)
            common = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            shared[path] = 2 * common + (common == len(words))  # a whole match wins a tie
    if not shared:
        raise FileError(folder, f"no file in it is named after {scan.name}")
    best = sorted(path for path, count in shared.items() if count == max(shared.values()))
    if len(best) > 1:
        first, second = (path.relative_to(folder) for path in best[:2])
        raise FileError(folder, f"both {first} and {second} are named after {scan.name}")
    return best[0]


def _words(text: str) -> list[str]:
    return re.split(r"[\W_]+", _ENDINGS.sub("", text.casefold()))
