"""PLY clouds and meshes, binary or ASCII, read with plyfile.

Its public reader takes a whole file at once, trusts the header's counts and loops over text in
Python. So its header parser and its element reader are called one by one, and Arrow takes the text.
"""

import io
import re
import string
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote

import numpy as np
from plyfile import (
    PlyData,
    PlyElement,
    PlyElementParseError,
    PlyHeaderParseError,
    PlyListProperty,
)

from danet.classes import ClassList
from danet.errors import DanetError
from danet.io.columns import (
    AXES,
    NORMAL,
    RGB,
    SPLAT_COLOR,
    Columns,
    Export,
    cut_off,
    legend_from_json,
    legend_to_json,
    spans,
    to_scan,
)
from danet.io.mesh import triangles
from danet.io.records import as_declared, bytes_left, pack
from danet.names import unique_names
from danet.progress import Progress, part
from danet.scan import Scan, check_count

_TYPE_NAMES = {
    "i1": "char",
    "u1": "uchar",
    "i2": "short",
    "u2": "ushort",
    "i4": "int",
    "u4": "uint",
    "f4": "float",
    "f8": "double",
}
_LEGEND, _CRS = "danet_classes ", "danet_crs "
_MORE = "danet_more "  # goes on with the comment above
_LONGEST_COMMENT, _LONGEST_NAME = 900, 240  # CloudCompare aborts past 1,023 and 255
_SPLAT = re.compile(r"(f_dc|f_rest|scale|rot)_\d+|opacity", re.A)
_CORNERS = ("vertex_indices", "vertex_index")
# In a file without colour, CloudCompare takes the first property with "red" in its name for the
# red channel, and "prediction" is one. This property of zeros takes its place.
_DECOY = "uncoloured"
_MAX_HEADER = 1 << 20
_ASCII = string.printable


def read(path: Path, progress: Progress) -> Scan:
    columns: Columns = {}
    faces = None
    with path.open("rb") as file:
        ply = _read_header(file)
        check_count(ply["vertex"].count if "vertex" in ply else 0)
        elements = [element for element in ply if element.count and element.properties]
        total, done = sum(element.count for element in elements) / 0.9, 0
        for element in elements:
            report = part(progress, done / total, (done + element.count) / total)
            if ply.text:
                scalars, polygons = _read_text(file, element, report)
            else:
                scalars, polygons = _read_binary(file, element, ply.byte_order, report)
            if element.name == "vertex":
                columns = {unquote(k): values for k, values in scalars.items() if k != _DECOY}
            elif element.name == "face":
                faces = polygons
            done += element.count
        surplus = file.read(1 << 12).strip(b"\0\x1a \t\r\n")
    notes = ["It holds more than its header lists; the rest was not read."] if surplus else []
    legends: dict[str, ClassList] = {}
    crs = ""
    comments = "\n".join(chain(ply.comments, *(element.comments for element in ply)))
    for comment in comments.replace(f"\n{_MORE}", "").split("\n"):
        if comment.startswith(_LEGEND):
            legends |= legend_from_json(comment.removeprefix(_LEGEND))
        elif comment.startswith(_CRS):
            crs = unquote(comment.removeprefix(_CRS))
    return to_scan(columns, legends, notes, faces=faces, crs=crs)


def _read_header(file: BinaryIO) -> PlyData:
    opening = file.read(_MAX_HEADER)
    if not opening.startswith(b"ply"):
        raise DanetError("it is not a PLY file: it does not start with “ply”")
    if not (end := re.search(rb"\nend_header[ \t\r]*(\n|\Z)", opening)):
        raise DanetError("its PLY header is cut off or damaged")
    file.seek(end.end())
    # plyfile takes only ASCII, but comments and fields are in their users' languages.
    lines = [quote(line.strip(), safe=_ASCII) for line in opening[: end.end()].split(b"\n")]
    try:
        return PlyData._parse_header(io.StringIO("\n".join([*lines, ""])))
    except PlyHeaderParseError as error:
        line = unquote(lines[error.line - 1])
        raise DanetError(f"its PLY header has a line that is not PLY: {line[:80]!r}") from error
    except ValueError as error:
        raise DanetError(f"its PLY header is faulty: {error}") from error


