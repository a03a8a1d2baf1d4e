"""Asks where another method's labels are, and what their numbers stand for."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QWidget

from danet.data.names import readable
from danet.errors import DanetError
from danet.io import Labelling, read_class_list
from danet.io.class_lists import PUBLISHED, ClassListSource
from danet.io.label_files import file_for, read_label_file
from danet.io.true_labels import numbers_in
from danet.models.predictions import FIELD_PREFIX

from ..services.preferences import last_folder
from ..services.studio import Studio
from ..widgets.dialogs import ask_what_to_open
from ..widgets.parts import Choice, button, column, row, text_label
from .class_list_dialog import ClassListDialog

_Button = QDialogButtonBox.StandardButton
_ABOUT = (
    "A .npy, .txt or .label file with a row for each point, a labelled copy of the scan, a field "
    "of the scan, or a folder with such a file for each room."
)


def ask_for_labels(studio: Studio, parent: QWidget) -> None:
    dialog = ImportDialog(studio, parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


class ImportDialog(QDialog):
    def __init__(self, studio: Studio, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import Labels")
        self._studio = studio
        fields = studio.state.opened.scan.fields
        self._sources: dict[str | Path, str] = {
            FIELD_PREFIX + name: f"The field “{name}”" for name in fields if fields[name].ndim == 1
        }
        self._lists: dict[ClassListSource, str] = {"": "The scan’s own classes"}
        self._lists |= {name: name for name in PUBLISHED}
        self._source: str | Path = ""
        self._list: ClassListSource = ""

        self.source = Choice("Labels", self._choose_source)
        self.source.setPlaceholderText(
            "Choose a field, a file or a folder" if fields else "Choose a file or a folder"
        )
        self.class_list = Choice("Numbers", self._choose_list)
        self.class_list.setToolTip("Labels that come with their names keep them")
        self.file_button = button("File…", self._ask_for_file)
        self.folder_button = button("Folder…", self._ask_for_folder)
        self.name_button = button("Name…", self._ask_for_names)
        self.note = text_label(role="warning note")
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.button(_Button.Ok).setText("Import")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout()
        for title, line in {
            "Labels": row(self.source, self.file_button, self.folder_button),
            "Numbers": row(
                self.class_list, button("Class File…", self._ask_for_list), self.name_button
            ),
        }.items():
            line.setStretch(0, 1)
            form.addRow(title, line)
        parts = (text_label(_ABOUT, "muted"), form, self.note, self.buttons)
        self.setLayout(column(*parts, spacing=12, margins=(16, 14)))
        self.setMinimumWidth(520)
        self._refresh()

    def accept(self) -> None:
        try:
            class_list = read_class_list(self._list) if self._list else None
        except DanetError as error:
            self._refresh(str(error))
            return
        self._studio.import_labels(self._source, class_list)
        super().accept()

    def _refresh(self, fault: str = "") -> None:
        self.source.offer(self._sources.items(), self._source)
        self.class_list.offer(self._lists.items(), self._list)
        self.buttons.button(_Button.Ok).setEnabled(bool(self._source))
        self.name_button.setEnabled(bool(self._source))
        self.note.setText(fault)
        self.note.setVisible(bool(fault))

    def _choose_source(self, source: str | Path) -> None:
        self._source = source
        self._sources.setdefault(source, readable(Path(source).name))
        self._refresh()

    def _choose_list(self, class_list: ClassListSource, title: str = "") -> None:
        self._list = class_list
        self._lists.setdefault(class_list, title)
        self._refresh()

    def _ask_for_file(self) -> None:
        if paths := ask_what_to_open(self, "Labels", "All files (*)"):
            self._choose_source(paths[0])

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Folder of Labels", last_folder()):
            self._choose_source(Path(folder))

    def _ask_for_list(self) -> None:
        if paths := ask_what_to_open(self, "Class File", "All files (*)"):
            self._choose_list(paths[0], readable(paths[0].name))

    def _ask_for_names(self) -> None:
        scan, source = self._studio.state.opened.scan, self._source
        try:
            if isinstance(source, str):
                values: np.ndarray | None = scan.fields[source.removeprefix(FIELD_PREFIX)]
            else:
                values = read_label_file(file_for(scan, source) if source.is_dir() else source)
            if values is None or not (numbers := numbers_in(values)):
                raise DanetError(f"{self._sources[source]} is no plain list of class numbers.")
            start = Labelling(read_class_list(self._list) if self._list else None)
        except DanetError as error:
            self._refresh(str(error))
            return
        dialog = ClassListDialog({self._sources[source]: numbers}, start, self, predicted=True)
        if dialog.exec() and (named := dialog.labelling.class_list):
            self._choose_list(named, "As named here")
