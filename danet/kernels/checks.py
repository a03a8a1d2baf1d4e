"""What is checked before tensors reach a compiled kernel, which would read outside them."""

import torch
from torch import Tensor

from danet.errors import DanetError
from danet.runtime.lanes import LANES

MOST_NEIGHBOURS = 256  # a winner's rank is kept in a byte
_INDICES = torch.int32, torch.int64


def check_edges(positions: Tensor, density: Tensor, neighbours: Tensor, spacing: float) -> None:
    _check("positions", positions, (None, 3), positions)
    _check("density", density, (len(positions),), positions)
    _check_indices("neighbours", neighbours, positions)
    if not spacing > 0:
        raise DanetError(f"The spacing must be above zero, not {spacing}.")


def check_edge_weights(edges: Tensor, first: Tensor, second: Tensor) -> None:
    _check("first matrix", first, (None, None), first)
    _check("second matrix", second, (None, len(first) + 1), first)
    _check("edges", edges, (first.shape[1] - 1, None), first)


def check_convolve(features: Tensor, kernel: Tensor, weights: Tensor, neighbours: Tensor) -> None:
    _check("kernel", kernel, (None, None, None), kernel, _feature_types(kernel))
    _check("features", features, (None, len(kernel)), kernel, _feature_types(kernel))
    _check("weights", weights, (kernel.shape[1], None), kernel)
    _check_indices("neighbours", neighbours, features)
    centres, count = neighbours.shape
    if count > MOST_NEIGHBOURS:
        raise DanetError(f"A centre can have up to {MOST_NEIGHBOURS} neighbours, not {count}.")
    edges = centres * count
    if weights.shape[1] not in (edges, edges + -edges % LANES):
        raise DanetError(
            f"{centres} centres with {count} neighbours have {edges} edges, not {weights.shape[1]}."
        )


def check_blend(features: Tensor, indices: Tensor, weights: Tensor) -> None:
    _check("features", features, (None, None), features, _feature_types(features))
    _check_indices("indices", indices, features)
    _check("weights", weights, tuple(indices.shape), features)


def _feature_types(tensor: Tensor) -> tuple[torch.dtype, ...]:
    return torch.float32, torch.bfloat16, *(() if tensor.is_cpu else (torch.float16,))


def _check(
    name: str,
    tensor: Tensor,
    shape: tuple[int | None, ...],
    beside: Tensor,
    types: tuple[torch.dtype, ...] = (torch.float32,),
) -> None:
    """None in `shape` stands for any size but zero."""
    if tensor.ndim != len(shape) or not all(
        size and wanted in (None, size) for wanted, size in zip(shape, tensor.shape, strict=True)
    ):
        needed = " × ".join("n" if size is None else str(size) for size in shape)
        raise DanetError(f"The {name} must have the shape {needed}, not {tuple(tensor.shape)}.")
    if tensor.dtype not in types:
        raise DanetError(f"The {name} must be {' or '.join(map(str, types))}, not {tensor.dtype}.")
    if tensor.device != beside.device:
        raise DanetError(f"The {name} must be on {beside.device}, not {tensor.device}.")


def _check_indices(name: str, indices: Tensor, rows: Tensor) -> None:
    _check(name, indices, (None, None), rows, _INDICES)
    if not indices.is_cpu:
        # Reading them back would wait for the GPU, so torch's own indexing checks them there.
        rows.new_empty(len(rows), dtype=torch.uint8).index_select(0, indices.flatten())
        return
    values = indices.numpy()
    if values.view(f"u{values.itemsize}").max() >= len(rows):  # a negative one is huge unsigned
        found = f"{values.min()} to {values.max()}"
        raise DanetError(f"The {name} must be from 0 to {len(rows) - 1}, not {found}.")
