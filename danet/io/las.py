"""LAS and LAZ."""

from pathlib import Path
from typing import Any

import laspy
import numpy as np
from laspy.vlrs.known import GeoKeyDirectoryVlr, WktCoordinateSystemVlr

from danet.data.classes import ClassList
from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import (
    AXES,
    RGB,
    Columns,
    cut_off,
    leaving_out,
    legend_from_json,
    spans,
    to_scan,
)
from danet.io.las_checks import DAMAGED, check_chunks, check_header
from danet.io.las_extra import column_names, extra_bytes_of, with_gaps
from danet.io.las_writer import OURS, RETURNS, laz_backend, write
from danet.progress import Progress, part

__all__ = ["read", "write"]


def read(path: Path, progress: Progress) -> Scan:
    with path.open("rb") as file:
        check_header(file)
        with laspy.open(file, closefd=False, laz_backend=laz_backend()) as reader:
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
        if record.user_id == OURS:
            legends |= legend_from_json(record.record_data)
    colors = None
    if columns.keys() & set(RGB):
        columns |= {c: np.zeros(header.point_count, np.uint16) for c in RGB if c not in columns}
        colors = np.stack([columns[name] for name in RGB], axis=1)
    if all(name in columns and (columns[name] == 1).all() for name in RETURNS):
        columns = {name: values for name, values in columns.items() if name not in RETURNS}
    notes = leaving_out(columns, columns.pop("withheld", np.empty(0)), "that are marked withheld")
    crs = _crs(records, header.global_encoding.wkt)
    return to_scan(columns, legends, notes, crs=crs, las_header=header, las_colors=colors)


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
            for key, values in zip(column_names(name, len(block.T)), block.T, strict=True):
                if key not in columns:
                    columns[key] = np.zeros(count, values.dtype)
                columns[key][span] = values
    for definition in extra_bytes_of(reader.header):
        columns |= with_gaps(definition, columns)
    return columns


def _crs(records: list[Any], prefers_wkt: bool) -> str:
    texts = (r.string.strip("\0 ") for r in records if isinstance(r, WktCoordinateSystemVlr))
    wkt = next(filter(None, texts), "")
    directories = [record for record in records if isinstance(record, GeoKeyDirectoryVlr)]
    keys = {
        k.id: k.value_offset for d in directories for k in d.geo_keys if not k.tiff_tag_location
    }
    if not keys or (wkt and prefers_wkt):
        return wkt
    from danet.io.crs import from_geo_keys

    # Keys with a system of their own say less than its WKT does.
    stated = from_geo_keys(keys)
    return stated if stated.startswith("EPSG") else wkt or stated
