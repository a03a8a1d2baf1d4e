"""The ground, streets, cars, trees, fences and neighbours around a building."""

import math

import numpy as np
import shapely

from danet.simulator import materials
from danet.simulator.dice import Dice
from danet.simulator.materials import Material, hsv, plain
from danet.simulator.premises import Premises
from danet.simulator.scene import OUTSIDE, Pen
from danet.simulator.shapes import BALL, BOX, CUSHION, CYLINDER, PIPE, Shape, sheet

_FAR = 70
_LENGTH = 22  # of each side's street, to either hand


def _foliage(leaves: int) -> Shape:
    """Loose triangles in clumps, in the unit cube."""
    generator = np.random.default_rng(leaves)
    clumps = generator.standard_normal((40, 3))
    clumps *= generator.uniform(0.2, 0.42, (40, 1)) / np.linalg.norm(clumps, axis=1, keepdims=True)
    centres = 0.5 + generator.choice(clumps, leaves) + generator.normal(0, 0.05, (leaves, 3))
    corners = centres[:, None] + generator.normal(0, 0.9 / math.sqrt(leaves), (leaves, 3, 3))
    return Shape(corners.astype(np.float32))


_CROWN, _BUSH = _foliage(1100), _foliage(300)


def add_street(premises: Premises, dice: Dice, ground: float, stations: int) -> None:
    """A street or a garden on each side, and that many places for a scanner among them."""
    footprint = premises.footprint()
    west, south, east, north = footprint.bounds
    centre = premises.street.at((west + east) / 2, (south + north) / 2, ground).labelled(OUTSIDE)
    lawn = plain(hsv(dice(60, 120), dice(0.25, 0.6), dice(0.25, 0.55)), 0.4, dice(0.1, 1))
    cover = dice.pick((lawn, materials.grey(dice), materials.masonry(dice)))._replace(loss=0)
    around = sheet(shapely.box(-_FAR, -_FAR, _FAR, _FAR) - footprint, facing_up=True)
    premises.street.at(z=ground).labelled(OUTSIDE).place(around, cover)
    halves = ((north - south) / 2, (east - west) / 2)
    first = dice.whole(0, 3)
    for side in range(first, first + 4):
        pen, half = centre.at(turn=90 * side).at(y=halves[side % 2]), halves[1 - side % 2]
        _draw_side(dice, pen.at(z=0.004 * (1 + side - first)), half)
        if side - first < stations:
            place = pen.at(dice(-1.2, 1.2) * half, dice(1.5, 6), dice(1.6, 1.9)).position
            premises.outdoor_stations.append(place)


def _draw_side(dice: Dice, pen: Pen, half: float) -> None:
    """The pen stands at the middle of the facade, and y leads away from it."""
    yard = dice.pick((dice(1.5, 3), dice(3, 9)))
    if dice.chance(0.5):
        _draw_fence(dice, pen.at(y=yard), half + dice(1, 6))
    for _ in dice.times(0, 5):
        across, at = dice(0.6, 2), pen.at(dice(-1, 1) * (half + 3))
        bush = at.at(y=across * 0.7 + dice(0.2, yard), turn=dice(0, 360))
        if dice.chance(0.7):
            bush.draw(across, across, (-0.2, dice(0.6, 2)), _leaves(dice), _BUSH)
        else:  # a bin, a bench or a crate
            bush.draw(
                across / 1.5,
                0.6,
                (0, dice(0.45, 1.2)),
                materials.anything(dice),
                dice.pick((BOX, CUSHION)),
            )
    reached = yard
    if dice.chance(0.55):
        reached += _draw_road(dice, pen.at(y=yard))
    for _ in dice.times(0, 3.5):
        _draw_tree(dice, pen.at(dice(-14, 14), dice(4, reached + 8)))
    x, setback = -_LENGTH + dice(0, 6), reached + dice(1, 7)
    while x < _LENGTH - 6:
        width = dice(6, 16)
        if dice.chance(0.75):
            _draw_neighbour(
                dice,
                pen.at(x + width / 2, setback + dice(0, 2), turn=dice.pick((0, dice.around(12)))),
                width,
            )
        x += width + dice.pick((0, dice(1, 7)))


def _leaves(dice: Dice) -> Material:
    return plain(hsv(dice(50, 130), dice(0.3, 0.7), dice(0.25, 0.6)), 0.55, 0.25)


