"""`danet parts`: save a shape with the part that each of its points belongs to."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

import danet
from danet.cli import options
from danet.cli.terminal import say
from danet.errors import FileError
from danet.fields import Field
from danet.io import write_scan


def parts(
    path: Annotated[Path, Argument(metavar="FILE", help="One object, as a mesh or a cloud.")],
    category: Annotated[str, Option(metavar="NAME", help="What it is, such as Chair.")],
    checkpoint: Annotated[str, Option(metavar="FILE", help="A checkpoint for parts.")],
    output: Annotated[
        Path, Option("-o", "--output", help="A .ply, .las, .laz, .npy or .csv file.")
    ],
    force: Annotated[bool, Option("--force", help="Replace a result that exists.")] = False,
    up: options.ShapeUpOption = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Label the parts of a shape, with a checkpoint that you have trained."""
    if output.exists() and not force:
        raise FileError(output, "it already exists; add --force to replace it")
    scan, loaded = danet.read_scan(path), danet.load_checkpoint(checkpoint, "parts")
    prediction = danet.segment_parts(scan, category, loaded, up=up, device=device)
    write_scan(scan, output, [Field("prediction", prediction, classes=loaded.classes)])
    counts = zip(loaded.classes.names, np.bincount(prediction), strict=False)
    shares = ", ".join(f"{name} {count / len(scan):.0%}" for name, count in counts if count)
    say(f"{path}: {shares}. Saved to {output}")
