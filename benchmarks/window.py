"""How quickly the window starts and answers. Needs a display; Xvfb will do.

python benchmarks/window.py [SCAN]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1]))

from app.shell.application import open_window
from app.shell.window import MainWindow
from app.state.upright import UprightScan
from app.widgets.deferred import is_drawing
from benchmarks.timing import run_process
from danet.runtime.resources import SAMPLE_ROOM

Figures = dict[str, float]
_LEFT = Qt.MouseButton.LeftButton
_START = """
import os, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from app.shell.application import open_window
window = open_window()
QTimer.singleShot(0, lambda: (print(time.time(), flush=True), os._exit(0)))
QApplication.exec()
"""
_FIRST_USE = """
import json, pathlib, sys
from benchmarks import window
print(json.dumps(window._first_use(pathlib.Path(sys.argv[1]))))
"""


def start_up(repeats: int = 3) -> Figures:
    """From starting Python to a painted window whose event loop runs."""
    seconds = []
    for _ in range(repeats):
        began = time.time()
        ready = subprocess.check_output([sys.executable, "-c", _START], cwd=sys.path[0])
        seconds.append(float(ready) - began)
    return {"start_up_s": median(seconds)}


def stalls(window: MainWindow, scan: Path) -> Figures:
    """On a new window: the event loop's longest pause from a click to the finished picture."""
    figures = {"stall_loading_libraries_ms": _longest_pause(window, lambda: None)}
    began = time.perf_counter()
    figures["stall_opening_ms"] = _longest_pause(window, lambda: window.files.open(scan))
    figures["open_to_full_picture_s"] = time.perf_counter() - began
    began = time.perf_counter()
    figures["stall_segmenting_ms"] = _longest_pause(window, window.segment_panel.button.click)
    return figures | {"segment_to_picture_s": time.perf_counter() - began}


def further_stalls(window: MainWindow) -> Figures:
    """The same for the other jobs, on a segmented room."""
    studio, tabs = window.studio, window.tabs

    def compare() -> None:
        window.tabs.reveal(tabs.comparison)
        studio.compare(["s3dis", "simulated"])

    def test_density() -> None:
        window.tabs.reveal(tabs.density_test)
        tabs.density_test.run_button.click()

    clicks = {
        "density": lambda: studio.set_pane(field="density"),
        "comparing": compare,
        "four_panes": lambda: studio.set_pane_count(4),
        "two_panes": lambda: studio.set_pane_count(2),
        "density_test": test_density,
        "export_scan": window.files.export_scan,
        "export_view": window.export_view,
    }
    figures = {f"stall_{job}_ms": _longest_pause(window, click) for job, click in clicks.items()}
    studio.set_pane_count(1)
    window.tabs.reveal(tabs.charts)
    return figures


def editing_stalls(window: MainWindow) -> Figures:
    """The same for what passes over every point of a segmented room."""
    studio, overlay = window.studio, window.grid.panes[0].overlay

    def box() -> None:
        studio.update(tool="box")
        QTest.mousePress(overlay, _LEFT, pos=QPoint(150, 150))
        QTest.mouseMove(overlay, QPoint(500, 450))
        QTest.mouseRelease(overlay, _LEFT, pos=QPoint(500, 450))
        studio.update(tool="orbit")

    clicks = {
        "field": lambda: studio.set_pane(field="attention"),
        "hiding": lambda: studio.update(hidden_classes=frozenset(["wall"])),
        "selecting": box,
        "labelling": lambda: studio.editor.choose("chair"),
        "undoing": studio.editor.undo,
        "picking": partial(QTest.mouseClick, overlay, _LEFT),
    }
    figures = {f"stall_{job}_ms": _longest_pause(window, click) for job, click in clicks.items()}
    studio.update(hidden_classes=frozenset(), picked=None)
    return figures


def first_use(scan: Path) -> Figures:
    """With no kernel compiled yet: open at once, Segment when it shows, then fine-tune a little."""
    with tempfile.TemporaryDirectory() as empty:
        command = sys.executable, "-c", _FIRST_USE, scan.resolve()
        return json.loads(run_process(*command, NUMBA_CACHE_DIR=empty)[2])


