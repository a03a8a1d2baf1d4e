"""A room under construction: its outline, its walls and the space still free."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from danet.simulator.choices import Kind
from danet.simulator.scene import CLUTTER, WALL, Pen, Spot
from danet.simulator.style import Style

_TOUCH = 0.004  # metres by which neighbours may overlap


class Hole(NamedTuple):
    """A door, a window or a plain opening, measured along its wall and up from the floor."""

    left: float
    right: float
    sill: float
    lintel: float
    label: int = WALL  # DOOR or WINDOW, unless it is a plain opening
    owner: object | None = None
    casing: float = 0  # the width of a door's frame, which lies within the hole


@dataclass(eq=False)
class Wall:
    pen: Pen  # at the wall's start, with x along it and y into the room
    length: float
    holes: list[Hole] = field(default_factory=list)
    thickness: float = 0
    outer: bool = True  # whether no other room lies behind it

    def along(self, point: np.ndarray) -> float:
        """How far along the wall a point lies."""
        return float((point - self.pen.position) @ self.pen.pose[:3, 0])

    def line(self, behind: float = 0) -> shapely.LineString:
        """In plan, `behind` metres back from its face."""
        return shapely.LineString([self.pen.at(x, -behind).position[:2] for x in (0, self.length)])

    def distance(self, point: np.ndarray) -> float:
        """How far a point is from the wall's plane."""
        return abs(float((point - self.pen.position) @ self.pen.pose[:3, 1]))


