"""NYU's class ids, which ScanNet uses too, and which of our classes each may be.

Ids 1 to 40 are the usual NYU40. 41 to 47 are split from its three classes of other things.
"""

from typing import NamedTuple


class NyuClass(NamedTuple):
    name: str
    classes: tuple[str, ...]  # the first is the one that it counts as


_BY_ID = {
    0: ("unlabelled", ""), 1: ("wall", "wall column beam"), 2: ("floor", "floor"),
    3: ("cabinet", "cabinet"), 4: ("bed", "bed"), 5: ("chair", "chair"), 6: ("sofa", "sofa"),
    7: ("table", "table"), 8: ("door", "door"), 9: ("window", "window"),
    10: ("bookshelf", "bookcase"), 11: ("picture", "picture"), 12: ("counter", "cabinet"),
    13: ("blinds", "window"), 14: ("desk", "table"), 15: ("shelves", "bookcase"),
    16: ("curtain", "curtain"), 17: ("dresser", "cabinet"),
    18: ("pillow", "bed sofa chair clutter"), 19: ("mirror", "clutter wall cabinet door outside"),
    20: ("floor mat", "floor"), 21: ("clothes", "clutter"), 22: ("ceiling", "ceiling beam"),
    23: ("books", "bookcase clutter"), 24: ("refrigerator", "appliance"),
    25: ("television", "screen"), 26: ("paper", "clutter"), 27: ("towel", "clutter"),
    28: ("shower curtain", "curtain"), 29: ("box", "clutter"), 30: ("whiteboard", "board"),
    31: ("person", "clutter"), 32: ("night stand", "cabinet"), 33: ("toilet", "toilet"),
    34: ("sink", "sink"), 35: ("lamp", "lamp"), 36: ("bathtub", "bathtub"), 37: ("bag", "clutter"),
    38: (
        "otherstructure",
        "clutter wall beam column window door cabinet appliance bookcase bed stairs pipe outside",
    ),
    39: ("otherfurniture", "clutter table chair sofa bookcase cabinet bed appliance"),
    40: ("otherprop", "clutter"), 41: ("column", "column"), 42: ("pipe", "pipe"),
    43: ("stairs", "stairs"), 44: ("monitor", "screen"), 45: ("plant", "plant"),
    46: ("kitchen appliance", "appliance"), 47: ("light", "lamp"),
}  # fmt: skip
IDS = [NyuClass(name, tuple(classes.split())) for name, classes in _BY_ID.values()]
NOT_SCORED = (18, 19, 23, 38, 39)
OTHER_PROP = 40
SCANNET20 = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 24, 28, 33, 34, 36, 39)
"""The ids of ScanNet's benchmark, in the order in which prepared copies number them from 0."""
