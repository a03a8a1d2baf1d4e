"""Tiny rooms and shapes, and tiny data sets in the layouts of the real ones."""

import json

import h5py
import numpy as np

import danet
from danet.data.classes import S3DIS_CLASSES
from danet.geometry.orientation import Axis
from danet.io import write_scan
from danet.training.recipe import Recipe

TINY = """
terms = "For tests only."
[architecture]
stem = { width = 16, depth = 0 }
stages = [{ width = 32, depth = 1 }]
drop_path = 0.1
[preprocessing]
spacings = [0.1, 0.25]
[schedule]
steps = 12
batch_points = 2000
crop_points = 1000
learning_rate = 0.02
"""
KINDS = ("night_stand", "table")
_CORNERS = np.array(list(np.ndindex(2, 2, 2))) - 0.5
_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def box_room(seed=0, classes=S3DIS_CLASSES, count=12_000):
    """A bare room whose ceiling, floor and walls are classes 0, 1 and 2."""
    rng = np.random.default_rng(seed)
    points, side = on_a_cube(count, rng)
    labels = np.array([2, 2, 2, 2, 1, 0])[side]
    return danet.Scan.from_points(points * (4, 3, 2.6), None, labels, classes=classes, name="box")


def on_a_cube(count, rng):
    points, side = rng.random((count, 3)), rng.integers(6, size=count)
    points[np.arange(count), side // 2] = side % 2
    return points, side


def tiny_shape_recipe(task, steps, **shapes):
    return Recipe(
        task=task,
        architecture={"stem": {"width": 16, "depth": 0}, "stages": [{"width": 32, "depth": 1}]},
        preprocessing={"spacings": (0.1, 0.35)},
        schedule={"steps": steps, "learning_rate": 0.02},
        shapes={"points": 256, "batch": 8, "held_out": 0.25} | shapes,
    )


def boxes_of(kind, rng):
    """Centres and sizes, Z up. The first box is the top."""
    width, depth = rng.uniform(0.8, 1.2, 2)
    height = rng.uniform(0.1, 0.2) if kind == "Skateboard" else rng.uniform(0.7, 1)
    top = (0, 0, height), (width, depth, 0.05)
    if kind == "night_stand":
        return np.array([top, ((0, 0, height / 2), (width, depth, height))])
    places = _CORNERS[::2, :2] * (width, depth) * 0.8
    return np.array([top, *(((x, y, height / 2), (0.08, 0.08, height)) for x, y in places)])


def cloud_of(kind, rng, count=400, up=Axis.Z):
    """Points, and whether each lies below the top."""
    boxes = boxes_of(kind, rng)
    below = rng.random(count) < (0.8 if kind == "night_stand" else 0.4)
    chosen = boxes[below * rng.integers(1, len(boxes), size=count)]
    return ((on_a_cube(count, rng)[0] - 0.5) * chosen[:, 1] + chosen[:, 0]) @ up.rotation, below


def write_mesh(path, kind, rng):
    boxes = boxes_of(kind, rng)
    vertices = (boxes[:, :1] + _CORNERS * boxes[:, 1:]).reshape(-1, 3) * 30
    faces = np.concatenate([_SIDES + 8 * i for i in range(len(boxes))])
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.write(f"OFF\n{len(vertices)} {len(faces)} 0\n")
        np.savetxt(file, vertices, "%.4f")
        np.savetxt(file, faces, "4 %d %d %d %d")


def _splits(each):
    yield "train", [(label, n) for label in range(2) for n in range(each)]
    yield "test", [(label, n) for label in range(2) for n in range(each, each + 4)]


def modelnet_off(root, each=8):
    rng = np.random.default_rng(0)
    for split, shapes in _splits(each):
        for label, n in shapes:
            write_mesh(
                root / KINDS[label] / split / f"{KINDS[label]}_{n:04}.off", KINDS[label], rng
            )
    (root / "README.txt").write_text("ModelNet")
    return root


def modelnet_resampled(root, each=8):
    rng = np.random.default_rng(0)
    for split, shapes in _splits(each):
        for label, n in shapes:
            (root / KINDS[label]).mkdir(parents=True, exist_ok=True)
            points = cloud_of(KINDS[label], rng, up=Axis.Y)[0]
            rows = np.hstack([points, np.broadcast_to((0, 1, 0), points.shape)])
            np.savetxt(root / KINDS[label] / f"{KINDS[label]}_{n:04}.txt", rows, "%.6f", ",")
        names = (f"{KINDS[label]}_{n:04}\n" for label, n in shapes)
        (root / f"modelnet40_{split}.txt").write_text("".join(names))
        (root / f"modelnet10_{split}.txt").write_text("table_0000\n")
    (root / "modelnet40_shape_names.txt").write_text("\n".join(KINDS))
    return root


def modelnet_hdf5(root, each=8):
    rng = np.random.default_rng(0)
    root.mkdir(exist_ok=True)
    for split, shapes in _splits(each):
        for number, labels in enumerate(np.array_split(np.array(shapes)[:, :1], 2)):
            with h5py.File(root / f"ply_data_{split}{number}.h5", "w") as file:
                file["data"] = [cloud_of(KINDS[label], rng, up=Axis.Y)[0] for (label,) in labels]
                file["label"] = labels.astype(np.uint8)
                file["faceId"] = np.zeros(file["data"].shape[:2], np.int32)
    (root / "shape_names.txt").write_text("\n".join(KINDS) + "\n")
    return root


def shapenet_part(root, each=6):
    rng, listed = np.random.default_rng(0), {"train": [], "val": [], "test": []}
    categories = {"Skateboard": ("04225987", 45, 44), "Table": ("04379243", 47, 48)}
    for kind, (folder, top, rest) in categories.items():
        (root / folder).mkdir(parents=True)
        for n, split in enumerate(["train"] * each + ["val"] * 2 + ["test"] * 3):
            points, below = cloud_of(kind, rng, up=Axis.Y)
            rows = np.column_stack([points, 0 * points, np.where(below, rest, top)])
            np.savetxt(root / folder / f"{n:032x}.txt", rows, "%.6f")
            listed[split].append(f"shape_data/{folder}/{n:032x}")
    lines = (f"{kind}\t{folder}\n" for kind, (folder, *_) in categories.items())
    (root / "synsetoffset2category.txt").write_text("".join(lines))
    (root / "train_test_split").mkdir()
    for split, names in listed.items():
        (root / f"train_test_split/shuffled_{split}_file_list.json").write_text(json.dumps(names))
    return root


def s3dis(root):
    for area in range(1, 7):
        (root / f"Area_{area}").mkdir(parents=True)
        (root / f"Area_{area}/Area_{area}_alignmentAngle.txt").write_text("## Area\noffice_1 0\n")
        write_scan(box_room(area, count=1500 + area), root / f"Area_{area}/office_1")
    (root / "ReadMe.txt").write_text("S3DIS")
    return root
