"""The slow imports, as jobs to run behind the open window."""

import ctypes
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from danet.progress import Progress

VIEWS, NETWORK = "load views", "load network"  # the jobs' keys
_FOR_VIEWS = (
    ".views.grid",
    "vtkmodules.vtkViewsContext2D",  # which pyvista would import for the first pane
    ".charts.canvas",
    ".charts.bars",
    ".charts.histogram",
)


def views(progress: Progress) -> None:
    for module in _FOR_VIEWS:
        progress(0, module)
        import_module(module, __package__)


def network(progress: Progress) -> dict[str, str | None]:
    """Returns each GPU, with the reason if `auto` passed it over."""
    link_torch()
    from danet.inference import warm_up
    from danet.models.device_choice import automatic_device
    from danet.runtime.devices import available_devices

    progress(0, "Compiling")
    warm_up()
    faults = automatic_device()[1]
    return {name: faults.get(name) for name in available_devices() if name != "cpu"}


def link_torch() -> None:
    """In torch's own order and modes. Its import would hold the interpreter's lock meanwhile."""
    if link("torch", "lib/libtorch_global_deps.so", ctypes.RTLD_GLOBAL):
        link("torch", "lib/libtorch.so")


def link(package: str, library: str, mode: int = ctypes.RTLD_LOCAL) -> bool:
    """On Linux, load a package's shared library while other threads run. False if it is not."""
    if sys.platform != "linux" or not (spec := find_spec(package)) or not spec.origin:
        return False
    return bool(_dlopen()(bytes(Path(spec.origin).parent / library), mode | os.RTLD_NOW))


@cache
def _dlopen() -> Callable[[bytes, int], int | None]:
    """Looked up once: that holds the interpreter's lock until another thread's linking ends."""
    dlopen = ctypes.CDLL(None).dlopen
    dlopen.restype = ctypes.c_void_p
    return dlopen
