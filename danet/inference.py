"""Running a model on one scan. The keywords of each function are those of `Options`."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.geometry.density import density
from danet.geometry.orientation import Axis
from danet.models.card import DEFAULT_CHECKPOINT, DEFAULT_CLASSIFIER, Task
from danet.models.checkpoint import load_checkpoint
from danet.models.checkpoint_file import ModelSource, open_model
from danet.models.options import DEFAULTS, Options, ScanSource
from danet.models.result import Result
from danet.progress import Progress, part, silent

_READING_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Classification:
    """A classifier's result, read as one answer for the whole shape."""

    name: str
    classes: ClassList = field(repr=False)
    probabilities: np.ndarray  # (classes,)
    up: Axis  # as the scan was read
    result: Result = field(repr=False)

    def top(self, count: int) -> list[tuple[str, float]]:
        """The likeliest classes with their probabilities, likeliest first."""
        return self.result.top(count)


def segment(
    scan: ScanSource,
    checkpoint: ModelSource = DEFAULT_CHECKPOINT,
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
    **keywords: Any,
) -> Result:
    """Classify every point of a room. A scan that does not look like one raises NotARoomError."""
    return _predict(scan, checkpoint, "rooms", replace(options, **keywords), progress)


def classify(
    scan: ScanSource,
    checkpoint: ModelSource = DEFAULT_CLASSIFIER,
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
    **keywords: Any,
) -> Classification:
    """The class of the one object that `scan` shows, as a mesh or cloud of any size or place."""
    result = _predict(scan, checkpoint, "shapes", replace(options, **keywords), progress)
    assert result.orientation
    name, chances = result.classes.names[result.prediction[0]], result.mean_probabilities()
    return Classification(name, result.classes, chances, result.orientation.up, result)


def segment_parts(
    scan: ScanSource,
    category: str,
    checkpoint: ModelSource,
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
    **keywords: Any,
) -> np.ndarray:
    """Each point's part, as an index into the checkpoint's classes."""
    options = replace(options, category=category, **keywords)
    return _predict(scan, checkpoint, "parts", options, progress).prediction


def warm_up() -> None:
    """Compile the kernels, or load them from the disk cache, so that the first Segment is quick."""
    points = np.random.default_rng(0).random((2000, 3), np.float32)
    segment(Scan.from_points(points, points), load_checkpoint(), even_if_no_room=True).attention()
    density(points, 0.05)


def _predict(
    source: ScanSource, model: ModelSource, task: Task, options: Options, progress: Progress
) -> Result:
    model, read = open_model(model, task), 0 if isinstance(source, Scan) else _READING_SHARE
    scan = options.read(source, part(progress, 0, read))
    return model.predict(scan, options, part(progress, read, 1))
