"""The classes that a user has added, renamed or recoloured."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from danet.data.classes import UNLABELLED_NAME, ClassList
from danet.errors import DanetError

MAX_NAME = 60  # characters
NO_CLASSES = ClassList((), ())
_GREY = "#8c8c8c"


@dataclass(frozen=True)
class Vocabulary:
    """Corrections index `classes`, so it only grows. Two that share a name have been merged."""

    classes: ClassList = NO_CLASSES
    renames: tuple[tuple[str, str], ...] = ()  # from a file's or checkpoint's name, case-folded

    def applied_to(self, classes: ClassList) -> ClassList:
        """A file's or checkpoint's `classes` under the user's names and colours."""
        renames = dict(self.renames)
        names = tuple(renames.get(name.casefold(), name) for name in classes.names)
        own = dict(zip(map(str.casefold, self.classes.names), self.classes.colors, strict=True))
        colors = map(own.get, map(str.casefold, names), classes.colors)
        return ClassList(names, tuple(map(str, colors)))

    def includes(self, other: "Vocabulary") -> bool:
        """Whether it has every class, colour and renaming of `other`."""
        return set(other._entries) <= set(self._entries) and set(other.renames) <= set(self.renames)

    def with_changes(self, other: "Vocabulary", base: "Vocabulary") -> "Vocabulary":
        """With the classes that `other` has added, renamed or recoloured since it was `base`."""
        changed = self
        for source, name in other.renames:
            if (source, name) not in base.renames:
                (color,) = other.applied_to(ClassList((source,), (_GREY,))).colors
                changed = changed.restyled(dict(changed.renames).get(source, source), name, color)
        theirs = zip(other._entries, changed.taking_in(other).names, strict=True)
        for entry, name in theirs:
            if entry not in base._entries:
                changed = changed.restyled(name, name, entry[1])
        return changed

    def taking_in(self, other: "Vocabulary") -> ClassList:
        """The classes of `other`, under the new names that only this one has given."""
        renames = tuple(pair for pair in self.renames if pair not in other.renames)
        return replace(self, renames=renames).applied_to(other.classes)

    @property
    def _entries(self) -> list[tuple[str, str]]:
        return list(zip(self.classes.names, self.classes.colors, strict=True))

    def with_class(self, name: str, color: str) -> "Vocabulary":
        """With that class, unless it has one of that name."""
        if name.casefold() in map(str.casefold, self.classes.names):
            return self
        classes = ClassList((*self.classes.names, name), (*self.classes.colors, color))
        return replace(self, classes=classes)

    def restyled(self, old: str, name: str, color: str) -> "Vocabulary":
        """With the class `old` under another name or colour. A name that is taken merges two."""
        own, key = self.with_class(old, color)._entries, old.casefold()
        entries = [
            (name, color) if entry[0].casefold() in (key, name.casefold()) else entry
            for entry in own
        ]
        renames = {source: name if to.casefold() == key else to for source, to in self.renames}
        if name != old:
            renames.setdefault(key, name)
        names, colors = zip(*entries, strict=True)
        return Vocabulary(ClassList(names, colors), tuple(renames.items()))


def class_name(text: str) -> str:
    """`text` as a class's name, or a DanetError that says why it cannot be one."""
    name = " ".join(text.split())
    if not name:
        raise DanetError("A class needs a name.")
    if len(name) > MAX_NAME or not name.isprintable():
        raise DanetError(f"A name has at most {MAX_NAME} characters, all printable.")
    if name.casefold() == UNLABELLED_NAME:
        raise DanetError("That is what points without a class are called.")
    return name


def unused_color(classes: ClassList) -> str:
    """The colour of a coarse grid that is least like those of `classes` and the backgrounds."""
    used = (*classes.colors, "#ffffff", "#000000", _GREY)
    taken = np.array([list(bytes.fromhex(color[1:])) for color in used])
    grid = np.array(list(product((30, 95, 160, 225), repeat=3)))
    distances = np.square(grid[:, None] - taken) @ (3, 4, 2)
    return "#" + bytes(grid[distances.min(axis=1).argmax()].tolist()).hex()
