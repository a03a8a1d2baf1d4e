"""Where the network runs, and in what precision."""

import os
import shutil
from functools import cache
from importlib.util import find_spec

import numpy as np
import torch

from danet.errors import DanetError


def available_devices() -> list[str]:
    """The devices of this machine, fastest first."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    cuda = ["cuda"] if count == 1 else [f"cuda:{index}" for index in range(count)]
    return [*cuda, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]


def choose_device(name: str = "auto") -> torch.device:
    devices, name = available_devices(), name.lower()
    if name == "auto":
        return torch.device(devices[0])
    first_gpu = ["cuda", "cuda:0"] if devices[0].startswith("cuda") else []
    if name not in devices + first_gpu:
        raise DanetError(f"There is no device {name!r} here. Choose auto, {', '.join(devices)}.")
    return torch.device(name)


@cache
def runs_triton(device: torch.device) -> bool:
    """Triton needs a GPU with bfloat16, and the system's C compiler for its own launcher."""
    if device.type != "cuda" or torch.cuda.get_device_capability(device) < (8, 0):
        return False
    compilers = os.environ.get("CC", "gcc"), "clang"
    return find_spec("triton") is not None and any(map(shutil.which, compilers))


def upload(device: torch.device, *arrays: np.ndarray) -> list[torch.Tensor]:
    """The arrays as tensors. CUDA stages its own copy of each, so there is no need to wait."""
    return [torch.from_numpy(a).to(device, non_blocking=device.type == "cuda") for a in arrays]


def product_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies in it, else float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, product_dtype(device) == torch.bfloat16)
