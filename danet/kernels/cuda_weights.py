"""The MLP that gives DAConv's w, fused in Triton. It runs in float32, as on the CPU."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from danet.kernels import fused
from danet.kernels.reference import SLOPE

_BLOCK = 256  # edges of one program


def edge_weights(edges: Tensor, first: Tensor, second: Tensor) -> Tensor:
    return fused.EdgeWeights.apply(edges.contiguous(), first, second, _weigh, _weigh_backward)


def _launch(program: triton.JITFunction, *tensors: Tensor) -> None:
    """Both programs take L and the two matrices first."""
    edges, first, second = tensors[:3]
    sizes = {"ROWS": len(edges), "UNITS": len(first), "BASIS": len(second)}
    with torch.cuda.device_of(edges):
        grid = (triton.cdiv(edges.shape[1], _BLOCK),)
        program[grid](*tensors, edges.shape[1], **sizes, BLOCK=_BLOCK, SLOPE=SLOPE)


def _weigh(edges: Tensor, first: Tensor, second: Tensor, weights: Tensor) -> None:
    _launch(_forward, edges, first, second, weights)


def _weigh_backward(edges: Tensor, first: Tensor, second: Tensor, grad: Tensor) -> list[Tensor]:
    programs = triton.cdiv(edges.shape[1], _BLOCK)
    shares = [matrix.new_empty(programs, *matrix.shape) for matrix in (first, second)]
    _launch(_backward, edges, first, second, grad, *shares)
    return [share.sum(dim=0) for share in shares]


@triton.jit
def _rows(table, count, edge, ROWS: tl.constexpr):  # type: ignore[no-untyped-def]
    """Some columns of a (ROWS, count) table, a tuple with an entry for each row."""
    rows = ()
    for row in tl.static_range(ROWS):
        rows += (tl.load(table + row * count + edge, edge < count, 0.0),)  # type: ignore[assignment]
    return rows


@triton.jit
def _hidden_layer(inputs, first, UNITS: tl.constexpr, SLOPE: tl.constexpr):  # type: ignore[no-untyped-def]
    units = first + tl.arange(0, UNITS)[:, None] * (len(inputs) + 1)
    hidden = tl.load(units + len(inputs))
    for row in tl.static_range(len(inputs)):
        hidden += tl.load(units + row) * inputs[row][None, :]
    return tl.maximum(hidden, hidden * SLOPE)


@triton.jit(do_not_specialize=["count"])
def _forward(  # type: ignore[no-untyped-def]  # Triton reads annotations as its own types
    edges, first, second, weights, count,
    ROWS: tl.constexpr, UNITS: tl.constexpr, BASIS: tl.constexpr,
    BLOCK: tl.constexpr, SLOPE: tl.constexpr,
):  # fmt: skip
    edge = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    hidden = _hidden_layer(_rows(edges, count, edge, ROWS), first, UNITS, SLOPE)
    for m in tl.static_range(BASIS):
        row = second + m * (UNITS + 1)
        value = tl.sum(hidden * tl.load(row + tl.arange(0, UNITS))[:, None], 0)
        tl.store(weights + m * count + edge, value + tl.load(row + UNITS), edge < count)


@triton.jit(do_not_specialize=["count"])
def _backward(  # type: ignore[no-untyped-def]
    edges, first, second, grad, grad_first, grad_second, count,
    ROWS: tl.constexpr, UNITS: tl.constexpr, BASIS: tl.constexpr,
    BLOCK: tl.constexpr, SLOPE: tl.constexpr,
):  # fmt: skip
    program, unit = tl.program_id(0), tl.arange(0, UNITS)
    edge = program * BLOCK + tl.arange(0, BLOCK)
    inputs, incoming = _rows(edges, count, edge, ROWS), _rows(grad, count, edge, BASIS)
    hidden = _hidden_layer(inputs, first, UNITS, SLOPE)
    back = tl.zeros((UNITS, BLOCK), tl.float32)
    for m in tl.static_range(BASIS):
        back += tl.load(second + m * (UNITS + 1) + unit)[:, None] * incoming[m][None, :]
        own = grad_second + (program * BASIS + m) * (UNITS + 1)
        tl.store(own + unit, tl.sum(hidden * incoming[m][None, :], 1))
        tl.store(own + UNITS, tl.sum(incoming[m]))
    back = tl.where(hidden > 0, back, back * SLOPE)
    units = grad_first + (program * UNITS + unit) * (ROWS + 1)
    for row in tl.static_range(ROWS):
        tl.store(units + row, tl.sum(back * inputs[row][None, :], 1))
    tl.store(units + ROWS, tl.sum(back, 1))
