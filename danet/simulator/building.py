"""Puts rooms together, in the order in which their parts claim space."""

from dataclasses import replace
from itertools import combinations

from shapely import affinity

from danet.simulator import fixtures, layouts, materials, structure
from danet.simulator.catalog import Catalog
from danet.simulator.choices import Kind
from danet.simulator.dice import Dice
from danet.simulator.doors import add_door, add_doors, pick_door
from danet.simulator.furnishing import furnish
from danet.simulator.partitions import add_shared_door, find_partition, open_up
from danet.simulator.plans import room_outline
from danet.simulator.premises import Premises
from danet.simulator.room import Room, Wall
from danet.simulator.shell import close_shell
from danet.simulator.stairwells import add_stairwell
from danet.simulator.style import Style, pick_style, stripped
from danet.simulator.windows import add_windows

_HOMES = (
    Kind.LIVING,
    Kind.BEDROOM,
    Kind.DINING,
    Kind.HALLWAY,
    Kind.OPEN_PLAN,
    Kind.FLAT,
    Kind.HOUSE,
)
_HOME_CHANCE = dict.fromkeys(_HOMES, 1.0) | {
    Kind.KITCHEN: 0.85,
    Kind.BATHROOM: 0.87,
    Kind.UNFINISHED: 0.4,
    Kind.OFFICE: 0.05,
}
_WINDOW_CHANCE = {
    Kind.CORRIDOR: 0.2,
    Kind.STORAGE: 0.15,
    Kind.BATHROOM: 0.35,
    Kind.HALLWAY: 0.3,
    Kind.LIVING: 0.95,
    Kind.BEDROOM: 0.95,
    Kind.DINING: 0.9,
}
_HIGH_CHANCE = {
    Kind.LOUNGE: 0.12,
    Kind.CLASSROOM: 0.12,
    Kind.CORRIDOR: 0.12,
    Kind.OPEN_OFFICE: 0.12,
    Kind.WORKSHOP: 0.35,
    Kind.SHOP: 0.2,
    Kind.UNFINISHED: 0.15,
    Kind.LIVING: 0.06,
}
_LAYOUTS = {
    Kind.FLOOR: layouts.office_floor,
    Kind.FLAT: layouts.flat,
    Kind.OPEN_PLAN: layouts.open_plan,
}
_RAW = (Kind.HALL, Kind.WORKSHOP, Kind.UNFINISHED, Kind.SHOP)
_SOCIAL = (Kind.LIVING, Kind.KITCHEN, Kind.DINING)


def build(kind: Kind, dice: Dice, catalog: Catalog) -> Premises:
    """One room, or several from the lowest storey up, with each storey's corridor first."""
    style = pick_style(dice, catalog, home=dice.chance(_HOME_CHANCE.get(kind, 0)))
    if kind == Kind.HALL:
        style = replace(style, height=dice(4.2, 8))
    elif dice.chance(_HIGH_CHANCE.get(kind, 0)):
        style = replace(style, height=dice(3.6, 5.5))
    if kind == Kind.UNFINISHED and dice.chance(0.6):
        style = stripped(style)
    premises = Premises([], outer_wall=dice(0.24, 0.5))
    if kind == Kind.HOUSE:
        _build_storeys(premises, layouts.house(dice), style)
    elif kind in _LAYOUTS:
        _build_storeys(premises, [_LAYOUTS[kind](dice)], style)
    else:
        premises.rooms.append(room := Room(kind, room_outline(kind, dice, style.home), style))
        _finish(room, add_doors(room), attic=style.home and dice.chance(0.12))
    return premises


def _build_storeys(premises: Premises, storeys: list[list[layouts.Plot]], style: Style) -> None:
    dice = style.dice
    thickness, pitch = (
        dice.pick((dice(0.09, 0.15), dice(0.1, 0.24))),
        style.height + dice(0.2, 0.38),
    )
    # Stairs are drawn along the west wall, so a house is never mirrored.
    flip = (1, 1) if len(storeys) > 1 else (dice.sign(), dice.sign())
    levels = [
        [
            Room(
                plot.kind,
                affinity.scale(plot.box, *flip, origin=(0, 0)).buffer(
                    -thickness / 2, join_style="mitre"
                ),
                _vary(style, plot.kind),
                base=index * pitch,
            )
            for plot in plots
        ]
        for index, plots in enumerate(storeys)
    ]
    if len(levels) > 1:
        add_stairwell([rooms[0] for rooms in levels])
    attic = style.home and dice.chance(0.45 if len(levels) > 1 else 0.08)
    for rooms in levels:
        premises.rooms += rooms
        door_walls = _connect(premises, rooms, thickness)
        if rooms is levels[0]:
            _add_entrance(rooms[0])
        for room in rooms:
            stairs = len(levels) > 1 and room is rooms[0]
            _finish(room, door_walls.get(room), attic=attic and rooms is levels[-1], plain=stairs)


