"""The devices of this machine, who may use one, and in what precision."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from threading import RLock

import numpy as np
import torch

from danet.errors import DanetError, OutOfMemoryError, is_out_of_memory
from danet.progress import Progress, silent

_Gpu = tuple[str, int]  # "cuda" and "cuda:0" are the same

_locks: dict[_Gpu, RLock] = {}
_triton_failed: set[_Gpu] = set()
_CANCEL_EVERY = 0.05  # seconds


def available_devices() -> list[str]:
    """The devices of this machine, fastest first. A GPU among them may yet fail its trial."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    cuda = ["cuda"] if count == 1 else [f"cuda:{index}" for index in range(count)]
    return [*cuda, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]


@contextmanager
def using(device: torch.device, progress: Progress = silent) -> Iterator[None]:
    """Around all work on a device. A GPU has one user at a time, since two can abort the process.

    The wait is reported to `progress`, and so can be cancelled. Running out of memory, however
    the device says so, leaves the block as an OutOfMemoryError.
    """
    lock = RLock() if device.type == "cpu" else _locks.setdefault(gpu_key(device), RLock())
    while not lock.acquire(timeout=_CANCEL_EVERY):
        progress(0.0, f"Waiting for {device}")
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, DanetError) or not is_out_of_memory(error):
            raise
        if device.type == "cpu" or isinstance(error, MemoryError) or "CPUAllocator" in str(error):
            raise OutOfMemoryError("This computer has too little free memory for this.") from None
        raise OutOfMemoryError(f"{device} has too little free memory. Use the CPU.") from None
    finally:
        lock.release()


def runs_triton(device: torch.device) -> bool:
    return _suits_triton(device) and gpu_key(device) not in _triton_failed


def disable_triton(device: torch.device) -> None:
    _triton_failed.add(gpu_key(device))


@cache
def _suits_triton(device: torch.device) -> bool:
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


def gpu_key(device: torch.device) -> _Gpu:
    return device.type, device.index or 0


def _after_fork() -> None:
    """The child has lost torch's threads, which OpenMP would wait for, and its hold on a GPU."""
    torch.set_num_threads(1)
    _locks.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
