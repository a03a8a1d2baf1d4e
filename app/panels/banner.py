"""A message across the window that leaves it usable."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from ..style import icon
from .widgets import button, icon_button, row, set_style_property, text_label

_ICONS = {"bad": "alert-circle-outline", "warning": "alert-outline"}


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._remedy: Callable[[], object] = self.hide
        self._sign = text_label()
        self.message = text_label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy_button = button("", lambda: self._remedy())
        close = icon_button("close", "Dismiss")
        close.clicked.connect(self.hide)
        layout = row(
            self._sign, self.message, self.remedy_button, close, spacing=8, margins=(10, 5)
        )
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)
        self.hide()

    def tell(
        self, text: str, level: str = "bad", remedy: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        """`remedy` is a button's title and what it does."""
        self.message.setText(text)
        self._sign.setPixmap(icon(_ICONS[level], level).pixmap(18, 18))
        self._sign.setFixedWidth(18)
        self.remedy_button.setVisible(remedy is not None)
        if remedy:
            self.remedy_button.setText(remedy[0])
            self._remedy = remedy[1]
        set_style_property(self, "level", level)
        self.show()
