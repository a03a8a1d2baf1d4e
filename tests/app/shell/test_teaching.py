import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import danet
from app.panels.class_dialog import ClassDialog
from app.services.fine_tuning import fine_tune
from app.services.preferences import drafts_folder
from app.services.workspace import save_workspace
from app.state.camera import Box
from app.state.upright import Overrides
from danet.errors import DanetError
from danet.io import write_scan
from danet.models.card import read_card
from danet.progress import silent
from danet.training.watch import Watch
from tests.analysis.samples import named
from tests.app.shell.user import Answer, answer, showing

ROOT = Path(__file__).parents[3]
CTRL = Qt.KeyboardModifier.ControlModifier
LOOP = [(230, 230), (420, 200), (450, 380), (260, 400)]


@pytest.fixture
def bare_file(room_file, tmp_path):
    """The room without its true labels."""
    write_scan(replace(danet.read_scan(room_file), labels=None), tmp_path / "bare.ply")
    return tmp_path / "bare.ply"


def corrections(user):
    """Each point's corrected class by name; "" where it has none."""
    return named(user.state.corrections.labels, user.state.vocabulary.classes)


def lasso(user, key="9", loop=LOOP):
    user.press("l")
    user.drag(user.overlay(), *loop)
    user.press(key)
    assert len(user.state.corrections.points)


def name_class(user, action, name, color=None):
    user.choose(action)
    (dialog,) = (each for each in user.window.findChildren(ClassDialog) if each.isVisible())
    dialog.name.setText(name)
    if color:
        dialog.set_color(color)
    QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    user.wait()
    return dialog


def middle_of(user, name):
    """Where the drawn point nearest to the middle of a true class is on the screen."""
    truth, positions = user.state.truth, user.state.room.positions
    shown = user.overlay().look.visible()
    points = positions[shown[named(truth.values[shown], truth.classes) == name]]
    return user.on_screen(points[[np.square(points - points.mean(axis=0)).sum(axis=1).argmin()]])[0]


def test_the_whole_loop(user, bare_file, plain, tmp_path, answer_dialog):
    source, window = bare_file.read_bytes(), user.window
    parent = str(tmp_path / "parent.safetensors")
    danet.load_checkpoint(plain).with_card(terms="Ours alone.").save(parent)
    user.open(Path(parent), bare_file)
    user.studio.choose_checkpoint(parent)
    user.click(window.segment_panel.button)
    prediction, width = user.state.result.prediction.copy(), window.tabs.width()

    name_class(user, "New Class…", "R&D <b>rig", "#ff00ff")
    user.click(window.tabs.teach.correcting.tools["Lasso"])
    user.drag(user.overlay(), *LOOP)
    assert showing(user.sees(), "#ff00ff") > 5000
    user.press("3")
    name_class(user, "Rename or Recolour Class…", "stuff")
    made = corrections(user)
    user.click(window.segment_panel.button)
    assert np.array_equal(corrections(user), made)
    assert np.array_equal(user.state.result.prediction, prediction)

    tuning, child = window.tabs.teach.fine_tuning, tmp_path / "child.safetensors"
    user.choose("Fine-tune…")
    answer_dialog(child)
    user.click(tuning.start_button, wait=False)
    user.qtbot.waitUntil(lambda: bool(tuning.view.chart) or not tuning.running, timeout=300_000)
    assert not user.studio.messages
    assert len(tuning.view.chart.table().rows) > 1
    camera = user.state.camera
    window.menus.actions["Top"].trigger()
    assert tuning.running
    assert user.state.camera != camera
    user.click(tuning.stop_button)

    card = read_card(child)
    assert card.classes.names == ("wall", "floor", "stuff", "R&D <b>rig")
    assert "Ours alone." in card.terms
    assert card.trained_on[0].labelled == np.count_nonzero(made != "")
    assert user.state.compared == (parent, str(child))
    assert set(user.state.results) == set(user.state.compared)
    assert window.tabs.width() == width
    assert window.tabs.comparison.caution.isVisible()
    assert "child: the checkpoint was trained on" in window.tabs.comparison.caution.text()
    user.studio.update(chart="iou")
    user.choose("Charts")
    assert "trained on" in window.tabs.charts.caution.text()

    answer_dialog(tmp_path / "work.danet")
    user.choose("Save Workspace")
    answer_dialog(tmp_path / "mine.ply")
    user.choose("Export Scan…")
    answer_dialog(tmp_path / "whole.ply")
    user.choose("Export as Corrected…")
    mine, whole = (danet.read_scan(tmp_path / name) for name in ("mine.ply", "whole.ply"))
    assert np.array_equal(named(mine.labels, mine.classes), made)
    predicted = named(user.state.result.prediction, user.state.result.classes)
    assert np.array_equal(named(whole.labels, whole.classes), np.where(made == "", predicted, made))
    user.open(bare_file)
    assert user.state.truth is None
    user.open(tmp_path / "work.danet")
    assert np.array_equal(corrections(user), made)
    assert (bare_file.read_bytes(), user.studio.messages) == (source, [])


