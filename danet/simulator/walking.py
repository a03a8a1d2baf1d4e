"""Depth cameras that are carried through a building, and whose frames are fused into a mesh."""

import numpy as np
from scipy.spatial import KDTree

from danet.simulator import viewpoints
from danet.simulator.camera import aim, camera_axes, develop
from danet.simulator.fusion import fuse
from danet.simulator.kernels import local_mean
from danet.simulator.scene import CEILING, CLUTTER, WINDOW
from danet.simulator.sensors import Sensor, record
from danet.simulator.surfacing import decimated, dress, over_quads, roughen
from danet.simulator.survey import Capture, Mirrors, Survey, surface_area

_GOLDEN_TURN = 2.399963
_MOST_FRAMES = 190


def fused(survey: Survey) -> Capture:
    """A hand-held structured-light scanner. The points are the vertices of a decimated mesh."""
    dice = survey.dice
    sensor = Sensor(
        shape=(51, 68),
        focal=dice(46, 56),
        reach=dice(3.3, 5),
        noise=dice(0.002, 0.009),
        drift=dice(0.002, 0.014),
        passing=dice.weighted({dice(0.6, 0.9): 5, dice(0.3, 0.6): 2, 1.0: 1, 0.0: 2}),
        mirrors=dice.weighted({Mirrors.HOLE: 5, Mirrors.GHOST: 2, Mirrors.FLAT: 3}),
        dropouts=dice(0.6, 2.2),
    )
    upwards = dice.chance(0.22)
    frames, echoes = record(survey, sensor, *_sweep(survey, dice(0.7, 1.1), upwards))
    voxel = max(dice(0.022, 0.036), np.sqrt(survey.area / 170_000))
    band = max(dice(0.05, 0.1), 1.8 * voxel)
    mesh = fuse(frames, _bounds(survey, 2.2), voxel, band, dice(0.1, 0.7), closed=False)
    mesh = roughen(survey, mesh, echoes, dice(0.2, 1.1), dice.whole(0, 1))
    if survey.detail > 1:
        samples = over_quads(survey, mesh, survey.detail / voxel**2)
    else:
        samples = decimated(survey, mesh, voxel)
    capture = dress(survey, samples, echoes, voxel, misfit=dice(0, 0.03))
    blurred = local_mean(capture.points, capture.colors, dice(0.02, 0.045))[0]
    capture = develop(survey, capture._replace(colors=blurred), 1, dice(0.04, 0.24))
    capture = _add_specks(survey, _tear(survey, capture, upwards))
    return survey.warp(capture, dice(0.004, 0.022))


def phone(survey: Survey) -> Capture:
    """A scanning app: smooth, swollen shapes under a sharp texture, often with holes closed."""
    dice = survey.dice
    closed = survey.area < 260 and dice.chance(0.35)
    sensor = Sensor(
        shape=(44, 44) if closed else (42, 56),
        focal=19 if closed else dice(32, 38),
        reach=20 if closed else dice(4, 5.5),
        noise=dice(0.001, 0.005),
        drift=dice(0.002, 0.012),
        passing=0 if closed or dice.chance(0.6) else dice(0.3, 0.8),
        mirrors=Mirrors.GHOST if not closed and dice.chance(0.35) else Mirrors.FLAT,
        dropouts=0 if closed else dice(0, 0.6),
    )
    upwards = dice.chance(0.55)
    poses = _look_around(survey) if closed else _sweep(survey, dice(0.6, 0.9), upwards)
    capture = _sampled_mesh(survey, sensor, poses, dice(0.035, 0.06), closed, colored=True)
    capture = develop(survey, capture, 0.55, dice(0.04, 0.2))
    return survey.warp(capture if closed else _tear(survey, capture, upwards), dice(0.005, 0.03))


def headset(survey: Survey) -> Capture:
    """A mixed-reality headset: a coarse, watertight mesh without colour."""
    dice = survey.dice
    sensor = Sensor((44, 44), 19, 30, dice(0.001, 0.004), dice(0.001, 0.005), 0, Mirrors.FLAT, 0)
    capture = _sampled_mesh(survey, sensor, _look_around(survey), dice(0.05, 0.07), True, False)
    return survey.warp(capture, dice(0.002, 0.012))


def _sampled_mesh(
    survey: Survey,
    sensor: Sensor,
    poses: tuple[np.ndarray, np.ndarray],
    voxel: float,
    closed: bool,
    colored: bool,
) -> Capture:
    dice, bounds = survey.dice, _bounds(survey, 0.7 if closed else 2)
    frames, echoes = record(survey, sensor, *poses)
    voxel = max(voxel, np.sqrt(survey.area / 150_000))
    if closed:
        voxel = max(voxel, np.cbrt(np.prod(bounds[1] - bounds[0]) / 1_000_000))
    mesh = fuse(
        frames, bounds, voxel, dice(1.8, 2.6) * voxel, 0.01 if closed else 0.1, closed=closed
    )
    mesh = roughen(survey, mesh, echoes, dice(0.2, 1.2), dice.whole(1, 3))
    samples = over_quads(survey, mesh, 0.8 * survey.density)
    return dress(survey, samples, echoes, voxel, dice(0, 0.025) if colored else None)


