"""`danet evaluate`: score checkpoints on labelled scans."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, BadParameter, Option

import danet
from danet.analysis.matching import distinct
from danet.analysis.scorecard import summary_table
from danet.analysis.tables import Percent, Table
from danet.cli import options
from danet.cli.terminal import progress_bar, say, terms_line, warn
from danet.geometry.orientation import Axis, find_orientation
from danet.models.card import DEFAULT_CHECKPOINT, read_card
from danet.progress import Progress, part

if TYPE_CHECKING:
    from danet.analysis.evaluation import Evaluation
    from danet.models.checkpoint import Checkpoint


class _Report(NamedTuple):
    json: dict[str, Any]
    tables: list[Table]


def evaluate(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="Labelled scans, or folders of them.")
    ],
    checkpoints: Annotated[
        list[str],
        Option(
            "--checkpoint",
            metavar="NAME|FILE",
            help="A shipped checkpoint or a checkpoint file. Repeat it to score several.",
        ),
    ] = [DEFAULT_CHECKPOINT],  # noqa: B006  # Typer copies it
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    stress: Annotated[
        bool,
        Option("--stress", help="Also report the mIoU lost on tilted, thinned and other copies."),
    ] = False,
    without: Annotated[
        list[str],
        Option(
            metavar="density|attention|color",
            help="Hold density or attention at its mean, or drop colour. May be repeated.",
        ),
    ] = [],  # noqa: B006
    class_list: options.ClassListOption = None,
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
) -> None:
    """Score checkpoints against the true labels, on every point of all the scans together."""
    task = read_card(checkpoints[0]).task
    if without and task != "rooms":
        raise BadParameter("it is for checkpoints that segment rooms", param_hint="--without")

    from danet.analysis import evaluation

    loaded = [danet.load_checkpoint(checkpoint, task) for checkpoint in checkpoints]
    names = distinct([checkpoint.name for checkpoint in loaded])
    loaded = [replace(each, name=name) for each, name in zip(loaded, names, strict=True)]
    evaluations, reports = [], []
    with progress_bar() as progress:
        for i, checkpoint in enumerate(loaded):
            share = part(progress, i / len(loaded), (i + 1) / len(loaded))
            if task != "rooms":
                reports.append(_shape_report(paths, checkpoint, up, device, stress, share))
                continue
            found = evaluation.evaluate(
                paths,
                checkpoint,
                device=device,
                thorough=thorough,
                without=without,
                stress=stress,
                orient=partial(find_orientation, units=units, up=up, tilt=tilt, floor=floor),
                class_list=class_list,
                progress=share,
            )
            evaluations.append(found)
            reports.append(_room_report(found, without))
    several = len(loaded) > 1
    for checkpoint in loaded:
        warn(terms_line(checkpoint.name, checkpoint.card.terms))
    for found in evaluations:
        for room in found.rooms:
            for note in room.notes:
                warn(f"{found.checkpoint}: " * several + f"{room.path}: {note}")
    if as_json:
        each = [report.json for report in reports]
        say(json.dumps({"checkpoints": each} if several else each[0], indent=2))
        return

    parts = []
    for name, report in zip(names, reports, strict=True):
        parts += [f"== {name} =="] * several + [table.as_text() for table in report.tables]
    if len(evaluations) > 1:
        totals = {found.checkpoint: found.total for found in evaluations}
        parts += ["== Side by side ==", summary_table("%", totals).as_text()]
    say("\n\n".join(parts))


def _room_report(found: "Evaluation", without: list[str]) -> _Report:
    from danet.analysis.evaluation import room_table

    title = found.checkpoint + f" without {', '.join(without)}" * bool(without)
    tables = [found.total.class_table(), summary_table(title, {"%": found.total})]
    if len(found.rooms) > 1:
        tables.insert(0, room_table(found.rooms))
    if found.losses:
        tables.append(found.stress_table())
    return _Report(found.as_json() | ({"without": without} if without else {}), tables)


def _shape_report(
    paths: list[Path],
    checkpoint: "Checkpoint",
    up: Axis | None,
    device: str,
    stress: bool,
    progress: Progress,
) -> _Report:
    from danet.analysis.shape_scores import read_test_set, score_shapes, scores_by_count

    test = read_test_set(paths, checkpoint, up, part(progress, 0, 0.3))
    split = 0.5 if stress else 1
    scores = score_shapes(test, checkpoint, device, part(progress, 0.3, split))
    report = _Report(
        {"checkpoint": checkpoint.name} | scores.as_json(), scores.tables(checkpoint.name)
    )
    if stress:
        thinned = scores_by_count(test, checkpoint, device, part(progress, split, 1))
        header = "Points a shape", "Instance mIoU %" if scores.of_parts else "Accuracy %"
        report.json["by_points"] = thinned
        report.tables.append(Table(header, [(n, Percent(value)) for n, value in thinned.items()]))
    return report
