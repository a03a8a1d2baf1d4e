"""Changes the open scan's corrections, with undo and redo, and knows whether they are saved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from danet.analysis.matching import merge_classes
from danet.data.classes import UNLABELLED, ClassList
from danet.data.fields import Field
from danet.editing.corrections import Change, Corrections
from danet.editing.vocabulary import NO_CLASSES

from .checkpoints import card_of
from .drafts import Draft, Drafts
from .fields import LABEL_FIELDS
from .look import look_of
from .room import Room
from .snapshot import State

if TYPE_CHECKING:
    from .studio import Studio

_DRAFT = "draft"  # the job's key


def palette(state: State) -> ClassList:
    """The classes to label with: the active checkpoint's, then the file's, then the user's."""
    scan, vocabulary = state.opened.scan, state.vocabulary
    lists = []
    if state.result:
        lists.append(state.result.classes)
    elif (card := card_of(state.pane.checkpoint)) and card.task == "rooms":
        lists.append(card.classes)
    if scan.labels is not None or not lists:
        lists.append(scan.classes)
    return merge_classes([*map(vocabulary.applied_to, lists), vocabulary.classes])


class _Edit(NamedTuple):
    corrections: Corrections
    truth: Field | None
    back: Change


def _edited(state: State, change: Change) -> _Edit:
    corrections, back = state.corrections.after(change)
    return _Edit(corrections, corrections.truth_of(state.opened.scan), back)


