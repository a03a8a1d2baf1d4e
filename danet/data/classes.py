"""Named, coloured classes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

UNLABELLED = -1
UNLABELLED_NAME = "unlabelled"
"""What points without a class are called, and so the one name that no class may have."""


@dataclass(frozen=True)
class ClassList:
    """Class `i` is called `names[i]` and drawn in `colors[i]` (`#rrggbb`)."""

    names: tuple[str, ...]
    colors: tuple[str, ...]

    def __post_init__(self) -> None:
        colored = all(re.fullmatch("#[0-9a-fA-F]{6}", color) for color in self.colors)
        if not colored or len(self.colors) != len(self.names):
            raise ValueError("each class needs a name, and a colour that reads #rrggbb")

    def __len__(self) -> int:
        return len(self.names)

    def translate(self, labels: np.ndarray, target: "ClassList") -> np.ndarray:
        """Our `labels` as indices into `target`, matched by name; the rest become UNLABELLED."""
        index = {name.casefold(): i for i, name in enumerate(target.names)}
        # The extra last entry is where UNLABELLED, as an index, lands.
        table = [index.get(name.casefold(), UNLABELLED) for name in self.names] + [UNLABELLED]
        return np.array(table, np.int16)[labels]

    def counted_in(self, *others: "ClassList") -> "ClassList":
        """Our classes in their order, under the names that they count as beside `others`.

        Where a list lacks one of ours but has the class that it falls under, ours takes that
        class's name and colour. So a name may repeat.
        """
        entries = list(zip(self.names, self.colors, strict=True))
        for other in others:
            own = {e[0].casefold(): e for e in zip(other.names, other.colors, strict=True)}
            for place, (name, _) in enumerate(entries):
                if name.casefold() not in own and (broader := FALLS_UNDER.get(name.casefold())):
                    entries[place] = own.get(broader, entries[place])
        return ClassList(tuple(name for name, _ in entries), tuple(color for _, color in entries))


# Chosen to stay apart under each kind of colour blindness, on white and on black.
_S3DIS = {
    "ceiling": "#b6d3ff",
    "floor": "#89644c",
    "wall": "#d2cbbe",
    "beam": "#ffd712",
    "column": "#683185",
    "window": "#00a3ff",
    "door": "#e68800",
    "table": "#009482",
    "chair": "#d60600",
    "sofa": "#cf91b8",
    "bookcase": "#3248f0",
    "board": "#5cf28c",
    "clutter": "#4f565c",
}
S3DIS_CLASSES = ClassList(tuple(_S3DIS), tuple(_S3DIS.values()))

# Each with its colour and the S3DIS class that it falls under. So many colours cannot all be far
# apart, so those of classes that touch in a room are the farthest.
_BEYOND_S3DIS = {
    "cabinet": ("#9c9c66", "bookcase"),
    "bed": ("#ae3690", "clutter"),
    "curtain": ("#7e66cc", "clutter"),
    "picture": ("#7e1e2a", "clutter"),
    "screen": ("#2a1e6c", "clutter"),
    "lamp": ("#c6fc7e", "clutter"),
    "appliance": ("#7e84ae", "clutter"),
    "toilet": ("#06729c", "clutter"),
    "sink": ("#fcba54", "clutter"),
    "bathtub": ("#aeaed8", "clutter"),
    "plant": ("#0c6c00", "clutter"),
    "stairs": ("#b478d8", "clutter"),
    "pipe": ("#4e2406", "clutter"),
    "outside": ("#90a296", "clutter"),
}
INDOOR_CLASSES = ClassList(
    (*_S3DIS, *_BEYOND_S3DIS), (*_S3DIS.values(), *(color for color, _ in _BEYOND_S3DIS.values()))
)
FALLS_UNDER = {name: broader for name, (_, broader) in _BEYOND_S3DIS.items()}
"""By name: what a class is called in a list that lacks it."""

GROUPS = {
    "Structure": ("ceiling", "floor", "wall", "beam", "column", "stairs"),
    "Openings": ("window", "door"),
    "Furniture": ("table", "chair", "sofa", "bookcase", "cabinet", "bed"),
    "Fittings": (
        *("board", "curtain", "picture", "screen", "lamp", "plant"),
        *("appliance", "toilet", "sink", "bathtub", "pipe"),
    ),
}
"""The names under each heading of a legend."""
OTHER_GROUP = "Other"


def grouped(names: Iterable[str]) -> dict[str, list[str]]:
    """The `names` under each heading that has any, in the order of GROUPS and then their own."""
    heading = {name: group for group, members in GROUPS.items() for name in members}
    groups: dict[str, list[str]] = {group: [] for group in (*GROUPS, OTHER_GROUP)}
    for name in names:
        groups[heading.get(name.casefold(), OTHER_GROUP)].append(name)
    return {group: members for group, members in groups.items() if members}
