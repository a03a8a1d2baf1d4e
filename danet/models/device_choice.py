"""Choosing a device. A GPU must get a small run of the whole network right before it is used."""

import logging
import os
from functools import cache

import numpy as np
import torch

from danet.errors import DanetError, OutOfMemoryError, is_out_of_memory
from danet.geometry.backend import geometry_on
from danet.models.card import DEFAULT_CHECKPOINT, checkpoint_path, read_card
from danet.models.networks import inference_copy, read_network, run_network
from danet.models.room_inputs import prepare, thin
from danet.runtime.devices import (
    available_devices,
    disable_triton,
    gpu_key,
    runs_triton,
    using,
)

_POINTS = 3000
_TOLERANCE = 0.1  # of the scores' norm; bfloat16 alone moves them by about a hundredth

_faults: dict[tuple[str, int], str | None] = {}  # of the GPUs that were tried
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_faults.clear)


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` is the first device that works. Why it passes over a GPU is logged as a warning."""
    devices, name = available_devices(), str(name).lower()
    if name == "auto":
        device, faults = automatic_device()
        if faults:
            _warn_once(f"{' '.join(faults.values())} Using {device} instead.")
        return device
    first_gpu = ["cuda", "cuda:0"] if devices[0].startswith("cuda") else []
    if name not in devices + first_gpu:
        raise DanetError(f"There is no device {name!r} here. Choose auto, {', '.join(devices)}.")
    if fault := fault_of(torch.device(name)):
        raise DanetError(f"{fault} Use the CPU.")
    return torch.device(name)


def automatic_device() -> tuple[torch.device, dict[str, str]]:
    """The fastest device that works, and the fault of each GPU that was passed over for it."""
    faults = {}
    for name in available_devices():
        if (fault := fault_of(torch.device(name))) is None:
            break
        faults[name] = fault
    return torch.device(name), faults


def fault_of(device: torch.device) -> str | None:
    """A sentence on why `device` cannot be used, or None. The first call tries a small run."""
    if device.type == "cpu":
        return None
    if (gpu := gpu_key(device)) not in _faults:
        try:
            _try_out(device)
            _faults[gpu] = None
        except OutOfMemoryError:  # which may pass, so it is not remembered
            return f"{device} cannot be used: it has too little free memory."
        except Exception as error:
            _faults[gpu] = f"{device} cannot be used: {_first_line(error)}."
    return _faults[gpu]


def _try_out(device: torch.device) -> None:
    with using(device):
        try:
            check_against_cpu(device)
        except Exception as error:
            if is_out_of_memory(error) or not runs_triton(device):
                raise
            disable_triton(device)
            check_against_cpu(device)
            _warn_once(
                f"{device} runs more slowly, as Triton failed on it: {_first_line(error)}. "
                "Triton needs Python's headers (python3-dev) and a cache that it can write to."
            )


def check_against_cpu(device: torch.device) -> None:
    """Raises whatever the device does, or a DanetError if its scores are not the CPU's."""
    scores = trial_scores(device)
    expected = trial_scores(torch.device("cpu"))
    if not np.linalg.norm(scores - expected) <= _TOLERANCE * np.linalg.norm(expected):
        raise DanetError("its results differ from the CPU's")


def trial_scores(device: torch.device) -> np.ndarray:
    """The class scores (voxels, classes) of a floor's corner between two walls."""
    random = np.random.default_rng(0)
    positions = 1.5 * random.random((_POINTS, 3), np.float32)
    positions[np.arange(_POINTS), np.arange(_POINTS) % 3] = 0
    colors = random.integers(100, 160, positions.shape, np.uint8)
    card = read_card(DEFAULT_CHECKPOINT)
    settings, geometry = card.preprocessing, geometry_on(device)
    sample = prepare(thin(positions, colors, settings, geometry)[0], settings, geometry)
    network = inference_copy(read_network(checkpoint_path(DEFAULT_CHECKPOINT), card), device)
    scores = run_network(network, sample.inputs, sample.pyramid)
    return scores.float().cpu().numpy()[sample.order.argsort()]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
