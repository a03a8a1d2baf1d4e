"""The loops behind `danet.kernels.cpu`. Channel counts are multiples of LANES.

`basis` and `rows` are tuples whose lengths are C_mid and the rows of L, so their loops unroll.
"""

import numpy as np

from danet.runtime.compiled import kernel
from danet.runtime.lanes import LANES, load, load_every, splat, sqrt, store, where

Array = np.ndarray
Width = tuple[int, ...]


@kernel
def gather_edges(
    start: int, stop: int, positions: Array, density: Array, neighbours: Array, edges: Array
) -> None:
    count = neighbours.shape[1]
    for row in range(start, stop):
        i = neighbours[row, 0]
        x, y, z, own = positions[i, 0], positions[i, 1], positions[i, 2], density[i]
        for rank in range(count):
            j, edge = np.uint32(neighbours[row, rank]), np.uint64(row * count + rank)
            edges[0, edge] = positions[j, 0] - x
            edges[1, edge] = positions[j, 1] - y
            edges[2, edge] = positions[j, 2] - z
            edges[4, edge] = own
            edges[5, edge] = density[j] - own


@kernel
def scale_offsets(
    start: int, stop: int, scale: float, reach: float, usual_length: float, edges: Array
) -> None:
    row = edges.shape[1]
    for at in range(start * LANES, stop * LANES, LANES):
        x, y, z = load(edges, at), load(edges, at + row), load(edges, at + 2 * row)
        squared = x * x + y * y + z * z
        factor = scale / sqrt(1.0 + squared * (scale * scale / (reach * reach)))
        store(edges, at, x * factor)
        store(edges, at + row, y * factor)
        store(edges, at + 2 * row, z * factor)
        store(edges, at + 3 * row, sqrt(squared) * factor - usual_length)


@kernel
def _hidden_layer(
    edges: Array, at: int, first: Array, slope: float, hidden: Array, rows: Width
) -> None:
    for unit in range(len(first)):
        value = splat(first[unit, len(rows)])
        for row in range(len(rows)):
            value += load(edges, row * edges.shape[1] + at) * first[unit, row]
        store(hidden, unit * LANES, max(value, value * slope))


@kernel
def weigh(
    start: int,
    stop: int,
    edges: Array,
    first: Array,
    second: Array,
    slope: float,
    weights: Array,
    rows: Width,
) -> None:
    units = len(first)
    hidden = np.empty((units, LANES), np.float32)
    for at in range(start * LANES, stop * LANES, LANES):
        _hidden_layer(edges, at, first, slope, hidden, rows)
        for m in range(len(second)):
            value = splat(second[m, units])
            for unit in range(units):
                value += load(hidden, unit * LANES) * second[m, unit]
            store(weights, m * edges.shape[1] + at, value)


@kernel
def weigh_backward(
    start: int,
    stop: int,
    edges: Array,
    first: Array,
    second: Array,
    slope: float,
    grad: Array,
    rows: Width,
    basis: Width,
) -> tuple[Array, Array]:
    """The gradients of both matrices, each with a last axis of lanes that is still to be summed."""
    units, count = len(first), edges.shape[1]
    grad_first = np.zeros((*first.shape, LANES), np.float32)
    grad_second = np.zeros((*second.shape, LANES), np.float32)
    hidden = np.empty((units, LANES), np.float32)
    for at in range(start * LANES, stop * LANES, LANES):
        _hidden_layer(edges, at, first, slope, hidden, rows)
        for unit in range(units):
            value, back = load(hidden, unit * LANES), splat(0.0)
            for m in range(len(basis)):
                incoming, place = load(grad, m * count + at), (m * (units + 1) + unit) * LANES
                back += incoming * second[m, unit]
                store(grad_second, place, load(grad_second, place) + incoming * value)
            back = where(splat(0.0) < value, back, back * slope)
            place = unit * (len(rows) + 1) * LANES
            for row in range(len(rows)):
                gain = back * load(edges, row * count + at)
                store(grad_first, place, load(grad_first, place) + gain)
                place += LANES
            store(grad_first, place, load(grad_first, place) + back)
        for m in range(len(basis)):
            place = (m * (units + 1) + units) * LANES
            store(grad_second, place, load(grad_second, place) + load(grad, m * count + at))
    return grad_first, grad_second


