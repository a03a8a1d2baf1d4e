"""A chart that is not yet made. Importing this loads no matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from danet.data.fields import Field

if TYPE_CHECKING:
    from .chart import Chart

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
LookUp = Callable[[str, str], Field]
"""Gives a field by its key and a checkpoint, or raises a DanetError that says why it cannot."""


@dataclass(frozen=True)
class ChartPlan:
    """Equal plans make equal charts, so nothing is redrawn in vain."""

    maker: Callable[..., "Chart"]
    arguments: tuple[Any, ...]

    def make(self) -> "Chart":
        return self.maker(*self.arguments)
