"""Padding that lets the matrix products of one training step recur in the next."""

import torch
from torch import Tensor, nn

_FEWEST_SPARE = 512


def with_spare_rows(matrix: Tensor) -> Tensor:
    """`matrix`, with rows of zeros up to one of two sizes an octave where that saves time.

    On the CPU, torch compiles a bfloat16 product anew for each size, and no two batches are alike.
    """
    training_in_bfloat16 = torch.is_grad_enabled() and torch.is_autocast_enabled("cpu")
    if not (training_in_bfloat16 and matrix.is_cpu and matrix.ndim == 2):
        return matrix
    step = max(2 ** len(matrix).bit_length() // 4, _FEWEST_SPARE)
    return nn.functional.pad(matrix, (0, 0, 0, -len(matrix) % step))
