"""Makes the pictures in docs/images from the simulated room, in the real window.

xvfb-run -a -s "-screen 0 1600x1000x24" python scripts/screenshots.py [FOLDER]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from app.shell.application import open_window  # noqa: E402
from app.shell.window import MainWindow  # noqa: E402
from danet.runtime.resources import SAMPLE_ROOM  # noqa: E402

LEFT = Qt.MouseButton.LeftButton


def settle(window: MainWindow) -> None:
    def check() -> None:
        if window.studio.jobs.idle and (not window.studio.state.room or window.grid.settled):
            loop.quit()

    loop, timer = QEventLoop(), QTimer(interval=100)
    timer.timeout.connect(check)
    timer.start()
    loop.exec()


def take_pictures(window: MainWindow, folder: Path) -> None:
    studio, tabs = window.studio, window.tabs

    def shoot(name: str) -> None:
        settle(window)
        picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
        small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, 2, dither=Image.Dither.NONE)
        small.save(folder / f"{name}.png", optimize=True)

    window.resize(1360, 780)
    studio.update(theme_choice="light")
    settle(window)
    window.files.open(SAMPLE_ROOM)
    settle(window)
    window.segment_panel.button.click()
    shoot("window")

    studio.update(theme_choice="dark")
    studio.set_pane_count(4)
    studio.update(active_pane=2, bandwidth=0.06, log_density=True, stage=2, chart="histogram")
    studio.update(channel=int(studio.state.result.channels_by_variation(2)[0]))
    shoot("density")

    studio.update(active_pane=3)
    studio.set_pane_count(1)
    room, truth = studio.state.room, studio.state.truth
    sofa = np.flatnonzero(truth.values == truth.classes.names.index("sofa"))
    away = np.linalg.norm(room.positions[sofa] - room.positions[sofa].mean(axis=0), axis=1)
    settle(window)
    overlay = window.grid.panes[0].overlay
    x, y, _ = studio.state.camera.project(room.positions[[sofa[away.argmin()]]], overlay.extent)
    QTest.mouseClick(overlay, LEFT, pos=QPoint(int(x[0]), int(y[0])))
    shoot("point")

    studio.update(theme_choice="light")
    studio.update(picked=None)
    studio.compare(studio.state.checkpoints[:2] * 2)
    studio.set_pane(2, field="errors")
    studio.set_pane(3, field="fixed_or_broken")
    studio.update(active_pane=3)
    window.tabs.reveal(tabs.comparison)
    shoot("compare")

    studio.update(active_pane=0)
    studio.set_pane_count(1)
    actions = window.menus.actions
    for title in ("Next Doubtful Region", "Keep as Shown", "Next Doubtful Region"):
        settle(window)
        actions[title].trigger()
    shoot("teach")
    studio.editor.mark_saved(studio.state.corrections)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as preferences:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
        window = open_window()
        try:
            take_pictures(window, folder)
        finally:
            window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/images")
