"""`danet.kernels.reference` a few edges at a time, in plain PyTorch: for GPUs without Triton.

As in the fused backends, nothing of size N × K × C_mid × C_out is stored, for either pass.
"""

import torch
from torch import Tensor

from danet.kernels import fused, reference
from danet.kernels.reference import blend as blend
from danet.kernels.reference import edges as edges
from danet.kernels.reference import gather as gather

CHUNK = 1 << 23  # numbers in the largest tensor that a chunk makes


def edge_weights(edges: Tensor, first: Tensor, second: Tensor) -> Tensor:
    return fused.EdgeWeights.apply(edges, first, second, _weigh, _weigh_backward)


def convolve(features: Tensor, kernel: Tensor, weights: Tensor, neighbours: Tensor) -> Tensor:
    pooling = fused.Pooling(_pool, _pool_backward)
    return fused.convolve(pooling, features, kernel, weights, neighbours)


def _chunks(count: int, numbers_for_each: int) -> list[slice]:
    step = max(CHUNK // numbers_for_each, 1)
    return [slice(start, start + step) for start in range(0, count, step)]


def _weigh(edges: Tensor, first: Tensor, second: Tensor, weights: Tensor) -> None:
    with torch.autocast(edges.device.type, enabled=False):
        for chunk in _chunks(edges.shape[1], len(first)):
            weights[:, chunk] = reference.edge_weights(edges[:, chunk], first, second)


def _weigh_backward(edges: Tensor, first: Tensor, second: Tensor, grad: Tensor) -> list[Tensor]:
    matrices = [matrix.detach().requires_grad_() for matrix in (first, second)]
    shares = []
    with torch.enable_grad(), torch.autocast(edges.device.type, enabled=False):
        for chunk in _chunks(edges.shape[1], len(first)):
            weights = reference.edge_weights(edges[:, chunk], *matrices)
            shares.append(torch.autograd.grad(weights, matrices, grad[:, chunk]))
    return [torch.stack(each).sum(dim=0) for each in zip(*shares, strict=True)]


def _by_edge(weights: Tensor, neighbours: Tensor) -> Tensor:
    """A view of w as (N, K, C_mid)."""
    return weights.T[: neighbours.numel()].unflatten(0, neighbours.shape)


def _pool(
    projected: Tensor, weights: Tensor, neighbours: Tensor, pooled: Tensor, winners: Tensor
) -> None:
    weights, projected = _by_edge(weights, neighbours), projected.unflatten(1, (len(weights), -1))
    for chunk in _chunks(len(neighbours), neighbours.shape[1] * projected[0].numel()):
        terms = gather(projected, neighbours[chunk]) * weights[chunk, :, :, None]
        pooled[chunk], winners[chunk] = terms.sum(dim=2).max(dim=1)


def _pool_backward(
    projected: Tensor, weights: Tensor, neighbours: Tensor, winners: Tensor, grad: Tensor
) -> tuple[Tensor, Tensor]:
    """Only the winning neighbour of a channel gets a gradient."""
    basis, channels = len(weights), grad.shape[1]
    channel = torch.arange(channels, device=grad.device)
    h, w = projected.unflatten(1, (basis, channels)), _by_edge(weights, neighbours)
    grad_h = grad.new_zeros(len(projected) * channels, basis)
    grad_weights = grad.new_zeros(weights.T.shape).T
    grad_w = _by_edge(grad_weights, neighbours)
    for chunk in _chunks(len(neighbours), channels * basis):
        rank, incoming = winners[chunk].long(), grad[chunk, :, None]
        row = neighbours[chunk].gather(1, rank).long()
        rank = rank[:, :, None].expand(-1, -1, basis)
        gain = w[chunk].gather(1, rank) * incoming
        grad_h.index_add_(0, (row * channels + channel).flatten(), gain.flatten(0, 1))
        grad_w[chunk].scatter_add_(1, rank, h[row, :, channel] * incoming)
    return grad_h.view_as(projected).to(projected.dtype), grad_weights
