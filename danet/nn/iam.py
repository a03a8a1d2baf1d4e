"""The interactive attention module."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from danet.kernels.reference import SLOPE
from danet.nn.linear import Linear
from danet.runtime.devices import upload


class Attention(NamedTuple):
    group: Tensor  # (N, C)
    local: Tensor  # (samples, K, C)


class _Gate(nn.Module):
    """A sigmoid in float32: the attention is shown, and bfloat16 would draw it in steps."""

    def forward(self, logits: Tensor) -> Tensor:
        return logits.float().sigmoid()


class IAM(nn.Module):
    """On grouped features F (N, K, C), with neighbours sorted by distance:

        u = mean over K  (N, C)          v = mean over N, within each sample  (K, C)
        z = act(shared([u; v]))          (N + K, C/r)
        a_group = sigmoid(MLP(z[:N]))    a_local = sigmoid(MLP(z[N:]))
        out = F + gain · F · a_group · a_local
    """  # fmt: skip

    def __init__(self, channels: int, reduction: int, gain: float = 1) -> None:
        super().__init__()
        self.gain = gain
        reduced = max(channels // reduction, 1)
        self.shared = nn.Sequential(Linear(channels, reduced), nn.LeakyReLU(SLOPE))
        self.group = nn.Sequential(Linear(reduced, channels), _Gate())
        self.local = nn.Sequential(nn.Linear(reduced, channels), _Gate())
        # Gates that start mostly shut can single a feature out; half open, they only shade it.
        self.group.get_parameter("0.bias").detach().sub_(0.6 * math.log(gain))

    def forward(
        self, grouped: Tensor, sizes: tuple[int, ...], hold: bool = False
    ) -> tuple[Tensor, Attention]:
        """`sizes` are the samples' centres. `hold` keeps each channel's gates at their mean."""
        samples = _Samples(sizes, grouped)
        # On the CPU, `mean` would first copy bfloat16 to float32.
        group = self.group(self.shared(grouped.sum(dim=1) / grouped.shape[1]))
        local = self.local(self.shared(samples.mean(grouped)))
        if hold:
            group = torch.cat([own.mean(dim=0).expand_as(own) for own in group.split(list(sizes))])
            local = local.mean(dim=1, keepdim=True).expand_as(local)
        curves = samples.at_centres((self.gain * local).to(grouped.dtype))
        gates = group.unsqueeze(1).to(grouped.dtype) * curves
        return torch.addcmul(grouped, grouped, gates), Attention(group, local)


class _Samples:
    """Which centres are whose. As a matrix, a batch of any size costs a GPU the same few calls."""

    def __init__(self, sizes: tuple[int, ...], like: Tensor) -> None:
        self.members: Tensor | None = None
        if len(sizes) > 1:
            (self.ends,) = upload(like.device, np.cumsum([0, *sizes]).reshape(-1, 1))
            centres = torch.arange(len(like), device=like.device)
            self.members = ((self.ends[:-1] <= centres) & (centres < self.ends[1:])).to(like.dtype)

    def mean(self, grouped: Tensor) -> Tensor:
        """(N, K, C) -> (samples, K, C)."""
        if self.members is None:
            return grouped.sum(dim=0, keepdim=True) / len(grouped)
        sums = self.members @ grouped.flatten(1)
        return (sums / self.ends.diff(dim=0)).unflatten(1, grouped.shape[1:])

    def at_centres(self, curves: Tensor) -> Tensor:
        """(samples, K, C) -> (N, K, C), or a shape that broadcasts to it."""
        if self.members is None:
            return curves
        return (self.members.T @ curves.flatten(1)).unflatten(1, curves.shape[1:])
