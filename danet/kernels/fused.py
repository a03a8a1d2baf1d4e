"""DAConv around a fused gather, sum and max: what the backends share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from danet.errors import DanetError
from danet.kernels.checks import check_convolve, check_edge_weights
from danet.kernels.spare_rows import with_spare_rows


class Pooling(NamedTuple):
    """h is (n, C_mid × C_out), but its gradient is (n, C_out × C_mid), which suits the winners."""

    forward: Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], None]
    """(h, w, neighbours, pooled, winners): fills the last two."""
    backward: Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]
    """(h, w, neighbours, winners, pooled's gradient) -> the gradients of h and w."""


def convolve(
    pooling: Pooling, features: Tensor, kernel: Tensor, weights: Tensor, neighbours: Tensor
) -> Tensor:
    check_convolve(features, kernel, weights, neighbours)
    device = features.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else kernel.dtype
    if device == "cpu" and dtype == torch.float16:
        raise DanetError("On the CPU, DAConv runs in float32 or bfloat16, not in float16.")
    factors = with_spare_rows(features).to(dtype), kernel.to(dtype)
    return _Convolve.apply(*factors, weights.contiguous(), neighbours, pooling)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        features: Tensor,
        kernel: Tensor,
        weights: Tensor,
        neighbours: Tensor,
        pooling: Pooling,
    ) -> Tensor:
        projected = features @ kernel.flatten(1)
        pooled = projected.new_empty(len(neighbours), kernel.shape[2])
        winners = torch.empty_like(pooled, dtype=torch.uint8)
        pooling.forward(projected, weights, neighbours, pooled, winners)
        context.save_for_backward(features, kernel, projected, weights, neighbours, winners)
        context.pooling = pooling
        return pooled

    @staticmethod
    def backward(context: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        features, kernel, *saved = context.saved_tensors
        grad_projected, grad_weights = context.pooling.backward(*saved, grad.float().contiguous())
        by_channel = kernel.transpose(1, 2)
        grad_features = None
        if context.needs_input_grad[0]:
            grad_features = grad_projected @ by_channel.flatten(1).T
        grad_kernel = (features.T @ grad_projected).view(by_channel.shape).transpose(1, 2)
        return grad_features, grad_kernel, grad_weights, None, None


class EdgeWeights(torch.autograd.Function):
    """The MLP that gives w. Its hidden layer is never stored: the backward pass makes it anew."""

    @staticmethod
    def forward(
        context: Any,
        edges: Tensor,
        first: Tensor,
        second: Tensor,
        weigh: Callable[[Tensor, Tensor, Tensor, Tensor], None],
        weigh_backward: Callable[[Tensor, Tensor, Tensor, Tensor], list[Tensor]],
    ) -> Tensor:
        check_edge_weights(edges, first, second)
        first, second = first.contiguous(), second.contiguous()
        context.save_for_backward(edges, first, second)
        context.weigh_backward = weigh_backward
        weights = edges.new_empty(len(second), edges.shape[1])
        weigh(edges, first, second, weights)
        return weights

    @staticmethod
    def backward(context: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return None, *context.weigh_backward(*context.saved_tensors, grad.contiguous()), None, None
