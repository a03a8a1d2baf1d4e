"""A trained network with its card: one safetensors file."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from torch import nn

from danet.data.classes import ClassList
from danet.data.names import readable
from danet.data.scan import Scan
from danet.errors import FileError
from danet.io.targets import saving
from danet.models.card import DEFAULT_CHECKPOINT, Card, Task, checkpoint_path, read_card
from danet.models.device_choice import choose_device
from danet.models.model import Model
from danet.models.networks import Network, inference_copy, read_network, to_bytes
from danet.models.options import DEFAULTS, Options
from danet.models.result import Result
from danet.models.rooms import label_room
from danet.models.shapes import label_shape
from danet.progress import Progress, silent
from danet.runtime.devices import using

_RUNNERS = {"rooms": label_room, "shapes": label_shape, "parts": label_shape}


@dataclass(frozen=True, eq=False)
class Checkpoint(Model):
    card: Card = field(repr=False)
    network: Network = field(repr=False)  # on the CPU, in evaluation mode
    _copies: dict[torch.device, Network] = field(default_factory=dict, init=False, repr=False)

    @property
    def classes(self) -> ClassList:
        return self.card.classes

    def predict(
        self, scan: Scan, options: Options = DEFAULTS, progress: Progress = silent
    ) -> Result:
        with using(device := choose_device(options.device), progress):
            return _RUNNERS[self.task](self.network_on(device), self.card, scan, options, progress)

    def with_card(self, **changes: Any) -> "Checkpoint":
        return replace(self, card=self.card.updated(**changes))

    def network_on(self, device: torch.device) -> Network:
        """A copy for inference under `mixed_precision`."""
        if device not in self._copies:
            self._copies[device] = inference_copy(self.network, device)
        return self._copies[device]

    def save(self, path: str | PathLike[str]) -> None:
        with saving(Path(path), "checkpoint") as draft:
            draft.write_bytes(to_bytes(self.network, self.card))


class UnsavedCheckpoint(FileError):
    """Training has ended, but its file cannot be written. `checkpoint` can be saved elsewhere."""

    def __init__(self, error: FileError, checkpoint: Checkpoint) -> None:
        super().__init__(error.path, error.cause)
        self.checkpoint = checkpoint


def round_matrices(network: nn.Module) -> None:
    """To float16, which halves the file, and is finer than the bfloat16 that they multiply in."""
    for parameter in network.parameters():
        if parameter.ndim > 1:
            parameter.detach().copy_(parameter.detach().half())


def load_checkpoint(
    name_or_path: str | PathLike[str] = DEFAULT_CHECKPOINT, task: Task | None = None
) -> Checkpoint:
    """A shipped checkpoint by name, or a file. Whatever is wrong raises a CheckpointError."""
    path = checkpoint_path(name_or_path)
    card = read_card(name_or_path, task)
    return Checkpoint(readable(path.stem), card, read_network(path, card))
