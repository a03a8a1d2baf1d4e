"""Floor, ceiling, walls, beams and columns."""

import math

import numpy as np
import shapely

from danet.training.simulator import materials
from danet.training.simulator.choices import Kind
from danet.training.simulator.plans import WALL_THICKNESS
from danet.training.simulator.room import Room, Wall
from danet.training.simulator.scene import BEAM, CEILING, COLUMN, FLOOR, Spot
from danet.training.simulator.shapes import BOX, CYLINDER, sheet

_HEADROOM = 2.12


def close_shell(room: Room) -> None:
    """Comes last, when the openings and the recessed lamps are known."""
    style, dice = room.style, room.dice
    ground = room.outline.buffer(WALL_THICKNESS / 2, join_style="mitre")
    room.pen.labelled(FLOOR).place(sheet(ground, facing_up=True), style.floor)
    ceiling = sheet(room.ceiling, facing_up=False)
    room.pen.at(z=room.height).labelled(CEILING).place(ceiling, style.ceiling)

    # Skirting boards, and sometimes panelling or a cable duct, are part of the wall.
    bands = [((0.0, dice(0.06, 0.15)), 0.012, style.trim)] if dice.chance(0.8) else []
    if dice.chance(0.5 if room.kind == Kind.BATHROOM else 0.06):
        bands = [((0.0, dice(0.8, 1.5)), 0.006, materials.masonry(dice))]
    if dice.chance(0.12):
        level = dice.pick((dice(0.2, 1), dice(0.8, 1), room.height - 0.1))
        bands.append(((level, level + dice(0.05, 0.1)), dice(0.015, 0.05), materials.white(dice)))
    for wall in room.walls:
        accent = dice.pick((materials.paint(dice, 1), materials.masonry(dice)))
        finish = accent if dice.chance(0.05) else style.wall
        for across, up in _around_holes(wall, 0, room.height):
            wall.pen.draw(across, 0, up, finish)
        for (bottom, top), depth, material in bands:
            for across, up in _around_holes(wall, bottom, top):
                wall.pen.draw(across, (0, depth), up, material)


def _around_holes(
    wall: Wall, bottom: float, top: float
) -> list[tuple[tuple[float, float], tuple[float, float]]]:
    pieces, reached = [], 0.0
    for left, right, sill, lintel, *_ in sorted(wall.holes, key=lambda hole: hole[0]):
        pieces.append(((reached, left), (bottom, top)))
        pieces.append(((left, right), (bottom, min(sill, top))))
        pieces.append(((left, right), (max(lintel, bottom), top)))
        reached = right
    pieces.append(((reached, wall.length), (bottom, top)))
    return [(across, up) for across, up in pieces if across[0] < across[1] and up[0] < up[1]]


def add_columns(room: Room) -> None:
    """In corners, along walls, and free-standing in large rooms."""
    dice = room.dice
    finish = room.style.wall if dice.chance(0.85) else materials.masonry(dice)
    width, depth = dice(0.25, dice.pick((0.55, 0.85))), dice(0.12, 0.42)
    corridor = room.kind == Kind.CORRIDOR
    walls = [wall for wall in dice.shuffled(room.walls) if wall.length > 2]
    for wall in (walls * 2)[: dice.whole(1, 1 + int(room.outline.length / 11))]:
        # Reserved only from desk height up, because desks are fitted around columns.
        size = (width, min(depth, 0.3) if corridor else depth, room.height - 0.8)
        if spot := room.by_wall(
            *size, bottom=0.8, gap=0, snug=0.1 if corridor else 0.75, walls=[wall]
        ):
            spot.pen.labelled(COLUMN).draw(spot.width, spot.depth, (-0.8, spot.height), finish)
    if room.outline.area > 28 and not corridor and dice.chance(0.45):
        side, shape = dice(0.28, 0.7), dice.pick((BOX, BOX, CYLINDER))
        for _ in dice.times(1, 2):
            if spot := room.in_the_open(side, side, room.height, margin=0.7):
                spot.pen.labelled(COLUMN).draw(side, side, (0, room.height), finish, shape)


def add_beams(room: Room, door_wall: Wall | None) -> None:
    """Boxed in along walls, or spanning the room."""
    dice, style = room.dice, room.style
    drop = min(dice(0.25, 0.85), room.height - _HEADROOM - dice(0.03, 0.12))
    finish = style.wall if dice.chance(0.85) else materials.laminate(dice)
    if dice.chance(0.72):
        walls = [wall for wall in room.walls if wall.length > 1.5]
        first = door_wall if door_wall and dice.chance(0.6) else dice.pick(walls)
        for wall in [first, *(wall for wall in walls if wall is not first and dice.chance(0.12))]:
            pen = wall.pen.at(wall.length / 2, (depth := dice(0.13, 0.65)) / 2, room.height - drop)
            pen.labelled(BEAM).draw(wall.length, depth, (0, drop), finish)
            room.fill(Spot(pen, wall.length, depth, drop))
        return
    middle, thickness = room.middle(), dice(0.15, 0.5)
    count = max(1, round(middle.width / dice(1.8, 5)))
    for x in (np.arange(count) + 0.5 + dice.around(0.3)) * middle.width / count - middle.width / 2:
        pen = middle.pen.at(x, z=room.height - 0.7 * drop)
        pen.labelled(BEAM).draw(thickness, middle.depth, (0, 0.7 * drop), finish)
        room.fill(Spot(pen, thickness, middle.depth, 0.7 * drop))


def add_lowered_ceiling(room: Room) -> None:
    """One end of the room under a lower ceiling, too wide to be a beam."""
    middle, dice = room.middle(), room.dice
    width, drop = dice(1.3, max(1.3, middle.width / 2)), min(dice(0.1, 0.6), room.height - 2.25)
    pen = middle.pen.at((middle.width - width) / 2, z=room.height - drop)
    pen.labelled(CEILING).draw(width, middle.depth, (0, drop), room.style.ceiling)
    room.fill(Spot(pen, width, middle.depth, drop))


def add_roof_slope(room: Room, wall: Wall) -> None:
    """The ceiling of an attic, coming down to a low wall."""
    knee, reach = room.dice(1.1, 1.8), room.dice(0.8, 1.5)
    rise = room.height - knee
    pen = wall.pen.at(wall.length / 2, z=knee).labelled(CEILING)
    slope = pen.at(lean=math.degrees(math.atan2(rise, reach)))
    slope.draw(wall.length, (0, math.hypot(reach, rise)), 0, room.style.ceiling)
    room.fill(Spot(pen.at(y=reach / 2), wall.length, reach, rise))


def add_passage_outside(room: Room) -> None:
    """What a scan that is not cut out along the walls catches through an open door."""
    style, depth = room.style, room.dice(1.3, 2.5)
    for doorway in room.doorways:
        if room.outline.convex_hull.exterior.distance(shapely.Point(doorway.position)) > 0.01:
            continue
        beyond = (-depth, -WALL_THICKNESS / 2)
        doorway.labelled(FLOOR).draw(4, beyond, 0, style.floor)
        doorway.at(z=room.height).labelled(CEILING).draw(4, beyond, 0, style.ceiling)
        doorway.at(y=-depth).draw(4, 0, (0, room.height), style.wall)