class Room:
    """Things reserve upright boxes here, so that they do not stand in each other."""

    def __init__(self, kind: Kind, outline: shapely.Polygon, style: Style, base: float = 0) -> None:
        self.base = base  # the height of its storey; the room itself is drawn on a floor at 0
        self.kind, self.style, self.dice, self.height = kind, style, style.dice, style.height
        self.outline = shapely.orient_polygons(outline.simplify(1e-6))
        self.pen = Pen.blank()
        self.walls = []
        for (x, y), (next_x, next_y) in pairwise(self.outline.exterior.coords):
            turn = math.degrees(math.atan2(next_y - y, next_x - x))
            pen = self.pen.at(x, y, turn=turn).labelled(WALL)
            self.walls.append(Wall(pen, math.hypot(next_x - x, next_y - y)))
        self.ceiling = self.outline.buffer(0.05, join_style="mitre")
        self.flat_ceiling = True
        self.stairwell = shapely.Polygon()  # the hole in the floor
        self.lamps: list[np.ndarray] = []
        self.windows: list[np.ndarray] = []
        self.doorways: list[Pen] = []  # the open ones
        self.lookouts: list[np.ndarray] = []  # places on stairs, from which it is scanned too
        self.filled = np.empty((0, 2, 3))  # centre and half size of each box
        self._passages = np.empty((0, 2, 3))
        self._inside = self.outline.buffer(0.01, join_style="mitre")
        shapely.prepare(self._inside)

    def fill(self, spot: Spot) -> None:
        self.filled = np.concatenate([self.filled, [_bounds(spot)]])

    def keep_clear(self, spot: Spot) -> None:
        """Furniture stays out of this space; loose things may lie in it."""
        self._passages = np.concatenate([self._passages, [_bounds(spot)]])

    def holds(self, spot: Spot) -> bool:
        """Whether the spot lies within the walls and under the ceiling."""
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (spot.width, spot.depth) / 2
        footprint = shapely.polygons(corners @ spot.pen.pose[:2, :2].T + spot.pen.position[:2])
        low_enough = spot.pen.position[2] + spot.height <= self.height + _TOUCH
        return bool(low_enough and self._inside.contains(footprint))

    def is_free(self, spot: Spot, *, loose: bool = False) -> bool:
        centre, half = _bounds(spot)
        boxes = self._boxes(loose)
        overlaps = np.abs(boxes[:, 0] - centre) < boxes[:, 1] + half - _TOUCH
        return not overlaps.all(1).any() and self.holds(spot)

    def take(self, spot: Spot, *, loose: bool = False) -> bool:
        """Reserve the spot if it is free."""
        free = self.is_free(spot, loose=loose)
        if free:
            self.fill(spot)
        return free

    def by_wall(
        self,
        width: float,
        depth: float,
        height: float,
        *,
        bottom: float = 0,
        narrowest: float | None = None,
        gap: float = 0.02,
        front: float = 0,
        snug: float = 0.6,
        walls: Sequence[Wall] | None = None,
        loose: bool = False,
        reserve: bool = True,
    ) -> Spot | None:
        """Reserve a spot with its back to a wall and `front` metres clear before it.

        It shrinks to `narrowest` if it must, and touches a neighbour with the chance `snug`.
        """
        for wall in self.dice.shuffled(self.walls if walls is None else walls):
            spans = self._free_spans(wall, gap + depth, bottom, bottom + height, loose)
            for start, end in self.dice.shuffled(spans):
                if end - start < (narrowest or width):
                    continue
                fitted = min(width, end - start)
                along = self.dice.whole(0, 1) if self.dice.chance(snug) else self.dice(0, 1)
                x = start + fitted / 2 + along * (end - start - fitted)
                pen = wall.pen.at(x, gap + depth / 2, bottom).labelled(CLUTTER)
                spot = Spot(pen, fitted, depth, height)
                before = Spot(spot.pen.at(y=(depth + front) / 2), 0.4 * fitted, front, height)
                if front and not self.is_free(before, loose=True):
                    continue
                if self.is_free(spot, loose=loose):
                    if reserve:
                        self.fill(spot)
                    if front:
                        self.keep_clear(before)
                    return spot
        return None

    def in_the_open(
        self, width: float, depth: float, height: float, *, margin: float = 0, loose: bool = False
    ) -> Spot | None:
        """Reserve a spot anywhere on the floor. Loose things stand at any angle."""
        west, south, east, north = self.outline.bounds
        for _ in range(25):
            turn = self.dice(0, 360) if loose else 90 * self.dice.whole(0, 3)
            pen = self.pen.at(self.dice(west, east), self.dice(south, north), turn=turn)
            roomy = Spot(pen, width + 2 * margin, depth + 2 * margin, height)
            if self.is_free(roomy, loose=loose):
                self.keep_clear(roomy)
                self.fill(spot := Spot(pen, width, depth, height))
                return spot
        return None

    def middle(self) -> Spot:
        """The rectangle around the room, with its width along the longer side."""
        west, south, east, north = self.outline.bounds
        short, long = sorted((east - west, north - south))
        turn = 90 * (north - south > east - west)
        pen = self.pen.at((west + east) / 2, (south + north) / 2, turn=turn)
        return Spot(pen, long, short, self.height)

    def _boxes(self, loose: bool) -> np.ndarray:
        return self.filled if loose else np.concatenate([self.filled, self._passages])

    def _free_spans(
        self, wall: Wall, depth: float, bottom: float, top: float, loose: bool
    ) -> list[tuple[float, float]]:
        boxes, axes = self._boxes(loose), wall.pen.pose[:3, :3]
        centres, halves = (boxes[:, 0] - wall.pen.position) @ axes, boxes[:, 1] @ np.abs(axes)
        low, high = centres - halves, centres + halves
        near = (low[:, 1:] + _TOUCH < (depth, top)) & (high[:, 1:] - _TOUCH > (0, bottom))
        blocked = sorted(zip(low[near.all(1), 0], high[near.all(1), 0], strict=True))
        spans, reached = [], 0.0
        for start, end in [*blocked, (wall.length, wall.length)]:
            if min(start, wall.length) > reached:
                spans.append((reached, min(start, wall.length)))
            reached = max(reached, end)
        return spans


def _bounds(spot: Spot) -> np.ndarray:
    half = np.abs(spot.pen.pose[:3, :3]) @ (spot.width, spot.depth, spot.height) / 2
    return np.array([spot.pen.position + np.array([0, 0, spot.height / 2]), half])
