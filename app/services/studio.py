"""The store with what the user can ask of it: opening scans and running checkpoints on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Signal

from danet.data.fields import Field
from danet.data.scan import Scan
from danet.editing.corrections import Corrections
from danet.errors import DanetError, NotARoomError
from danet.io import Labelling, Numbering, find_scans
from danet.models.predictions import FIELD_PREFIX, saved_fields
from danet.models.result import Result
from danet.progress import Progress

from ..state.checkpoints import checkpoint_title, imported_key, imported_source, is_of_one_scan
from ..state.fields import kind_of
from ..state.snapshot import MAX_PANES, Pane, State, without
from ..state.store import Store, with_pane
from ..state.upright import Overrides, UprightScan
from .editor import Editor
from .field_cache import FieldCache
from .jobs import Jobs
from .running import Outcome, model_of, options_of, run_models


class Studio(Store):
    opened = Signal(object)  # the path of a scan, folder or workspace
    scan_moved = Signal(object)  # a ScanMovedError
    saving = Signal()  # a save begins, so what went wrong with an earlier one is past

    def __init__(self, checkpoints: Sequence[str] = ()) -> None:
        """The first of `checkpoints` is the one that Segment runs."""
        first = Pane(checkpoint=checkpoints[0] if checkpoints else "")
        super().__init__(State(checkpoints=tuple(checkpoints), panes=(first,)))
        self._ran_thorough = False  # how the held results were made
        self.jobs = Jobs()
        self.jobs.failed.connect(self.failed)
        self.fields = FieldCache(self, self.jobs)
        self.editor = Editor(self, self.jobs, self.fields)
        self.may_leave: Callable[[], bool] = lambda: True  # the window asks about unsaved work

    def field(self, key: str | None = None, checkpoint: str | None = None) -> Field | None:
        """A field, by default the active pane's. None if it is missing or still being computed."""
        return self.fields.find(
            key or self.state.pane.field, checkpoint or self.state.pane.checkpoint
        )

    def missing(self, key: str | None = None, checkpoint: str | None = None) -> str | None:
        """Why `field` gives None, unless that is only because it is still being computed."""
        pane = self.state.pane
        found = self.fields.look_up(key or pane.field, checkpoint or pane.checkpoint)
        return found if isinstance(found, str) else None

    def cancel_job(self) -> None:
        """Stop the job that the status bar shows."""
        if shown := self.jobs.shown:
            self.jobs.cancel(shown[-1].key)
            self.noticed.emit("Cancelled")

    def open(self, path: Path, *more: Path) -> None:
        """Open a scan, or list several and open the first. If that fails, the open one stays."""
        labelling = self.state.labelling if path in self.state.folder else Labelling()

        def read(progress: Progress) -> tuple[list[Path], UprightScan | DanetError]:
            scans = find_scans([path, *more])
            try:
                room = UprightScan.read(
                    scans[0] if len(scans) > 1 else path, None, progress, labelling
                )
            except DanetError as error:
                return scans, error
            self.editor.upgrade_drafts(room)
            return scans, room

        def show(found: tuple[list[Path], UprightScan | DanetError]) -> None:
            scans, room = found
            if isinstance(room, UprightScan) and not self.may_leave():
                return
            if len(scans) > 1:
                self.update(folder=tuple(scans))
            if isinstance(room, UprightScan):
                self.show_room(room, labelling=labelling)
                self.opened.emit(path)
                if "prediction" in saved_fields(room.scan) and len(self.state.panes) == 1:
                    self._show_saved_result()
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
        self.jobs.start(
            "open", lambda _: UprightScan.upright(scan, overrides), self._stand, title=title
        )

    def use_labelling(self, labelling: Labelling) -> None:
        """Read the open scan's true labels anew, and from now on those of its folder likewise."""
        opened = self.state.opened
        path = opened.scan.path
        assert path is not None

        def read(progress: Progress) -> tuple[UprightScan, bool]:
            room = UprightScan.read(path, opened.overrides, progress, labelling)
            if room.digest != opened.digest:
                raise DanetError(f"{path.name} has changed since it was opened; open it again.")
            now, before = (np.asarray(each.scan.colors) for each in (room, opened))
            return replace(opened, scan=room.scan), np.array_equal(now, before)

        def show(found: tuple[UprightScan, bool]) -> None:
            (room, looks_the_same), state = found, self.state
            self.jobs.cancel("segment")  # whose result would bring the room back as it was
            self.update(
                room=room,
                labelling=labelling,
                truth=state.corrections.truth_of(room.scan),
                results=state.results if looks_the_same else {},
                panes=with_pane(state.panes, state.active_pane, field="truth"),
            )

        self.jobs.start("open", read, show, title=f"Reading the labels of {opened.scan.name}")

    def _show_saved_result(self) -> None:
        if not self.jobs.running("segment"):  # as it is for one who steps on through a folder
            self.import_labels(f"{FIELD_PREFIX}prediction")

    def _stand(self, room: UprightScan, *keeping: str) -> None:
        """Show the open scan in another pose."""
        kept = ("corrections", "truth", "selection", *keeping)
        self.show_room(room, **{name: getattr(self.state, name) for name in kept})

    def show_room(self, room: UprightScan, **settings: Any) -> None:
        """Replace the room and reset what belonged to the old one, unless `settings` give it."""
        self.jobs.cancel("segment", "import")
        scan, state = room.scan, self.state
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
            "even_if_no_room": False,
            "camera": camera,
            "clip_box": None,
            "hidden_classes": state.hidden_classes if scan.path in state.folder else frozenset(),
            "selection": None,
            "picked": None,
            "measured": (),
        }
        self.update(room=room, **fresh | _models_for(scan, state) | settings)
        if is_new:
            self.editor.recover()

    def segment(self, checkpoints: Sequence[str] | None = None, reveal: bool = True) -> None:
        """Run `checkpoints`, by default the panes'. `reveal` sees to it that a pane shows it."""
        state = self.state
        chosen = checkpoints or state.compared
        if state.thorough != self._ran_thorough:  # a comparison needs results that are made alike
            again = (name for name in state.compared if name in state.results)
            chosen = list(dict.fromkeys((*chosen, *again)))

        def show(outcome: Outcome) -> None:
            room, results, faults = outcome
            # The window's own banner says why a scan is no room.
            if told := [str(fault) for fault in faults if not isinstance(fault, NotARoomError)]:
                self.failed.emit(" ".join(told))
            if not results:
                return
            held = self.state.results if state.thorough == self._ran_thorough else {}
            self._ran_thorough, panes = state.thorough, self.state.panes
            if room is not self.state.room:
                self._stand(room, "results", "panes", "even_if_no_room")
            if reveal and not any("checkpoint" in kind_of(pane.field).uses for pane in panes):
                panes = with_pane(panes, self.state.active_pane, field="prediction")
            self.update(results={**held, **results}, panes=panes)
            if ran := [result for result in results.values() if result.device]:
                seconds = sum(result.seconds or 0 for result in ran)
                self.noticed.emit(
                    f"Labelled {len(room):,} points in {seconds:.1f} s on {ran[0].device}"
                )

        title = f"Running {', '.join(map(checkpoint_title, chosen))}"
        self.jobs.start("segment", partial(run_models, state, chosen), show, title=title)

    def import_labels(self, source: str | Path, class_list: Numbering | None = None) -> None:
        """Put another method's labels beside the results in the panes, if they fit the scan."""
        key, state = imported_key(source), self.state
        own = {key: class_list} if class_list else {}

        def read(progress: Progress) -> Result:
            model = model_of(replace(state, class_lists=own), key)
            return model.predict(
                state.opened.scan, options_of(state, state.opened.orientation), progress
            )

        def show(result: Result) -> None:
            now = self.state
            others = [name for name in now.compared if name in now.results and name != key]
            compared = (*others[: MAX_PANES - 1], key)
            self.update(
                checkpoints=tuple(dict.fromkeys((*now.checkpoints, key))),
                class_lists=without(now.class_lists, key) | own,
                results={**now.results, key: result},
                panes=tuple(Pane("prediction", name) for name in compared),
                active_pane=len(compared) - 1,
            )

        self.jobs.start("import", read, show, title=f"Importing {checkpoint_title(key)}")

    def compare(self, checkpoints: Sequence[str]) -> None:
        """Put models side by side, and run those that have no result yet."""
        panes = (Pane("prediction", name) for name in checkpoints[:MAX_PANES])
        self.update(panes=tuple(panes), active_pane=0)
        self._segment_the_rest()

    def choose_checkpoint(self, checkpoint: str, index: int | None = None) -> None:
        """Give a pane a model. It runs if another has, or if it only has to be read."""
        self.set_pane(index, checkpoint=checkpoint)
        if self.state.results or self.jobs.running("segment"):
            self._segment_the_rest()
        elif imported_source(checkpoint):
            self.segment([checkpoint])

    def _segment_the_rest(self) -> None:
        waiting = [name for name in self.state.compared if name not in self.state.results]
        if waiting and self.state.room:
            self.segment(waiting)


def _models_for(scan: Scan, state: State) -> dict[str, Any]:
    """The models and panes once `scan` opens: imported labels stay only if they are its own too."""
    before = state.room.scan if state.room else None
    is_next_room = before is not None and {before.path, scan.path} <= set(state.folder)
    kept = [
        key
        for key in state.checkpoints
        if scan is before or not imported_source(key) or (is_next_room and not is_of_one_scan(key))
    ]
    saved = (imported_key(FIELD_PREFIX + name) for name in saved_fields(scan))
    gone = set(state.checkpoints) - set(kept)
    panes = tuple(pane for pane in state.panes if pane.checkpoint not in gone)
    panes = panes or (Pane("prediction", kept[0]),)
    if len(panes) == 1 and scan.path not in state.folder:
        panes = (replace(panes[0], field="height" if scan.colors is None else "rgb"),)
    return {
        "checkpoints": tuple(dict.fromkeys((*kept, *saved))),
        "class_lists": without(state.class_lists, *gone),
        "panes": panes,
        "active_pane": min(state.active_pane, len(panes) - 1),
    }
