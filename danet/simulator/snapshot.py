"""One frame of a Kinect-like depth camera."""

import numpy as np
from scipy import ndimage

from danet.data.classes import INDOOR_CLASSES
from danet.simulator import viewpoints
from danet.simulator.camera import aim, camera_axes, develop, pixel_rays
from danet.simulator.scene import BATHTUB, CEILING, CLUTTER, DOOR, FLOOR, SINK, STAIRS, TOILET, WALL
from danet.simulator.survey import Capture, Mirrors, Survey

_SHAPE, _FOCAL = (212, 280), 260  # 57 by 44 degrees
_PREVIEW = (12, 16)
_POSES = 20
_REACH = 10
_INTEREST = np.ones(len(INDOOR_CLASSES))  # to a photographer, by class
_INTEREST[[CEILING, FLOOR, WALL]] = 0
_INTEREST[[DOOR, CLUTTER]] = 0.45
_INTEREST[[TOILET, SINK, BATHTUB, STAIRS]] = 3


def frame(survey: Survey) -> Capture:
    """Depth in steps, with its holes painted in and its edges smeared, under a photograph."""
    dice, arrays, zoom = survey.dice, survey.dice.arrays, np.sqrt(survey.detail)
    place, axes = _compose(survey)
    shape = (int(_SHAPE[0] * zoom), int(_SHAPE[1] * zoom))
    focal = _FOCAL * zoom * dice(0.95, 1.05)
    directions, flatten = pixel_rays(axes[None], shape, focal)
    starts = np.tile(place, (len(directions), 1))
    echoes = survey.trace(
        starts, directions, 0, Mirrors.GHOST if dice.chance(0.3) else Mirrors.FLAT
    )
    hits, seen = echoes.hits, echoes.ranges < _REACH
    depths = np.minimum(echoes.ranges, _REACH).reshape(shape) * flatten

    holes = ~seen | ~survey.returned(hits, dice(0.5, 2)) | (echoes.slants < dice(0.05, 0.2))
    holes |= echoes.glazed & ~echoes.mirrored & (survey.noise(hits.points, 0.4) < dice(-0.5, 1.5))
    lumps = survey.material("lumps", hits.faces) * survey.noise(hits.points, 0.12)
    depths += np.float32(dice(0.3, 1)) * lumps.reshape(shape)
    depths = _measure(survey, depths, holes.reshape(shape), zoom)

    steps = np.abs(
        np.stack([np.roll(depths, by, (0, 1)) for by in ((1, 0), (-1, 0), (0, 1), (0, -1))])
        - depths
    )
    adrift = np.maximum(steps[:2].min(0), steps[2:].min(0)) > dice(0.025, 0.05) / zoom * depths
    rows = np.flatnonzero(seen & ~adrift.ravel() & (depths.ravel() > 0.3))
    points = place + directions[rows] * (depths / flatten).ravel()[rows, None]

    photo = np.zeros((*shape, 3), np.float32)
    photo.reshape(-1, 3)[seen] = survey.photograph(hits.only(seen))
    photo = ndimage.gaussian_filter(photo, dice(0.4, 0.9) * zoom, axes=(0, 1))
    photo *= flatten[..., None] ** np.float32(dice(0.5, 3))
    photo += np.float32(dice(0.003, 0.02)) * arrays.standard_normal(photo.shape, np.float32)
    capture = survey.capture(
        points, photo.reshape(-1, 3)[rows], hits.faces[rows], echoes.mirrored[rows]
    )
    return develop(survey, capture, 1.25, dice(0, 0.15), seams=0)


