"""Pinhole cameras, and what cheap ones do to colour."""

import numpy as np

from danet.simulator.scene import CURTAIN, WINDOW
from danet.simulator.survey import Capture, Survey

LUMA = np.array([0.3, 0.59, 0.11], np.float32)


def camera_axes(turn: np.ndarray, tilt: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """For each camera its right, down and forward, as rows. Angles are in radians."""
    forward = np.stack([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)], 1)
    right = np.stack([np.sin(turn), -np.cos(turn), np.zeros_like(turn)], 1)
    down = np.cross(forward, right)
    cos, sin = np.cos(roll)[:, None], np.sin(roll)[:, None]
    return np.stack([cos * right + sin * down, cos * down - sin * right, forward], 1, dtype="f4")


def aim(places: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The turn and the tilt that look from each place at its target."""
    x, y, z = (targets - places).T
    return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))


def pixel_rays(
    axes: np.ndarray, shape: tuple[int, int], focal: float
) -> tuple[np.ndarray, np.ndarray]:
    """A direction for each pixel of each camera, and an image of the depths at range 1."""
    down, right = (np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2) / focal
    depths = (1 / np.sqrt(1 + right**2 + down**2)).astype(np.float32)
    local = np.stack([right * depths, down * depths, depths], -1, dtype="f4").reshape(-1, 3)
    return np.concatenate([local @ camera for camera in axes]), depths


def develop(
    survey: Survey, capture: Capture, faults: float, blotches: float, seams: float = 0.7
) -> Capture:
    """Dim, tinted colours with bright windows. `faults` runs from 0, for none, to about 1."""
    dice, colors = survey.dice, np.maximum(capture.colors, np.float32(0.004))
    if blotches:
        # Each photograph has its own exposure, and seams show where two meet.
        at = capture.points
        level = survey.noise(at, dice(0.7, 1.8)) + np.float32(0.12) * survey.noise(at, 0.15)
        steps = np.round(level * np.float32(dice(1.5, 3))) % 2 - np.float32(0.5)
        shifts = survey.noise(at, dice(0.4, 1.2)) + np.float32(dice(0, seams)) * steps
        warmth = np.array([1, 1, 1], np.float32) + np.array(
            [0.25, 0, -0.4], np.float32
        ) * dice.around(1.5)
        colors *= 1 + np.float32(blotches) * shifts[:, None] * warmth
    colors **= np.float32(1 + faults * dice(-0.15, 0.9))
    grey = (colors * LUMA).sum(1, keepdims=True)
    colors = grey + np.float32(1 + faults * dice(-0.42, 0.15)) * (colors - grey)
    warm, green = faults * dice.pick((dice(-0.08, 0.1), dice(0, 0.26))), faults * dice(-0.06, 0.025)
    cast = np.array([1 + 0.45 * warm, 1 + green - 0.2 * warm, 1 - 0.85 * warm], np.float32)
    exposure = (dice(0.29, 0.58) / (grey.sum() / max(len(grey), 1) + 0.01)) ** min(faults, 0.85)
    colors *= cast * np.float32(exposure)
    if dice.chance(0.6 * faults):
        lit = np.flatnonzero((capture.labels == WINDOW) | (capture.labels == CURTAIN))
        share = np.where(capture.labels[lit] == WINDOW, dice(0.2, 1), dice(-0.3, 0.4))
        share = np.clip(share + 0.5 * survey.noise(capture.points[lit], dice(0.3, 1)), 0, 1)
        colors[lit] += share[:, None] * (np.array([0.97, 1, 1.04], np.float32) - colors[lit])
    return capture._replace(colors=colors)