def _first_use(scan: Path) -> Figures:
    with _window() as window:
        began, studio, panel = time.perf_counter(), window.studio, window.tabs.teach.fine_tuning

        def shows() -> bool:
            return window.sidebar.isVisible() and window.grid.settled

        figures = {
            "stall_first_opening_ms": _longest_pause(
                window, lambda: window.files.open(scan), shows
            ),
            "stall_first_segment_ms": _longest_pause(window, window.segment_panel.button.click),
            "first_window_to_classes_s": time.perf_counter() - began,
        }
        studio.select(studio.state.result.confidence > 0.9)
        studio.editor.confirm_selection()
        window.menus.actions["Fine-tune…"].trigger()
        _settle(window)
        stop = QTimer(interval=100)
        stop.timeout.connect(lambda: len(panel.watch.history) > 4 and panel.stop_button.click())
        stop.start()
        return figures | {"stall_first_fine_tuning_ms": _longest_pause(window, panel.start)}


def updates(window: MainWindow) -> Figures:
    """On a segmented room, the slowest of each kind of update, until every pane shows it."""
    studio = window.studio

    def timed(change: Callable[[], object]) -> float:
        _settle(window)
        began = time.perf_counter()
        change()
        _wait_until(studio.field)
        window.tabs.charts.view.finished_chart()
        _draw(window)
        return 1000 * (time.perf_counter() - began)

    fields = ("rgb", "height", "confidence", "attention", "network_density", "prediction")
    figures = {"field_ms": max(timed(partial(studio.set_pane, field=key)) for key in fields)}
    legend = window.legend.list
    rows = [legend.visualItemRect(legend.item(row)).center() for row in (2, 3, 2, 3)]
    figures["hide_class_ms"] = max(
        timed(partial(QTest.mouseClick, legend.viewport(), _LEFT, pos=at)) for at in rows
    )
    studio.set_pane(field="density")
    studio.update(chart="histogram")
    widths = [
        width * (1 + len(window.grid.panes) / 100) for width in (0.02, 0.05, 0.15, 0.3)
    ]  # uncached
    figures["bandwidth_ms"] = max(timed(partial(studio.update, bandwidth=to)) for to in widths)
    canvas = window.tabs.charts.view.canvas
    assert canvas

    def brush(length: int) -> None:
        before, start = studio.state.selection, canvas.rect().center()
        QTest.mousePress(canvas, _LEFT, pos=start)
        QTest.mouseMove(canvas, start + QPoint(length, 0))
        QTest.mouseRelease(canvas, _LEFT, pos=start + QPoint(length, 0))
        assert studio.state.selection not in (None, before)

    figures["brush_ms"] = max(timed(partial(brush, length)) for length in (20, 40, 60, 80))
    studio.select(None)
    studio.update(chart="shares")
    return figures


def orbit(window: MainWindow, points: int = 5_000_000) -> Figures:
    """Drag a full turn around the open room, blown up to `points` by jittered copies."""
    room = window.studio.state.opened
    rng = np.random.default_rng(0)
    scan = room.scan.subset(np.sort(rng.integers(len(room), size=points)))
    jitter = rng.normal(0, 0.003 / room.orientation.metres_per_unit, (points, 3))
    scan = replace(scan, positions=scan.positions + jitter.astype(np.float32), precise=None)
    window.studio.show_room(UprightScan.of(scan, room.orientation))
    _settle(window)
    overlay, frames = window.grid.panes[0].overlay, []
    rendered: list[float] = []
    screen = window.grid.panes[0].viewport.render_window
    screen.AddObserver("EndEvent", lambda *_: rendered.append(time.perf_counter()))
    QTest.mousePress(overlay, _LEFT, pos=QPoint(10, 300))
    for step in range(1, 52):
        began = time.perf_counter()
        QTest.mouseMove(overlay, QPoint(10 + 20 * step, 300))
        QApplication.processEvents()
        frames.append(1000 * (time.perf_counter() - began))
    QTest.mouseRelease(overlay, _LEFT, pos=QPoint(1030, 300))
    began = time.perf_counter()
    assert len(rendered) >= len(frames), "a move drew no frame"
    _settle(window)
    assert len(rendered) > len(frames), "full detail was not drawn"
    figures = {
        "orbit_frame_ms": median(frames),
        "orbit_slowest_frame_ms": max(frames),
        "full_detail_after_s": time.perf_counter() - began,
    }
    window.studio.update(tool="box")
    QTest.mousePress(overlay, _LEFT, pos=QPoint(150, 150))
    QTest.mouseMove(overlay, QPoint(500, 450))
    began = time.perf_counter()
    QTest.mouseRelease(overlay, _LEFT, pos=QPoint(500, 450))
    return figures | {"box_select_ms": 1000 * (time.perf_counter() - began)}


