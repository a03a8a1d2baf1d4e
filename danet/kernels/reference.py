"""The network's heavy steps in plain PyTorch: the definition that the backends are held to."""

import torch
from torch import Tensor, nn

SLOPE = 0.1  # of every leaky ReLU
OFFSET_ROWS, EDGE_ROWS = 4, 6
REACH = 5.0  # spacings: the soft bound on an offset, so that stray points do no harm
USUAL_LENGTH = 1.5  # spacings


def edges(positions: Tensor, density: Tensor, neighbours: Tensor, spacing: float) -> Tensor:
    """DAConv's input L, as (EDGE_ROWS, E). Each row of `neighbours` (N, K) starts with its centre.

    The rows are p_j − p_i (three), its length, d_i and d_j − d_i. E is N × K, which a backend may
    pad with zeros.
    """
    grouped = torch.cat([positions.T, density[None]])[:, neighbours]
    offsets, rise = (grouped - grouped[..., :1]).split([3, 1])
    squared = offsets.square().sum(dim=0, keepdim=True)
    factor = (squared / REACH**2 + spacing**2).rsqrt()
    length, own = squared.sqrt() * factor - USUAL_LENGTH, grouped[3:, :, :1].expand_as(rise)
    return torch.cat([offsets * factor, length, own, rise]).flatten(1)


def edge_weights(edges: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """w = MLP(L): (rows, E) -> (C_mid, E). Each matrix holds its bias as a last column."""
    hidden = nn.functional.leaky_relu(torch.addmm(first[:, -1:], first[:, :-1], edges), SLOPE)
    return torch.addmm(second[:, -1:], second[:, :-1], hidden)


def convolve(features: Tensor, kernel: Tensor, weights: Tensor, neighbours: Tensor) -> Tensor:
    """G[i,o] = max_j Σ_m w[i,j,m] Σ_c F[j,c] T[c,m,o].

    F is (n, C_in), T is (C_in, C_mid, C_out), w is (C_mid, E), and `neighbours` (N, K) picks F's
    rows for the first N × K edges.
    """
    projected = torch.einsum("jc,cmo->jmo", features, kernel)
    weights = weights[:, : neighbours.numel()].unflatten(1, neighbours.shape)
    return torch.einsum("mik,ikmo->iko", weights, projected[neighbours]).max(dim=1).values


def gather(features: Tensor, indices: Tensor) -> Tensor:
    """F[indices], with a quicker backward pass."""
    return features.index_select(0, indices.flatten()).unflatten(0, indices.shape)


def blend(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """out[i] = Σ_k weights[i,k] · F[indices[i,k]]. The weights are constants."""
    return (gather(features.float(), indices) * weights.unsqueeze(2)).sum(dim=1).to(features.dtype)
