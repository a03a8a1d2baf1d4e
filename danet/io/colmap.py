"""COLMAP's sparse points: `points3D.bin` and `points3D.txt`."""

import re
from pathlib import Path

import numpy as np

from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import AXES, RGB, cut_off, to_scan
from danet.io.ply_body import read_binary
from danet.io.ply_header import Element, Property
from danet.progress import Progress

_TYPES = {"id": "<u8"} | dict.fromkeys(AXES, "<f8") | dict.fromkeys(RGB, "u1") | {"error": "<f8"}


def read(path: Path, progress: Progress) -> Scan:
    """A binary row is what PLY would call eight properties and a list of images."""
    with path.open("rb") as file:
        check_count(count := int.from_bytes(file.read(8), "little"))
        properties = [Property(name, np.dtype(code)) for name, code in _TYPES.items()]
        track = Property("track", np.dtype("<u8"), np.dtype("<u8"))
        table = read_binary(file, Element("vertex", count, [*properties, track]), progress)
    return to_scan(table.columns)


def read_text(path: Path, progress: Progress) -> Scan:
    from danet.io.rows import ragged

    progress(0, "Reading")
    head, body = re.split(rb"^(?=[^#]|\Z)", path.read_bytes() + b"\n", maxsplit=1, flags=re.M)
    values, bounds = ragged(body)
    check_count(len(bounds) - 1)
    if (claimed := re.search(rb"Number of points: (\d+)", head)) and int(claimed[1]) >= len(bounds):
        raise cut_off(int(claimed[1]), len(bounds) - 1)
    if (np.diff(bounds) < len(_TYPES)).any():
        raise DanetError("one of its points is cut off")
    return to_scan({name: values[bounds[:-1] + i] for i, name in enumerate(_TYPES)})
