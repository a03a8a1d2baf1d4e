"""`danet classify`: name the object in each of some meshes or clouds."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import danet
from danet.cli import options
from danet.cli.terminal import progress_bar, say, terms_line, warn
from danet.errors import DanetError, FileError
from danet.io import find_scans
from danet.models.card import DEFAULT_CLASSIFIER

_SHOWN = 3


def classify(
    paths: Annotated[
        list[Path], Argument(metavar="FILE", help="One object a file, or folders of them.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every class.")] = False,
    checkpoint: options.CheckpointOption = DEFAULT_CLASSIFIER,
    up: options.ShapeUpOption = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Say what each shape is, and how likely each class."""
    from danet.models.device_choice import choose_device

    files = find_scans(paths)
    choose_device(device)
    loaded = danet.load_checkpoint(checkpoint, "shapes")
    warn(terms_line(loaded.name, loaded.card.terms))
    entries: list[dict[str, Any]] = []
    with progress_bar() as progress:
        for number, path in enumerate(files):
            progress(number / len(files), path.name)
            try:
                result = danet.classify(path, loaded, up=up, device=device)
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
