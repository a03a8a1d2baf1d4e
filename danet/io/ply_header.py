"""A PLY header: the elements that the body holds, and the comments."""

import re
from dataclasses import dataclass, field
from typing import BinaryIO
from urllib.parse import unquote

import numpy as np

from danet.data.names import unique_names
from danet.errors import DanetError

STANDARD_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
_TYPES = STANDARD_TYPES | {"bool": "u1", "half": "f2"}
_TYPES |= {np.dtype(code).name: code for code in (*_TYPES.values(), "i8", "u8")}
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_MAX_HEADER = 1 << 20


@dataclass(frozen=True)
class Property:
    name: str
    dtype: np.dtype
    length: np.dtype | None = None  # of a list: the type of the count that comes before its values


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)

    @property
    def rows(self) -> str:
        """What a message calls them."""
        return "points" if self.name == "vertex" else f"{self.name} rows"


@dataclass(frozen=True)
class Header:
    is_text: bool
    elements: list[Element]
    comments: list[str]


def read_header(file: BinaryIO) -> Header:
    """Leaves `file` at the body."""
    opening = file.read(_MAX_HEADER)
    if not opening.startswith(b"ply"):
        raise DanetError("it is not a PLY file: it does not start with “ply”")
    if not (end := re.search(rb"\nend_header[ \t\r]*(\n|\Z)", opening)):
        raise DanetError("its PLY header is cut off or damaged")
    file.seek(end.end())
    order, comments = "", []
    elements: list[Element] = []
    for raw in opening[: end.start()].split(b"\n")[1:]:
        line = raw.strip().decode(errors="replace")
        match line.split():
            case [] | ["obj_info", *_]:
                pass
            case ["comment", *_]:
                comments.append(line.removeprefix("comment").strip())
            case ["format", name, _] if name in _ORDERS and not order:
                order = _ORDERS[name]
            case ["element", name, count] if order and re.fullmatch("[0-9]{1,18}", count):
                elements.append(Element(name, int(count)))
            case ["property", *words] if elements and (found := _property(words, order)):
                elements[-1].properties.append(found)
            case [word, *_] if not elements and word not in ("format", "element", "property"):
                comments.append(line)  # as early Blender wrote its credit
            case _:
                raise DanetError(f"its PLY header has a line that is not PLY: {line[:80]!r}")
    for element in elements:
        names = unique_names(unquote(each.name) for each in element.properties)
        pairs = zip(names, element.properties, strict=True)
        element.properties[:] = [Property(name, each.dtype, each.length) for name, each in pairs]
    return Header(order == "=", elements, comments)


def _property(words: list[str], order: str) -> Property | None:
    match words:
        case ["list", length, kind, name] if {length, kind} <= _TYPES.keys():
            dtype, counter = (np.dtype(order + _TYPES[word]) for word in (kind, length))
            return None if counter.kind == "f" else Property(name, dtype, counter)
        case [kind, first, *more] if kind in _TYPES:
            return Property(" ".join([first, *more]), np.dtype(order + _TYPES[kind]))
    return None
