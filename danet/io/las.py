"""LAS and LAZ. A scan that came from LAS is written with the same layout, grid and records."""

import copy
import re
from pathlib import Path
from typing import Any

import laspy
import lazrs
import numpy as np
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList

from danet.classes import ClassList
from danet.errors import DanetError
from danet.io.columns import (
    AXES,
    CHUNK,
    RGB,
    Columns,
    Export,
    cut_off,
    legend_from_json,
    legend_to_json,
    spans,
    to_scan,
)
from danet.io.las_checks import DAMAGED, check_chunks, check_header
from danet.names import unique_names
from danet.progress import Progress, part
from danet.scan import Scan, check_count, color_bytes, is_whole

_OURS = "DANetStudio"
_PROJECTED, _GEOGRAPHIC = 3072, 2048  # GeoTIFF's keys for an EPSG code


def read(path: Path, progress: Progress) -> Scan:
    with path.open("rb") as file:
        check_header(file)
        with laspy.open(file, closefd=False) as reader:
            header = reader.header
            check_count(header.point_count)
            if header.are_points_compressed:
                check_chunks(file, header)
            try:
                columns = _read_points(reader, part(progress, 0, 0.9))
            except BaseException as error:
                # A panic in lazrs is no Exception, and its class cannot be imported.
                if type(error).__name__ not in ("PanicException", "LazrsError"):
                    raise
                raise DanetError(DAMAGED) from error
    records = [*header.vlrs, *(header.evlrs or ())]
    legends: dict[str, ClassList] = {}
    for record in records:
        if record.user_id == _OURS:
            legends |= legend_from_json(record.record_data)
    colors = None
    if columns.keys() & set(RGB):
        columns |= {c: np.zeros(header.point_count, np.uint16) for c in RGB if c not in columns}
        colors = np.stack([columns[name] for name in RGB], axis=1)
    return to_scan(columns, legends, crs=_crs(records), las_header=header, las_colors=colors)


def _read_points(reader: laspy.LasReader, progress: Progress) -> Columns:
    """Every dimension, except the standard ones that are all zero and so were never filled in."""
    count, layout = reader.header.point_count, reader.header.point_format
    unfilled = set(layout.standard_dimension_names)
    names = [*AXES, *(name for name in layout.dimension_names if name not in ("X", "Y", "Z"))]
    columns: Columns = {}
    for span in spans(count, progress, "Reading"):
        points = reader.read_points(span.stop - span.start)
        if len(points) < span.stop - span.start:
            raise cut_off(count, span.start + len(points))
        for name in names:
            block = np.asarray(points[name]).reshape(len(points), -1)
            if name in unfilled and not block.any():
                continue
            for i, values in enumerate(block.T):
                key = name if len(block.T) == 1 else f"{name}_{i}"
                if key not in columns:
                    columns[key] = np.zeros(count, values.dtype)
                columns[key][span] = values
    return columns


def _crs(records: list[Any]) -> str:
    for record in records:
        if isinstance(record, WktCoordinateSystemVlr) and record.string.strip("\0 "):
            return str(record.string).strip("\0 ")
    directories = [record for record in records if isinstance(record, GeoKeyDirectoryVlr)]
    keys = {key.id: key.value_offset for record in directories for key in record.geo_keys}
    code = keys.get(_PROJECTED) or keys.get(_GEOGRAPHIC, 0)
    return f"EPSG:{code}" if 1024 <= code < 32767 else ""


def write(export: Export, path: Path, progress: Progress) -> None:
    try:
        _write(export, path, progress)
    except (laspy.LaspyException, lazrs.LazrsError, ValueError, OverflowError) as error:
        raise OSError(str(error)) from error  # lazrs reports even a full disk as its own error


def _write(export: Export, path: Path, progress: Progress) -> None:
    scan = export.scan
    header = _header_for(scan)
    dimensions = _add_dimensions(header, export.columns)
    header.generating_software = "DANet Studio"
    for name, classes in export.legends.items():
        legend = legend_to_json(dimensions[name].removeprefix("scalar_"), classes).encode()
        header.vlrs.append(laspy.VLR(_OURS, 1, "Class names", legend))
    colors = _colors(scan)
    compress = path.suffix.lower() == ".laz"
    with (
        path.open("wb+") as file,
        laspy.LasWriter(
            file, header, do_compress=compress, closefd=False, encoding_errors="ignore"
        ) as writer,
    ):
        for span in spans(len(scan), progress, "Writing"):
            points = laspy.PackedPointRecord.zeros(span.stop - span.start, header.point_format)
            steps = np.rint((scan.coordinates(span) - header.offsets) / header.scales)
            values = dict(zip("XYZ", steps.T.astype(np.int32), strict=True))
            if colors is not None:
                values.update(zip(RGB, colors[span].T, strict=True))
            for name, dimension in dimensions.items():
                dtype = header.point_format.dimension_by_name(dimension).dtype or np.uint8
                values[dimension] = export.columns[name][span].astype(dtype, copy=False)
            for name, column in values.items():
                points[name] = column
            writer.write_points(points)
        if header.evlrs:
            writer.write_evlrs(header.evlrs)


