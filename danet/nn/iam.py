"""The interactive attention module."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from danet.kernels.reference import SLOPE
from danet.nn.linear import Linear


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
        out = F + F · a_group · a_local
    """  # fmt: skip

    def __init__(self, channels: int, reduction: int) -> None:
        super().__init__()
        reduced = max(channels // reduction, 1)
        self.shared = nn.Sequential(Linear(channels, reduced), nn.LeakyReLU(SLOPE))
        self.group = nn.Sequential(Linear(reduced, channels), _Gate())
        self.local = nn.Sequential(nn.Linear(reduced, channels), _Gate())

    def forward(self, grouped: Tensor, sizes: tuple[int, ...]) -> tuple[Tensor, Attention]:
        samples = grouped.split(list(sizes))
        # On the CPU, `mean` would first copy bfloat16 to float32.
        by_rank = torch.stack([sample.sum(dim=0) / len(sample) for sample in samples])
        group = self.group(self.shared(grouped.sum(dim=1) / grouped.shape[1]))
        local = self.local(self.shared(by_rank))
        gated = [
            torch.addcmul(
                sample, sample, own.unsqueeze(1).to(sample.dtype) * curve.to(sample.dtype)
            )
            for sample, own, curve in zip(samples, group.split(list(sizes)), local, strict=True)
        ]
        return gated[0] if len(gated) == 1 else torch.cat(gated), Attention(group, local)
