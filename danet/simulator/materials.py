"""What surfaces look like, and how well a scanner sees them."""

import colorsys
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from danet.simulator.dice import Dice

Color = tuple[float, float, float]


class Pattern(IntEnum):
    """How a material's second colour is laid over its first."""

    MOTTLED = 0
    TILES = 1
    PLANKS = 2
    SLATS = 3
    WRITING = 4
    PICTURE = 5
    SPINES = 6
    VIEW = 7


class Material(NamedTuple):
    color: Color
    second: Color
    pattern: Pattern = Pattern.MOTTLED
    scale: float = 0.2  # metres a feature of the pattern
    glow: float = 0.0  # 1 ignores the room's light
    lumps: float = 0.002  # metres by which a reconstructed surface strays
    loss: float = 0.0  # share of the area that returns nothing
    mirror: float = 0.0  # 1 where a scanner measures the reflection, behind the surface
    clear: float = 0.0  # 1 where a scanner may see through, as with glass


MATERIAL_ROW = np.dtype(
    [("color", "f4", 3), ("second", "f4", 3), ("pattern", "i1")]
    + [(name, "f4") for name in Material._fields[3:]]
)


def hsv(hue: float, saturation: float, value: float) -> Color:
    """With the hue in degrees."""
    return colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)


def darkened(color: Color, share: float) -> Color:
    red, green, blue = (channel * share for channel in color)
    return red, green, blue


def plain(color: Color, contrast: float = 0.05, scale: float = 0.2) -> Material:
    return Material(color, darkened(color, 1 - contrast), scale=scale)


def white(dice: Dice) -> Material:
    return plain(hsv(dice(30, 70), dice(0, 0.1), dice(0.78, 0.95)))


def grey(dice: Dice) -> Material:
    return plain(hsv(dice.pick((45, 210)), dice(0, 0.12), dice(0.35, 0.75)), 0.12)


def black(dice: Dice) -> Material:
    color = hsv(dice(0, 360), dice(0, 0.2), dice(0.08, 0.3))
    return plain(color, 0.3)._replace(lumps=0.012, loss=dice(0, 0.15))


def vivid(dice: Dice) -> Material:
    hue = dice.pick((0, 215, dice(0, 360))) + dice.around(25)
    return plain(hsv(hue, dice(0.25, 0.8), dice(0.3, 0.85)), 0.15)


def wood(dice: Dice) -> Material:
    if dice.chance(0.7):
        return plain(hsv(dice(27, 42), dice(0.28, 0.6), dice(0.68, 0.97)), dice(0.05, 0.2), 0.1)
    return plain(hsv(dice(12, 32), dice(0.4, 0.7), dice(0.25, 0.62)), dice(0.1, 0.3), 0.1)


def cardboard(dice: Dice) -> Material:
    return plain(hsv(dice(28, 38), dice(0.3, 0.5), dice(0.55, 0.78)), 0.2, 0.12)


def paint(dice: Dice, bold: float = 0.08) -> Material:
    """Wall paint: off-white, or with the chance `bold` any colour."""
    if dice.chance(bold):
        return plain(hsv(dice(0, 360), dice(0.1, 0.55), dice(0.4, 0.9)), 0.04, 0.6)
    return plain(hsv(dice(35, 62), dice(0, 0.24), dice(0.76, 0.94)), 0.04, 0.6)


def masonry(dice: Dice) -> Material:
    """Brick, concrete, panelling or tiles."""
    brick = plain(hsv(dice(8, 30), dice(0.3, 0.6), dice(0.45, 0.7)), 0.3)
    base = dice.pick((brick, grey(dice), wood(dice), white(dice)))
    pattern = dice.pick((Pattern.TILES, Pattern.PLANKS, Pattern.MOTTLED))
    return plain(base.color, dice(0.1, 0.3), dice(0.1, 0.4))._replace(pattern=pattern)


def fabric(dice: Dice) -> Material:
    beige = plain(hsv(dice(20, 70), dice(0.1, 0.45), dice(0.3, 0.8)))
    base = dice.pick((black(dice), grey(dice), vivid(dice), beige))
    return plain(base.color, dice(0.08, 0.35), dice(0.03, 0.2))._replace(lumps=0.012)


def laminate(dice: Dice) -> Material:
    """What furniture and doors are made of."""
    return dice.weighted({wood: 62, white: 19, grey: 12, black: 5, vivid: 2})(dice)


