"""Thinning and neighbour search on a CUDA device, with the results that the CPU gives.

Trees and farthest-point sampling stay on the CPU: each of their steps waits for the one before.
"""

import numpy as np
import torch
import triton
import triton.language as tl

from danet.geometry.tree import FAR, Tree
from danet.geometry.voxels import KEY_FACTORS, Voxels
from danet.runtime.devices import upload
from danet.runtime.lanes import LANES

_PACKET = 32  # queries that walk the tree together, one to each thread of a warp
# A key holds a squared distance's bits above a point's number, so keys sort as distances do.
_NO_POINT = int(np.float32(FAR * FAR).view(np.int32)) << 32


def average_voxels(
    device: torch.device, size: float, *values: np.ndarray
) -> tuple[Voxels, list[np.ndarray]]:
    """As `voxels.average_voxels`."""
    # A scan's arrays are read-only, which only `torch.tensor` takes without a warning.
    columns = [torch.tensor(np.ascontiguousarray(each), device=device).double() for each in values]
    x, y, z = (columns[0] * (1 / size)).round().long().T
    keys = x * KEY_FACTORS[0] + y * KEY_FACTORS[1] + z * KEY_FACTORS[2]
    _, cell, counts = keys.unique(return_inverse=True, return_counts=True)
    points = torch.arange(len(keys), device=device)
    order = counts.scatter_reduce(0, cell, points, "amin", include_self=False).argsort()
    of_point, counts = order.argsort().int()[cell], counts[order]
    sums = (each.new_zeros(len(counts), 3).index_add_(0, of_point, each) for each in columns)
    means = [(each / counts[:, None]).float().cpu().numpy() for each in sums]
    return Voxels(of_point.cpu().numpy(), counts.int().cpu().numpy()), means


def search(
    device: torch.device, tree: Tree, queries: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """As `neighbours.search`. Of points equally near, another may come first."""
    arrays = upload(device, *tree[1:], queries)
    keys = torch.empty(count, len(queries), dtype=torch.int64, device=device)
    sizes = {"COUNT": count, "RANKS": triton.next_power_of_2(count), "LEAF": LANES}
    with torch.cuda.device_of(keys):
        _search[triton.cdiv(len(queries), _PACKET),](
            *arrays, keys, len(queries), **sizes, PACKET=_PACKET, NO_POINT=_NO_POINT, num_warps=1
        )
    keys = keys.T.contiguous().sort(dim=1).values
    keys[:, len(tree.order) :] = keys[:, min(len(tree.order), count) - 1, None]
    return keys.int().cpu().numpy(), (keys >> 32).int().view(torch.float32).cpu().numpy()


@triton.jit
def _box_distance(boxes, node, x, y, z):  # type: ignore[no-untyped-def]
    box = boxes + node * 6
    dx = x - tl.minimum(tl.maximum(x, tl.load(box)), tl.load(box + 3))
    dy = y - tl.minimum(tl.maximum(y, tl.load(box + 1)), tl.load(box + 4))
    dz = z - tl.minimum(tl.maximum(z, tl.load(box + 2)), tl.load(box + 5))
    return dx * dx + dy * dy + dz * dz


@triton.jit(do_not_specialize=["total"])
def _search(  # type: ignore[no-untyped-def]  # Triton reads annotations as its own types
    leaves, boxes, leaf_of_node, queries, keys, total,
    COUNT: tl.constexpr, RANKS: tl.constexpr, LEAF: tl.constexpr,
    PACKET: tl.constexpr, NO_POINT: tl.constexpr,
):  # fmt: skip
    query = tl.program_id(0) * PACKET + tl.arange(0, PACKET)
    own = queries + tl.minimum(query, total - 1) * 3
    x, y, z = tl.load(own), tl.load(own + 1), tl.load(own + 2)
    rank = tl.arange(0, RANKS)[:, None].to(tl.int64)
    # The keys are distinct and unsorted, and a newcomer takes the place of the worst.
    best = tl.where(rank < COUNT, rank + NO_POINT, -1) + tl.zeros((RANKS, PACKET), tl.int64)
    worst = tl.max(best, 0)
    # In place of a stack, `trail` has a bit set for each ancestor whose sibling is still to come.
    node, trail = tl.full((), 1, tl.int32), tl.full((), 1, tl.int32)
    while node > 0:
        reach = (worst >> 32).to(tl.int32).to(tl.float32, bitcast=True)
        wanted = tl.min(_box_distance(boxes, node, x, y, z) - reach) < 0
        leaf = tl.load(leaf_of_node + node)
        if wanted & (leaf < 0):
            left = _box_distance(boxes, 2 * node, x, y, z)
            right = _box_distance(boxes, 2 * node + 1, x, y, z)
            node, trail = 2 * node + (tl.sum(right - left) < 0).to(tl.int32), 2 * trail + 1
        else:
            if wanted:
                for place in range(LEAF):
                    at = leaves + leaf * 3 * LEAF + place
                    dx, dy, dz = x - tl.load(at), y - tl.load(at + LEAF), z - tl.load(at + 2 * LEAF)
                    bits = (dx * dx + dy * dy + dz * dz).to(tl.int32, bitcast=True)
                    key = tl.minimum((bits.to(tl.int64) << 32) + leaf * LEAF + place, worst)
                    best = tl.where(best == worst[None, :], key[None, :], best)
                    worst = tl.max(best, 0)
            while (trail & 1) == 0:
                node, trail = node >> 1, trail >> 1
            node, trail = node ^ 1, trail ^ 1
    tl.store(keys + rank * total + query[None, :], best, (rank < COUNT) & (query[None, :] < total))
