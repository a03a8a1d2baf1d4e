import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import danet
from app.panels.orientation import OrientationDialog
from app.services.preferences import recent_paths
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES
from danet.data.scan import Scan
from danet.io import write_scan
from danet.models.card import read_card, shipped_checkpoints
from danet.models.checkpoint_file import CheckpointFile
from danet.runtime.resources import SAMPLE_ROOM
from tests.app.shell.user import LEFT, NO_KEY, showing


def check_that_segment_paints_the_classes(user):
    classes = read_card(user.state.pane.checkpoint).classes
    colors = dict(zip(classes.names, classes.colors, strict=True))
    before = user.sees()
    user.click(user.window.segment_panel.button)
    after = user.sees()
    for name in ("floor", "table", "chair", "window"):
        assert showing(after, colors[name]) > 500 + 3 * showing(before, colors[name]), name
    assert showing(after, colors["wall"]) > 5000  # much the colour of a real wall, so not new
    assert showing(after, colors["ceiling"]) < showing(after, colors["floor"]) / 10
    counts = np.bincount(danet.segment(user.state.room.scan, user.state.pane.checkpoint).prediction)
    listed = {name: count for name, _, count in user.window.legend.entries}
    assert listed == {classes.names[i]: count for i, count in enumerate(counts) if count}
    assert user.window.tabs.charts.view.canvas.isVisible()
    assert not user.studio.messages


def test_the_sample_room_is_segmented_with_two_clicks(user):
    user.click(user.window.welcome.sample_button)
    assert "simulated" in user.window.windowTitle()
    check_that_segment_paints_the_classes(user)


def test_a_real_room_is_segmented(user, data):
    user.open(data / "s3dis/Area_1/office_3")
    assert len(user.state.room) == 844_607
    user.studio.set_pane(checkpoint="indoor")
    check_that_segment_paints_the_classes(user)


def test_what_ships_has_one_colour_for_a_class():
    lists = [read_card(name).classes for name in shipped_checkpoints()]
    for classes in (danet.read_scan(SAMPLE_ROOM).classes, *lists):
        assert classes in (S3DIS_CLASSES, INDOOR_CLASSES)


