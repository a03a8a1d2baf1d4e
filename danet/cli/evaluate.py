"""`danet evaluate`: score checkpoints, or other methods' labels, on labelled scans."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from danet.analysis.scorecard import summary_table
from danet.cli import options, scoring
from danet.cli.terminal import progress_bar, say
from danet.models.card import DEFAULT_CHECKPOINT
from danet.models.options import Options


def evaluate(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="Labelled scans, or folders of them.")
    ],
    checkpoints: scoring.CheckpointsOption = None,
    predictions: scoring.PredictionsOption = None,
    predictions_class_list: scoring.PredictionsClassListOption = None,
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
    label_field: options.LabelFieldOption = None,
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
) -> None:
    """Score checkpoints against the true labels, on every point of all the scans together."""
    from danet.analysis.evaluation import Evaluation, evaluate_each

    if not checkpoints and not predictions:
        checkpoints = [DEFAULT_CHECKPOINT]
    models = scoring.models_of(checkpoints, predictions, predictions_class_list)
    if without and not all(model.card and model.task == "rooms" for model in models):
        raise BadParameter("it is for checkpoints that segment rooms", param_hint="--without")
    settings = Options(
        device,
        thorough,
        without,
        units=units,
        up=up,
        tilt=tilt,
        floor=floor,
        class_list=class_list,
        label_field=label_field,
    )
    with progress_bar() as progress:
        reports = evaluate_each(paths, models, settings, stress=stress, progress=progress)
    scoring.warn_of_terms(models)
    of_rooms = [report for report in reports if isinstance(report, Evaluation)]
    scoring.warn_of_rooms(of_rooms)
    several = len(reports) > 1
    if as_json:
        each = [report.as_json() for report in reports]
        say(json.dumps({"checkpoints": each} if several else each[0], indent=2))
        return

    parts = []
    for report in reports:
        parts += [f"== {report.checkpoint} =="] * several
        parts += [table.as_text() for table in report.tables()]
    if len(of_rooms) > 1:
        totals = {report.checkpoint: report.total for report in of_rooms}
        parts += ["== Side by side ==", summary_table("%", totals).as_text()]
    say("\n\n".join(parts))
