"""Points on the surfaces, and how to spread them over all that can be seen."""

from typing import NamedTuple

import numpy as np

from danet.simulator.dice import Dice
from danet.simulator.kernels import noise
from danet.simulator.rays import Tracer, dot
from danet.simulator.scene import Surfaces

_PLASTIC_NUMBER = 1.324717957244746  # to the plane what the golden ratio is to the line


class Hits(NamedTuple):
    points: np.ndarray
    faces: np.ndarray  # into the surfaces
    normals: np.ndarray  # towards the side that was seen

    def only(self, chosen: np.ndarray) -> "Hits":
        return self.take(np.flatnonzero(chosen))

    def take(self, rows: np.ndarray) -> "Hits":
        return Hits(*(column.take(rows, axis=0) for column in self))


class Sight(NamedTuple):
    """The limits of what a scanner sees from one place."""

    reach: float  # metres
    lowest: float  # sine of the angle above the horizon
    highest: float


def _spread(triangles: np.ndarray) -> np.ndarray:
    """A point in each triangle. Repeats of one cover it more evenly than chance would."""
    steps = np.arange(len(triangles))[:, None] * (1 / _PLASTIC_NUMBER, 1 / _PLASTIC_NUMBER**2)
    u, v = (steps - np.floor(steps)).astype(np.float32).T[..., None]
    u = np.sqrt(u)
    return (1 - u) * triangles[:, 0] + u * (1 - v) * triangles[:, 1] + u * v * triangles[:, 2]


def over_surfaces(
    surfaces: Surfaces,
    tracer: Tracer,
    dice: Dice,
    places: np.ndarray,
    sight: Sight,
    density: float | np.ndarray,
) -> Hits:
    """`density` points a square metre on whatever can be seen from one of the places."""
    offsets = dot(surfaces.normals, surfaces.triangles[:, 0])
    facing = (surfaces.normals @ places.T > offsets[:, None]).any(1)
    counts = surfaces.areas * facing * density + dice.arrays.random(len(facing))
    faces = np.repeat(np.arange(len(facing)), counts.astype(np.int64))
    points = _spread(surfaces.triangles.take(faces, axis=0))
    normals = surfaces.normals.take(faces, axis=0)

    # Shifting the viewpoint by smooth noise gives shadows the ragged edges of a reconstruction.
    wobble = noise(points * np.float32(6), dice.whole(0, 9999))[:, None]
    unseen = np.arange(len(points))
    for place in places:
        starts, outward = points.take(unseen, axis=0), normals.take(unseen, axis=0)
        shift = np.array([dice.around(0.25), dice.around(0.25), 0.3], np.float32)
        towards = place + wobble.take(unseen, axis=0) * shift - starts
        distances = np.sqrt(dot(towards, towards))
        rise = -towards[:, 2] / distances
        in_sight = (distances < sight.reach) & (rise > sight.lowest) & (rise < sight.highest)
        tried = np.flatnonzero(in_sight & (dot(towards, outward) > 0.08 * distances))
        lifted = starts.take(tried, axis=0) + np.float32(0.001) * outward.take(tried, axis=0)
        clear = tracer.is_clear(
            lifted, towards.take(tried, axis=0), np.ones(len(tried), np.float32)
        )
        unseen = np.delete(unseen, tried[clear])
    seen = np.ones(len(points), bool)
    seen[unseen] = False
    return Hits(points, faces, normals).only(seen)
