"""OFF meshes, with or without vertex colours."""

import re
from pathlib import Path

import numpy as np

from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import AXES, NORMAL, RGB, to_scan
from danet.io.mesh import triangles
from danet.io.records import bytes_left
from danet.io.rows import ragged_rows, read_exactly
from danet.progress import Progress, part

_GAP = rb"(?:\s|#[^\n]*\n)*+"
# ModelNet has files with no line break between "OFF" and the counts.
_HEADER = re.compile(
    _GAP + rb"(?:ST)?(C?)(N?)OFF" + _GAP + rb"(\d+)\s+(\d+)[^\n]*\n" + _GAP + rb"([^\n]*)", re.I
)


def read(path: Path, progress: Progress) -> Scan:
    with path.open("rb") as file:
        if not (header := _HEADER.match(file.read(1 << 16))):
            raise DanetError("it is not an OFF file: it does not start with “OFF” and its counts")
        vertex_count, face_count, width = int(header[3]), int(header[4]), len(header[5].split())
        check_count(vertex_count)
        file.seek(header.start(5))
        size = bytes_left(file)
        columns = read_exactly(file, max(width, 3), vertex_count, size, part(progress, 0, 0.9))
        faces = None
        if face_count:
            values, bounds = ragged_rows(file, face_count, "faces")
            sizes = values[bounds[:-1]]
            if not (sizes < np.diff(bounds)).all():
                raise DanetError("one of its faces is cut off")
            faces = triangles(values, bounds[:-1] + 1, sizes)
    names = AXES + NORMAL * bool(header[2]) + RGB * bool(header[1])
    return to_scan(dict(zip(names, columns, strict=False)), faces=faces)
