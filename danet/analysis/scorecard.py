"""A result's scores, with the classes that they are in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from danet.analysis.matching import merge_classes
from danet.analysis.metrics import Calibration, Scores, calibration, confusion_matrix
from danet.analysis.tables import (
    CHANGE,
    Cell,
    Percent,
    Size,
    Table,
    interleave,
    number,
    with_changes,
)
from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.models.result import Result

MEASURES = {
    "miou": "mIoU",
    "mean_accuracy": "Mean accuracy",
    "overall_accuracy": "Overall accuracy",
}
STRAYS = "Not in the truth"
"""The title over the classes that are predicted but have no true point, and so no IoU."""
_CHUNK = 1 << 16

ClassRow = tuple[int | None, list[Cell]]
"""A row of a table, after the class that it stands for, if any."""


@dataclass(frozen=True, eq=False)
class Scorecard:
    """How a model did on one scan, or on several together."""

    classes: ClassList
    scores: Scores
    calibration: Calibration

    def summary(self) -> dict[str, float]:
        means = {measure: getattr(self.scores, measure) for measure in MEASURES}
        return means | {"calibration_error": self.calibration.error}

    def scores_in(self, classes: ClassList) -> Scores:
        """The scores in the order of `classes`, which hold all of ours."""
        place = self.classes.translate(np.arange(len(self.classes)), classes)
        confusion = np.zeros((len(classes), len(classes)), np.int64)
        np.add.at(confusion, np.ix_(place, place), self.scores.confusion)
        return Scores(confusion)

    def as_json(self) -> dict[str, Any]:
        return {
            **{measure: number(value) for measure, value in self.summary().items()},
            "iou": dict(zip(self.classes.names, map(number, self.scores.iou), strict=True)),
            "labelled_points": int(self.scores.support.sum()),
        }

    def class_table(self) -> Table:
        scores = self.scores
        columns: tuple[Iterable[Cell], ...] = (
            self.classes.names,
            map(Percent, scores.iou),
            map(Percent, scores.accuracy),
            scores.support.tolist(),
            scores.confusion.sum(axis=0).tolist(),
        )
        header = "Class", "IoU %", "Accuracy %", "Points", "Predicted"
        return Table(header, list(zip(*columns, strict=True)))


def summary_table(title: str, scorecards: Mapping[str, Scorecard]) -> Table:
    """The means in rows, and a column under each of the scorecards' titles."""
    columns = (map(Percent, each.summary().values()) for each in scorecards.values())
    rows = zip([*MEASURES.values(), "Calibration error"], *columns, strict=True)
    return Table((title, *scorecards), list(rows))


def comparison_table(scorecards: Mapping[str, Scorecard]) -> Table:
    """The means and each class's IoU under each title, with differences from the first."""
    classes = merge_classes(each.classes for each in scorecards.values())
    rows = score_rows(classes, [each.scores_in(classes) for each in scorecards.values()])
    return Table(comparison_header("IoU %", list(scorecards)), [cells for _, cells in rows])


def comparison_header(corner: str, names: Sequence[str]) -> list[str]:
    return [str(title) for title in interleave(corner, names, [CHANGE] * len(names))]


def score_rows(classes: ClassList, scores: Sequence[Scores]) -> list[ClassRow]:
    """The means, the true classes' IoU, and the points that other classes took."""
    rows: list[ClassRow] = [
        (None, with_changes(title, [getattr(each, measure) for each in scores]))
        for measure, title in MEASURES.items()
    ]
    rows += share_rows(classes, np.array([each.iou for each in scores]))
    if (strays := np.array([each.strays for each in scores])).any():
        rows.append((None, interleave(STRAYS, ["points"] * len(scores))))
        rows += [
            (label, interleave(classes.names[label], list(map(Size, strays[:, label]))))
            for label in np.argsort(-strays.max(axis=0), kind="stable").tolist()
            if strays[:, label].any()
        ]
    return rows


def share_rows(classes: ClassList, shares: np.ndarray) -> list[ClassRow]:
    """A row for each class for which any of the (models, classes) `shares` is a number."""
    return [
        (label, with_changes(classes.names[label], shares[:, label].tolist()))
        for label in np.flatnonzero(~np.isnan(shares).all(axis=0)).tolist()
    ]


def score(
    scan: Scan, result: Result, kept: np.ndarray | slice = np.s_[:], *, calibrate: bool = True
) -> Scorecard:
    """Score the `kept` points. The calibration is empty without `calibrate`, or confidence.

    A predicted class that the truth's list lacks counts as the class that it falls under. A true
    class that the model lacks counts as missed.
    """
    assert scan.labels is not None
    classes, places = _scored_classes(result.classes, scan.classes)
    truth = scan.classes.translate(scan.labels[kept], classes)
    prediction = places[result.prediction[kept]]
    scores = Scores(confusion_matrix(truth, prediction, len(classes)))
    if result.confidence is None or not calibrate:
        return Scorecard(classes, scores, calibration(truth[:0], prediction[:0], np.empty(0)))
    points, confidence = np.arange(len(scan))[kept], result.confidence[kept].copy()
    summed = np.flatnonzero(((np.bincount(places) > 1) & result.has_probabilities)[prediction])
    for start in range(0, len(summed), _CHUNK):
        some = summed[start : start + _CHUNK]
        confidence[some] = _confidence(result.probabilities(points[some]), places, prediction[some])
    return Scorecard(classes, scores, calibration(truth, prediction, confidence))


def calibration_of(
    probabilities: np.ndarray, classes: ClassList, labels: np.ndarray, true_classes: ClassList
) -> Calibration:
    """As `score` finds it, from (points, `classes`) probabilities and those points' true labels."""
    scored, places = _scored_classes(classes, true_classes)
    prediction = places[probabilities.argmax(axis=1)]
    confidence = _confidence(probabilities, places, prediction)
    return calibration(true_classes.translate(labels, scored), prediction, confidence)


def pool(scorecards: Sequence[Scorecard]) -> Scorecard:
    """The scores of all the scorecards' points together."""
    classes = merge_classes(each.classes for each in scorecards)
    return Scorecard(
        classes,
        reduce(add, (each.scores_in(classes) for each in scorecards)),
        reduce(add, (each.calibration for each in scorecards)),
    )


def _scored_classes(predicted: ClassList, true: ClassList) -> tuple[ClassList, np.ndarray]:
    """The classes that scores are given in, and each predicted class's place among them."""
    counted = predicted.counted_in(true)
    classes = merge_classes([counted, true])
    return classes, counted.translate(np.arange(len(counted)), classes)


def _confidence(chances: np.ndarray, places: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """The summed probability of the classes that count as the predicted one."""
    return chances.sum(axis=1, where=places == prediction[:, None]).clip(max=1)
