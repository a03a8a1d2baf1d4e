"""Scoring models on labelled scans, at full resolution."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from danet.analysis.alterations import ALTERATIONS
from danet.analysis.density_test import check_reruns
from danet.analysis.matching import why_no_truth
from danet.analysis.scorecard import Scorecard, pool, score, summary_table
from danet.analysis.tables import Cell, Percent, Table, number
from danet.analysis.thinning import as_cloud
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.io import find_scans
from danet.io.folders import place_of
from danet.models.card import DEFAULT_CHECKPOINT
from danet.models.checkpoint_file import ModelSource, open_models
from danet.models.model import Model
from danet.models.options import DEFAULTS, Options, ScanSource
from danet.progress import Progress, each_with_share, part, silent, titled

if TYPE_CHECKING:
    from danet.analysis.shape_scores import ShapeEvaluation

Sources = ScanSource | Iterable[ScanSource]

_READING_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class RoomResult:
    """One scan's scores; or none, and then `notes` say why."""

    name: str
    path: Path | None
    points: int
    scorecard: Scorecard | None = None
    notes: tuple[str, ...] = ()
    # By alteration: the altered copy's scores, and those that its points had in the original.
    altered: Mapping[str, tuple[Scorecard, Scorecard]] = field(default_factory=dict)
    trained_on: bool = False

    def as_json(self) -> dict[str, Any]:
        facts = {"name": self.name, "path": self.path and str(self.path), "points": self.points}
        remarks = {"trained_on": self.trained_on, "notes": list(self.notes)}
        return facts | (self.scorecard.as_json() if self.scorecard else {}) | remarks


@dataclass(frozen=True)
class Loss:
    """What an alteration costs a set of scans, in mIoU from 0 to 1."""

    miou: float
    lost: float
    lost_on_same_points: float  # leaves out the effect of scoring other points or fewer classes


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's results on a set of scans, of which at least one has scores."""

    checkpoint: str
    rooms: Sequence[RoomResult]
    without: Sequence[str] = ()

    @cached_property
    def total(self) -> Scorecard:
        return pool([room.scorecard for room in self.rooms if room.scorecard])

    @cached_property
    def losses(self) -> dict[str, Loss]:
        """By alteration; empty without the stress test."""
        losses = {}
        for name in ALTERATIONS:
            if pairs := [room.altered[name] for room in self.rooms if name in room.altered]:
                after, before = (pool(side).scores.miou for side in zip(*pairs, strict=True))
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
        return report | ({"without": list(self.without)} if self.without else {})

    def tables(self) -> list[Table]:
        title = self.checkpoint + f" without {', '.join(self.without)}" * bool(self.without)
        tables = [room_table(self.rooms)] if len(self.rooms) > 1 else []
        tables += [self.total.class_table(), summary_table(title, {"%": self.total})]
        return [*tables, self.stress_table()] if self.losses else tables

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
        scores = room.scorecard.scores if room.scorecard else None
        shares = (scores.miou, scores.overall_accuracy) if scores else (np.nan, np.nan)
        name = f"{room.name} (trained on)" if room.trained_on else room.name
        rows.append([name, room.points, *map(Percent, shares)])
    return Table(("Scan", "Points", "mIoU %", "Accuracy %"), rows)


def evaluate(
    sources: Sources,
    checkpoint: ModelSource = DEFAULT_CHECKPOINT,
    options: Options = DEFAULTS,
    *,
    stress: bool = False,
    progress: Progress = silent,
    **keywords: Any,
) -> Evaluation:
    """Score a model on scans, files or folders of rooms. The keywords are those of `Options`.

    A scan without usable truth is listed but not scored. `stress` also scores each of
    `ALTERATIONS`, whose orientation is always found anew.
    """
    options = replace(options, **keywords)
    models = open_models(checkpoint, "rooms")
    return evaluate_rooms(sources, models, options, stress=stress, progress=progress)[0]


