"""`danet compare`: run several checkpoints on one scan."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import danet
from danet.analysis.thinning import Thinning
from danet.cli import options
from danet.cli.checks import check_room
from danet.cli.terminal import progress_bar, say, terms_line, warn
from danet.geometry.orientation import find_orientation
from danet.progress import part


def compare(
    path: Annotated[Path, Argument(metavar="SCAN", help="A scan, with or without true labels.")],
    checkpoints: Annotated[
        list[str],
        Option(
            "--checkpoint",
            metavar="NAME|FILE",
            help="Once for each checkpoint. Differences are taken from the first.",
        ),
    ],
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
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    even_if_no_room: options.EvenIfNoRoomOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
) -> None:
    """Compare checkpoints on one scan: scores, agreement, size and time."""
    if len(checkpoints) < 2 and not thinning:
        raise BadParameter("give it at least twice", param_hint="--checkpoint")

    from danet.analysis import comparison, density_test

    with progress_bar() as progress:
        scan = danet.read_scan(path, part(progress, 0, 0.1), class_list=class_list)
        loaded = [danet.load_checkpoint(checkpoint, "rooms") for checkpoint in checkpoints]
        orientation = find_orientation(scan, units=units, up=up, tilt=tilt, floor=floor)
        check_room(orientation, even_if_no_room)
        settings: dict[str, Any] = {
            "device": device,
            "orientation": orientation,
            "thorough": thorough,
            "even_if_no_room": even_if_no_room,
        }
        split = 0.25 if thinning else 1
        report = comparison.compare(scan, loaded, **settings, progress=part(progress, 0.1, split))
        curves = thinning and density_test.density_test(
            scan, loaded, thinning, **settings, progress=part(progress, split, 1)
        )
    for checkpoint in loaded:
        warn(terms_line(checkpoint.name, checkpoint.card.terms))
    for note in (*scan.notes, *report.notes):
        warn(f"{path}: {note}")
    if as_json:
        extra = {"density_test": curves.as_json()} if curves else {}
        say(json.dumps(report.as_json() | extra, indent=2))
        return

    tables = [report.table()]
    if len(loaded) > (2 if report.has_truth else 1):
        tables.append(report.agreement_table())
    if curves:
        tables.append(curves.table())
    say("\n\n".join([*(table.as_text() for table in tables), *report.basis]))
