"""The network that a card describes: building it, its weights as bytes, and running it."""

import copy
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from danet.errors import CheckpointError
from danet.geometry.pyramid import Pyramid
from danet.models import room_inputs, shape_inputs
from danet.models.card import Card, read_metadata
from danet.nn.classifier import Classifier
from danet.nn.graph import Graph
from danet.nn.layers import fuse_for_inference
from danet.nn.segmenter import Segmenter
from danet.runtime.devices import mixed_precision, product_dtype, upload

Network = Segmenter | Classifier


def build_network(card: Card) -> Network:
    """The network that `card` describes, untrained."""
    rooms = card.task == "rooms"
    inputs = (
        room_inputs.input_count(card.preprocessing) if rooms else shape_inputs.input_count(card)
    )
    kind = Classifier if card.task == "shapes" else Segmenter
    return kind(inputs, len(card.classes), card.architecture)


def inference_copy(network: Network, device: torch.device) -> Network:
    fuse_for_inference(network := copy.deepcopy(network).eval(), product_dtype(device))
    return network.to(device)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def run_network(
    network: nn.Module,
    inputs: np.ndarray,
    pyramid: Pyramid,
    *records: Any,
    mean_attention: bool = False,
) -> torch.Tensor:
    """The logits, on the network's device. `records` are the lists that its `forward` fills."""
    device = device_of(network)
    with torch.inference_mode(), mixed_precision(device):
        return network(*upload(device, inputs), Graph(pyramid, device, mean_attention), *records)


def to_bytes(network: Network, card: Card) -> bytes:
    """The whole checkpoint file."""
    count = sum(parameter.numel() for parameter in network.parameters())
    weights = {name: _compact(tensor) for name, tensor in network.state_dict().items()}
    metadata = card.updated(parameters=count).metadata()
    return save(weights, metadata | {"checksum": _checksum(weights)})


def read_network(path: Path, card: Card) -> Network:
    """On the CPU, in evaluation mode. Whatever is wrong raises a CheckpointError."""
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
    return network.eval()


def _compact(tensor: torch.Tensor) -> torch.Tensor:
    """A matrix as float16, if that loses nothing."""
    halves = tensor.ndim > 1 and tensor.half().to(tensor.dtype).equal(tensor)
    return (tensor.half() if halves else tensor).contiguous()


def _checksum(weights: dict[str, torch.Tensor]) -> str:
    checksum = 0
    for name in sorted(weights):
        checksum = zlib.crc32(weights[name].flatten().view(torch.uint8).numpy().data, checksum)
    return f"{checksum:08x}"
