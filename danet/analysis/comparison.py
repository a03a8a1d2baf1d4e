"""Several models' results on one scan, side by side. Class lists are matched by name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from danet.analysis.differences import differ, disagreement
from danet.analysis.matching import counted_together, merge_classes, why_no_truth
from danet.analysis.metrics import Scores, confusion_matrix, ratio
from danet.analysis.scorecard import (
    MEASURES,
    ClassRow,
    comparison_header,
    score,
    score_rows,
    share_rows,
)
from danet.analysis.tables import Cell, Percent, Size, Table, interleave, number
from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.models.card import Card
from danet.models.checkpoint_file import ModelSource, open_models
from danet.models.options import DEFAULTS, Options, ScanSource
from danet.models.result import Result
from danet.progress import Progress, each_with_share, silent


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's part in a comparison."""

    name: str
    result: Result
    card: Card | None

    @property
    def parameters(self) -> int | None:
        return Size(self.card.parameters) if self.card else None

    @property
    def attention(self) -> str | None:
        if self.result.trace is None:
            return None
        return "IAM" if self.result.has_attention else "no IAM"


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
        scorecards = (score(self.scan, entry.result, calibrate=False) for entry in self.entries)
        return [each.scores_in(self.classes) for each in scorecards]

    @cached_property
    def disagrees(self) -> np.ndarray:
        return disagreement([entry.result for entry in self.entries]).values.astype(bool)

    @property
    def agreement(self) -> float:
        """The share of points to which every model gives the same class."""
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

    @property
    def class_rows(self) -> dict[int, int]:
        """The class of each row of `table` that stands for one."""
        return {at: label for at, (label, _) in enumerate(self._rows) if label is not None}

    def table(self) -> Table:
        """Totals, classes and facts; a column for each entry and for each difference."""
        corner = "IoU %" if self.has_truth else "Points %"
        header = comparison_header(corner, [entry.name for entry in self.entries])
        return Table(header, [row for _, row in self._rows])

    @cached_property
    def _rows(self) -> list[ClassRow]:
        if self.has_truth:
            rows = score_rows(self.classes, self.scores)
        else:
            rows = share_rows(self.classes, self.class_values)
        facts: dict[str, Sequence[Cell]] = {
            "Agreement": [None, *map(Percent, self.agreement_matrix[0, 1:])],
            "Parameters": [entry.parameters for entry in self.entries],
            "Seconds": [entry.result.seconds for entry in self.entries],
            "Attention": [entry.attention for entry in self.entries],
        }
        if len(self.entries) == 1:
            del facts["Agreement"]
        return rows + [(None, interleave(title, cells)) for title, cells in facts.items()]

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
            strays = zip(self.classes.names, self.scores[index].strays.tolist(), strict=True)
            report["not_in_truth"] = {name: points for name, points in strays if points}
        if index:
            report["class_agreement"] = self.class_agreement(index).tolist()
        return report


def compare(
    scan: ScanSource,
    checkpoints: Iterable[ModelSource],
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
    **keywords: Any,
) -> Comparison:
    """Label `scan` with each checkpoint or other model. The keywords are those of `Options`."""
    models, options = open_models(checkpoints, "rooms"), replace(options, **keywords)
    scan = options.read(scan)
    if any(model.card for model in models):
        from danet.inference import warm_up  # which loads torch

        warm_up()  # or the first checkpoint's time would include loading the kernels
        options = replace(options, orientation=options.orient(scan))
    entries = []
    for model, share in each_with_share(models, progress):
        entries.append(Entry(model.name, model.predict(scan, options, share), model.card))
    return Comparison(scan, entries)
