"""Saves one picture of a scan or a workspace, as `danet render` asks. Needs no display."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QGuiApplication

from danet.cli.checks import check_room
from danet.cli.terminal import terms_line
from danet.data.scan import Scan
from danet.errors import DanetError, FileError, NotARoomError
from danet.io import Labelling
from danet.io.targets import check_target
from danet.progress import Progress, part

from ..charts.catalogue import chart_kind, make_chart
from ..charts.style import ChartStyle
from ..services.running import run_models
from ..services.studio import Studio
from ..services.workspace import SUFFIX, load_workspace
from ..state.checkpoints import card_of, checkpoint_title, shipped
from ..state.look import class_names
from ..state.theme import DARK, LIGHT
from ..state.upright import Overrides
from .figure_options import FigureOptions
from .staging import arrange, labelling_of, needs_model, overrides_of, stand_upright

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
_PANE_SIZES = {1: (720, 560), 2: (480, 420), 3: (480, 380), 4: (480, 380)}  # by count


def save_figure(
    source: Scan | Path, output: Path, options: FigureOptions, progress: Progress
) -> tuple[list[str], list[str]]:
    """Returns what the user should know of the reading, and the terms of each checkpoint."""
    if not options.chart and output.suffix.lower() not in _PICTURE_SUFFIXES:
        raise FileError(output, "a view is saved as .png or .jpg")
    if QGuiApplication.instance() is None:
        QGuiApplication(["danet", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    studio, reading = Studio(shipped()), part(progress, 0, 0.3)
    studio.update(theme=DARK if options.dark else LIGHT)
    if isinstance(source, Path) and source.suffix.lower() == SUFFIX:
        if (overrides_of(options), labelling_of(options)) != (Overrides(), Labelling()):
            raise DanetError(
                "A workspace keeps its own orientation and class list; change them in the window."
            )
        found = load_workspace(source, studio.state.checkpoints, reading)
        studio.show_room(found.room, **found.settings)
        segmented, warnings, view = found.segmented, found.warnings, options.view
    else:
        studio.show_room(stand_upright(source, options, reading), labelling=labelling_of(options))
        studio.set_pane(field="prediction")
        segmented, warnings, view = [], [], options.view or "home"
    arrange(studio, options)
    check_target(
        output, "table" if output.suffix.lower() == ".csv" else "picture", studio.state.scan_paths
    )
    ran = _run(studio, options, segmented, part(progress, 0.3, 0.9))
    _hide(studio, options.hide)
    size = _PANE_SIZES[len(studio.state.panes)]
    if view:
        studio.set_pane_aspect(size[0] / size[1])
        studio.look_from(view)
    state = studio.state
    if options.chart:
        style = ChartStyle.of(DARK) if options.dark else ChartStyle()
        mask = state.selection.mask if state.selection else None
        make_chart(options.chart, state).save(output, mask, style)
    else:
        _save_view(studio, size, options.width, output)
    terms = [terms_line(checkpoint_title(key), card.terms) for key in ran if (card := card_of(key))]
    return [*state.opened.scan.notes, *warnings], terms


def _run(studio: Studio, options: FigureOptions, also: list[str], progress: Progress) -> list[str]:
    """Run the models that the picture needs, and return their keys."""
    state = studio.state
    unlabelled = state.truth is None and state.hidden_classes
    needed = [pane.checkpoint for pane in state.panes if needs_model(pane.field) or unlabelled]
    if options.chart and not (kind := chart_kind(options.chart)).of_a_field:
        needed = list(state.compared) if kind.needs_result else []
    keys = list(dict.fromkeys((*needed, *also)))
    room, results, faults = run_models(state, keys, progress)
    if faults:
        if isinstance(faults[0], NotARoomError):
            check_room(room.orientation, state.even_if_no_room)  # which names the flag
        raise faults[0]
    studio.update(room=room, results=results)
    # The window falls back on what a network does have; a script must be told.
    for result in results.values():
        if result.trace and options.level is not None:
            result.network_density(options.level)
        if result.has_attention and (options.stage, options.channel) != (None, None):
            result.local_attention(state.stage, options.channel)
    return keys


def _hide(studio: Studio, names: tuple[str, ...]) -> None:
    for pane in studio.state.panes:
        studio.field(pane.field, pane.checkpoint)  # which starts the job for a slow one
    while not studio.jobs.idle:
        QGuiApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    looks = map(studio.fields.look, studio.state.panes)
    known = {n.casefold(): n for look in looks for f in look.hiding.fields for n in class_names(f)}
    for name in names:
        if name.casefold() not in known:
            choice = ", ".join(known.values()) or "none without a prediction or true labels"
            raise DanetError(f"There is no class {name!r} to hide. The classes are {choice}.")
    if names:
        studio.update(hidden_classes=frozenset(known[name.casefold()] for name in names))


def _save_view(studio: Studio, size: tuple[int, int], width: int, output: Path) -> None:
    import pyvista

    from ..views.picture import draw_picture, looks_to_print, save_picture
    from ..views.tiles import Tiler

    def plotter(side: int) -> pyvista.Plotter:
        pyvista.vtk_verbosity("error")  # It warns that there is no display, then does without.
        made = pyvista.Plotter(off_screen=True, window_size=[side, side], lighting="none")
        made.disable_anti_aliasing()
        made.show(auto_close=False)
        return made

    looks = looks_to_print(studio, studio.state.theme)
    picture = draw_picture(studio.state, looks, size, width, Tiler(plotter))
    save_picture(picture, output, studio.state.scan_paths)
