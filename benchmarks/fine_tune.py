"""What fine-tuning gains, and what it costs. The tables of docs/training.md.

    python benchmarks/fine_tune.py office ROOM OTHER_ROOM... [--minutes 3]
    python benchmarks/fine_tune.py corrections ROOM OTHER_ROOM... [--minutes 1]
    python benchmarks/fine_tune.py new-class ROOM OTHER_ROOM... [--minutes 1]

All rooms need true labels, from which the corrections are simulated.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import danet
from danet.analysis.evaluation import evaluate
from danet.analysis.scorecard import score
from danet.data.classes import UNLABELLED, ClassList
from danet.geometry.neighbours import nearest
from danet.runtime.process import keep_freed_memory

REGIONS = 20


def office(options: argparse.Namespace, output: Path) -> None:
    """The command as a user gives it, on one labelled room; scored on the others."""
    room, *others = options.rooms
    command = [sys.executable, "-m", "danet", "train", room, "--from", options.parent]
    command += ["--minutes", str(options.minutes), "--recipe", options.recipe, "-o", str(output)]
    started = time.monotonic()
    subprocess.run(command, check=True)
    print(f"{time.monotonic() - started:.1f} s of {60 * options.minutes:.0f}")
    for title, checkpoint in ("Before", options.parent), ("After", output):
        total = evaluate(others, checkpoint).total
        print(f"{total.class_table().as_text()}\n{title}: {100 * total.scores.miou:.1f} mIoU")


def largest_errors(scan: danet.Scan, wrong: np.ndarray) -> np.ndarray:
    """A mask of the largest connected regions that are wrong and of one true class."""
    assert scan.labels is not None
    points = np.flatnonzero(wrong)
    found, squared = nearest(scan.positions[points], 8)
    joined = (squared < 0.06**2) & (scan.labels[points][found] == scan.labels[points, None])
    links = np.ones(joined.sum()), (joined.nonzero()[0], found[joined])
    _, region = connected_components(coo_array(links, (len(points),) * 2), directed=False)
    mask = np.zeros(len(scan), bool)
    mask[points[np.isin(region, np.bincount(region).argsort()[-REGIONS:])]] = True
    return mask


def fine_tuned(scan: danet.Scan, options: argparse.Namespace, output: Path) -> danet.Checkpoint:
    settings = {"parent": options.parent, "minutes": options.minutes, "recipe": options.recipe}
    child = danet.train([scan], output, **settings)
    print(f"{child.card.curve[-1].step} steps")
    return child


def corrections(options: argparse.Namespace, output: Path) -> None:
    """Only the corrected regions are labelled, and the other points and rooms are scored."""
    scan, *others = map(danet.read_scan, options.rooms)
    before = danet.segment(scan, options.parent)
    corrected = largest_errors(scan, before.prediction != scan.labels)
    labels = np.where(corrected, scan.labels, np.int16(UNLABELLED))
    child = fine_tuned(replace(scan, labels=labels), options, output)
    print(f"{REGIONS} regions hold {corrected.mean():.1%} of the points")
    for title, checkpoint in ("Before", options.parent), ("After", child):
        result = danet.segment(scan, checkpoint)
        rest = score(scan, result, np.flatnonzero(~corrected)).scores
        print(
            f"{title}: the rest {100 * rest.miou:.1f} mIoU, {rest.overall_accuracy:.1%} right;",
            f"the regions {np.mean((result.prediction == labels)[corrected]):.0%} right;",
            f"other rooms {100 * evaluate(others, checkpoint).total.scores.miou:.1f} mIoU",
        )


def with_desk_things(scan: danet.Scan) -> danet.Scan:
    """A class that no checkpoint has: the clutter up to 60 cm above a table."""
    assert scan.labels is not None
    table, clutter = (
        np.flatnonzero(scan.labels == scan.classes.names.index(name))
        for name in ("table", "clutter")
    )
    labels, plan = scan.labels.copy(), scan.positions * np.float32([1, 1, 0])
    if len(table):
        _, squared = nearest(plan[table], 1, plan[clutter])
        above = scan.positions[clutter, 2] - np.median(scan.positions[table, 2])
        labels[clutter[(squared[:, 0] < 0.25**2) & (above > 0) & (above < 0.6)]] = len(scan.classes)
    classes = ClassList((*scan.classes.names, "desk things"), (*scan.classes.colors, "#ff00ff"))
    return replace(scan, labels=labels, classes=classes)


def new_class(options: argparse.Namespace, output: Path) -> None:
    """Only the new class is labelled, in one room; all classes are scored in the others."""
    scan, *others = (with_desk_things(danet.read_scan(room)) for room in options.rooms)
    labels = np.where(scan.labels == len(scan.classes) - 1, scan.labels, np.int16(UNLABELLED))
    child = fine_tuned(replace(scan, labels=labels), options, output)
    for title, checkpoint in ("Before", options.parent), ("After", child):
        *old, new = 100 * evaluate(others, checkpoint).total.scores.iou
        print(f"{title}: new class {new:.1f} IoU, old classes {np.nanmean(old):.1f} mIoU")
        print("  By class:", *(f"{iou:.0f}" for iou in old))


if __name__ == "__main__":
    measures = {"office": office, "corrections": corrections, "new-class": new_class}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("rooms", nargs="+")
    parser.add_argument("--from", dest="parent", default="simulated")
    parser.add_argument("--recipe", default="fine-tune")
    parser.add_argument("--minutes", type=float)
    given = parser.parse_args()
    given.minutes = given.minutes or (3 if given.measure == "office" else 1)
    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        measures[given.measure](given, Path(folder) / "child.safetensors")
