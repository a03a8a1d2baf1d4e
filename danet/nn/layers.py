"""The paper's encoder and decoder layers. Features are (points, channels) throughout."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from danet.data.architecture import Architecture, Stage
from danet.kernels import backend
from danet.kernels.reference import SLOPE
from danet.nn.daconv import DAConv
from danet.nn.graph import Graph, Groups, Step
from danet.nn.iam import IAM, Attention
from danet.nn.linear import Linear


def activate(features: Tensor) -> Tensor:
    return nn.functional.leaky_relu(features, SLOPE, inplace=True)


def linear(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs))


def fuse_for_inference(network: nn.Module, dtype: torch.dtype) -> None:
    """For inference: fold each `linear` into one product, and keep the matrices as `dtype`."""
    for module in list(network.modules()):
        if isinstance(module, nn.Sequential) and isinstance(module[-1], nn.BatchNorm1d):
            module[0] = nn.utils.fuse_linear_bn_eval(*module)
            del module[1]
    for module in network.modules():
        if isinstance(module, nn.Linear):
            module.to(dtype)
        elif isinstance(module, DAConv):
            module.kernel.data = module.kernel.data.to(dtype)


class Residual(nn.Module):
    """x + MLP(DAConv(x)) among a level's own points, then with an expansion x + MLP(x)."""

    def __init__(self, stage: Stage, settings: Architecture) -> None:
        super().__init__()
        self.convolve = DAConv(stage.width, stage.width, stage.basis, settings.use_density)
        self.norm = nn.BatchNorm1d(stage.width)
        self.mix = linear(stage.width, stage.width)
        nn.init.constant_(self.mix.get_parameter("1.weight"), 0.3)
        self.drop_path = settings.drop_path
        self.feed_forward = None
        if wide := settings.expansion * stage.width:
            layers = Linear(stage.width, wide), nn.LeakyReLU(SLOPE, True), linear(wide, stage.width)
            self.feed_forward = nn.Sequential(*layers)
            nn.init.constant_(self.feed_forward.get_parameter("2.1.weight"), 0.3)

    def forward(self, features: Tensor, level: Groups) -> Tensor:
        pooled = self.convolve(features, level.neighbours, level.edges)
        features = self._add(features, self.mix(activate(self.norm(pooled))))
        if self.feed_forward is None:
            return features
        return self._add(features, self.feed_forward(features))

    def _add(self, features: Tensor, branch: Tensor) -> Tensor:
        if self.training and self.drop_path:
            kept = nn.functional.dropout(branch.new_ones(len(branch), 1), self.drop_path)
            return torch.addcmul(features, branch, kept)
        return features + branch


class StageTrace(NamedTuple):
    """What an encoder layer's pooling did, for people to look at."""

    attention: Attention | None
    weight: Tensor  # (N, K): the length of the pooling DAConv's w


class Encoder(nn.Module):
    """E(Ns, K, [C…]): group, attend, pool with a DAConv, then residual DAConvs among the centres.

    Behind IAM, h depends on the centre too and is computed for every edge. With a `bypass`, that
    runs at half the width, and each centre's own features join its result.
    """

    def __init__(self, inputs: int, stage: Stage, settings: Architecture) -> None:
        super().__init__()
        self.bypass = settings.bypass
        attended, pooled = (-(-n // 2) if self.bypass else n for n in (inputs, stage.width))
        basis = settings.pool_basis or stage.basis
        self.narrow = linear(inputs, attended) if self.bypass else nn.Identity()
        self.iam = IAM(attended, settings.reduction, settings.gain) if settings.use_iam else None
        self.pool = DAConv(attended, pooled, basis, settings.use_density)
        self.norm = nn.BatchNorm1d(pooled)
        self.widen = linear(pooled + inputs * self.bypass, stage.width)
        self.blocks = nn.ModuleList(Residual(stage, settings) for _ in range(stage.depth))

    def forward(
        self, features: Tensor, graph: Graph, stage: int, traces: list[StageTrace] | None
    ) -> Tensor:
        step, level = graph.steps[stage - 1], graph.levels[stage]
        narrow, neighbours, attention = self.narrow(features), step.groups.neighbours, None
        gather, weights = backend(features).gather, self.pool.weights(step.groups.edges)
        if self.iam is not None:
            grouped = gather(narrow, neighbours)
            grouped, attention = self.iam(grouped, step.groups.sizes, graph.hold_attention)
            narrow = grouped.flatten(0, 1)
            every_edge = torch.arange(len(narrow), dtype=neighbours.dtype, device=narrow.device)
            neighbours = every_edge.view_as(neighbours)
        pooled = activate(self.norm(self.pool.convolve(narrow, neighbours, weights)))
        if traces is not None:
            lengths = weights[:, : neighbours.numel()].square().sum(0).sqrt()
            traces.append(StageTrace(attention, lengths.view_as(neighbours)))
        if self.bypass:
            pooled = torch.cat([pooled, gather(features, step.centres)], dim=1)
        features = self.widen(pooled)
        for block in self.blocks:
            features = block(features, level)
        return features


class Decoder(nn.Module):
    """D(K, [C…]): interpolate, join the encoder's features through MLPs, then one DAConv."""

    def __init__(self, inputs: int, stage: Stage, settings: Architecture) -> None:
        super().__init__()
        # Interpolation is linear, so the MLP's first matrix can run on the fewer, coarse points.
        self.coarse = linear(inputs, stage.width)
        self.skip = linear(stage.width, stage.width)
        self.convolve = DAConv(stage.width, stage.width, stage.basis, settings.use_density)
        self.norm = nn.BatchNorm1d(stage.width)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, coarse: Tensor, skipped: Tensor, step: Step, level: Groups) -> Tensor:
        lifted = backend(coarse).blend(self.coarse(coarse), step.parents, step.weights)
        features = activate(lifted + self.skip(skipped))
        return activate(
            features + self.norm(self.convolve(features, level.neighbours, level.edges))
        )
