"""An unfinished run on disk, from which it goes on."""

from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from danet.errors import CheckpointError
from danet.io.targets import saving
from danet.models.card import read_metadata

_FORMAT_VERSION = "1"
Optimizers = list[torch.optim.Optimizer]
Weights = dict[str, torch.Tensor]
_BEST = "best:"


class Position(BaseModel):
    seconds: float = 0.0
    history: list[tuple[float, float]] = []  # each step's loss and accuracy
    least_loss: float | None = None  # on held-out data
    best_step: int | None = None

    @property
    def step(self) -> int:
        return len(self.history)


def save_run(
    path: Path,
    identity: str,
    network: nn.Module,
    optimizers: Optimizers,
    position: Position,
    best: Weights,
) -> None:
    tensors = network.state_dict() | {_BEST + name: value for name, value in best.items()}
    for number, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
    metadata = {
        "danet_snapshot": _FORMAT_VERSION,
        "identity": identity,
        "position": position.model_dump_json(),
    }
    with saving(path, "training run") as draft:
        draft.write_bytes(save({k: v.cpu().contiguous() for k, v in tensors.items()}, metadata))


def load_run(
    path: Path, identity: str, network: nn.Module, optimizers: Optimizers
) -> tuple[Position, Weights]:
    """Restores `network` and `optimizers`. Returns where the run stood, and its best weights."""
    try:
        metadata = read_metadata(path)
    except CheckpointError as error:
        cause = "this unfinished run is damaged or unreadable; delete it to start anew"
        raise CheckpointError(path, cause) from error
    if (metadata.get("danet_snapshot"), metadata.get("identity")) != (_FORMAT_VERSION, identity):
        cause = "it is an unfinished run with other scans or settings; delete it to start anew"
        raise CheckpointError(path, cause)
    try:
        tensors = load(path.read_bytes())
        position = Position.model_validate_json(metadata["position"])
    except (SafetensorError, ValidationError) as error:
        raise CheckpointError(path, "it is damaged; delete it to start anew") from error
    best = {k.removeprefix(_BEST): tensors.pop(k) for k in list(tensors) if k.startswith(_BEST)}
    network.load_state_dict({name: value for name, value in tensors.items() if "/" not in name})
    saved = [optimizer.state_dict() for optimizer in optimizers]
    for key, value in tensors.items():
        if "/" in key:
            number, index, name = key.split("/")
            saved[int(number)]["state"].setdefault(int(index), {})[name] = value
    for optimizer, state in zip(optimizers, saved, strict=True):
        optimizer.load_state_dict(state)
    return position, best
