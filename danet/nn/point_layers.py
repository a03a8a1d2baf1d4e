"""DAConv and IAM for other people's networks: they take positions, and find their neighbours."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from danet.data.architecture import Preprocessing
from danet.errors import DanetError
from danet.geometry.backend import geometry_on
from danet.geometry.pyramid import network_density
from danet.geometry.tree import build_tree
from danet.kernels import backend
from danet.kernels.checks import MOST_NEIGHBOURS
from danet.nn import daconv, iam
from danet.nn.graph import Groups
from danet.runtime.devices import upload


class DAConv(nn.Module):
    """Density adaptive convolution over each point's `neighbours` nearest, itself among them.

        w[i,j,:] = MLP(p_j − p_i, its length, d_i, d_j − d_i)       `basis` numbers
        out[i,o] = max_j Σ_m w[i,j,m] Σ_c F[j,c] · T[c,m,o]

    d is the logarithm of a Gaussian density estimate. `spacing` is its bandwidth and the unit of
    the offsets: about the distance between neighbouring points. Unless given, it is estimated for
    each cloud, whose scale then does not matter. There is no bias, normalisation or activation.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        neighbours: int = 16,
        *,
        basis: int = 4,
        spacing: float | None = None,
        use_density: bool = True,
    ) -> None:
        super().__init__()
        _check_sizes(neighbours, in_channels=in_channels, out_channels=out_channels, basis=basis)
        if spacing is not None and not 0 < spacing < math.inf:
            raise DanetError(f"The spacing must be above zero, not {spacing}.")
        self.in_channels, self.neighbours, self.spacing = in_channels, neighbours, spacing
        self.layer = daconv.DAConv(in_channels, out_channels, basis, use_density)

    def forward(self, positions: Tensor, features: Tensor, batch: Tensor | None = None) -> Tensor:
        """(N, 3) and (N, C_in) give (N, C_out); (B, N, 3) and (B, N, C_in) give (B, N, C_out).

        For clouds of different sizes in a row, `batch` (N,) numbers each point's cloud, in rising
        order. `features` may also be (..., N, K, C_in), as `IAM(pool=False)` gives them.
        """
        is_grouped = features.ndim == positions.ndim + 1
        row = (self.neighbours, self.in_channels) if is_grouped else (self.in_channels,)
        sizes = _cloud_sizes(positions, features, row, batch)
        groups = _groups(positions, sizes, self.neighbours, self.spacing)
        rows = groups.neighbours
        if is_grouped:
            rows = torch.arange(rows.numel(), dtype=rows.dtype, device=rows.device).view_as(rows)
        pooled = self.layer(features.flatten(0, -2), rows, groups.edges)
        return pooled.unflatten(0, positions.shape[:-1])


class IAM(nn.Module):
    """Interactive attention over each point's `neighbours` nearest, itself among them.

        out[i,k] = F[k] + gain · F[k] · a_group[i] · a_local[k]     for the k-th nearest of i

    Both attentions have one gate a channel, from an MLP that is `reduction` times narrower. With
    `pool`, each point gets the maximum over k. It computes in float32, also under autocast, since
    it sums over whole clouds.
    """

    def __init__(
        self,
        channels: int,
        neighbours: int = 16,
        *,
        reduction: int = 4,
        gain: float = 1,
        pool: bool = True,
    ) -> None:
        super().__init__()
        _check_sizes(neighbours, channels=channels, reduction=reduction, gain=gain)
        self.channels, self.neighbours, self.pool = channels, neighbours, pool
        self.layer = iam.IAM(channels, reduction, gain)

    def forward(self, positions: Tensor, features: Tensor, batch: Tensor | None = None) -> Tensor:
        """Takes what `DAConv` does. Gives the shape of `features`, or unpooled (..., N, K, C)."""
        sizes = _cloud_sizes(positions, features, (self.channels,), batch)
        neighbours = _groups(positions, sizes, self.neighbours, None).neighbours
        with torch.autocast(features.device.type, enabled=False):
            grouped = backend(features).gather(features.flatten(0, -2).float(), neighbours)
            attended, _ = self.layer(grouped, sizes)
        attended = attended.amax(dim=1) if self.pool else attended
        return attended.to(features.dtype).unflatten(0, positions.shape[:-1])


def _check_sizes(neighbours: int, **sizes: float) -> None:
    if not 2 <= neighbours <= MOST_NEIGHBOURS:
        raise DanetError(f"neighbours must be from 2 to {MOST_NEIGHBOURS}, not {neighbours}.")
    for name, size in sizes.items():
        if not size > 0:
            raise DanetError(f"{name} must be above zero, not {size}.")


def _cloud_sizes(
    positions: Tensor, features: Tensor, row: tuple[int, ...], batch: Tensor | None
) -> tuple[int, ...]:
    """The points in each cloud, once the shapes are checked. `row` is of one point's features."""
    *points, axes = shape = tuple(positions.shape) or (0,)
    if len(points) not in (1, 2) or axes != 3 or not all(points):
        raise DanetError(f"The positions must have the shape (N, 3) or (B, N, 3), not {shape}.")
    if features.shape != (*points, *row):
        found = tuple(features.shape)
        raise DanetError(f"The features must have the shape {(*points, *row)}, not {found}.")
    if features.device != positions.device:
        raise DanetError(f"The features must be on {positions.device}, not {features.device}.")
    if batch is None:
        return (points[-1],) * math.prod(points[:-1])
    if len(points) > 1 or batch.shape != (*points,) or (batch[1:] < batch[:-1]).any():
        raise DanetError("batch goes with (N, 3) positions, and has N numbers in rising order.")
    return tuple(batch.cpu().unique_consecutive(return_counts=True)[1].tolist())


def _groups(positions: Tensor, sizes: tuple[int, ...], count: int, spacing: float | None) -> Groups:
    """Each point with its nearest in its own cloud. No gradient reaches `positions`."""
    starts, device = np.cumsum((0, *sizes[:-1]), dtype=np.int32), positions.device
    clouds = np.split(positions.detach().flatten(0, -2).cpu().double().numpy(), starts[1:])
    scaled, density, found = zip(*(_cloud(c, count, spacing, device) for c in clouds), strict=True)
    rows = [own + start for own, start in zip(found, starts, strict=True)]
    neighbours, *points = upload(device, *map(np.concatenate, (rows, scaled, density)))
    return Groups(neighbours, backend(neighbours).edges(*points, neighbours, 1.0), sizes)


def _cloud(
    xyz: np.ndarray, count: int, spacing: float | None, device: torch.device
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its positions in spacings, their density and their neighbours."""
    xyz = (xyz - np.median(xyz, axis=0)).astype(np.float32)
    tree = build_tree(xyz)
    found, squares = geometry_on(device).search(tree, xyz[tree.order], count)
    # On a surface, K points fill a disc of K square spacings.
    spacing = spacing or math.sqrt(math.pi * np.median(squares[:, -1]) / count) or 1.0
    density = network_density(found, squares, np.ones(len(xyz)), spacing, Preprocessing())
    as_given = tree.order.argsort()
    return xyz / np.float32(spacing), density[as_given], tree.order[found[as_given]]
