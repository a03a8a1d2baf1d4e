"""The depth frames of a moving camera, with its faults."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from danet.simulator.camera import pixel_rays
from danet.simulator.fusion import Frames
from danet.simulator.scene import WINDOW
from danet.simulator.survey import Echoes, Mirrors, Survey


class Sensor(NamedTuple):
    shape: tuple[int, int]  # rows and columns
    focal: float
    reach: float
    noise: float  # metres, at a depth of 2 m
    drift: float  # metres by which the tracking strays
    passing: float  # share of the glass that it sees through
    mirrors: Mirrors
    dropouts: float  # 0 if every surface answers


def record(
    survey: Survey, sensor: Sensor, places: np.ndarray, axes: np.ndarray
) -> tuple[Frames, Echoes]:
    """Depth frames with the sensor's faults, at the poses that its tracking believes."""
    dice, arrays, count = survey.dice, survey.dice.arrays, len(places)
    directions, flatten = pixel_rays(axes, sensor.shape, sensor.focal)
    starts = places.repeat(flatten.size, axis=0)
    echoes = survey.trace(starts, directions, sensor.passing, sensor.mirrors, dice(0.15, 0.5))
    shape = (count, *sensor.shape)
    depths = np.minimum(echoes.ranges, np.float32(1e3)).reshape(shape) * flatten
    slants = echoes.slants.reshape(shape)
    lost = (depths > sensor.reach) | (depths < 0.3 * bool(sensor.dropouts))
    chance = arrays.random(shape, np.float32)
    if sensor.dropouts:
        lost |= ~survey.returned(echoes.hits, sensor.dropouts).reshape(shape) & (chance < 0.97)
        lost |= slants < np.float32(0.1 * sensor.dropouts) * chance
    error = np.float32(sensor.noise / 4) * np.minimum(depths, 5) ** 2 + np.float32(0.001)
    waves = ndimage.zoom(arrays.standard_normal((5, 6), np.float32), np.divide(shape[1:], (5, 6)))
    waves = waves * arrays.standard_normal((count, 1, 1), np.float32)
    depths += error * (arrays.standard_normal(shape, np.float32) + np.float32(0.7) * waves)
    _spoil_glass(survey, sensor, echoes, depths, lost)
    depths[lost] = 0

    strays = np.cumsum(arrays.normal(0, sensor.drift * np.sqrt(3 / count), (count, 6)), axis=0)
    strays += arrays.normal(0, sensor.drift / 3, (count, 6)) - strays.mean(0)
    if sensor.dropouts and dice.chance(0.25):  # a loop that fails to close doubles surfaces
        strays[-dice.whole(2, 2 + count // 6) :, :2] += arrays.normal(0, 0.05, 2)
    turned = axes + np.cross(0.35 * strays[:, None, 3:], axes)
    believed = (places + strays[:, :3]).astype(np.float32)
    return Frames(depths, slants, turned.astype(np.float32), believed, float(sensor.focal)), echoes


def _spoil_glass(
    survey: Survey, sensor: Sensor, echoes: Echoes, depths: np.ndarray, lost: np.ndarray
) -> None:
    """Panes answer at wrong depths, and daylight eats into what is beside them."""
    dice, hits = survey.dice, echoes.hits
    stopped = np.flatnonzero(echoes.glazed & (survey.material("clear", hits.faces) > 0))
    panes = stopped[survey.surfaces.labels[hits.faces[stopped]] == WINDOW]
    wrong = dice(0.03, 0.35) if sensor.passing else dice.pick((0.01, dice(0.01, 0.12)))
    depths.ravel()[panes] += wrong * (0.35 + survey.noise(hits.points[panes], dice(0.25, 0.8)))
    if sensor.passing:
        beside = ndimage.maximum_filter(echoes.glazed.reshape(depths.shape), (1, 3, 3))
        rim = np.flatnonzero(beside & ~lost)
        at = hits.points[rim]
        depths.ravel()[rim] += dice(0.005, 0.05) * (survey.noise(at, 0.09) + survey.noise(at, 0.25))
        eaten = survey.noise(at, dice(0.1, 0.3)) > dice(0.1, 0.9)
        lost.ravel()[rim] = eaten & (survey.surfaces.labels[hits.faces[rim]] == WINDOW)
