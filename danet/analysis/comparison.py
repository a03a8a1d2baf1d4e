"""Several checkpoints' results on one scan, side by side. Class lists are matched by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

import danet
from danet.analysis.differences import differ, disagreement
from danet.analysis.matching import counted_together, distinct, merge_classes, why_no_truth
from danet.analysis.metrics import Scores, confusion_matrix, ratio
from danet.analysis.scorecard import MEASURES
from danet.analysis.tables import CHANGE, Cell, Change, Percent, Size, Table, number
from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.progress import Progress, part, silent

if TYPE_CHECKING:
    from danet.geometry.orientation import Orientation
    from danet.models.card import Card
    from danet.models.checkpoint import Checkpoint
    from danet.models.segmentation import Segmentation

STRAYS = "Not in the truth"
"""The title over the classes that are predicted but have no true point, and so no IoU."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One checkpoint's part in a comparison."""

    name: str
    result: "Segmentation"
    card: "Card | None"  # None if the checkpoint's file has gone since it was run

    @property
    def parameters(self) -> int | None:
        return Size(self.card.parameters) if self.card else None


@dataclass(frozen=True, eq=False)
class Comparison:
    """The first entry is the baseline, from which differences are taken."""

    scan: Scan
    entries: Sequence[Entry]

    @cached_property
    def classes(self) -> ClassList:
        lists = [entry.result.classes for entry in self.entries]
        return merge_classes([*lists, self.scan.classes] if self.has_truth else lists)

    @cached_property
    def has_truth(self) -> bool:
        return not all(why_no_truth(self.scan, entry.result.classes) for entry in self.entries)

    @cached_property
    def notes(self) -> list[str]:
        """What makes the scores unfair."""
        cards = {e.name: e.card for e in self.entries if e.card and self.has_truth}
        records = {name: card.training_on(self.scan) for name, card in cards.items()}
        return [f"{name}: {record.remark}" for name, record in records.items() if record]

    @cached_property
    def basis(self) -> list[str]:
        """Sentences on what the table counts, where that is not every point in its own class."""
        sentences = []
        if self.has_truth and (labelled := self.scores[0].support.sum()) < len(self.scan):
            sentences.append(f"{labelled:,} of {len(self.scan):,} points have a true label.")
        broader = {
            counted.casefold()
            for entry, classes in zip(self.entries, self._counted, strict=True)
            for name, counted in zip(entry.result.classes.names, classes.names, strict=True)
            if name != counted
        }
        if broader:
            sentences.append(f"Finer classes count as {' or '.join(sorted(broader))} here.")
        return sentences

    @cached_property
    def truth(self) -> np.ndarray:
        assert self.scan.labels is not None
        return self.scan.classes.translate(self.scan.labels, self.classes)

    @cached_property
    def predictions(self) -> list[np.ndarray]:
        """Each entry's, as the truth counts it or, without truth, as the other entries do."""
        return [
            counted.translate(entry.result.prediction, self.classes)
            for entry, counted in zip(self.entries, self._counted, strict=True)
        ]

    @cached_property
    def _counted(self) -> list[ClassList]:
        own = [entry.result.classes for entry in self.entries]
        others = [self.scan.classes] if self.has_truth else own
        return [classes.counted_in(*others) for classes in own]

    @cached_property
    def scores(self) -> list[Scores]:
        """Each entry's, against the truth."""
        size = len(self.classes)
        return [Scores(confusion_matrix(self.truth, each, size)) for each in self.predictions]

    @cached_property
    def disagrees(self) -> np.ndarray:
        return disagreement([entry.result for entry in self.entries]).values.astype(bool)

    @property
    def agreement(self) -> float:
        """The share of points to which every checkpoint gives the same class."""
        return np.count_nonzero(~self.disagrees) / len(self.scan)

    @cached_property
    def agreement_matrix(self) -> np.ndarray:
        """The agreement of each pair of entries."""
        matrix = np.eye(len(self.entries))
        for i, j in combinations(range(len(self.entries)), 2):
            matrix[i, j] = matrix[j, i] = np.count_nonzero(~self.differ(i, j)) / len(self.scan)
        return matrix

    def differ(self, first: int, second: int) -> np.ndarray:
        """A mask of the points on which those two entries disagree."""
        return differ(self.entries[first].result, self.entries[second].result)

    def class_agreement(self, other: int) -> np.ndarray:
        """Points by the baseline's class (rows) and entry `other`'s class (columns)."""
        first, second = self.entries[0].result, self.entries[other].result
        ours, theirs = counted_together(first.classes, second.classes)
        return confusion_matrix(
            ours.translate(first.prediction, self.classes),
            theirs.translate(second.prediction, self.classes),
            len(self.classes),
        )

    def points_of_class(self, label: int) -> np.ndarray:
        """A class's true points or, if it has none, the compared ones that any entry gives it."""
        if self.is_true(label):
            return self.truth == label
        given = np.logical_or.reduce([prediction == label for prediction in self.predictions])
        return given & (self.truth >= 0) if self.has_truth else given

    def is_true(self, label: int) -> bool:
        """Whether any point truly is of that class."""
        return self.has_truth and bool(self.scores[0].support[label])

    @cached_property
    def class_values(self) -> np.ndarray:
        """Entries by classes: IoU with the truth or, without truth, the share of the points."""
        if self.has_truth:
            return np.array([scores.iou for scores in self.scores])
        counts = np.array([np.bincount(p, minlength=len(self.classes)) for p in self.predictions])
        return ratio(counts, np.where(counts.any(axis=0), len(self.scan), 0))

    @cached_property
    def stray_points(self) -> np.ndarray:
        """Entries by classes: the labelled points given to a class that the truth does not hold."""
        if not self.has_truth:
            return np.zeros((len(self.entries), len(self.classes)), np.int64)
        return np.array([s.confusion.sum(axis=0) * (s.support == 0) for s in self.scores])

    @property
    def class_rows(self) -> dict[int, int]:
        """The class of each row of `table` that stands for one."""
        return {at: label for at, (label, _) in enumerate(self._rows) if label is not None}

    def table(self) -> Table:
        """Totals, classes and facts; a column for each entry and for each difference."""
        header = _interleave(
            "IoU %" if self.has_truth else "Points %",
            [entry.name for entry in self.entries],
            [CHANGE] * len(self.entries),
        )
        return Table([str(title) for title in header], [row for _, row in self._rows])

    @cached_property
    def _rows(self) -> list[tuple[int | None, list[Cell]]]:
        names, values, strays = self.classes.names, self.class_values, self.stray_points
        rows: list[tuple[int | None, list[Cell]]] = [
            (None, _with_changes(title, [getattr(scores, measure) for scores in self.scores]))
            for measure, title in MEASURES.items()
            if self.has_truth
        ]
        rows += [
            (label, _with_changes(names[label], values[:, label].tolist()))
            for label in np.flatnonzero(~np.isnan(values[0])).tolist()
        ]
        if strays.any():
            rows.append((None, _interleave(STRAYS, ["points"] * len(self.entries))))
            rows += [
                (label, _interleave(names[label], list(map(Size, strays[:, label]))))
                for label in np.argsort(-strays.max(axis=0), kind="stable").tolist()
                if strays[:, label].any()
            ]
        facts: dict[str, Sequence[Cell]] = {
            "Agreement": [None, *map(Percent, self.agreement_matrix[0, 1:])],
            "Parameters": [entry.parameters for entry in self.entries],
            "Seconds": [float(entry.result.seconds) for entry in self.entries],
            "Attention": ["IAM" if e.result.has_attention else "no IAM" for e in self.entries],
        }
        if len(self.entries) == 1:
            del facts["Agreement"]
        return rows + [(None, _interleave(title, cells)) for title, cells in facts.items()]

    def agreement_table(self) -> Table:
        names = [entry.name for entry in self.entries]
        rows = zip(names, self.agreement_matrix, strict=True)
        return Table(("Agreement %", *names), [(name, *map(Percent, row)) for name, row in rows])

    def as_json(self) -> dict[str, Any]:
        return {
            "scan": str(self.scan.path or self.scan.name),
            "points": len(self.scan),
            "agreement": self.agreement,
            "agreement_matrix": self.agreement_matrix.tolist(),
            "checkpoints": [self._entry_json(i) for i in range(len(self.entries))],
            "classes": list(self.classes.names),
            "notes": self.notes,
        }

    def _entry_json(self, index: int) -> dict[str, Any]:
        entry = self.entries[index]
        report: dict[str, Any] = {
            "name": entry.name,
            "parameters": entry.parameters,
            "seconds": entry.result.seconds,
            "has_attention": entry.result.has_attention,
        }
        if self.has_truth:
            report |= {key: number(getattr(self.scores[index], key)) for key in MEASURES}
        values = map(number, self.class_values[index])
        report["iou" if self.has_truth else "shares"] = dict(
            zip(self.classes.names, values, strict=True)
        )
        if self.has_truth:
            strays = zip(self.classes.names, self.stray_points[index].tolist(), strict=True)
            report["not_in_truth"] = {name: points for name, points in strays if points}
        if index:
            report["class_agreement"] = self.class_agreement(index).tolist()
        return report


