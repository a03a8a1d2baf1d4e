import numpy as np
import pytest

import danet
from app.services.studio import Studio
from app.shell.window import MainWindow
from app.state.checkpoints import shipped
from app.state.upright import UprightScan
from danet.io import write_scan
from danet.runtime.resources import SAMPLE_ROOM
from tests.app.shell.user import User


@pytest.fixture(scope="session")
def room_file(tmp_path_factory):
    """A seventh of the sample room."""
    scan = danet.read_scan(SAMPLE_ROOM)
    path = tmp_path_factory.mktemp("room") / "room.ply"
    write_scan(scan.subset(np.random.default_rng(0).random(len(scan)) < 1 / 7), path)
    return path


@pytest.fixture(scope="session")
def room_and_result(room_file):
    room = UprightScan.read(room_file)
    return room, danet.segment(room.scan, "s3dis", orientation=room.orientation)


@pytest.fixture
def user(qtbot, studio):
    """At an empty window of 1280 x 720, in which `s3dis` is the first checkpoint."""
    return user_of(studio, qtbot)


@pytest.fixture
def other_user(qtbot, user):
    """Call it for someone at a further window."""
    studios = []

    def open_window():
        studios.append(Studio())
        return user_of(studios[-1], qtbot)

    yield open_window
    for studio in studios:
        studio.jobs.stop()


def user_of(studio, qtbot):
    studio.update(checkpoints=tuple(dict.fromkeys(("s3dis", *shipped()))))
    studio.set_pane(checkpoint=studio.state.checkpoints[0])
    window = MainWindow(studio)
    window.resize(1280, 720)
    qtbot.addWidget(window, before_close_func=_without_questions)
    with qtbot.waitExposed(window):
        window.show()
    return User(window, qtbot)


def _without_questions(window):
    window.studio.editor.mark_saved(window.studio.state.corrections)
    window.studio.jobs.stop()
    window.tabs.teach.fine_tuning.unsaved = None


@pytest.fixture
def viewer(user, room_and_result):
    """The same, with a segmented room showing."""
    room, result = room_and_result
    user.studio.show_room(room, results={user.state.pane.checkpoint: result})
    user.studio.set_pane(field="prediction")
    user.wait()
    return user
