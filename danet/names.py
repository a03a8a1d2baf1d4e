"""Keeping apart columns, files and checkpoints that share a name."""

from collections.abc import Iterable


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