def _draw_road(dice: Dice, pen: Pen) -> float:
    """Between two pavements. Returns the width of all three."""
    pavement, road = dice(1.2, 3), dice(4.5, 8)
    paving, asphalt = materials.grey(dice), plain(hsv(220, dice(0, 0.1), dice(0.2, 0.5)), 0.25, 0.5)
    pen.draw(2 * _LENGTH, (pavement, pavement + road), 0, asphalt)
    for start in (0, pavement + road):
        pen.draw(2 * _LENGTH, (start, start + pavement), (0, 0.12), paving)
    for x in np.arange(dice(2, 6) - _LENGTH, _LENGTH - 2, 5.8):
        for y in (pavement + 1.05, pavement + road - 1.05):
            if dice.chance(0.3):
                _draw_car(dice, pen.at(x, y, turn=90 * dice.sign() + dice.around(4)))
    for _ in dice.times(0, 3):
        post, height = pen.at(dice(-15, 15), pavement - 0.3), dice(2.2, 7)
        post.draw(0.12, 0.12, (0, height), paving, CYLINDER)
        post.at(z=height).draw(
            dice(0.1, 0.6), dice(0.1, 1), dice(0.15, 0.6), materials.anything(dice)
        )
    return 2 * pavement + road


def _draw_car(dice: Dice, pen: Pen) -> None:
    paint = dice.pick((materials.vivid, materials.white, materials.grey, materials.black))(dice)
    dark, length, height = materials.black(dice), dice(3.7, 5), dice(1.4, 1.9)
    pen.draw(1.8, length, (0.2, 0.95), paint, CUSHION)
    cabin = (-length * dice(0.3, 0.48), length * 0.2)
    pen.draw(1.65, cabin, (0.7, height), dark._replace(loss=dice(0.1, 0.5)), CUSHION)
    pen.draw(
        1.35, (cabin[0] + 0.25, cabin[1] - 0.25), (height - 0.05, height + 0.02), paint, CUSHION
    )
    for y in (-0.3 * length, 0.3 * length):
        pen.at(y=y).draw(1.84, 0.65, (0, 0.65), dark, PIPE)


def _draw_tree(dice: Dice, pen: Pen) -> None:
    across, trunk, bole = dice(2, 7), dice(0.12, 0.55), dice(1.2, 3)
    bark = plain(hsv(30, dice(0.1, 0.4), dice(0.2, 0.45)), 0.4)
    pen.draw(trunk, trunk, (0, bole + across / 2), bark, CYLINDER)
    for _ in dice.times(2, 6):
        branch = pen.at(z=bole + dice(0, across / 3), turn=dice(0, 360), lean=dice(20, 65))
        branch.draw(trunk / 3, trunk / 3, (0, across / 2), bark, CYLINDER)
    if dice.chance(0.85):
        crown = pen.at(z=bole, turn=dice(0, 360))
        crown.draw(across, across, (0, across * dice(0.8, 1.5)), _leaves(dice), _CROWN)


def _draw_fence(dice: Dice, pen: Pen, half: float) -> None:
    height, way = dice(0.7, 1.9), dice.pick(("slats", "wall", "hedge"))
    if way == "wall":
        pen.draw(2 * half, dice(0.05, 0.3), (0, height), materials.masonry(dice))
    elif way == "hedge":
        leaves = _leaves(dice)
        for x in np.arange(-half, half, 1.2):
            pen.at(x).draw(1.7, 0.7, (-0.2, height), leaves, BALL)
            pen.at(x).draw(2, 1.1, (-0.2, height + 0.3), leaves, _BUSH)
    else:
        finish, slat = dice.pick((materials.wood, materials.metal))(dice), dice(0.03, 0.14)
        for x in np.arange(-half, half, 0.18):
            pen.draw((x, x + slat), 0.025, (0, height), finish)
        for z in (0.25, height - 0.2):
            pen.at(z=z).draw(2 * half, 0.05, 0.06, finish)


def _draw_neighbour(dice: Dice, pen: Pen, width: float) -> None:
    finish = dice.pick((materials.masonry(dice), materials.paint(dice, 0.4)))
    storeys, depth, trim = dice.whole(1, 4), dice(6, 10), materials.white(dice)
    top, glass = 2.9 * storeys + 0.4, materials.black(dice)._replace(loss=dice(0, 0.9))
    pen.draw(width, (0.15, depth), (0, top), finish)
    pen.at(y=0.13).draw(width - 0.1, 0, (0, top), glass)
    pitch = width / round(width / dice(2, 3.5))
    pier, sill = pitch * dice(0.3, 0.65), dice(0.7, 1.1)
    for x in np.arange(-width / 2, width / 2 + 0.1, pitch):
        pen.draw(
            (max(x - pier / 2, -width / 2), min(x + pier / 2, width / 2)),
            (0, 0.15),
            (0, top),
            finish,
        )
        pen.at(min(x + pitch / 2, width / 2)).draw(0.07, (0.09, 0.15), (0, top), trim)
    for storey in range(storeys + 1):
        band = (max(0, 2.9 * storey - 0.6), min(top, 2.9 * storey + sill))
        pen.draw(width, (0.002, 0.15), band, finish)
    if dice.chance(0.6):
        angle, tiles = dice(20, 48), materials.masonry(dice)
        slope = pen.at(y=-0.3, z=top - 0.1, lean=angle)
        slope.draw(width + 0.4, (0, (depth / 2 + 0.3) / math.cos(math.radians(angle))), 0.12, tiles)
