"""NYU Depth v2 views: scans that stand upright on their floor, with class ids in a field `nyu`."""

from dataclasses import replace

import numpy as np

from danet.data.classes import INDOOR_CLASSES, UNLABELLED
from danet.data.scan import Scan, is_whole
from danet.errors import ScanError
from danet.io.nyu_ids import IDS, NOT_SCORED
from danet.training.label_sets import LabelSets, Meaning

FIELD = "nyu"

MEANINGS: list[Meaning] = [each.classes for each in IDS]
"""By id."""


def ids_of(view: Scan) -> np.ndarray:
    """Each point's id, with UNLABELLED for 0."""
    ids = view.fields[FIELD]
    if not (is_whole(ids) and 0 <= ids.min() <= ids.max() < len(MEANINGS)):
        cause = f"its field {FIELD} must hold whole numbers from 0 to {len(MEANINGS) - 1}"
        raise ScanError(view.path or view.name, cause)
    return np.where(ids == 0, UNLABELLED, ids.astype(np.int16))


def with_truth(view: Scan) -> Scan:
    """`view` with the labels on which it is scored."""
    classes = LabelSets(INDOOR_CLASSES).numbers([meaning[:1] for meaning in MEANINGS])
    classes[list(NOT_SCORED)] = UNLABELLED
    return replace(view, labels=classes[ids_of(view)], classes=INDOOR_CLASSES)
