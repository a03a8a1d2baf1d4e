"""A segmentation's scores, with the classes that they are in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from danet.analysis.matching import merge_classes
from danet.analysis.metrics import Calibration, Scores, calibration, confusion_matrix
from danet.analysis.tables import Cell, Percent, Table, number
from danet.data.classes import ClassList
from danet.data.scan import Scan

if TYPE_CHECKING:
    from danet.models.segmentation import Segmentation

MEASURES = {
    "miou": "mIoU",
    "mean_accuracy": "Mean accuracy",
    "overall_accuracy": "Overall accuracy",
}
_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Scorecard:
    """How a checkpoint did on one scan, or on several together."""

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


def summary_table(title: str, cards: Mapping[str, Scorecard]) -> Table:
    """The means in rows, and a column under each of the cards' titles."""
    columns = (map(Percent, card.summary().values()) for card in cards.values())
    rows = zip([*MEASURES.values(), "Calibration error"], *columns, strict=True)
    return Table((title, *cards), list(rows))


def score(scan: Scan, result: "Segmentation", kept: np.ndarray | slice = np.s_[:]) -> Scorecard:
    """Score the `kept` points.

    A predicted class that the truth's list lacks counts as the class that it falls under. A true
    class that the checkpoint lacks counts as missed.
    """
    assert scan.labels is not None
    classes, places = _scored_classes(result.classes, scan.classes)
    truth = scan.classes.translate(scan.labels[kept], classes)
    prediction, confidence = places[result.prediction[kept]], result.confidence[kept].copy()
    points = np.arange(len(scan))[kept]
    summed = np.flatnonzero((np.bincount(places) > 1)[prediction])
    for start in range(0, len(summed), _CHUNK):
        some = summed[start : start + _CHUNK]
        confidence[some] = _confidence(result.probabilities(points[some]), places, prediction[some])
    return Scorecard(
        classes,
        Scores(confusion_matrix(truth, prediction, len(classes))),
        calibration(truth, prediction, confidence),
    )


def calibration_of(
    probabilities: np.ndarray, classes: ClassList, labels: np.ndarray, true_classes: ClassList
) -> Calibration:
    """As `score` finds it, from (points, `classes`) probabilities and those points' true labels."""
    scored, places = _scored_classes(classes, true_classes)
    prediction = places[probabilities.argmax(axis=1)]
    confidence = _confidence(probabilities, places, prediction)
    return calibration(true_classes.translate(labels, scored), prediction, confidence)


def pool(cards: Sequence[Scorecard]) -> Scorecard:
    """The scores of all the cards' points together."""
    classes = merge_classes(card.classes for card in cards)
    return Scorecard(
        classes,
        reduce(add, (card.scores_in(classes) for card in cards)),
        reduce(add, (card.calibration for card in cards)),
    )


def _scored_classes(predicted: ClassList, true: ClassList) -> tuple[ClassList, np.ndarray]:
    """The classes that scores are given in, and each predicted class's place among them."""
    counted = predicted.counted_in(true)
    classes = merge_classes([counted, true])
    return classes, counted.translate(np.arange(len(counted)), classes)


def _confidence(chances: np.ndarray, places: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """The summed probability of the classes that count as the predicted one."""
    return chances.sum(axis=1, where=places == prediction[:, None]).clip(max=1)
