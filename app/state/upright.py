"""An open scan, set upright and prepared for drawing."""

import math
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from danet.data.scan import Scan
from danet.geometry.orientation import METRES_PER_UNIT, Axis, Orientation, Units, find_orientation
from danet.io import Labelling, read_scan
from danet.io.mesh import with_surface
from danet.progress import Progress, part, silent

from .camera import STANDARD_VIEWS, Box, Camera, vector
from .cutaway import in_the_way, shell_of
from .former import FormerPoints, digest_of
from .surroundings import without_surroundings

if TYPE_CHECKING:
    from danet.editing.regions import Patches

_OBJECT_SIZE = 1.2  # metres
_FRAMED = 20_000  # points that the camera is fitted to
_SURVEYED = 200_000  # points that decide the bounds, the spacing and the outline


@dataclass(frozen=True)
class Overrides:
    """What the user has said of a scan's orientation. The rest is found."""

    units: Units | None = None
    up: Axis | None = None
    tilt: tuple[float, float] | None = None
    floor: float | None = None


@dataclass(frozen=True, eq=False)
class UprightScan:
    scan: Scan
    orientation: Orientation
    overrides: Overrides
    positions: np.ndarray  # (n, 3) float32: metres, Z up, floor at zero
    extent: Box  # of every point
    bounds: Box  # without strays, or a street outside
    spacing: float  # metres between neighbouring points, on average
    shell: np.ndarray  # see `shell_of`
    is_object: bool = False  # stood as one shape, and not as a room
    _samples: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        path: Path,
        overrides: Overrides | None = None,
        progress: Progress = silent,
        labelling: Labelling | None = None,
    ) -> "UprightScan":
        scan = read_scan(path, part(progress, 0, 0.8), **vars(labelling or Labelling()))
        progress(0.8, "Standing the scan upright")
        return cls.prepare(scan, overrides)

    @classmethod
    def prepare(cls, scan: Scan, overrides: Overrides | None = None) -> "UprightScan":
        """`scan` upright, with points on its faces if it is a coarse mesh."""
        surface = with_surface(scan)
        if added := len(surface) - len(scan):
            note = f"This is a mesh. {added:,} points on its faces were added to its vertices."
            scan = replace(surface, notes=(*scan.notes, note))
        return cls.upright(scan, overrides)

    @classmethod
    def upright(cls, scan: Scan, overrides: Overrides | None = None) -> "UprightScan":
        overrides = overrides or Overrides()
        return cls.of(scan, find_orientation(scan, **asdict(overrides)), overrides)

    @classmethod
    def of(
        cls, scan: Scan, orientation: Orientation, overrides: Overrides | None = None
    ) -> "UprightScan":
        positions = orientation.apply(scan.positions)
        surveyed = positions[_evenly(len(positions), _SURVEYED)]
        low, high = np.percentile(surveyed, (0.5, 99.5), axis=0)
        margin = 0.1 * np.max(high - low) + 1e-6
        surveyed = surveyed[Box(vector(low - margin), vector(high + margin)).holds(surveyed)]
        inside = without_surroundings(surveyed)
        share, surveyed = len(inside) / len(surveyed), inside
        bounds = Box.around(surveyed)
        if orientation.doubt:
            shell = np.zeros(len(positions), np.uint8)
        else:
            shell = shell_of(positions, surveyed, orientation.floor_under(positions), bounds)
        spacing = (_surface_area(surveyed, bounds) / (share * len(positions))) ** 0.5
        overrides = overrides or Overrides()
        return cls(
            scan, orientation, overrides, positions, Box.around(positions), bounds, spacing, shell
        )

    def as_object(self) -> "UprightScan":
        """As a classifier sees it. Floors and walls that were found in a shape mean nothing."""
        from danet.models.shape_inputs import up_of

        size = float(np.ptp(self.scan.bounds, axis=0).max()) or 1.0
        units = self.overrides.units or min(
            Units, key=lambda unit: abs(math.log(size * METRES_PER_UNIT[unit] / _OBJECT_SIZE))
        )
        plain = Orientation(units, up_of(self.scan, self.overrides.up))
        lowest = float(plain.apply(self.scan.positions)[:, 2].min())
        floor = float(self.scan.bounds[:, abs(plain.rotation[2]).argmax()][int(plain.up[0] == "-")])
        orientation = replace(plain, lift=-lowest, floor=floor, doubt=self.orientation.doubt)
        room = UprightScan.of(self.scan, orientation, self.overrides)
        return replace(room, shell=np.zeros_like(room.shell), is_object=True)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.scan.origin, self.scan.positions)

    @cached_property
    def former(self) -> FormerPoints:
        """Reads the scan's file again on first use."""
        return FormerPoints.of(self.scan)

    @cached_property
    def patches(self) -> "Patches":
        """Indexes the surfaces on first use; call it from a job."""
        from danet.editing.regions import Patches

        return Patches(self.positions, self.spacing, self.orientation)

    def view(
        self, name: str, camera: Camera, aspect: float, within: Box | None = None, cut: bool = True
    ) -> Camera:
        """`camera` at one of STANDARD_VIEWS, framing what the clip box and the cutaway leave."""
        azimuth, elevation = STANDARD_VIEWS[name]
        camera = replace(camera, azimuth=azimuth, elevation=elevation)
        points = self.sample(_FRAMED)
        positions, box = self.positions[points], (within or self.bounds).within(self.bounds)
        kept = box.holds(positions) & (self.shell[points] & cut * in_the_way(camera) == 0)
        return camera.framing(positions[kept] if kept.sum() > 1 else box.corners, aspect)

    def sample(self, count: int) -> np.ndarray:
        """The indices of `count` evenly spread points, rising and always the same."""
        if count not in self._samples:
            self._samples[count] = _evenly(len(self), count)
        return self._samples[count]


def _evenly(total: int, count: int) -> np.ndarray:
    """One at random from each run; a fixed stride would beat against the scanner's rows."""
    if count >= total:
        return np.arange(total)
    starts = np.arange(count + 1) * total // count
    return np.random.default_rng(0).integers(starts[:-1], starts[1:])


def _surface_area(points: np.ndarray, bounds: Box) -> float:
    """From the number of occupied voxels, at a size that leaves several points in each."""
    across = max(len(points) ** 0.5 / 4, 1)
    voxel = max(bounds.diagonal, 1e-6) / across
    x, y, z = ((points - bounds.low) / voxel).astype(np.int64).T
    return len(np.unique((x << 40) + (y << 20) + z)) * voxel**2
