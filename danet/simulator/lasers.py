"""Scanners that keep one point for each ray."""

import numpy as np

from danet.simulator import viewpoints
from danet.simulator.camera import LUMA, develop
from danet.simulator.rays import random_directions
from danet.simulator.sampling import Hits
from danet.simulator.survey import Capture, Echoes, Mirrors, Survey, surface_area

_MOST_REPEATS = 40


def tripod(survey: Survey) -> Capture:
    """A laser sweeping even angles: exact, dense nearby, with shadows and a blind spot below."""
    dice, arrays = survey.dice, survey.dice.arrays
    most = 3 if len(survey.rooms) == 1 else 1
    stops = [
        viewpoints.stations(
            room, dice, dice.whole(1, most) + int(room.outline.area / 30), (1.1, 1.8)
        )
        for room in survey.rooms
    ]
    places = np.vstack([*stops, *survey.premises.outdoor_stations], dtype=np.float32)
    budget = survey.density * (1.15 * survey.area + 70 * len(survey.premises.outdoor_stations))
    fine = dice.chance(0.7)
    lines = int(np.sqrt((0.45 if fine else 1) * budget / len(places) / 2.4))
    pitch = 5 * np.pi / 6 / lines
    turn, rise = np.meshgrid(
        np.linspace(0, 2 * np.pi, int(2.4 * lines), endpoint=False, dtype=np.float32),
        np.linspace(-np.pi / 3, np.pi / 2, lines, endpoint=False, dtype=np.float32),
        indexing="ij",
    )
    sweep = np.stack([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)], -1)
    starts = places.repeat(turn.size, axis=0)
    directions = np.tile(sweep.reshape(-1, 3), (len(places), 1))
    optics, reach = _optics(survey), dice(18, 60)
    echoes = survey.trace(starts, directions, *optics)
    _mix_edges(survey, echoes)
    if fine:
        # A real sweep is a hundred times as fine. Thinned, it differs from ours only far away.
        ranges = np.where(echoes.ranges < reach, echoes.ranges, 0)
        patches = (pitch * ranges) ** 2 * np.tile(np.cos(rise).ravel(), len(places))
        wanted = np.minimum(
            patches / np.maximum(echoes.slants, 0.3) * survey.density, _MOST_REPEATS
        )
        wanted *= 0.7 * budget / max(wanted.sum(), 1)
        rows = np.arange(len(wanted)).repeat((wanted + arrays.random(len(wanted))).astype(int))
        between = directions[rows] + np.float32(pitch) * (arrays.random((len(rows), 3), "f4") - 0.5)
        between /= np.linalg.norm(between, axis=1, keepdims=True)
        echoes = _joined(echoes, survey.trace(starts[rows], between, *optics))
        starts, directions = np.vstack([starts, starts[rows]]), np.vstack([directions, between])
    capture = _measure(survey, starts, directions, echoes, reach, dice(0.0005, 0.005))
    return survey.warp(capture, dice(0, 0.004))


def handheld(survey: Survey) -> Capture:
    """A depth camera or laser carried around: noisy, uneven, with doubled surfaces."""
    dice = survey.dice
    path = np.vstack(
        [viewpoints.walk(room, dice, 50 + int(surface_area(room) / 3)) for room in survey.rooms]
    )
    frames = len(path)
    each = int(1.2 * survey.density * survey.area / frames)
    turn = np.cumsum(dice.arrays.normal(0.6, 0.4, frames))
    tilt = dice.arrays.normal(dice(-0.45, 0.05), dice(0.15, 0.5), frames)
    aim = np.stack([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)], axis=1)
    directions = aim.astype(np.float32).repeat(each, axis=0)
    directions += (
        np.float32(dice(0.55, 0.95))
        * random_directions(dice.arrays, len(directions))
        * np.cbrt(dice.arrays.random((len(directions), 1), np.float32))
    )
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    starts = path.repeat(each, axis=0)
    echoes = survey.trace(starts, directions, *_optics(survey))
    reach = dice(12, 35) if survey.premises.street.scene else dice(4, 10)
    capture = _measure(survey, starts, directions, echoes, reach, dice(0.004, 0.016))
    # Points come in the order of the walk, so this is the drift of the tracking.
    drift = dice.arrays.normal(0, dice(0.002, 0.01), (12, 3)).astype(np.float32)
    stretch = np.arange(len(capture.points)) * len(drift) // max(len(capture.points), 1)
    return survey.warp(capture._replace(points=capture.points + drift[stretch]), dice(0.004, 0.02))


def _optics(survey: Survey) -> tuple[float, Mirrors, float]:
    """Dust on a pane stops a ray here and there."""
    dice = survey.dice
    passing = dice.weighted({1.0: 3, dice(0.72, 0.95): 6, dice(0.2, 0.7): 1})
    mirrors = dice.weighted({Mirrors.GHOST: 7, Mirrors.HOLE: 2, Mirrors.FLAT: 1})
    return passing, mirrors, dice.pick((0.004, 0.004, 0.2))


def _joined(first: Echoes, second: Echoes) -> Echoes:
    ranges, slants, mirrored, glazed = (np.concatenate([first[i], second[i]]) for i in (0, 2, 3, 4))
    hits = Hits(*map(np.concatenate, zip(first.hits, second.hits, strict=True)))
    return Echoes(ranges, hits, slants, mirrored, glazed)


def _mix_edges(survey: Survey, echoes: Echoes) -> None:
    """A beam that straddles an edge reports a range between the two surfaces."""
    ranges, arrays = echoes.ranges, survey.dice.arrays
    gaps = np.diff(np.minimum(ranges, 1e3))
    rows = np.flatnonzero((np.abs(gaps) > 0.06 * ranges[:-1]) & (np.abs(gaps) < 1.5))
    rows = rows[arrays.random(len(rows)) < survey.dice(0, 0.45)]
    ranges[rows] += gaps[rows] * arrays.uniform(0, 0.5, len(rows))


def _measure(
    survey: Survey,
    starts: np.ndarray,
    directions: np.ndarray,
    echoes: Echoes,
    reach: float,
    error: float,
) -> Capture:
    """One range a ray, wrong by about `error` metres, and by much more now and then."""
    dice, arrays = survey.dice, survey.dice.arrays
    landed = (echoes.ranges < reach) & (echoes.slants > 0.04)
    rows = np.flatnonzero(landed & survey.returned(echoes.hits, dice(0.3, 2)))
    echoes = echoes.take(rows)
    spread = np.where(arrays.random(len(rows)) < dice(0, 0.003), 0.06, error)
    ranges = echoes.ranges + (spread * arrays.standard_normal(len(rows))).astype(np.float32)
    points = starts.take(rows, axis=0) + directions.take(rows, axis=0) * ranges[:, None]
    colors = survey.photograph(echoes.hits)
    colors += np.float32(dice(0, 0.03)) * arrays.standard_normal(colors.shape, np.float32)
    capture = survey.capture(points, colors, echoes.hits.faces, echoes.mirrored)
    if dice.chance(0.22):  # the strength of the echo, in place of a photograph
        strength = (0.15 + 0.85 * (colors * LUMA).sum(1)) * echoes.slants ** dice(0.1, 0.7)
        strength *= np.maximum(ranges, 1) ** -dice(0, 0.3) * dice(0.8, 1.3)
        return capture._replace(colors=strength[:, None].repeat(3, axis=1))
    return develop(survey, capture, 0.5, dice.pick((0, dice(0, 0.15))))
