"""Ways of arranging things that many furnishers share."""

from collections.abc import Callable

import numpy as np

from danet.simulator.materials import Material
from danet.simulator.room import Room
from danet.simulator.scene import CLUTTER, Spot
from danet.simulator.style import as_object, draw_model


def repeat(room: Room, add: Callable[[Room], object], least: float, most: float) -> None:
    for _ in room.dice.times(least, most):
        add(room)


def centres(length: float, count: int) -> list[float]:
    """The middles of `count` equal parts of a length that is centred on zero."""
    return [length * ((index + 0.5) / count - 0.5) for index in range(count)]


def spaced(length: float, pitch: float) -> list[float]:
    """The middles of as many equal parts as are about `pitch` long."""
    return centres(length, max(1, round(length / pitch)))


def headroom(room: Room, top: Spot) -> float:
    """The free height above a level surface, up to the spot's own."""
    point, centre, half = top.pen.position, room.filled[:, 0], room.filled[:, 1]
    bottoms = centre[:, 2] - half[:, 2] - point[2]
    above = (np.abs(centre[:, :2] - point[:2]) < half[:, :2]).all(1) & (bottoms > 0.01)
    return float(bottoms[above].min(initial=min(top.height, room.height - point[2] - 0.05)))


def add_model(
    room: Room,
    role: str,
    label: int = CLUTTER,
    chance: float = 1,
    *,
    heights: tuple[float, float] = (0, 2.3),
    finish: Material | None = None,
    front: float = 0,
) -> Spot | None:
    """With that chance, stand or hang one of the catalog's models at a wall."""
    model = room.style.model(role, chance, heights)
    if model is None:
        return None
    width, depth, height = (side * room.dice(0.93, 1.07) for side in model.size)
    spot = room.by_wall(width, depth, height, bottom=model.elevation, front=front, snug=0.4)
    if spot:
        draw_model(room.style, model, spot if label == CLUTTER else as_object(spot, label), finish)
    return spot
