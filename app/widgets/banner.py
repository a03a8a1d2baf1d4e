"""A message across the window that leaves it usable."""

from collections.abc import Callable
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from .parts import button, icon_button, row, set_style_property, text_label
from .style import icon

Remedy = tuple[str, Callable[[], object]]
"""A button's title and what it does."""
_ICONS = {"bad": "alert-circle-outline", "warning": "alert-outline"}


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._remedies: tuple[Remedy, ...] = ()
        self._sign = text_label()
        self.message = text_label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy_button = button("", lambda: self._remedies[0][1]())
        self.other_button = button("", lambda: self._remedies[1][1]())
        close = icon_button("close", "Dismiss")
        close.clicked.connect(self.hide)
        buttons = self.remedy_button, self.other_button, close
        layout = row(self._sign, self.message, *buttons, spacing=8, margins=(10, 5))
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)
        self.hide()

    def tell(self, text: str, level: str = "bad", *remedies: Remedy) -> None:
        """With up to two `remedies`."""
        self.message.setText(text)
        self._sign.setPixmap(icon(_ICONS[level], level).pixmap(18, 18))
        self._sign.setFixedWidth(18)
        self._remedies = remedies
        for each, remedy in zip_longest((self.remedy_button, self.other_button), remedies):
            each.setText(remedy[0] if remedy else "")
            each.setVisible(remedy is not None)
        set_style_property(self, "level", level)
        self.show()

    def hide_error(self) -> None:
        """A warning stays."""
        if self.property("level") == "bad":
            self.hide()
