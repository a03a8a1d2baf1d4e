"""The scores of the open folder's rooms, gathered as rooms are segmented or all in one go."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

import danet
from danet.analysis.scorecard import Scorecard, score
from danet.data.scan import Scan
from danet.editing.corrections import Corrections
from danet.errors import DanetError
from danet.geometry.orientation import Orientation
from danet.models.card import Card
from danet.progress import Progress, part

from ..state.checkpoints import card_of, imported_source, is_of_one_scan
from ..state.comparison_fields import can_be_scored
from ..state.scoring import replaced, scored_model, scored_result
from ..state.snapshot import State, labelled_scan, with_labels
from .running import model_of, options_of
from .studio import Studio

if TYPE_CHECKING:
    from danet.analysis.evaluation import RoomResult

_JOB = "score rooms"


class FolderScores(QObject):
    changed = Signal()

    def __init__(self, studio: Studio, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._studio = studio
        self.scorecards: dict[tuple[Path, str], Scorecard] = {}  # by room and checkpoint
        self.trained_on: set[tuple[Path, str]] = set()  # likewise
        self.points: dict[Path, int] = {}
        self.problems: dict[Path, str] = {}
        self._checkpoints: dict[str, Card | None] = {}  # as they were when they were scored
        self._renames = studio.state.vocabulary.renames
        studio.watch(self._forget, "thorough", "folder", "labelling")
        studio.watch(self._forget_imported, "class_lists")
        studio.watch(self._note_open_room, "room", "results", "truth", "folder")

    @property
    def running(self) -> bool:
        return self._studio.jobs.running(_JOB)

    def cancel(self) -> None:
        self._studio.jobs.cancel(_JOB)

    def score_all(self) -> None:
        """Score the rooms that lack a score, or all again if none does."""
        self._forget_outdated()
        state = self._studio.state
        names = tuple(name for name in state.compared if not is_of_one_scan(name))
        self._checkpoints |= {name: card_of(name) for name in names}
        lacking = [
            path
            for path in state.folder
            if path not in self.problems
            and any((path, name) not in self.scorecards for name in names)
        ]
        waiting = lacking or list(state.folder)
        load = cache(partial(model_of, state))

        def score_room(index: int, progress: Progress) -> "list[RoomResult] | DanetError":
            from danet.analysis.evaluation import evaluate_room

            room, models = (
                part(progress, index / len(waiting), (index + 1) / len(waiting)),
                list(map(load, names)),
            )
            try:
                as_read, scan, orientation = _as_opened(
                    self._studio.state, waiting[index], part(room, 0, 0.2)
                )
                return [
                    evaluate_room(
                        scan,
                        scored_model(model, state.vocabulary, as_read),
                        options_of(state, orientation),
                        progress=part(part(room, 0.2, 1), i / len(models), (i + 1) / len(models)),
                    )
                    for i, model in enumerate(models)
                ]
            except DanetError as error:  # such as a room that has no file of labels
                return error

        # One job a room, so that the list fills as it goes and Cancel keeps what is done.
        def start(index: int) -> None:
            def keep(outcome: "list[RoomResult] | DanetError") -> None:
                if index + 1 < len(waiting):
                    start(index + 1)
                self._keep(waiting[index], names, outcome)

            title = f"Scoring room {index + 1} of {len(waiting)}"
            self._studio.jobs.start(_JOB, partial(score_room, index), keep, title=title)

        start(0)

    def _keep(
        self, path: Path, checkpoints: tuple[str, ...], outcome: "list[RoomResult] | DanetError"
    ) -> None:
        self.problems.pop(path, None)
        if isinstance(outcome, DanetError):
            self.problems[path] = f"{path.name}: {str(outcome).removeprefix(f'{path}: ')}"
        else:
            for checkpoint, room in zip(checkpoints, outcome, strict=True):
                self.points[path] = room.points
                if room.scorecard:
                    self.scorecards[path, checkpoint] = room.scorecard
                    if room.trained_on:
                        self.trained_on.add((path, checkpoint))
                else:
                    self.problems[path] = f"{path.name}: {room.notes[-1]}"
        self.changed.emit()

    def _note_open_room(self) -> None:
        self._forget_outdated()
        state = self._studio.state
        if state.room and (path := state.room.scan.path) and path in state.folder:
            self.points[path] = len(state.room)
            scored = [name for name in state.results if not can_be_scored(state, name)]
            self._checkpoints |= {name: card_of(name) for name in scored}
            self._drop([(path, name) for name in state.results if name not in scored])
            scan, cards, trained_on = labelled_scan(state), self.scorecards, self.trained_on

            def work() -> tuple[list[Scorecard], list[str]]:
                seen = [n for n in scored if (card := card_of(n)) and card.training_on(scan)]
                return [score(scan, scored_result(state, name)) for name in scored], seen

            def note(found: tuple[list[Scorecard], list[str]]) -> None:
                cards.update(zip(((path, name) for name in scored), found[0], strict=True))
                trained_on.update((path, name) for name in found[1])
                if scored:
                    self.problems.pop(path, None)
                self.changed.emit()

            self._studio.jobs.start(f"score {path}", lambda _: work(), note)

    def _forget_outdated(self) -> None:
        state = self._studio.state
        if state.vocabulary.renames != self._renames:
            self._renames = state.vocabulary.renames
            self._forget()
        elif outdated := replaced(self._checkpoints):
            self.cancel()
            self._checkpoints |= {name: card_of(name) for name in outdated}
            self._drop([key for key in self.scorecards if key[1] in outdated])

    def _forget_imported(self) -> None:
        self.cancel()
        self.problems.clear()
        self._drop([key for key in self.scorecards if imported_source(key[1])])

    def _drop(self, keys: list[tuple[Path, str]]) -> None:
        for key in keys:
            self.scorecards.pop(key, None)
            self.trained_on.discard(key)
        self.changed.emit()

    def _forget(self) -> None:
        self.cancel()
        self.scorecards, self.points, self.problems, self.trained_on = {}, {}, {}, set()
        self.changed.emit()


def _as_opened(
    state: State, path: Path, progress: Progress
) -> tuple[Scan, Scan, Orientation | None]:
    """The scan as read, the same with the window's truth, and the open room's orientation."""
    if state.room and state.room.scan.path == path and not state.room.is_object:
        return state.room.scan, labelled_scan(state), state.room.orientation
    scan = danet.read_scan(path, progress, **vars(state.labelling))
    truth = Corrections.none(len(scan), state.vocabulary).truth_of(scan)
    return scan, with_labels(scan, truth), None
