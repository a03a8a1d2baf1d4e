"""Options that several commands share. Use each under the parameter name in its flag."""

from typing import Annotated

from typer import Option

from danet.geometry.orientation import Axis, Units
from danet.io import Numbering, read_class_list

_FOUND = "Orientation (found from the scan unless given)"

UnitsOption = Annotated[
    Units | None,
    Option("--units", case_sensitive=False, help="The file's units.", rich_help_panel=_FOUND),
]
UpOption = Annotated[
    Axis | None,
    Option("--up", case_sensitive=False, help="The axis that points up.", rich_help_panel=_FOUND),
]
TiltOption = Annotated[
    tuple[float, float] | None,
    Option(
        "--tilt",
        metavar="X Y",
        help="Degrees that the vertical leans towards x and y. '0 0' takes the scan as level.",
        rich_help_panel=_FOUND,
    ),
]
FloorOption = Annotated[
    float | None,
    Option(
        "--floor",
        metavar="HEIGHT",
        help="The lowest floor's coordinate on the up axis, in the file's units.",
        rich_help_panel=_FOUND,
    ),
]
ClassListOption = Annotated[
    Numbering | None,
    Option(
        "--class-list",
        parser=read_class_list,
        metavar="NAME|FILE",
        help="What label numbers stand for: s3dis, scannet20, nyu40, or a file of classes.",
    ),
]
LabelFieldOption = Annotated[
    str | None,
    Option("--label-field", metavar="NAME", help="The field of true labels, if not 'label'."),
]
CheckpointOption = Annotated[
    str,
    Option("--checkpoint", metavar="NAME|FILE", help="A shipped checkpoint or a checkpoint file."),
]
DeviceOption = Annotated[
    str, Option("--device", metavar="DEVICE", help="auto, cpu, cuda, cuda:1, mps ...")
]
ThoroughOption = Annotated[
    bool, Option("--thorough", help="Vote over several passes, which takes longer.")
]
EvenIfNoRoomOption = Annotated[
    bool, Option("--even-if-no-room", help="Segment a scan that does not look like a room.")
]
ForceOption = Annotated[bool, Option("--force", help="Replace what exists already.")]
ShapeUpOption = Annotated[
    Axis | None,
    Option(case_sensitive=False, help="Z, or Y for resampled ModelNet's files, unless given."),
]
