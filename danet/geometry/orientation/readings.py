"""The ways in which a scan could be stood up and scaled, and how likely each is."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from danet.geometry.orientation.directions import main_frame, refine_axis, wall_yaw
from danet.geometry.orientation.doubt import is_exposed
from danet.geometry.orientation.evidence import room_likeness
from danet.geometry.orientation.frame import METRES_PER_UNIT, Axis, Orientation, Units, tilt_of
from danet.geometry.orientation.layout import Layout
from danet.geometry.orientation.storeys import find_storeys
from danet.geometry.orientation.surface import Surface

# Log odds before looking at the shape: the evidence that it takes to leave metres and +Z.
UNIT_ODDS = {Units.METRES: 0, Units.MILLIMETRES: -1, Units.CENTIMETRES: -1.5, Units.FEET: -3.5}
AXIS_ODDS = dict.fromkeys(Axis, -6.0) | {Axis.Z: 0.0, Axis.Y: -3.0, Axis.MINUS_Y: -5.0}
TILT_DEGREES, TILT_ODDS = (1, 10, 20, 45), (0, -1.5, -4, -5)
CAMERA_ODDS = 1.0  # for -Y at any tilt, where a scan fills the view of a camera at its origin
EXPOSED_FEET_ODDS = -6.0  # read in feet, a street is the size of a corridor with no ceiling
SPAN_RANGE = (0.5, 1_000)  # metres across; units that make a scan any other size are not tried
VERY_LIKE_A_ROOM = 14.0  # a reading that would need more evidence than this to win is not weighed


def likeliest_reading(
    surface: Surface,
    origin: np.ndarray,
    units: Units | None,
    up: Axis | None,
    tilt: tuple[float, float] | None,
    usual_up: Axis,
) -> Orientation:
    """The best of the readings that agree with what is given. Floors are not filled in."""
    axis_odds = AXIS_ODDS | {Axis.Z: AXIS_ODDS[usual_up], usual_up: AXIS_ODDS[Axis.Z]}
    in_camera = _seen_from_origin(surface.points + origin[:, None])
    candidates = [units] if units else _possible_units(surface)
    readings = []
    for stance in _stances(surface, up, tilt):
        tilt_odds = float(np.interp(stance.tilt_degrees, TILT_DEGREES, TILT_ODDS))
        stance_odds = axis_odds[stance.up] + tilt_odds
        if in_camera and stance.up == Axis.MINUS_Y:
            stance_odds = CAMERA_ODDS
        readings += [(stance_odds + UNIT_ODDS[unit], stance, unit) for unit in candidates]

    best, best_odds = readings[0][1], -math.inf
    for odds, stance, unit in sorted(readings, key=lambda reading: -reading[0]):
        if odds + VERY_LIKE_A_ROOM < best_odds:
            break
        yaw = math.degrees(wall_yaw(stance.rotation @ surface.normals))
        reading = replace(stance, yaw_degrees=yaw, units=unit)
        layout = Layout(surface.transformed(reading.rotation, reading.metres_per_unit))
        odds += room_likeness(layout, find_storeys(layout))
        if unit == Units.FEET and is_exposed(layout):
            odds += EXPOSED_FEET_ODDS
        if odds > best_odds:
            best, best_odds = reading, odds
    return best


def _possible_units(surface: Surface) -> list[Units]:
    span = np.ptp(np.quantile(surface.points, [0.02, 0.98], axis=1), axis=0).max()
    least, most = SPAN_RANGE
    return [unit for unit in Units if least < span * METRES_PER_UNIT[unit] < most] or [Units.METRES]


def _stances(
    surface: Surface, up: Axis | None, tilt: tuple[float, float] | None
) -> Iterator[Orientation]:
    """Each direction that could be up."""
    frame = [refine_axis(surface.normals, axis) for axis in main_frame(surface.normals)]
    verticals = [sign * axis for axis in frame for sign in (1, -1)]
    if up:
        verticals = [max(verticals, key=lambda vertical: vertical @ up.rotation[2])]
    for vertical in verticals:
        axis = up or max(Axis, key=lambda axis: vertical @ axis.rotation[2])
        yield Orientation(up=axis, tilt=tilt or tilt_of(axis.rotation @ vertical))


def _seen_from_origin(points: np.ndarray) -> bool:
    """Whether the points fill a cone along +Z, with no floor across its near end."""
    x, y, z = points
    near_end = z < z.min() + np.ptp(z) / 10
    in_view = np.maximum(abs(x), abs(y)) < z
    return bool(z.max() > 1.5 * z.min() and in_view.mean() > 0.99 and near_end.mean() < 0.04)
