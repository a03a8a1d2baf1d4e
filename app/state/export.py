"""Saving the open scan, or part of it, with what the window knows of its points."""

from pathlib import Path

import numpy as np

from danet.errors import FileError
from danet.io import check_writable, write_scan
from danet.progress import Progress, part
from danet.results import result_fields

from .snapshot import State, labelled_scan


def export_points(state: State, path: Path, chosen: np.ndarray | None, progress: Progress) -> None:
    """In the file's own coordinates, with the fields that `danet segment` saves."""
    check_writable(path)
    scan = labelled_scan(state)
    if scan.path and path.exists() and scan.path.exists() and path.samefile(scan.path):
        raise FileError(path, "this is the open scan’s own file; choose another name")
    fields = []
    if state.result:
        fields = result_fields(scan, state.result, part(progress, 0, 0.4))
    write_scan(scan, path, fields, part(progress, 0.4, 1), chosen=chosen)