@kernel
def pool(
    start: int,
    stop: int,
    projected: Array,
    weights: Array,
    neighbours: Array,
    pooled: Array,
    winners: Array,
    basis: Width,
) -> None:
    """Gather, sum over m and max over j. `projected` is h as (n, C_mid, C_out)."""
    count, channels = neighbours.shape[1], pooled.shape[1]
    for i in range(start, stop):
        for o in range(0, channels, LANES):
            best, winner = splat(-np.inf), splat(0)
            for rank in range(count):
                edge = np.uint64(i * count + rank)
                at = neighbours[np.uint64(i), np.uint64(rank)] * len(basis) * channels + o
                value = load(projected, at) * weights[0, edge]
                for m in range(1, len(basis)):
                    value += load(projected, at + m * channels) * weights[m, edge]
                winner = where(best < value, rank, winner)
                best = max(best, value)
            store(pooled, i * channels + o, best)
            store(winners, i * channels + o, winner)


@kernel
def pool_backward(
    start: int,
    stop: int,
    projected: Array,
    weights: Array,
    neighbours: Array,
    winners: Array,
    grad: Array,
    grad_projected: Array,
    grad_weights: Array,
    done: Array,
    basis: Width,
) -> None:
    """For centres `start` to `stop`: add to `grad_projected`, and fill in `grad_weights`.

    Only the winning neighbour of a channel gets a gradient. `grad_projected` is laid out as
    (n, C_out, C_mid), so that all that a winner gets is one short vector. A share of the centres
    writes only to the same share of its rows; a centre that reaches beyond those is not `done`.
    """
    size, count, channels = len(basis), neighbours.shape[1], grad.shape[1]
    low, high = start * len(projected) // len(done), stop * len(projected) // len(done)
    own = np.empty((count, size), np.float32)
    grad_own = np.zeros((count, size), np.float32)
    for i in range(np.uint64(start), np.uint64(stop)):
        beyond = False
        for rank in range(count):
            beyond |= not low <= neighbours[i, rank] < high
        if beyond or done[i]:
            continue
        done[i] = True
        first = np.int64(i) * count
        for rank in range(count):
            store(own, rank * size, load_every(weights, first + rank, weights.shape[1], basis))
        for o in range(np.uint64(channels)):
            rank, incoming = winners[i, o], grad[i, o]
            row = neighbours[i, rank] * size * channels
            at = row + np.int64(o) * size
            gain = load_every(own, rank * size, 1, basis) * incoming
            store(grad_projected, at, load_every(grad_projected, at, 1, basis) + gain)
            gain = load_every(projected, row + np.int64(o), channels, basis) * incoming
            store(grad_own, rank * size, load_every(grad_own, rank * size, 1, basis) + gain)
        for m in range(size):
            for rank in range(count):
                grad_weights[m, np.uint64(first + rank)] = grad_own[rank, m]
                grad_own[rank, m] = 0


@kernel
def blend(
    start: int, stop: int, features: Array, indices: Array, weights: Array, blended: Array
) -> None:
    channels = features.shape[1]
    for i in range(start, stop):
        for o in range(0, channels, LANES):
            value = splat(0.0)
            for rank in range(indices.shape[1]):
                value += load(features, indices[i, rank] * channels + o) * weights[i, rank]
            store(blended, i * channels + o, value)


@kernel
def blend_backward(grad: Array, indices: Array, weights: Array, grad_features: Array) -> None:
    channels = grad.shape[1]
    for i in range(len(indices)):
        for rank in range(indices.shape[1]):
            for o in range(0, channels, LANES):
                at = indices[i, rank] * channels + o
                gain = load(grad, i * channels + o) * weights[i, rank]
                store(grad_features, at, load(grad_features, at) + gain)
