"""ShapeNet part, as in shapenetcore_partanno_segmentation_benchmark_v0_normal."""

import logging
from itertools import accumulate
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from danet.datasets.shapes import ShapeSet, class_list
from danet.errors import FileError
from danet.geometry.orientation import Axis
from danet.models.shape_inputs import Shape, upright
from danet.progress import Progress
from danet.runtime.cache import Arrays, cached

# The 50 parts are numbered through the categories in this order.
_PART_COUNTS = {
    "Airplane": 4, "Bag": 2, "Cap": 2, "Car": 4, "Chair": 4, "Earphone": 3, "Guitar": 3,
    "Knife": 2, "Lamp": 4, "Laptop": 2, "Motorbike": 6, "Mug": 2, "Pistol": 3, "Rocket": 3,
    "Skateboard": 3, "Table": 3,
}  # fmt: skip
CATEGORIES = {
    name: tuple(range(end - count, end))
    for (name, count), end in zip(
        _PART_COUNTS.items(), accumulate(_PART_COUNTS.values()), strict=True
    )
}
PARTS = class_list([f"{name} {i + 1}" for name, n in _PART_COUNTS.items() for i in range(n)])

_log = logging.getLogger(__name__)


def read_shapenet_part(root: Path, split: str, up: Axis | None, progress: Progress) -> ShapeSet:
    """Every point of each shape. As is usual, "train" takes in the list for validation too."""
    category_of = _categories(root)
    listed = _listed(root, "train") | _listed(root, "val")
    if split == "test":
        trained_on, listed = listed, _listed(root, "test")
        if shared := len(listed & trained_on):
            _log.warning("Left out of the test: %d shapes that are listed for training.", shared)
        listed -= trained_on
    files = sorted(path for path in listed if path.is_file())
    if len(files) < len(listed):
        _log.warning("Left out: %d listed %s shapes with no file.", len(listed) - len(files), split)
    for path in files:
        if path.parent.name not in category_of:
            raise FileError(path, "its folder is not in synsetoffset2category.txt")
    categories = [category_of[path.parent.name] for path in files]
    if not files:
        return ShapeSet([], PARTS, CATEGORIES)

    def prepare() -> Arrays:
        tables = []
        for number, (path, category) in enumerate(zip(files, categories, strict=True)):
            progress(number / len(files), f"Preparing shape {number + 1:,} of {len(files):,}")
            tables.append(_read_shape(path, category))
        rows, ends = np.concatenate(tables), np.cumsum([len(table) for table in tables])
        points = upright(rows[:, :3], up or Axis.Y)
        return {"points": points, "parts": rows[:, 3].astype(np.int16), "ends": ends}

    arrays = cached(files, (categories, up), prepare)
    clouds, parts = (np.split(arrays[name], arrays["ends"][:-1]) for name in ("points", "parts"))
    labels = map(list(CATEGORIES).index, categories)
    return ShapeSet(list(map(Shape, clouds, labels, parts)), PARTS, CATEGORIES)


def _categories(root: Path) -> dict[str, str]:
    """By the name of their folder."""
    path = root / "synsetoffset2category.txt"
    if not path.is_file():
        raise FileError(root, f"it is not ShapeNet part: it has no {path.name}")
    words = path.read_text("utf-8-sig", "replace").split()
    names = [word.capitalize() for word in words[::2]]
    if len(words) % 2 or set(names) - set(CATEGORIES):
        raise FileError(path, f"each line must be one of {', '.join(CATEGORIES)}, and its folder")
    return dict(zip(words[1::2], names, strict=True))


def _listed(root: Path, split: str) -> set[Path]:
    path = root / "train_test_split" / f"shuffled_{split}_file_list.json"
    try:
        entries = TypeAdapter(list[str]).validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        raise FileError(path, "it is not a JSON list of names") from error
    return {root / Path(entry).parent.name / f"{Path(entry).name}.txt" for entry in entries}


def _read_shape(path: Path, category: str) -> np.ndarray:
    """Rows of x, y, z and the part."""
    try:
        rows = np.loadtxt(path, np.float32, usecols=(0, 1, 2, -1), ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise FileError(path, "each row must be numbers: x y z first, the part last") from error
    if not len(rows) or not np.isfinite(rows).all():
        raise FileError(path, "it must hold points, all of them finite")
    parts = CATEGORIES[category]
    if len(stray := np.setdiff1d(rows[:, 3], parts)):
        cause = f"label {stray[0]:g} is out of range: {category} has {parts[0]} to {parts[-1]}"
        raise FileError(path, cause)
    return rows
