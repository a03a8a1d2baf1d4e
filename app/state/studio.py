"""Holds the current State, announces real changes, and runs the jobs that lead to new ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from danet.data.fields import Field
from danet.editing.corrections import Corrections
from danet.errors import DanetError
from danet.io import find_scans
from danet.progress import Progress

from . import comparison_fields  # noqa: F401  # adds its rows to FIELDS
from .checkpoints import checkpoint_title, classifies
from .editor import Editor
from .field_cache import FieldCache
from .fields import FIELDS, kind_of
from .jobs import Jobs
from .room import Overrides, Room
from .running import Classifications, Segmentations, run_checkpoints
from .snapshot import MAX_PANES, Pane, Selection, State, without

if TYPE_CHECKING:
    from danet.models.shapes import Classification

T = TypeVar("T")
_GESTURE = "gesture"  # the job's key
# Announced as "fields": after any of these, `Studio.field` may give another answer.
_FIELD_INPUTS = {"room", "truth", "results", "classified", "log_density"}
_FURTHER_FIELDS = ("prediction", "rgb", "density", "attention", "truth", "height")


class Studio(QObject):
    changed = Signal(object)  # a set of names
    opened = Signal(object)  # the path of a scan, folder or workspace
    failed = Signal(str)  # a message for the user
    warned = Signal(str)  # the same, when the work could go on
    scan_moved = Signal(object)  # a ScanMovedError
    saving = Signal()  # a save begins, so what went wrong with an earlier one is past
    noticed = Signal(str)  # a passing remark for the status bar

    def __init__(self, checkpoints: Sequence[str] = ()) -> None:
        """The first of `checkpoints` is the one that Segment runs."""
        super().__init__()
        first = Pane(checkpoint=checkpoints[0] if checkpoints else "")
        self.state = State(checkpoints=tuple(checkpoints), panes=(first,))
        self._pane_aspect = 1.0
        self._ran_thorough = False  # how the held results were made
        self._framed = ("home", self.state.camera)  # the last standard view, as it was set
        self.jobs = Jobs()
        self.jobs.failed.connect(self.failed)
        self._fields = FieldCache(self.jobs, lambda: self.changed.emit({"fields"}))
        self.editor = Editor(self)
        self.may_leave: Callable[[], bool] = lambda: True  # the window asks about unsaved work

    def update(self, **changes: Any) -> None:
        """Change several attributes of the state at once."""
        old, new = self.state, replace(self.state, **changes)
        names = {name for name in changes if getattr(old, name) != getattr(new, name)}
        if not names:
            return
        self.state = new
        if "room" in names:
            self._fields.clear()
        names |= {
            name
            for name in ("pane", "baseline", "compared", "vocabulary")
            if getattr(old, name) != getattr(new, name)
        }
        if names & _FIELD_INPUTS.union(*(kind.uses for kind in FIELDS.values())):
            names.add("fields")
        self.changed.emit(names)

    def watch(self, method: Callable[[], object], *names: str) -> None:
        """Call a QObject's `method` after each update that changes any of `names`.

        These are State's attributes, "pane" for the active one, or "fields".
        """
        unknown = [name for name in names if name != "fields" and not hasattr(self.state, name)]
        assert not unknown, unknown
        watcher = _Watcher(method, set(names))
        self.changed.connect(watcher.notice)

    def sweep(self, key: str, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """A pass over the points, then `done(result)`: at once or, in a large room, as a job."""
        if self.state.room and self.state.room.is_large:
            self.jobs.start(key, lambda progress: work(), done)
            return
        if self.jobs.running(key):
            self.jobs.cancel(key)
        done(work())

    def gesture(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """A sweep that picks, selects or labels. None is dropped, and they keep their order."""
        self.finish_gesture()
        self.sweep(_GESTURE, work, done)

    def finish_gesture(self) -> None:
        """Call it before reading what the last one changes."""
        self.jobs.finish(_GESTURE)

    def field(self, key: str | None = None, checkpoint: str | None = None) -> Field | None:
        """A field, by default the active pane's. None if it is missing or still being computed."""
        found = self._look_up(key, checkpoint)
        return found if isinstance(found, Field) else None

    def missing(self, key: str | None = None, checkpoint: str | None = None) -> str | None:
        """Why `field` gives None, unless that is only because it is still being computed."""
        found = self._look_up(key, checkpoint)
        return found if isinstance(found, str) else None

    def _look_up(self, key: str | None, checkpoint: str | None) -> Field | str | None:
        pane = self.state.pane
        return self._fields.get(self.state, key or pane.field, checkpoint or pane.checkpoint)

    def open(self, path: Path, *more: Path) -> None:
        """Open a scan, or list several and open the first. If that fails, the open one stays."""

        def read(progress: Progress) -> tuple[list[Path], Room | DanetError]:
            scans = find_scans([path, *more])
            try:
                room = Room.read(scans[0] if len(scans) > 1 else path, None, progress)
            except DanetError as error:
                return scans, error
            self.editor.upgrade_drafts(room)
            return scans, room

        def show(found: tuple[list[Path], Room | DanetError]) -> None:
            scans, room = found
            if isinstance(room, Room) and not self.may_leave():
                return
            if len(scans) > 1:
                self.update(folder=tuple(scans))
            if isinstance(room, Room):
                self.show_room(room)
                self.opened.emit(path)
            else:
                self.failed.emit(str(room))

        self.jobs.start("open", read, show, title=f"Opening {path.name}")

    def open_workspace(self, path: Path, scan_path: Path | None = None) -> None:
        """`scan_path` is where the workspace's scan went, if it has moved."""
        from .workspace import Restored, ScanMovedError, load_workspace

        if not self.may_leave():  # before reading, since the answer may save to this very file
            return
        checkpoints, asked_about = self.state.checkpoints, self.state.corrections

        def read(progress: Progress) -> Restored | ScanMovedError:
            try:
                found = load_workspace(path, checkpoints, progress, scan_path)
            except ScanMovedError as error:
                return error
            self.editor.upgrade_drafts(found.room)
            return found

        def show(found: Restored | ScanMovedError) -> None:
            if isinstance(found, ScanMovedError):
                self.scan_moved.emit(found)
                return
            self.finish_gesture()
            if self.state.corrections is not asked_about:  # corrected while this was read
                self.open_workspace(path, scan_path)
                return
            self.show_room(found.room, **found.settings)
            # Saving over a workspace would lose the corrections that could not be taken from it.
            self.opened.emit(path if found.has_its_corrections else found.room.scan.path)
            if found.warnings:
                self.warned.emit(" ".join(found.warnings))
            if found.segmented:
                self.segment(found.segmented, reveal=False)

        self.jobs.start("open", read, show, title=f"Opening {path.name}")

    def reorient(self, overrides: Overrides) -> None:
        """Stand the open scan upright anew. Its results rested on the old way, so they go."""
        scan, title = self.state.opened.scan, f"Turning {self.state.opened.scan.name}"
        self.jobs.start("open", lambda _: Room.upright(scan, overrides), self._stand, title=title)

    def use_s3dis_labels(self) -> None:
        """The user says that the numbers in the open scan's file are S3DIS's classes."""
        room = self.state.opened.with_s3dis_labels()
        panes = _changed(self.state.panes, self.state.active_pane, field="truth")
        self.jobs.cancel("segment")  # whose result would bring the room back as it was
        self.update(room=room, truth=self.state.corrections.truth_of(room.scan), panes=panes)

    def _stand(self, room: Room, *keeping: str) -> None:
        """Show the open scan in another pose."""
        self.finish_gesture()
        kept = ("corrections", "truth", "selection", *keeping)
        self.show_room(room, **{name: getattr(self.state, name) for name in kept})

    def show_room(self, room: Room, **settings: Any) -> None:
        """Replace the room and reset what belonged to the old one, unless `settings` give it."""
        self.jobs.cancel("segment", _GESTURE)
        scan, state = room.scan, self.state
        panes = state.panes
        if len(panes) == 1 and scan.path not in state.folder:
            panes = (replace(panes[0], field="height" if scan.colors is None else "rgb"),)
        camera = room.view("home", state.camera, self._pane_aspect, cut=state.cutaway)
        self._framed = "home", camera
        vocabulary = state.vocabulary if scan.path in state.folder else None
        corrections = settings.get("corrections") or Corrections.none(len(room), vocabulary)
        is_new = corrections is not state.corrections
        if is_new:
            self.editor.start_from(corrections)
        fresh: dict[str, Any] = {
            "corrections": corrections,
            "truth": corrections.truth_of(scan),
            "paint": None,
            "results": {},
            "classified": {},
            "even_if_no_room": False,
            "panes": panes,
            "camera": camera,
            "clip_box": None,
            "hidden_classes": state.hidden_classes if scan.path in state.folder else frozenset(),
            "selection": None,
            "picked": None,
            "measured": (),
        }
        self.update(room=room, **fresh | settings)
        if is_new:
            self.editor.recover()

    def segment(self, checkpoints: Sequence[str] | None = None, reveal: bool = True) -> None:
        """Run `checkpoints`, by default the panes'. `reveal` sees to it that a pane shows it."""
        state = self.state
        chosen = checkpoints or state.compared
        if state.thorough != self._ran_thorough:  # a comparison needs results that are made alike
            again = (name for name in state.compared if name in state.results)
            chosen = list(dict.fromkeys((*chosen, *again)))
        if state.opened.orientation.doubt and not state.even_if_no_room:  # the window says why
            chosen = list(filter(classifies, chosen))
        if not chosen:
            return

        def show(found: tuple[Room, Segmentations, Classifications]) -> None:
            room, results, classified = found
            if room is not self.state.room:
                self._stand(room, "classified", "panes", "even_if_no_room")
            panes = self.state.panes
            shown = any("checkpoint" in kind_of(pane.field).uses for pane in panes)
            if reveal and not shown and self.state.pane.checkpoint not in classified and results:
                panes = _changed(panes, self.state.active_pane, field="prediction")
            held = self.state.results
            if results and state.thorough != self._ran_thorough:
                held, self._ran_thorough = {}, state.thorough
            self.update(
                # A checkpoint's file may have been replaced by one for the other task.
                results=without(held, *classified) | results,
                classified=without(self.state.classified, *results) | classified,
                panes=panes,
            )
            if results:
                seconds = sum(result.seconds for result in results.values())
                device = next(iter(results.values())).device
                self.noticed.emit(f"Segmented {len(room):,} points in {seconds:.1f} s on {device}")
            else:
                self._show_shape(classified[chosen[0]])

        titles = ", ".join(map(checkpoint_title, chosen))
        verb = "Classifying" if all(map(classifies, chosen)) else "Segmenting"
        run = partial(run_checkpoints, state, chosen)
        self.jobs.start("segment", run, show, title=f"{verb} with {titles}")

    def _show_shape(self, result: "Classification") -> None:
        state = self.state
        self.noticed.emit(f"Classified as {result.name} in {1000 * result.seconds:.0f} ms")
        self.update(
            panes=tuple(
                replace(pane, field="network_density")
                if pane.checkpoint in state.classified and self.missing(pane.field, pane.checkpoint)
                else pane
                for pane in state.panes
            )
        )

    def compare(self, checkpoints: Sequence[str]) -> None:
        """Put checkpoints side by side, and run those that have no result yet."""
        chosen = checkpoints[:MAX_PANES]
        panes = (Pane("network_density" if classifies(c) else "prediction", c) for c in chosen)
        self.update(panes=tuple(panes), active_pane=0)
        self._segment_the_rest()

    def choose_checkpoint(self, checkpoint: str, index: int | None = None) -> None:
        """Give a pane a checkpoint. If the room has been segmented, that one runs too."""
        self.set_pane(index, checkpoint=checkpoint)
        alike = self.state.classified if classifies(checkpoint) else self.state.results
        if alike or self.jobs.running("segment"):
            self._segment_the_rest()

    def _segment_the_rest(self) -> None:
        waiting = [name for name in self.state.compared if name not in self.state.ran]
        if waiting and self.state.room:
            self.segment(waiting)

    def set_pane(self, index: int | None = None, **changes: str) -> None:
        """Change the `field` or `checkpoint` of a pane, by default the active one."""
        index = self.state.active_pane if index is None else index
        self.update(panes=_changed(self.state.panes, index, **changes))

    def set_pane_count(self, count: int) -> None:
        """New panes show what no other does yet. With fewer, the active one stays."""
        state = self.state
        panes = list(state.panes[:count])
        active = min(state.active_pane, count - 1)
        panes[min(active, len(panes) - 1)] = state.pane
        unseen = (
            key
            for key in _FURTHER_FIELDS
            if not kind_of(key).missing(state, state.pane.checkpoint)
            and key not in (pane.field for pane in panes)
        )
        while len(panes) < count:
            last = "network_density" if classifies(state.pane.checkpoint) else "prediction"
            panes.append(replace(state.pane, field=next(unseen, last)))
        self.update(panes=tuple(panes), active_pane=active)

    def look_from(self, view: str) -> None:
        """Frame the room from one of STANDARD_VIEWS."""
        state = self.state
        limits = state.clip_box, state.cutaway
        self._framed = view, state.opened.view(view, state.camera, self._pane_aspect, *limits)
        self.update(camera=self._framed[1])

    def set_pane_aspect(self, aspect: float) -> None:
        """Width over height. Until the user moves the camera, the room stays framed."""
        self._pane_aspect = aspect
        view, camera = self._framed
        if self.state.room and self.state.camera == camera:
            self.look_from(view)

    def select(self, mask: np.ndarray | None, description: str = "", source: object = None) -> None:
        """Highlight points in every pane and chart. None or an empty mask selects nothing."""
        if mask is None or not mask.any():
            self.update(selection=None)
        else:
            self.update(selection=Selection(mask, description, source))


def _changed(panes: tuple[Pane, ...], index: int, **changes: str) -> tuple[Pane, ...]:
    return (*panes[:index], replace(panes[index], **changes), *panes[index + 1 :])


class _Watcher(QObject):
    """Lives and dies with the method's owner, so a deleted widget is never called."""

    def __init__(self, method: Callable[[], object], names: set[str]) -> None:
        super().__init__(method.__self__)  # type: ignore[attr-defined]
        self._method = method
        self._names = names

    def notice(self, names: set[str]) -> None:
        if names & self._names:
            self._method()
