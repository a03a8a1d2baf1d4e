"""Sets a Studio up as `danet render` asks, and saves one picture of it. Needs no display."""

import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QGuiApplication

from danet.cli.checks import check_room
from danet.cli.terminal import terms_line
from danet.errors import DanetError, FileError
from danet.models.card import read_card
from danet.progress import Progress, part

from ..charts.catalogue import chart_kind, make_chart
from ..charts.style import ChartStyle
from ..services.running import run_checkpoints
from ..services.studio import Studio
from ..services.workspace import SUFFIX, load_workspace
from ..state.checkpoints import check_usable, checkpoint_title, classifies, shipped
from ..state.fields import field_keys, kind_of
from ..state.look import class_names
from ..state.snapshot import MAX_PANES, Pane
from ..state.theme import DARK, LIGHT
from ..state.upright import Overrides, UprightScan

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
_PANE_SIZES = {1: (720, 560), 2: (480, 420), 3: (480, 380), 4: (480, 380)}  # by count


class Figure:
    def __init__(self, output: Path, chart: str | None, dark: bool) -> None:
        if not chart and output.suffix.lower() not in _PICTURE_SUFFIXES:
            raise FileError(output, "a view is saved as .png or .jpg")
        platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
        self._application = QGuiApplication.instance() or QGuiApplication(["danet", *platform])
        self._output, self._chart = output, chart
        self._from_workspace = False
        self._segmented: list[str] = []
        self.studio = Studio(shipped())
        self.studio.update(theme=DARK if dark else LIGHT)

    def open(self, source: Path, overrides: Overrides, progress: Progress) -> list[str]:
        """Returns what the user should know of the reading."""
        progress = part(progress, 0, 0.3)
        self._from_workspace = source.suffix.lower() == SUFFIX
        if not self._from_workspace:
            room = UprightScan.read(source, overrides, progress)
            self.studio.show_room(room)
            self.studio.set_pane(field="prediction")
            return list(room.scan.notes)
        if overrides != Overrides():
            raise DanetError("A workspace keeps its own orientation; change it in the window.")
        found = load_workspace(source, self.studio.state.checkpoints, progress)
        self.studio.show_room(found.room, **found.settings)
        self._segmented = found.segmented
        return [*found.room.scan.notes, *found.warnings]

    def arrange(self, fields: list[str], checkpoints: list[str]) -> None:
        """One pane for each field and checkpoint; a field that needs no network gets only one."""
        state = self.studio.state
        known = {key.removeprefix("file:").casefold(): key for key in reversed(field_keys(state))}
        known |= {key.casefold(): key for key in field_keys(state)}
        for name in fields:
            if name.casefold() not in known:
                raise DanetError(
                    f"There is no field {name!r}. Choose from {', '.join(field_keys(state))}."
                )
        for checkpoint in checkpoints:
            check_usable(checkpoint)
        if not fields and not checkpoints:
            return
        keys = [known[name.casefold()] for name in fields] or [state.pane.field]
        checkpoints = checkpoints or [state.pane.checkpoint]
        panes = tuple(
            Pane(key, checkpoint)
            for key in keys
            for checkpoint in (checkpoints if _needs_network(key) else checkpoints[:1])
        )
        if len(panes) > MAX_PANES:
            raise DanetError(f"That makes {len(panes)} panes, and a picture holds {MAX_PANES}.")
        self.studio.update(panes=panes, active_pane=0)
        if fields:
            self.studio.update(chart_field=keys[0])

    def segment(self, progress: Progress) -> list[str]:
        """Run the checkpoints that the picture needs. Returns a line with the terms of each."""
        state = self.studio.state
        room = state.opened
        unlabelled = state.truth is None and state.hidden_classes
        needed = [p.checkpoint for p in state.panes if _needs_network(p.field) or unlabelled]
        if self._chart and not (kind := chart_kind(self._chart)).of_a_field:
            needed = list(state.compared) if kind.needs_result else []
        names = list(dict.fromkeys((*needed, *self._segmented)))
        if not all(map(classifies, names)):
            check_room(room.orientation, state.even_if_no_room)
        room, results, classified = run_checkpoints(state, names, part(progress, 0.3, 0.9))
        self.studio.update(room=room, results=results, classified=classified)
        return [terms_line(checkpoint_title(name), read_card(name).terms) for name in names]

    def check_network_has(self, level: int | None, stage: int | None, channel: int | None) -> None:
        """The window falls back on what a network does have; a script must be told."""
        state = self.studio.state
        for result in state.results.values():
            if level is not None:
                result.network_density(level)
            if result.has_attention and (stage, channel) != (None, None):
                result.local_attention(state.stage, channel)

    def hide(self, names: list[str]) -> None:
        for pane in self.studio.state.panes:
            self.studio.field(pane.field, pane.checkpoint)  # which starts the job for a slow one
        while not self.studio.jobs.idle:
            QGuiApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        looks = [self.studio.fields.look(pane) for pane in self.studio.state.panes]
        known = {
            n.casefold(): n for look in looks for f in look.hiding.fields for n in class_names(f)
        }
        for name in names:
            if name.casefold() not in known:
                choice = ", ".join(known.values()) or "none without a prediction or true labels"
                raise DanetError(f"There is no class {name!r} to hide. The classes are {choice}.")
        if names:
            self.studio.update(hidden_classes=frozenset(known[name.casefold()] for name in names))

    def aim(self, view: str | None, orthographic: bool | None) -> None:
        state = self.studio.state
        camera = state.camera
        if orthographic is not None:
            camera = replace(camera, orthographic=orthographic)
        self.studio.update(camera=camera)
        if view or not self._from_workspace:
            width, height = _PANE_SIZES[len(state.panes)]
            self.studio.set_pane_aspect(width / height)
            self.studio.look_from(view or "home")

    def save(self, width: int) -> None:
        state = self.studio.state
        if self._chart:
            style = ChartStyle.of(DARK) if state.theme is DARK else ChartStyle()
            mask = state.selection.mask if state.selection else None
            make_chart(self._chart, state).save(self._output, mask, style)
            return
        import pyvista

        from ..views.picture import draw_picture, looks_to_print, save_picture
        from ..views.tiles import Tiler

        def plotter(side: int) -> pyvista.Plotter:
            pyvista.vtk_verbosity("error")  # It warns that there is no display, then does without.
            made = pyvista.Plotter(off_screen=True, window_size=[side, side], lighting="none")
            made.disable_anti_aliasing()
            made.show(auto_close=False)
            return made

        looks, size = looks_to_print(self.studio, state.theme), _PANE_SIZES[len(state.panes)]
        save_picture(draw_picture(state, looks, size, width, Tiler(plotter)), self._output)


def _needs_network(key: str) -> bool:
    return "checkpoint" in kind_of(key).uses