_EDIT_AND_WAIT = """
import sys
from pathlib import Path
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from app.shell.process import prepare_gl
from app.services.studio import Studio
from app.shell.window import MainWindow

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, sys.argv[2])
prepare_gl()
application = QApplication([])
window = MainWindow(studio := Studio(["s3dis"]))
window.show()

def wait():
    application.processEvents()
    while not studio.jobs.idle:
        application.processEvents()
        application.thread().msleep(20)

window.files.open(Path(sys.argv[1]))
wait()
studio.editor.add_class("radiator", "#ff00ff")
studio.editor.choose("radiator")
QTest.mouseClick(window.grid.panes[0].overlay, Qt.LeftButton)
wait()
print(studio.state.corrections.points.tolist(), flush=True)
application.exec()
"""


def test_corrections_come_back_after_the_program_is_killed(user, bare_file, tmp_path):
    command = [sys.executable, "-c", _EDIT_AND_WAIT, bare_file, tmp_path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as program:
        try:
            points = json.loads(program.stdout.readline())
        finally:
            program.kill()
    assert points
    user.open(bare_file.rename(tmp_path / "moved.ply"))
    assert np.flatnonzero(corrections(user) == "radiator").tolist() == points
    assert "recovered" in user.window.recovery.message.text()
    assert user.studio.editor.unsaved
    assert showing(user.sees(), "#ff00ff") > 100


def test_leaving_unsaved_corrections_asks_first(
    user, bare_file, room_file, tmp_path, answer_dialog
):
    user.open(bare_file)
    lasso(user)
    made, workspace = corrections(user), tmp_path / "work.danet"
    answer(Answer.Cancel)
    assert not user.window.close()

    def open_answering(*answers):
        def may_leave():
            answer(*answers)
            return asks()

        asks, user.studio.may_leave = user.studio.may_leave, may_leave
        user.open(room_file)
        user.studio.may_leave = asks

    open_answering(Answer.Cancel)
    user.studio.reorient(Overrides(tilt=(1, 0)))
    user.wait()
    assert np.array_equal(corrections(user), made)
    assert user.studio.editor.undoable
    open_answering(Answer.Save, lambda: answer_dialog(workspace))
    assert user.state.room.scan.path == room_file
    user.open(workspace)
    assert np.array_equal(corrections(user), made)
    assert not user.studio.editor.unsaved
    lasso(user, "1")
    answer(Answer.Discard)
    assert user.window.close()
    assert not list(drafts_folder().iterdir())


def test_corrections_are_not_put_on_other_points_nor_saved_over(user, bare_file, tmp_path):
    user.open(bare_file)
    lasso(user)
    save_workspace(user.state, workspace := tmp_path / "work.danet")
    user.studio.editor.mark_saved(user.state.corrections)
    scan = replace(user.state.room.scan, path=None)
    write_scan(scan.subset(np.arange(len(scan))[::-1]), bare_file)
    opened = []
    user.studio.opened.connect(opened.append)
    user.open(workspace)
    assert (user.state.truth, opened) == (None, [bare_file])
    assert "other points" in user.window.banner.message.text()


def test_hidden_and_clipped_points_are_never_changed(viewer):
    room, result = viewer.state.room, viewer.state.result
    x = float(room.positions[:, 0].mean())
    viewer.studio.select(np.ones(len(room), bool), "as a chart might")
    viewer.studio.update(clip_box=Box((x, -99, -99), (99, 99, 99)), cutaway=False)
    viewer.click_class("floor")
    viewer.press("2", Qt.KeyboardModifier.AltModifier)
    shown = (room.positions[:, 0] >= x) & (named(result.prediction, result.classes) != "floor")
    assert np.array_equal(corrections(viewer), np.where(shown, "board", ""))


def test_undo_and_redo_walk_the_whole_way(viewer):
    steps = [corrections(viewer)]
    for key, shift in (("1", 0), ("9", 40), (Qt.Key.Key_Delete, 80), ("k", -60)):
        lasso(viewer, key, np.add(LOOP, shift))
        steps.append(corrections(viewer))
        assert not np.array_equal(*steps[-2:])
    for expected in steps[-2::-1]:
        viewer.press("z", CTRL)
        assert np.array_equal(corrections(viewer), expected)
    assert not viewer.studio.editor.unsaved
    assert np.array_equal(viewer.state.truth.values, viewer.state.room.scan.labels)
    for expected in steps[1:]:
        viewer.choose("Redo")
        assert np.array_equal(corrections(viewer), expected)


def test_the_brush_paints_only_the_front_and_with_ctrl_erases(viewer):
    viewer.studio.update(cutaway=False)
    viewer.press("t")
    viewer.press("9")
    stroke = [(280, 300), (380, 320)]
    viewer.drag(viewer.overlay(), *stroke)
    painted = viewer.state.room.positions[viewer.state.corrections.points]
    assert len(painted) > 20
    assert painted[:, 2].min() > 2
    viewer.drag(viewer.overlay(), *stroke, keys=CTRL)
    assert not len(viewer.state.corrections.points)
    viewer.press(Qt.Key.Key_Escape)
    viewer.drag(viewer.overlay(), *stroke)
    assert (viewer.state.selection.count, len(viewer.state.corrections.points)) == (len(painted), 0)


@pytest.mark.parametrize(("key", "name"), [("g", "sofa"), ("p", "floor")])
def test_a_click_grows_over_an_object_or_a_plane(viewer, key, name):
    truth = named(viewer.state.truth.values, viewer.state.truth.classes)
    viewer.press("t")
    viewer.press(key)
    viewer.click(viewer.overlay(), middle_of(viewer, name))
    chosen = viewer.state.selection.mask
    assert (truth[chosen] == name).mean() > 0.8
    assert chosen[truth == name].mean() > 0.4


def test_doubtful_regions_come_one_after_another_and_in_view(viewer):
    viewer.press("n")
    first = viewer.state.selection.mask
    assert viewer.state.result.confidence[first].mean() < 0.75
    places = viewer.on_screen(viewer.state.room.positions[first])
    assert ((places > 0) & (places < viewer.overlay().extent)).all()
    viewer.press("n")
    assert not (viewer.state.selection.mask & first).any()


def test_a_doubtful_region_under_a_table_is_seen_from_low_down(viewer):
    room, result = viewer.state.room, viewer.state.result
    rng, middle = np.random.default_rng(0), room.bounds.corners.mean(axis=0) * [1, 1, 0]
    positions = middle + rng.uniform([-2, -2, 0], [2, 2, 0], (len(room), 3))
    positions[::2] = middle + rng.uniform([-1, -1, 0.5], [1, 1, 0.5], positions[::2].shape)
    beneath = np.linalg.norm(positions - middle, axis=1) < 0.2
    room = replace(room, positions=positions.astype(np.float32), shell=np.zeros_like(room.shell))
    result = replace(
        result,
        prediction=np.ones_like(result.prediction),
        confidence=np.where(beneath, 0.3, 1).astype(np.float32),
    )
    viewer.studio.show_room(room, results={viewer.state.pane.checkpoint: result})
    viewer.press("n")
    assert viewer.state.camera.elevation < 20
    assert showing(viewer.sees(), result.classes.colors[1]) > 500


def test_classes_are_recoloured_everywhere_and_colour_shows_under_them(viewer):
    viewer.press("2")
    name_class(viewer, "Rename or Recolour Class…", "floor", "#ff00ff")
    viewer.studio.set_pane(field="prediction")
    assert showing(viewer.sees(), "#ff00ff") > 5000
    viewer.press("u")
    assert showing(viewer.sees(), "#ff00ff") == 0
    dialog = name_class(viewer, "New Class…", " WALL ")
    assert (dialog.isVisible(), dialog.note.text()) == (True, "That class exists.")
    dialog.reject()


def test_fine_tuning_takes_workspaces_and_scans_and_never_replaces_its_parent(
    user, bare_file, room_file, plain, tmp_path
):
    user.open(bare_file)
    lasso(user)
    count, watch = len(user.state.corrections.points), Watch()
    save_workspace(user.state, workspace := tmp_path / "work.danet")
    state = replace(user.state, truth=None)
    with pytest.raises(DanetError, match="starting checkpoint"):
        fine_tune(state, plain, [workspace], Path(plain), 1, watch, silent)
    watch.finish()
    fine_tune(state, plain, [workspace, room_file], child := tmp_path / "c", 1, watch, silent)
    assert [each.labelled for each in read_card(child).trained_on] == [count, len(state.room)]
