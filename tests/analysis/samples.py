"""A small labelled room and checkpoints to compare on it, for the library's and window's tests."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch

import danet
from danet.data.architecture import Architecture, Preprocessing, Stage
from danet.data.classes import S3DIS_CLASSES, ClassList
from danet.data.scan import Scan
from danet.models.card import Card, CurvePoint
from danet.models.checkpoint import Checkpoint
from danet.models.networks import build_network
from danet.models.result import Probabilities, Result

# Class, one corner, the opposite corner, points, grey level.
_SURFACES = (
    ("floor", (0, 0, 0), (3, 2.4, 0), 2500, 110),
    ("ceiling", (0, 0, 2.6), (3, 2.4, 2.6), 1500, 230),
    ("wall", (0, 0, 0), (3, 0, 2.6), 3000, 200),
    ("wall", (0, 2.4, 0), (3, 2.4, 2.6), 1200, 200),
    ("wall", (0, 0, 0), (0, 2.4, 2.6), 2000, 190),
    ("wall", (3, 0, 0), (3, 2.4, 2.6), 1200, 190),
    ("table", (0.5, 0.4, 0.75), (1.8, 1.1, 0.75), 1200, 150),
    ("clutter", (2.3, 1.7, 0), (2.7, 2.1, 0.4), 600, 60),
)


@cache
def room(seed=0):
    """One point in fifty has no label."""
    random = np.random.default_rng(seed)
    xyz = np.concatenate([random.uniform(low, high, (n, 3)) for _, low, high, n, _ in _SURFACES])
    names, _, _, counts, greys = zip(*_SURFACES, strict=True)
    labels = np.repeat([S3DIS_CLASSES.names.index(name) for name in names], counts)
    labels[::50] = -1
    colors = np.repeat(greys, counts)[:, None] + random.integers(0, 20, xyz.shape)
    xyz += random.normal(0, 0.003, xyz.shape)
    return Scan.from_points(xyz, colors.astype(np.uint8), labels, name=f"room{seed}")


def mesh_room():
    """A box of floor, ceiling and walls, each a coarse grid of triangles."""
    u, v = (grid.ravel() for grid in np.mgrid[0:1:9j, 0:1:9j])
    cells = np.arange(81).reshape(9, 9)[:-1, :-1].ravel()
    faces = np.concatenate([cells[:, None] + (0, 1, 9), cells[:, None] + (1, 10, 9)])
    sides, labels = [], []
    for name, low, high, _, _ in _SURFACES[:6]:
        first, second = (row for row in np.diag(np.subtract(high, low)) if row.any())
        sides.append(low + np.outer(u, first) + np.outer(v, second))
        labels += [S3DIS_CLASSES.names.index(name)] * len(u)
    faces = np.concatenate([faces + len(u) * side for side in range(len(sides))])
    return Scan.from_points(np.concatenate(sides), labels=labels, faces=faces)


def save_renamed(path):
    """The shipped network, disturbed, under class names that are cased, swapped and new."""
    shipped = danet.load_checkpoint("s3dis")
    network = build_network(shipped.card).eval()
    network.load_state_dict(shipped.network.state_dict())
    random = torch.Generator().manual_seed(0)
    for weights in network.parameters():
        weights.data *= 1 + 0.3 * torch.randn(weights.shape, generator=random)
    changes = {"table": "chair", "chair": "table", "clutter": "=$stuff$ <b>"}
    names = tuple(changes.get(name, name.upper()) for name in shipped.classes.names)
    card = shipped.card.model_copy(update={"classes": ClassList(names, shipped.classes.colors)})
    Checkpoint("renamed", card, network).save(path)
    return str(path)


def save_plain(path, names=("wall", "floor", "thing")):
    """A tiny, untrained network without IAM."""
    card = Card(
        classes=ClassList(names, S3DIS_CLASSES.colors[: len(names)]),
        architecture=Architecture(stages=(Stage(width=16, depth=0),), use_iam=False),
        preprocessing=Preprocessing(spacings=(0.08, 0.16)),
        curve=tuple(CurvePoint(step=i, loss=2 / i, accuracy=i / 10) for i in (1, 2, 4)),
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        Checkpoint("plain", card, build_network(card).eval()).save(path)
    return str(path)


def result_of(names, classes, probabilities=None):
    """A result that gives point i the class `names[i]`, surely unless `probabilities` are given."""
    prediction = np.array([classes.names.index(name) for name in names], np.int16)
    if probabilities is None:
        probabilities = np.eye(len(classes), dtype=np.float32)[prediction]
    chances = Probabilities(probabilities.T, np.arange(len(names)))
    scan, confidence = scan_of(names, classes), probabilities.max(axis=1)
    return Result(scan, classes, prediction, confidence, seconds=1.0, chances=chances)


def scan_of(names, classes):
    """A scan whose point i is truly of the class `names[i]`."""
    labels = np.array([classes.names.index(name) if name else -1 for name in names], np.int16)
    xyz = np.random.default_rng(0).random((len(names), 3))
    return replace(Scan.from_points(xyz), labels=labels, classes=classes)


def named(labels, classes):
    """Each point's class name in lower case; "" where it has none."""
    return np.array([name.lower() for name in classes.names] + [""])[labels]


def iou_by_name(truth, predicted):
    """The IoU of each true class, from arrays of names and without the library."""
    truth, predicted = truth[truth != ""], predicted[truth != ""]
    return {
        name: ((truth == name) & (predicted == name)).sum()
        / ((truth == name) | (predicted == name)).sum()
        for name in set(truth.tolist())
    }


def miou(truth, predicted):
    return np.mean(list(iou_by_name(truth, predicted).values()))
