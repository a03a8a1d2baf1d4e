"""What lies just behind a room's walls: their outer faces, and the passages behind its doors."""

import math
from itertools import pairwise

import numpy as np
import shapely

from danet.simulator import materials
from danet.simulator.dice import Dice
from danet.simulator.plans import WALL_THICKNESS
from danet.simulator.premises import Premises
from danet.simulator.room import Wall
from danet.simulator.scene import CEILING, FLOOR, WALL
from danet.simulator.shapes import sheet
from danet.simulator.shell import around_holes, line_hole


def add_envelope(premises: Premises, dice: Dice, ground: float) -> None:
    """The outer faces, from the ground up, and the reveals of their doors and windows."""
    finish = dice.pick((materials.masonry(dice), materials.paint(dice, 0.3)))
    footprint = shapely.orient_polygons(premises.footprint(), exterior_cw=True)
    floors, top = premises.floors, premises.bounds()[1, 2] + dice(0.3, 1.2)
    for base, (bottom, end) in zip(floors, pairwise([ground, *floors[1:], top]), strict=True):
        rooms = [room for room in premises.rooms if room.base == base]
        inner = [wall for room in rooms for wall in room.walls if wall.outer]
        for (x, y), (next_x, next_y) in pairwise(footprint.exterior.coords):
            turn = math.degrees(math.atan2(next_y - y, next_x - x))
            pen = rooms[0].pen.at(x, y, turn=turn).labelled(WALL)
            face = Wall(pen, math.hypot(next_x - x, next_y - y))
            for wall in inner:
                _carry_holes(wall, face, premises.outer_wall)
            for across, up in around_holes(face, bottom - base, end - base):
                pen.draw(across, 0, up, finish)
        for wall in inner:
            for hole in wall.holes:
                line_hole(wall, hole, premises.outer_wall, finish)
                if not hole.sill:
                    threshold = wall.pen.at(z=-0.002).labelled(FLOOR)
                    threshold.draw((hole.left, hole.right), (-premises.outer_wall, 0), 0, finish)
    roof = sheet(
        footprint.buffer(dice.pick((0, dice(0.1, 0.5))), join_style="mitre"), facing_up=True
    )
    premises.rooms[0].pen.at(z=top).labelled(CEILING).place(roof, finish)


def _carry_holes(wall: Wall, face: Wall, thickness: float) -> None:
    behind = wall.pen.pose[:3, 1] @ face.pen.pose[:3, 1] < -0.999
    if behind and abs(face.distance(wall.pen.position) - thickness) < 0.01:
        for hole in wall.holes:
            ends = [face.along(wall.pen.at(x).position) for x in (hole.right, hole.left)]
            left, right = np.clip(ends, 0, face.length)
            if left < right:
                face.holes.append(hole._replace(left=left, right=right))


def add_passages(premises: Premises, dice: Dice) -> None:
    """What a scan that is not cut out along the walls catches through an open door."""
    hull = shapely.union_all([room.outline for room in premises.rooms]).convex_hull.exterior
    for room in premises.rooms:
        style, depth = room.style, dice(1.3, 2.8)
        for doorway in room.doorways:
            if hull.distance(shapely.Point(doorway.position)) > 0.01:
                continue
            beyond, pen = (-depth, -WALL_THICKNESS / 2), doorway.labelled(WALL)
            pen.labelled(FLOOR).draw(4, beyond, 0, style.floor)
            pen.at(z=room.height).labelled(CEILING).draw(4, beyond, 0, style.ceiling)
            pen.at(y=-depth).draw(4, 0, (0, room.height), style.wall)
            for side in (-2, 2) if len(room.doorways) == 1 else ():
                pen.at(side).draw(0, beyond, (0, room.height), style.wall)
