import gc
import threading

import pytest
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

import danet
from app.services.studio import Studio
from app.shell.process import prepare_gl
from app.state.upright import UprightScan
from danet.geometry.orientation import find_orientation
from tests.analysis.conftest import plain, renamed  # noqa: F401  # fixtures
from tests.analysis.samples import room

prepare_gl()


@pytest.fixture(autouse=True)
def private_settings(tmp_path):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))


@pytest.fixture(autouse=True)
def no_thread_left_running():
    before = set(threading.enumerate())
    yield
    new = (thread.name for thread in set(threading.enumerate()) - before)
    left = [name for name in new if not name.startswith("danet-kernel")]  # the library's idle pool
    assert not left, f"The test left threads running: {left}"


@pytest.fixture(autouse=True)
def garbage_is_collected_on_the_main_thread():
    """As in the program, where a widget freed by a job's thread would crash it."""
    gc.disable()
    yield
    gc.collect(0)
    gc.enable()


@pytest.fixture
def studio(qapp, no_thread_left_running):
    """An empty Studio. The messages that it would show gather in `studio.messages`."""
    studio = Studio()
    studio.messages = []
    studio.failed.connect(studio.messages.append)
    yield studio
    idle = not studio.jobs.shown
    studio.jobs.stop()
    assert idle, "The test left a job running"


@pytest.fixture
def settle(qtbot, studio):
    """Call it to wait until every job has ended and been delivered."""
    return lambda: qtbot.waitUntil(lambda: studio.jobs.idle, timeout=180_000)


@pytest.fixture
def answer_dialog(qapp):
    """Call it with a path to type that into the file dialog that opens next."""

    def type_in(path):
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        if dialog.isVisible():
            dialog.reject()

    return lambda path: QTimer.singleShot(0, lambda: type_in(path))


@pytest.fixture(scope="session")
def results(renamed, plain):  # noqa: F811
    return {name: danet.segment(room(), name) for name in ("s3dis", renamed, plain)}


@pytest.fixture
def segmented(studio, results):
    """The studio with the sample room and its three results; the one pane is s3dis's."""

    def open_room(scan=None):
        studio.update(checkpoints=tuple(results))
        studio.show_room(UprightScan.of(scan or room(), find_orientation(room())))
        studio.update(results=results)
        studio.compare(["s3dis"])

    studio.reopen = open_room
    open_room()
    return studio


@pytest.fixture
def show(qtbot, studio, settle):
    """Call it with a panel's class to get that panel on the screen, as narrow as in the dock."""

    kept = []

    def show(panel_class):
        kept.append(panel := panel_class(studio))
        qtbot.addWidget(panel)
        panel.resize(340, 520)
        with qtbot.waitExposed(panel):
            panel.show()
        settle()
        return panel

    return show
