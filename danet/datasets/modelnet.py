"""ModelNet in the three layouts in which it is distributed."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from danet.datasets.shapes import ShapeSet, class_list
from danet.errors import FileError
from danet.geometry.orientation import Axis
from danet.io import read_scan
from danet.models.shape_inputs import Shape, evenly, shape_points, up_of, upright
from danet.progress import Progress
from danet.runtime.cache import Arrays, cached

_LAYOUTS = (
    "it is not laid out as ModelNet is: CLASS/{split}/*.off, or modelnet40_{split}.txt beside "
    "CLASS/*.txt, or *{split}*.h5 beside shape_names.txt"
)


def read_modelnet(
    root: Path, split: str, points: int, up: Axis | None, progress: Progress
) -> ShapeSet:
    """Each shape as at most `points` evenly spread points."""
    if archives := sorted(root.glob(f"[!.]*{split}*.h5")):
        names, files = _lines(root / "shape_names.txt"), archives
        shapes = _from_hdf5(archives, len(names), points, up, progress)
    else:
        names, labelled = _resampled(root, split) or _in_folders(root, split)
        if not labelled:
            raise FileError(root, _LAYOUTS.format(split=split))
        files, shapes = list(labelled), _from_files(labelled, points, up, progress)

    def prepare() -> Arrays:
        clouds, labels, _ = zip(*shapes, strict=True)
        ends = np.cumsum([len(cloud) for cloud in clouds])
        return {"points": np.concatenate(clouds), "ends": ends, "labels": np.array(labels)}

    arrays = cached(files, (names, points, up), prepare)
    clouds = np.split(arrays["points"], arrays["ends"][:-1])
    return ShapeSet(list(map(Shape, clouds, arrays["labels"].tolist())), class_list(names))


def _lines(path: Path) -> list[str]:
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    return [line.strip() for line in lines if line.strip()]


def _resampled(root: Path, split: str) -> tuple[list[str], dict[Path, int]] | None:
    """That archive lists ModelNet10 too; the larger set is taken."""
    listing = max(root.glob(f"modelnet*_{split}.txt"), default=None)
    if listing is None:
        return None
    names = _lines(root / listing.name.replace(split, "shape_names"))
    labelled = {}
    for shape in _lines(listing):
        if (name := re.sub(r"_\d+$", "", shape)) not in names:
            raise FileError(listing, f"{shape} is of none of the {len(names)} named classes")
        labelled[root / name / f"{shape}.txt"] = names.index(name)
    return names, labelled


def _in_folders(root: Path, split: str) -> tuple[list[str], dict[Path, int]]:
    """CLASS/SPLIT/*, of any kind of file that opens as a scan."""
    from danet.io import find_scans

    folders = [
        folder
        for folder in sorted(root.glob("[!._]*"))
        if (folder / "train").is_dir() or (folder / "test").is_dir()
    ]
    return [folder.name for folder in folders], {
        path: label
        for label, folder in enumerate(folders)
        if (folder / split).is_dir()
        for path in find_scans([folder / split])
    }


def _from_files(
    labelled: dict[Path, int], points: int, up: Axis | None, progress: Progress
) -> Iterator[Shape]:
    for number, (path, label) in enumerate(labelled.items()):
        progress(number / len(labelled), f"Preparing shape {number + 1:,} of {len(labelled):,}")
        scan = read_scan(path)
        yield Shape(shape_points(scan, points, up_of(scan, up)), label)


def _from_hdf5(
    archives: list[Path], class_count: int, points: int, up: Axis | None, progress: Progress
) -> Iterator[Shape]:
    import h5py

    for number, path in enumerate(archives):
        progress(number / len(archives), f"Preparing {path.name}")
        try:
            with h5py.File(path) as file:
                clouds = np.asarray(file["data"], np.float32)
                labels = np.asarray(file["label"], np.int64).ravel()
                # Only PointNet's archive, which is Y up, has these.
                own_up = Axis.Y if {"faceId", "normal"} & set(file) else Axis.Z
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise FileError(path, "it is no HDF5 file with “data” and “label”") from error
        if clouds.ndim != 3 or clouds.shape[2] < 3 or len(clouds) != len(labels) or not clouds.size:
            raise FileError(path, "“data” must be shapes × points × 3, with a label for each shape")
        if not np.isfinite(clouds).all():
            raise FileError(path, "some of its coordinates are not finite")
        if len(stray := labels[(labels < 0) | (labels >= class_count)]):
            cause = f"label {stray[0]} is out of range: shape_names.txt names {class_count} classes"
            raise FileError(path, cause)
        for cloud, label in zip(clouds, labels.tolist(), strict=True):
            yield Shape(evenly(upright(cloud[:, :3], up or own_up), points), label)
