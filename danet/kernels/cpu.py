"""`danet.kernels.reference`, fused in Numba. Nothing of size N × K × C_mid × C_out is stored."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from danet.kernels import fused
from danet.kernels import numba_loops as loops
from danet.kernels.checks import check_blend, check_edges
from danet.kernels.reference import EDGE_ROWS, REACH, SLOPE, USUAL_LENGTH
from danet.runtime.compiled import spread
from danet.runtime.lanes import LANES, width_of


def edges(positions: Tensor, density: Tensor, neighbours: Tensor, spacing: float) -> Tensor:
    check_edges(positions, density, neighbours, spacing)
    count = neighbours.numel()
    rows = np.empty((EDGE_ROWS, count + -count % LANES), np.float32)
    rows[:, count:] = 0
    spread(loops.gather_edges, len(neighbours), *_arrays(positions, density, neighbours), rows)
    scaling = 1 / spacing, REACH, USUAL_LENGTH
    spread(loops.scale_offsets, rows.shape[1] // LANES, *scaling, rows, grain=4096)
    return torch.from_numpy(rows)


def edge_weights(edges: Tensor, first: Tensor, second: Tensor) -> Tensor:
    weights = fused.EdgeWeights.apply(_padded(edges), first, second, _weigh, _weigh_backward)
    return _unpadded(weights, edges)


def convolve(features: Tensor, kernel: Tensor, weights: Tensor, neighbours: Tensor) -> Tensor:
    pooling = fused.Pooling(_pool, _pool_backward)
    pooled = fused.convolve(pooling, features, _padded(kernel), weights, neighbours)
    return _unpadded(pooled, kernel)


def gather(features: Tensor, indices: Tensor) -> Tensor:
    rows = blend(features, indices.reshape(-1, 1), torch.ones(indices.numel(), 1))
    return rows.unflatten(0, indices.shape)


def blend(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    check_blend(features, indices, weights)
    return _unpadded(_Blend.apply(_padded(features), indices, weights), features)


def _padded(tensor: Tensor) -> Tensor:
    missing = -tensor.shape[-1] % LANES
    return nn.functional.pad(tensor, (0, missing)) if missing else tensor


def _unpadded(tensor: Tensor, original: Tensor) -> Tensor:
    return tensor if tensor.shape[-1] == original.shape[-1] else tensor[:, : original.shape[-1]]


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    """The tensors' own memory, where it is contiguous. NumPy sees bfloat16 as uint16."""
    plain = (tensor.detach().contiguous() for tensor in tensors)
    return [(t.view(torch.uint16) if t.dtype == torch.bfloat16 else t).numpy() for t in plain]


def _weigh(edges: Tensor, first: Tensor, second: Tensor, weights: Tensor) -> None:
    inputs, rows = _arrays(edges, first, second), width_of(len(edges))
    spread(loops.weigh, edges.shape[1] // LANES, *inputs, SLOPE, weights.numpy(), rows)


def _weigh_backward(edges: Tensor, first: Tensor, second: Tensor, grad: Tensor) -> list[Tensor]:
    *inputs, incoming = _arrays(edges, first, second, grad)
    arguments = *inputs, SLOPE, incoming, width_of(len(edges)), width_of(len(grad))
    shares = spread(loops.weigh_backward, edges.shape[1] // LANES, *arguments)
    return [torch.from_numpy(np.sum(each, axis=(0, -1))) for each in zip(*shares, strict=True)]


def _pool(projected: Tensor, weights: Tensor, neighbours: Tensor, *results: Tensor) -> None:
    arrays = _arrays(projected, weights, neighbours, *results)
    spread(loops.pool, len(neighbours), *arrays, width_of(len(weights)))


def _pool_backward(
    projected: Tensor, weights: Tensor, neighbours: Tensor, winners: Tensor, grad: Tensor
) -> tuple[Tensor, Tensor]:
    grad_projected = torch.empty_like(projected)
    grad_projected.view(torch.uint8).zero_()  # ten times as fast as zeroing bfloat16
    grad_weights = torch.empty_like(weights)
    grad_weights[:, neighbours.numel() :] = 0
    used = projected[: int(neighbours.max()) + 1]  # spare rows would skew the shares
    arrays = _arrays(used, weights, neighbours, winners, grad, grad_projected, grad_weights)
    arguments = *arrays, np.zeros(len(neighbours), bool), width_of(len(weights))
    spread(loops.pool_backward, len(neighbours), *arguments)
    # Points are in spatial order, so only those along the seams between the shares are left.
    loops.pool_backward(0, len(neighbours), *arguments)
    return grad_projected, grad_weights


class _Blend(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(indices, weights)
        context.shape = features.shape
        blended = features.new_empty(len(indices), features.shape[1])
        spread(loops.blend, len(indices), *_arrays(features, indices, weights, blended), grain=4096)
        return blended

    @staticmethod
    def backward(context: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        grad_features = torch.zeros(context.shape)
        loops.blend_backward(*_arrays(grad, *context.saved_tensors, grad_features))
        return grad_features.to(grad.dtype), None, None