def compare(
    scan: Scan,
    checkpoints: Sequence["Checkpoint"],
    *,
    device: str = "auto",
    orientation: "Orientation | None" = None,
    thorough: bool = False,
    even_if_no_room: bool = False,
    progress: Progress = silent,
) -> Comparison:
    """Segment `scan` with each checkpoint."""
    from danet.geometry.orientation import find_orientation
    from danet.inference import warm_up

    warm_up()  # or the first checkpoint's time would include loading the kernels
    orientation = orientation or find_orientation(scan)
    entries = []
    names = distinct([checkpoint.name for checkpoint in checkpoints])
    for i, (name, checkpoint) in enumerate(zip(names, checkpoints, strict=True)):
        result = danet.segment(
            scan,
            checkpoint,
            device=device,
            orientation=orientation,
            thorough=thorough,
            even_if_no_room=even_if_no_room,
            progress=part(progress, i / len(names), (i + 1) / len(names)),
        )
        entries.append(Entry(name, result, checkpoint.card))
    return Comparison(scan, entries)


def _with_changes(title: str, shares: list[float]) -> list[Cell]:
    changes = [Change(share - shares[0]) for share in shares]
    return _interleave(title, [Percent(share) for share in shares], changes)


def _interleave(title: str, cells: Sequence[Cell], changes: Sequence[Cell] = ()) -> list[Cell]:
    """The title and the baseline's cell, then each other cell followed by its change."""
    pairs = zip_longest(cells[1:], changes[1:])
    return [title, cells[0], *(cell for pair in pairs for cell in pair)]
