"""Pipes and ducts."""

import shapely

from danet.simulator import materials
from danet.simulator.dice import Dice
from danet.simulator.materials import Material
from danet.simulator.placing import spaced
from danet.simulator.room import Room
from danet.simulator.scene import PIPEWORK, Pen, Spot
from danet.simulator.shapes import BALL, BOX, CYLINDER, PIPE


def _finish(room: Room) -> Material:
    dice = room.dice
    coats = (materials.steel, materials.metal, materials.white, materials.vivid, materials.timber)
    return room.style.ceiling if dice.chance(0.2) else dice.pick((*coats[:3], *coats))(dice)


def _draw_run(dice: Dice, pen: Pen, length: float, across: float, finish: Material) -> None:
    """Along x, with a collar at each joint."""
    pen.draw(length, across, across, finish, PIPE)
    for x in spaced(length, dice(1.2, 3)):
        pen.at(x).draw(0.05, across + 0.025, across + 0.025, finish, PIPE)


def _chord(room: Room, pen: Pen) -> tuple[Pen, float]:
    """The middle and length of the longest stretch of the pen's x axis that is in the room."""
    line = shapely.LineString([pen.at(x).position[:2] for x in (-99, 99)])
    parts = shapely.get_parts(line & room.outline)
    longest = max(parts, key=shapely.length, default=line)
    if longest.is_empty:
        return pen, 0
    return pen.at(line.project(longest.centroid) - 99), longest.length


def add_ceiling_pipes(room: Room) -> None:
    """A duct with branches, or a bundle of pipes, across the room under its ceiling."""
    dice, middle, finish = room.dice, room.middle(), _finish(room)
    spare = room.height - 2.05
    duct = dice.chance(0.45)
    across = min(dice(0.18, 0.35 + 0.06 * room.height) if duct else dice(0.04, 0.17), 0.75 * spare)
    gap = dice(0.03, max(0.04, min(spare - across, 0.2 * room.height)))
    turn, room_across = (90, middle.width) if dice.chance(0.3) else (0, middle.depth)
    axis = middle.pen.at(z=room.height - gap - across / 2, turn=turn)
    pen, length = _chord(room, axis.at(y=dice(-0.42, 0.42) * room_across))
    if length < 1 or across < 0.03:
        return
    pen = pen.new_object(PIPEWORK)
    for x in spaced(length, 2):
        pen.at(x).draw(0.015, 0.015, (0, gap + across / 2), finish)
    if not duct:
        for index in range(dice.whole(1, 4)):
            own = finish if dice.chance(0.6) else _finish(room)
            beside, stretch = _chord(room, pen.at(y=index * (across + 0.07)))
            _draw_run(
                dice,
                beside.new_object(PIPEWORK) if index else beside,
                stretch,
                across * dice(0.6, 1),
                own,
            )
        return
    if dice.chance(0.4):
        wide = across * dice(1, 2)
        pen.draw(length, wide, across, finish)
        for x in spaced(length, 1.3):
            pen.at(x).draw(0.03, wide + 0.05, across + 0.05, finish)
    else:
        _draw_run(dice, pen, length, across, finish)
    for x in spaced(length, dice(2, 5)):
        reach, thin = dice(0.5, 2), 0.6 * across
        branch = pen.at(x, turn=90 * dice.sign()).at(reach / 2)
        if dice.chance(0.6) and room.holds(Spot(branch, reach + 0.4, thin, 0)):
            branch.draw(reach, thin, thin, finish, PIPE)
            drop = (-across / 2 - 0.1, thin / 2)
            branch.at(reach / 2).draw(
                1.2 * thin, 1.2 * thin, drop, finish, dice.pick((CYLINDER, BOX))
            )


def add_risers(room: Room) -> None:
    """Pipes from floor to ceiling, mostly in a corner."""
    dice, finish = room.dice, room.style.wall if room.dice.chance(0.3) else _finish(room)
    across, count = dice(0.035, 0.11 if room.style.home else 0.18), dice.pick((1, 1, 2, 3))
    if spot := room.by_wall(count * (across + 0.06), across, room.height, gap=0.04, snug=0.85):
        for x in spaced(spot.width, across + 0.06):
            pen = spot.pen.at(x).new_object(PIPEWORK)
            pen.draw(across, across, (0, room.height), finish, CYLINDER)


def add_wall_pipes(room: Room) -> None:
    """Level pipes along a wall, which turn up or down at their ends."""
    dice, finish = room.dice, _finish(room)
    across, count = dice(0.04, 0.16), dice.whole(1, 3)
    pitch = across + 0.06
    bottom = dice.pick((dice(0.1, 1.8), max(0, room.height - count * pitch - dice(0.05, 0.5))))
    spot = room.by_wall(dice(2, 12), across, count * pitch, bottom=bottom, narrowest=1.5, gap=0.05)
    if spot is None:
        return
    for index in range(count):
        z, length = (index + 0.5) * pitch, spot.width - across - 2 * index * pitch
        pen = spot.pen.at(z=z).new_object(PIPEWORK)
        _draw_run(dice, pen, length, across, finish)
        for side in (-1, 1):
            end, level = pen.at(side * length / 2), bottom + z
            up = (0, room.height - level) if level > 1.9 else (-level, 0)
            if (
                index == 0
                and dice.chance(0.6)
                and room.take(Spot(end.at(z=min(up) + 0.2), across, across, abs(sum(up)) - 0.45))
            ):
                end.draw(across, across, up, finish, CYLINDER)
            end.draw(1.15 * across, 1.15 * across, 1.15 * across, finish, BALL)
