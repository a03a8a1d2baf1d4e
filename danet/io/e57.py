"""E57: every scan in the file, moved by its pose into one cloud."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import AXES, CHUNK, NORMAL, RGB, Columns, cut_off, leaving_out, to_scan
from danet.io.stations import HAS_COLOR, MISSES, fill_colors
from danet.progress import Progress

try:
    from pye57 import libe57
except ImportError as error:
    raise DanetError("E57 needs one more package on this system: pip install pye57") from error

_CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
_COLOR = ("colorRed", "colorGreen", "colorBlue")
_MISSED = "missed"
_NORMAL = ("nor:normalX", "nor:normalY", "nor:normalZ")


def read(path: Path, progress: Progress) -> Scan:
    with path.open("rb") as file:
        signature, length = struct.unpack("<8s8xQ", file.read(24).ljust(24, b"\xff"))
    if signature != b"ASTM-E57":
        raise DanetError("it is not an E57 file: it does not start with “ASTM-E57”")
    if length > path.stat().st_size:
        raise cut_off(length, path.stat().st_size, "bytes")
    try:
        image = libe57.ImageFile(str(path), "r")
        try:
            return _read_image(image, progress)
        finally:
            image.close()
    except libe57.E57Exception as error:
        raise DanetError(f"it is damaged: {str(error).strip().splitlines()[0]}") from error


def _read_image(image: Any, progress: Progress) -> Scan:
    root = image.root()
    scans = [scan for scan in root["data3D"] if scan["points"].childCount()]
    total = sum(scan["points"].childCount() for scan in scans)
    check_count(total)
    columns: Columns = {}
    colored, missed = np.zeros((2, total), bool)
    done = 0
    for number, scan in enumerate(scans, 1):
        for chunk in _chunks(image, scan):
            progress(done / total, "Reading")
            span = slice(done, done := done + len(chunk["x"]))
            colored[span], missed[span] = chunk.pop(HAS_COLOR), chunk.pop(_MISSED)
            if len(scans) > 1:
                chunk["scan"] = np.full(len(chunk["x"]), number, np.int32)
            for name, values in chunk.items():
                if name not in columns:  # Scans may differ in what they record.
                    unknown = np.nan if values.dtype.kind == "f" else 0
                    columns[name] = np.full(total, unknown, values.dtype)
                columns[name][span] = values
    if done < total:
        raise cut_off(total, done)
    missed &= np.count_nonzero(missed) > 1  # one point at 0, 0, 0 may be a model's corner
    real = np.isfinite(columns["x"]) & ~missed
    notes = fill_colors(columns, colored, real) + leaving_out(columns, missed, MISSES)
    crs = _value(root, "coordinateMetadata", "").strip()
    return to_scan(columns, notes=notes, crs=crs, metres_per_unit=1.0)


def _value(node: Any, path: str, default: Any) -> Any:
    for name in path.split("/"):
        if not node.isDefined(name):
            return default
        node = node[name]
    return node.scaledValue() if isinstance(node, libe57.ScaledIntegerNode) else node.value()


def _chunks(image: Any, scan: Any) -> Iterator[Columns]:
    prototype = libe57.StructureNode(scan["points"].prototype())
    numbers = (libe57.FloatNode, libe57.IntegerNode, libe57.ScaledIntegerNode)
    names = [prototype.get(i).elementName() for i in range(prototype.childCount())]
    nodes = {name: prototype[name] for name in names if isinstance(prototype[name], numbers)}
    if not (nodes.keys() >= set(_CARTESIAN) or nodes.keys() >= set(_SPHERICAL)):
        raise DanetError("one of its scans has no coordinates")
    arrays = {name: np.empty(CHUNK) for name in nodes}
    buffers = libe57.VectorSourceDestBuffer()
    for name, array in arrays.items():
        buffers.append(libe57.SourceDestBuffer(image, name, array, CHUNK, True, True))
    reader = scan["points"].reader(buffers)
    try:
        while count := reader.read():
            yield _convert({name: array[:count] for name, array in arrays.items()}, scan, nodes)
    finally:
        reader.close()


def _convert(raw: Columns, scan: Any, nodes: dict[str, Any]) -> Columns:
    if raw.keys() >= set(_CARTESIAN):
        xyz = np.stack([raw.pop(name) for name in _CARTESIAN])
        invalid = raw.get("cartesianInvalidState")
    else:
        reach, azimuth, elevation = (raw.pop(name) for name in _SPHERICAL)
        flat = reach * np.cos(elevation)
        xyz = np.stack([flat * np.cos(azimuth), flat * np.sin(azimuth), reach * np.sin(elevation)])
        invalid = raw.get("sphericalInvalidState")
    missed = np.count_nonzero(xyz, axis=0) == 0
    rotation = _rotation(scan)
    xyz = rotation @ xyz + [[_value(scan, f"pose/translation/{axis}", 0.0)] for axis in AXES]
    if invalid is not None:
        xyz[:, invalid != 0], missed[invalid != 0] = np.nan, False
    columns = dict(zip(AXES, xyz, strict=True))
    columns |= {_MISSED: missed, HAS_COLOR: np.zeros_like(missed)}
    for name, flag in (("intensity", "isIntensityInvalid"), ("timeStamp", "isTimeStampInvalid")):
        if name in raw and flag in raw:
            raw[name][raw[flag] != 0] = np.nan
    if raw.keys() >= set(_COLOR):
        columns[HAS_COLOR] |= raw.get("isColorInvalid", 0) == 0
        for name, channel in zip(_COLOR, RGB, strict=True):
            low, high = _color_range(scan, name, nodes[name])
            scaled = (raw.pop(name) - low) * (65535 / (high - low))
            columns[channel] = scaled.round().clip(0, 65535).astype(np.uint16)
    if raw.keys() >= set(_NORMAL):
        normals = rotation @ np.stack([raw.pop(name) for name in _NORMAL])
        columns.update(zip(NORMAL, normals.astype(np.float32), strict=True))
    for name, values in raw.items():
        if "Invalid" not in name:
            columns[name] = values if name == "timeStamp" else values.astype(np.float32)
    return columns


def _rotation(scan: Any) -> np.ndarray:
    w, *axis = (_value(scan, f"pose/rotation/{name}", 0.0) for name in "wxyz")
    cross, norm = np.cross(np.eye(3), axis), w * w + np.dot(axis, axis)
    return np.eye(3) + 2 * (w * cross + cross @ cross) / (norm or 1)


def _color_range(scan: Any, name: str, node: Any) -> tuple[float, float]:
    """What black and full brightness are: as the scan says, or else as the field's type does."""
    low = _value(scan, f"colorLimits/{name}Minimum", 0)
    high = _value(scan, f"colorLimits/{name}Maximum", 0)
    if high > low:
        return low, high
    if isinstance(node, libe57.IntegerNode):
        return 0, node.maximum() if 0 < node.maximum() <= 65535 else 255
    return 0, 255 if node.maximum() == 255 else 1