def timber(dice: Dice) -> Material:
    """The stained wood of homes: honey, cherry, walnut or nearly black."""
    value = dice.pick((dice(0.12, 0.35), dice(0.3, 0.6), dice(0.45, 0.82)))
    hue = dice(8, 22) + 18 * value
    return plain(hsv(hue, dice(0.35, 0.8), value), dice(0.1, 0.35), dice(0.05, 0.2))


def home_finish(dice: Dice) -> Material:
    """What a home's furniture is made of."""
    makers = {timber: 50, wood: 13, white: 22, black: 8, grey: 4, vivid: 3}
    return dice.weighted(makers)(dice)._replace(lumps=0.003)


def textile(dice: Dice, patterned: float = 0.4) -> Material:
    """Bedding, curtains, clothes and a home's upholstery."""
    first = _dye(dice)
    if not dice.chance(patterned):
        return plain(first, dice(0.08, 0.35), dice(0.05, 0.3))._replace(lumps=0.008)
    patterns = (Pattern.MOTTLED, Pattern.PICTURE, Pattern.PLANKS, Pattern.TILES, Pattern.SPINES)
    return Material(first, _dye(dice), dice.pick(patterns), dice(0.03, 0.16), lumps=0.008)


def _dye(dice: Dice) -> Color:
    earth = hsv(dice(15, 50), dice(0.12, 0.55), dice(0.2, 0.85))
    deep = hsv(
        dice.pick((355, 220, dice(0, 360))) + dice.around(20), dice(0.3, 0.85), dice(0.15, 0.7)
    )
    pale = hsv(dice(0, 360), dice(0.05, 0.4), dice(0.6, 0.92))
    neutral = hsv(dice(30, 230), dice(0, 0.15), dice(0.08, 0.65))
    return dice.weighted({earth: 30, deep: 22, pale: 13, neutral: 20, white(dice).color: 15})


def foliage(dice: Dice) -> Material:
    color = hsv(dice(65, 135), dice(0.25, 0.7), dice(0.35, 0.75))
    return plain(color, 0.45, 0.05)._replace(lumps=0.015)


def china(dice: Dice) -> Material:
    """Toilets, basins and baths."""
    if dice.chance(0.1):
        return plain(hsv(dice.pick((40, 40, 350, 190)), dice(0.1, 0.3), dice(0.7, 0.9)))
    return white(dice)._replace(lumps=0.005, loss=dice(0, 0.08))


def steel(dice: Dice) -> Material:
    shine = plain(hsv(dice.pick((40, 210)), dice(0, 0.1), dice(0.45, 0.8)), dice(0.15, 0.55), 0.3)
    return shine._replace(lumps=0.007, loss=dice(0, 0.22))


def stone(dice: Dice) -> Material:
    """Worktops, hearths and concrete."""
    color = hsv(
        dice(20, 50), dice(0, 0.4), dice.pick((dice(0.1, 0.35), dice(0.4, 0.9), dice(0.7, 0.92)))
    )
    return plain(color, dice(0.05, 0.5), dice(0.02, 0.1))


def tiles(dice: Dice) -> Material:
    color = dice.weighted({white: 5, stone: 3, vivid: 1, paint: 1})(dice).color
    return plain(color, dice(0.08, 0.4), dice(0.1, 0.35))._replace(pattern=Pattern.TILES)


def display(dice: Dice) -> Material:
    """The face of a screen: dark and hard to measure, or switched on."""
    if dice.chance(0.14):
        return picture(dice)._replace(glow=0.8, lumps=0.006)
    dark = plain(hsv(dice(0, 360), dice(0, 0.25), dice(0.06, 0.28)), 0.4, 0.4)
    return dark._replace(lumps=dice(0.003, 0.014), loss=dice.pick((0, dice(0, 0.45))))


def mirror(dice: Dice) -> Material:
    """In the colours of a room, for scanners that find its surface."""
    image = Material(paint(dice).color, grey(dice).color, Pattern.VIEW, dice(0.2, 0.5))
    return image._replace(lumps=0.01, loss=dice(0, 0.5), mirror=1)


