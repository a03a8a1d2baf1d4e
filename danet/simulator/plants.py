"""Pot plants."""

import numpy as np

from danet.simulator import materials
from danet.simulator.dice import Dice
from danet.simulator.scene import PLANT, Spot
from danet.simulator.shapes import BOX, BUCKET, CYLINDER, ROD, VASE, Shape, patch
from danet.simulator.style import Style, as_object, draw_model


def draw_plant(style: Style, spot: Spot) -> None:
    """With its pot."""
    dice = style.dice
    pen, width, depth, height = spot = as_object(spot, PLANT)
    if model := style.model("plant", 0.35, (0.6 * height, 1.6 * height)):
        draw_model(style, model, spot)
        return
    rim, across = min(dice(0.2, 0.35) * height, 0.45), min(dice(0.35, 0.6) * width, 0.45)
    pot = dice.pick((materials.home_finish, materials.stone, materials.white))(dice)
    pen.draw(across, across, (0, rim), pot, dice.pick((BUCKET, BUCKET, CYLINDER, VASE, BOX)))
    green = materials.foliage(dice)
    if height < 0.7 and dice.chance(0.3):
        green = green._replace(second=materials.vivid(dice).color)
    trunk = dice(0.2, 0.5) * (height - rim) if height > 0.9 and dice.chance(0.55) else 0
    pen.draw(0.04, 0.04, (rim, 0.75 * height), materials.timber(dice), ROD)
    size = np.array([width, depth, height - rim - trunk])
    pen.at(z=rim + trunk).place(dice.pick((_bush, _fronds))(dice, size), green)


def _bush(dice: Dice, size: np.ndarray) -> Shape:
    """Leaves all over a crown, from a fig's to a cheese plant's."""
    length = min(dice(0.08, 0.32), 0.45 * size[0])
    count = int(np.clip(dice(2.5, 6) * size[0] * size[2] / length**2, 14, 320))
    outward = dice.arrays.normal(size=(count, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    starts = (outward * dice.arrays.uniform(0.1, 0.42, (count, 1)) + (0, 0, 0.45)) * size
    ways = outward * (1, 1, 0.3) + dice.arrays.normal((0, 0, -0.3), 0.45, (count, 3))
    ways *= length / np.linalg.norm(ways, axis=1, keepdims=True)
    spines = starts[:, None] + ways[:, None] * np.array([-0.3, 0.15, 0.7])[:, None]
    return _leaves(spines, length * dice(0.25, 0.42) * np.array([0, 1, 0]))


def _fronds(dice: Dice, size: np.ndarray) -> Shape:
    """Long leaves from one point: upright blades, or arching like a palm's."""
    count, along = dice.whole(14, 40), np.linspace(0, 1, 5)
    turn, reach = dice.arrays.uniform(0, (2 * np.pi, 1), (count, 2)).T[..., None]
    out = 0.55 * (0.15 + 0.85 * reach) * along**1.3
    up = (1 - 0.3 * reach) * along - dice(0.1, 0.8) * reach * along**3
    spines = np.stack([out * np.cos(turn), out * np.sin(turn), up], axis=2) * size
    return _leaves(spines, dice(0.04, 0.11) * size[0] * np.array([0.2, 0.6, 1, 0.9, 0]))


def _leaves(spines: np.ndarray, half_widths: np.ndarray) -> Shape:
    sideways = np.cross(spines[:, -1] - spines[:, 0], (0, 0, 1))
    sideways /= np.linalg.norm(sideways, axis=1, keepdims=True) + 1e-9
    left, right = (spines + side * sideways[:, None] * half_widths[:, None] for side in (-1, 1))
    return patch(np.stack([left, right]).transpose(0, 2, 1, 3), two_sided=True)
