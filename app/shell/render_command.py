"""`danet render`: the window's pictures and charts, from a script."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from danet.cli import options
from danet.cli.checks import check_free
from danet.cli.scoring import PredictionsClassListOption, PredictionsOption
from danet.cli.terminal import progress_bar, say, warn
from danet.io.targets import check_target


class View(StrEnum):
    HOME = "home"
    TOP = "top"
    FRONT = "front"
    SIDE = "side"


def render(
    source: Annotated[Path, Argument(metavar="SCAN|WORKSPACE", help="A scan or a .danet file.")],
    output: Annotated[
        Path, Option("-o", "--output", help="A .png or .jpg file; for a chart .png .svg .pdf .csv.")
    ],
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="prediction (default), rgb, truth, density, attention ..."),
    ] = None,
    checkpoint: Annotated[
        list[str] | None, Option(metavar="NAME|FILE", help="Repeat this or --field for more panes.")
    ] = None,
    predictions: PredictionsOption = None,
    chart: Annotated[
        str | None, Option(metavar="NAME", help="Draw a chart: shares, histogram, confusion ...")
    ] = None,
    view: Annotated[View | None, Option(case_sensitive=False, help="Where to look from.")] = None,
    orthographic: Annotated[bool | None, Option("--orthographic/--perspective")] = None,
    cutaway: Annotated[bool | None, Option(help="Leave out the ceiling and near walls.")] = None,
    hide: Annotated[list[str] | None, Option(metavar="CLASS,...", help="Classes to hide.")] = None,
    bandwidth: Annotated[
        float | None, Option(min=0.01, max=1, help="Of KDE density, in metres.")
    ] = None,
    log: Annotated[bool | None, Option("--log/--linear", help="The scale of density.")] = None,
    level: Annotated[int | None, Option(min=0, help="Of the network's density.")] = None,
    stage: Annotated[int | None, Option(min=1, help="Of attention.")] = None,
    channel: Annotated[int | None, Option(min=0, help="Of attention; else the mean.")] = None,
    point_size: Annotated[float | None, Option(min=0.25, max=4, help="A factor.")] = None,
    width: Annotated[int, Option(min=200, max=8000, help="Of the picture, in pixels.")] = 3000,
    dark: Annotated[bool, Option("--dark", help="Use the dark theme.")] = False,
    force: options.ForceOption = False,
    device: options.DeviceOption = "auto",
    thorough: options.ThoroughOption = False,
    even_if_no_room: options.EvenIfNoRoomOption = False,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
    class_list: options.ClassListOption = None,
    predictions_class_list: PredictionsClassListOption = None,
    label_field: options.LabelFieldOption = None,
) -> None:
    """Draw a scan or a saved workspace, or a chart of it, without opening the window."""
    given = {
        name: value for name, value in locals().items() if name not in ("source", "output", "force")
    }
    check_target(output, "table" if output.suffix.lower() == ".csv" else "picture", [source])
    check_free(output, force)
    from .figure import save_figure
    from .figure_options import FigureOptions

    given["hide"] = [name.strip() for names in hide or [] for name in names.split(",")]
    with progress_bar(source.name) as progress:
        warnings, terms = save_figure(source, output, FigureOptions(**given), progress)
    for warning in warnings:
        warn(f"{source}: {warning}")
    say("\n".join((*terms, f"Saved {output}")))
