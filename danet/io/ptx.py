"""Leica's PTX: the grids of one or more stations, each moved by its pose."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import AXES, RGB, Columns, leaving_out, to_scan
from danet.io.records import bytes_left
from danet.io.rows import read_exactly
from danet.io.stations import MISSES, fill_colors
from danet.progress import Progress, part

_HEADER = (1, 1, 3, 3, 3, 3, 4, 4, 4, 4)  # numbers in each line: grid, place, axes, pose
_NAMES = (*AXES, "intensity", *RGB)


def read(path: Path, progress: Progress) -> Scan:
    stations: list[Columns] = []
    counts: list[int] = []
    with path.open("rb") as file:
        size = bytes_left(file)
        while header := _read_header(file):
            count, width, pose = header
            counts.append(count)
            check_count(sum(counts))
            report = part(progress, file.tell() / size, 1)
            values = read_exactly(file, width, count, bytes_left(file), report)
            stations.append(_posed(dict(zip(_NAMES, values, strict=False)), pose))
    check_count(sum(counts))
    names = list(stations[0])
    columns = {name: np.concatenate([each.pop(name) for each in stations]) for name in names}
    missed, colored = columns.pop("missed"), columns.pop("colored")
    notes = fill_colors(columns, colored, ~missed) + leaving_out(columns, missed, MISSES)
    if len(counts) > 1:
        columns["scan"] = np.repeat(np.arange(1, len(counts) + 1, dtype=np.int32), counts)
    return to_scan(columns, notes=notes)


def _read_header(file: BinaryIO) -> tuple[int, int, np.ndarray] | None:
    """The next station's number of points, numbers in a row and pose. None at the end."""
    filled = filter(None, map(bytes.split, iter(lambda: file.readline(1 << 12), b"")))
    if not (lines := list(islice(filled, len(_HEADER)))):
        return None
    if tuple(map(len, lines)) != _HEADER or not (lines[0][0] + lines[1][0]).isdigit():
        raise DanetError("it is not a PTX file, or the header of one of its scans is cut off")
    start = file.tell()
    width = max(len(next(filled, ())), len(AXES))
    file.seek(start)
    return int(lines[0][0]) * int(lines[1][0]), width, np.array(lines[6:], np.float64)


def _posed(columns: Columns, pose: np.ndarray) -> Columns:
    """With every column, whichever this station has. The pose multiplies rows from the right."""
    xyz = np.array([columns[axis] for axis in AXES], np.float64)
    count = xyz.shape[1]
    absent = {"intensity": np.full(count, np.nan)} | dict.fromkeys(RGB, np.zeros(count, np.uint8))
    moved = np.einsum("ij,in->jn", pose[:3, :3], xyz) + pose[3, :3, None]
    flags = {
        "missed": np.count_nonzero(xyz, axis=0) == 0,
        "colored": np.full(count, "blue" in columns),
    }
    return absent | columns | dict(zip(AXES, moved, strict=True)) | flags
