"""Scores of a prediction against the truth. Both kinds add up, so a set is scored as one cloud."""

from dataclasses import dataclass

import numpy as np

CONFIDENCE_BINS = 15
_CHUNK = 1 << 18


def pair_codes(first: np.ndarray, second: np.ndarray, second_count: int) -> np.ndarray:
    """Each point's cell in a row-major table of `first` by `second`; -1 if either is negative."""
    codes = first.astype(np.int32) * second_count + second
    codes[(first < 0) | (second < 0)] = -1
    return codes


def count_codes(codes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How many points lie in each cell of a table of that shape; code -1 is left out."""
    counts = np.zeros(int(np.prod(shape)) + 1, np.int64)
    # bincount widens its whole input first, and holds the interpreter's lock for a pass over it.
    for start in range(0, len(codes), _CHUNK):
        counts += np.bincount(codes[start : start + _CHUNK] + 1, minlength=len(counts))
    return counts[1:].reshape(shape)


def confusion_matrix(truth: np.ndarray, prediction: np.ndarray, class_count: int) -> np.ndarray:
    """Points by true class (rows) and predicted class (columns), without the unlabelled ones."""
    return count_codes(pair_codes(truth, prediction, class_count), (class_count, class_count))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and NaN where `whole` is 0."""
    return part / np.where(whole > 0, whole, np.nan)


@dataclass(frozen=True, eq=False)
class Scores:
    """Shares from 0 to 1. A class that the truth does not hold is NaN and in no mean."""

    confusion: np.ndarray

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(self.confusion + other.confusion)

    @property
    def support(self) -> np.ndarray:
        """The number of points that truly are of each class."""
        return self.confusion.sum(axis=1)

    @property
    def strays(self) -> np.ndarray:
        """The number of points given to each class that the truth does not hold."""
        return self.confusion.sum(axis=0) * (self.support == 0)

    @property
    def iou(self) -> np.ndarray:
        hits = self.confusion.diagonal()
        union = self.support + self.confusion.sum(axis=0) - hits
        return ratio(hits, np.where(self.support > 0, union, 0))

    @property
    def accuracy(self) -> np.ndarray:
        return ratio(self.confusion.diagonal(), self.support)

    @property
    def miou(self) -> float:
        return self._mean_over_held(self.iou)

    @property
    def mean_accuracy(self) -> float:
        return self._mean_over_held(self.accuracy)

    @property
    def overall_accuracy(self) -> float:
        return float(ratio(self.confusion.trace(), self.confusion.sum()))

    def _mean_over_held(self, per_class: np.ndarray) -> float:
        return float(ratio(np.nansum(per_class), (self.support > 0).sum()))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Totals over equal bins of confidence: points, their confidence, and the right ones."""

    points: np.ndarray
    confidence: np.ndarray
    correct: np.ndarray

    def __add__(self, other: "Calibration") -> "Calibration":
        return Calibration(
            self.points + other.points,
            self.confidence + other.confidence,
            self.correct + other.correct,
        )

    @property
    def error(self) -> float:
        """Expected calibration error: the bins' gaps between confidence and accuracy, by weight."""
        return float(ratio(np.abs(self.confidence - self.correct).sum(), self.points.sum()))


def calibration(truth: np.ndarray, prediction: np.ndarray, confidence: np.ndarray) -> Calibration:
    """How well `confidence` foretells that `prediction` is right, over the labelled points."""
    labelled = truth >= 0
    confidence, correct = confidence[labelled], (truth == prediction)[labelled]
    bins = np.minimum((confidence * CONFIDENCE_BINS).astype(np.intp), CONFIDENCE_BINS - 1)
    return Calibration(
        *(np.bincount(bins, weights, CONFIDENCE_BINS) for weights in (None, confidence, correct))
    )
