"""Scoring a checkpoint on labelled scans, at full resolution."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import danet
from danet.analysis.alterations import ALTERATIONS
from danet.analysis.matching import why_no_truth
from danet.analysis.scorecard import Scorecard, pool, score
from danet.analysis.tables import Cell, Percent, Table, number
from danet.analysis.thinning import as_cloud
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.orientation import Orientation, find_orientation
from danet.io import Numbering, find_scans
from danet.io.folders import place_of
from danet.progress import Progress, part, silent, titled

if TYPE_CHECKING:
    from danet.models.checkpoint import Checkpoint

Source = Scan | str | PathLike[str]

_READING_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class RoomResult:
    """One scan's scores; or none, and then `notes` say why."""

    name: str
    path: Path | None
    points: int
    card: Scorecard | None = None
    notes: tuple[str, ...] = ()
    # By alteration: the altered copy's scores, and those that its points had in the original.
    altered: Mapping[str, tuple[Scorecard, Scorecard]] = field(default_factory=dict)
    trained_on: bool = False

    def as_json(self) -> dict[str, Any]:
        facts = {"name": self.name, "path": self.path and str(self.path), "points": self.points}
        remarks = {"trained_on": self.trained_on, "notes": list(self.notes)}
        return facts | (self.card.as_json() if self.card else {}) | remarks


@dataclass(frozen=True)
class Loss:
    """What an alteration costs a set of scans, in mIoU from 0 to 1."""

    miou: float
    lost: float
    lost_on_same_points: float  # leaves out the effect of scoring other points or fewer classes


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A checkpoint's results on a set of scans, of which at least one has scores."""

    checkpoint: str
    rooms: Sequence[RoomResult]

    @cached_property
    def total(self) -> Scorecard:
        return pool([room.card for room in self.rooms if room.card])

    @cached_property
    def losses(self) -> dict[str, Loss]:
        """By alteration; empty without the stress test."""
        losses = {}
        for name in ALTERATIONS:
            if pairs := [room.altered[name] for room in self.rooms if name in room.altered]:
                after, before = (pool(cards).scores.miou for cards in zip(*pairs, strict=True))
                losses[name] = Loss(after, self.total.scores.miou - after, before - after)
        return losses

    def as_json(self) -> dict[str, Any]:
        report = {"checkpoint": self.checkpoint, **self.total.as_json()}
        report["classes"] = list(self.total.classes.names)
        report["confusion"] = self.total.scores.confusion.tolist()
        report["scans"] = [room.as_json() for room in self.rooms]
        if self.losses:
            report["stress"] = {
                name: {key: number(value) for key, value in vars(loss).items()}
                for name, loss in self.losses.items()
            }
        return report

    def stress_table(self) -> Table:
        return Table(
            ("Alteration", "mIoU %", "Lost", "Lost on the same points"),
            [
                (
                    ALTERATIONS[name].description,
                    Percent(loss.miou),
                    Percent(loss.lost),
                    Percent(loss.lost_on_same_points),
                )
                for name, loss in self.losses.items()
            ],
        )


def room_table(rooms: Iterable[RoomResult]) -> Table:
    rows: list[list[Cell]] = []
    for room in rooms:
        scores = room.card.scores if room.card else None
        shares = (scores.miou, scores.overall_accuracy) if scores else (np.nan, np.nan)
        name = f"{room.name} (trained on)" if room.trained_on else room.name
        rows.append([name, room.points, *map(Percent, shares)])
    return Table(("Scan", "Points", "mIoU %", "Accuracy %"), rows)


def evaluate(
    sources: Source | Iterable[Source],
    checkpoint: "Checkpoint | str | PathLike[str]",
    *,
    device: str = "auto",
    thorough: bool = False,
    without: str | Collection[str] = (),
    stress: bool = False,
    orient: Callable[[Scan], Orientation] = find_orientation,
    class_list: Numbering | str | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score `checkpoint` on scans, files or folders of rooms, holding one scan at a time.

    A scan without usable truth is listed but not scored. `stress` also scores each of
    `ALTERATIONS`, whose orientation is always found anew. Files are read with `class_list`, and
    `without` is as in `segment`.
    """
    rooms = _rooms_in([sources] if isinstance(sources, Scan | str | PathLike) else list(sources))
    if isinstance(checkpoint, str | PathLike):
        checkpoint = danet.load_checkpoint(checkpoint, "rooms")
    results = [
        evaluate_room(
            room,
            checkpoint,
            device=device,
            thorough=thorough,
            without=without,
            stress=stress,
            orient=orient,
            class_list=class_list,
            progress=part(progress, i / len(rooms), (i + 1) / len(rooms)),
        )
        for i, room in enumerate(rooms)
    ]
    if not results:
        raise DanetError("There is no scan to score.")
    if not any(result.card for result in results):
        first = results[0]
        others = "; nor can any of the other scans" if len(results) > 1 else ""
        reading = "".join(f" {note}" for note in first.notes[:-1])  # which may say why
        raise DanetError(f"{first.path or first.name}: {first.notes[-1]}{others}.{reading}")
    return Evaluation(checkpoint.name, results)


def evaluate_room(
    room: Scan | Path,
    checkpoint: "Checkpoint",
    *,
    device: str = "auto",
    thorough: bool = False,
    without: str | Collection[str] = (),
    stress: bool = False,
    orient: Callable[[Scan], Orientation] = find_orientation,
    class_list: Numbering | str | None = None,
    progress: Progress = silent,
) -> RoomResult:
    """One scan's part of `evaluate`."""
    reading = part(progress, 0, _READING_SHARE)
    scan = room if isinstance(room, Scan) else danet.read_scan(room, reading, class_list=class_list)
    report = partial(RoomResult, scan.name, scan.path, len(scan))
    if reason := why_no_truth(scan, checkpoint.classes):
        return report(notes=(*scan.notes, f"it {reason}, so it cannot be scored"))

    passes = np.linspace(_READING_SHARE, 1, 2 + stress * len(ALTERATIONS)).tolist()
    steps = (part(titled(progress, scan.name), start, end) for start, end in pairwise(passes))
    # With the truth at hand, a scan that seems to be no room gets its score, however bad.
    segment = partial(
        danet.segment,
        checkpoint=checkpoint,
        device=device,
        thorough=thorough,
        without=without,
        even_if_no_room=True,
    )
    orientation = orient(scan)
    result = segment(scan, orientation=orientation, progress=next(steps))

    altered = {}
    if stress:
        upright = replace(scan, positions=orientation.apply(scan.positions), origin=np.zeros(3))
        cloud = as_cloud(upright)
        for (name, alteration), step in zip(ALTERATIONS.items(), steps, strict=True):
            kept = alteration.keep(cloud)
            if (own := kept < len(scan)).any():
                copy = alteration.change(cloud.subset(kept))
                after = score(copy, segment(copy, progress=step), own)
                altered[name] = after, score(scan, result, kept[own])
    seen = checkpoint.card.training_on(scan)
    remarks = filter(None, (orientation.doubt, seen.remark if seen else None))
    return report(score(scan, result), (*scan.notes, *remarks), altered, trained_on=bool(seen))


def _rooms_in(sources: list[Source]) -> list[Scan | Path]:
    scans = [source for source in sources if isinstance(source, Scan)]
    paths = [Path(source) for source in sources if not isinstance(source, Scan)]
    once: dict[Path, Path] = {}
    for path in find_scans(paths):
        once.setdefault(place_of(path).resolve(), path)
    return [*scans, *once.values()]
