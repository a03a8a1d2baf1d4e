"""The walls between rooms, and the doors, arches and gaps in them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from danet.simulator.doors import add_door, pick_door
from danet.simulator.room import Hole, Room, Wall
from danet.simulator.scene import CEILING, Spot
from danet.simulator.shell import line_hole


class Partition(NamedTuple):
    """The stretch of wall that two rooms share. `start` and `end` are along the first wall."""

    rooms: tuple[Room, Room]
    walls: tuple[Wall, Wall]
    start: float
    end: float

    def across(self, x: float) -> float:
        """Where on the second wall lies what is `x` along the first."""
        return self.walls[1].along(self.walls[0].pen.at(x).position)


def find_partition(first: Room, second: Room, thickness: float) -> Partition | None:
    """If the rooms are neighbours. Their two walls are marked as inner ones."""
    for wall in first.walls:
        for other in second.walls:
            back_to_back = wall.pen.pose[:3, 1] @ other.pen.pose[:3, 1] < -0.99
            if not back_to_back or abs(wall.distance(other.pen.position) - thickness) > 0.01:
                continue
            start = max(0, wall.along(other.pen.at(other.length).position))
            end = min(wall.length, wall.along(other.pen.position))
            if end - start > 0.05:
                for side in (wall, other):
                    side.outer, side.thickness = False, thickness
                return Partition((first, second), (wall, other), start, end)
    return None


def add_shared_door(partition: Partition) -> tuple[object, object]:
    """A door that opens into the first room. Returns the owners of its two sides."""
    (room, _), (wall, other), start, end = partition
    dice = room.dice
    door = pick_door(room.style, room.kind)._replace(panel=0, recess=0.02)
    door = door._replace(leaf=min(door.leaf, end - start - 2 * door.casing - 0.04))
    slack = (end - start - door.width) / 2
    x = (start + end) / 2 + dice.sign() * max(0, slack - dice(0.03, 0.5))
    add_door(room, wall, x, door)
    add_door(
        partition.rooms[1],
        other,
        partition.across(x),
        door._replace(angle=None) if door.angle else door,
    )
    for side in (wall, other):
        line_hole(side, side.holes[-1], side.thickness / 2, room.style.trim)
    return wall.holes[-1].owner, other.holes[-1].owner


def open_up(partition: Partition) -> None:
    """Take the wall away, or leave a wide opening, an arch or a half wall."""
    (room, _), _, start, end = partition
    dice, top = room.dice, room.height
    way = dice.weighted(
        {"gone": 4, "opening": 3, "arch": 1.5, "half wall": 2 * (end - start > 2.2)}
    )
    if way in ("gone", "half wall"):
        wall = partition.walls[0]
        for x in (start, end):
            wall.pen.at(x).draw(0, (-wall.thickness, 0), (0, top), room.style.wall)
    if way == "gone":
        _cut(partition, Hole(start, end, 0, top))
    elif way == "half wall":
        split = start + dice(0.9, 0.5 * (end - start))
        _cut(partition, Hole(start, split, 0, top))
        _cut(partition, Hole(split, end, dice(0.85, 1.2), top))
    else:
        width = min(dice(1, 2.8), end - start - 0.1)
        left = dice(start + 0.05, end - width - 0.05)
        hole = Hole(left, left + width, 0, min(dice(2.05, 2.45), top - 0.1))
        _cut(partition, hole)
        if way == "arch":
            _draw_arch(room, partition.walls[0], hole)


def _cut(partition: Partition, hole: Hole) -> None:
    mirrored = hole._replace(left=partition.across(hole.right), right=partition.across(hole.left))
    for room, wall, side in zip(partition.rooms, partition.walls, (hole, mirrored), strict=True):
        wall.holes.append(side)
        pen, width = wall.pen.at((side.left + side.right) / 2, z=side.sill), side.right - side.left
        depth, height = wall.thickness / 2, side.lintel - side.sill
        if side.lintel < room.height:
            line_hole(wall, side, depth, room.style.wall)
        else:
            pen.at(z=height).labelled(CEILING).draw(width, (-depth, 0), 0, room.style.ceiling)
            if side.sill:
                pen.draw(width, (-depth, 0), (-side.sill, 0), room.style.wall)
        room.fill(Spot(pen.at(y=0.02), width, 0.04, height))
        if not side.sill:
            room.keep_clear(Spot(pen.at(y=0.3), min(width, 1.2), 0.6, 2))


def _draw_arch(room: Room, wall: Wall, hole: Hole) -> None:
    half, steps = (hole.right - hole.left) / 2, 24
    rise = min(half, room.dice(0.25, 0.6))
    pen = wall.pen.at(hole.left + half, z=hole.lintel)
    edges = np.cos(np.linspace(0, np.pi, steps + 1))
    for first, second in pairwise(edges):
        drop = rise * (1 - np.sqrt(1 - ((first + second) / 2) ** 2))
        pen.draw((half * first, half * second), (-wall.thickness, 0), (-drop, 0), room.style.wall)
