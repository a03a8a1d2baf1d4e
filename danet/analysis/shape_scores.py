"""Scoring a shape checkpoint on a data set, in one pass and without voting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from danet.analysis.matching import merge_classes
from danet.analysis.metrics import Scores, confusion_matrix
from danet.analysis.tables import Percent, Table, number
from danet.analysis.thinning import POINT_COUNTS, random_points
from danet.datasets.shapes import ShapeSet, read_shapes
from danet.errors import DanetError
from danet.geometry.orientation import Axis
from danet.models.checkpoint import Checkpoint, load_checkpoint
from danet.models.checkpoint_file import CheckpointFile
from danet.models.device_choice import choose_device
from danet.models.model import Model
from danet.models.options import DEFAULTS, Options
from danet.models.shape_inputs import Shape
from danet.models.shapes import predict
from danet.progress import Progress, each_with_share, part, silent
from danet.runtime.devices import using

_TITLES = {
    "overall_accuracy": "Overall accuracy",
    "mean_accuracy": "Mean accuracy",
    "instance_miou": "Instance mIoU",
    "class_miou": "Class mIoU",
}


@dataclass(frozen=True, eq=False)
class ShapeScores:
    """Each shape's score: whether its class was right, or the mean IoU of its parts."""

    names: Sequence[str]  # of the classes or categories
    labels: np.ndarray
    values: np.ndarray
    of_parts: bool

    @property
    def overall(self) -> float:
        return float(self.values.mean())

    def by_class(self) -> dict[str, float]:
        return {
            self.names[label]: float(self.values[self.labels == label].mean())
            for label in np.unique(self.labels)
        }

    def summary(self) -> dict[str, float]:
        keys = list(_TITLES)[2:] if self.of_parts else list(_TITLES)[:2]
        means = self.overall, float(np.mean(list(self.by_class().values())))
        return dict(zip(keys, means, strict=True))

    def as_json(self) -> dict[str, Any]:
        by_class = {name: number(value) for name, value in self.by_class().items()}
        key = "miou" if self.of_parts else "accuracy"
        return self.summary() | {"shapes": len(self.values), key: by_class}

    def tables(self, title: str) -> list[Table]:
        header = ("Category", "mIoU %") if self.of_parts else ("Class", "Accuracy %")
        counts = np.unique(self.labels, return_counts=True)[1].tolist()
        rows = zip(self.by_class().items(), counts, strict=True)
        return [
            Table((*header, "Shapes"), [(name, Percent(v), count) for (name, v), count in rows]),
            Table((title, "%"), [(_TITLES[k], Percent(v)) for k, v in self.summary().items()]),
        ]


@dataclass(frozen=True, eq=False)
class ShapeEvaluation:
    """Reports as an `Evaluation` does."""

    checkpoint: str
    scores: ShapeScores
    by_points: dict[int, float]  # empty without the stress test

    def as_json(self) -> dict[str, Any]:
        report = {"checkpoint": self.checkpoint} | self.scores.as_json()
        return report | ({"by_points": self.by_points} if self.by_points else {})

    def tables(self) -> list[Table]:
        header = "Points a shape", "Instance mIoU %" if self.scores.of_parts else "Accuracy %"
        rows = [(count, Percent(value)) for count, value in self.by_points.items()]
        return self.scores.tables(self.checkpoint) + [Table(header, rows)] * bool(rows)


def evaluate_shapes(
    paths: Sequence[object],
    model: Model,
    options: Options = DEFAULTS,
    *,
    stress: bool = False,
    progress: Progress = silent,
) -> ShapeEvaluation:
    """Score a data set's test shapes, and with `stress` again on ever fewer points."""
    checkpoint = model.loaded if isinstance(model, CheckpointFile) else model
    assert isinstance(checkpoint, Checkpoint), "only a card can name a task other than rooms"
    up, split = Axis.parse(options.up) if options.up else None, 0.5 if stress else 1
    test = read_test_set(paths, checkpoint, up, part(progress, 0, 0.3))
    scores = score_shapes(test, checkpoint, options.device, part(progress, 0.3, split))
    rest = part(progress, split, 1)
    by_points = scores_by_count(test, checkpoint, options.device, rest) if stress else {}
    return ShapeEvaluation(model.name, scores, by_points)


def read_test_set(
    paths: Sequence[object],
    checkpoint: Checkpoint,
    up: Axis | None = None,
    progress: Progress = silent,
) -> ShapeSet:
    card = checkpoint.card
    return read_shapes(paths, card.task, "test", card.shape_points, up, progress)


def score_shapes(
    test: ShapeSet,
    checkpoint: Checkpoint | str | PathLike[str],
    device: str = "auto",
    progress: Progress = silent,
) -> ShapeScores:
    """Classes are matched by name, and one that the checkpoint lacks counts as missed."""
    if not isinstance(checkpoint, Checkpoint):
        checkpoint = load_checkpoint(checkpoint)
    checkpoint.card.check_task(checkpoint.name, "parts" if test.categories else "shapes")
    card, labels = checkpoint.card, np.array([shape.label for shape in test.shapes])
    if not test.shapes:
        raise DanetError("There is no test shape to score.")
    if card.categories != test.categories:
        raise DanetError(f"{checkpoint.name} was trained on other categories than these.")
    with using(target := choose_device(device), progress):
        results = predict(checkpoint.network_on(target), card, test.shapes, progress)
        predictions = [logits.argmax(dim=-1).numpy() for logits in results]
    if test.categories:
        parts = list(test.categories.values())
        values = [
            part_miou(shape.parts, prediction, parts[shape.label])
            for shape, prediction in zip(test.shapes, predictions, strict=True)
            if shape.parts is not None
        ]
        return ShapeScores(list(test.categories), labels, np.array(values), of_parts=True)
    if len(merge_classes([card.classes, test.classes])) == len(card.classes) + len(test.classes):
        raise DanetError(f"{checkpoint.name} knows none of these shapes' classes.")
    right = card.classes.translate(np.array(predictions), test.classes) == labels
    return ShapeScores(test.classes.names, labels, right, of_parts=False)


def part_miou(truth: np.ndarray, prediction: np.ndarray, parts: Sequence[int]) -> float:
    """The usual protocol: a part that is neither in the truth nor predicted scores 1."""
    confusion = confusion_matrix(truth, prediction, max(parts) + 1)
    scores, predicted = Scores(confusion), confusion.sum(axis=0) > 0
    return float(np.where(scores.support > 0, scores.iou, ~predicted)[list(parts)].mean())


def thinned(shape: Shape, count: int, seed: int = 0) -> Shape:
    """`count` of its points, at random. With one seed, fewer points are a subset of more."""
    if count >= len(shape.points):
        return shape
    kept = random_points(len(shape.points), count, seed)
    return Shape(
        shape.points[kept], shape.label, None if shape.parts is None else shape.parts[kept]
    )


def scores_by_count(
    test: ShapeSet, checkpoint: Checkpoint, device: str = "auto", progress: Progress = silent
) -> dict[int, float]:
    """The overall score with ever fewer points a shape."""
    scores = {}
    for count, share in each_with_share(POINT_COUNTS, progress):
        shapes = [thinned(shape, count, seed) for seed, shape in enumerate(test.shapes)]
        scores[count] = score_shapes(
            replace(test, shapes=shapes), checkpoint, device, share
        ).overall
    return scores
