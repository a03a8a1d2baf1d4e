"""How a scan lies, as plain data."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from danet.errors import DanetError

_FARTHEST = 4e12  # metres: no scan has points so far apart


class _Choice(StrEnum):
    @classmethod
    def parse(cls, text: str) -> Self:
        name = text.lower().removeprefix("+")
        if name not in list(cls):
            raise DanetError(f"{cls.__name__} must be one of {', '.join(cls)}, not {text!r}.")
        return cls(name)


class Units(_Choice):
    METRES = "m"
    CENTIMETRES = "cm"
    MILLIMETRES = "mm"
    FEET = "ft"


class Axis(_Choice):
    Z = "z"
    Y = "y"
    X = "x"
    MINUS_Z = "-z"
    MINUS_Y = "-y"
    MINUS_X = "-x"

    @property
    def rotation(self) -> np.ndarray:
        """The quarter turns that take this axis to +Z."""
        return np.array(_QUARTER_TURNS[self], dtype=np.float64)


METRES_PER_UNIT = {
    Units.METRES: 1.0,
    Units.CENTIMETRES: 0.01,
    Units.MILLIMETRES: 0.001,
    Units.FEET: 0.3048,
}
_QUARTER_TURNS = {
    Axis.Z: ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    Axis.Y: ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    Axis.X: ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    Axis.MINUS_Z: ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    Axis.MINUS_Y: ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    Axis.MINUS_X: ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
}


@dataclass(frozen=True)
class Orientation:
    """The way from a scan's positions to the upright frame. The default changes nothing.

    Upright is metres, Z up, level, the main walls along x and y, the lowest floor at z = 0.
    """

    units: Units = Units.METRES
    up: Axis = Axis.Z
    tilt: tuple[float, float] = (0.0, 0.0)  # degrees that the vertical leans towards x and y
    yaw_degrees: float = 0.0  # of the main walls, once level
    lift: float = 0.0  # metres added to the levelled heights
    floor: float = 0.0  # the file's own `up` coordinate of the lowest floor, mid-scan
    storeys: tuple[float, ...] = (0.0,)  # upright floor heights, rising
    dividers: tuple[float, ...] = ()  # upright heights where one storey ends and the next begins
    doubt: str | None = None  # why this seems to be no room

    def __post_init__(self) -> None:
        object.__setattr__(self, "units", Units.parse(self.units))
        object.__setattr__(self, "up", Axis.parse(self.up))
        if len(self.tilt) != 2 or not all(abs(lean) < 90 for lean in self.tilt):
            raise DanetError(f"The tilt must be two angles of under 90 degrees, not {self.tilt}.")
        if not math.isfinite(self.yaw_degrees):
            raise DanetError(f"The walls' angle must be a finite number, not {self.yaw_degrees}.")
        for height in (self.lift, self.floor * self.metres_per_unit, *self.storeys, *self.dividers):
            if not abs(height) <= _FARTHEST:
                raise DanetError(f"A floor cannot lie at a height of {height:g} m.")
        if len(self.storeys) <= len(self.dividers):
            raise DanetError("There must be a storey below and above each divider.")

    @property
    def metres_per_unit(self) -> float:
        return METRES_PER_UNIT[self.units]

    @property
    def tilt_degrees(self) -> float:
        return math.degrees(math.acos(_levelling(self.tilt)[2, 2]))

    @property
    def rotation(self) -> np.ndarray:
        """3 x 3, from the file's axes to the upright ones."""
        yaw = math.radians(self.yaw_degrees)
        cos, sin = math.cos(yaw), math.sin(yaw)
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return turn @ _levelling(self.tilt) @ self.up.rotation

    @property
    def matrix(self) -> np.ndarray:
        """4 x 4, from `Scan.positions` to the upright frame."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.rotation * self.metres_per_unit
        matrix[2, 3] = self.lift
        return matrix

    def apply(self, positions: np.ndarray) -> np.ndarray:
        """`Scan.positions` in the upright frame, as float32."""
        from danet.geometry.transform import transformed  # Numba is slow to import

        return transformed(positions, self.matrix)

    def floor_under(self, upright: np.ndarray) -> np.ndarray:
        """The floor height of each upright point's storey, as float32."""
        storey = np.searchsorted(np.array(self.dividers, dtype=np.float32), upright[:, 2])
        return np.array(self.storeys, dtype=np.float32)[storey]

    def describe(self) -> str:
        """One line, such as "millimetres, Y up, tilted 3.0°, floor at -1480 mm"."""
        parts = [self.units.name.lower(), f"{self.up.upper()} up"]
        if self.tilt_degrees:
            parts.append(f"tilted {self.tilt_degrees:.1f}°")
        if self.yaw_degrees:
            parts.append(f"walls turned {self.yaw_degrees:.1f}°")
        to_centimetre = max(0, round(math.log10(100 * self.metres_per_unit)))
        parts.append(f"floor at {self.floor:z.{to_centimetre}f} {self.units}")
        if len(self.storeys) > 1:
            parts.append(f"{len(self.storeys)} storeys")
        return ", ".join(parts)


def tilt_of(vertical: np.ndarray) -> tuple[float, float]:
    """The `Orientation.tilt` of a direction near +Z."""
    x, y, z = vertical
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, z))


def _levelling(tilt: tuple[float, float]) -> np.ndarray:
    """The shortest rotation that takes the leaning vertical to +Z."""
    vertical = np.append(np.tan(np.radians(tilt)), 1.0)
    x, y, z = vertical / np.linalg.norm(vertical)
    k = 1 / (1 + z)
    return np.array([[1 - k * x * x, -k * x * y, -x], [-k * x * y, 1 - k * y * y, -y], [x, y, z]])
