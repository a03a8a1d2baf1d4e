"""Fine-tuning on what the window holds. It is `danet train --from`, given scans for paths."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import danet
from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.editing.corrections import Corrections
from danet.editing.vocabulary import Vocabulary
from danet.errors import CheckpointError, FileError
from danet.geometry.orientation import Orientation, find_orientation
from danet.io import Labelling, read_scan
from danet.io.targets import check_target
from danet.models.card import checkpoint_path
from danet.progress import Cancelled, Progress
from danet.training.watch import Watch

from ..state.checkpoints import shipped
from ..state.snapshot import State, labelled_scan, with_labels
from ..state.upright import UprightScan
from .workspace import SUFFIX, load_workspace

if TYPE_CHECKING:
    from danet.models.checkpoint import UnsavedCheckpoint


class OtherRunError(FileError):
    """An unfinished run lies beside the output, and this one cannot go on from it."""


def unfinished_run(output: Path) -> Path:
    return output.with_name(f"{output.name}.resume")


def drop_unfinished_run(output: Path) -> None:
    with suppress(OSError):
        unfinished_run(output).unlink()


def check_output(output: Path, parent: str) -> None:
    """Refuse a path that cannot be written, or holds what a new checkpoint must not replace."""
    for name in (parent, *shipped()):
        with suppress(CheckpointError):  # the parent's file may have gone since the run began
            if output.exists() and output.samefile(checkpoint_path(name)):
                cause = "this is the starting checkpoint or a shipped one; it stays"
                raise FileError(output, cause)
    check_target(output, "checkpoint")


def fine_tune(
    state: State,
    parent: str,
    others: Sequence[Path],
    output: Path,
    minutes: float,
    watch: Watch,
    progress: Progress,
) -> "UnsavedCheckpoint | OtherRunError | None":
    """Train on the open scan's true labels, if any, and on `others`: scans or workspaces.

    Returns what the user must decide on, or None once `output` is saved. A run that a crash
    broke off goes on; one that is cancelled leaves nothing.
    """
    started, room = time.monotonic(), state.opened
    check_output(output, parent)
    progress(0, "Reading the scans")
    upright: dict[Scan, Orientation] = {}
    if state.truth:
        upright[labelled_scan(state)] = _as_a_room(room)
    plain: list[Scan | Path] = []
    for path in others:
        progress(0, f"Reading {path.name}")
        if path.suffix.lower() == SUFFIX:
            found = load_workspace(path, state.checkpoints)
            if not found.has_its_corrections:
                raise FileError(path, "its scan has changed, so its corrections no longer fit")
            scan = found.room.scan
            corrections = found.settings.get("corrections") or Corrections.none(len(scan))
            upright[with_labels(scan, corrections.truth_of(scan))] = _as_a_room(found.room)
        elif not (state.truth and path.resolve() == (room.scan.path or Path()).resolve()):
            plain.append(_as_shown(path, state))
    from danet.models.checkpoint import UnsavedCheckpoint  # which loads torch

    checkpoint = danet.load_checkpoint(parent, "rooms")
    try:
        danet.train(
            [*upright, *plain],
            output,
            parent=checkpoint.with_card(classes=_renamed(checkpoint.classes, state.vocabulary)),
            minutes=minutes,
            started=started,
            orient=lambda scan: upright.get(scan) or find_orientation(scan),
            watch=watch,
            device=state.device,
            progress=progress,
        )
    except UnsavedCheckpoint as error:
        return error
    except FileError as error:
        if Path(error.path) != unfinished_run(output):
            raise
        return OtherRunError(error.path, error.cause)
    except Cancelled:
        if watch.history:  # else the file may be another run's
            drop_unfinished_run(output)
        raise
    return None


def _as_a_room(room: UprightScan) -> Orientation:
    return (UprightScan.upright(room.scan, room.overrides) if room.is_object else room).orientation


def _as_shown(path: Path, state: State) -> Scan | Path:
    """A path where it will do, since the trainer then holds only one scan at a time."""
    labelling = state.labelling if path in state.folder else Labelling()
    if not state.vocabulary.renames and labelling == Labelling():
        return path
    scan = read_scan(path, **vars(labelling))
    return with_labels(scan, Corrections.none(len(scan), state.vocabulary).truth_of(scan))


def _renamed(classes: ClassList, vocabulary: Vocabulary) -> ClassList:
    """A renamed class keeps what the network knows of it. Merged ones must be learned as one."""
    new = vocabulary.applied_to(classes)
    keys = [name.casefold() for name in new.names]
    pairs = zip(classes.names, new.names, strict=True)
    names = tuple(name if keys.count(name.casefold()) == 1 else old for old, name in pairs)
    return replace(new, names=names)