def _bounds(survey: Survey, margin: float) -> np.ndarray:
    shift = survey.dice.arrays.uniform(0, 0.05, 3)
    return survey.premises.bounds() + np.outer((-1, 1), (margin, margin, 0.3)) - shift


def _sweep(survey: Survey, diligence: float, upwards: bool) -> tuple[np.ndarray, np.ndarray]:
    """The places and axes of a camera that pans over each room, and dwells on its furniture."""
    dice, arrays = survey.dice, survey.dice.arrays
    counts = np.array([36 + 0.45 * surface_area(room) for room in survey.rooms]) * diligence
    counts = (counts * min(1, _MOST_FRAMES / counts.sum())).astype(int) + 1
    lowest, highest = -dice(0.7, 1), dice(0.5, 0.9) if upwards else dice(-0.05, 0.25)
    poses = []
    for room, count in zip(survey.rooms, counts, strict=True):
        places = viewpoints.walk(room, dice, count)
        turn = dice(0, 7) + _GOLDEN_TURN * np.arange(count) + arrays.normal(0, 0.15, count)
        tilt = lowest + (highest - lowest) * (np.arange(count) * np.sqrt(2) % 1)
        targets = viewpoints.sights(room, dice, count // 4)
        dwelling = arrays.permutation(count)[: len(targets)]
        turn[dwelling], tilt[dwelling] = aim(places[dwelling], targets)
        poses.append((places, camera_axes(turn, tilt, arrays.normal(0, 0.08, count))))
    places, axes = map(np.concatenate, zip(*poses, strict=True))
    return places, axes


def _look_around(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """The places and axes of a wide camera that faces all six ways from several stops."""
    dice, stops = survey.dice, []
    for room in survey.rooms:
        count = min(4 + int(room.outline.area / 6), max(2, 14 // len(survey.rooms)))
        stops.append(viewpoints.stations(room, dice, count, (1.1, 1.75)))
    places = np.concatenate(stops).repeat(6, axis=0)
    count = len(places) // 6
    turn = np.add.outer(dice.arrays.uniform(0, 7, count), np.pi / 2 * np.array([0, 1, 2, 3, 0, 0]))
    tilt = np.tile(np.pi / 2 * np.array([0, 0, 0, 0, 1, -1]), count)
    return places, camera_axes(turn.ravel(), tilt, np.zeros(len(places)))


def _tear(survey: Survey, capture: Capture, upwards: bool) -> Capture:
    """Lose patches that nobody pointed at and, unless the camera looked up, the top of the room."""
    dice, points = survey.dice, capture.points
    ragged = np.float32(0.15) * survey.noise(points, 0.13)
    lost = survey.noise(points, dice(0.6, 1.6)) + ragged > dice(0.62, 1.3)
    if dice.chance(0.7):  # nobody scans far into the next room
        low, high = survey.premises.bounds()[:, :2]
        beyond = np.maximum(low - points[:, :2], points[:, :2] - high).max(1)
        lost |= beyond > dice(0.7, 1.6) + 2 * ragged
    if not upwards and len(survey.premises.floors) == 1 and dice.chance(0.75):
        top = dice(1.7, 2.7) + dice(0.1, 0.5) * survey.noise(
            points * np.array([1, 1, 0], np.float32), 1.1
        )
        lost |= points[:, 2] > top + ragged
        if dice.chance(0.7):
            lost |= capture.labels == CEILING
    return capture.only(~lost)


def _add_specks(survey: Survey, capture: Capture) -> Capture:
    """Scraps of surface that a few wrong depths leave in the air."""
    dice = survey.dice
    specks = capture.only(survey.noise(capture.points, dice(0.08, 0.16)) > dice(0.84, 1))
    astray = np.stack([survey.noise(specks.points, 0.6) for _ in range(3)], axis=1)
    moved = specks.points + np.float32(0.45) * astray
    specks = specks._replace(
        points=moved,
        labels=np.where(specks.labels == WINDOW, specks.labels, CLUTTER),
        objects=np.zeros_like(specks.objects),
    )
    clear = (
        KDTree(capture.points[::2], balanced_tree=False).query(moved, distance_upper_bound=0.08)[0]
        > 0.08
    )
    specks = specks.only(clear & (moved[:, 2] > 0))
    return Capture(*map(np.concatenate, zip(capture, specks, strict=True)))
