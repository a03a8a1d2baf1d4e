"""Coordinate systems, through pyproj: their units, and the forms that LAS stores them in."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pyproj import CRS
from pyproj.database import get_units_map
from pyproj.exceptions import CRSError

from danet.data.scan import Scan

# GeoTIFF's keys.
_MODEL, _GEOGRAPHIC, _PROJECTED, _UNITS, _VERTICAL, _VERTICAL_UNITS = (
    1024,
    2048,
    3072,
    3076,
    4096,
    4099,
)
_PROJECTED_MODEL = 1
_LOCAL = (
    'LOCAL_CS["unknown",LOCAL_DATUM["unknown",0],UNIT["metre",1],AXIS["X",EAST],AXIS["Y",NORTH]]'
)
_HEIGHT = 'VERT_CS["unknown",VERT_DATUM["unknown",2005],UNIT["metre",1],AXIS["Up",UP]]'
_USUAL_UNITS = (1, 0.01, 0.001, 0.3048)  # in metres, which any other is brought to
_WIDEST_DEGREES = 1.0  # a wider scan has lengths under a system that a program filled in


def _parse(text: str) -> CRS | None:
    """WKT and EPSG codes only: PROJ's other forms can name files for it to open."""
    try:
        return CRS(text) if re.fullmatch(r"EPSG:\d+(\+\d+)?", text, re.I) else CRS.from_wkt(text)
    except CRSError:
        return None


def with_stated_units(scan: Scan) -> Scan:
    """`scan` with the unit that its coordinate system states, and that unit on every axis."""
    crs = _parse(scan.crs)
    if crs is None or len(crs.axis_info) < 2:
        return scan
    across, _, *heights = (axis.unit_conversion_factor for axis in crs.axis_info)
    if not all(0 < factor < math.inf for factor in (across, *heights)):
        return scan
    if crs.is_geographic:
        return _in_metres(scan, crs, across, heights[0] if heights else 1)
    up = heights[0] if heights else across
    unit = across if any(_same(across, usual) for usual in _USUAL_UNITS) else 1.0
    stretch = [1 if _same(each, unit) else each / unit for each in (across, up)]
    if stretch != [1, 1]:
        scan = scan.stretched([stretch[0], *stretch])
    return replace(scan, metres_per_unit=unit)


def _same(unit: float, other: float) -> bool:
    return math.isclose(unit, other, rel_tol=1e-4)  # the two feet differ by less


def _in_metres(scan: Scan, crs: CRS, radians: float, metres_up: float) -> Scan:
    """Longitude and latitude, on the plane that touches the Earth at the scan."""
    degrees = math.degrees(radians)
    bounds, geod = scan.bounds[:, :2] * degrees, crs.get_geod()
    if (
        not geod
        or (abs(bounds) > [360, 90]).any()
        or np.ptp(bounds, axis=0).max() > _WIDEST_DEGREES
    ):
        note = "Its coordinate system is in degrees but its points are not, so that is ignored."
        return replace(scan, notes=(*scan.notes, note))
    east, north = bounds.mean(axis=0)
    step = math.copysign(1e-4, -north)  # away from the pole
    lengths = [geod.inv(east, north, east + x, north + y)[2] for x, y in ((step, 0), (0, step))]
    stretch = [*(length / abs(step) * degrees for length in lengths), metres_up]
    return replace(scan.stretched(stretch), metres_per_unit=1.0)


def as_wkt(text: str) -> str:
    """In the first version of WKT, which LAS asks for, if that can say it. Else as it is."""
    is_wkt_1 = re.match(r"\s*\w+CS\s*\[", text)
    if is_wkt_1 or (crs := _parse(text)) is None:
        return text
    try:
        return crs.to_wkt("WKT1_GDAL")
    except CRSError:
        return crs.to_wkt()


def from_geo_keys(keys: Mapping[int, int]) -> str:
    """GeoTIFF keys as `EPSG:n` or `EPSG:n+m`, or as WKT where codes cannot say it all."""
    projected = _PROJECTED in keys or keys.get(_MODEL) == _PROJECTED_MODEL
    codes = [keys.get(_PROJECTED if projected else _GEOGRAPHIC), keys.get(_VERTICAL)]
    horizontal, vertical = (_parse(f"EPSG:{code}") if code else None for code in codes)
    if vertical is not None and not vertical.is_vertical:  # older files name a datum there
        vertical = None
    across, up = _unit(keys.get(_UNITS)), _unit(keys.get(_VERTICAL_UNITS))
    if horizontal is None and across is None:
        return ""
    parts = [horizontal or CRS(_LOCAL)]
    if not parts[0].is_geographic:
        parts[0] = _with_unit(parts[0], across)
    if len(parts[0].axis_info) == 2 and (vertical or not _has_unit(parts[0], up)):
        parts.append(_with_unit(vertical or CRS(_HEIGHT), up))
    if all(part is coded for part, coded in zip(parts, (horizontal, vertical), strict=False)):
        return "EPSG:" + "+".join(map(str, codes[: len(parts)]))
    texts = [part.to_wkt("WKT1_GDAL") for part in parts]
    name = " + ".join(part.name for part in parts)
    return f'COMPD_CS["{name}",{",".join(texts)}]' if len(parts) > 1 else texts[0]


def _unit(code: int | None) -> Any:
    units = get_units_map("EPSG", "linear").values()
    return next((unit for unit in units if unit.code == str(code)), None)


def _has_unit(crs: CRS, unit: Any) -> bool:
    return unit is None or math.isclose(crs.axis_info[0].unit_conversion_factor, unit.conv_factor)


def _with_unit(crs: CRS, unit: Any) -> CRS:
    """A key for units overrules the code's own, as with NAVD88 heights in feet."""
    if _has_unit(crs, unit):
        return crs
    record = crs.to_json_dict()
    record.pop("id", None)
    record["coordinate_system"].pop("id", None)
    for axis in record["coordinate_system"]["axis"]:
        axis["unit"] = {
            "type": "LinearUnit",
            "name": unit.name,
            "conversion_factor": unit.conv_factor,
        }
    return CRS.from_json_dict(record)
