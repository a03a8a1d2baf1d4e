"""NYU Depth v2 views: scans that stand upright on their floor, with class ids in a field `nyu`.

Ids 1 to 40 are the usual NYU40. 41 to 47 are split from its three classes of other things.
"""

from dataclasses import replace

import numpy as np

from danet.data.classes import INDOOR_CLASSES, UNLABELLED
from danet.data.scan import Scan, is_whole
from danet.errors import ScanError
from danet.training.label_sets import LabelSets, Meaning

FIELD = "nyu"

_BY_ID = {
    1: "wall column beam", 2: "floor", 3: "cabinet", 4: "bed", 5: "chair", 6: "sofa", 7: "table",
    8: "door", 9: "window", 10: "bookcase", 11: "picture", 12: "cabinet", 13: "window",
    14: "table", 15: "bookcase", 16: "curtain", 17: "cabinet",
    18: "bed sofa chair clutter",  # pillow
    19: "clutter wall cabinet door outside",  # mirror
    20: "floor", 21: "clutter", 22: "ceiling beam",
    23: "bookcase clutter",  # books
    24: "appliance", 25: "screen", 26: "clutter", 27: "clutter", 28: "curtain", 29: "clutter",
    30: "board", 31: "clutter", 32: "cabinet", 33: "toilet", 34: "sink", 35: "lamp",
    36: "bathtub", 37: "clutter",
    38: "clutter wall beam column window door cabinet appliance bookcase bed stairs pipe outside",
    39: "clutter table chair sofa bookcase cabinet bed appliance",
    40: "clutter", 41: "column", 42: "pipe", 43: "stairs", 44: "screen", 45: "plant",
    46: "appliance", 47: "lamp",
}  # fmt: skip
_NOT_SCORED = [18, 19, 23, 38, 39]

MEANINGS: list[Meaning] = [(), *(tuple(names.split()) for names in _BY_ID.values())]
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
    classes[_NOT_SCORED] = UNLABELLED
    return replace(view, labels=classes[ids_of(view)], classes=INDOOR_CLASSES)