def _vary(style: Style, kind: Kind) -> Style:
    """The style of one room in a building."""
    dice = style.dice
    style = replace(style, mess=dice(0.1, 1))
    if style.home and dice.chance(0.4):
        style = replace(style, wall=materials.paint(dice, 0.45))
    if style.home and dice.chance(0.8 if kind in (Kind.BATHROOM, Kind.KITCHEN) else 0.2):
        style = replace(style, floor=materials.flooring(dice, kind != Kind.BATHROOM))
    return style


def _connect(premises: Premises, rooms: list[Room], thickness: float) -> dict[Room, Wall]:
    """Join each room to the first, and some living rooms too. Returns the doors' walls."""
    dice, door_walls = rooms[0].dice, {}
    for earlier, room in combinations(rooms, 2):
        if not (partition := find_partition(room, earlier, thickness)):
            continue
        social = room.style.home and {room.kind, earlier.kind} <= set(_SOCIAL)
        wide = partition.end - partition.start > 1.5
        if len(rooms) == 2 or (social and wide and dice.chance(0.6)):
            open_up(partition)
        elif earlier is rooms[0]:
            if room.kind in _SOCIAL and room.style.home and dice.chance(0.3):
                open_up(partition)
                continue
            inner, outer = add_shared_door(partition)
            if inner is not None and outer is not None:
                premises.twins[outer] = inner
            door_walls[room] = partition.walls[0]
    return door_walls


def _add_entrance(room: Room) -> None:
    door = pick_door(room.style, Kind.CORRIDOR)._replace(panel=0)
    for wall in room.dice.shuffled([wall for wall in room.walls if wall.outer]):
        if spot := room.by_wall(
            door.width + 0.04, 0.5, door.height, gap=0, walls=[wall], reserve=False
        ):
            add_door(room, wall, wall.along(spot.pen.position), door)
            return


def _finish(room: Room, door_wall: Wall | None, *, attic: bool, plain: bool = False) -> None:
    """A `plain` room gets no structure, which would run through its stairs."""
    dice, home = room.dice, room.style.home
    free = [wall for wall in room.walls if wall.outer and not wall.holes and wall.length > 1.3]
    walls = dice.shuffled(free)
    if door_wall and dice.chance(0.7):
        facing = door_wall.pen.pose[:3, 1]
        walls.sort(key=lambda wall: round(wall.pen.pose[:3, 1] @ facing, 3))
    if attic and walls and not plain:
        sloped = structure.add_roof(room, walls[-1])
        walls = [wall for wall in walls if wall not in sloped]
    if room.flat_ceiling and not plain:
        _add_structure(room, door_wall)
    if dice.chance(_WINDOW_CHANCE.get(room.kind, 0.75)):
        for wall in walls[: 1 + dice.chance(0.35 if home or room.kind in _RAW else 0.18)]:
            add_windows(room, wall)
    fixtures.add_lamps(room)
    if not home:
        fixtures.add_services(room)
    furnish(room)
    close_shell(room)


def _add_structure(room: Room, door_wall: Wall | None) -> None:
    dice, home, raw = room.dice, room.style.home, room.kind in _RAW
    high = room.height > 3.5 and room.kind != Kind.CORRIDOR
    if high and dice.chance(0.7 if home else 0.25 * raw):
        structure.add_roof(room, max(room.walls, key=lambda wall: wall.length), vaulted=True)
        return
    if dice.chance(0.12 if home else 0.4 if raw else 0.7) and room.outline.area > 6:
        structure.add_columns(room)
    large = room.outline.area > 35 and room.kind != Kind.CORRIDOR
    if high and dice.chance(0.5 if raw else 0.15):
        structure.add_trusses(room)
    elif large and not home and dice.chance(0.6 if raw else 0.15):
        structure.add_skeleton(room)
    elif dice.chance(0.35 if raw and room.kind != Kind.SHOP else 0.07 if home else 0.01):
        structure.add_joists(room)
    elif dice.chance(0.1 if home else 0.5):
        structure.add_beams(room, door_wall)
    elif dice.chance(0.1) and room.outline.area > 8:
        structure.add_lowered_ceiling(room)
