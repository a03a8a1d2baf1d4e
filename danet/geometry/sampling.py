"""Farthest-point sampling."""

import numpy as np

from danet.errors import DanetError
from danet.geometry.tree import FAR, Tree, box_distance, load_leaf
from danet.runtime.compiled import kernel
from danet.runtime.lanes import LANES, largest, load, store


def farthest_points(tree: Tree, spacing: float) -> np.ndarray:
    """Keep taking the point farthest from those taken, until all lie within `spacing` of one.

    Stopping at a distance, not at a count, gives a level the same scale for every scanner.
    Indices are in tree order, and the first is 0.
    """
    if not spacing >= 0:
        raise DanetError(f"The spacing must be zero or more, not {spacing}.")
    return _sample(*tree, min(float(spacing), FAR / 2) ** 2)  # the first point's gap is FAR


@kernel
def _sample(
    order: np.ndarray, leaves: np.ndarray, boxes: np.ndarray, leaf_of_node: np.ndarray, limit: float
) -> np.ndarray:
    gaps = np.zeros(len(leaves) * LANES, np.float32)  # squared distance to the nearest taken point
    gaps[: len(order)] = FAR * FAR
    widest = np.full(len(boxes), FAR * FAR, np.float32)  # the largest gap under each node
    touched = np.empty(len(boxes), np.int32)
    taken = np.empty(len(order), np.int32)
    count = 0
    while widest[1] > limit:
        node = 1
        while leaf_of_node[node] < 0:
            node = 2 * node + (widest[2 * node + 1] > widest[2 * node])
        leaf, place = leaf_of_node[node], 0
        while gaps[leaf * LANES + place] < widest[node]:
            place += 1
        taken[count] = leaf * LANES + place
        count += 1
        x, y, z = leaves[leaf, 0, place], leaves[leaf, 1, place], leaves[leaf, 2, place]

        touched[0], done, end = 1, 0, 1
        while done < end:
            node = touched[done]
            done += 1
            if leaf_of_node[node] < 0:
                for child in range(2 * node, 2 * node + 2):
                    touched[end] = child
                    end += box_distance(boxes, child, x, y, z) < widest[child]
        for at in range(end - 1, -1, -1):
            node = touched[at]
            leaf = leaf_of_node[node]
            if leaf < 0:
                widest[node] = max(widest[2 * node], widest[2 * node + 1])
            else:
                xs, ys, zs = load_leaf(leaves, leaf)
                dx, dy, dz = xs - x, ys - y, zs - z
                gap = min(dx * dx + dy * dy + dz * dz, load(gaps, leaf * LANES))
                store(gaps, leaf * LANES, gap)
                widest[node] = largest(gap)
    return taken[:count]
