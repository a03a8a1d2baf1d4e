"""A finished building with its surroundings, as one set of triangles."""

from dataclasses import dataclass, field, fields, replace

import numpy as np
import shapely

from danet.simulator.room import Room
from danet.simulator.scene import Pen, Surfaces, number_objects, triangulate

NO_ROOM = -1
_BELOW_FLOOR = 0.1  # metres; less than any slab is thick


@dataclass
class Premises:
    rooms: list[Room]
    outer_wall: float = 0.3  # thickness
    twins: dict[object, object] = field(default_factory=dict)  # the two sides of each door
    street: Pen = field(default_factory=Pen.blank)
    outdoor_stations: list[np.ndarray] = field(default_factory=list)

    @property
    def floors(self) -> list[float]:
        """The height of each storey's floor, from the lowest."""
        return sorted({room.base for room in self.rooms})

    def storeys(self, heights: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.floors[1:], heights + _BELOW_FLOOR).astype(np.int16)

    def footprint(self) -> shapely.Polygon:
        """Along the outer faces of the walls."""
        grown = [room.outline.buffer(self.outer_wall, join_style="mitre") for room in self.rooms]
        return shapely.Polygon(shapely.union_all(grown).exterior).simplify(1e-4)

    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner of the box around the rooms."""
        west, south, east, north = shapely.total_bounds([room.outline for room in self.rooms])
        top = max(room.base + room.height for room in self.rooms)
        return np.array([(west, south, 0), (east, north, top)])

    def object_numbers(self) -> dict[object, int]:
        return number_objects([room.pen.scene for room in self.rooms], self.twins)

    def surfaces(self) -> Surfaces:
        numbers, parts = self.object_numbers(), []
        for index, room in enumerate(self.rooms):
            part = triangulate(room.pen.scene, numbers, index)
            parts.append(
                replace(part, triangles=part.triangles + np.array([0, 0, room.base], np.float32))
            )
        if self.street.scene:
            parts.append(triangulate(self.street.scene, numbers, NO_ROOM))
        columns = ([getattr(part, column.name) for part in parts] for column in fields(Surfaces))
        return Surfaces(*map(np.concatenate, columns))
