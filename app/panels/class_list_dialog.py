"""Where the user says which classes the numbers in a label field stand for."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from danet.data.classes import INDOOR_CLASSES, UNLABELLED_NAME
from danet.editing.vocabulary import MAX_NAME
from danet.errors import DanetError
from danet.io import Labelling, Numbering, read_class_list, read_unjudged
from danet.io.class_lists import PUBLISHED, some_of
from danet.io.true_labels import as_numbered_in, numbers_in, usual_label_field
from danet.progress import Progress

from ..services.studio import Studio
from ..widgets.dialogs import ask_what_to_open
from ..widgets.parts import Choice, button, column, row, text_label

_Button = QDialogButtonBox.StandardButton
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_TITLES = {
    "s3dis": "S3DIS",
    "scannet20": "ScanNet 20, in the indoor classes",
    "scannet20-original": "ScanNet 20, in its own classes",
    "nyu40": "NYU40, in the indoor classes",
    "nyu40-original": "NYU40, in its own classes",
}
_OWN = "Your own"
Found = Mapping[str, Mapping[int, int]]
"""By field: each number in it, and its points."""


class ClassListDialog(QDialog):
    """Once it is accepted, `labelling` holds the chosen field and its class list."""

    def __init__(
        self,
        found: Found,
        labelling: Labelling,
        parent: QWidget,
        path: Path | None = None,
        *,
        predicted: bool = False,
    ) -> None:
        """It starts with `labelling`. The numbers are from `path`, and true unless `predicted`."""
        super().__init__(parent)
        self.setWindowTitle("Class List")
        self._found, self._path, self.labelling = found, path, labelling
        self._predicted = predicted
        self._lists: dict[Numbering | None, str] = {PUBLISHED[k]: v for k, v in _TITLES.items()}
        self.field = Choice("Field", lambda name: self._show(label_field=name))
        self.lists = Choice("Class list", lambda chosen: self._show(class_list=chosen))
        self.names: dict[int, QComboBox] = {}
        self.table = QTableWidget(0, 3)
        self.table.setShowGrid(False)
        self.table.setAccessibleName("Numbers")
        for place, title in enumerate(("Number", "Points", "Class")):
            self.table.setHorizontalHeaderItem(place, _cell(title, _RIGHT if place < 2 else _LEFT))
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.setTabKeyNavigation(False)
        self.note = text_label(role="warning note")
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout()
        form.addRow("Field", self.field)
        form.addRow("Class list", lists := row(self.lists, button("From File…", self._load)))
        lists.setStretch(0, 1)
        about = "Pick a list, or name the numbers. Numbers with one name become one class."
        parts = text_label(about, "muted"), form, self.table, self.note, self.buttons
        self.setLayout(column(*parts, spacing=10, margins=(16, 14)))
        self.resize(500, 560)
        self._show(label_field=labelling.label_field or next(iter(found)))

    @property
    def _counts(self) -> Mapping[int, int]:
        return self._found[self.labelling.label_field or ""]

    @property
    def _numbering(self) -> Numbering | None:
        chosen = self.labelling.class_list
        if chosen and self._predicted:
            return replace(chosen, unscored=())
        return chosen and as_numbered_in(self._path, chosen)

    def _show(self, **changes: Any) -> None:
        self.labelling = replace(self.labelling, **changes)
        self.field.offer(((name, name) for name in self._found), self.labelling.label_field)
        names = self._numbering.names if self._numbering else {}
        self.table.setRowCount(0)
        self.table.setRowCount(len(self._counts))
        self.names = {}
        for line, (number, count) in enumerate(self._counts.items()):
            for place, text in enumerate((str(number), f"{count:,}")):
                self.table.setItem(line, place, _cell(text, _RIGHT))
            self.names[number] = _name_box(number, names.get(number, ""))
            self.names[number].editTextChanged.connect(self._take_names)
            self.table.setCellWidget(line, 2, self.names[number])
        self._check()

    def _take_names(self) -> None:
        """Numbers that only other rooms hold keep the names that the list gave them."""
        before = self._numbering
        names = before.names if before else {}
        names |= {number: box.currentText() for number, box in self.names.items()}
        classes = before.classes if before else INDOOR_CLASSES
        shades = dict(zip(classes.names, classes.colors, strict=True))
        colors = {number: shades[name] for number, name in names.items() if name in shades}
        try:
            own = replace(Numbering.of(_OWN, names, colors), complete=False)
        except DanetError:  # nothing has a name
            own = None
        self.labelling = replace(self.labelling, class_list=own)
        self._check()

    def _check(self) -> None:
        chosen, numbering = self.labelling.class_list, self._numbering
        if chosen not in self._lists:
            others = {each: title for each, title in self._lists.items() if title != _OWN}
            self._lists = others | {chosen: chosen.name if chosen else _OWN}
        self.lists.offer(self._lists.items(), chosen)
        lacking = numbering.truth(np.array([*self._counts]))[1] if numbering else np.zeros(0)
        misfit = bool(numbering and numbering.complete and len(lacking))
        self.note.setText(f"That list lacks {some_of(lacking)}. Pick another, or name them.")
        self.note.setVisible(misfit)
        self.buttons.button(_Button.Ok).setEnabled(numbering is not None and not misfit)

    def _load(self) -> None:
        for path in ask_what_to_open(self, "Class List", "Class lists (*.txt *.csv *.tsv)")[:1]:
            try:
                self._show(class_list=read_class_list(path))
            except DanetError as error:
                self.note.setText(str(error))
                self.note.show()


def _cell(text: str, alignment: Qt.AlignmentFlag) -> QTableWidgetItem:
    item = QTableWidgetItem(f"   {text}   ")  # clear of the boxes beside it
    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    item.setTextAlignment(alignment)
    return item


def _name_box(number: int, name: str) -> QComboBox:
    box = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert, maxVisibleItems=20)
    box.setLineEdit(QLineEdit(placeholderText=UNLABELLED_NAME, maxLength=MAX_NAME))
    box.setAccessibleName(f"Class of {number}")
    box.wheelEvent = lambda event: event.ignore()  # type: ignore[method-assign]  # the table scrolls
    box.addItems(sorted(INDOOR_CLASSES.names))
    box.setCurrentIndex(box.findText(name))
    box.setEditText(name)
    return box


def ask_for_class_list(studio: Studio, parent: QWidget) -> None:
    """Count the numbers in the open scan's file, then let the user name them."""
    scan, labelling = studio.state.opened.scan, studio.state.labelling
    if (path := scan.path) is None:
        return

    def count(progress: Progress) -> tuple[Found, str | None]:
        read = read_unjudged(path, progress)
        fields = {k: v for k, v in read.fields.items() if k not in read.field_classes}
        found = {name: numbers for name, each in fields.items() if (numbers := numbers_in(each))}
        if not found:
            raise DanetError(f"{scan.name} has no field of class numbers.")
        names = labelling.label_field, usual_label_field(read)
        return found, next((name for name in names if name in found), None)

    def ask(counted: tuple[Found, str | None]) -> None:
        in_use = (each for each in PUBLISHED.values() if each.classes == scan.classes)
        chosen = labelling.class_list or (None if scan.labels is None else next(in_use, None))
        dialog = ClassListDialog(counted[0], Labelling(chosen, counted[1]), parent, path)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: studio.use_labelling(dialog.labelling))
        dialog.open()

    studio.jobs.start("open", count, ask, title=f"Reading the fields of {scan.name}")
