"""Several models' scores over many rooms, side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from danet.analysis.evaluation import Evaluation, Sources, evaluate_rooms
from danet.analysis.scorecard import comparison_header, comparison_table
from danet.analysis.tables import Table, with_changes
from danet.errors import DanetError
from danet.models.checkpoint_file import ModelSource, open_models
from danet.models.options import DEFAULTS, Options
from danet.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class FolderComparison:
    """The evaluations have scores for the same rooms. Differences are taken from the first."""

    evaluations: Sequence[Evaluation]

    def table(self) -> Table:
        """The means and each class's IoU, over all the rooms' points together."""
        return comparison_table({each.checkpoint: each.total for each in self.evaluations})

    def room_table(self) -> Table:
        rows = []
        for results in zip(*(each.rooms for each in self.evaluations), strict=True):
            if scores := [room.scorecard.scores.miou for room in results if room.scorecard]:
                mark = " (trained on)" * any(room.trained_on for room in results)
                rows.append(with_changes(results[0].name + mark, scores))
        names = [each.checkpoint for each in self.evaluations]
        return Table(comparison_header("mIoU %", names), rows)

    def as_json(self) -> dict[str, Any]:
        return {"checkpoints": [each.as_json() for each in self.evaluations]}


def compare_folder(
    sources: Sources,
    checkpoints: Iterable[ModelSource],
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
    **keywords: Any,
) -> FolderComparison:
    """Score each model on labelled scans. A scan counts only if every model can be scored on it."""
    models, options = open_models(checkpoints, "rooms"), replace(options, **keywords)
    found = evaluate_rooms(sources, models, options, progress=progress)
    by_room = zip(*(each.rooms for each in found), strict=True)
    shared = [all(room.scorecard for room in results) for results in by_room]
    if not any(shared):
        raise DanetError("There is no scan on which all of these can be scored.")
    evaluations = []
    for each in found:
        rooms = zip(each.rooms, shared, strict=True)
        kept = [room if counts else replace(room, scorecard=None) for room, counts in rooms]
        evaluations.append(replace(each, rooms=kept))
    return FolderComparison(evaluations)
