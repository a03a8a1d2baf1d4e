"""The heavy steps of the geometry, on whichever device is to do them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from danet.geometry.neighbours import search
from danet.geometry.tree import Tree
from danet.geometry.voxels import Voxels, average_voxels

if TYPE_CHECKING:
    import torch


class Geometry(NamedTuple):
    average_voxels: Callable[..., tuple[Voxels, list[np.ndarray]]]
    search: Callable[[Tree, np.ndarray, int], tuple[np.ndarray, np.ndarray]]


ON_CPU = Geometry(average_voxels, search)


def geometry_on(device: "torch.device") -> Geometry:
    from danet.runtime.devices import runs_triton

    if not runs_triton(device):
        return ON_CPU
    from danet.geometry import cuda

    return Geometry(partial(cuda.average_voxels, device), partial(cuda.search, device))