def evaluate_each(
    paths: Sequence[Path],
    checkpoints: Iterable[ModelSource],
    options: Options = DEFAULTS,
    *,
    stress: bool = False,
    progress: Progress = silent,
) -> "Sequence[Evaluation | ShapeEvaluation]":
    """Score several models for one task: on rooms, or on the test shapes of a data set."""
    models = open_models(checkpoints, None)
    if models[0].task == "rooms":
        return evaluate_rooms(paths, models, options, stress=stress, progress=progress)
    from danet.analysis.shape_scores import evaluate_shapes  # which loads torch

    return [
        evaluate_shapes(paths, model, options, stress=stress, progress=share)
        for model, share in each_with_share(models, progress)
    ]


def evaluate_rooms(
    sources: Sources,
    models: Sequence[Model],
    options: Options = DEFAULTS,
    *,
    stress: bool = False,
    progress: Progress = silent,
) -> list[Evaluation]:
    """Each scan is read once, and only one is held at a time."""
    if not (rooms := rooms_in(sources)):
        raise DanetError("There is no scan to score.")
    if stress:
        check_reruns(models)
    results: dict[Model, list[RoomResult]] = {model: [] for model in models}
    for room, share in each_with_share(rooms, progress):
        scan = options.read(room, part(share, 0, _READING_SHARE))
        for model, own in each_with_share(models, part(share, _READING_SHARE, 1)):
            results[model].append(evaluate_room(scan, model, options, stress=stress, progress=own))
    for first, *others in results.values():
        if not any(result.scorecard for result in (first, *others)):
            rest = "; nor can any of the other scans" if others else ""
            reading = "".join(f" {note}" for note in first.notes[:-1])  # which may say why
            raise DanetError(f"{first.path or first.name}: {first.notes[-1]}{rest}.{reading}")
    return [Evaluation(m.name, found, tuple(options.without)) for m, found in results.items()]


def evaluate_room(
    room: ScanSource,
    model: Model,
    options: Options = DEFAULTS,
    *,
    stress: bool = False,
    progress: Progress = silent,
) -> RoomResult:
    """One scan's part of `evaluate`."""
    scan = options.read(room)
    report = partial(RoomResult, scan.name, scan.path, len(scan))
    # With the truth at hand, a scan that seems to be no room gets its score, however bad.
    options = replace(options, even_if_no_room=True)
    alterations = list(ALTERATIONS) if stress else []
    progress, first = titled(progress, scan.name), 1 / (1 + len(alterations))
    if not (reason := why_no_truth(scan, model.classes)):
        result = model.predict(scan, options, part(progress, 0, first))
        reason = why_no_truth(scan, result.classes)
    if reason:
        return report(notes=(*scan.notes, f"it {reason}, so it cannot be scored"))

    altered = {}
    if stress:
        positions = (result.orientation or options.orient(scan)).apply(scan.positions)
        cloud = as_cloud(replace(scan, positions=positions, origin=np.zeros(3)))
        anew = replace(options, units=None, up=None, tilt=None, floor=None, orientation=None)
        for name, share in each_with_share(alterations, part(progress, first, 1)):
            kept = ALTERATIONS[name].keep(cloud)
            if (own := kept < len(scan)).any():
                copy = ALTERATIONS[name].change(cloud.subset(kept))
                after = score(copy, model.predict(copy, anew, share), own)
                altered[name] = after, score(scan, result, kept[own])
    seen = model.card.training_on(scan) if model.card else None
    doubt = result.orientation.doubt if result.orientation else None
    remarks = filter(None, (doubt, seen.remark if seen else None))
    return report(score(scan, result), (*scan.notes, *remarks), altered, trained_on=bool(seen))


def rooms_in(sources: Sources) -> list[Scan | Path]:
    """The scans, and the files and rooms in the folders, each once."""
    sources = [sources] if isinstance(sources, Scan | str | PathLike) else list(sources)
    scans = [source for source in sources if isinstance(source, Scan)]
    paths = [Path(source) for source in sources if not isinstance(source, Scan)]
    once: dict[Path, Path] = {}
    for path in find_scans(paths):
        once.setdefault(place_of(path).resolve(), path)
    return [*scans, *once.values()]
