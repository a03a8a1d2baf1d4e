"""ScanNet's scenes: `X.ply` has the colours, and `X.labels.ply` the same points with NYU40 ids."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from danet.data.scan import Scan

_LABELS, _MESH = "_vh_clean_2.labels.ply", "_vh_clean_2.ply"
_OTHERS = (".txt", "_vh_clean.ply")  # the sensor's settings, and a finer mesh without labels


def is_scene(path: Path) -> bool:
    return path.name.endswith((".labels.ply", _MESH))


def companions(paths: Iterable[Path]) -> set[str]:
    """The names in one folder that belong to a labelled scene, and are not scans of their own."""
    names = {path.name for path in paths}
    scenes = [name.removesuffix(_LABELS) for name in names if name.endswith(_LABELS)]
    twins = {scene + _LABELS for scene in scenes if scene + _MESH in names}
    return twins | {scene + ending for scene in scenes for ending in _OTHERS}


def with_ids(scan: Scan, path: Path, read: Callable[[Path], Scan]) -> Scan:
    """A mesh, with the field `label` of the file beside it."""
    if path.name.endswith(_MESH) and "label" not in scan.fields:
        scan = replace(scan, sidecars=(labels := path.with_suffix(".labels.ply"),))
        twin = _twin(scan, labels, read)
        if twin and "label" in twin.fields:
            return replace(scan, fields={**scan.fields, "label": twin.fields["label"]})
    return scan


def with_real_colors(scan: Scan, path: Path, read: Callable[[Path], Scan]) -> Scan:
    """A `.labels.ply` is painted by class, which would give the answer away to a network."""
    if not path.name.endswith(".labels.ply") or scan.colors is None:
        return scan
    mesh = path.with_name(path.name.removesuffix(".labels.ply") + ".ply")
    scan = replace(scan, sidecars=(mesh,))
    if twin := _twin(scan, mesh, read):
        return replace(scan, colors=twin.colors)
    if len(np.unique(scan.colors @ np.array([1 << 16, 1 << 8, 1]))) > 41:
        return scan
    note = f"Its colours only show its classes, so they are left out; see {mesh.name}."
    return replace(scan, colors=None, notes=(*scan.notes, note))


def _twin(scan: Scan, path: Path, read: Callable[[Path], Scan]) -> Scan | None:
    twin = read(path) if path.is_file() else None
    return twin if twin and np.array_equal(twin.positions, scan.positions) else None
