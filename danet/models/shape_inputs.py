"""From a mesh or cloud to what a shape network takes: one path for training and inference."""

import re
from typing import NamedTuple

import numpy as np

from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.draw import draw_points
from danet.geometry.orientation import Axis
from danet.geometry.pyramid import build_pyramid
from danet.geometry.sampling import farthest_points
from danet.geometry.tree import build_tree
from danet.io.mesh import with_surface
from danet.models.card import Card
from danet.models.room_inputs import Sample

_PLAIN_INPUTS = 4  # the position, and a constant
_CANDIDATES = 10  # for each point that is kept
_MODELNET40 = (
    "airplane|bathtub|bed|bench|bookshelf|bottle|bowl|car|chair|cone|cup|curtain|desk|door|dresser|"
    "flower_pot|glass_box|guitar|keyboard|lamp|laptop|mantel|monitor|night_stand|person|piano|"
    "plant|radio|range_hood|sink|sofa|stairs|stool|table|tent|toilet|tv_stand|vase|wardrobe|xbox"
)


class Shape(NamedTuple):
    points: np.ndarray  # (n, 3) float32, Z up
    label: int  # its class, or among parts its category
    parts: np.ndarray | None = None  # (n,) each point's part


def input_count(card: Card) -> int:
    """A part network is also told the shape's category."""
    return _PLAIN_INPUTS + len(card.categories)


def up_of(scan: Scan, up: Axis | str | None = None) -> Axis:
    """`up` if given, else the format's; Y for a name as in resampled ModelNet or ShapeNet part."""
    if up := up or scan.up:
        return Axis.parse(up)
    if scan.path is None:
        return Axis.Z
    # Any word would not do: "scan_0001.txt" and "statue_2024.txt" are no part of a data set.
    classes = f"{_MODELNET40}|{re.escape(scan.path.absolute().parent.name)}"
    y_up_names = rf"(({classes})_\d{{4}}|[0-9a-f]{{20,}})\.txt"
    return Axis.Y if re.fullmatch(y_up_names, scan.path.name, re.IGNORECASE) else Axis.Z


def shape_points(scan: Scan, count: int, up: Axis) -> np.ndarray:
    """At most `count` points spread evenly over a mesh or cloud, Z up, about the scan's origin."""
    if not np.ptp(scan.bounds, axis=0).any():
        raise DanetError(f"{scan.name}: all its points lie in one place, so it has no shape")
    positions = scan.positions
    if scan.faces is not None:
        a, b, c = positions[scan.faces.T].astype(np.float64)
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        positions = with_surface(scan, (area / (_CANDIDATES * count)) ** 0.5).positions
        on_a_face = np.ones(len(positions), bool)
        on_a_face[: len(scan)] = False
        on_a_face[scan.faces] = True
        positions = positions[on_a_face]
    # Each draw leaves the points in an order that depends on nothing but where they are.
    candidates = draw_points(positions, _most_candidates(count))
    return draw_points(evenly(upright(candidates, up), count), count)


def upright(positions: np.ndarray, up: Axis) -> np.ndarray:
    return positions @ up.rotation.T.astype(np.float32)


def evenly(positions: np.ndarray, count: int) -> np.ndarray:
    """`positions`, or `count` of them by farthest-point sampling if there are more."""
    if len(positions) <= count:
        return positions
    if len(positions) > (most := _most_candidates(count)):
        positions = positions[np.random.default_rng(0).choice(len(positions), most, replace=False)]
    return positions[_spread_out(in_unit_ball(positions), 0.25 / count**0.5)[:count]]


def _most_candidates(count: int) -> int:
    return 10 * _CANDIDATES * count


def in_unit_ball(positions: np.ndarray) -> np.ndarray:
    """Centred on the bounding box, which unlike the mean does not move with the density."""
    by_axis = np.ascontiguousarray(positions.T, np.float32)
    by_axis = (
        by_axis - (by_axis.min(axis=1, keepdims=True) + by_axis.max(axis=1, keepdims=True)) / 2
    )
    return np.ascontiguousarray(by_axis.T) / (np.sqrt(np.square(by_axis).sum(axis=0).max()) or 1)


def prepare_shape(positions: np.ndarray, card: Card, category: int | None = None) -> Sample:
    """Level 0 keeps points a spacing apart, so it matters little how the shape was sampled."""
    positions = in_unit_ball(positions)
    kept = _spread_out(positions, card.preprocessing.spacings[0])
    pyramid, order = build_pyramid(positions[kept], np.ones(len(kept)), card.preprocessing)
    inputs = np.zeros((len(kept), input_count(card)), np.float32)
    inputs[:, :3] = 2 * pyramid.levels[0].positions
    inputs[:, 3] = 1
    if card.categories:
        assert category is not None
        inputs[:, _PLAIN_INPUTS + category] = 1
    return Sample(pyramid, inputs, kept[order])


def _spread_out(positions: np.ndarray, spacing: float) -> np.ndarray:
    tree = build_tree(positions)
    return tree.order[farthest_points(tree, spacing)]
