"""Finding a scan's orientation."""

from dataclasses import replace

import numpy as np

from danet.errors import DanetError
from danet.geometry.orientation.frame import Axis, Orientation, Units
from danet.scan import Scan

MAX_TILT = 60.0  # degrees


def find_orientation(
    scan: Scan,
    *,
    units: Units | str | None = None,
    up: Axis | str | None = None,
    tilt: tuple[float, float] | None = None,
    floor: float | None = None,
) -> Orientation:
    """Find whatever is not given. The arguments mean what `Orientation`'s fields do."""
    # Numba is slow to import, and the command line needs this package for its options.
    from danet.geometry.orientation.doubt import FEWEST_POINTS, doubt_about
    from danet.geometry.orientation.layout import Layout
    from danet.geometry.orientation.readings import likeliest_reading
    from danet.geometry.orientation.settle import settle
    from danet.geometry.orientation.storeys import dividers, find_storeys
    from danet.geometry.orientation.surface import sample_surface
    from danet.io.mesh import with_surface

    units, up = Units.parse(units) if units else None, Axis.parse(up) if up else None
    tilt = None if tilt is None else (float(tilt[0]), float(tilt[1]))
    if tilt is not None and not all(abs(lean) <= MAX_TILT for lean in tilt):
        raise DanetError(f"The tilt must be within {MAX_TILT:g} degrees. Try another up axis.")
    if floor is not None and not np.isfinite(floor):
        raise DanetError("The floor height must be a finite number.")

    scan = with_surface(scan)
    surface = sample_surface(scan.positions) if len(scan) >= FEWEST_POINTS else None
    if surface is None:
        found = Orientation(units or Units.METRES, up or Axis.Z, tilt or (0.0, 0.0))
        gauge = _Gauge(found, scan.origin, scan.positions[0] if len(scan) else np.zeros(3))
        lowest = min(found.apply(scan.positions[:FEWEST_POINTS])[:, 2], default=0.0)
        lowest = float(lowest) if floor is None else gauge.height(floor)
        doubt = "The scan has too few distinct points to be a room."
        return replace(found, lift=-lowest, floor=gauge.coordinate(lowest), doubt=doubt)

    found = likeliest_reading(surface, scan.origin, units, up, tilt)
    found = settle(found, surface, keep_tilt=tilt is not None)
    layout = Layout(surface.transformed(found.rotation, found.metres_per_unit))
    gauge = _Gauge(found, scan.origin, np.median(surface.points, axis=1))
    storeys = find_storeys(layout, None if floor is None else gauge.height(floor))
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

    def __init__(self, found: Orientation, origin: np.ndarray, middle: np.ndarray) -> None:
        axis = abs(found.up.rotation[2]).argmax()
        rise = found.matrix[2, :3]
        self._slope = float(rise[axis])
        self._offset = float(rise @ middle - rise[axis] * (middle[axis] + origin[axis]))

    def height(self, coordinate: float) -> float:
        return self._offset + self._slope * coordinate

    def coordinate(self, height: float) -> float:
        return (height - self._offset) / self._slope