def glass(dice: Dice) -> Material:
    """Indoors: in doors, showers and table tops."""
    tint = plain(hsv(dice(60, 220), dice(0, 0.2), dice(0.5, 0.9)), dice(0.1, 0.4))
    loss = dice.pick((0, 0, 0.1, dice(0, 1)))
    return tint._replace(lumps=dice(0.003, 0.015), loss=loss, clear=dice.pick((0, 1)))


def metal(dice: Dice) -> Material:
    return dice.weighted({grey: 5, black: 2.5, white: 1.5, paint: 1})(dice)


def picture(dice: Dice) -> Material:
    first, second = dice.pick((white, white, vivid, black))(dice), vivid(dice)
    return Material(first.color, second.color, Pattern.PICTURE, dice(0.05, 0.3))


def artwork(dice: Dice) -> Material:
    """Paintings and photographs, which are darker than posters."""
    if dice.chance(0.3):
        return picture(dice)
    pattern = dice.pick((Pattern.PICTURE, Pattern.PICTURE, Pattern.VIEW))
    return Material(_dye(dice), _dye(dice), pattern, dice(0.05, 0.3))


def anything(dice: Dice) -> Material:
    makers = {white: 28, black: 22, grey: 14, cardboard: 12, vivid: 14, picture: 14}
    return dice.weighted(makers)(dice)._replace(lumps=dice(0.004, 0.02))


def books(dice: Dice) -> Material:
    first = dice.pick((white, cardboard, black))(dice)
    return Material(first.color, grey(dice).color, Pattern.SPINES, dice(0.025, 0.07), lumps=0.012)


def lamp(dice: Dice) -> Material:
    if dice.chance(0.15):
        return white(dice)
    lit = plain(hsv(dice(30, 60), dice(0, 0.08), 1.25), dice(0.05, 0.45), 0.12)
    return lit._replace(glow=1, lumps=dice(0.004, 0.035), loss=dice(0, 0.12))


def shade(dice: Dice) -> Material:
    """Of a lamp, lit or not."""
    if dice.chance(0.5):
        return plain(hsv(dice(28, 55), dice(0, 0.5), dice(0.95, 1.25)), 0.2)._replace(glow=1)
    return dice.pick((white, white, paint, textile))(dice)


def flooring(dice: Dice, home: bool) -> Material:
    cover = dice.weighted({"carpet": 3.5 if home else 6, "planks": 6 if home else 1, "tiles": 2})
    if cover == "planks":
        color = (timber if home and dice.chance(0.55) else wood)(dice).color
        return plain(color, dice(0.1, 0.35), dice(0.07, 0.2))._replace(pattern=Pattern.PLANKS)
    if cover == "carpet" and home and dice.chance(0.75):
        return plain(hsv(dice(20, 48), dice(0.08, 0.42), dice(0.35, 0.8)), dice(0.06, 0.25), 0.08)
    if cover == "tiles":
        color = hsv(dice(15, 60), dice(0, 0.3), dice(0.35, 0.9))
        return plain(color, dice(0.05, 0.4), dice(0.25, 0.7))._replace(pattern=Pattern.TILES)
    hue = dice.pick((dice(25, 100), dice(25, 100), dice(190, 240), dice(0, 360)))
    return plain(hsv(hue, dice(0.03, 0.26), dice(0.35, 0.85)), dice(0.06, 0.3), dice(0.02, 0.12))


def outdoors(dice: Dice) -> Material:
    """A pane, with what a camera sees through it."""
    sky = hsv(dice(195, 230), dice(0, 0.4), dice(0.65, 1.1))
    ground = hsv(dice.pick((40, 110, 200, 215, 225)), dice(0.1, 0.55), dice(0.15, 0.6))
    if dice.chance(0.2):
        sky = hsv(dice(40, 230), dice(0, 0.3), dice(0.1, 0.45))
    elif dice.chance(0.3):  # overexposed
        sky, ground = (1.3, 1.3, 1.3), hsv(dice(60, 230), dice(0, 0.25), dice(0.6, 1.2))
    elif dice.chance(0.15):  # at night
        sky, ground = (hsv(dice(20, 240), dice(0, 0.4), dice(0.02, top)) for top in (0.1, 0.3))
    loss = dice.pick((0, 0, dice(0, 0.3), dice(0, 1)))
    view = Material(sky, ground, Pattern.VIEW, dice(0.2, 0.7), 0.85, dice(0.002, 0.025), loss)
    return view._replace(clear=1)