def test_a_bad_file_gives_one_message_and_leaves_the_scan_open(viewer, room_file, tmp_path):
    whole = room_file.read_bytes()
    files = {
        "missing.ply": (None, "no such file"),
        "empty.ply": (b"", "empty"),
        "cut.ply": (whole[: len(whole) // 2], "cut off"),
        "<b>letter.docx": (b"PK\x03\x04", "not a kind of scan"),
        "photo.ply": (b"\x89PNG\r\n" * 9, "PLY"),
        "weights.safetensors": (b"no weights", "safetensors"),
        "work.danet": (b"{", "workspace"),
    }
    before = viewer.state
    for name, (content, cause) in files.items():
        if content is not None:
            (tmp_path / name).write_bytes(content)
        viewer.studio.messages.clear()
        viewer.open(tmp_path / name)
        label = viewer.window.banner.message
        assert viewer.studio.messages == [label.text()]
        assert label.isVisible()
        assert label.textFormat() == Qt.TextFormat.PlainText
        assert cause in label.text().partition(name)[2]
    assert (viewer.state.room, viewer.state.results) == (before.room, before.results)
    assert not recent_paths()


@pytest.fixture
def held_up(monkeypatch):
    """The real Segment, kept at its first report of progress until it is cancelled."""
    real, reached = CheckpointFile.predict, threading.Event()

    def predict(model, scan, options, progress):
        def hold(share, step):
            reached.set()
            while not threading.Event().wait(0.002):
                progress(0.4, step)

        return real(model, scan, options, hold)

    monkeypatch.setattr(CheckpointFile, "predict", predict)
    return reached


def test_cancel_stops_the_job_and_keeps_what_was_there(viewer, held_up, qtbot):
    window, results = viewer.window, viewer.state.results
    viewer.click(window.segment_panel.button, wait=False)
    qtbot.waitUntil(lambda: window.status.progress.value() == 400)
    assert not window.segment_panel.button.isEnabled()
    viewer.click(window.status.cancel_button)
    assert viewer.state.results is results
    assert window.segment_panel.button.isEnabled()
    assert not window.status.progress.isVisible()
    assert not viewer.studio.messages


def test_closing_during_a_job_ends_it(viewer, held_up, qtbot):
    viewer.click(viewer.window.segment_panel.button, wait=False)
    assert held_up.wait(60)
    assert viewer.window.close()
    qtbot.waitUntil(lambda: viewer.studio.jobs.idle)


def test_opening_another_scan_drops_the_running_job(viewer, held_up, room_file):
    viewer.click(viewer.window.segment_panel.button, wait=False)
    viewer.open(room_file)
    assert not viewer.state.results
    assert viewer.state.pane.field == "rgb"


def test_drop_recent_files_and_shortcuts(user, room_file, qtbot):
    window, mime = user.window, QMimeData()
    mime.setUrls([QUrl.fromLocalFile(room_file)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, mime, LEFT, NO_KEY)
        QApplication.sendEvent(window.windowHandle(), event)
    user.wait()
    first = user.state.room
    assert first.scan.path == room_file
    window.menus.recent.aboutToShow.emit()
    window.menus.recent.actions()[0].trigger()
    user.wait()
    assert user.state.room is not first
    assert user.state.room.scan.path == room_file

    with qtbot.waitActive(window):
        window.activateWindow()
    QTest.keyClick(window, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert user.state.pane.field == "prediction"
    QTest.keyClick(window, Qt.Key.Key_Q, Qt.KeyboardModifier.ControlModifier)
    assert not window.isVisible()


def test_a_scan_is_shown_upright_and_the_user_can_overrule_that(user, room_file, tmp_path):
    scan = danet.read_scan(room_file)
    x, y, z = scan.xyz.T * 1000
    write_scan(
        Scan.from_points(np.column_stack([x, z - 1500, -y]), scan.colors), tmp_path / "y.ply"
    )
    user.open(tmp_path / "y.ply")
    assert "millimetres, Y up" in user.window.scan_panel.facts.text()
    assert user.state.room.positions[:, 2] == pytest.approx(scan.xyz[:, 2], abs=0.03)

    user.choose("Adjust Orientation…")
    dialog = user.window.findChild(OrientationDialog)
    assert (dialog.units.currentText(), dialog.up.currentText()) == ("millimetres", "Y")
    user.click(dialog.given["floor"], at=(7, dialog.given["floor"].height() / 2))
    dialog.floor.setValue(-2000)
    dialog.accept()
    user.wait()
    assert user.state.room.positions[:, 2] == pytest.approx(scan.xyz[:, 2] + 0.5, abs=0.03)


def test_a_scan_that_is_no_room_says_so_and_can_be_segmented_anyway(user, tmp_path):
    ball = np.random.default_rng(0).normal(size=(4000, 3))
    write_scan(
        Scan.from_points(ball / np.linalg.norm(ball, axis=1)[:, None]), tmp_path / "ball.ply"
    )
    user.open(tmp_path / "ball.ply")
    assert user.state.pane.field == "height"
    assert user.state.room.orientation.doubt in user.window.doubt.message.text()
    assert user.window.segment_panel.button.text() == "Segment Anyway"
    user.studio.compare(["s3dis", "simulated"])
    user.wait()
    assert (user.state.results, user.window.banner.isVisible()) == ({}, False), "one is enough"
    user.click(user.window.segment_panel.button)
    assert len(user.state.result.prediction) == 4000
    assert user.window.doubt.isVisible()


def test_the_readers_notes_and_the_checkpoints_terms_show(viewer):
    room, panel = viewer.state.room, viewer.window.segment_panel
    assert panel.terms.text() == read_card("s3dis").terms != ""
    assert panel.terms.isVisible()
    other = viewer.state.checkpoints[1]
    viewer.pick(panel.choice, other)
    assert panel.terms.text() == read_card(other).terms
    assert other in viewer.state.results
    viewer.studio.show_room(replace(room, scan=replace(room.scan, notes=("Row 7 was skipped.",))))
    assert viewer.window.scan_panel.notes.text() == "Row 7 was skipped."
    assert viewer.window.scan_panel.notes.isVisible()


def test_device_and_thoroughness_reach_the_network(viewer, monkeypatch):
    calls, result = [], viewer.state.result
    monkeypatch.setattr(CheckpointFile, "predict", lambda *given: calls.append(given[2]) or result)
    viewer.window.load_libraries()
    viewer.choose("Thorough")
    viewer.window.menus.devices.aboutToShow.emit()
    viewer.window.menus.devices.actions()[-1].trigger()
    viewer.choose("Segment")
    assert (calls[-1].device, calls[-1].thorough) == ("cpu", True)


def test_results_side_by_side_are_all_thorough_or_none(user, plain, monkeypatch):
    predict, ran = CheckpointFile.predict, []

    def noting(model, scan, options, progress):
        ran.append((model.source, options.thorough))
        return predict(model, scan, replace(options, thorough=False), progress)

    monkeypatch.setattr(CheckpointFile, "predict", noting)
    user.open(Path(plain), Path(__file__).parents[2] / "stored/0.1.0/office.ply")
    user.choose("Segment")
    user.choose("Thorough")
    user.studio.compare(["s3dis", plain])
    user.wait()
    assert dict(ran) == {"s3dis": True, plain: True}
