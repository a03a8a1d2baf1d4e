"""Opening and saving, from the dialog to the job."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from danet.data.fields import Field
from danet.errors import DanetError
from danet.io import FORMATS
from danet.models.card import SUFFIX as CHECKPOINT_SUFFIX
from danet.progress import Progress
from danet.runtime.resources import SAMPLE_ROOM

from ..services.drafts import Drafts
from ..services.export import export_points
from ..services.preferences import drafts_folder, last_folder, remember_path
from ..services.studio import Studio
from ..services.workspace import SUFFIX as WORKSPACE_SUFFIX
from ..services.workspace import ScanMovedError, holds_unseen_corrections, save_workspace
from ..state.snapshot import State
from ..widgets.banner import Banner
from ..widgets.dialogs import Answer, ask, ask_what_to_open, ask_where_to_save, scan_filters


class Files(QObject):
    checkpoints_opened = Signal(list)  # their paths

    def __init__(self, window: QWidget, studio: Studio, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._studio, self._banner = window, studio, banner
        self._workspace: Path | None = None
        self._closing = False
        self._studio.editor.drafts = Drafts(drafts_folder())
        self._studio.may_leave = self._may_leave
        self._studio.opened.connect(self._note_opened)
        self._studio.scan_moved.connect(self._offer_to_locate)

    def open(self, *paths: Path) -> None:
        """Checkpoints join the list; several scans become a list of rooms."""
        self._banner.hide()
        checkpoints = [path for path in paths if path.suffix.lower() == CHECKPOINT_SUFFIX]
        others = [path for path in paths if path not in checkpoints]
        if checkpoints:
            self.checkpoints_opened.emit(checkpoints)
        if others and others[0].suffix.lower() == WORKSPACE_SUFFIX:
            self._studio.open_workspace(others[0])
        elif others:
            self._studio.open(*others)

    def closes_after_saving(self) -> bool:
        """While a file is being saved, the window stays, and closes once that has succeeded."""
        self._closing = any(job.key.startswith("save ") for job in self._studio.jobs.shown)
        return self._closing

    def ask_for_scan(self) -> None:
        if paths := ask_what_to_open(self._window, "Open", scan_filters()):
            self.open(*paths)

    def ask_for_folder(self) -> None:
        title = "Open an S3DIS Room or a Folder of Scans"
        if folder := QFileDialog.getExistingDirectory(self._window, title, last_folder()):
            self.open(Path(folder))

    def save_workspace(self) -> None:
        if path := self._own_workspace():
            self._write_workspace(path)

    def save_workspace_as(self) -> None:
        if path := self._ask_for_workspace():
            self._write_workspace(path)

    def export_scan(self) -> None:
        self._export_points("segmented" if self._studio.state.result else "copy", None)

    def export_corrected(self) -> None:
        """Its true labels are the corrected prediction, which Export Scan keeps apart."""
        self._export_points("labelled", None, self._studio.field("corrected"))

    def export_selection(self) -> None:
        if selection := self._studio.state.selection:
            self._export_points("selection", selection.mask)

    def export_shown_classes(self) -> None:
        look = self._studio.fields.look(self._studio.state.pane)
        self._export_points("classes", look.hiding.shown())

    def export_view(self, picture: Callable[[], Callable[[Progress], QImage]]) -> None:
        """`picture` gives the job that draws the panes as they are now."""
        from ..views.picture import save_picture

        try:
            draw = picture()
        except DanetError as error:
            self._studio.failed.emit(str(error))
            return
        if path := self._ask("Export View", "view", {"PNG": ".png", "JPEG": ".jpg"}):
            inputs = self._studio.state.scan_paths
            self._save(path, lambda progress: save_picture(draw(progress), path, inputs))

    def _export_points(
        self, part: str, chosen: np.ndarray | None, truth: Field | None = None
    ) -> None:
        state = replace(self._studio.state, truth=truth or self._studio.state.truth)
        kinds = {kind.name: kind.suffixes[0] for kind in FORMATS if kind.writable}
        if path := self._ask("Export Points", part, kinds):
            self._save(path, lambda progress: export_points(state, path, chosen, progress))

    def _write_workspace(self, path: Path) -> None:
        state = self._studio.state
        self._save(
            path, lambda progress: save_workspace(state, path), lambda: self._saved(state, path)
        )

    def _saved(self, state: State, path: Path) -> None:
        if state.opened.scan is self._studio.state.opened.scan:  # else another has opened since
            self._studio.editor.mark_saved(state.corrections)
            self._note_opened(path)

    def _may_leave(self) -> bool:
        """Whether the corrections are saved, or the user saves them or would give them up.

        They are given up only by leaving, so they stay if the next file does not open.
        """
        studio = self._studio
        if not studio.editor.unsaved:
            return True
        text = f"Save your corrections of {studio.state.opened.scan.name}?"
        answer = ask(self._window, text, Answer.Save | Answer.Discard, Answer.Save)
        if answer == Answer.Save and (path := self._own_workspace()):
            studio.saving.emit()
            studio.jobs.end(f"save {path}")
            try:
                save_workspace(studio.state, path)
                self._saved(studio.state, path)
            except DanetError as error:
                studio.failed.emit(str(error))
        return answer == Answer.Discard or not studio.editor.unsaved

    def _own_workspace(self) -> Path | None:
        """The open workspace, or a new name if there is none or another window has saved to it."""
        studio = self._studio
        studio.jobs.finish(f"save {self._workspace}")
        if path := self._workspace:
            if not holds_unseen_corrections(path, studio.state, studio.editor.base):
                return path
            text = (
                f"Other corrections have been saved in {path.name} since it was opened here. "
                "Save yours under a new name?"
            )
            if ask(self._window, text, Answer.Save, Answer.Save) != Answer.Save:
                return None
            return self._ask_for_workspace(f"{path.stem}-2")
        return self._ask_for_workspace()

    def _ask_for_workspace(self, name: str = "") -> Path | None:
        own = self._workspace.stem if self._workspace else self._studio.state.opened.scan.name
        kinds = {"Workspace": WORKSPACE_SUFFIX}
        return ask_where_to_save(self._window, "Save Workspace", name or own, kinds)

    def _save(
        self, path: Path, write: Callable[[Progress], None], then: Callable[[], None] = lambda: None
    ) -> None:
        def done(_: None) -> None:
            self._studio.noticed.emit(f"Saved {path}")
            then()
            if self._closing:
                self._window.close()

        def failed(message: str) -> None:
            self._closing = False  # or another save's success would close the window on this
            self._studio.failed.emit(message)

        self._closing = False
        self._studio.saving.emit()
        title = f"Saving {path.name}"
        self._studio.jobs.start(f"save {path}", write, done, title=title, failed=failed)

    def _ask(self, title: str, ending: str, kinds: dict[str, str]) -> Path | None:
        name = self._studio.state.opened.scan.name
        return ask_where_to_save(self._window, title, f"{name}-{ending}", kinds)

    def _note_opened(self, path: Path) -> None:
        self._workspace = path if path.suffix.lower() == WORKSPACE_SUFFIX else None
        if path != SAMPLE_ROOM and path not in self._studio.state.folder:
            remember_path(path)

    def _offer_to_locate(self, error: ScanMovedError) -> None:
        workspace = Path(error.path)

        def locate() -> None:
            asking = self._window, "Locate the Scan", str(workspace.parent)
            if error.was_folder:
                found = QFileDialog.getExistingDirectory(*asking)
            else:
                found, _ = QFileDialog.getOpenFileName(*asking, scan_filters())
            if found:
                self._banner.hide()
                self._studio.open_workspace(workspace, Path(found))

        self._banner.tell(str(error), "bad", ("Locate…", locate))
