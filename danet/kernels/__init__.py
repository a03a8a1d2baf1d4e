"""The network's heavy steps. Each backend module has the functions of `reference`."""

from importlib import import_module
from types import ModuleType

from torch import Tensor

from danet.kernels import chunked, cpu
from danet.runtime.devices import runs_triton


def backend(tensor: Tensor) -> ModuleType:
    """The fastest backend for the tensor's device."""
    if tensor.is_cpu:
        return cpu
    return import_module("danet.kernels.cuda") if runs_triton(tensor.device) else chunked
