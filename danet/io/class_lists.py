"""What the numbers in a label field stand for: the published lists, and users' own."""

import colorsys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES, UNLABELLED, UNLABELLED_NAME, ClassList
from danet.data.scan import are_labels
from danet.errors import DanetError, FileError
from danet.io import nyu_ids
from danet.io.class_file import read_class_file

MAX_CLASSES = 4096
_NO_BYTE = 255  # the usual "no label" among bytes
_NO_CLASS = ("", "-", "n/a", UNLABELLED_NAME, "unlabeled", "unannotated", "ignore")
_USUAL_COLORS = dict(zip(INDOOR_CLASSES.names, INDOOR_CLASSES.colors, strict=True))


@dataclass(frozen=True)
class Numbering:
    """The class of each number. Unless listed, NaN, 255 and negative numbers have none."""

    name: str
    classes: ClassList
    places: tuple[tuple[int, int], ...]  # a number, and its place in `classes` or UNLABELLED
    unscored: tuple[int, ...] = ()  # numbers that are too vague to be the truth
    complete: bool = True  # whether a number that it lacks shows that a field is not of this list

    def __post_init__(self) -> None:
        if not self.places or not all(-1 <= at < len(self.classes) for _, at in self.places):
            raise ValueError("each number must stand for one of the classes")

    @classmethod
    def of(
        cls, name: str, names: Mapping[int, str], colors: Mapping[int, str] | None = None
    ) -> "Numbering":
        """From each number's name. Numbers that share a name, in any letter case, are one class."""
        written = {number: " ".join(names[number].split()) for number in sorted(names)}
        named = {number: text for number, text in written.items() if is_class(text)}
        spelling: dict[str, str] = {}
        for text in named.values():
            spelling.setdefault(text.casefold(), text)
        if not 0 < len(spelling) <= MAX_CLASSES:
            raise DanetError(f"a class list needs 1 to {MAX_CLASSES} names, not {len(spelling)}")
        own = {written[number].casefold(): color for number, color in (colors or {}).items()}
        shades = (own.get(key) or color_of(key, at) for at, key in enumerate(spelling))
        place = {key: at for at, key in enumerate(spelling)}
        places = ((n, place.get(text.casefold(), UNLABELLED)) for n, text in written.items())
        return cls(name, ClassList(tuple(spelling.values()), tuple(shades)), tuple(places))

    @property
    def names(self) -> dict[int, str]:
        """Each number's class as a true label; empty where it has none."""
        names = (*self.classes.names, "")
        return {n: "" if n in self.unscored else names[at] for n, at in self.places}

    def truth(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`values` as true labels into `classes`, and the numbers among them that it lacks."""
        return self._looked_up(values, self.unscored)

    def predictions(self, values: np.ndarray) -> np.ndarray:
        """`values` as another method's labels into `classes`."""
        labels, lacking = self._looked_up(values, ())
        if len(lacking) and (self.complete or (labels == UNLABELLED).all()):
            raise DanetError(f"the class list {self.name} lacks {some_of(lacking)}")
        return labels

    def _looked_up(
        self, values: np.ndarray, dropped: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        numbers, places = np.array(sorted(self.places)).T
        places = np.where(np.isin(numbers, dropped), UNLABELLED, places).astype(np.int16)
        # The usual case, in which a search would take longer than reading the file did.
        as_they_are = np.array_equal(numbers, places) and np.array_equal(
            places, range(len(self.classes))
        )
        if as_they_are and len(values) and are_labels(values, self.classes):
            return values.astype(np.int16), np.zeros(0)
        at = numbers.searchsorted(values).clip(max=len(numbers) - 1)
        listed = numbers[at] == values
        others = np.unique(values[~listed])
        lacking = others[(others >= 0) & (others != _NO_BYTE)]
        return np.where(listed, places[at], np.int16(UNLABELLED)), lacking


ClassListSource = Numbering | str | PathLike[str] | Sequence[str] | Mapping[int, str]


def is_class(name: str) -> bool:
    return name.strip().casefold() not in _NO_CLASS


def color_of(name: str, place: int) -> str:
    """An indoor class's usual colour, or else a hue. Steps of the golden ratio keep those apart."""
    hue = bytes(map(round, colorsys.hsv_to_rgb(place * 0.618 % 1, 0.65, 220)))
    return _USUAL_COLORS.get(name.casefold(), f"#{hue.hex()}")


def some_of(numbers: np.ndarray) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return ", ".join(f"{number:.10g}" for number in numbers[:5].tolist()) + more


def _of_nyu(name: str, ids: Mapping[int, int]) -> dict[str, Numbering]:
    """The list whose numbers stand for those NYU ids: in our classes, and in its own."""
    rows = {number: nyu_ids.IDS[nyu_id] for number, nyu_id in ids.items()}
    ours = Numbering.of(name, {n: row.classes[0] if row.classes else "" for n, row in rows.items()})
    # Where ids 41 to 47 are not split from it, "other prop" holds screens, plants and lamps.
    vague = tuple(n for n, i in ids.items() if i in (*nyu_ids.NOT_SCORED, nyu_ids.OTHER_PROP))
    own = Numbering.of(f"{name}-original", {number: row.name for number, row in rows.items()})
    return {name: replace(ours, unscored=vague), own.name: own}


PUBLISHED = {
    "s3dis": Numbering.of("s3dis", dict(enumerate(S3DIS_CLASSES.names))),
    **_of_nyu("scannet20", dict(enumerate(nyu_ids.SCANNET20))),
    **_of_nyu("nyu40", {i: i for i in range(41)}),
}
SCANNET20_BY_NYU_ID = _of_nyu("scannet20", {i: i * (i in nyu_ids.SCANNET20) for i in range(41)})
"""The same twenty classes, as ScanNet's own files number them."""


def read_class_list(source: ClassListSource) -> Numbering:
    """A published list by name, a file, names in order from 0, or names by number."""
    if isinstance(source, Numbering):
        return source
    if isinstance(source, Mapping):
        return replace(Numbering.of("given", source), complete=False)
    if not isinstance(source, str | PathLike):
        return Numbering.of("given", dict(enumerate(source)))
    if isinstance(source, str) and source.casefold() in PUBLISHED:
        return PUBLISHED[source.casefold()]
    path = Path(source)
    try:
        listed = read_class_file(path)
        numbering = Numbering.of(path.name, listed.names, listed.colors)
    except OSError as error:
        cause = f"{error.strerror}; the published class lists are {', '.join(PUBLISHED)}"
        raise FileError(path, cause) from error
    except DanetError as error:
        raise FileError(path, str(error)) from error
    return replace(numbering, complete=not listed.is_numbered)
