"""The group that the network pooled around the picked point."""

import math
from typing import TYPE_CHECKING, NamedTuple

from danet.data.fields import Field

from .scale import Scale
from .snapshot import State

if TYPE_CHECKING:
    from danet.models.trace import Neighbourhood

NEIGHBOUR_COLORS = {"weight": "DAConv weight", "attention": "Local attention"}


class Neighbours(NamedTuple):
    group: "Neighbourhood"
    values: Field  # one for each neighbour
    scale: Scale

    @property
    def radius(self) -> float:
        return math.dist(self.group.centre, self.group.positions[-1])


def neighbours_of(state: State, checkpoint: str) -> Neighbours | None:
    """None without a picked point, a result, or the attention that is asked for."""
    result = state.results.get(checkpoint)
    if state.picked is None or state.neighbours not in NEIGHBOUR_COLORS:
        return None
    if not (result and result.trace and result.trace.has_neighbourhoods):
        return None
    stage = min(state.stage, result.stage_count)
    group = result.neighbourhood(state.picked, stage)
    values = group.weight if state.neighbours == "weight" else group.local_attention
    if values is None:
        return None
    low, high = float(values.min()), float(values.max())
    name = f"{NEIGHBOUR_COLORS[state.neighbours]}, stage {stage}"
    return Neighbours(
        group, Field(name, values), Scale(low, max(high, low + 1e-6), False, "viridis")
    )
