"""Depth cameras that are carried through a building, and whose frames are fused into a mesh."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from danet.training.simulator import viewpoints
from danet.training.simulator.camera import aim, camera_axes, develop, pixel_rays
from danet.training.simulator.fusion import Frames, Mesh, fuse, relax
from danet.training.simulator.kernels import local_mean
from danet.training.simulator.sampling import Hits
from danet.training.simulator.scene import CEILING, WINDOW
from danet.training.simulator.survey import Capture, Echoes, Mirrors, Survey, surface_area

_GOLDEN_TURN = 2.399963
_MOST_FRAMES = 190


class Sensor(NamedTuple):
    shape: tuple[int, int]  # rows and columns
    focal: float
    reach: float
    noise: float  # metres, at a depth of 2 m
    drift: float  # metres by which the tracking strays
    passing: float  # share of the glass that it sees through
    mirrors: Mirrors
    dropouts: float  # 0 if every surface answers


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
    frames, echoes = _record(survey, sensor, *_sweep(survey, dice(0.7, 1.1), upwards))
    voxel = max(dice(0.022, 0.036), np.sqrt(survey.area / 170_000))
    band = max(dice(0.05, 0.1), 1.8 * voxel)
    mesh = fuse(frames, _bounds(survey, 2.2), voxel, band, dice(0.1, 0.7), closed=False)
    mesh = _roughen(survey, mesh, echoes, dice(0.2, 1.1), dice.whole(0, 1))
    if survey.detail > 1:
        spots = _over_quads(survey, mesh, survey.detail / voxel**2)
    else:
        spots = _decimated(survey, mesh, voxel)
    capture = _dress(survey, *spots, echoes, voxel, misfit=dice(0, 0.03))
    blurred = local_mean(capture.points, capture.colors, dice(0.02, 0.045))[0]
    capture = develop(survey, capture._replace(colors=blurred), 1, dice(0.04, 0.24))
    return survey.warp(_tear(survey, capture, upwards), dice(0.004, 0.022))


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
    frames, echoes = _record(survey, sensor, *poses)
    voxel = max(voxel, np.sqrt(survey.area / 150_000))
    if closed:
        voxel = max(voxel, np.cbrt(np.prod(bounds[1] - bounds[0]) / 1_000_000))
    mesh = fuse(
        frames, bounds, voxel, dice(1.8, 2.6) * voxel, 0.01 if closed else 0.1, closed=closed
    )
    mesh = _roughen(survey, mesh, echoes, dice(0.2, 1.2), dice.whole(1, 3))
    spots = _over_quads(survey, mesh, 0.8 * survey.density)
    return _dress(survey, *spots, echoes, voxel, dice(0, 0.025) if colored else None)


def _bounds(survey: Survey, margin: float) -> np.ndarray:
    shift = survey.dice.arrays.uniform(0, 0.05, 3)
    return survey.premises.bounds() + np.outer((-1, 1), (margin, margin, 0.3)) - shift


def _sweep(survey: Survey, diligence: float, upwards: bool) -> tuple[np.ndarray, np.ndarray]:
    """The places and axes of a camera that pans over each room, and dwells on its furniture."""
    dice, arrays = survey.dice, survey.dice.arrays
    counts = np.array([22 + 0.55 * surface_area(room) for room in survey.rooms]) * diligence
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


def _record(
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


def _roughen(survey: Survey, mesh: Mesh, echoes: Echoes, rough: float, smoothing: int) -> Mesh:
    """Soft and shiny things come out lumpy, and then the whole mesh is smoothed."""
    lumps = survey.material("lumps", echoes.hits.faces[mesh.pixels]) * np.float32(rough)
    lumps *= survey.noise(mesh.vertices, 0.08) + survey.noise(mesh.vertices, 0.22)
    vertices = relax(mesh.vertices + lumps[:, None] * mesh.normals, mesh.quads, smoothing)
    return mesh._replace(vertices=vertices)


def _decimated(survey: Survey, mesh: Mesh, voxel: float) -> tuple[np.ndarray, ...]:
    """The vertices that a simplification keeps: most where the surface bends, few where flat."""
    dice, arrays, count = survey.dice, survey.dice.arrays, len(mesh.vertices)
    slide = np.cross(mesh.normals, arrays.random((count, 3), np.float32) - np.float32(0.5))
    points = mesh.vertices + np.float32(0.8 * voxel) * slide
    bend = 1 - np.linalg.norm(relax(mesh.normals, mesh.quads, 1), axis=1)
    flat = bend < dice(0.004, 0.03) * 2 * arrays.random(count)
    fine = dice.pick((0.5 * voxel, dice(0.025, 0.045)))
    spacing = np.where(flat, max(fine, dice(0.025, 0.065)), fine)
    # Cells that lie askew to the walls leave no rows.
    askew = camera_axes(*arrays.uniform(0.3, 1.2, (3, 1)))[0]
    cells = np.floor(np.einsum("ij,kj->ik", points, askew) / (1.2 * spacing[:, None])).astype(
        np.int64
    )
    keys = 2 * ((cells[:, 0] << 40) + (cells[:, 1] << 20) + cells[:, 2]) + flat
    order = arrays.permutation(count)
    kept = np.sort(order[np.unique(keys[order], return_index=True)[1]])
    return points[kept], mesh.normals[kept], mesh.pixels[kept]


def _over_quads(survey: Survey, mesh: Mesh, density: float) -> tuple[np.ndarray, ...]:
    """Points spread over the faces, as a mesh is sampled when it is read."""
    arrays, corners = survey.dice.arrays, mesh.vertices[mesh.quads]
    diagonals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    counts = np.linalg.norm(diagonals, axis=1) / 2 * density + arrays.random(len(corners))
    chosen = np.arange(len(corners)).repeat(counts.astype(np.int64))
    u, v = arrays.random((2, len(chosen)), np.float32)
    weights = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=1)
    nearest = mesh.quads[chosen, weights.argmax(1)]
    points = np.einsum("ij,ijk->ik", weights, corners.take(chosen, axis=0))
    return points, mesh.normals.take(nearest, axis=0), mesh.pixels[nearest]


def _dress(
    survey: Survey,
    points: np.ndarray,
    normals: np.ndarray,
    pixels: np.ndarray,
    echoes: Echoes,
    voxel: float,
    misfit: float | None,
) -> Capture:
    """Label each point by the surface under it, and colour it from about `misfit` metres aside."""
    sources = echoes.take(pixels)

    def under(at: np.ndarray) -> Hits:
        found = survey.trace(at + np.float32(voxel) * normals, -normals)
        near = (found.ranges < 2.5 * voxel) & ~sources.glazed
        return Hits(
            np.where(near[:, None], found.hits.points, sources.hits.points),
            np.where(near, found.hits.faces, sources.hits.faces),
            np.where(near[:, None], found.hits.normals, sources.hits.normals),
        )

    colors = np.empty((len(points), 0), np.float32)
    if misfit is not None:
        aside = np.stack([survey.noise(points, 0.9) for _ in range(3)], axis=1)
        colors = survey.photograph(under(points + 2 * misfit * np.cross(normals, aside)))
    return survey.capture(points, colors, under(points).faces, sources.mirrored)


def _tear(survey: Survey, capture: Capture, upwards: bool) -> Capture:
    """Lose patches that nobody pointed at and, unless the camera looked up, the top of the room."""
    dice, points = survey.dice, capture.points
    ragged = np.float32(0.15) * survey.noise(points, 0.13)
    lost = survey.noise(points, dice(0.6, 1.6)) + ragged > dice(0.62, 1.3)
    if not upwards and len(survey.premises.floors) == 1 and dice.chance(0.75):
        top = dice(1.7, 2.7) + dice(0.1, 0.5) * survey.noise(points * np.float32([1, 1, 0]), 1.1)
        lost |= points[:, 2] > top + ragged
        if dice.chance(0.7):
            lost |= capture.labels == CEILING
    return capture.only(~lost)
