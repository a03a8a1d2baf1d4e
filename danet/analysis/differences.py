"""Per-point differences between results, and from the truth, as fields."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from danet.analysis.matching import counted_together, merge_classes, places_in, why_no_truth
from danet.data.classes import UNLABELLED, ClassList
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.models.result import Result

_QUIET, _FAINT, _BAD, _GOOD = "#b4bac4", "#6b7280", "#d55e00", "#0b84d8"
AGREEMENT = ClassList(("agree", "disagree"), (_QUIET, "#c2188b"))
ERRORS = ClassList(("right", "wrong"), (_QUIET, _BAD))
CHANGES = ClassList(("both right", "broken", "fixed", "both wrong"), (_QUIET, _BAD, _GOOD, _FAINT))


def differ(first: Result, second: Result) -> np.ndarray:
    """A mask of the points whose classes in the two do not count as the same."""
    ours, theirs = counted_together(first.classes, second.classes)
    classes = merge_classes([ours, theirs])
    return ours.translate(first.prediction, classes) != theirs.translate(second.prediction, classes)


def disagreement(results: Sequence[Result]) -> Field:
    """Where any two of the results give different classes."""
    differs = np.zeros(len(results[0].prediction), bool)
    for first, second in combinations(results, 2):
        differs |= differ(first, second)
    return Field("disagreement", differs.astype(np.int16), classes=AGREEMENT)


def errors(scan: Scan, result: Result) -> Field:
    """Where the result differs from the truth."""
    return _where_labelled(scan, Field("errors", _wrong(scan, result), classes=ERRORS))


def fixed_or_broken(scan: Scan, baseline: Result, result: Result) -> Field:
    """What `result` gets right that `baseline` gets wrong, and the reverse."""
    change = 2 * _wrong(scan, baseline) + _wrong(scan, result)
    return _where_labelled(scan, Field("fixed or broken", change, classes=CHANGES))


def attention_difference(baseline: Result, result: Result, stage: int = 1) -> Field:
    """`result` minus `baseline`, in the mean over channels: single channels do not correspond."""
    if not (baseline.has_attention and result.has_attention):
        raise DanetError("A checkpoint without IAM has no attention to compare.")
    if not 1 <= stage <= min(baseline.stage_count, result.stage_count):
        raise DanetError(f"The checkpoints do not both have an encoder stage {stage}.")
    return Field("attention difference", result.attention(stage) - baseline.attention(stage))


def _wrong(scan: Scan, result: Result) -> np.ndarray:
    if reason := why_no_truth(scan, result.classes):
        raise DanetError(f"{scan.name} {reason}.")
    predicted = places_in(result.classes, scan.classes)[result.prediction]
    return (predicted != scan.labels).astype(np.int16)


def _where_labelled(scan: Scan, field: Field) -> Field:
    field.values[scan.labels == UNLABELLED] = UNLABELLED
    return field