def _read_binary(
    file: BinaryIO, element: PlyElement, order: str, progress: Progress
) -> tuple[Columns, np.ndarray | None]:
    """An element's properties that are not lists, and its polygons as triangles."""
    lists = [prop for prop in element.properties if isinstance(prop, PlyListProperty)]
    layout = np.dtype([(p.name, p.dtype(order)) for p in element.properties if p not in lists])
    shortest = layout.itemsize + sum(np.dtype(prop.len_dtype).itemsize for prop in lists)
    if not 0 < element.count * shortest <= bytes_left(file):
        what = "points" if element.name == "vertex" else f"{element.name} rows"
        raise cut_off(element.count, bytes_left(file) // shortest, what)
    names = list(layout.names or ())
    corners = next((prop.name for prop in lists if prop.name in _CORNERS), None)
    scalars, faces = np.empty(element.count, layout), []
    for span in spans(element.count, progress, "Reading"):
        rows = _binary_rows(file, element, span.stop - span.start, order)
        if not lists:  # as bytes, which is quicker than a property at a time
            scalars[span].view(np.uint8)[:] = rows.view(np.uint8)
        elif names:
            scalars[span] = rows[names]
        if corners:
            faces.append(_as_triangles(rows[corners]))
        del rows  # or a traceback would keep the file mapped
    return {name: scalars[name] for name in names}, np.concatenate(faces) if faces else None


def _binary_rows(file: BinaryIO, element: PlyElement, count: int, order: str) -> np.ndarray:
    """The next rows: mapped if their lists are all as long as the first's, else one by one."""
    start = file.tell()

    def rows(count: int, sizes: dict[str, int]) -> np.ndarray:
        file.seek(start)
        piece = PlyElement(element.name, element.properties, count)
        piece._read(file, False, order, mmap="r", known_list_len=sizes)
        return piece.data

    try:
        first = rows(1, {})[0]
        lists = [prop.name for prop in element.properties if isinstance(prop, PlyListProperty)]
        with suppress(PlyElementParseError):
            return rows(count, {name: len(first[name]) for name in lists})
        return rows(count, {})
    except PlyElementParseError as error:
        raise DanetError(f"it is cut off in its {element.name} rows") from error


def _as_triangles(polygons: np.ndarray) -> np.ndarray:
    """From a table of corners, or from an array of lists of them."""
    if polygons.ndim == 2:
        corners, sizes = polygons.ravel(), np.full(len(polygons), polygons.shape[1])
    else:
        corners, sizes = np.concatenate(polygons), np.array(list(map(len, polygons)))
    return triangles(corners, np.cumsum(sizes) - sizes, sizes)


def _read_text(
    file: BinaryIO, element: PlyElement, progress: Progress
) -> tuple[Columns, np.ndarray | None]:
    """As `_read_binary`."""
    from danet.io.rows import ragged_rows, read_exactly

    scalars = [prop for prop in element.properties if not isinstance(prop, PlyListProperty)]
    faces = None
    if len(scalars) == len(element.properties):
        columns = read_exactly(file, len(scalars), element.count, bytes_left(file), progress)
    else:
        progress(0, "Reading")
        values, bounds = ragged_rows(file, element.count, f"{element.name} rows")
        at, columns = bounds[:-1].astype(np.int64), []
        for prop in element.properties:
            first = values.take(at, mode="clip")
            sizes = np.zeros_like(at) if prop in scalars else first.astype(np.int64)
            if (sizes < 0).any() or (sizes >= bounds[1:] - at).any():
                raise DanetError(f"one of its {element.name} rows is cut off at {prop.name}")
            if prop in scalars:
                columns.append(first)
            elif prop.name in _CORNERS:
                faces = triangles(values, at + 1, sizes)
            at += 1 + sizes
    typed = zip(scalars, columns, strict=True)
    return {p.name: as_declared(p.name, v, np.dtype(p.val_dtype)) for p, v in typed}, faces


def write(export: Export, path: Path, progress: Progress) -> None:
    """A span at a time: plyfile writes only from a whole second copy of the scan."""
    scan = export.scan
    names = _property_names(export)

    def rows(span: slice) -> Columns:
        columns = export.rows(span)
        plain = {name: columns[name] for name in AXES + RGB * (scan.colors is not None)}
        if scan.colors is None and any("red" in name.lower() for name in names):
            plain[_DECOY] = np.zeros(len(plain["x"]), np.uint8)
        return plain | {name: columns[column] for column, name in names.items()}

    codes = {name: values.dtype.str[1:] for name, values in rows(slice(0)).items()}
    types = {name: code if code in _TYPE_NAMES else "f8" for name, code in codes.items()}
    comments = [_LEGEND + legend_to_json(*legend) for legend in export.legends.items()]
    if scan.crs:
        comments.append(_CRS + quote(" ".join(scan.crs.split()), safe=_ASCII.replace("%", "")))
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment {line}" for comment in comments for line in _wrapped(comment)),
        f"element vertex {len(scan)}",
        *(f"property {_TYPE_NAMES[code]} {name}" for name, code in types.items()),
    ]
    if scan.faces is not None:
        header += [f"element face {len(scan.faces)}", "property list uchar int vertex_indices"]
    layout = np.dtype([(name, f"<{code}") for name, code in types.items()])
    with path.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        for span in spans(len(scan), progress, "Writing"):
            file.write(pack(rows(span), layout).data)
        if scan.faces is not None:
            faces = {"size": np.full(len(scan.faces), 3), "corners": scan.faces}
            file.write(pack(faces, np.dtype([("size", "u1"), ("corners", "<i4", 3)])).data)


def _property_names(export: Export) -> dict[str, str]:
    """Each column's name in the header, which is ASCII, in the order to write them.

    CloudCompare shows those that start with "scalar_", and opens coloured by the first, which
    must therefore vary.
    """
    columns = export.columns
    plain = [name for name in columns if name in NORMAL]
    if export.scan.colors is not None and "alpha" in columns:
        plain.insert(0, "alpha")
    if all(name in columns for name in SPLAT_COLOR):  # which its viewers know by these names
        plain += filter(_SPLAT.fullmatch, columns)
    shown = [name for name in columns if name not in plain]
    first = next((name for name in shown if columns[name].min() != columns[name].max()), None)
    shown.sort(key=lambda name: name != first)

    def short(name: str) -> str:
        return quote(name) if len(quote(name)) <= _LONGEST_NAME else short(name[:-1])

    words = unique_names(f"scalar_{short(name[:_LONGEST_NAME])}" for name in shown)
    return dict(zip(plain + shown, plain + words, strict=True))


def _wrapped(comment: str) -> list[str]:
    """Cut only between two characters that are not spaces, which a reader would strip."""
    first, *rest = re.findall(rf".{{1,{_LONGEST_COMMENT}}}(?<! )(?! )|.+", comment)
    return [first, *(_MORE + piece for piece in rest)]
