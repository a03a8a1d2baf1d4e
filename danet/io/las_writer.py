"""Writing LAS 1.4 R15. A scan that came from LAS keeps its layout, grid and records."""

import copy
from pathlib import Path

import laspy
import lazrs
import numpy as np
from laspy.vlrs.known import WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList

from danet.data.scan import Scan, color_bytes, is_whole
from danet.io.columns import CHUNK, RGB, Columns, Export, legend_to_json, spans
from danet.io.las_extra import declare_extra_bytes, plan_extra_bytes, state_ranges
from danet.progress import Progress
from danet.runtime.process import was_forked

OURS = "DANetStudio"
RETURNS = ("return_number", "number_of_returns")


def laz_backend() -> laspy.LazBackend:
    """A forked process has lost the threads that the parallel one would wait for."""
    return laspy.LazBackend.Lazrs if was_forked() else laspy.LazBackend.LazrsParallel


def write(export: Export, path: Path, progress: Progress) -> None:
    try:
        _write(export, path, progress)
    except (laspy.LaspyException, lazrs.LazrsError, ValueError, OverflowError) as error:
        raise OSError(str(error)) from error  # lazrs reports even a full disk as its own error


def _write(export: Export, path: Path, progress: Progress) -> None:
    scan = export.scan
    header = _header_for(scan)
    standard = _standard_dimensions(header, export.columns)
    extra = plan_extra_bytes(export, header, [n for n in export.columns if n not in standard])
    declare_extra_bytes(header, extra)
    dimensions = standard | {column: each.name for each in extra for column in each.columns}
    # Returns count from 1, so a scan that does not know of them has one a pulse.
    unknown = () if RETURNS[0] in standard.values() else RETURNS
    if unknown and header.version.minor >= 3:
        header.global_encoding.synthetic_return_numbers = True
    header.generating_software = "DANet Studio"
    for name, classes in export.legends.items():
        legend = legend_to_json(dimensions[name].removeprefix("scalar_"), classes).encode()
        header.vlrs.append(laspy.VLR(OURS, 1, "Class names", legend))
    colors = _colors(scan)
    compress = path.suffix.lower() == ".laz"
    with (
        path.open("wb+") as file,
        laspy.LasWriter(
            file, header, compress, laz_backend(), closefd=False, encoding_errors="ignore"
        ) as writer,
    ):
        for span in spans(len(scan), progress, "Writing"):
            points = laspy.PackedPointRecord.zeros(span.stop - span.start, header.point_format)
            steps = np.rint((scan.coordinates(span) - header.offsets) / header.scales)
            values = dict(zip("XYZ", steps.T.astype(np.int32), strict=True))
            if colors is not None:
                values.update(zip(RGB, colors[span].T, strict=True))
            values |= dict.fromkeys(unknown, np.ones(len(points), np.uint8))
            for name, dimension in standard.items():
                dtype = header.point_format.dimension_by_name(dimension).dtype or np.uint8
                values[dimension] = export.columns[name][span].astype(dtype, copy=False)
            for name, column in values.items():
                points[name] = column
            for each in extra:
                points.array[each.name] = each.stored[span]
            writer.write_points(points)
        state_ranges(writer.header, extra)
        if header.evlrs:
            writer.write_evlrs(header.evlrs)


def _header_for(scan: Scan) -> laspy.LasHeader:
    source = scan.las_header
    if source is not None and (scan.colors is None or "red" in source.point_format.dimension_names):
        header = copy.deepcopy(source)
        header.remove_extra_dims(list(header.point_format.extra_dimension_names))
        header.version = max(header.version, laspy.header.Version(1, 1))  # laspy's oldest
        # A COPC index describes bytes that are about to move.
        stale = (OURS, "copc", "laszip encoded")
        header.vlrs = VLRList(r for r in header.vlrs if r.user_id not in stale)
        header.evlrs = VLRList(r for r in header.evlrs or () if r.user_id not in stale)
        if (np.abs((scan.bounds - header.offsets) / header.scales) < 2**31).all():
            return header
    else:
        header = laspy.LasHeader(version="1.4", point_format=6 if scan.colors is None else 7)
        header.global_encoding.wkt = True
        if scan.crs:
            from danet.io.crs import as_wkt

            header.vlrs.append(WktCoordinateSystemVlr(as_wkt(scan.crs)))
    header.offsets, header.scales = _grid(scan)
    return header


def _grid(scan: Scan) -> tuple[np.ndarray, np.ndarray]:
    """Offsets and scales: the fewest decimals that hold the points, or the most that LAS can."""
    offsets = scan.bounds.mean(axis=0).round()
    reach = np.abs(scan.bounds - offsets).max(axis=0).clip(1)
    most = np.log10(2e9 / reach).astype(int)  # an axis in degrees needs more than its heights
    source = scan.positions if scan.precise is None else scan.precise

    def holds(decimals: int, start: int) -> bool:
        xyz = scan.coordinates(slice(start, start + CHUNK))
        slack = np.spacing(np.abs(source[start : start + CHUNK])) / 2 + 2 * np.spacing(np.abs(xyz))
        return bool((np.abs(xyz.round(decimals) - xyz) <= slack).all())

    starts = range(0, len(scan), CHUNK)
    enough = (d for d in range(3, most.max()) if all(holds(d, start) for start in starts))
    return offsets, 10.0 ** -np.minimum(next(enough, most), most)


def _standard_dimensions(header: laspy.LasHeader, columns: Columns) -> dict[str, str]:
    """The columns that have a standard dimension's name and fit it, each with that dimension."""
    standard = {d.name.lower(): d for d in header.point_format.standard_dimensions}
    return {
        name: standard[name.lower()].name
        for name, values in columns.items()
        if name.lower() in standard.keys() - RGB and _fits(values, standard[name.lower()])
    }


def _fits(values: np.ndarray, dimension: laspy.DimensionInfo) -> bool:
    whole = dimension.kind == laspy.DimensionKind.FloatingPoint or is_whole(values)
    return whole and bool(dimension.min <= values.min() <= values.max() <= dimension.max)


def _colors(scan: Scan) -> np.ndarray | None:
    if scan.colors is None:
        return None
    if scan.las_colors is not None and np.array_equal(color_bytes(scan.las_colors), scan.colors):
        return scan.las_colors
    return scan.colors * np.uint16(257)
