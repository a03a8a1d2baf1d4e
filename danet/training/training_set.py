"""What a task gives the trainer. Rooms, shapes and parts differ in this alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from torch import nn

from danet.models.card import Card
from danet.models.checkpoint import Checkpoint
from danet.progress import Progress
from danet.training.loop import Batches, Objective, Validator, point_objective

Test = Callable[[Checkpoint, str, Progress], dict[str, float]]
"""Scores a finished checkpoint, on a device."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    card: Card
    batches: Batches
    checksum: int  # of the data, so that a run never goes on with other data
    objective: Objective = point_objective
    validator: Validator | None = None
    calibrate: Callable[[nn.Module], float] | None = None  # gives the temperature
    tests: Mapping[str, Test] = field(default_factory=dict)
    data_sets: tuple[str, ...] = ()  # the public ones that it holds, all for research only
