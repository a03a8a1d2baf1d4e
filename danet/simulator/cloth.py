"""Cloth that hangs in folds or lies over furniture."""

import numpy as np

from danet.simulator.dice import Dice
from danet.simulator.materials import Material
from danet.simulator.scene import Pen, Spot
from danet.simulator.shapes import patch


def draw_folds(
    dice: Dice, pen: Pen, across: tuple[float, float], up: tuple[float, float], cloth: Material,
    depth: float = 0.08, tied: float = 0,
) -> None:  # fmt: skip
    """A curtain with folds `depth` deep, tied back by the share `tied` towards `across[0]`."""
    width = across[1] - across[0]
    folds = max(1.5, abs(width) / dice(0.11, 0.26))
    along = np.linspace(0, 1, 2 + min(int(5 * folds), 70))
    rise = np.array([0, 0.35, 0.55, 0.8, 1])[:, None]
    phase = 2 * np.pi * folds * along + 1.5 * np.sin(dice(1, 3) * folds * along + dice(0, 6))
    waves = np.sin(phase + dice(0, 1.5) * rise) * (1 - dice(0.1, 0.6) * rise)
    waves += 0.4 * np.sin(dice(2, 7) * along + dice(0, 6)) * (1 - rise)
    spread = 1 - tied * np.array([0.85, 1, 0.55, 0.18, 0])[:, None]
    x, z = across[0] + width * along * spread, up[0] + (up[1] - up[0]) * rise
    grid = np.stack(np.broadcast_arrays(x, depth / 2 * waves, z), axis=2)
    pen.place(patch(grid, two_sided=True), cloth)


def draw_drape(
    dice: Dice, top: Spot, drop: float, cloth: Material, rumple: float, rounding: float = 0.06
) -> None:
    """Cloth over the top of a spot that hangs `drop` down its sides, creased `rumple` high."""
    pen, width, depth, height = top
    edges = (0.5 * rounding, 1.6 * rounding, 1.6 * rounding + drop / 2, 1.6 * rounding + drop)
    halves = np.array([width, depth]) / 2 - 0.6 * rounding

    def steps(half: float) -> np.ndarray:
        over = half + np.array(edges)
        return np.r_[-over[::-1], np.linspace(-half, half, 2 + int(half / 0.055)), over]

    flat = np.stack(np.meshgrid(steps(halves[0]), steps(halves[1])), axis=2)
    held = flat.clip(-halves, halves)
    beyond = np.linalg.norm(flat - held, axis=2)
    bend = np.minimum(beyond / rounding, np.pi / 2)
    fallen = np.minimum(beyond - bend * rounding, 1.15 * drop)
    waves = dice.arrays.normal(0, (5, 5, 8, 8, 13, 13), (2, 6))
    creases = (1 - np.abs(np.sin(flat @ waves / 2 + dice.arrays.uniform(0, 3, 6)))).mean(2)
    creases = 4 * np.maximum(creases - 0.2, 0)
    outward = rounding * np.sin(bend) + fallen * 0.2 * creases + 0.6 * rumple * creases
    level = held + (flat - held) * (outward / np.maximum(beyond, 1e-6))[..., None]
    z = height + 0.012 - rounding * (1 - np.cos(bend)) - fallen + rumple * creases
    pen.place(patch(np.dstack([level, np.maximum(z, 0.01)])), cloth)
