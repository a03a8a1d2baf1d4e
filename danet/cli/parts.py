"""`danet parts`: save a shape with the part that each of its points belongs to."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

import danet
from danet.cli import options
from danet.cli.checks import check_free
from danet.cli.terminal import say, terms_line, warn
from danet.data.fields import Field
from danet.io import check_writable, write_scan


def parts(
    path: Annotated[Path, Argument(metavar="FILE", help="One object, as a mesh or a cloud.")],
    category: Annotated[str, Option(metavar="NAME", help="What it is, such as Chair.")],
    checkpoint: Annotated[str, Option(metavar="FILE", help="A checkpoint for parts.")],
    output: Annotated[
        Path, Option("-o", "--output", help="A .ply, .las, .laz, .npy or .csv file.")
    ],
    force: options.ForceOption = False,
    up: options.ShapeUpOption = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Label the parts of a shape, with a checkpoint that you have trained."""
    check_writable(output, inputs=[path], predicted=True)
    check_free(output, force)
    scan, loaded = danet.read_scan(path), danet.load_checkpoint(checkpoint, "parts")
    warn(terms_line(loaded.name, loaded.card.terms))
    prediction = danet.segment_parts(scan, category, loaded, up=up, device=device)
    write_scan(scan, output, [Field("prediction", prediction, classes=loaded.classes)])
    counts = zip(loaded.classes.names, np.bincount(prediction), strict=False)
    shares = ", ".join(f"{name} {count / len(scan):.0%}" for name, count in counts if count)
    say(f"{path}: {shares}. Saved to {output}")
