"""Where in a room a scanner stands or is carried."""

import numpy as np
import shapely

from danet.simulator.dice import Dice
from danet.simulator.room import Room


def stations(room: Room, dice: Dice, count: int, heights: tuple[float, float]) -> np.ndarray:
    """Well-spread places, on open floor where there is any, and those on the stairs."""
    bounds = room.outline.bounds
    places = dice.arrays.uniform(bounds[:2], bounds[2:], (600, 2))
    margin = min(0.4, 0.7 * room.outline.area / room.outline.length)
    places = places[shapely.contains_xy(room.outline.buffer(-margin), *places.T)]
    boxes = room.filled[room.filled[:, 0, 2] - room.filled[:, 1, 2] < 1.8]
    gaps = (np.abs(places[:, None] - boxes[:, 0, :2]) - boxes[:, 1, :2]).max(2)
    clearance = gaps.min(1, initial=1)
    places = places[clearance >= min(0.2, np.quantile(clearance, 0.9))]
    chosen = [places[0]]
    for _ in range(count - 1):
        apart = np.linalg.norm(places[:, None] - chosen, axis=2).min(1)
        chosen.append(places[np.argmax(apart * dice.arrays.uniform(0.5, 1, len(places)))])
    places = np.vstack([np.c_[chosen, dice.arrays.uniform(*heights, count)], *room.lookouts])
    return (places + np.array([0, 0, room.base])).astype(np.float32)


def doorway_stations(room: Room, height: float) -> np.ndarray:
    """Places just outside the open doors."""
    places = [doorway.at(y=-0.3, z=room.base + height).position for doorway in room.doorways[:2]]
    return np.array(places, np.float32).reshape(-1, 3)


def sights(room: Room, dice: Dice, count: int) -> np.ndarray:
    """Places worth a look: the middles of things in the room, large ones more often."""
    boxes = room.filled[room.filled[:, 0, 2] < 2]
    centres = np.vstack([boxes[:, 0], room.middle().pen.at(z=1).position])
    sizes = np.append(np.sqrt(np.sort(boxes[:, 1])[:, 1:].prod(1)), 0.2)
    return dice.arrays.choice(centres, count, p=sizes / sizes.sum()) + np.array([0, 0, room.base])


def walk(room: Room, dice: Dice, steps: int) -> np.ndarray:
    """Positions of a hand, along a round through the room."""
    stops = stations(room, dice, 4 + int(room.outline.area / 6), (1.1, 1.7))
    centred = stops - stops.mean(0)
    stops = stops[np.argsort(np.arctan2(centred[:, 1], centred[:, 0]))]
    along = np.linspace(0, len(stops) - 1, steps)
    path = np.stack([np.interp(along, np.arange(len(stops)), axis) for axis in stops.T], axis=1)
    within = np.abs(path[:, None] - (0, 0, room.base) - room.filled[:, 0]) < room.filled[:, 1] + 0.1
    in_furniture = np.any(np.all(within, axis=2), axis=1)
    blocked = in_furniture | ~shapely.contains_xy(room.outline.buffer(-0.2), *path[:, :2].T)
    path[blocked] = stops[along.round().astype(int)[blocked]]
    return path.astype(np.float32)
