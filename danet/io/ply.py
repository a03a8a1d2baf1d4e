"""PLY clouds, meshes and Gaussian splats, binary or ASCII."""

import re
import string
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from danet.data.classes import ClassList
from danet.data.names import unique_names
from danet.data.scan import Scan, check_count
from danet.io.columns import (
    AXES,
    NORMAL,
    RGB,
    SPLAT_COLOR,
    Columns,
    Export,
    legend_from_json,
    legend_to_json,
    spans,
    to_scan,
)
from danet.io.mesh import with_face_colors
from danet.io.ply_body import Table, read_binary, read_text
from danet.io.ply_header import STANDARD_TYPES, read_header
from danet.io.records import pack
from danet.io.splats import PACKED, unpack_splats
from danet.progress import Progress, part

_TYPE_NAMES = {code: name for name, code in STANDARD_TYPES.items()}
_LEGEND, _CRS = "danet_classes ", "danet_crs "
_MORE = "danet_more "  # goes on with the comment above
_LONGEST_COMMENT, _LONGEST_NAME = 900, 240  # CloudCompare aborts past 1,023 and 255
_SPLAT = re.compile(r"(f_dc|f_rest|scale|rot)_\d+|opacity", re.A)
# In a file without colour, CloudCompare takes the first property with "red" in its name for the
# red channel, and "prediction" is one. This property of zeros takes its place.
_DECOY = "uncoloured"
_ASCII = string.printable


def read(path: Path, progress: Progress) -> Scan:
    tables = dict.fromkeys(("vertex", "face", "chunk", "sh"), Table({}))
    with path.open("rb") as file:
        header = read_header(file)
        elements = [each for each in header.elements if each.count and each.properties]
        check_count(sum(each.count for each in elements if each.name == "vertex"))
        total, done = sum(each.count for each in elements) / 0.9, 0
        for element in elements:
            report = part(progress, done / total, (done := done + element.count) / total)
            table = (read_text if header.is_text else read_binary)(file, element, report)
            tables[element.name] = table
        surplus = file.read(1 << 12).strip(b"\0\x1a \t\r\n")
    columns, face = tables["vertex"].columns, tables["face"]
    columns.pop(_DECOY, None)
    if PACKED in columns:
        columns = unpack_splats(columns, tables["chunk"].columns, tables["sh"].columns)
    notes = ["It holds more than its header lists; the rest was not read."] if surplus else []
    legends: dict[str, ClassList] = {}
    crs = ""
    for comment in "\n".join(header.comments).replace(f"\n{_MORE}", "").split("\n"):
        if comment.startswith(_LEGEND):
            legends |= legend_from_json(comment.removeprefix(_LEGEND))
        elif comment.startswith(_CRS):
            crs = unquote(comment.removeprefix(_CRS))
    scan = to_scan(columns, legends, notes, faces=face.faces, crs=crs)
    if scan.colors is None and face.polygon_of is not None and face.columns.keys() >= set(RGB):
        colors = np.stack([face.columns[name] for name in RGB], axis=1)
        return with_face_colors(scan, colors[face.polygon_of])
    return scan


def write(export: Export, path: Path, progress: Progress) -> None:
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
