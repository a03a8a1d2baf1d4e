"""Columns, beams, joists, trusses, and ceilings that are not flat."""

import math

import numpy as np
import shapely

from danet.simulator import materials
from danet.simulator.choices import Kind
from danet.simulator.materials import Material
from danet.simulator.room import Room, Wall
from danet.simulator.scene import BEAM, CEILING, COLUMN, WINDOW, Pen, Spot
from danet.simulator.shapes import BOX, CYLINDER

_HEADROOM = 2.12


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
    room.flat_ceiling = False


def add_skeleton(room: Room) -> None:
    """A grid of concrete or steel columns, and the beams that they carry."""
    dice, middle = room.dice, room.middle()
    finish = dice.pick((room.style.wall, materials.grey(dice), materials.metal(dice)))
    side, shape = dice.pick((dice(0.14, 0.35), dice(0.3, 0.8))), dice.pick((BOX, CYLINDER))
    drop = min(dice(0.2, 0.8), room.height - _HEADROOM - 0.1)
    beam, flanged = dice(0.15, 0.5), dice.chance(0.25)
    xs, ys = (_bays(length, dice(3, 6.5)) for length in (middle.width, middle.depth))
    for x in xs:
        for y in ys:
            if room.take(spot := Spot(middle.pen.at(x, y), side, side, room.height - drop)):
                spot.pen.labelled(COLUMN).draw(side, side, (0, room.height), finish, shape)
    lines = [middle.pen.at(x, turn=90) for x in xs] * dice.chance(0.85)
    for line in lines + [middle.pen.at(y=y) for y in ys] * dice.chance(0.5):
        for pen, length in _within(room, line.at(z=room.height - drop).labelled(BEAM)):
            pen.draw(length, 0.02 if flanged else beam, (0, drop), finish)
            pen.draw(length, beam, (0, 0.02), finish)
            room.fill(Spot(pen, length, beam, drop))


def add_joists(room: Room) -> None:
    """Timbers that show under the ceiling, sometimes on a girder."""
    dice, middle = room.dice, room.middle()
    timber = dice.pick((materials.wood(dice), materials.wood(dice), room.style.ceiling))
    thick, pitch = dice.pick(
        ((dice(0.045, 0.08), dice(0.35, 0.65)), (dice(0.1, 0.22), dice(0.7, 1.5)))
    )
    drop = min(dice(0.1, 0.26), room.height - _HEADROOM)
    for x in _bays(middle.width, pitch):
        line = middle.pen.at(x, z=room.height - drop, turn=90).labelled(BEAM)
        for pen, length in _within(room, line):
            pen.draw(length, thick, (0, drop), timber)
    if room.height - drop > _HEADROOM + 0.3 and dice.chance(0.35):
        for pen, length in _within(room, middle.pen.at(z=room.height - drop - 0.25).labelled(BEAM)):
            pen.draw(length, 0.2, (0, 0.25), timber)
            room.fill(Spot(pen, length, 0.2, 0.25))


def add_trusses(room: Room) -> None:
    """Lattice girders across a high room."""
    dice, middle = room.dice, room.middle()
    finish = dice.pick((materials.metal, materials.metal, materials.wood))(dice)
    rise, bar = min(dice(0.5, 1.6), room.height - 2.6), dice(0.06, 0.18)
    for x in _bays(middle.width, dice(2, 4.5)):
        line = middle.pen.at(x, z=room.height - rise, turn=90).labelled(BEAM)
        for pen, length in _within(room, line):
            for z in (0, rise - bar):
                pen.draw(length, bar, (z, z + bar), finish)
            nodes = np.linspace(-length / 2, length / 2, 2 + int(length / rise))
            run = nodes[1] - nodes[0]
            for index, node in enumerate(nodes[:-1]):
                angle = math.degrees(math.atan2(rise, run)) * (-1 if index % 2 else 1)
                strut = pen.at(node, z=rise * (index % 2), turn=-90, lean=angle)
                strut.draw(0.7 * bar, (0, math.hypot(run, rise)), 0.7 * bar, finish)


def add_roof(room: Room, wall: Wall, *, vaulted: bool = False) -> list[Wall]:
    """A ceiling that slopes down to the wall, and often to the one opposite. Returns those walls.

    A vault stays above the doors and windows.
    """
    dice, facing = room.dice, wall.pen.pose[:3, 1]
    opposite = [other for other in room.walls if other.pen.pose[:3, 1] @ facing < -0.99]
    depth = min(wall.distance(other.pen.position) for other in opposite or room.walls[:1])
    knee = dice(max(2.3, 0.55 * room.height), room.height - 0.5) if vaulted else dice(0.6, 1.8)
    reach = depth / 2 if vaulted else min(dice(0.8, 2.2), 0.45 * depth)
    rafters = materials.wood(dice) if dice.chance(0.35) else None
    sloped = []
    for side in [wall, *opposite * (vaulted or dice.chance(0.5))]:
        pen = side.pen.at(side.length / 2, z=knee).labelled(CEILING)
        space = Spot(pen.at(y=reach / 2), side.length, reach, room.height - knee)
        if reach > 0.5 and room.take(space, loose=True):
            _draw_slope(room, space._replace(pen=pen), rafters)
            room.flat_ceiling = False
            sloped.append(side)
    return sloped


def _draw_slope(room: Room, space: Spot, rafters: Material | None) -> None:
    dice, (pen, width, reach, rise) = room.dice, space
    pen, length = pen.at(lean=math.degrees(math.atan2(rise, reach))), math.hypot(reach, rise)
    finish = room.style.ceiling
    if rafters:
        thick, drop = dice(0.05, 0.15), dice(0.08, 0.2)
        for x in _bays(width, dice(0.55, 1.6)):
            pen.at(x).labelled(BEAM).draw(thick, (0, length), (-drop, 0), rafters)
    if length < 1.5 or width < 2 or dice.chance(0.5):
        pen.draw(width, (0, length), 0, finish)
        return
    left, low = dice(0.3 - width / 2, width / 2 - 1.3), dice(0.2, length - 1.25)
    across, up = (left, left + dice(0.55, 1)), (low, low + dice(0.8, 1.2))
    for x in ((-width / 2, left), (across[1], width / 2)):
        pen.draw(x, (0, length), 0, finish)
    for y in ((0, low), (up[1], length)):
        pen.draw(across, y, 0, finish)
    skylight, frame = pen.new_object(WINDOW), room.style.trim
    skylight.at(z=0.12).draw(
        across, up, 0, materials.outdoors(dice)._replace(clear=0, loss=dice(0, 1))
    )
    for jamb, rail in zip(across, up, strict=True):
        skylight.at(jamb).draw(0.06, up, (-0.01, 0.13), frame)
        skylight.at(y=rail).draw(across, 0.06, (-0.01, 0.13), frame)
    room.windows.append(pen.at(left, low, -0.3).position)


def _bays(length: float, pitch: float) -> np.ndarray:
    """The lines between even bays of about `pitch`, from the middle of `length`."""
    return np.linspace(-length / 2, length / 2, max(2, round(length / pitch)) + 1)[1:-1]


def _within(room: Room, pen: Pen) -> list[tuple[Pen, float]]:
    """The middles and lengths of the stretches of the pen's x axis that lie in the room."""
    line = shapely.LineString([pen.at(x).position[:2] for x in (-50, 50)])
    return [
        (pen.at(line.project(part.centroid) - 50), part.length)
        for part in shapely.get_parts(line & room.outline)
        if part.length > 0.5
    ]
