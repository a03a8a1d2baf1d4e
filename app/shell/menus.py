"""Every action, with its menu entry and shortcut, and the tool bar that repeats the main ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QSizePolicy, QToolButton, QWidget

from danet.runtime.resources import SAMPLE_ROOM

from ..panels.orientation import OrientationDialog
from ..panels.tabs import AnalysisTabs
from ..panels.view_settings import ClipBoxControls, PointSizeControls
from ..services.preferences import recent_paths, settings
from ..services.studio import Studio
from ..state.checkpoints import imported_source
from ..state.fields import field_keys, kind_of
from ..state.snapshot import POINT_SIZES, State
from ..widgets.parts import icon_button, literal, popover
from ..widgets.style import icon
from .actions import Actions, always
from .files import Files
from .teach_menu import TeachMenu

_Key, _Role = QKeySequence.StandardKey, QAction.MenuRole
_TOOLS = {
    "orbit": ("Turn and Inspect", "cursor-default-outline", "V"),
    "box": ("Box Select", "selection-drag", "B"),
    "lasso": ("Lasso Select", "lasso", "L"),
    "measure": ("Measure", "ruler", "M"),
}
_TEACHING_TOOLS = {  # these have their buttons in the Teach tab
    "brush": ("Brush", "brush", "R"),
    "object": ("Grow over Object", "auto-fix", "G"),
    "plane": ("Grow over Plane", "vector-square", "P"),
}
_VIEWS = {
    "home": ("Whole Room", "home-outline", "H"),
    "top": ("Top", "", "T"),
    "front": ("Front", "", "F"),
    "side": ("Side", "", "S"),
}
_LAYOUTS = {
    1: ("One Pane", "rectangle-outline"),
    2: ("Two Panes", "view-agenda-outline"),
    4: ("Four Panes", "view-grid-outline"),
}


class Menus(QObject):
    segmenting = Signal()
    view_export_asked = Signal()
    sidebar_toggled = Signal()

    def __init__(
        self, window: QMainWindow, studio: Studio, files: Files, tabs: AnalysisTabs
    ) -> None:
        super().__init__(window)
        self._window, self._studio, self._files, self._tabs = window, studio, files, tabs
        self._actions = Actions(studio, self)
        self.actions, self.toolbar = self._actions.by_title, self._actions.toolbar
        bar = window.menuBar()
        self._add_file(bar.addMenu("&File"))
        self._add_edit(bar.addMenu("&Edit"))
        self._add_view(bar.addMenu("&View"))
        self._add_segment(bar.addMenu("&Segment"))
        self.teach = TeachMenu(studio, tabs, bar.addMenu("&Teach"), self._actions)
        tabs.teach.lay_out(self.actions)
        self._add_window(bar.addMenu("&Window"))
        about = self._actions.add(
            bar.addMenu("&Help"), "About DANet Studio", self._about, "", always
        )
        about.setMenuRole(_Role.AboutRole)
        self._actions.refresh()

    def _add_file(self, menu: QMenu) -> None:
        files, tabs, add = self._files, self._tabs, partial(self._actions.add, menu)
        opening = add("Open…", files.ask_for_scan, _Key.Open, always, tool="folder-open-outline")
        _show_title(self.toolbar.widgetForAction(opening))
        add("Open Folder…", files.ask_for_folder, "Ctrl+Shift+O", always)
        self.recent = menu.addMenu("Open Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add("Open Simulated Room", lambda: files.open(SAMPLE_ROOM), needs=always)
        menu.addAction(tabs.checkpoints.import_action)
        menu.addActions([tabs.rooms.previous_action, tabs.rooms.next_action])
        menu.addSeparator()
        add("Save Workspace", files.save_workspace, _Key.Save, tool="content-save-outline")
        add("Save Workspace As…", files.save_workspace_as, "Ctrl+Shift+S")
        menu.addSeparator()
        add("Export Scan…", files.export_scan, "Ctrl+E", tool="export-variant")
        add("Export as Corrected…", files.export_corrected, needs=_has_corrected_result)
        add("Export Selection…", files.export_selection, needs=lambda s: s.selection)
        add("Export Visible Classes…", files.export_shown_classes, needs=lambda s: s.hidden_classes)
        add("Export View…", self.view_export_asked.emit, "Ctrl+Shift+E", tool="camera-outline")
        panels = (tabs.charts, tabs.comparison, tabs.density_test, tabs.rooms)
        menu.addActions([panel.export_action for panel in panels])
        menu.addSeparator()
        add("Quit", self._window.close, "Ctrl+Q", always).setMenuRole(_Role.QuitRole)
        self.toolbar.addSeparator()

    def _add_edit(self, menu: QMenu) -> None:
        studio, editor, add = self._studio, self._studio.editor, partial(self._actions.add, menu)
        add("Undo", editor.undo, _Key.Undo, lambda _: editor.undoable, picture="undo")
        redo = add("Redo", editor.redo, _Key.Redo, lambda _: editor.redoable, picture="redo")
        redo.setShortcuts(_Key.Redo)
        menu.addSeparator()
        for tool, (title, picture, key) in (_TOOLS | _TEACHING_TOOLS).items():
            choose, is_chosen = partial(studio.update, tool=tool), partial(_has_tool, tool)
            action = add(title, choose, key, checked=is_chosen, picture=picture)
            if tool in _TOOLS:
                self.toolbar.addAction(action)
        menu.addSeparator()
        add("Invert Selection", self._invert, "Ctrl+I", lambda state: state.selection)
        deselect = partial(studio.update, selection=None, picked=None, measured=(), paint=None)
        add("Select Nothing", deselect, "Esc")
        show_all = partial(studio.update, hidden_classes=frozenset())
        add("Show All Classes", show_all, "A", lambda state: state.hidden_classes)
        self.toolbar.addSeparator()

    def _add_view(self, menu: QMenu) -> None:
        window, studio, toolbar = self._window, self._studio, self.toolbar
        add, add_switch = partial(self._actions.add, menu), partial(self._actions.add_switch, menu)
        self.fields = menu.addMenu("Colour By")
        self.fields.aboutToShow.connect(self._list_fields)
        menu.addSeparator()
        for view, (title, picture, key) in _VIEWS.items():
            add(title, partial(studio.look_from, view), key, tool=picture)
        add("Orthographic", self._flip_projection, "O", checked=_is_flat, tool="cube-outline")
        add("Zoom In", partial(self._zoom, 1.4), _Key.ZoomIn)
        add("Zoom Out", partial(self._zoom, 1 / 1.4), _Key.ZoomOut)
        menu.addSeparator()
        toolbar.addSeparator()
        _show_title(
            toolbar.widgetForAction(add_switch("Cutaway", "cutaway", "C", tool="home-roof"))
        )
        self.clip_box = ClipBoxControls(studio)
        clip = icon_button("crop", "Clip box", popover(window, self.clip_box))
        clip.setText("Clip")
        _show_title(clip)
        toolbar.addWidget(clip)
        add("Clip Box…", clip.showMenu, "X")
        add_switch("Eye-Dome Lighting", "eye_dome", "E", tool="circle-half-full")
        sizes = popover(window, PointSizeControls(studio))
        toolbar.addWidget(icon_button("scatter-plot", "Point size", sizes))
        self._actions.add_steps(menu, "Points", "point_size", POINT_SIZES, "][")
        menu.addSeparator()
        themes = menu.addMenu("Theme")
        for name in ("system", "light", "dark"):
            choose, is_chosen = partial(studio.update, theme_choice=name), partial(_has_theme, name)
            self._actions.add(themes, name.title(), choose, needs=always, checked=is_chosen)
        toolbar.addSeparator()

    def _add_segment(self, menu: QMenu) -> None:
        window, jobs, add = self._window, self._studio.jobs, partial(self._actions.add, menu)
        add("Segment", self._segment, "Ctrl+R", lambda s: s.room and not jobs.running("segment"))
        self._studio.watch(self._name_segment, "room", "compared")
        add("Cancel", self._studio.cancel_job, "Ctrl+.", lambda _: jobs.shown)
        menu.addSeparator()
        thorough = self._actions.add_switch(menu, "Thorough", "thorough")
        thorough.setToolTip("Votes over eight turned and mirrored passes")
        self.devices = menu.addMenu("Device")
        self.devices.setToolTipsVisible(True)
        self.devices.aboutToShow.connect(self._list_devices)
        add("Adjust Orientation…", self._adjust_orientation, picture="axis-arrow")
        menu.addSeparator()
        menu.addAction(self._tabs.checkpoints.add_action)
        self.options = QMenu(window, toolTipsVisible=True)
        self.options.addActions([thorough, self.devices.menuAction()])

    def _add_window(self, menu: QMenu) -> None:
        add = partial(self._actions.add, menu)
        for count, (title, picture) in _LAYOUTS.items():
            lay_out = partial(self._studio.set_pane_count, count)
            add(title, lay_out, f"Ctrl+{count}", checked=partial(_has_panes, count), tool=picture)
        self.actions["Two Panes"].setIcon(icon(_LAYOUTS[2][1], rotated=90))
        menu.addSeparator()
        for page, tab in self._tabs.buttons.items():
            add(tab.text(), partial(self._tabs.reveal, page))
        menu.addSeparator()
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(gap)
        add("Sidebar", self.sidebar_toggled.emit, "Ctrl+[", tool="dock-left")
        add(
            "Analysis Panel",
            lambda: self._tabs.setVisible(self._tabs.isHidden()),
            "Ctrl+]",
            tool="dock-right",
        )

    def _name_segment(self) -> None:
        state = self._studio.state
        self.actions["Segment"].setText(state.run_verb + " Anyway" * _is_doubted(state))

    def _segment(self) -> None:
        state = self._studio.state
        self.segmenting.emit()
        self._studio.update(even_if_no_room=_is_doubted(state))
        if all(imported_source(name) and name in state.results for name in state.compared):
            self._studio.compare([state.checkpoints[0], *state.compared])  # nothing else would run
        else:
            self._studio.segment()

    def _adjust_orientation(self) -> None:
        dialog = OrientationDialog(self._studio, self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _invert(self) -> None:
        if selection := self._studio.state.selection:
            self._studio.select(~selection.mask, f"all but {selection.description}")

    def _flip_projection(self) -> None:
        camera = self._studio.state.camera
        self._studio.update(camera=replace(camera, orthographic=not camera.orthographic))

    def _zoom(self, factor: float) -> None:
        self._studio.update(camera=self._studio.state.camera.zoomed(factor, 1, 1, (2, 2)))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_paths():
            self.recent.addAction(literal(str(path)), partial(self._files.open, path))
        self.recent.addSeparator()
        clear = self.recent.addAction("Clear List", lambda: settings().remove("recent"))
        clear.setEnabled(bool(recent_paths()))

    def _list_fields(self) -> None:
        state = self._studio.state
        self.fields.clear()
        for key in field_keys(state):
            kind = kind_of(key)
            choose = partial(self._studio.set_pane, field=key)
            action = _add_option(self.fields, kind.title, choose, key == state.pane.field)
            action.setEnabled(not kind.missing(state, state.pane.checkpoint))

    def _list_devices(self) -> None:
        self.devices.clear()
        for device, fault in {"auto": None, **self._studio.state.gpus, "cpu": None}.items():
            title = "Automatic" if device == "auto" else device.upper()
            title += " (cannot be used)" if fault else ""
            choose = partial(self._studio.update, device=device)
            action = _add_option(self.devices, title, choose, device == self._studio.state.device)
            action.setToolTip(fault or "")

    def _about(self) -> None:
        QMessageBox.about(
            self._window,
            "About DANet Studio",
            f"DANet Studio {version('danet-studio')}\n\n"
            "Segments scanned rooms with an independent implementation of DANet "
            "(He et al., arXiv 2303.04473). Each checkpoint’s card states its terms.",
        )


def _has_corrected_result(state: State) -> bool:
    return state.result is not None and not state.corrections.is_empty


def _is_doubted(state: State) -> bool:
    return bool(state.room and state.room.orientation.doubt and not state.of_shapes)


def _has_theme(name: str, state: State) -> bool:
    return state.theme_choice == name


def _has_tool(tool: str, state: State) -> bool:
    return state.tool == tool


def _has_panes(count: int, state: State) -> bool:
    return len(state.panes) == count


def _is_flat(state: State) -> bool:
    return state.camera.orthographic


def _add_option(menu: QMenu, title: str, choose: Callable[[], object], chosen: bool) -> QAction:
    action = menu.addAction(literal(title), choose)
    action.setCheckable(True)
    action.setChecked(chosen)
    return action


def _show_title(button: QWidget) -> None:
    assert isinstance(button, QToolButton)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
