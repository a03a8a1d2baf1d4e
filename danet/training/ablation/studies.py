"""What each study varies, and what it found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import nan
from statistics import fmean, stdev
from typing import Any

from danet.analysis.tables import Cell, Percent, Table


class Study(StrEnum):
    MODULES = "modules"
    REDUCTION = "reduction"
    POINTS = "points"


def _switches(density: bool, iam: bool) -> dict[str, Any]:
    return {"use_density": density, "use_iam": iam}


# Changes to the recipe's architecture, by the name of the variant.
VARIANTS: dict[Study, dict[str, dict[str, Any]]] = {
    Study.MODULES: {
        "Neither": _switches(density=False, iam=False),
        "Density only": _switches(density=True, iam=False),
        "IAM only": _switches(density=False, iam=True),
        "Both": _switches(density=True, iam=True),
    },
    Study.REDUCTION: {f"r = {r}": {"use_iam": True, "reduction": r} for r in (2, 4, 8, 16)},
    Study.POINTS: {"With density": {"use_density": True}, "Without": {"use_density": False}},
}
TITLES = {Study.MODULES: "Modules", Study.REDUCTION: "IAM's reduction", Study.POINTS: "Network"}


@dataclass(frozen=True, eq=False)
class Findings:
    """`scores[variant][condition]` holds a score, from 0 to 1, for each seed."""

    study: Study
    measure: str
    scores: Mapping[str, Mapping[str, Sequence[float]]]

    def table(self) -> Table:
        rows: list[tuple[Cell, ...]] = [
            (variant, condition, *map(Percent, (fmean(seeds), _deviation(seeds), *seeds)))
            for variant, conditions in self.scores.items()
            for condition, seeds in conditions.items()
        ]
        seeds = (f"Run {number}" for number in range(1, len(rows[0]) - 3))
        return Table(
            (TITLES[self.study], "Tested on", f"Mean {self.measure} %", "SD", *seeds), rows
        )


def _deviation(scores: Sequence[float]) -> float:
    return stdev(scores) if len(scores) > 1 else nan
