"""The S3DIS protocols: train on five areas and test on the sixth, once or six times over."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from danet.analysis.evaluation import evaluate
from danet.analysis.scorecard import pool
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.models.checkpoint import Checkpoint
from danet.progress import Progress, part
from danet.runtime.process_group import join_process_group
from danet.training.data import Source, resolved

_AREAS = range(1, 7)


def split_areas(sources: Sequence[Source], test_area: int) -> tuple[list[Path], list[Path]]:
    """The rooms to train on, and those to test on."""
    areas: dict[int, list[Path]] = {area: [] for area in _AREAS}
    for room in resolved(sources):
        named = re.findall(r"(?<![a-z])area_([1-6])(?!\d)", str(room).lower())
        if not isinstance(room, Scan) and named:  # the archive also holds a ReadMe
            areas[int(named[-1])].append(room)
    if missing := [f"Area_{area}" for area, rooms in areas.items() if not rooms]:
        raise DanetError(
            "This recipe takes the folder of S3DIS, with Area_1 to Area_6 in it. "
            f"There are no rooms of {', '.join(missing)}."
        )
    test = areas.pop(test_area)
    return [room for rooms in areas.values() for room in rooms], test


def run_folds(
    sources: Sequence[Source],
    test_areas: Sequence[int],
    output: Path,
    train_fold: Callable[[list[Path], Path, int, Progress], Checkpoint],
    device: str,
    progress: Progress,
) -> Checkpoint:
    """The last fold's checkpoint, with the scores of each fold and of all together.

    Of several folds each is saved beside `output`, and a rerun goes on after the finished ones.
    """
    scorecards, processes = {}, join_process_group()
    for number, area in enumerate(test_areas):
        share = part(progress, number / len(test_areas), (number + 1) / len(test_areas))
        rooms, test = split_areas(sources, area)
        path = (
            output if len(test_areas) == 1 else output.with_suffix(f".area_{area}{output.suffix}")
        )
        checkpoint = train_fold(rooms, path, area, part(share, 0, 0.95))
        if processes.is_main:
            report = evaluate(test, checkpoint, device=device, progress=part(share, 0.95, 1))
            scorecards[f"Area {area}"] = report.total
    scores = {name: scorecard.summary() for name, scorecard in scorecards.items()}
    if len(scores) > 1:
        name = f"{len(scores)}-fold, each area by the checkpoint that left it out"
        scores[name] = pool(list(scorecards.values())).summary()
    return checkpoint.with_card(scores=checkpoint.card.scores | scores)
