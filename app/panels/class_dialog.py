"""A class's name and colour."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from danet.editing.vocabulary import MAX_NAME, class_name, unused_color
from danet.errors import DanetError

from ..services.editor import palette
from ..services.studio import Studio
from ..widgets.parts import button, column, text_label
from ..widgets.table_view import swatch

_Button = QDialogButtonBox.StandardButton


class ClassDialog(QDialog):
    def __init__(self, studio: Studio, parent: QWidget, old: str | None = None) -> None:
        """Changes the class `old`, or adds one."""
        super().__init__(parent)
        self.setWindowTitle("New Class" if old is None else "Change Class")
        self._studio, self._old = studio, old
        classes = palette(studio.state)
        self._others = {name.casefold(): name for name in classes.names if name != old}
        self.name = QLineEdit(old or "", maxLength=MAX_NAME)
        self.name.setMinimumWidth(220)
        self.name.textChanged.connect(self._check)
        self._color_button = button("Choose…", self._ask_for_color)
        self.set_color(
            unused_color(classes) if old is None else classes.colors[classes.names.index(old)]
        )
        self.note = text_label(role="warning note")
        self.note.setMinimumHeight(self.fontMetrics().height())
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("Colour", self._color_button)
        self.setLayout(column(form, self.note, self.buttons, margins=(12, 12)))
        self._check()

    def set_color(self, color: str) -> None:
        self._color = color
        self._color_button.setIcon(swatch(color))

    def accept(self) -> None:
        name, editor = class_name(self.name.text()), self._studio.editor
        name = self._others.get(name.casefold(), name)
        if self._old is None:
            editor.add_class(name, self._color)
            editor.choose(name)
        else:
            editor.restyle_class(self._old, name, self._color)
        super().accept()

    def _ask_for_color(self) -> None:
        if (color := QColorDialog.getColor(QColor(self._color), self, "Colour")).isValid():
            self.set_color(color.name())

    def _check(self) -> None:
        note, usable = "", True
        try:
            if taken := self._others.get(class_name(self.name.text()).casefold()):
                usable = self._old is not None
                note = f"It will be merged with {taken}." if usable else "That class exists."
        except DanetError as error:
            note, usable = str(error) if self.name.text() else "", False
        self.note.setText(note)
        self.buttons.button(_Button.Ok).setEnabled(usable)
