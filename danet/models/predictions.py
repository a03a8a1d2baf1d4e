"""Another method's saved labels, as a model."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import ClassVar

import numpy as np

from danet.data.classes import UNLABELLED, ClassList
from danet.data.names import readable
from danet.data.scan import Scan
from danet.errors import DanetError, FileError
from danet.io import read_scan
from danet.io.class_lists import PUBLISHED, ClassListSource, Numbering, read_class_list
from danet.io.columns import PREDICTION
from danet.io.folders import annotations_of, scan_name
from danet.io.label_files import file_for, read_label_file
from danet.io.mesh import with_surface
from danet.io.true_labels import as_numbered_in, usual_label_field
from danet.models.model import Model
from danet.models.options import DEFAULTS, Options
from danet.models.result import Result
from danet.progress import Progress, silent

FIELD_PREFIX = "field:"
NO_CLASS, _NO_CLASS_COLOR = "no class", "#8a8f98"
_PREDICTION_NAMES = (PREDICTION, "pred", "predictions", "predicted")
_REACH = 8  # a label reaches as far as this many of its neighbours in the copy


@dataclass(frozen=True, eq=False)
class Predictions(Model):
    source: Path | str | np.ndarray = field(repr=False)  # a string names a field of the scan
    class_list: Numbering | None = None

    reruns: ClassVar[bool] = False

    def predict(
        self, scan: Scan, options: Options = DEFAULTS, progress: Progress = silent
    ) -> Result:
        """Points without a label get a class of their own, so that they count as wrong."""
        progress(0, f"Reading {self.name}")
        source, numbering = self.source, self.class_list or _numbering_of_truth(scan, options)
        if isinstance(source, Path) and source.is_dir() and not annotations_of(source):
            source = file_for(scan, source)
        try:
            if isinstance(source, Path):
                result = _from_file(scan, source, numbering, progress)
            elif isinstance(source, str):
                result = _from_field(scan, source, numbering)
            else:
                result = _from_numbers(scan, source, numbering)
        except FileError:
            raise
        except DanetError as error:
            where = source if isinstance(source, Path) else self.name
            raise FileError(where, str(error)) from error
        return replace(_with_no_class(result), orientation=options.orientation)


def load_predictions(
    source: str | PathLike[str] | np.ndarray,
    class_list: ClassListSource | None = None,
    *,
    name: str | None = None,
) -> Predictions:
    """Labels from a file, a folder with a file a scan, the scan's "field:NAME", or an array.

    `class_list` says what bare numbers stand for, if they are not numbered as the true labels are.
    """
    numbering = None if class_list is None else read_class_list(class_list)
    if not isinstance(source, str | PathLike):
        return Predictions(name or "predictions", None, np.asarray(source), numbering)
    if isinstance(source, str) and source.startswith(FIELD_PREFIX):
        field_name = source.removeprefix(FIELD_PREFIX)
        return Predictions(name or field_name, None, field_name, numbering)
    if not (path := Path(source)).exists():
        raise FileError(path, f"there is no such file or folder; a field is {FIELD_PREFIX}NAME")
    return Predictions(name or readable(scan_name(path)), None, path, numbering)


def saved_fields(scan: Scan) -> list[str]:
    """The scan's fields that carry their classes' names, as a result that we saved does."""
    return [name for name in scan.fields if name in scan.field_classes]


def _numbering_of_truth(scan: Scan, options: Options) -> Numbering:
    if options.class_list is not None:
        return as_numbered_in(scan.path, read_class_list(options.class_list))
    own = Numbering("of the scan", scan.classes, tuple((i, i) for i in range(len(scan.classes))))
    return next((each for each in PUBLISHED.values() if each.classes == scan.classes), own)


def _from_numbers(scan: Scan, numbers: np.ndarray, numbering: Numbering) -> Result:
    if numbers.ndim != 1 or numbers.dtype.kind not in "biuf":
        raise DanetError("it does not hold one number a point")
    if len(numbers) != len(scan):
        raise DanetError(f"it has {len(numbers):,} labels, and {scan.name} {len(scan):,} points")
    return Result(scan, numbering.classes, numbering.predictions(numbers))


def _from_field(scan: Scan, name: str, numbering: Numbering) -> Result:
    if name not in scan.fields:
        others = f", only {', '.join(scan.fields)}" if scan.fields else ""
        raise DanetError(f"{scan.name} has no such field{others}")
    if name in scan.field_classes:
        result = Result(scan, scan.field_classes[name], scan.fields[name].astype(np.int16))
    else:
        result = _from_numbers(scan, scan.fields[name], numbering)
    confidence = scan.fields.get("confidence") if name in _PREDICTION_NAMES else None
    if confidence is not None and 0 <= confidence.min() <= confidence.max() <= 1:
        return replace(result, confidence=confidence.astype(np.float32))
    return result


def _from_file(scan: Scan, path: Path, numbering: Numbering, progress: Progress) -> Result:
    if (numbers := read_label_file(path)) is not None:
        return _from_numbers(scan, _with_surface_points(scan, numbers), numbering)
    copy = read_scan(path, progress)
    if name := next((name for name in copy.fields if name.casefold() in _PREDICTION_NAMES), None):
        result = _from_field(copy, name, numbering)
    elif scan.path and path.samefile(scan.path):
        raise DanetError(f"this is the scan itself; name one of its fields as {FIELD_PREFIX}NAME")
    elif copy.labels is not None:
        result = Result(copy, copy.classes, copy.labels)
    elif name := usual_label_field(copy):
        result = _from_field(copy, name, numbering)
    else:
        raise DanetError("it has no field called prediction or label")
    return _carried_to(scan, result)


def _with_surface_points(scan: Scan, numbers: np.ndarray) -> np.ndarray:
    """A mesh's numbers, also for the points that `with_surface` has since added on its faces."""
    if len(numbers) < len(scan) and scan.path and len(mesh := read_scan(scan.path)) == len(numbers):
        return with_surface(replace(mesh, fields={PREDICTION: numbers})).fields[PREDICTION]
    return numbers


def _carried_to(scan: Scan, result: Result) -> Result:
    """Each point takes the nearest label of a copy, which may be thinned or cropped."""
    from danet.geometry.neighbours import nearest  # Numba is slow to import

    positions = (result.scan.xyz * scan.stretch - scan.origin).astype(np.float32)
    if np.array_equal(positions, scan.positions):
        return replace(result, scan=scan)
    found, distances = (column[:, 0] for column in nearest(positions, 1, scan.positions))
    reached = distances <= nearest(positions, 1 + _REACH)[1][found, -1]
    if 2 * len(np.unique(found[reached])) < min(len(positions), len(scan)):
        raise DanetError(f"its points do not lie on those of {scan.name}")
    prediction = np.where(reached, result.prediction[found], np.int16(UNLABELLED))
    confidence = None if result.confidence is None else result.confidence[found] * reached
    return Result(scan, result.classes, prediction, confidence)


def _with_no_class(result: Result) -> Result:
    if not (lacking := result.prediction == UNLABELLED).any():
        return result
    names, colors = result.classes.names, result.classes.colors
    return replace(
        result,
        classes=ClassList((*names, NO_CLASS), (*colors, _NO_CLASS_COLOR)),
        prediction=np.where(lacking, np.int16(len(names)), result.prediction),
    )