def _header_for(scan: Scan) -> laspy.LasHeader:
    source = scan.las_header
    if source is not None and (scan.colors is None or "red" in source.point_format.dimension_names):
        header = copy.deepcopy(source)
        header.remove_extra_dims(list(header.point_format.extra_dimension_names))
        header.version = max(header.version, laspy.header.Version(1, 1))  # laspy's oldest
        # A COPC index describes bytes that are about to move.
        stale = (_OURS, "copc", "laszip encoded")
        header.vlrs = VLRList(r for r in header.vlrs if r.user_id not in stale)
        header.evlrs = VLRList(r for r in header.evlrs or () if r.user_id not in stale)
        if (np.abs((scan.bounds - header.offsets) / header.scales) < 2**31).all():
            return header
    elif code := re.fullmatch(r"EPSG:(\d{4,5})", scan.crs):
        # GeoTIFF keys go only with the older point formats.
        header = laspy.LasHeader(version="1.4", point_format=1 if scan.colors is None else 3)
        header.vlrs.append(_geo_keys(int(code[1])))
    else:
        header = laspy.LasHeader(version="1.4", point_format=6 if scan.colors is None else 7)
        header.global_encoding.wkt = True
        if scan.crs:
            header.vlrs.append(WktCoordinateSystemVlr(scan.crs))
    header.offsets, header.scales = _grid(scan)
    return header


def _geo_keys(code: int) -> GeoKeyDirectoryVlr:
    geographic = 4000 <= code < 5000
    keys = {1024: 2, _GEOGRAPHIC: code} if geographic else {1024: 1, _PROJECTED: code}
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(key, 0, 1, value) for key, value in keys.items()]
    record.geo_keys_header.number_of_keys = len(keys)
    return record


def _grid(scan: Scan) -> tuple[np.ndarray, np.ndarray]:
    """Offsets and scales: the fewest decimals that hold the points, or the most that LAS can."""
    offsets = scan.bounds.mean(axis=0).round()
    most = min(int(np.floor(np.log10(2e9 / max(np.abs(scan.bounds - offsets).max(), 1)))), 9)
    source = scan.positions if scan.precise is None else scan.precise

    def holds(decimals: int, start: int) -> bool:
        xyz = scan.coordinates(slice(start, start + CHUNK))
        slack = np.spacing(np.abs(source[start : start + CHUNK])) / 2 + 2 * np.spacing(np.abs(xyz))
        return bool((np.abs(xyz.round(decimals) - xyz) <= slack).all())

    starts = range(0, len(scan), CHUNK)
    decimals = next((d for d in range(3, most) if all(holds(d, start) for start in starts)), most)
    return offsets, np.full(3, 10.0**-decimals)


def _add_dimensions(header: laspy.LasHeader, columns: Columns) -> dict[str, str]:
    """Each column's dimension: the standard one of its name if its values fit, else a new one."""
    standard = {d.name.lower(): d for d in header.point_format.standard_dimensions}
    taken = {*standard, *header.point_format.dtype().names, *laspy.point.dims.OLD_LASPY_NAMES}
    dimensions, extra = {}, {}
    for name, values in columns.items():
        if name.lower() in standard.keys() - RGB and _fits(values, standard[name.lower()]):
            dimensions[name] = standard[name.lower()].name
        else:
            word = (f"scalar_{name}" if name.lower() in taken else name).encode()
            # A name has 32 bytes; a shortened one leaves room for a number that tells it apart.
            extra[name] = word[: 32 if len(word) <= 32 else 28].decode(errors="ignore")
    extra = dict(zip(extra, unique_names(list(extra.values())), strict=True))
    header.add_extra_dims([laspy.ExtraBytesParams(extra[n], columns[n].dtype) for n in extra])
    return dimensions | extra


def _fits(values: np.ndarray, dimension: laspy.DimensionInfo) -> bool:
    whole = dimension.kind == laspy.DimensionKind.FloatingPoint or is_whole(values)
    return whole and bool(dimension.min <= values.min() <= values.max() <= dimension.max)


def _colors(scan: Scan) -> np.ndarray | None:
    if scan.colors is None:
        return None
    if scan.las_colors is not None and np.array_equal(color_bytes(scan.las_colors), scan.colors):
        return scan.las_colors
    return scan.colors * np.uint16(257)
