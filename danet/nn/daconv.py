"""Density adaptive convolution."""

import torch
from torch import Tensor, nn

from danet.errors import DanetError
from danet.kernels import backend
from danet.kernels.reference import EDGE_ROWS, OFFSET_ROWS

_HIDDEN = 16


class DAConv(nn.Module):
    """For centre i, neighbour j of K and output channel o:

        w[i,j,:] = MLP(L(p_i, p_j, d_i, d_j))       C_mid numbers
        h[j,m,o] = Σ_c F[j,c] · T[c,m,o]
        G[i,o]   = max_j Σ_m w[i,j,m] · h[j,m,o]

    F is (n, C_in) and G is (N, C_out). Without `use_density`, L holds only the offset.
    """

    def __init__(self, inputs: int, outputs: int, basis: int, use_density: bool) -> None:
        super().__init__()
        self.rows = EDGE_ROWS if use_density else OFFSET_ROWS
        self.weigh_first = nn.Parameter(torch.randn(_HIDDEN, self.rows + 1) / self.rows**0.5)
        self.weigh_second = nn.Parameter(torch.randn(basis, _HIDDEN + 1) / _HIDDEN**0.5)
        self.kernel = nn.Parameter(torch.randn(inputs, basis, outputs) / (3 * inputs) ** 0.5)

    def weights(self, edges: Tensor) -> Tensor:
        """w, as (C_mid, E)."""
        if len(edges) not in (self.rows, EDGE_ROWS):
            raise DanetError(f"The edges must have {EDGE_ROWS} rows, not {len(edges)}.")
        return backend(edges).edge_weights(edges[: self.rows], self.weigh_first, self.weigh_second)

    def forward(self, features: Tensor, neighbours: Tensor, edges: Tensor) -> Tensor:
        return self.convolve(features, neighbours, self.weights(edges))

    def convolve(self, features: Tensor, neighbours: Tensor, weights: Tensor) -> Tensor:
        return backend(features).convolve(features, self.kernel, weights, neighbours)
