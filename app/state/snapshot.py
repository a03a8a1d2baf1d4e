"""Everything that is open, shown and selected, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from danet.data.fields import Field
from danet.data.scan import Scan
from danet.editing.corrections import Corrections
from danet.editing.vocabulary import Vocabulary
from danet.io import Labelling, Numbering
from danet.models.result import Result

from .camera import Box, Camera
from .checkpoints import for_shapes, imported_source
from .theme import LIGHT, Theme
from .upright import UprightScan

T = TypeVar("T")
MAX_PANES = 4
BANDWIDTHS = (0.01, 1.0)  # metres
POINT_SIZES = (0.25, 4.0)
BRUSH_SIZES = (6.0, 120.0)  # pixels across


@dataclass(frozen=True)
class Pane:
    field: str = "rgb"  # a key of FIELDS
    checkpoint: str = ""  # a model's key


@dataclass(frozen=True, eq=False)
class Selection:
    mask: np.ndarray  # (n,) bool
    description: str  # completes "12,345 points selected: ..."
    source: object = None  # who made it, so that a chart can tell its own brush from another's

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def sample(self) -> np.ndarray:
        """The indices of about a thousand of its points, at most."""
        step = self.count // 1000 + 1
        return step * np.flatnonzero(self.mask[::step])


@dataclass(frozen=True, eq=False)
class State:
    """Being immutable, a State can be handed to a job as it is."""

    room: UprightScan | None = None
    truth: Field | None = None  # true classes; read these, not the scan's labels
    corrections: Corrections = field(default_factory=Corrections.none)  # `truth` includes them
    results: Mapping[str, Result] = field(default_factory=dict)  # by checkpoint

    folder: tuple[Path, ...] = ()  # the scans of an open folder of rooms
    labelling: Labelling = field(default_factory=Labelling)  # of the open scan and its folder

    checkpoints: tuple[str, ...] = ()  # the models' keys: shipped, the user's, imported labels
    class_lists: Mapping[str, Numbering] = field(default_factory=dict)  # of some imported labels
    device: str = "auto"
    gpus: Mapping[str, str | None] = field(default_factory=dict)  # and why one cannot be used
    thorough: bool = False
    even_if_no_room: bool = False

    panes: tuple[Pane, ...] = (Pane(),)
    active_pane: int = 0
    camera: Camera = field(default_factory=Camera)
    clip_box: Box | None = None
    cutaway: bool = True
    hidden_classes: frozenset[str] = frozenset()
    point_size: float = 1.0  # times the size that just closes the gaps between points
    eye_dome: bool = True
    underlay: bool = False  # the scan's colours show through classes
    theme: Theme = LIGHT
    theme_choice: str = "system"

    bandwidth: float = 0.1  # metres
    log_density: bool = False
    level: int = 0  # of the network's density
    stage: int = 1  # of attention and neighbourhoods
    channel: int | None = None  # None is the mean
    chart: str = "shares"
    chart_field: str = "density"  # the histogram's

    tool: str = "orbit"
    paint: str | None = None  # the class that the tools give; without one, they select
    brush: float = 28.0
    selection: Selection | None = None
    picked: int | None = None  # a point's index
    neighbours: str = "weight"  # what colours the picked point's neighbours, or "off"
    measured: tuple[int, ...] = ()  # up to two points

    @property
    def opened(self) -> UprightScan:
        """The room, for code that runs only while one is open."""
        assert self.room is not None
        return self.room

    @property
    def vocabulary(self) -> Vocabulary:
        return self.corrections.vocabulary

    @property
    def painting(self) -> str | None:
        """The class that the tool in hand gives, if it gives one."""
        return None if self.tool in ("orbit", "measure") else self.paint

    @property
    def pane(self) -> Pane:
        """The active pane."""
        return self.panes[self.active_pane]

    @property
    def result(self) -> Result | None:
        """The active pane's result."""
        return self.results.get(self.pane.checkpoint)

    @property
    def compared(self) -> tuple[str, ...]:
        """The panes' checkpoints, each once."""
        return tuple(dict.fromkeys(pane.checkpoint for pane in self.panes))

    @property
    def of_shapes(self) -> bool:
        """Whether the panels are laid out for a single object."""
        return all(map(for_shapes, self.compared))

    @property
    def run_verb(self) -> str:
        """What the primary button says."""
        return "Classify" if self.of_shapes else "Segment"

    @property
    def scan_paths(self) -> tuple[Path | None, ...]:
        """The open scan's and the listed rooms' and imported labels', which no save may replace."""
        sources = map(imported_source, self.checkpoints)
        labels = (source for source in sources if isinstance(source, Path))
        own = (self.room.scan.path, *self.room.scan.sidecars) if self.room else ()
        return (*own, *self.folder, *labels)

    @property
    def baseline(self) -> str:
        """The checkpoint that others are compared with: the first pane's."""
        return self.panes[0].checkpoint


def without(answers: Mapping[str, T], *checkpoints: str) -> dict[str, T]:
    return {name: answer for name, answer in answers.items() if name not in checkpoints}


def labelled_scan(state: State) -> Scan:
    """The open scan with the state's truth as its labels."""
    return with_labels(state.opened.scan, state.truth)


def with_labels(scan: Scan, truth: Field | None) -> Scan:
    if truth is None or truth.classes is None:
        return replace(scan, labels=None)
    return replace(scan, labels=truth.values, classes=truth.classes)
