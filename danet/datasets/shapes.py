"""A data set of shapes, held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from danet.data.classes import S3DIS_CLASSES, ClassList
from danet.errors import DanetError, FileError
from danet.geometry.orientation import Axis
from danet.models.card import Task
from danet.models.shape_inputs import Shape
from danet.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class ShapeSet:
    """One split of a data set."""

    shapes: Sequence[Shape]
    classes: ClassList  # of the shapes, or of the parts
    categories: dict[str, tuple[int, ...]] = field(default_factory=dict)  # and their parts


def class_list(names: Sequence[str]) -> ClassList:
    palette = S3DIS_CLASSES.colors
    return ClassList(tuple(names), tuple(palette[i % len(palette)] for i in range(len(names))))


def read_shapes(
    sources: Sequence[object],
    task: Task,
    split: str,
    points: int,
    up: Axis | None = None,
    progress: Progress = silent,
) -> ShapeSet:
    """The "train" or "test" shapes of the data set whose folder is the one entry of `sources`."""
    from danet.datasets.modelnet import read_modelnet
    from danet.datasets.shapenet import read_shapenet_part

    if len(sources) != 1 or not isinstance(sources[0], str | PathLike):
        raise DanetError("Name the one folder that holds the data set of shapes.")
    if not (root := Path(sources[0])).is_dir():
        cause = "shapes come as a data set's folder" if root.exists() else "there is no such folder"
        raise FileError(root, cause)
    try:
        if task == "parts":
            return read_shapenet_part(root, split, up, progress)
        return read_modelnet(root, split, points, up, progress)
    except OSError as error:
        cause = f"it cannot be read ({error.strerror or error})"
        raise FileError(error.filename or root, cause) from error
