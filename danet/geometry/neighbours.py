"""Exact nearest neighbours, LANES queries at a time."""

import numpy as np

from danet.errors import DanetError
from danet.geometry.tree import (
    FAR,
    MAX_DEPTH,
    Tree,
    box_distance,
    build_tree,
    checked_points,
    load_packet,
    point_distance,
)
from danet.runtime.compiled import kernel, spread
from danet.runtime.lanes import LANES, any_lane, load, splat, store, total, where


def nearest(
    positions: np.ndarray, count: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and squared distances (queries, count) of the nearest `positions`, nearest first.

    Without `queries` the points look for each other, and each finds itself.
    """
    tree = build_tree(positions)
    if queries is None:
        found, distances = search(tree, positions, count, tree.order)
    else:
        visit = build_tree(queries).order if len(queries) else None
        found, distances = search(tree, queries, count, visit)
    return tree.order[found], distances


def search(
    tree: Tree, queries: np.ndarray, count: int, visit: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """As `nearest`, with indices in tree order. A tree that is too small repeats its farthest.

    It is fast when queries that are close in `visit` (by default, as given) are close in space.
    """
    queries = checked_points(queries)
    if count < 1:
        raise DanetError(f"At least one neighbour must be asked for, not {count}.")
    if visit is None:
        visit = np.arange(len(queries), dtype=np.int32)
    elif not _is_permutation(visit, len(queries)):
        raise DanetError("The order of visits must name each query once.")
    found = np.empty((len(queries), count), np.int32)
    distances = np.empty((len(queries), count), np.float32)
    spread(_search, -(-len(queries) // LANES), *tree, queries, visit, found, distances, grain=32)
    return found, distances


def _is_permutation(order: np.ndarray, count: int) -> bool:
    if order.shape != (count,) or not 0 <= order.min(initial=0) <= order.max(initial=0) < count:
        return False
    named = np.zeros(count, bool)
    named[order] = True
    return bool(named.all())


@kernel
def _search(
    start: int,
    stop: int,
    order: np.ndarray,
    leaves: np.ndarray,
    boxes: np.ndarray,
    leaf_of_node: np.ndarray,
    queries: np.ndarray,
    visit: np.ndarray,
    found: np.ndarray,
    distances: np.ndarray,
) -> None:
    ranks = min(found.shape[1], len(order))
    best = np.empty((ranks, LANES), np.float32)
    best_points = np.zeros((ranks, LANES), np.int32)
    scratch = np.empty((1, 3, LANES), np.float32)
    pending = np.empty(MAX_DEPTH, np.int64)
    for packet in range(start, stop):
        x, y, z = load_packet(queries, visit, packet, scratch)
        worst = splat(FAR * FAR)
        for rank in range(ranks):
            store(best, rank * LANES, worst)
        pending[0], depth = 1, 1
        while depth:
            depth -= 1
            node = pending[depth]
            if not any_lane(box_distance(boxes, node, x, y, z) < worst):
                continue
            leaf = leaf_of_node[node]
            if leaf < 0:
                left = box_distance(boxes, 2 * node, x, y, z)
                nearer = 2 * node + (total(box_distance(boxes, 2 * node + 1, x, y, z) - left) < 0)
                pending[depth], pending[depth + 1] = nearer ^ 1, nearer
                depth += 2
                continue
            for place in range(min(LANES, len(order) - leaf * LANES)):
                distance = point_distance(leaves, leaf, place, x, y, z)
                if not any_lane(distance < worst):
                    continue
                # In every lane at once: sink the newcomer to its rank and carry the rest along.
                point = splat(leaf * LANES + place)
                for at in range(0, ranks * LANES, LANES):
                    held, held_point = load(best, at), load(best_points, at)
                    closer = distance < held
                    worst = min(distance, held)
                    store(best, at, worst)
                    store(best_points, at, where(closer, point, held_point))
                    distance, point = max(held, distance), where(closer, held_point, point)
        for lane in range(min(LANES, len(visit) - packet * LANES)):
            query = visit[packet * LANES + lane]
            for rank in range(found.shape[1]):
                found[query, rank] = best_points[min(rank, ranks - 1), lane]
                distances[query, rank] = best[min(rank, ranks - 1), lane]
