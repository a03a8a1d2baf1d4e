"""Matching class lists by name.

A prediction is set against the truth, or against another, under `ClassList.counted_in`.
"""

from collections.abc import Iterable

import numpy as np

from danet.data.classes import ClassList
from danet.data.scan import Scan


def merge_classes(lists: Iterable[ClassList]) -> ClassList:
    """Every class of every list once, in the place and colour of its first appearance."""
    merged: dict[str, tuple[str, str]] = {}
    for classes in lists:
        for name, color in zip(classes.names, classes.colors, strict=True):
            merged.setdefault(name.casefold(), (name, color))
    names, colors = zip(*merged.values(), strict=True)
    return ClassList(names, colors)


def places_in(predicted: ClassList, true: ClassList) -> np.ndarray:
    """The true class that each predicted class counts as, or UNLABELLED if there is none."""
    return predicted.counted_in(true).translate(np.arange(len(predicted)), true)


def counted_together(first: ClassList, second: ClassList) -> tuple[ClassList, ClassList]:
    """Two checkpoints' classes, of which neither is the truth: each as the other counts it."""
    return first.counted_in(second), second.counted_in(first)


def why_no_truth(scan: Scan, classes: ClassList | None = None) -> str | None:
    """Why predictions in `classes` cannot be scored on `scan`, or None if they can."""
    if scan.labels is None or scan.labels.max(initial=-1) < 0:
        return "has no true labels"
    if classes is not None and places_in(classes, scan.classes).max() < 0:
        return "has labels from a class list that shares no name with the predicted classes"
    return None
