"""A k-d tree whose leaves are one SIMD vector wide: neighbours, sampling and density walk it."""

from typing import Any, NamedTuple

import numpy as np

from danet.errors import DanetError
from danet.geometry.voxels import read_only
from danet.runtime.compiled import kernel, spread
from danet.runtime.lanes import LANES, load

FAR = 1e15  # where a last leaf's unused places lie; its square still fits a float32
MAX_REACH = FAR / 100  # of a coordinate, so that any two points are nearer than FAR
MAX_DEPTH = 64
_SHARED_LEAVES = 512  # a branch of more leaves than this is worth splitting between threads
_MOST_BRANCHES = 16


class Tree(NamedTuple):
    """Node 1 is the root and node n has children 2n and 2n + 1. Points go by their tree order."""

    order: np.ndarray  # (n,) int32: the given points, listed in tree order
    leaves: np.ndarray  # (leaves, 3, LANES) float32 coordinates
    boxes: np.ndarray  # (nodes, 6) float32: lowest and highest corner
    leaf_of_node: np.ndarray  # (nodes,) int32; -1 for a node with children


def checked_points(points: np.ndarray) -> np.ndarray:
    """`points` as the kernels take them. Any that a walk of the tree would get lost on raise."""
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] != 3 or points.dtype.kind not in "iuf":
        raise DanetError(
            f"Points must be numbers of shape (n, 3), not {points.shape} of {points.dtype}."
        )
    if len(points) and not -MAX_REACH <= float(points.min()) <= float(points.max()) <= MAX_REACH:
        raise DanetError(f"Points need finite coordinates within ±{MAX_REACH:g}.")
    return read_only(points.astype(np.float32, copy=False))


def build_tree(positions: np.ndarray) -> Tree:
    """The tree over at least one point. Tree order keeps near points near in memory."""
    positions = checked_points(positions)
    if not len(positions):
        raise DanetError("There are no points to search among.")
    keys, branches, *arrays = _unbuilt(len(positions))
    while len(branches):
        at_once = len(branches) >= _MOST_BRANCHES or branches[0, 2] <= _SHARED_LEAVES
        growing = branches, at_once, positions, keys, *arrays
        branches = np.concatenate(spread(_grow, len(branches), *growing, grain=1))
    return Tree(*arrays)


@kernel
def _partition_at(keys: np.ndarray, start: int, stop: int, rank: int) -> None:
    """Quickselect of distinct keys, with no branch on the data in its inner loop."""
    while stop - start > 1:
        pivot_at = start + (rank * 2654435761 + stop * 40503) % (stop - start)
        pivot = keys[pivot_at]
        keys[pivot_at] = keys[stop - 1]
        below = np.uint64(start)
        for at in range(np.uint64(start), np.uint64(stop - 1)):
            key = keys[at]
            keys[at] = keys[below]
            keys[below] = key
            below += np.uint64(key < pivot)
        split = np.int64(below).item()
        keys[stop - 1] = keys[split]
        keys[split] = pivot
        if rank < split:
            stop = split
        elif rank > split + 1:
            start = split + 1
        else:
            return


@kernel
def _unbuilt(count: int) -> tuple[np.ndarray, ...]:
    """The keys, the root as a branch (node, first leaf, end leaf), and a Tree's arrays."""
    leaf_count = (count + LANES - 1) // LANES
    node_count = 2
    while node_count < 2 * leaf_count:
        node_count *= 2
    return (
        np.arange(count),  # a key is a coordinate in its high half and the point in its low half
        np.array([(1, 0, leaf_count)]),
        np.empty(count, np.int32),
        np.full((leaf_count, 3, LANES), FAR, np.float32),
        np.zeros((node_count, 6), np.float32),
        np.full(node_count, -1, np.int32),
    )


@kernel
def _grow(
    first: int,
    end: int,
    branches: np.ndarray,
    at_once: bool,
    positions: np.ndarray,
    keys: np.ndarray,
    order: np.ndarray,
    leaves: np.ndarray,
    boxes: np.ndarray,
    leaf_of_node: np.ndarray,
) -> np.ndarray:
    """Build some branches down to their leaves, or else split each once and return the halves."""
    count = len(positions)
    pending = [(branch[0], branch[1], branch[2]) for branch in branches[first:end]]
    halves = pending if at_once else pending[:0]
    while pending:
        node, first_leaf, end_leaf = pending.pop()
        start, stop = first_leaf * LANES, min(end_leaf * LANES, count)
        x0 = y0 = z0 = np.float32(np.inf)
        x1 = y1 = z1 = -x0
        for key in keys[start:stop]:
            point = key & 0x7FFFFFFF
            x, y, z = positions[point, 0], positions[point, 1], positions[point, 2]
            x0, y0, z0 = x if x < x0 else x0, y if y < y0 else y0, z if z < z0 else z0
            x1, y1, z1 = x if x > x1 else x1, y if y > y1 else y1, z if z > z1 else z1
        for side, bound in enumerate((x0, y0, z0, x1, y1, z1)):
            boxes[node, side] = bound
        if end_leaf - first_leaf == 1:
            leaf_of_node[node] = first_leaf
            for at in range(start, stop):
                order[at] = keys[at] & 0x7FFFFFFF
                for axis in range(3):
                    leaves[first_leaf, axis, at - start] = positions[order[at], axis]
            continue
        extent = max(x1 - x0, y1 - y0, z1 - z0)
        axis = 0 if extent == x1 - x0 else 1 if extent == y1 - y0 else 2
        low, scale = boxes[node, axis], 2.0**30 / (extent + 1e-30)
        for at in range(np.uint64(start), np.uint64(stop)):
            point = keys[at] & 0x7FFFFFFF
            keys[at] = int((positions[point, axis] - low) * scale) << 32 | point
        middle = (first_leaf + end_leaf) // 2
        _partition_at(keys, start, stop, middle * LANES)
        halves.append((2 * node, first_leaf, middle))
        halves.append((2 * node + 1, middle, end_leaf))
    return np.array([number for half in halves for number in half], np.int64).reshape(-1, 3)


@kernel
def box_distance(boxes: np.ndarray, node: int, x: Any, y: Any, z: Any) -> Any:
    """The squared distance to a node's box, from one point or from lanes of points."""
    dx = x - min(max(x, boxes[node, 0]), boxes[node, 3])
    dy = y - min(max(y, boxes[node, 1]), boxes[node, 4])
    dz = z - min(max(z, boxes[node, 2]), boxes[node, 5])
    return dx * dx + dy * dy + dz * dz


@kernel
def point_distance(leaves: np.ndarray, leaf: int, place: int, x: Any, y: Any, z: Any) -> Any:
    """The squared distance from lanes of points to one point of a leaf."""
    dx, dy, dz = x - leaves[leaf, 0, place], y - leaves[leaf, 1, place], z - leaves[leaf, 2, place]
    return dx * dx + dy * dy + dz * dz


@kernel
def load_leaf(leaves: np.ndarray, leaf: int) -> tuple[Any, Any, Any]:
    at = leaf * 3 * LANES
    return load(leaves, at), load(leaves, at + LANES), load(leaves, at + 2 * LANES)


@kernel
def load_packet(
    positions: np.ndarray, order: np.ndarray, packet: int, scratch: np.ndarray
) -> tuple[Any, Any, Any]:
    """The `packet`th LANES points of `order`, which walk the tree together; the last repeats."""
    for lane in range(LANES):
        point = order[min(packet * LANES + lane, len(order) - 1)]
        for axis in range(3):
            scratch[0, axis, lane] = positions[point, axis]
    return load_leaf(scratch, 0)
