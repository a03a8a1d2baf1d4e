"""Labelled solids, the pen that draws them, and the triangles that they become."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from danet.data.classes import INDOOR_CLASSES
from danet.simulator.materials import MATERIAL_ROW, Material
from danet.simulator.shapes import BOX, Shape, cross_products

(
    CEILING, FLOOR, WALL, BEAM, COLUMN, WINDOW, DOOR, TABLE, CHAIR, SOFA, BOOKCASE, BOARD, CLUTTER,
    CABINET, BED, CURTAIN, PICTURE, SCREEN, LAMP, APPLIANCE, TOILET, SINK, BATHTUB, PLANT, STAIRS,
    PIPEWORK, OUTSIDE,
) = range(len(INDOOR_CLASSES))  # fmt: skip

Span = float | tuple[float, float]
"""A stretch of an axis: its two ends, or a length centred on zero."""


class Solid(NamedTuple):
    pose: np.ndarray
    spans: tuple[tuple[float, float], ...]
    material: Material
    label: int
    owner: object | None


Scene = defaultdict[Shape, list[Solid]]


@dataclass(frozen=True, slots=True)
class Pen:
    """Draws solids of one class in its own frame: x across, y to the front and z up."""

    scene: Scene
    pose: np.ndarray
    label: int = CLUTTER
    owner: object | None = None  # the same for all solids of one object

    @staticmethod
    def blank() -> "Pen":
        return Pen(defaultdict(list), np.eye(4))

    def labelled(self, label: int) -> "Pen":
        """For what is part of no object, unless the class is this pen's own."""
        return self if label == self.label else Pen(self.scene, self.pose, label)

    def new_object(self, label: int) -> "Pen":
        """For one door, window or piece of furniture, which gets a number of its own."""
        return Pen(self.scene, self.pose, label, object())

    def at(
        self, x: float = 0, y: float = 0, z: float = 0, turn: float = 0, lean: float = 0
    ) -> "Pen":
        """Moved, turned about z, then leant backwards, both in degrees."""
        cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
        up, back = math.cos(math.radians(lean)), math.sin(math.radians(lean))
        step = [
            (cos, -sin * up, sin * back, x),
            (sin, cos * up, -cos * back, y),
            (0, back, up, z),
            (0, 0, 0, 1),
        ]
        return Pen(self.scene, self.pose @ step, self.label, self.owner)

    @property
    def position(self) -> np.ndarray:
        return self.pose[:3, 3]

    def draw(self, x: Span, y: Span, z: Span, material: Material, shape: Shape = BOX) -> None:
        """Stretch `shape` over three spans. A box with one span of no length is a sheet."""
        spans = tuple(
            (min(span), max(span)) if isinstance(span, tuple) else (-span / 2, span / 2)
            for span in (x, y, z)
        )
        self.scene[shape].append(Solid(self.pose, spans, material, self.label, self.owner))

    def place(self, shape: Shape, material: Material) -> None:
        """Draw `shape` at its own size."""
        self.draw((0, 1), (0, 1), (0, 1), material, shape)


class Spot(NamedTuple):
    """The space that a thing may fill: centred on the pen, and standing on it."""

    pen: Pen
    width: float
    depth: float
    height: float


@dataclass(frozen=True)
class Surfaces:
    """A scene with one row a triangle."""

    triangles: np.ndarray
    normals: np.ndarray
    areas: np.ndarray
    labels: np.ndarray
    materials: np.ndarray  # MATERIAL_ROW
    objects: np.ndarray  # numbered from 1, with 0 for none
    rooms: np.ndarray


def number_objects(scenes: list[Scene], twins: Mapping[object, object]) -> dict[object, int]:
    """From 1, with 0 for no object. An owner in `twins` shares the number of its twin."""
    numbers: dict[object, int] = {None: 0}
    for scene in scenes:
        for solids in scene.values():
            for solid in solids:
                numbers.setdefault(twins.get(solid.owner, solid.owner), len(numbers))
    return numbers | {owner: numbers[twin] for owner, twin in twins.items() if twin in numbers}


def triangulate(
    scene: Scene, numbers: Mapping[object, int] | None = None, room: int = 0
) -> Surfaces:
    parts, numbers = [], numbers or number_objects([scene], {})
    for shape, solids in scene.items():
        poses, spans, materials, labels, owners = zip(*solids, strict=True)
        pose, span = np.array(poses, np.float32), np.array(spans, np.float32)[:, None]
        local = span[..., 0] + shape.triangles.reshape(-1, 3) * (span[..., 1] - span[..., 0])
        world = local @ pose[:, :3, :3].transpose(0, 2, 1) + pose[:, None, :3, 3]
        rows = np.array(list(materials), MATERIAL_ROW).repeat(len(shape.triangles))
        if shape.colors is not None:
            rows["color"] = np.tile(shape.colors, (len(solids), 1))
            rows["second"] = 0.8 * rows["color"]
        classes = np.array(labels, np.int16).repeat(len(shape.triangles))
        owned = np.array([numbers[owner] for owner in owners], np.int32)
        parts.append((world.reshape(-1, 3, 3), classes, rows, owned.repeat(len(shape.triangles))))
    triangles, classes, rows, objects = map(np.concatenate, zip(*parts, strict=True))
    normals = cross_products(triangles)
    lengths = np.linalg.norm(normals, axis=1)
    real = lengths > 1e-7
    normals = normals[real] / lengths[real, None]
    rooms = np.full(len(normals), room, np.int16)
    return Surfaces(
        triangles[real], normals, lengths[real] / 2, classes[real], rows[real], objects[real], rooms
    )
