"""Finding a scan's orientation."""

import math
from dataclasses import replace

import numpy as np

from danet.data.scan import Scan
from danet.errors import DanetError, FloorError
from danet.geometry.orientation.frame import METRES_PER_UNIT, Axis, Orientation, Units

MAX_TILT = 60.0  # degrees
FLOOR_REACH = 1_000.0  # metres from the scan, within which a floor may be given


def find_orientation(
    scan: Scan,
    *,
    units: Units | str | None = None,
    up: Axis | str | None = None,
    tilt: tuple[float, float] | None = None,
    floor: float | None = None,
) -> Orientation:
    """Find whatever is not given. The arguments mean what `Orientation`'s fields do.

    Units that the file states are believed, unless the scan is a room only in others.
    """
    units, up = Units.parse(units) if units else None, Axis.parse(up) if up else None
    tilt = None if tilt is None else (float(tilt[0]), float(tilt[1]))
    if tilt is not None and not all(abs(lean) <= MAX_TILT for lean in tilt):
        raise DanetError(f"The tilt must be within {MAX_TILT:g} degrees. Try another up axis.")
    if floor is not None and not np.isfinite(floor):
        raise DanetError("The floor height must be a finite number.")

    stated = None if units else _stated_units(scan)
    found = _find(scan, units or stated, up, tilt, floor)
    if stated and found.doubt and not (other := _find(scan, None, up, tilt, floor)).doubt:
        return other
    return found


def _stated_units(scan: Scan) -> Units | None:
    stated = scan.metres_per_unit or math.nan
    return next((u for u in Units if math.isclose(METRES_PER_UNIT[u], stated, rel_tol=0.01)), None)


def _find(
    scan: Scan,
    units: Units | None,
    up: Axis | None,
    tilt: tuple[float, float] | None,
    floor: float | None,
) -> Orientation:
    # Numba is slow to import, and the command line needs this package for its options.
    from danet.geometry.draw import draw_points
    from danet.geometry.orientation.doubt import FEWEST_POINTS, doubt_about
    from danet.geometry.orientation.layout import Layout
    from danet.geometry.orientation.readings import likeliest_reading
    from danet.geometry.orientation.settle import settle
    from danet.geometry.orientation.storeys import dividers, find_storeys
    from danet.geometry.orientation.surface import sample_surface
    from danet.io.mesh import with_surface

    # Only a head start: many files break their format's rule, and may still look like rooms.
    usual_up = Axis(scan.up or Axis.Z)
    scan = with_surface(scan)
    surface = sample_surface(scan.positions) if len(scan) >= FEWEST_POINTS else None
    if surface is None:
        found = Orientation(units or Units.METRES, up or usual_up, tilt or (0.0, 0.0))
        points = draw_points(scan.positions, FEWEST_POINTS) if len(scan) else np.zeros((1, 3))
        gauge, heights = _Gauge(found, scan, points[0]), found.apply(points)[:, 2]
        lowest = float(heights.min()) if floor is None else gauge.floor_height(floor, heights)
        doubt = "The scan has too few distinct points to be a room."
        return replace(found, lift=-lowest, floor=gauge.coordinate(lowest), doubt=doubt)

    found = likeliest_reading(surface, scan.origin, units, up, tilt, usual_up)
    found = settle(found, surface, keep_tilt=tilt is not None)
    layout = Layout(surface.transformed(found.rotation, found.metres_per_unit))
    gauge = _Gauge(found, scan, np.median(surface.points, axis=1))
    storeys = find_storeys(
        layout, None if floor is None else gauge.floor_height(floor, layout.heights)
    )
    lowest = storeys[0].floor
    found = replace(
        found,
        lift=-lowest,
        floor=gauge.coordinate(lowest) if floor is None else floor,
        storeys=tuple(storey.floor - lowest for storey in storeys),
        dividers=tuple(height - lowest for height in dividers(storeys)),
    )
    return replace(found, doubt=doubt_about(layout, found, len(scan)))


class _Gauge:
    """Between levelled heights and the file's up coordinate, on a line through `middle`."""

    def __init__(self, found: Orientation, scan: Scan, middle: np.ndarray) -> None:
        axis = abs(found.up.rotation[2]).argmax()
        rise = found.matrix[2, :3]
        self._slope = float(rise[axis] * scan.stretch[axis])
        self._offset = float(rise @ middle - rise[axis] * (middle[axis] + scan.origin[axis]))

    def floor_height(self, coordinate: float, heights: np.ndarray) -> float:
        """Far from the scan's `heights`, a floor would round them all to the same float32."""
        height = self._offset + self._slope * float(coordinate)
        low, high = float(heights.min()), float(heights.max())
        if not low - FLOOR_REACH <= height <= high + FLOOR_REACH:
            first, last = sorted(map(self.coordinate, (low, high)))
            raise FloorError(
                f"A floor at {coordinate:g} is nowhere near the scan, "
                f"which lies between {first:z.1f} and {last:z.1f} on its up axis."
            )
        return height

    def coordinate(self, height: float) -> float:
        return (height - self._offset) / self._slope