def _compose(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """Of several poses, the one that shows the most things from far enough away."""
    dice, arrays = survey.dice, survey.dice.arrays
    room = dice.weighted({room: room.outline.area for room in survey.rooms})
    stops = viewpoints.stations(room, dice, 8, (1.1, 1.7))
    stops = np.vstack([stops, viewpoints.doorway_stations(room, dice(1.2, 1.6))])
    places = stops[arrays.integers(len(stops), size=_POSES)]
    turn, tilt = aim(places, viewpoints.sights(room, dice, _POSES))
    tilt = np.clip(0.6 * tilt + arrays.normal(-0.08, 0.07, _POSES), -0.7, 0.08)
    axes = camera_axes(turn + arrays.normal(0, 0.2, _POSES), tilt, arrays.normal(0, 0.03, _POSES))
    directions, flatten = pixel_rays(axes, _PREVIEW, _FOCAL * _PREVIEW[1] / _SHAPE[1])
    echoes = survey.trace(places.repeat(flatten.size, axis=0), directions)
    ranges = echoes.ranges.reshape(_POSES, -1)
    labels = survey.surfaces.labels[echoes.hits.faces].reshape(_POSES, -1)
    things = _INTEREST[labels]
    variety = np.array([(np.bincount(row) > 3).sum() for row in labels])
    distance = np.minimum(np.quantile(np.minimum(ranges, _REACH), 0.3, axis=1), 2.6) ** 1.3
    merit = (0.15 + np.minimum(things.mean(1), 0.6)) * np.sqrt(variety) * distance
    best = np.argmax(merit * (ranges < _REACH).mean(1) ** 2 * arrays.uniform(0.5, 1, _POSES))
    return places[best], axes[best]


def _measure(survey: Survey, depths: np.ndarray, holes: np.ndarray, zoom: float) -> np.ndarray:
    """What the sensor and the filling of its holes make of the true depths."""
    dice, arrays, shape = survey.dice, survey.dice.arrays, depths.shape

    def waves(size: float) -> np.ndarray:
        grid = np.indices((*shape, 1), np.float32).reshape(3, -1).T
        return survey.noise(np.ascontiguousarray(grid), size * zoom).reshape(shape)

    # Outlines wobble, and do not quite fit the photograph.
    wobble = dice(0.8, 2.2)
    moved = [dice.around(1.8) + wobble * waves(dice(3, 7)) for _ in shape]
    at = np.indices(shape) + zoom * np.array(moved)
    slope = ndimage.morphological_gradient(depths, 3) / depths
    edges = ndimage.maximum_filter(slope > 0.07 / zoom, 3)
    depths = np.where(edges, ndimage.map_coordinates(depths, at, order=0, mode="nearest"), depths)
    # The projector stands beside the camera, so near things cast a shadow without depth.
    shadows = depths > 1.08 * np.roll(depths, dice.sign() * int(zoom * dice(1, 4)), axis=1)
    astray = dice(0.04, 0.2) * depths
    depths += np.clip(_paint_in(depths, holes | shadows, zoom) - depths, -astray, astray)
    smeared = ndimage.gaussian_filter(depths, dice(0.5, 1.6) * zoom)
    depths = np.where(edges, smeared, depths)

    error = dice(0.0006, 0.002) * depths**2
    depths = depths + error * (waves(dice(2.5, 5)) + waves(dice(10, 25)) + 2 * waves(120))
    depths += 0.3 * error * arrays.standard_normal(shape, np.float32)
    if dice.chance(0.3):  # steps of disparity
        pitch = dice(0.0015, 0.003)
        return 1 / (pitch * np.maximum(np.round(1 / (pitch * np.maximum(depths, 0.1))), 1))
    step = np.clip(depths.max() / 255, 0.008, 0.04)
    return step * np.round(depths / step)


def _paint_in(depths: np.ndarray, holes: np.ndarray, zoom: float) -> np.ndarray:
    if holes.all():
        return depths
    nearest = ndimage.distance_transform_edt(holes, return_distances=False, return_indices=True)
    filled = depths[tuple(nearest)]
    for size in (15, 7, 3):
        filled = np.where(holes, ndimage.uniform_filter(filled, int(size * zoom)), depths)
    return filled
