"""Changes the open scan's corrections, with undo and redo, and knows whether they are saved."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from danet.analysis.matching import merge_classes
from danet.data.classes import UNLABELLED, ClassList
from danet.editing.corrections import Change, Corrections
from danet.editing.vocabulary import NO_CLASSES

from ..state.checkpoints import card_of
from ..state.fields import LABEL_FIELDS
from ..state.snapshot import State
from ..state.store import Store
from ..state.upright import UprightScan
from .drafts import Draft, Drafts
from .field_cache import FieldCache
from .jobs import Jobs

_DRAFT = "draft"  # the job's key


def palette(state: State) -> ClassList:
    """The classes to label with: the active checkpoint's, then the file's, then the user's."""
    scan, vocabulary = state.opened.scan, state.vocabulary
    lists = []
    if state.result:
        lists.append(state.result.classes)
    elif card := card_of(state.pane.checkpoint):
        lists.append(card.classes)
    if scan.labels is not None or not lists:
        lists.append(scan.classes)
    return merge_classes([*map(vocabulary.applied_to, lists), vocabulary.classes])


class Editor(QObject):
    saved = Signal()
    recovery_changed = Signal()  # `recovered` or `offered`

    def __init__(self, store: Store, jobs: Jobs, fields: FieldCache) -> None:
        super().__init__(store)
        self._store, self._jobs, self._fields = store, jobs, fields
        self.drafts: Drafts | None = None  # only the window keeps any
        self.undoable: list[Change] = []
        self.redoable: list[Change] = []
        self.base = store.state.corrections  # as they were opened or last saved
        self.recovered: int | None = None  # points, until they are saved
        self.offered: list[Draft] = []  # made on other saved work, so the user decides

    @property
    def unsaved(self) -> bool:
        return self._store.state.corrections.revision is not self.base.revision

    def start_from(self, corrections: Corrections) -> None:
        """Another scan is about to be shown, with these."""
        self.undoable.clear()
        self.redoable.clear()
        self.base, self.offered = corrections, []
        self.drop_draft()

    def upgrade_drafts(self, room: UprightScan) -> None:
        """Call it from the job that has read `room`."""
        if self.drafts:
            self.drafts.upgrade(room)

    def recover(self) -> None:
        """Bring back what was left unsaved of the scan that has just been shown."""
        if self.drafts is None:
            return
        warn = self._store.warned.emit
        try:
            found = self.drafts.abandoned(self._store.state.opened, warn)
        except OSError as error:
            warn(f"Unsaved corrections of this scan cannot be read: {error}")
            return
        for draft in found:
            now = self._store.state.corrections
            if draft.corrections.equals(now):
                self._take_over(draft)
            elif draft.goes_on_from(now):
                self._take_over(draft, now.becoming("Recovery", draft.corrections))
            else:
                self.offered.append(draft)
        self.recovery_changed.emit()

    def offered_change(self) -> Change:
        draft = self.offered[0]
        return self._store.state.corrections.adding("Recovery", draft.corrections, draft.base)

    def add_offered(self) -> None:
        change = self.offered_change()
        self._take_over(self.offered.pop(0), change)
        self.recovery_changed.emit()

    def discard_offered(self) -> None:
        self._take_over(self.offered.pop(0))
        self.recovery_changed.emit()

    def mark_saved(self, corrections: Corrections) -> None:
        """`corrections` have been saved, so closing on them loses nothing."""
        self.base = corrections
        self._keep_draft()
        self.saved.emit()

    def drop_draft(self) -> None:
        """The open scan's corrections have been saved or given up."""
        if self.drafts:
            self._jobs.end(_DRAFT)
            self.drafts.drop()
        self.recovered = None
        self.recovery_changed.emit()

    def choose(self, name: str) -> None:
        """Give the selection that class. Without a selection, take it up or put it down."""
        state = self._store.state
        if state.selection:
            self.label(self._shown_selection(), name)
        elif state.painting == name:
            self._store.update(paint=None)
        else:
            tool = state.tool if replace(state, paint=name).painting else "brush"
            self._store.update(paint=name, tool=tool)
            self.reveal()

    def label(self, points: np.ndarray, name: str | None) -> None:
        """Give a class of the palette to the points with those indices. None erases."""
        if name is None:
            self._label("Erasing", points, np.array([UNLABELLED]), NO_CLASSES, "Erased")
            return
        classes = palette(self._store.state)
        label = np.array([classes.names.index(name)])
        self._label("Labelling", points, label, classes, "Labelled", f" as {name}")

    def erase_selection(self) -> None:
        self.label(self._shown_selection(), None)

    def confirm_selection(self) -> None:
        """Make true labels of the classes that the selected points are shown in."""
        pane, points = self._store.state.pane, self._shown_selection()
        field = self._fields.find("truth", pane.checkpoint) if pane.field == "truth" else None
        field = field or self._fields.find("corrected", pane.checkpoint)
        assert field
        assert field.classes
        self._label("Confirming", points, field.values.take(points), field.classes, "Confirmed")

    def add_class(self, name: str, color: str) -> None:
        self._do(Change("New Class", self._store.state.vocabulary.with_class(name, color)))

    def restyle_class(self, old: str, name: str, color: str) -> None:
        state = self._store.state
        self._do(Change("Class Change", state.vocabulary.restyled(old, name, color)))
        if state.paint == old and name in palette(self._store.state).names:
            self._store.update(paint=name)

    def undo(self) -> None:
        if self.undoable:
            self._apply(self.undoable.pop(), self.redoable)

    def redo(self) -> None:
        if self.redoable:
            self._apply(self.redoable.pop(), self.undoable)

    def reveal(self) -> None:
        """See to it that a pane shows the corrections."""
        if not any(pane.field in LABEL_FIELDS for pane in self._store.state.panes):
            self._store.set_pane(field="corrected")

    def drop_lost_paint(self) -> None:
        """Undoing, or another checkpoint, may take the class in hand off the palette."""
        state = self._store.state
        if state.paint and state.paint not in palette(state).names:
            self._store.update(paint=None)

    def _take_over(self, draft: Draft, change: Change | None = None) -> None:
        assert self.drafts
        self.drafts.take_over(draft)
        if change is None:
            self._keep_draft()
            return
        self.recovered = (self.recovered or 0) + len(change.points)
        self._do(change)
        self.reveal()

    def _shown_selection(self) -> np.ndarray:
        """A chart can select hidden points, and points can be hidden after they were selected."""
        state = self._store.state
        assert state.selection
        return self._fields.look(state.pane).visible(np.flatnonzero(state.selection.mask))

    def _label(
        self,
        title: str,
        points: np.ndarray,
        labels: np.ndarray,
        classes: ClassList,
        verb: str,
        ending: str = "",
    ) -> None:
        change = self._store.state.corrections.labelling(title, points, labels, classes)
        if count := len(change.points):
            self._do(change)
            self.reveal()
        self._store.select(None)
        self._store.noticed.emit(f"{verb} {count:,} points{ending}")

    def _do(self, change: Change) -> None:
        self.redoable.clear()
        self._apply(change, self.undoable)

    def _apply(self, change: Change, inverses: list[Change]) -> None:
        state = self._store.state
        corrections, inverse = state.corrections.after(change)
        inverses.append(inverse)
        self._store.update(corrections=corrections, truth=corrections.truth_of(state.opened.scan))
        self._keep_draft()

    def _keep_draft(self) -> None:
        state, drafts, base = self._store.state, self.drafts, self.base
        if not self.unsaved:
            self.drop_draft()
        elif drafts:
            self._jobs.start(
                _DRAFT,
                lambda progress: drafts.keep(state.opened, state.corrections, base),
                failed=lambda message: self._store.warned.emit(
                    f"A crash would lose your unsaved corrections. {message}"
                ),
            )
