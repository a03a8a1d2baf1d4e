"""What surfaces look like, and how well a scanner sees them."""

import colorsys
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from danet.training.simulator.dice import Dice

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


def plain(color: Color, contrast: float = 0.05, scale: float = 0.2) -> Material:
    red, green, blue = (channel * (1 - contrast) for channel in color)
    return Material(color, (red, green, blue), scale=scale)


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


def metal(dice: Dice) -> Material:
    return dice.weighted({grey: 5, black: 2.5, white: 1.5, paint: 1})(dice)


def picture(dice: Dice) -> Material:
    first, second = dice.pick((white, white, vivid, black))(dice), vivid(dice)
    return Material(first.color, second.color, Pattern.PICTURE, dice(0.05, 0.3))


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


def flooring(dice: Dice, home: bool) -> Material:
    cover = dice.weighted({"carpet": 2 if home else 6, "planks": 6 if home else 1, "tiles": 2})
    if cover == "planks":
        return plain(wood(dice).color, dice(0.1, 0.35), 0.13)._replace(pattern=Pattern.PLANKS)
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
    loss = dice.pick((0, 0, dice(0, 0.3), dice(0, 1)))
    return Material(sky, ground, Pattern.VIEW, dice(0.2, 0.7), 0.85, dice(0.002, 0.025), loss)
