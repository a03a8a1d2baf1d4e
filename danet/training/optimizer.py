"""Muon for the weight matrices and AdamW for the rest: it learns more a step than AdamW alone."""

from collections import defaultdict

import torch
from torch import Tensor, nn

from danet.runtime.devices import product_dtype

_NARROWEST_MATRIX = 20  # inputs, scores and the weight functions are narrower, and go to AdamW


def build_optimizers(network: nn.Module, weight_decay: float) -> list[torch.optim.Optimizer]:
    matrices: list[Tensor] = []
    rest: list[Tensor] = []
    for parameter in network.parameters():
        is_matrix = parameter.ndim > 1 and min(parameter.flatten(1).shape) >= _NARROWEST_MATRIX
        (matrices if is_matrix else rest).append(parameter)
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)
    return [adam, Muon(matrices, weight_decay)] if matrices else [adam]


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised and scaled to the size of an AdamW step.

    torch's own Muon takes only 2-D tensors, and always multiplies in bfloat16, which most
    processors only emulate.
    """

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay, "momentum": 0.95})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices, rate, momentum = group["params"], group["lr"], group["momentum"]
            for matrix in matrices:
                if not self.state[matrix]:
                    self.state[matrix]["mean"] = torch.zeros_like(matrix)
            grads, means = [m.grad for m in matrices], [self.state[m]["mean"] for m in matrices]
            torch._foreach_lerp_(means, grads, 1 - momentum)
            torch._foreach_mul_(matrices, 1 - rate * group["weight_decay"])
            updates = torch._foreach_lerp(grads, means, momentum)
            alike = defaultdict(list)
            for matrix, update in zip(map(_wide, matrices), map(_wide, updates), strict=True):
                alike[_padded_shape(matrix)].append((matrix, update))
            for shape, pairs in alike.items():
                stack = matrices[0].new_zeros(len(pairs), *shape)
                for place, (_, update) in enumerate(pairs):
                    stack[place, : len(update), : update.shape[1]] = update
                for (matrix, _), update in zip(pairs, _orthogonalised(stack), strict=True):
                    rows, columns = matrix.shape
                    matrix.add_(update[:rows, :columns], alpha=-rate * 0.2 * columns**0.5)


def _wide(tensor: Tensor) -> Tensor:
    """A view as a matrix that has no more rows than columns."""
    matrix = tensor.flatten(1)
    return matrix.T if len(matrix) > matrix.shape[1] else matrix


def _padded_shape(matrix: Tensor) -> tuple[int, int]:
    """Zeros change no result, and a GPU does one large product sooner than many small ones."""
    rows, columns = matrix.shape
    return (rows, columns) if matrix.is_cpu else (rows + -rows % 256, columns + -columns % 1024)


def _orthogonalised(stack: Tensor) -> Tensor:
    """Newton–Schulz iterations that bring every singular value of each matrix near 1."""
    x = (stack / (stack.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(product_dtype(stack.device))
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
