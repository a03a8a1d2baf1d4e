"""The scores of docs/checkpoints.md: python -m benchmarks.accuracy DATA CHECKPOINT... [--write]

DATA is the folder that DANET_DATA names. `--write` puts the figures on the checkpoints' cards.
"""

import runpy
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import danet
from benchmarks.timing import print_header, print_row
from danet.analysis.alterations import ALTERATIONS
from danet.analysis.evaluation import evaluate
from danet.analysis.scorecard import pool, score
from danet.data.scan import Scan
from danet.geometry.orientation import Orientation, find_orientation
from danet.models.card import checkpoint_path
from danet.models.checkpoint import Checkpoint
from danet.models.options import CUES
from danet.training import nyu
from danet.training.assessment import scored

NYU, SAME_BUILDING, OTHER_BUILDINGS = SETS = "NYU validation", "Same building", "Other buildings"
_ROOMS = {
    SAME_BUILDING: ["rooms/val/Area_6_*"],
    OTHER_BUILDINGS: ["rooms/val/unknown_*", "s3dis/Area_5/office_39"],
}


def validation_scans(data: Path, name: str) -> Iterator[Scan]:
    if name != NYU:
        paths = sorted(path for pattern in _ROOMS[name] for path in data.glob(pattern))
        yield from map(danet.read_scan, paths)
        return
    reader = runpy.run_path(str(data / "nyu" / "to_scans.py"))
    for frame in reader["frames"]():
        if frame["frame"].startswith("val/"):
            xyz, colors, ids = reader["read_frame"](frame)
            yield Scan.from_points(xyz.astype(np.float32), colors, fields={nyu.FIELD: ids})


def unevenly_thinned(scan: Scan) -> Scan:
    upright = find_orientation(scan).apply(scan.positions)
    scan = replace(scan, positions=upright, origin=np.zeros(3))
    return scan.subset(ALTERATIONS["range_falloff"].keep(scan))


def worth(checkpoint: Checkpoint, scans: list[Scan]) -> dict[str, float]:
    """The mIoU that upright `scans` lose without each cue."""

    def miou(*without: str) -> float:
        options = {"orientation": Orientation(), "without": without}
        cards = [score(scan, danet.segment(scan, checkpoint, **options)) for scan in scans]
        return pool(cards).scores.miou

    network, whole = checkpoint.card.architecture, miou()
    used = {"density": network.use_density, "attention": network.use_iam}
    return {cue: whole - miou(cue) for cue in CUES if used.get(cue, True)}


def measured(data: Path, checkpoint: Checkpoint) -> Checkpoint:
    cards = {name: scored(checkpoint, validation_scans(data, name)) for name in SETS}
    print_header(
        (checkpoint.name, "mIoU", "Mean accuracy", "Overall accuracy", "Calibration error")
    )
    for name, card in cards.items():
        *shares, error = card.summary().values()
        print_row(name, *(f"{100 * share:.1f}" for share in shares), f"{error:.3f}")
    print_header(("IoU", *SETS))
    columns = [card.as_json()["iou"] for card in cards.values()]
    for name in columns[0]:
        print_row(name, *("" if (v := c.get(name)) is None else f"{100 * v:.0f}" for c in columns))

    rooms = {name: list(validation_scans(data, name)) for name in _ROOMS}
    print(evaluate(rooms[SAME_BUILDING], checkpoint, stress=True).stress_table().as_text())
    lost = worth(checkpoint, [unevenly_thinned(scan) for each in rooms.values() for scan in each])
    print("Lost without", ", ".join(f"{cue}: {100 * value:.1f}" for cue, value in lost.items()))
    return checkpoint.with_card(scores={k: card.summary() for k, card in cards.items()}, worth=lost)


if __name__ == "__main__":
    folder, *names = (argument for argument in sys.argv[1:] if argument != "--write")
    for each in names:
        described = measured(Path(folder), danet.load_checkpoint(each))
        if "--write" in sys.argv:
            described.save(checkpoint_path(each))
