"""The true plan of a building, in plain numbers. docs/simulator.md describes its keys."""

from typing import Any

import numpy as np
import shapely

from danet.simulator.premises import Premises
from danet.simulator.room import Hole, Room, Wall
from danet.simulator.scene import DOOR, WINDOW

_KINDS = {DOOR: "door", WINDOW: "window"}


def describe(premises: Premises) -> dict[str, Any]:
    numbers, floors = premises.object_numbers(), premises.floors
    rooms, walls, openings = [], [], []
    for index, room in enumerate(premises.rooms):
        rooms.append(
            {
                "kind": str(room.kind),
                "storey": floors.index(room.base),
                "outline": _plain(room.outline.exterior.coords[:-1]),
                "floor_area": _plain(room.outline.area),
                "ceiling_height": _plain(room.height),
                "flat_ceiling": room.flat_ceiling,
            }
        )
        for wall in room.walls:
            start, end = _plain(wall.line().coords)
            thickness = premises.outer_wall if wall.outer else wall.thickness
            walls.append(
                {
                    "room": index,
                    "start": start,
                    "end": end,
                    "thickness": _plain(thickness),
                    "outer": wall.outer,
                }
            )
            for hole in wall.holes:
                behind = _rooms_behind(premises, room, wall, hole)
                if all(other > index for other in behind):
                    opening = _opening(room, wall, hole, thickness)
                    openings.append(
                        opening | {"rooms": [index, *behind], "object": numbers.get(hole.owner, 0)}
                    )
    storeys = [{"floor_height": _plain(floor)} for floor in floors]
    return {"storeys": storeys, "rooms": rooms, "walls": walls, "openings": openings}


def _rooms_behind(premises: Premises, room: Room, wall: Wall, hole: Hole) -> list[int]:
    x, y, _ = wall.pen.at((hole.left + hole.right) / 2, -wall.thickness - 0.01).position
    return [
        index
        for index, other in enumerate(premises.rooms)
        if other.base == room.base and shapely.contains_xy(other.outline, x, y)
    ]


def _opening(room: Room, wall: Wall, hole: Hole, thickness: float) -> dict[str, Any]:
    up = room.base + (hole.sill + hole.lintel - hole.casing) / 2
    centre = wall.pen.at((hole.left + hole.right) / 2, -thickness / 2, up)
    return {
        "kind": _KINDS.get(hole.label, "opening"),
        "centre": _plain(centre.position),
        "direction": _plain(centre.pose[:2, 0]),
        "width": _plain(hole.right - hole.left - 2 * hole.casing),
        "height": _plain(hole.lintel - hole.sill - hole.casing),
        "sill": _plain(hole.sill),
        "casing": _plain(hole.casing),
    }


def _plain(values: Any) -> Any:
    return (np.round(np.asarray(values, float), 4) + 0.0).tolist()
