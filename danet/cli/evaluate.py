"""`danet evaluate`: score a checkpoint on labelled scans."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import danet
from danet.analysis.tables import Percent, Table
from danet.card import DEFAULT_CHECKPOINT, read_card
from danet.cli import options
from danet.cli.terminal import progress_bar, say, terms_line, warn
from danet.geometry.orientation import Axis, find_orientation
from danet.progress import part


def evaluate(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="Labelled scans, or folders of them.")
    ],
    checkpoint: options.CheckpointOption = DEFAULT_CHECKPOINT,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    stress: Annotated[
        bool,
        Option("--stress", help="Also report the mIoU lost on tilted, thinned and other copies."),
    ] = False,
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
) -> None:
    """Score a checkpoint against the true labels, on every point of all the scans together."""
    card = read_card(checkpoint)
    if card.task != "rooms":
        _evaluate_shapes(paths, checkpoint, up=up, device=device, as_json=as_json, stress=stress)
        return

    from danet.analysis import evaluation

    with progress_bar() as progress:
        report = evaluation.evaluate(
            paths,
            checkpoint,
            device=device,
            thorough=thorough,
            stress=stress,
            orient=partial(find_orientation, units=units, up=up, tilt=tilt, floor=floor),
            progress=progress,
        )
    warn(terms_line(report.checkpoint, card.terms))
    for room in report.rooms:
        for note in room.notes:
            warn(f"{room.path}: {note}")
    if as_json:
        say(json.dumps(report.as_json(), indent=2))
        return

    tables = [report.total.class_table(), report.total.summary_table(report.checkpoint)]
    if len(report.rooms) > 1:
        tables.insert(0, evaluation.room_table(report.rooms))
    if stress:
        tables.append(report.stress_table())
    say("\n\n".join(table.as_text() for table in tables))


def _evaluate_shapes(
    paths: list[Path], checkpoint: str, *, up: Axis | None, device: str, as_json: bool, stress: bool
) -> None:
    from danet.shapes.evaluation import read_test_set, score_shapes, scores_by_count

    loaded = danet.load_checkpoint(checkpoint)
    with progress_bar() as progress:
        test = read_test_set(paths, loaded, up, part(progress, 0, 0.3))
        split = 0.5 if stress else 1
        scores = score_shapes(test, loaded, device, part(progress, 0.3, split))
        thinned = scores_by_count(test, loaded, device, part(progress, split, 1)) if stress else {}
    warn(terms_line(loaded.name, loaded.card.terms))
    if as_json:
        extra = {"by_points": thinned} if stress else {}
        say(json.dumps({"checkpoint": loaded.name} | scores.as_json() | extra, indent=2))
        return
    tables = scores.tables(loaded.name)
    if stress:
        header = "Points a shape", "Instance mIoU %" if scores.of_parts else "Accuracy %"
        tables.append(Table(header, [(count, Percent(value)) for count, value in thinned.items()]))
    say("\n\n".join(table.as_text() for table in tables))