class Editor(QObject):
    saved = Signal()
    recovery_changed = Signal()  # `recovered` or `offered`

    def __init__(self, studio: "Studio") -> None:
        super().__init__(studio)
        self._studio = studio
        self.drafts: Drafts | None = None  # only the window keeps any
        self.undoable: list[Change] = []
        self.redoable: list[Change] = []
        self.base = studio.state.corrections  # as they were opened or last saved
        self.recovered: int | None = None  # points, until they are saved
        self.offered: list[Draft] = []  # made on other saved work, so the user decides

    @property
    def unsaved(self) -> bool:
        return self._studio.state.corrections.revision is not self.base.revision

    def start_from(self, corrections: Corrections) -> None:
        """Another scan is about to be shown, with these."""
        self.undoable.clear()
        self.redoable.clear()
        self.base, self.offered = corrections, []
        self.drop_draft()

    def upgrade_drafts(self, room: Room) -> None:
        """Call it from the job that has read `room`."""
        if self.drafts:
            self.drafts.upgrade(room)

    def recover(self) -> None:
        """Bring back what was left unsaved of the scan that has just been shown."""
        if self.drafts is None:
            return
        warn = self._studio.warned.emit
        try:
            found = self.drafts.abandoned(self._studio.state.opened, warn)
        except OSError as error:
            warn(f"Unsaved corrections of this scan cannot be read: {error}")
            return
        for draft in found:
            now = self._studio.state.corrections
            if draft.corrections.equals(now):
                self._take_over(draft)
            elif draft.goes_on_from(now):
                self._take_over(draft, now.becoming("Recovery", draft.corrections))
            else:
                self.offered.append(draft)
        self.recovery_changed.emit()

    def offered_change(self) -> Change:
        draft = self.offered[0]
        return self._studio.state.corrections.adding("Recovery", draft.corrections, draft.base)

    def add_offered(self) -> None:
        self._studio.finish_gesture()
        change = self.offered_change()
        self._take_over(self.offered.pop(0), change)
        self.recovery_changed.emit()

    def discard_offered(self) -> None:
        self._take_over(self.offered.pop(0))
        self.recovery_changed.emit()

    def let_go(self, corrections: Corrections) -> None:
        """`corrections` have been saved, so closing on them loses nothing."""
        self.base = corrections
        self._keep_draft()
        self.saved.emit()

    def drop_draft(self) -> None:
        """The open scan's corrections have been saved or given up."""
        if self.drafts:
            self._studio.jobs.end(_DRAFT)
            self.drafts.drop()
        self.recovered = None
        self.recovery_changed.emit()

    def choose(self, name: str) -> None:
        """Give the selection that class. Without a selection, take it up or put it down."""
        self._studio.finish_gesture()
        state = self._studio.state
        if state.selection:
            self.label(self._shown_selection(), name)
        elif state.painting == name:
            self._studio.update(paint=None)
        else:
            tool = state.tool if replace(state, paint=name).painting else "brush"
            self._studio.update(paint=name, tool=tool)
            self.reveal()

    def label(self, find: Callable[[], np.ndarray], name: str | None) -> None:
        """Give a class of the palette to the indices that `find` returns. None erases."""
        if name is None:
            self._label("Erasing", find, lambda _: np.array([UNLABELLED]), NO_CLASSES, "Erased")
            return
        classes = palette(self._studio.state)
        label = np.array([classes.names.index(name)])
        self._label("Labelling", find, lambda _: label, classes, "Labelled", f" as {name}")

    def erase_selection(self) -> None:
        self.label(self._shown_selection(), None)

    def confirm_selection(self) -> None:
        """Make true labels of the classes that the selected points are shown in."""
        shown = "truth" if self._studio.state.pane.field == "truth" else "corrected"
        field = self._studio.field(shown) or self._studio.field("corrected")
        assert field
        assert field.classes
        find = self._shown_selection()
        self._label("Confirming", find, field.values.take, field.classes, "Confirmed")

    def add_class(self, name: str, color: str) -> None:
        self._studio.finish_gesture()
        self._do(Change("New Class", self._studio.state.vocabulary.with_class(name, color)))

    def restyle_class(self, old: str, name: str, color: str) -> None:
        self._studio.finish_gesture()
        state = self._studio.state
        self._do(Change("Class Change", state.vocabulary.restyled(old, name, color)))
        if state.paint == old and name in palette(self._studio.state).names:
            self._studio.update(paint=name)

    def undo(self) -> None:
        self._go_back(self.undoable, self.redoable)

    def redo(self) -> None:
        self._go_back(self.redoable, self.undoable)

    def reveal(self) -> None:
        """See to it that a pane shows the corrections."""
        if not any(pane.field in LABEL_FIELDS for pane in self._studio.state.panes):
            self._studio.set_pane(field="corrected")

    def drop_lost_paint(self) -> None:
        """Undoing, or another checkpoint, may take the class in hand off the palette."""
        state = self._studio.state
        if state.paint and state.paint not in palette(state).names:
            self._studio.update(paint=None)

    def _take_over(self, draft: Draft, change: Change | None = None) -> None:
        assert self.drafts
        self.drafts.take_over(draft)
        if change is None:
            self._keep_draft()
            return
        self.recovered = (self.recovered or 0) + len(change.points)
        self._do(change)
        self.reveal()

    def _shown_selection(self) -> Callable[[], np.ndarray]:
        """A chart can select hidden points, and points can be hidden after they were selected."""
        state = self._studio.state
        assert state.selection
        look, mask = look_of(self._studio, state.pane), state.selection.mask
        return lambda: look.visible(np.flatnonzero(mask))

    def _label(
        self,
        title: str,
        find: Callable[[], np.ndarray],
        labels_of: Callable[[np.ndarray], np.ndarray],
        classes: ClassList,
        verb: str,
        ending: str = "",
    ) -> None:
        studio = self._studio
        studio.finish_gesture()
        state = studio.state

        def work() -> _Edit:
            points = find()
            change = state.corrections.labelling(title, points, labels_of(points), classes)
            return _edited(state, change)

        def take(edit: _Edit) -> None:
            if count := len(edit.back.points):
                self.redoable.clear()
                self._apply(edit, self.undoable)
                self.reveal()
            studio.select(None)
            studio.noticed.emit(f"{verb} {count:,} points{ending}")

        studio.gesture(work, take)

    def _go_back(self, changes: list[Change], ways_back: list[Change]) -> None:
        def take(edit: _Edit) -> None:
            changes.pop()
            self._apply(edit, ways_back)

        self._studio.finish_gesture()
        if changes:
            self._studio.gesture(partial(_edited, self._studio.state, changes[-1]), take)

    def _do(self, change: Change) -> None:
        self.redoable.clear()
        self._apply(_edited(self._studio.state, change), self.undoable)

    def _apply(self, edit: _Edit, ways_back: list[Change]) -> None:
        ways_back.append(edit.back)
        self._studio.update(corrections=edit.corrections, truth=edit.truth)
        self._keep_draft()

    def _keep_draft(self) -> None:
        state, drafts, base = self._studio.state, self.drafts, self.base
        if not self.unsaved:
            self.drop_draft()
        elif drafts:
            self._studio.jobs.start(
                _DRAFT,
                lambda progress: drafts.keep(state.opened, state.corrections, base),
                failed=lambda message: self._studio.warned.emit(
                    f"A crash would lose your unsaved corrections. {message}"
                ),
            )
