"""The Teach menu: labelling by keys, the classes, and the way to fine-tuning."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from danet.editing.vocabulary import NO_CLASSES

from ..panels.class_dialog import ClassDialog
from ..panels.class_list_dialog import ask_for_class_list
from ..panels.correcting import CLASS_KEYS
from ..panels.tabs import AnalysisTabs
from ..services.editor import palette
from ..services.growing import DoubtTour
from ..services.studio import Studio
from ..state.fields import has_confidence
from ..state.snapshot import BRUSH_SIZES, State
from ..widgets.parts import literal
from ..widgets.table_view import swatch
from .actions import Actions


class TeachMenu(QObject):
    def __init__(self, studio: Studio, tabs: AnalysisTabs, menu: QMenu, actions: Actions) -> None:
        super().__init__(menu)
        self._studio, self._tabs, self._teach = studio, tabs, tabs.teach
        self._listed, self._tour = NO_CLASSES, DoubtTour(studio)
        editor, add = studio.editor, partial(actions.add, menu)
        self.classes = menu.addMenu("Label As")
        add("Keep as Shown", editor.confirm_selection, "K", lambda state: state.selection)
        add("Erase Corrections", editor.erase_selection, "Del", lambda state: state.selection)
        add(
            "Next Doubtful Region",
            self._next_region,
            "N",
            lambda state: not has_confidence(state, state.pane.checkpoint),
        )
        menu.addSeparator()
        actions.add_steps(menu, "Brush", "brush", BRUSH_SIZES, ".,")
        actions.add_switch(menu, "Colour Under Labels", "underlay", "U", _has_colors)
        menu.addSeparator()
        add("New Class…", lambda: self._ask_about(None))
        add(
            "Rename or Recolour Class…",
            lambda: self._ask_about(studio.state.paint),
            needs=lambda state: state.paint,
        )
        add("Class List…", lambda: ask_for_class_list(studio, tabs.window()), needs=_has_a_file)
        menu.addSeparator()
        add("Fine-tune…", lambda: self._show(self._teach.fine_tuning))
        studio.watch(self._list_classes, "room", "pane", "results", "vocabulary")
        self._teach.fine_tuning.needs_saving.connect(lambda: self._show(self._teach.fine_tuning))
        self._teach.fine_tuning.finished.connect(lambda: tabs.reveal(tabs.comparison))

    def _list_classes(self) -> None:
        state = self._studio.state
        self._studio.editor.drop_lost_paint()
        if state.room is None or (classes := palette(state)) == self._listed:
            return
        self._listed = classes
        for action in self.classes.actions():
            self.classes.removeAction(action)
            action.deleteLater()  # one of them may be what is running
        for name, color, key in zip_longest(
            classes.names, classes.colors, CLASS_KEYS[: len(classes)]
        ):
            action = self.classes.addAction(swatch(color), literal(name))
            action.setShortcut(QKeySequence(key or ""))
            action.setAutoRepeat(False)
            action.triggered.connect(lambda _=False, name=name: self._choose(name))

    def _choose(self, name: str) -> None:
        self._show(self._teach.correcting)
        self._studio.editor.choose(name)

    def _next_region(self) -> None:
        self._show(self._teach.correcting)
        self._studio.editor.reveal()
        self._tour.step()

    def _ask_about(self, name: str | None) -> None:
        self._show(self._teach.correcting)
        dialog = ClassDialog(self._studio, self._tabs.window(), name)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _show(self, page: QWidget) -> None:
        self._teach.turn_to(page)
        self._tabs.bring_up(self._teach)
        if page is self._teach.fine_tuning:
            self._tabs.show()


def _has_a_file(state: State) -> bool:
    return state.room is not None and state.room.scan.path is not None


def _has_colors(state: State) -> bool:
    return state.room is not None and state.room.scan.colors is not None
