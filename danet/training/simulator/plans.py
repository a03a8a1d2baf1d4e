"""Outlines of single rooms, and of the rooms of a floor."""

from typing import NamedTuple

import shapely
from shapely import affinity

from danet.training.simulator.choices import KIND_SHARES, Kind
from danet.training.simulator.dice import Dice

WALL_THICKNESS = 0.14
HOME_KINDS = {Kind.LIVING: 3, Kind.BEDROOM: 3, Kind.KITCHEN: 1, Kind.BATHROOM: 1}

# Ranges of length and width in metres.
_SIZES = {
    Kind.OFFICE: ((3.2, 6.6), (2.6, 4.3)),
    Kind.OPEN_OFFICE: ((6, 10), (4.5, 7.5)),
    Kind.MEETING: ((4.5, 8.5), (3.4, 5.8)),
    Kind.CLASSROOM: ((6.5, 10.5), (5, 8)),
    Kind.CORRIDOR: ((5, 15), (1.4, 3)),
    Kind.STORAGE: ((2.5, 6), (1.9, 4)),
    Kind.LOUNGE: ((4.5, 9), (3.8, 7)),
    Kind.KITCHEN: ((3, 5.5), (2.4, 4.2)),
    Kind.BATHROOM: ((2.4, 5.5), (1.9, 3.4)),
    Kind.LIVING: ((4, 7.5), (3.3, 5.2)),
    Kind.BEDROOM: ((3.3, 5.2), (2.8, 4.3)),
    Kind.DINING: ((3.2, 5.5), (2.8, 4.4)),
    Kind.HALLWAY: ((2.6, 7), (1.05, 2.5)),
    Kind.WORKSHOP: ((4, 10), (3, 7)),
    Kind.HALL: ((9, 18), (7, 12)),
    Kind.SHOP: ((5, 11), (3.8, 7.5)),
    Kind.UNFINISHED: ((3.5, 10), (3, 7)),
}


class Plot(NamedTuple):
    """One room of a floor."""

    kind: Kind
    outline: shapely.Polygon
    door: tuple[float, float]  # its middle, halfway through the wall to the corridor


def room_outline(kind: Kind, dice: Dice) -> shapely.Polygon:
    """A rectangle, often with corners cut out or off, an alcove or a slanted wall."""
    length, width = (dice(*bounds) for bounds in _SIZES[kind])
    outline = shapely.box(0, 0, length, width)
    if kind == Kind.CORRIDOR:
        for _ in dice.times(0, 2):
            across = dice(1.3, 2.6)
            x = dice.pick((0, dice(0, length - across)))
            outline |= shapely.box(x, 0, x + across, width + dice.pick((dice(0.3, 1), dice(1, 5))))
            outline = affinity.scale(outline, -1, -1, origin=(length / 2, width / 2))
    elif dice.chance(0.27):
        outline -= shapely.box(0, 0, dice(1, max(1, length / 2)), dice(0.1, 0.42) * width)
    elif dice.chance(0.12):
        outline -= shapely.Polygon([(0, 0), (dice(0.6, 1.5), 0), (0, dice(0.3, 1) * width)])
    elif dice.chance(0.14):
        x = dice(0.1, 0.4) * length
        outline |= shapely.box(x, -dice(0.3, 1.2), x + dice(0.35, 0.5) * length, width)
    return affinity.rotate(outline, 90 * dice.whole(0, 3), origin=(0, 0))


def floor_plan(dice: Dice, home: bool) -> tuple[shapely.Polygon, list[Plot]]:
    """A corridor along x, and two or three rooms on each side of it."""
    length, width = dice(7, 12), dice(1.3, 2.4)
    unsuited = (
        Kind.FLOOR,
        Kind.CORRIDOR,
        Kind.OPEN_OFFICE,
        Kind.CLASSROOM,
        Kind.LIVING,
        Kind.BEDROOM,
    )
    at_work = {kind: share for kind, share in KIND_SHARES.items() if kind not in unsuited}
    plots = []
    for side in (-1, 1):
        count, depth = 2 + (length > 9), dice(3.2, 5)
        cuts = [0, *(length * i / count + dice.around(0.4) for i in range(1, count)), length]
        middle = side * (width + WALL_THICKNESS) / 2
        near = middle + side * WALL_THICKNESS / 2
        for index in range(count):
            start, end = cuts[index] + (index > 0) * WALL_THICKNESS, cuts[index + 1]
            door = dice.pick((start + dice(0.7, 1), end - dice(0.7, 1)))
            kind = dice.weighted(HOME_KINDS if home else at_work)
            outline = shapely.box(start, near, end, near + side * depth)
            plots.append(Plot(kind, outline, (door, middle)))
    return shapely.box(0, -width / 2, length, width / 2), plots
