"""Labels that stand for any of several classes, as S3DIS's clutter may be a screen."""

from collections.abc import Sequence

import numpy as np

from danet.data.classes import FALLS_UNDER, UNLABELLED, ClassList

Meaning = tuple[str, ...]
"""The classes that a label's points may be of. The first is the one that they count as."""


def meanings_of(classes: ClassList, stated: ClassList | None = None) -> list[Meaning]:
    """Each class, with the finer ones that a labeller who had the list `stated` would call so."""
    told_apart = {name.casefold() for name in (stated or classes).names}
    finer = {name: broader for name, broader in FALLS_UNDER.items() if name not in told_apart}
    return [
        (name, *(fine for fine, broader in finer.items() if broader == name.casefold()))
        for name in classes.names
    ]


class LabelSets:
    """Numbers the sets of a network's classes. Class i alone is set i."""

    def __init__(self, classes: ClassList) -> None:
        self.classes = classes
        self._sets: list[tuple[int, ...]] = [(i,) for i in range(len(classes))]

    def numbers(self, meanings: Sequence[Meaning]) -> np.ndarray:
        """Each meaning's set, followed by UNLABELLED, so that labels can index the result."""
        index = {name.casefold(): i for i, name in enumerate(self.classes.names)}
        numbers = []
        for meaning in meanings:
            names = [name.casefold() for name in meaning]
            if names and names[0] not in index:
                names[0] = FALLS_UNDER.get(names[0], names[0])
            members = tuple(dict.fromkeys(index[name] for name in names if name in index))
            if members and members not in self._sets:
                self._sets.append(members)
            numbers.append(self._sets.index(members) if members else UNLABELLED)
        return np.array([*numbers, UNLABELLED], np.int16)

    @property
    def names(self) -> list[str]:
        """The class that each set counts as."""
        return [self.classes.names[members[0]] for members in self._sets]

    @property
    def table(self) -> np.ndarray:
        """(classes, sets): 2 for the class that a set counts as, 1 for its others, else 0."""
        table = np.zeros((len(self.classes), len(self._sets)), np.uint8)
        for number, members in enumerate(self._sets):
            table[members, number] = 1
            table[members[0], number] = 2
        return table
