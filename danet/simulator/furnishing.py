"""Furnishes a room as its kind demands, and adds the signs of life."""

from collections.abc import Callable

from danet.simulator import homes, pipes, workplaces
from danet.simulator.choices import Kind
from danet.simulator.clutter import add_bin, add_person, litter_floor
from danet.simulator.hangings import add_wall_hanging
from danet.simulator.panelling import add_panelling
from danet.simulator.placing import repeat
from danet.simulator.room import Room

_FURNISHERS: dict[Kind, Callable[[Room], None]] = {
    Kind.OFFICE: workplaces.office,
    Kind.OPEN_OFFICE: workplaces.open_office,
    Kind.MEETING: workplaces.meeting,
    Kind.CLASSROOM: workplaces.classroom,
    Kind.CORRIDOR: workplaces.corridor,
    Kind.STORAGE: workplaces.storage,
    Kind.LOUNGE: workplaces.lounge,
    Kind.WORKSHOP: workplaces.workshop,
    Kind.HALL: workplaces.hall,
    Kind.SHOP: workplaces.shop,
    Kind.UNFINISHED: workplaces.building_site,
    Kind.KITCHEN: homes.kitchen,
    Kind.BATHROOM: homes.bathroom,
    Kind.LIVING: homes.living_room,
    Kind.DINING: homes.dining_room,
    Kind.BEDROOM: homes.bedroom,
    Kind.HALLWAY: homes.hallway,
}
_AT_HOME = {Kind.OFFICE: homes.study, Kind.CORRIDOR: homes.hallway}
_LITTER = {
    Kind.CORRIDOR: 0.2,
    Kind.STORAGE: 3,
    Kind.OFFICE: 1.3,
    Kind.BEDROOM: 1,
    Kind.WORKSHOP: 1.2,
    Kind.HALL: 0.3,
    Kind.UNFINISHED: 0.3,
}
_HANGINGS = {
    Kind.UNFINISHED: 0,
    Kind.HALL: 0.3,
    Kind.WORKSHOP: 0.6,
    Kind.BATHROOM: 0.4,
    Kind.KITCHEN: 0.6,
}
_VACANT = (Kind.LIVING, Kind.DINING, Kind.BEDROOM, Kind.OFFICE, Kind.MEETING)


def furnish(room: Room) -> None:
    home, dice = room.style.home, room.dice
    if home:
        repeat(room, pipes.add_risers, 0, 2 if room.kind == Kind.UNFINISHED else 0.15)
    if not (room.kind in _VACANT and dice.chance(0.025)):
        _move_in(room)
    if room.flat_ceiling and dice.chance(0.05 if home else 0.09):
        add_panelling(room)


def _move_in(room: Room) -> None:
    home, dice = room.style.home, room.dice
    (_FURNISHERS | _AT_HOME if home else _FURNISHERS)[room.kind](room)
    density = _HANGINGS.get(room.kind, 1) * (0.35 * home + room.style.mess) / 2.2
    repeat(room, add_wall_hanging, 0, density * room.outline.length)
    repeat(room, add_bin, 0, 0.2 if room.kind in (Kind.HALLWAY, Kind.UNFINISHED) else 1.1)
    litter_floor(room, _LITTER.get(room.kind, 0.5))
    if dice.chance(0.05):
        repeat(room, add_person, 1, 1 + room.outline.area / 40)
