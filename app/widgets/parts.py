"""Small parts that the panels share."""

import html
import math
from collections.abc import Callable, Iterable

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from .style import icon

_SLIDER_STEPS = 200
Item = QWidget | QLayout | None
"""None is a stretch."""


def plain_tip(text: str) -> str:
    """A tool tip that wraps, and in which nothing is read as markup."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def literal(text: str) -> str:
    """In a menu or on a button, a lone ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def text_label(text: str = "", role: str = "") -> QLabel:
    """Plain text that wraps. The style sheet lists the roles."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=role != "heading")
    label.setProperty("role", role)
    label.setMinimumWidth(1)
    return label


class ElidedLabel(QLabel):
    """One line of plain text that gives up its middle where room is short."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, area.width()
        )
        QPainter(self).drawText(area, self.alignment(), text)


class Choice(QComboBox):
    """A combo box of values that calls `chosen(value)` only for the user's own choices."""

    def __init__(self, name: str, chosen: Callable[..., object]) -> None:
        super().__init__(minimumContentsLength=6, maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.values: list[object] = []
        self._titles: list[str] = []
        self.activated.connect(lambda index: chosen(self.values[index]))

    def offer(self, options: Iterable[tuple[object, str]], current: object) -> None:
        """List `options`, each a value and its title, with `current` showing."""
        options = list(options)
        values, titles = [value for value, _ in options], [title for _, title in options]
        with QSignalBlocker(self):
            if (values, titles) != (self.values, self._titles):
                self.values, self._titles = values, titles
                self.clear()
                self.addItems(titles)
            self.setCurrentIndex(values.index(current) if current in values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 28)
        super().showPopup()


class LogSlider(QSlider):
    """Calls `moved(number)` as the user drags between `limits`, in equal ratios."""

    def __init__(
        self, name: str, limits: tuple[float, float], moved: Callable[[float], object]
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(_SLIDER_STEPS)
        self.setAccessibleName(name)
        self._low, self._ratio = limits[0], limits[1] / limits[0]
        self.valueChanged.connect(
            lambda step: moved(round(self._low * self._ratio ** (step / _SLIDER_STEPS), 3))
        )

    def show_number(self, number: float) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(round(_SLIDER_STEPS * math.log(number / self._low, self._ratio)))


def tool_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setIconSize(QSize(18, 18))
    made.setDefaultAction(action)
    return made


def icon_button(icon_name: str, tip: str, menu: QMenu | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.setIconSize(QSize(18, 18))
    if menu:
        made.setMenu(menu)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


def popover(parent: QWidget, content: QWidget) -> QMenu:
    """A menu that is nothing but `content`."""
    menu = QMenu(parent)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(content)
    menu.addAction(holder)
    return menu


def row(*items: Item, spacing: int = 6, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = 6, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, spacing, margins)


def _fill(
    layout: QBoxLayout, items: tuple[Item, ...], spacing: int, margins: tuple[int, int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def boxed(layout: QLayout, name: str = "") -> QFrame:
    """`layout` as a widget, which the style sheet knows by `name`."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def set_style_property(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects by."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    return made


def rule() -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line
