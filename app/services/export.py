"""Saving the open scan, or part of it, with what the window knows of its points."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from danet.io import check_writable, write_scan
from danet.progress import Progress, part

from ..state.fields import corrected, stage_and_channel
from ..state.snapshot import State, labelled_scan


def export_points(state: State, path: Path, chosen: np.ndarray | None, progress: Progress) -> None:
    """In the file's own coordinates, with the result's fields as they are on screen."""
    check_writable(path, inputs=state.scan_paths)
    scan = labelled_scan(state)
    fields = []
    if state.result:
        stage, channel = stage_and_channel(state, state.pane.checkpoint)
        step = part(progress, 0, 0.4)
        fields = state.result.fields(
            bandwidth=state.bandwidth, stage=stage, channel=channel, progress=step
        )
    if not state.corrections.is_empty:
        fields.append(replace(corrected(state, state.pane.checkpoint, progress), name="corrected"))
    write_scan(scan, path, fields, part(progress, 0.4, 1), chosen=chosen)
