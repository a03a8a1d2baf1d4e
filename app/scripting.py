"""`danet.show` and `danet.render`: the window and its pictures, from a script or a notebook.

Both work in a process of their own. Qt allows one application a process, and the caller may want
that for matplotlib; and Triton crashes if it is imported after Mesa.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from danet.data.architecture import explain
from danet.data.classes import ClassList
from danet.data.fields import Field
from danet.data.scan import Scan, are_labels
from danet.errors import DanetError
from danet.io import read_scan
from danet.io.class_lists import Numbering
from danet.io.targets import saving
from danet.models.predictions import FIELD_PREFIX

from .launch import has_display
from .shell.figure_options import FigureOptions

Source = Scan | str | os.PathLike[str] | ArrayLike
Fields = Mapping[str, ArrayLike | Field]
Predictions = Mapping[str, ArrayLike | Field] | Sequence[str | Path] | str | Path


@dataclass(frozen=True)
class Picture:
    """A notebook shows it inline."""

    png: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".png":
            raise DanetError(f"{path}: a picture is saved as .png")
        with saving(Path(path), "picture") as draft:
            draft.write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png


def show(
    scan: Source,
    colors: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    classes: ClassList | Sequence[str] | None = None,
    fields: Fields | None = None,
    predictions: Predictions = (),
    wait: bool = True,
    **options: Any,
) -> None:
    """Open the window on a scan, a file or (n, 3) coordinates. The arguments are `render`'s.

    It returns when the window is closed or, with `wait=False`, at once.
    """
    request = _request(scan, colors, labels, classes, fields, predictions, options)
    if not has_display():
        raise DanetError("There is no display for the window. `danet.render` needs none.")
    process = _start(*request, None, None)
    if not wait:
        Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    elif process.wait():
        raise DanetError(f"The window ended with status {process.returncode}.")


def render(
    scan: Source,
    colors: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    classes: ClassList | Sequence[str] | None = None,
    fields: Fields | None = None,
    predictions: Predictions = (),
    **options: Any,
) -> Picture:
    """A picture of a scan, a file or (n, 3) coordinates. It needs no display.

    `labels` are the true ones, and index `classes`. `fields` are named values to colour by, and
    `predictions` named labels or files of them; each of those gets a pane. `options` are those of
    the command `danet render`, such as `field`, `checkpoint`, `chart`, `view` and `width`.
    """
    scan, wanted = _request(
        scan, colors, labels, classes, fields, predictions, {"width": 1200} | options
    )
    if not (wanted.field or wanted.checkpoint or wanted.predictions or wanted.chart):
        own = "truth" if labels is not None else "height" if scan.colors is None else "rgb"
        wanted = wanted.model_copy(update={"field": (own,)})
    with TemporaryDirectory() as folder:
        output, report = Path(folder, "picture.png"), Path(folder, "fault.txt")
        with _start(scan, wanted, output, report) as process:
            try:
                status = process.wait()
            finally:
                process.kill()  # if the caller was interrupted
        if status:
            ended = f"Drawing ended with status {status}."
            raise DanetError(report.read_text("utf-8") if report.exists() else ended)
        return Picture(output.read_bytes())


def _request(
    source: Source,
    colors: ArrayLike | None,
    labels: ArrayLike | None,
    classes: ClassList | Sequence[str] | None,
    fields: Fields | None,
    predictions: Predictions,
    options: dict[str, Any],
) -> tuple[Scan, FigureOptions]:
    """The scan with the caller's arrays as its fields, and the options that show them."""
    own = dict(fields or {})
    if isinstance(predictions, np.ndarray):
        predictions = {"prediction": predictions}
    if isinstance(predictions, Mapping):
        if shared := own.keys() & predictions.keys():
            raise DanetError(f"{shared.pop()!r} names both a field and a prediction.")
        own, predictions = own | dict(predictions), [FIELD_PREFIX + name for name in predictions]
    try:
        wanted = FigureOptions(predictions=predictions, **options)
    except ValidationError as error:
        raise DanetError(explain(error)) from None
    if not wanted.field and fields:
        models = len(wanted.checkpoint) + len(wanted.predictions)
        shown = [f"file:{name}" for name in fields][: max(4 - models, 0)]
        wanted = wanted.model_copy(update={"field": (*["prediction"] * bool(models), *shown)})

    if classes is not None and not isinstance(classes, ClassList):
        classes = Numbering.of("classes", dict(enumerate(classes))).classes
    arrays = {name: each.values if isinstance(each, Field) else each for name, each in own.items()}
    if isinstance(source, str | os.PathLike):
        source = read_scan(source, class_list=wanted.class_list, label_field=wanted.label_field)
    if not isinstance(source, Scan):
        scan = Scan.from_points(
            source, colors, labels, classes=classes or Scan.classes, fields=arrays
        )
    elif colors is not None or labels is not None or classes is not None:
        raise DanetError("colors, labels and classes go with coordinates; a scan has its own.")
    else:
        checked = Scan.from_points(source.positions, fields=arrays, copy=False).fields
        named = {name: each for name, each in source.field_classes.items() if name not in own}
        scan = replace(source, fields={**source.fields, **checked}, field_classes=named)
    named = {n: f.classes for n, f in own.items() if isinstance(f, Field) and f.classes}
    for name, its_classes in named.items():
        if not are_labels(scan.fields[name], its_classes):
            raise DanetError(f"{name!r} must be whole numbers from -1 to {len(its_classes) - 1}")
    return replace(scan, field_classes={**scan.field_classes, **named}), wanted


def _start(*request: object) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", f"{__package__}.shell.scripted"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    process = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:  # its status then tells of the failure
        pickle.dump(request, process.stdin, pickle.HIGHEST_PROTOCOL)
    return process
