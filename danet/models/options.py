"""How a scan is read, stood upright and run: one object for every model and every door."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike

from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.orientation import Axis, Orientation, Units, find_orientation
from danet.io import read_scan
from danet.io.class_lists import ClassListSource
from danet.progress import Progress, silent

CUES = ("density", "attention", "color")
"""What a room network can be run without."""

ScanSource = Scan | str | PathLike[str]


@dataclass(frozen=True)
class Options:
    """A model takes the options that mean something to it, and passes over the rest."""

    device: str = "auto"
    thorough: bool = False
    """Vote over eight turned and mirrored passes."""
    without: Collection[str] = ()
    """Hold "density" or "attention" at its mean over the scan, or drop "color"."""
    even_if_no_room: bool = False
    category: str | None = None
    """What the shape is, for a network that labels parts."""

    # What is known of the orientation, as `find_orientation` takes it. The rest is found.
    units: Units | str | None = None
    up: Axis | str | None = None
    tilt: tuple[float, float] | None = None
    floor: float | None = None
    orientation: Orientation | None = None
    """A whole orientation, in place of those four."""

    # For scans that are given as paths, as `read_scan` takes them.
    class_list: ClassListSource | None = None
    label_field: str | None = None

    def __post_init__(self) -> None:
        cues = (self.without,) if isinstance(self.without, str) else tuple(self.without)
        if unknown := [cue for cue in cues if cue not in CUES]:
            raise DanetError(f"Segment can do without {', '.join(CUES)}; not {unknown[0]!r}.")
        object.__setattr__(self, "without", cues)

    def read(self, source: ScanSource, progress: Progress = silent) -> Scan:
        """`source` itself if it is a scan, else the scan at that path."""
        if isinstance(source, Scan):
            return source
        if not isinstance(source, str | PathLike):
            kind = type(source).__name__
            raise TypeError(f"give a path or a Scan, as Scan.from_points makes, not {kind}")
        return read_scan(source, progress, class_list=self.class_list, label_field=self.label_field)

    def orient(self, scan: Scan) -> Orientation:
        return self.orientation or find_orientation(
            scan, units=self.units, up=self.up, tilt=self.tilt, floor=self.floor
        )


DEFAULTS = Options()
