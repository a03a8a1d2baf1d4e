"""Where the network runs, who may use that device, and in what precision."""

import logging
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
_faults: dict[_Gpu, str | None] = {}  # of those that were tried
_triton_failed: set[_Gpu] = set()
_CANCEL_EVERY = 0.05  # seconds


def available_devices() -> list[str]:
    """The devices of this machine, fastest first. A GPU among them may yet fail its trial."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    cuda = ["cuda"] if count == 1 else [f"cuda:{index}" for index in range(count)]
    return [*cuda, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]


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
    if (gpu := _gpu(device)) not in _faults:
        try:
            _try_out(device)
            _faults[gpu] = None
        except OutOfMemoryError:  # which may pass, so it is not remembered
            return f"{device} cannot be used: it has too little free memory."
        except Exception as error:
            _faults[gpu] = f"{device} cannot be used: {_first_line(error)}."
    return _faults[gpu]


def _try_out(device: torch.device) -> None:
    from danet.device_trial import check_against_cpu

    with using(device):
        try:
            check_against_cpu(device)
        except Exception as error:
            if is_out_of_memory(error) or not runs_triton(device):
                raise
            _triton_failed.add(_gpu(device))
            check_against_cpu(device)
            _warn_once(
                f"{device} runs more slowly, as Triton failed on it: {_first_line(error)}. "
                "Triton needs Python's headers (python3-dev) and a cache that it can write to."
            )


@contextmanager
def using(device: torch.device, progress: Progress = silent) -> Iterator[None]:
    """Around all work on a device. A GPU has one user at a time, since two can abort the process.

    The wait is reported to `progress`, and so can be cancelled. Running out of memory, however
    the device says so, leaves the block as an OutOfMemoryError.
    """
    lock = RLock() if device.type == "cpu" else _locks.setdefault(_gpu(device), RLock())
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
    return _suits_triton(device) and _gpu(device) not in _triton_failed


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


def _gpu(device: torch.device) -> _Gpu:
    return device.type, device.index or 0


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def _after_fork() -> None:
    """The child has lost torch's threads, which OpenMP would wait for, and its hold on a GPU."""
    torch.set_num_threads(1)
    _locks.clear()
    _faults.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
