"""`danet segment`: from scans to files with a class for every point."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Exit, Option

import danet
from danet.cli import options
from danet.cli.checks import check_room
from danet.cli.terminal import main_process_bar, say, terms_line, warn
from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.errors import DanetError, FileError
from danet.io import FORMATS, write_scan
from danet.io.batch import plan_outputs
from danet.io.receipts import Settings, digest, keep_receipt, why_stale
from danet.models.card import DEFAULT_CHECKPOINT, checkpoint_path, read_card
from danet.models.model import Model
from danet.models.options import Options
from danet.progress import Progress, part
from danet.runtime.atomic import make_folder
from danet.runtime.process_group import join_process_group

_ROOM_FOLDERS = "s3dis"
_WRITTEN = [each.suffixes[0].removeprefix(".") for each in FORMATS if each.writable]
ResultFormat = StrEnum("ResultFormat", [*_WRITTEN, _ROOM_FOLDERS])  # type: ignore[misc]


def segment(
    paths: Annotated[list[Path], Argument(metavar="SCAN", help="Scans, or folders of them.")],
    output: Annotated[
        Path,
        Option("-o", "--output", help="A .ply, .las, .laz, .npy or .csv file, or a folder."),
    ],
    format: Annotated[
        ResultFormat | None,
        Option(case_sensitive=False, help="Of the results in a folder; ply unless given."),
    ] = None,
    classes: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="Save only the points predicted as these classes."),
    ] = None,
    force: options.ForceOption = False,
    resume: Annotated[
        bool, Option("--resume", help="Skip scans whose result was made with these settings.")
    ] = False,
    checkpoint: options.CheckpointOption = DEFAULT_CHECKPOINT,
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    class_list: options.ClassListOption = None,
    label_field: options.LabelFieldOption = None,
    even_if_no_room: options.EvenIfNoRoomOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
) -> None:
    """Save scans with each point's predicted class, confidence, density and attention."""
    suffix = format and ("" if format == _ROOM_FOLDERS else f".{format}")
    plan = plan_outputs(paths, output, suffix)
    card = read_card(checkpoint, "rooms")
    wanted = _class_indices(classes, card.classes) if classes else None
    settings = {
        "checkpoint": digest(checkpoint_path(checkpoint)),
        "choice of classes": str(wanted and sorted(set(wanted))),
        "orientation": f"{units} {up} {tilt} {floor}",
        "thoroughness": str(thorough),
        "class list": str(class_list),
    } | ({"label field": label_field} if label_field else {})
    jobs = _still_to_do(plan, settings, force, resume)
    processes = join_process_group()
    run_options = Options(
        processes.device(device),
        thorough,
        even_if_no_room=even_if_no_room,
        units=units,
        up=up,
        tilt=tilt,
        floor=floor,
        class_list=class_list,
        label_field=label_field,
    )
    # Gathering also keeps the first results from appearing while others still look for work.
    if any(other != jobs for other in processes.gather(jobs)):
        raise DanetError("every machine must see the same scans and results, at the same paths")

    @cache
    def network() -> Model:
        from danet.models.device_choice import choose_device  # which loads torch

        choose_device(run_options.device)
        loaded = danet.load_checkpoint(checkpoint)
        if processes.is_main:
            say(terms_line(loaded.name, card.terms))
        return loaded

    if len(jobs) > 1:
        network()  # A bad checkpoint or device stops the run here, not once for each scan.
    failed = []
    for number, (source, target) in list(enumerate(jobs.items(), 1))[
        processes.rank :: processes.size
    ]:
        counter = f"[{number}/{len(jobs)}] " if len(plan) > 1 else ""
        try:
            with main_process_bar(counter + source.name) as progress:
                scan = run_options.read(source, part(progress, 0, 0.1))
                report = _segment_one(source, scan, target, run_options, network, wanted, progress)
                keep_receipt(source, scan.sidecars, target, settings)
                del scan  # or it would be held while the next is read
            say(counter + "\n".join(report if len(plan) == 1 else report[:2]))
        except (DanetError, MemoryError) as error:
            cause = error if isinstance(error, DanetError) else "there is not enough memory for it"
            warn(f"danet: {error}" if isinstance(error, FileError) else f"danet: {source}: {cause}")
            failed.append(source)
    # torchrun ends every process when one fails, so none may leave before all are done.
    failed = [source for own in processes.gather(failed) for source in own]
    if not processes.is_main:
        return
    if len(plan) > 1 or not jobs:
        counts = len(jobs) - len(failed), len(plan) - len(jobs), len(failed)
        say("{} segmented, {} already done, {} failed".format(*counts))
        for source in failed:
            warn(f"Failed: {source}")
    if failed:
        raise Exit(1)


def _still_to_do(
    plan: dict[Path, Path], settings: Settings, force: bool, resume: bool
) -> dict[Path, Path]:
    """Only --force replaces a result; with --resume, only one that was made in another way."""
    jobs = {}
    for source, target in plan.items():
        if target.exists():
            if resume and not (reason := why_stale(source, target, settings)):
                continue
            if not force and resume:
                raise FileError(target, f"{reason}; add --force to make such results again")
            if not force:
                remedy = "--force to replace it" + ", or --resume to skip it" * (len(plan) > 1)
                raise FileError(target, f"it already exists; add {remedy}")
        jobs[source] = target
    return jobs


def _class_indices(given: list[str], classes: ClassList) -> list[int]:
    index = {name.casefold(): i for i, name in enumerate(classes.names)}
    names = [name.strip() for text in given for name in text.split(",")]
    for name in names:
        if name.casefold() not in index:
            raise DanetError(f"there is no class {name!r}, only {', '.join(classes.names)}")
    return [index[name.casefold()] for name in names]


def _segment_one(
    source: Path,
    scan: Scan,
    target: Path,
    settings: Options,
    network: Callable[[], Model],
    wanted: list[int] | None,
    progress: Progress,
) -> list[str]:
    """Returns two lines on the scan, and then one for each class that was found."""
    for note in scan.notes:
        warn(f"{source}: {note}")
    progress(0.1, "Standing the scan upright")
    orientation = settings.orient(scan)
    check_room(orientation, settings.even_if_no_room)
    if orientation.doubt:
        warn(f"{source}: {orientation.doubt}")
    settings = replace(settings, orientation=orientation)
    result = network().predict(scan, settings, part(progress, 0.1, 0.75))
    fields = result.fields(progress=part(progress, 0.75, 0.9))

    chosen = None if wanted is None else np.isin(result.prediction, wanted)
    if chosen is not None and not chosen.any():
        raise DanetError("no point is of the chosen classes, so nothing was saved")
    make_folder(target.parent)
    write_scan(scan, target, fields, part(progress, 0.9, 1), chosen=chosen)
    width = max(map(len, result.classes.names))
    return [
        f"{source}: {len(scan) if chosen is None else chosen.sum():,} points saved to {target}",
        f"  Read as {orientation.describe()}; {result.seconds:.1f} s on {result.device}",
        *(
            f"  {i:>3} {result.classes.names[i]:<{width}} {count:>11,} {count / len(scan):>6.1%}"
            for i, count in enumerate(np.bincount(result.prediction))
            if count
        ),
    ]
