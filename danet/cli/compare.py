"""`danet compare`: set checkpoints and other methods' labels side by side."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import danet
from danet.analysis.density_test import check_reruns
from danet.analysis.thinning import Thinning
from danet.cli import options, scoring
from danet.cli.checks import check_room
from danet.cli.terminal import progress_bar, say, warn
from danet.io import find_scans
from danet.models.model import Model
from danet.models.options import Options
from danet.progress import part


def compare(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="A scan, or labelled scans or folders of them.")
    ],
    checkpoints: scoring.CheckpointsOption = None,
    predictions: scoring.PredictionsOption = None,
    predictions_class_list: scoring.PredictionsClassListOption = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with shares from 0 to 1.")] = False,
    thinning: Annotated[
        Thinning | None,
        Option(
            "--density-test",
            case_sensitive=False,
            help="Also rerun each checkpoint on ever fewer points, thinned this way.",
        ),
    ] = None,
    class_list: options.ClassListOption = None,
    label_field: options.LabelFieldOption = None,
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    even_if_no_room: options.EvenIfNoRoomOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
) -> None:
    """Compare checkpoints and other methods' labels, class by class, against the first."""
    if len(checkpoints or ()) + len(predictions or ()) < (1 if thinning else 2):
        raise BadParameter("give two or more in all", param_hint="--checkpoint and --predictions")
    models = scoring.models_of(checkpoints, predictions, predictions_class_list, "rooms")
    settings = Options(
        device,
        thorough,
        even_if_no_room=even_if_no_room,
        units=units,
        up=up,
        tilt=tilt,
        floor=floor,
        class_list=class_list,
        label_field=label_field,
    )
    scans = find_scans(paths)
    if len(scans) == 1:
        _compare_on_scan(scans[0], models, settings, thinning, as_json)
    elif thinning:
        raise BadParameter("it takes one scan", param_hint="--density-test")
    else:
        _compare_on_folder(scans, models, settings, as_json)


def _compare_on_scan(
    path: Path, models: list[Model], settings: Options, thinning: Thinning | None, as_json: bool
) -> None:
    if thinning:
        check_reruns(models)
    with progress_bar() as progress:
        scan = settings.read(path, part(progress, 0, 0.1))
        if any(model.card for model in models):
            settings = replace(settings, orientation=(orientation := settings.orient(scan)))
            check_room(orientation, settings.even_if_no_room)
        split = 0.25 if thinning else 1
        report = danet.compare(scan, models, settings, progress=part(progress, 0.1, split))
        curves = thinning and danet.density_test(
            scan, models, thinning, settings, progress=part(progress, split, 1)
        )
    scoring.warn_of_terms(models)
    for note in (*scan.notes, *report.notes):
        warn(f"{path}: {note}")
    if as_json:
        extra = {"density_test": curves.as_json()} if curves else {}
        say(json.dumps(report.as_json() | extra, indent=2))
        return

    tables = [report.table()]
    if len(models) > (2 if report.has_truth else 1):
        tables.append(report.agreement_table())
    if curves:
        tables.append(curves.table())
    say("\n\n".join([*(table.as_text() for table in tables), *report.basis]))


def _compare_on_folder(
    scans: list[Path], models: list[Model], settings: Options, as_json: bool
) -> None:
    with progress_bar() as progress:
        report = danet.compare_folder(scans, models, settings, progress=progress)
    scoring.warn_of_terms(models)
    scoring.warn_of_rooms(report.evaluations)
    if as_json:
        say(json.dumps(report.as_json(), indent=2))
    else:
        say(f"{report.room_table().as_text()}\n\n{report.table().as_text()}")
