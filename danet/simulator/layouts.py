"""How the rooms of a building lie beside each other. All are rectangles."""

from itertools import pairwise
from typing import NamedTuple

import shapely

from danet.simulator.choices import Kind
from danet.simulator.dice import Dice

_NARROWEST = 1.55
_AT_WORK = {
    Kind.OFFICE: 14,
    Kind.MEETING: 3,
    Kind.LOUNGE: 2,
    Kind.STORAGE: 1.5,
    Kind.KITCHEN: 1,
    Kind.BATHROOM: 1,
}


class Plot(NamedTuple):
    """One room, with its sides in the middles of the walls."""

    kind: Kind
    box: shapely.Polygon


def office_floor(dice: Dice) -> list[Plot]:
    """A corridor along x, and two or three rooms on each side of it."""
    length, half = dice(7, 12), dice(0.75, 1.25)
    plots = [Plot(Kind.CORRIDOR, shapely.box(0, -half, length, half))]
    for side in (-1, 1):
        count, depth = 2 + (length > 9), dice(3.3, 5.1)
        cuts = [0, *(length * i / count + dice.around(0.4) for i in range(1, count)), length]
        for start, end in pairwise(cuts):
            box = shapely.box(start, side * half, end, side * (half + depth))
            plots.append(Plot(dice.weighted(_AT_WORK), box))
    return plots


def open_plan(dice: Dice) -> list[Plot]:
    """A living room, and beside it a kitchen, a dining room or a bedroom."""
    length, width = dice(3.6, 5.8), dice(3.3, 5)
    kind = dice.weighted({Kind.KITCHEN: 7, Kind.DINING: 2, Kind.BEDROOM: 1})
    beside = shapely.box(length, 0, length + dice(2.5, 3.8), dice.pick((width, dice(2.6, width))))
    return [Plot(Kind.LIVING, shapely.box(0, 0, length, width)), Plot(kind, beside)]


def flat(dice: Dice) -> list[Plot]:
    """A hallway, with the living room at its end and the other rooms along it."""
    length, half, depth = dice(3.8, 6.2), dice(0.6, 0.95), dice(2.7, 3.9)
    boxes = _divide(dice, shapely.box(0, half, length, half + depth), 2, along_x=True)
    south = -half - dice(2.1, 3.4) * dice.chance(0.55)
    if south < -half:
        boxes += _divide(dice, shapely.box(0, south, length, -half), dice.whole(1, 2), along_x=True)
    north = dice.pick((half + depth, max(south + 3.6, half)))
    living = Plot(Kind.LIVING, shapely.box(length, south, length + dice(3.2, 4.6), north))
    kinds = [Kind.BATHROOM, Kind.KITCHEN, Kind.BEDROOM]
    if len(boxes) == 4:
        kinds.insert(*dice.pick(((1, Kind.STORAGE), (2, Kind.OFFICE), (2, Kind.BEDROOM))))
    if len(boxes) == 2:
        kinds = [Kind.BATHROOM, Kind.BEDROOM]
    hallway = Plot(Kind.HALLWAY, shapely.box(0, -half, length, half))
    return [hallway, living, *map(Plot, kinds, sorted(boxes, key=lambda box: box.area))]


def house(dice: Dice) -> list[list[Plot]]:
    """Two or three storeys, each with a hallway for the stairs along its west wall."""
    hall, width, depth = dice(2.3, 3.3), dice(3.3, 5.2), dice(6.3, 8)
    hallway = Plot(Kind.HALLWAY, shapely.box(0, 0, hall, depth))
    below = [Kind.LIVING, Kind.KITCHEN, Kind.DINING]
    storeys = []
    for storey in range(2 + dice.chance(0.25)):
        boxes = _divide(
            dice, shapely.box(hall, 0, hall + width, depth), 2 + (storey == 1 and dice.chance(0.6))
        )
        boxes.sort(key=lambda box: -box.area)
        above = [Kind.BEDROOM] * (len(boxes) - 1) + [
            Kind.BATHROOM if boxes[-1].area < 11 else Kind.BEDROOM
        ]
        storeys.append([hallway, *map(Plot, above if storey else below, boxes)])
    return storeys


def _divide(
    dice: Dice, box: shapely.Polygon, count: int, *, along_x: bool = False
) -> list[shapely.Polygon]:
    """Slices of unequal width."""
    west, south, east, north = box.bounds
    start, end = (west, east) if along_x else (south, north)
    shares = dice.shuffled([dice(0.05, 0.7), *(dice(0.8, 1.3) for _ in range(count - 1))])
    spare, cuts = (end - start - count * _NARROWEST) / sum(shares), [start]
    for share in shares:
        cuts.append(cuts[-1] + _NARROWEST + share * spare)
    if along_x:
        return [shapely.box(low, south, high, north) for low, high in pairwise(cuts)]
    return [shapely.box(west, low, east, high) for low, high in pairwise(cuts)]
