"""The Gaussian kernel density estimate that people see."""

import math

import numpy as np
from numpy.typing import ArrayLike

from danet.errors import DanetError
from danet.geometry.tree import (
    MAX_DEPTH,
    MAX_REACH,
    box_distance,
    build_tree,
    load_packet,
    point_distance,
)
from danet.geometry.voxels import read_only, voxelise
from danet.progress import Progress, silent
from danet.runtime.compiled import kernel, spread
from danet.runtime.lanes import LANES, any_lane, splat, store

_CELL = 0.6  # in bandwidths: the points of a cell this wide act as one at their centroid
_REACH = 3.8  # in bandwidths: leaves beyond this add too little to count
_BANDWIDTHS = 1e-9, 1e9  # beyond these the result does not fit a float32
_MOST_BANDWIDTHS = 1e15  # from zero to a point, so that its cell has a number
_POINTS_A_REPORT = 1 << 20


def density(xyz: ArrayLike, bandwidth: float, progress: Progress = silent) -> np.ndarray:
    """`Σ_q N(p − q; σ²I)` at each point p, over all points q, p included.

    With `xyz` (n, 3) and `bandwidth` σ in metres, the result is points a cubic metre.
    """
    bandwidth = float(bandwidth)
    positions = _checked(np.asarray(xyz), bandwidth)
    result = np.empty(len(positions), np.float32)
    if not len(positions):
        return result
    progress(0.0, "Estimating density")
    cells = voxelise(positions, _CELL * bandwidth)
    order, *tree = build_tree(cells.mean(positions))
    visit = _points_by_cell(cells.of_point, cells.counts, order)
    weights = (cells.counts[order] / (2 * math.pi * bandwidth**2) ** 1.5).astype(np.float32)
    for start in range(0, len(visit), _POINTS_A_REPORT):
        progress(start / len(visit), "Estimating density")
        share = visit[start : start + _POINTS_A_REPORT]
        packets = -(-len(share) // LANES)
        spread(_sum_kernels, packets, *tree, weights, positions, share, bandwidth, result)
    return result


def _checked(xyz: np.ndarray, bandwidth: float) -> np.ndarray:
    if xyz.ndim != 2 or xyz.shape[1] != 3 or xyz.dtype.kind not in "iuf":
        raise DanetError(f"Density needs numbers of shape (n, 3), not {xyz.shape} of {xyz.dtype}.")
    if not 0 < bandwidth < math.inf:
        raise DanetError(f"The bandwidth must be a number above zero, not {bandwidth}.")
    least, most = _BANDWIDTHS
    if not least <= bandwidth <= most:
        raise DanetError(f"The bandwidth must be from {least:g} to {most:g}, not {bandwidth:g}.")
    reach = np.maximum(-float(xyz.min(initial=0)), float(xyz.max(initial=0)))
    if not np.isfinite(reach):
        raise DanetError("Density needs finite coordinates, and some are NaN or infinite.")
    if reach > min(MAX_REACH / 2, _MOST_BANDWIDTHS * bandwidth):
        raise DanetError(
            f"A coordinate of {reach:g} is too large for a bandwidth of {bandwidth:g}."
        )
    if xyz.dtype != np.float32 and len(xyz):
        # Survey coordinates do not fit a float32 until they are taken from a point among them.
        sample = xyz[:: len(xyz) // 1000 + 1]
        xyz = np.subtract(xyz, np.median(sample, axis=0), out=np.empty(xyz.shape, np.float32))
    return read_only(xyz)


@kernel
def _points_by_cell(of_point: np.ndarray, counts: np.ndarray, order: np.ndarray) -> np.ndarray:
    next_place = np.empty(len(counts), np.int32)
    filled = 0
    for cell in order:
        next_place[cell] = filled
        filled += counts[cell]
    visit = np.empty(len(of_point), np.int32)
    for point, cell in enumerate(of_point):
        visit[next_place[cell]] = point
        next_place[cell] += 1
    return visit


@kernel
def _sum_kernels(
    start: int,
    stop: int,
    leaves: np.ndarray,
    boxes: np.ndarray,
    leaf_of_node: np.ndarray,
    weights: np.ndarray,
    positions: np.ndarray,
    visit: np.ndarray,
    bandwidth: float,
    result: np.ndarray,
) -> None:
    reach = np.float32((_REACH * bandwidth) ** 2)
    scale = np.float32(1 / (2 * bandwidth**2) / 16)
    scratch = np.empty((1, 3, LANES), np.float32)
    pending = np.empty(MAX_DEPTH, np.int64)
    for packet in range(start, stop):
        x, y, z = load_packet(positions, visit, packet, scratch)
        sums = splat(0.0)
        pending[0], depth = 1, 1
        while depth:
            depth -= 1
            node = pending[depth]
            if not any_lane(box_distance(boxes, node, x, y, z) < reach):
                continue
            leaf = leaf_of_node[node]
            if leaf < 0:
                pending[depth], pending[depth + 1] = 2 * node + 1, 2 * node
                depth += 2
                continue
            for place in range(min(LANES, len(weights) - leaf * LANES)):
                # exp(-16 t) as a cubic in t, squared four times. It is below 1e-12 at the cap.
                t = min(point_distance(leaves, leaf, place, x, y, z) * scale, 1.4)
                value = 1.0 + t * (t * (0.5 - t * (1 / 6)) - 1.0)
                for _ in range(4):
                    value = value * value
                sums += value * weights[leaf * LANES + place]
        store(scratch, 0, sums)
        for lane in range(min(LANES, len(visit) - packet * LANES)):
            result[visit[packet * LANES + lane]] = scratch[0, 0, lane]