def correcting(window: MainWindow) -> Figures:
    """On the open room, segmented: from letting go of the mouse to the new labels on screen."""
    studio, overlay = window.studio, window.grid.panes[0].overlay
    studio.select(None)
    studio.segment()
    _settle(window)
    window.tabs.reveal(window.tabs.teach)
    centre, turns = overlay.rect().center(), np.linspace(0, 2 * np.pi, 60)
    ring = [centre + QPoint(round(170 * np.cos(a)), round(170 * np.sin(a))) for a in turns]

    def timed(tool: str, name: str, path: list[QPoint]) -> float:
        studio.update(tool=tool)
        studio.editor.choose(name)
        QTest.mousePress(overlay, _LEFT, pos=path[0])
        for place in path[1:]:
            QTest.mouseMove(overlay, place)
        _settle(window)
        before, began = studio.state.corrections, time.perf_counter()
        QTest.mouseRelease(overlay, _LEFT, pos=path[-1])
        while studio.state.corrections is before:
            assert not studio.jobs.idle, "nothing was labelled"
            _wait(1)
        _draw(window)
        return 1000 * (time.perf_counter() - began)

    names = ("chair", "table", "door", "sofa", "board")
    figures = {"lasso_ms": median(timed("lasso", name, ring) for name in names)}
    figures["lasso_points"] = len(studio.state.corrections.points)
    figures["paint_brush_ms"] = median(timed("brush", name, ring) for name in names)
    assert overlay.look
    result = studio.state.results[studio.state.baseline]
    shown = overlay.look.visible()
    walls = shown[result.prediction[shown] == result.classes.names.index("wall")]
    middle = studio.state.opened.positions[walls[[len(walls) // 2]]]
    x, y, _ = studio.state.camera.project(middle, overlay.extent)
    on_a_wall = QPoint(int(x[0]), int(y[0]))
    for tool in ("plane", "object"):
        while studio.editor.undoable:
            studio.editor.undo()
        first, *later = (timed(tool, name, [on_a_wall]) for name in names)
        figures |= {f"first_{tool}_ms": first, f"{tool}_ms": median(later)}
    return figures


def measure(scan: Path = SAMPLE_ROOM) -> Figures:
    """Every figure, in a window of 1280 x 720."""
    figures = start_up() | first_use(scan)
    with _window() as window:
        figures |= stalls(window, scan) | further_stalls(window)
        figures |= editing_stalls(window) | updates(window)
        window.studio.set_pane_count(4)
        figures |= {f"four_panes_{name}": value for name, value in updates(window).items()}
        window.studio.set_pane_count(1)
        return figures | orbit(window) | correcting(window)


@contextmanager
def _window() -> Iterator[MainWindow]:
    def choose(parent: object, title: str, name: str, kinds: dict[str, str]) -> Path:
        return Path(folder, name + next(iter(kinds.values())))

    with (
        tempfile.TemporaryDirectory() as folder,
        patch("app.shell.files.ask_where_to_save", choose),
        patch("app.panels.fine_tuning.ask_where_to_save", choose),
    ):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = open_window()
        window.resize(1280, 720)
        window.studio.failed.connect(sys.exit)
        try:
            yield window
        finally:
            window.studio.editor.mark_saved(window.studio.state.corrections)
            window.close()
            window.studio.jobs.stop()


def _wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def _wait_until(done: Callable[[], object]) -> None:
    while not done():
        _wait(1)


def _draw(window: MainWindow) -> None:
    """Until the first picture of a change is on screen."""
    _wait_until(lambda: not is_drawing(window))
    QApplication.processEvents()


def _is_calm(window: MainWindow) -> bool:
    still = not window.studio.state.room or window.grid.settled
    return window.studio.jobs.idle and still and not is_drawing(window)


def _settle(window: MainWindow) -> None:
    _wait_until(partial(_is_calm, window))
    QApplication.processEvents()


def _longest_pause(
    window: MainWindow, click: Callable[[], object], ended: Callable[[], bool] | None = None
) -> float:
    """The longest gap between the beats of a fast timer, from `click` until all is drawn."""
    loop, heart, beats = QEventLoop(), QTimer(interval=2), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if ended() if ended else _is_calm(window):
            QTimer.singleShot(2, loop.quit)

    heart.timeout.connect(beat)
    heart.start()
    click()
    loop.exec()
    heart.stop()
    return 1000 * np.diff([*beats, time.perf_counter()]).max()


if __name__ == "__main__":
    found = measure(*map(Path, sys.argv[1:2]))
    print(json.dumps({name: round(value, 2) for name, value in found.items()}, indent=2))
