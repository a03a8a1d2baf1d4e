"""A pyramid as tensors on the network's device."""

from dataclasses import dataclass

import torch
from torch import Tensor

from danet.geometry.pyramid import Pyramid
from danet.kernels import backend
from danet.runtime.devices import upload


@dataclass(frozen=True, eq=False)
class Groups:
    """N centres with K neighbours each."""

    neighbours: Tensor  # (N, K) rows of the features
    edges: Tensor  # see kernels.reference.edges
    sizes: tuple[int, ...]  # centres in each sample


@dataclass(frozen=True, eq=False)
class Step:
    """The way from a level to the next coarser one, and back."""

    groups: Groups  # coarse centres with their fine neighbours
    centres: Tensor
    parents: Tensor
    weights: Tensor


class Graph:
    def __init__(
        self, pyramid: Pyramid, device: torch.device, hold_attention: bool = False
    ) -> None:
        self.hold_attention = hold_attention
        self.levels: list[Groups] = []
        self.steps: list[Step] = []
        for number, level in enumerate(pyramid.levels):
            neighbours, *points = upload(device, level.neighbours, level.positions, level.density)
            edges = backend(neighbours).edges
            own = edges(*points, neighbours, level.spacing)
            self.levels.append(Groups(neighbours, own, level.sizes))
            if number < len(pyramid.links):
                link, sizes = pyramid.links[number], pyramid.levels[number + 1].sizes
                centres, parents, weights = upload(device, link.centres, link.parents, link.weights)
                grouped = neighbours.index_select(0, centres)
                groups = Groups(grouped, edges(*points, grouped, level.spacing), sizes)
                self.steps.append(Step(groups, centres, parents, weights))
