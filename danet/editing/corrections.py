"""The labels that a user has set, apart from any prediction and from the scan's own."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from danet.analysis.matching import merge_classes
from danet.data.classes import UNLABELLED, ClassList
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.editing.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Change:
    """A step from one set of corrections to another. It holds only the points that differ."""

    title: str
    vocabulary: Vocabulary
    points: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    labels: np.ndarray = field(default_factory=lambda: np.empty(0, np.int16))
    revision: object = field(default_factory=object)


@dataclass(frozen=True, eq=False)
class Corrections:
    labels: np.ndarray  # (n,) int16: into the vocabulary's classes, or UNLABELLED where untouched
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    revision: object = field(default_factory=object)  # the same again after undoing a change

    @classmethod
    def none(cls, count: int = 0, vocabulary: Vocabulary | None = None) -> "Corrections":
        return cls(np.broadcast_to(np.int16(UNLABELLED), count), vocabulary or Vocabulary())

    @cached_property
    def points(self) -> np.ndarray:
        """The indices of the corrected points."""
        return np.flatnonzero(self.labels != UNLABELLED)

    @cached_property
    def _given(self) -> np.ndarray:
        return self.labels.take(self.points)

    @property
    def is_empty(self) -> bool:
        """Every correction and every renaming puts a class in the vocabulary."""
        return not self.vocabulary.classes

    def counts(self, classes: ClassList) -> np.ndarray:
        """How many points have been given each of `classes`, which must include the user's."""
        own = self.vocabulary.classes
        places = own.translate(np.arange(len(own)), classes)
        counts = np.bincount(self._given, minlength=len(own))
        return np.bincount(places, counts, len(classes)).astype(np.int64)

    def includes(self, other: "Corrections") -> bool:
        """Whether these hold every correction, class and renaming of `other`."""
        return self.vocabulary.includes(other.vocabulary) and bool(
            self._agrees_with(other, other.points).all()
        )

    def equals(self, other: "Corrections") -> bool:
        return self.includes(other) and other.includes(self)

    def _agrees_with(self, other: "Corrections", points: np.ndarray) -> np.ndarray:
        """For each of `points`, whether both give it a class, and of the same name."""
        classes = self.vocabulary.classes
        ours, theirs = (
            each.vocabulary.classes.translate(each.labels[points], classes)
            for each in (self, other)
        )
        return (ours == theirs) & (ours != UNLABELLED)

    def labelling(
        self, title: str, points: np.ndarray, labels: np.ndarray, classes: ClassList
    ) -> Change:
        """Give `points` their `labels` (or one for all) of `classes`. UNLABELLED erases."""
        vocabulary = self.vocabulary
        for label in np.flatnonzero(np.bincount(labels + 1)[1:]):
            vocabulary = vocabulary.with_class(classes.names[label], classes.colors[label])
        own = np.broadcast_to(classes.translate(labels, vocabulary.classes), len(points))
        differs = self.labels[points] != own
        return Change(title, vocabulary, points[differs].astype(np.int32), own[differs])

    def becoming(self, title: str, other: "Corrections") -> Change:
        points = np.flatnonzero(self.labels != other.labels).astype(np.int32)
        return Change(title, other.vocabulary, points, other.labels[points])

    def adding(self, title: str, other: "Corrections", base: "Corrections") -> Change:
        """Repeat here what led from `base` to `other`. It erases only what `base` held too."""
        points = np.flatnonzero(other.labels != base.labels)
        points = points[(other.labels[points] != UNLABELLED) | self._agrees_with(base, points)]
        vocabulary = self.vocabulary.with_changes(other.vocabulary, base.vocabulary)
        classes = vocabulary.taking_in(other.vocabulary)
        here = replace(self, vocabulary=vocabulary)
        return here.labelling(title, points, other.labels[points], classes)

    def after(self, change: Change) -> tuple["Corrections", Change]:
        """The changed corrections, and the change that leads back."""
        labels, points = self.labels.copy(), change.points
        back = Change(change.title, self.vocabulary, points, labels[points], self.revision)
        labels[points] = change.labels
        return Corrections(labels, change.vocabulary, change.revision), back

    def over(self, name: str, labels: np.ndarray | None, classes: ClassList) -> Field:
        """`labels` of `classes` as corrected, under the user's names and colours.

        Of the user's own classes, it lists those that have a point: scores go by the list.
        """
        if labels is not None and self.is_empty:
            return Field(name, labels, classes=classes)
        own, renamed = self.vocabulary.classes, self.vocabulary.applied_to(classes)
        given = np.flatnonzero(np.bincount(self._given))
        used = ClassList(tuple(own.names[i] for i in given), tuple(own.colors[i] for i in given))
        merged = merge_classes([renamed, used])
        if labels is None:
            values = np.full(len(self.labels), UNLABELLED, np.int16)
        elif merged.names[: len(renamed)] == renamed.names:
            values = labels.copy()
        else:
            values = renamed.translate(labels, merged)
        values[self.points] = own.translate(np.arange(len(own)), merged).take(self._given)
        return Field(name, values, classes=merged)

    def truth_of(self, scan: Scan) -> Field | None:
        """The scan's own labels as corrected. A prediction never counts as true."""
        if scan.labels is None and not len(self.points):
            return None
        return self.over("True class", scan.labels, scan.classes)
