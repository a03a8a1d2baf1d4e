"""Outlines of single rooms."""

import shapely
from shapely import affinity

from danet.simulator.choices import Kind
from danet.simulator.dice import Dice

WALL_THICKNESS = 0.14

# Ranges of length and width in metres.
_SIZES = {
    Kind.OFFICE: ((3.2, 6.6), (2.6, 4.3)),
    Kind.OPEN_OFFICE: ((6, 10), (4.5, 7.5)),
    Kind.MEETING: ((4.5, 8.5), (3.4, 5.8)),
    Kind.CLASSROOM: ((6.5, 10.5), (5, 8)),
    Kind.CORRIDOR: ((5, 15), (1.4, 3)),
    Kind.STORAGE: ((2.5, 6), (1.9, 4)),
    Kind.LOUNGE: ((4.5, 9), (3.8, 7)),
    Kind.KITCHEN: ((2.5, 5.3), (1.9, 4)),
    Kind.BATHROOM: ((2.4, 5.5), (1.9, 3.4)),
    Kind.LIVING: ((3.8, 7.2), (3.1, 5.2)),
    Kind.BEDROOM: ((3, 5.3), (2.5, 4.3)),
    Kind.DINING: ((3.2, 5.5), (2.8, 4.4)),
    Kind.HALLWAY: ((2.6, 7), (1.05, 2.5)),
    Kind.WORKSHOP: ((4, 10), (3, 7)),
    Kind.HALL: ((9, 18), (7, 12)),
    Kind.SHOP: ((5, 11), (3.8, 7.5)),
    Kind.UNFINISHED: ((3.5, 10), (3, 7)),
}
_HOME_BATHROOM = ((1.9, 3.5), (1.45, 2.5))


def room_outline(kind: Kind, dice: Dice, home: bool) -> shapely.Polygon:
    """A rectangle, often with corners cut out or off, an alcove or a slanted wall."""
    sizes = _HOME_BATHROOM if home and kind == Kind.BATHROOM else _SIZES[kind]
    length, width = (dice(*bounds) for bounds in sizes)
    outline = shapely.box(0, 0, length, width)
    if width < 2.3 and kind != Kind.CORRIDOR:
        if dice.chance(0.25):  # a boxed-in shaft
            outline -= shapely.box(0, 0, dice(0.2, 0.6), dice(0.1, 0.25) * width)
    elif kind == Kind.CORRIDOR:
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
