"""Names to show: readable, and apart where columns, files or checkpoints share one."""

import re
from collections.abc import Iterable, Sequence


def readable(name: str) -> str:
    """A file's name as text to show or save. Bytes that are no UTF-8 read as Latin-1."""
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) & 0xFF), name)


def unique_names(names: Iterable[str], numbered: str = "{}_{}") -> list[str]:
    """`names`, with a number added to each that repeats an earlier one in any letter case."""
    taken: dict[str, str] = {}
    for name in names:
        free, number = name, 1
        while free.casefold() in taken:
            number += 1
            free = numbered.format(name, number)
        taken[free.casefold()] = free
    return list(taken.values())


def distinct(names: Sequence[str]) -> list[str]:
    """`names` with repeats numbered, as two runs often save under one file name."""
    return unique_names(names, "{} ({})")
