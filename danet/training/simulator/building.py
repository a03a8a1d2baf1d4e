"""Puts rooms together, in the order in which their parts claim space."""

from dataclasses import replace
from functools import partial

import numpy as np

from danet.training.simulator import fixtures, shell
from danet.training.simulator.catalog import Catalog
from danet.training.simulator.choices import Kind
from danet.training.simulator.dice import Dice
from danet.training.simulator.doors import add_door, add_doors, pick_door
from danet.training.simulator.furnishing import furnish
from danet.training.simulator.plans import floor_plan, room_outline
from danet.training.simulator.room import Room, Wall
from danet.training.simulator.style import Style, pick_style
from danet.training.simulator.windows import add_windows

_HOME_CHANCE = {
    Kind.LIVING: 1,
    Kind.BEDROOM: 1,
    Kind.DINING: 1,
    Kind.HALLWAY: 1,
    Kind.KITCHEN: 0.85,
    Kind.BATHROOM: 0.85,
    Kind.UNFINISHED: 0.4,
    Kind.FLOOR: 0.3,
}
_WINDOW_CHANCE = {Kind.CORRIDOR: 0.2, Kind.STORAGE: 0.15, Kind.BATHROOM: 0.25}


def build(kind: Kind, dice: Dice, catalog: Catalog) -> list[Room]:
    """One room or, for a floor, its corridor and then the other rooms."""
    style = pick_style(dice, catalog, home=dice.chance(_HOME_CHANCE.get(kind, 0)))
    if kind in (Kind.LOUNGE, Kind.CLASSROOM, Kind.CORRIDOR, Kind.OPEN_OFFICE) and dice.chance(0.12):
        style = replace(style, height=dice(3.8, 5.5))
    if kind == Kind.HALL:
        style = replace(style, height=dice(4.2, 8))
    if kind != Kind.FLOOR:
        room = Room(kind, room_outline(kind, dice), style)
        _finish(room, add_doors(room), room.walls)
        return [room]
    return _build_floor(style)


def _build_floor(style: Style) -> list[Room]:
    outline, plots = floor_plan(style.dice, style.home)
    rooms = [corridor := Room(Kind.CORRIDOR, outline, style)]
    for plot in plots:
        rooms.append(room := Room(plot.kind, plot.outline, replace(style, mess=style.dice(0.1, 1))))
        door = pick_door(style, plot.kind)._replace(panel=0, recess=0.02)
        middle = np.array([*plot.door, 0])
        distance = partial(Wall.distance, point=middle)
        inner, outer = min(room.walls, key=distance), min(corridor.walls, key=distance)
        from_outside = door._replace(angle=None) if door.angle else door
        add_door(room, inner, inner.along(middle), door)
        add_door(corridor, outer, outer.along(middle), from_outside)
        _finish(room, inner, [max(room.walls, key=distance)])
    _finish(corridor, None, [wall for wall in corridor.walls if not wall.holes])
    return rooms


def _finish(room: Room, door_wall: Wall | None, outer_walls: list[Wall]) -> None:
    dice, home = room.dice, room.style.home
    if dice.chance(0.2 if home else 0.7):
        shell.add_columns(room)
    if dice.chance(0.15 if home else 0.5):
        shell.add_beams(room, door_wall)
    elif dice.chance(0.1):
        shell.add_lowered_ceiling(room)
    walls = [wall for wall in dice.shuffled(outer_walls) if not wall.holes and wall.length > 1.5]
    if door_wall and dice.chance(0.7):
        facing = door_wall.pen.pose[:3, 1]
        walls.sort(key=lambda wall: round(wall.pen.pose[:3, 1] @ facing, 3))
    if home and walls and dice.chance(0.12):
        shell.add_roof_slope(room, walls.pop())
    if dice.chance(_WINDOW_CHANCE.get(room.kind, 0.75)):
        for wall in walls[: 1 + dice.chance(0.18)]:
            add_windows(room, wall)
    fixtures.add_lamps(room)
    if not home:
        fixtures.add_services(room)
    furnish(room)
    shell.close_shell(room)
