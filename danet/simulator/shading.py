"""The colour that a camera records at each point."""

import numpy as np

from danet.simulator.dice import Dice
from danet.simulator.kernels import local_mean, noise
from danet.simulator.materials import Pattern
from danet.simulator.premises import NO_ROOM
from danet.simulator.rays import Tracer, dot, random_directions
from danet.simulator.room import Room
from danet.simulator.sampling import Hits
from danet.simulator.scene import Surfaces


def shade(
    rooms: list[Room], surfaces: Surfaces, tracer: Tracer, hits: Hits, dice: Dice
) -> np.ndarray:
    """Red, green and blue, with 1 as white."""
    light, numbers = np.empty_like(hits.points), surfaces.rooms[hits.faces]
    for number in np.flatnonzero(np.bincount(numbers - NO_ROOM)) + NO_ROOM:
        rows = np.flatnonzero(numbers == number)
        if number == NO_ROOM:
            light[rows] = _sunlight(hits.normals[rows], dice)
        else:
            light[rows] = _light(rooms[number], tracer, hits.take(rows), dice)
    glow = surfaces.materials["glow"][hits.faces, None]
    return _paint(surfaces.materials, hits, dice) * (light + glow * (1 - light))


def _paint(materials: np.ndarray, hits: Hits, dice: Dice) -> np.ndarray:
    first, second, patterns, scales = (
        materials[name].take(hits.faces, axis=0) for name in ("color", "second", "pattern", "scale")
    )
    seed, scaled = dice.whole(0, 9999), hits.points / scales[:, None]
    share = np.clip(0.5 + noise(scaled, seed), 0, 1)
    for pattern in list(Pattern)[1:]:
        rows = np.flatnonzero(patterns == pattern)
        at = scaled[rows]
        if pattern == Pattern.TILES:
            joints = (at % 1 < 0.06) & (np.abs(hits.normals[rows]) < 0.7)
            share[rows] = np.maximum(joints.any(1), 0.3 * share[rows])
        elif pattern == Pattern.PLANKS:
            share[rows] = (
                0.5 + noise(np.floor(at * np.array([0.12, 1, 1], np.float32) + 0.3), seed) / 2
            )
        elif pattern == Pattern.SLATS:
            share[rows] = at[:, 2] % 1 < 0.4
        elif pattern == Pattern.VIEW:
            share[rows] = np.clip(share[rows] + 0.5 * noise(5 * at, seed), 0, 1)
        elif pattern == Pattern.WRITING:
            share[rows] = (share[rows] > 0.75) * np.clip(3 * noise(at / 12, seed), 0, 1)
        else:
            if pattern == Pattern.SPINES:
                at = np.floor(at * np.array([1, 1, 0.1], np.float32) + 0.3)
            hues = np.stack([noise(at, seed + channel) for channel in (1, 2, 3)], axis=1)
            second[rows] = np.clip(second[rows] + 0.25 * (hues + hues[:, :1]), 0.03, 1)
    return first + share[:, None] * (second - first)


def _sunlight(normals: np.ndarray, dice: Dice) -> np.ndarray:
    sun = np.array([dice(-0.7, 0.7), dice(-0.7, 0.7), 0.7], np.float32)
    facing = np.maximum((normals * sun).sum(1, keepdims=True), 0)
    return dice(0.55, 1.2) + dice(0.1, 0.6) * facing


def _light(room: Room, tracer: Tracer, hits: Hits, dice: Dice) -> np.ndarray:
    """Lamps, daylight and the shade in corners and under furniture, exposed as a camera would."""
    points, _, normals = hits
    # One ray a point, averaged over its neighbours, tells how open a place is.
    directions = random_directions(dice.arrays, len(points)) + np.float32(1.01) * normals
    directions[:, 2] += 0.5 * (normals[:, 2] > -0.5)
    reach = np.float32(dice(0.5, 1)) / np.sqrt(dot(directions, directions))
    clear = tracer.is_clear(points + np.float32(0.004) * normals, directions, reach)
    lifted = points + np.float32(0.05) * normals
    openness = local_mean(lifted, clear.astype(np.float32)[:, None], 0.11)[0]

    lamps = dice.shuffled(room.lamps)[:5] or [room.middle().pen.at(z=2).position]
    direct = dice(0.15, 0.5)
    light = (1 - direct) + direct * _falloff(hits, lamps, room.base) * np.ones(3, np.float32)
    if room.windows:
        blue = dice(0, 0.8)
        daylight = np.array([1 - blue, 1 - 0.6 * blue, 1 + 0.4 * blue], np.float32) * np.float32(
            dice(0.03, 0.3)
        )
        light += daylight * _falloff(hits, room.windows[:3], room.base)
    darkest = dice(0.3, 0.7)
    light *= darkest + (1 - darkest) * openness
    # Exposure and white balance drift from one photograph to the next.
    drift = [noise(points / np.float32(dice(0.8, 2.5)), dice.whole(0, 9999)) for _ in range(2)]
    light *= 1 + dice(0.03, 0.2) * drift[0][:, None]
    warmth = dice(0, 0.11) * drift[1][:, None] + dice(-0.02, 0.09)
    light *= 1 + warmth * np.array([0.8, 0.3, -1.2], np.float32)
    light *= 1 - np.float32(dice(0, 0.25)) * (normals[:, 2:] < -0.7)
    light *= 1 + np.float32(dice(0, 0.25)) * (normals[:, 2:] > 0.7)
    light /= np.quantile(light[::50], 0.7)
    return np.float32(dice(0.76, 1.05)) * np.minimum(light, 0.65 + 0.35 * light)


def _falloff(hits: Hits, sources: list[np.ndarray], base: float) -> np.ndarray:
    """Light from some points, with a mean of 1 and the highlights held down."""
    total = np.full(len(hits.points), 1e-4, np.float32)
    for source in sources:
        towards = np.add(source, (0, 0, base)).astype(np.float32) - hits.points
        squared = dot(towards, towards)
        total += np.maximum(dot(towards, hits.normals) / np.sqrt(squared) + 0.15, 0) / (squared + 2)
    total = np.sqrt(total)
    return (total / total.mean())[:, None]
