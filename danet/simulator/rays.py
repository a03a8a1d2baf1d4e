"""Ray casting, on Embree."""

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene


class Tracer:
    """Answers what rays hit among some triangles."""

    def __init__(self, triangles: np.ndarray) -> None:
        self._scene = EmbreeScene()
        TriangleMesh(self._scene, triangles)

    def first_hit(
        self, starts: np.ndarray, directions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The triangle that each ray meets, or -1, and the distance to it."""
        hits = self._scene.run(starts, directions, output=True)
        return hits["primID"], hits["tfar"]

    def is_clear(self, starts: np.ndarray, directions: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """Whether each ray travels its reach unhindered."""
        return self._scene.run(starts, directions, dists=reach, query="OCCLUDED") < 0


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row."""
    return np.einsum("ij,ij->i", first, second)


def random_directions(generator: np.random.Generator, count: int) -> np.ndarray:
    """Spread evenly over the sphere."""
    turn, up = generator.random((2, count), np.float32)
    turn, up = 2 * np.pi * turn, 2 * up - 1
    level = np.sqrt(1 - up * up)
    return np.stack([level * np.cos(turn), level * np.sin(turn), up], axis=1)
