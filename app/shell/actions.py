"""Actions that are enabled and ticked as the state says."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from ..services.studio import Studio
from ..state.snapshot import State
from ..widgets.style import icon

Condition = Callable[[State], object]


def has_room(state: State) -> bool:
    return state.room is not None


def always(state: State) -> bool:
    return True


class Actions(QObject):
    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self._studio = studio
        self.by_title: dict[str, QAction] = {}
        self._rules: list[tuple[QAction, Condition, Condition | None]] = []
        self.toolbar = QToolBar("Tools", movable=False, iconSize=QSize(19, 19))
        self.toolbar.toggleViewAction().setVisible(False)
        studio.changed.connect(self.refresh)
        studio.jobs.changed.connect(self.refresh)

    def refresh(self) -> None:
        state = self._studio.state
        for action, needs, checked in self._rules:
            action.setEnabled(bool(needs(state)))
            if checked:
                action.setChecked(bool(checked(state)))

    def add(
        self,
        menu: QMenu,
        title: str,
        run: Callable[[], object],
        keys: str | QKeySequence.StandardKey = "",
        needs: Condition = has_room,
        *,
        checked: Condition | None = None,
        picture: str = "",
        tool: str | None = None,
    ) -> QAction:
        """`picture` names an icon. `tool` does too, or is empty, and puts it on the tool bar."""
        action = self.by_title[title] = QAction(title, self, checkable=checked is not None)
        action.triggered.connect(lambda: run())
        action.triggered.connect(self.refresh)  # a click on what is on must leave it ticked
        action.setShortcut(QKeySequence(keys))
        if keys:
            shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{title.rstrip('…')} ({shortcut})")
        if name := picture or tool:
            action.setIcon(icon(name))
        menu.addAction(action)
        if tool is not None:
            self.toolbar.addAction(action)
        self._rules.append((action, needs, checked))
        return action

    def add_switch(
        self,
        menu: QMenu,
        title: str,
        setting: str,
        keys: str = "",
        needs: Condition = has_room,
        tool: str | None = None,
    ) -> QAction:
        """One that flips an attribute of the state."""
        is_on = attrgetter(setting)

        def flip() -> None:
            self._studio.update(**{setting: not is_on(self._studio.state)})

        return self.add(menu, title, flip, keys, needs, checked=is_on, tool=tool)

    def add_steps(
        self, menu: QMenu, what: str, setting: str, limits: tuple[float, float], keys: str
    ) -> None:
        """Two that make a number of the state larger and smaller."""

        def scale(factor: float) -> None:
            size = getattr(self._studio.state, setting) * factor
            self._studio.update(**{setting: min(max(size, limits[0]), limits[1])})

        self.add(menu, f"Larger {what}", partial(scale, 1.25), keys[0])
        self.add(menu, f"Smaller {what}", partial(scale, 0.8), keys[1])
