"""The Point Cloud Library's PCD, read with pypcd4: ASCII, binary and compressed."""

import io
import struct
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from pypcd4 import Encoding, MetaData, PointCloud

from danet.data.names import unique_names
from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import NORMAL, PACKED_COLOR, Columns, cut_off, to_scan
from danet.io.records import as_declared, bytes_left, read_records
from danet.progress import Progress

_NAMES = dict(zip(("normal_x", "normal_y", "normal_z"), NORMAL, strict=True))
_MAX_VALUES = 10_000  # a point; PCL's largest descriptor has 1,980
_MAX_LZF_RATIO = 100  # the format cannot pack more than 264 bytes into 3


def read(path: Path, progress: Progress) -> Scan:
    with path.open("rb") as file:
        header = _read_header(file)
        check_count(header.points)
        if header.data is Encoding.BINARY:
            values = read_records(file, header.build_dtype(), header.points, progress)
        elif header.data is Encoding.ASCII:
            values = _read_text(file, header, progress)
        else:
            progress(0, "Reading")
            values = _read_compressed(file, header)
    return to_scan({_NAMES.get(k, k): v for k, v in values.items() if not _is_padding(k)})


def _is_padding(name: str) -> bool:
    return name.startswith("_")


def _read_header(file: BinaryIO) -> MetaData:
    lines = []
    for raw in islice(iter(lambda: file.readline(1 << 16), b""), 1000):
        lines.append(raw.decode(errors="replace").strip())
        if lines[-1].startswith("DATA"):
            break
    # pypcd4 would end the names at a bracket, such as CloudCompare's fields have.
    names = next((line.split()[1:] for line in lines if line.startswith("FIELDS")), None)
    if not names:
        raise DanetError("it is not a PCD file: it has no FIELDS line")
    # It knows only version .7, from which the older ones differ by leaving lines out.
    defaults = ["FIELDS _", "COUNT" + " 1" * len(names), "WIDTH 0", "POINTS 0"]
    try:
        header = MetaData.parse_header([*defaults, *(s for s in lines if "VERSION" not in s[:7])])
        lengths = {len(names), len(header.size), len(header.type), len(header.count)}
        if len(lengths) > 1 or sum(header.count) > _MAX_VALUES or "DATA" not in lines[-1]:
            raise ValueError
    except (IndexError, ValueError) as error:
        raise DanetError("its PCD header is cut off or damaged") from error
    points = header.points or header.width * header.height
    return header.derive(fields=tuple(unique_names(names)), points=points)


def _read_text(file: BinaryIO, header: MetaData, progress: Progress) -> Columns:
    from danet.io.rows import read_exactly

    layout = header.build_dtype()
    texts = read_exactly(file, sum(header.count), header.points, bytes_left(file), progress)
    columns = {}
    for name, values in zip(layout.names or (), texts, strict=True):
        # PCL may print a packed colour as an integer under TYPE F, which float32 would round.
        packed = name.lower() in PACKED_COLOR and layout[name].kind == "f"
        columns[name] = as_declared(name, values, np.dtype(float) if packed else layout[name])
    return columns


def _read_compressed(file: BinaryIO, header: MetaData) -> Columns:
    sizes = file.read(8)
    packed_size, size = struct.unpack("<II", sizes.ljust(8, b"\xff"))
    if packed_size > bytes_left(file):
        raise DanetError("it is cut off: its compressed points end early")
    if size != header.points * header.build_dtype().itemsize:  # PCL leaves padding out
        kept = [i for i, name in enumerate(header.fields) if not _is_padding(name)]
        keys = ("fields", "size", "type", "count")
        header = header.derive(**{key: [getattr(header, key)[i] for i in kept] for key in keys})
    layout = header.build_dtype()
    if size < header.points * layout.itemsize:
        raise cut_off(header.points, size // layout.itemsize)
    plain = header.derive(fields=[f"field{i}" for i in range(len(header.fields))])
    try:
        if size != header.points * layout.itemsize or size > packed_size * _MAX_LZF_RATIO:
            raise ValueError
        content = plain.compose_header().encode() + sizes + file.read(packed_size)
        rows = PointCloud.from_fileobj(io.BytesIO(content)).pc_data.view(layout)  # type: ignore[arg-type]
    except (RuntimeError, TypeError, ValueError) as error:
        raise DanetError("its compressed points are damaged") from error
    columns = {name: rows[name] for name in layout.names or ()}
    names = iter(list(columns))
    for width in header.count:
        group = list(islice(names, width))
        if width > 1:  # PCL keeps a point's values together, which pypcd4 takes for columns.
            values = np.concatenate([columns[name] for name in group]).reshape(-1, width)
            columns.update(zip(group, values.T, strict=True))
    return columns
