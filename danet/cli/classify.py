"""`danet classify`: name the object in each of some meshes or clouds."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import danet
from danet.card import DEFAULT_CLASSIFIER
from danet.cli import options
from danet.cli.terminal import progress_bar, say, warn
from danet.errors import DanetError, FileError
from danet.geometry.orientation import Axis
from danet.io import find_scans
from danet.progress import part

_SHOWN = 3


def classify(
    paths: Annotated[
        list[Path], Argument(metavar="FILE...", help="One object a file, or folders of them.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every class.")] = False,
    checkpoint: options.CheckpointOption = DEFAULT_CLASSIFIER,
    up: options.ShapeUpOption = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Say what each shape is, and how likely each class."""
    from danet.devices import choose_device

    files = find_scans(paths)
    choose_device(device)
    loaded = danet.load_checkpoint(checkpoint, "shapes")
    warn(f"Checkpoint {loaded.name}. {loaded.card.terms}".strip())
    entries: list[dict[str, Any]] = []
    with progress_bar() as progress:
        for number, path in enumerate(files):
            progress(number / len(files), path.name)
            try:
                result = danet.classify(danet.read_scan(path), loaded, up=up, device=device)
            except DanetError as error:
                cause = error.cause if isinstance(error, FileError) else str(error)
                warn(f"danet: {path}: {cause}")
                entries.append({"file": str(path), "class": None, "error": cause})
                continue
            ranked = result.top(len(result.classes))
            facts = {"class": result.name, "probabilities": dict(ranked), "up": result.up}
            entries.append({"file": str(path)} | facts)
            if not as_json:
                shown = ", ".join(f"{name} {chance:.0%}" for name, chance in ranked[:_SHOWN])
                say(f"{path}: {shown} ({result.up.upper()} up)")
    if as_json:
        say(json.dumps(entries, indent=2))
    if any("error" in entry for entry in entries):
        raise Exit(1)


def report_scores(
    paths: list[Path], checkpoint: str, *, up: Axis | None, device: str, as_json: bool, stress: bool
) -> None:
    """`danet evaluate` for a checkpoint of shapes or parts."""
    from danet.analysis.tables import Percent, Table
    from danet.shapes.evaluation import read_test_set, score_shapes, scores_by_count

    loaded = danet.load_checkpoint(checkpoint)
    with progress_bar() as progress:
        test = read_test_set(paths, loaded, up, part(progress, 0, 0.3))
        split = 0.5 if stress else 1
        scores = score_shapes(test, loaded, device, part(progress, 0.3, split))
        thinned = scores_by_count(test, loaded, device, part(progress, split, 1)) if stress else {}
    if as_json:
        extra = {"by_points": thinned} if stress else {}
        say(json.dumps({"checkpoint": loaded.name} | scores.as_json() | extra, indent=2))
        return
    tables = scores.tables(loaded.name)
    if stress:
        header = "Points a shape", "Instance mIoU %" if scores.of_parts else "Accuracy %"
        tables.append(Table(header, [(count, Percent(value)) for count, value in thinned.items()]))
    say("\n\n".join(table.as_text() for table in tables))
