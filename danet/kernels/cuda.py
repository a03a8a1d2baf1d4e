"""`danet.kernels.reference` with DAConv fused in Triton, which compiles on first use."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from danet.kernels import fused
from danet.kernels.cuda_weights import edge_weights as edge_weights
from danet.kernels.reference import blend as blend
from danet.kernels.reference import edges as edges
from danet.kernels.reference import gather as gather

_COLUMNS = 32  # channels of one program


def convolve(features: Tensor, kernel: Tensor, weights: Tensor, neighbours: Tensor) -> Tensor:
    graph = weights.float().contiguous(), neighbours.contiguous()
    return fused.convolve(fused.Pooling(_pool, _pool_backward), features, kernel, *graph)


def _launch(program: triton.JITFunction, rows: int, *tensors: Tensor, **more: int) -> None:
    """Both programs take h, w, the neighbours and the winners first, and work on `rows` centres."""
    weights, neighbours, winners = tensors[1:4]
    centres, channels = winners.shape
    grid = triton.cdiv(centres, rows), triton.cdiv(channels, _COLUMNS)
    sizes = {"CHANNELS": channels, "COUNT": neighbours.shape[1], "BASIS": len(weights)} | more
    with torch.cuda.device_of(weights):
        program[grid](*tensors, centres, weights.shape[1], **sizes, ROWS=rows, COLUMNS=_COLUMNS)


def _pool(
    projected: Tensor, weights: Tensor, neighbours: Tensor, pooled: Tensor, winners: Tensor
) -> None:
    _launch(_forward, 32, projected, weights, neighbours, winners, pooled)


def _pool_backward(
    projected: Tensor, weights: Tensor, neighbours: Tensor, winners: Tensor, grad: Tensor
) -> tuple[Tensor, Tensor]:
    # Both gradients have m last, so that all that a winner gets lies side by side.
    grads = torch.zeros_like(projected, dtype=torch.float32), weights.new_zeros(weights.T.shape)
    depth = triton.next_power_of_2(len(weights))
    tensors = projected, weights, neighbours, winners, grad, *grads
    _launch(_backward, 32 // depth, *tensors, DEPTH=depth)
    return grads[0].to(projected.dtype), grads[1].T


@triton.jit
def _tile(centres, CHANNELS: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr):  # type: ignore[no-untyped-def]
    i = (tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS))[:, None]
    o = (tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS))[None, :]
    return i, o, (i < centres) & (o < CHANNELS)


@triton.jit(do_not_specialize=["centres", "edges"])
def _forward(  # type: ignore[no-untyped-def]  # Triton reads annotations as its own types
    projected, weights, neighbours, winners, pooled, centres, edges,
    CHANNELS: tl.constexpr, COUNT: tl.constexpr, BASIS: tl.constexpr,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    i, o, inside = _tile(centres, CHANNELS, ROWS, COLUMNS)
    best = tl.full((ROWS, COLUMNS), float("-inf"), tl.float32)
    winner = tl.zeros((ROWS, COLUMNS), tl.int32)
    for rank in range(COUNT):
        edge = i * COUNT + rank
        j = tl.load(neighbours + edge, i < centres, 0).to(tl.int64)
        value = tl.zeros((ROWS, COLUMNS), tl.float32)
        for m in tl.static_range(BASIS):
            h = tl.load(projected + (j * BASIS + m) * CHANNELS + o, inside, 0.0)
            value += tl.load(weights + m * edges + edge, i < centres, 0.0) * h.to(tl.float32)
        winner = tl.where(value > best, rank, winner)
        best = tl.maximum(best, value)
    tl.store(pooled + i * CHANNELS + o, best.to(pooled.dtype.element_ty), inside)
    tl.store(winners + i * CHANNELS + o, winner.to(tl.uint8), inside)


@triton.jit(do_not_specialize=["centres", "edges"])
def _backward(  # type: ignore[no-untyped-def]
    projected, weights, neighbours, winners, grad, grad_projected, grad_weights, centres, edges,
    CHANNELS: tl.constexpr, COUNT: tl.constexpr, BASIS: tl.constexpr,
    DEPTH: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    i, o, inside = _tile(centres, CHANNELS, ROWS, COLUMNS)
    incoming = tl.load(grad + i * CHANNELS + o, inside, 0.0)[:, :, None]
    edge = i * COUNT + tl.load(winners + i * CHANNELS + o, inside, 0).to(tl.int64)
    row = tl.load(neighbours + edge, inside, 0).to(tl.int64)[:, :, None] * BASIS * CHANNELS
    m, edge, o = tl.arange(0, DEPTH)[None, None, :], edge[:, :, None], o[:, :, None]
    real = inside[:, :, None] & (m < BASIS)
    w = tl.load(weights + m * edges + edge, real, 0.0)
    h = tl.load(projected + row + m * CHANNELS + o, real, 0.0).to(tl.float32)
    tl.atomic_add(grad_projected + row + o * BASIS + m, incoming * w, real, sem="relaxed")
    tl.atomic_add(grad_weights + edge * BASIS + m, incoming * h, real, sem="relaxed")
