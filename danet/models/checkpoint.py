"""A trained network with its card: one safetensors file."""

import copy
import zlib
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from danet.data.classes import ClassList
from danet.data.names import readable
from danet.errors import CheckpointError, FileError
from danet.io.targets import saving
from danet.models import room_inputs, shape_inputs
from danet.models.card import (
    DEFAULT_CHECKPOINT,
    Card,
    Task,
    checkpoint_path,
    read_card,
    read_metadata,
)
from danet.nn.classifier import Classifier
from danet.nn.layers import fuse_for_inference
from danet.nn.segmenter import Segmenter
from danet.runtime.devices import product_dtype

Network = Segmenter | Classifier


@dataclass(frozen=True, eq=False)
class Checkpoint:
    name: str
    card: Card = field(repr=False)
    network: Network = field(repr=False)  # on the CPU, in evaluation mode
    _copies: dict[torch.device, Network] = field(default_factory=dict, init=False, repr=False)

    @property
    def classes(self) -> ClassList:
        return self.card.classes

    def with_card(self, **changes: Any) -> "Checkpoint":
        return Checkpoint(self.name, self.card.updated(**changes), self.network)

    def network_on(self, device: torch.device, task: Task = "rooms") -> Network:
        """A copy for inference under `mixed_precision`. One for another `task` is refused."""
        self.card.check_task(self.name, task)
        if device not in self._copies:
            fuse_for_inference(network := copy.deepcopy(self.network).eval(), product_dtype(device))
            self._copies[device] = network.to(device)
        return self._copies[device]

    def save(self, path: str | PathLike[str]) -> None:
        count = sum(parameter.numel() for parameter in self.network.parameters())
        weights = {name: _compact(tensor) for name, tensor in self.network.state_dict().items()}
        metadata = self.card.updated(parameters=count).metadata()
        with saving(Path(path), "checkpoint") as draft:
            draft.write_bytes(save(weights, metadata | {"checksum": _checksum(weights)}))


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


def _compact(tensor: torch.Tensor) -> torch.Tensor:
    """A matrix as float16, if that loses nothing."""
    halves = tensor.ndim > 1 and tensor.half().to(tensor.dtype).equal(tensor)
    return (tensor.half() if halves else tensor).contiguous()


def build_network(card: Card) -> Network:
    """The network that `card` describes, untrained."""
    rooms = card.task == "rooms"
    inputs = (
        room_inputs.input_count(card.preprocessing) if rooms else shape_inputs.input_count(card)
    )
    kind = Classifier if card.task == "shapes" else Segmenter
    return kind(inputs, len(card.classes), card.architecture)


def load_checkpoint(
    name_or_path: str | PathLike[str] = DEFAULT_CHECKPOINT, task: Task | None = None
) -> Checkpoint:
    """A shipped checkpoint by name, or a file. Whatever is wrong raises a CheckpointError."""
    path = checkpoint_path(name_or_path)
    card = read_card(name_or_path, task)
    try:
        weights = load(path.read_bytes())
    except SafetensorError as error:
        raise CheckpointError(path, "its weights are damaged") from error
    if read_metadata(path).get("checksum") != _checksum(weights):
        raise CheckpointError(path, "its weights are damaged")
    misfit = CheckpointError(path, "its weights are of another architecture than its card states")
    # A card that overstates its sizes must not make us allocate them.
    stages = (card.architecture.stem, *card.architecture.stages)
    if sum(s.width**2 * s.basis * (s.depth + 1) for s in stages) > path.stat().st_size:
        raise misfit
    with torch.random.fork_rng(devices=[]):
        network = build_network(card)
    # The checksum is of the bytes, and not of the type that the header gives them.
    for name, own in network.state_dict().items():
        if name in weights and weights[name].dtype not in (own.dtype, torch.float16):
            raise CheckpointError(path, "its weights are damaged")
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise misfit from error
    return Checkpoint(readable(path.stem), card, network.eval())


def _checksum(weights: dict[str, torch.Tensor]) -> str:
    checksum = 0
    for name in sorted(weights):
        checksum = zlib.crc32(weights[name].flatten().view(torch.uint8).numpy().data, checksum)
    return f"{checksum:08x}"
