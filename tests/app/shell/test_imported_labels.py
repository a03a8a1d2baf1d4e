import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.charts.catalogue import CHARTS, make_chart
from app.launch import main
from app.services.workspace import save_workspace
from danet.errors import DanetError
from danet.io import read_class_list, write_scan
from tests.analysis.samples import iou_by_name, miou, named
from tests.app.charts import mouse
from tests.app.shell.user import answering, showing


def mistaken(scan, every=5):
    """The true labels, but for some points that are called doors."""
    labels = scan.labels.clip(0)
    labels[::every] = scan.classes.names.index("door")
    return labels


@pytest.fixture
def theirs(room_and_result, tmp_path):
    np.save(tmp_path / "theirs.npy", mistaken(room_and_result[0].scan))
    return tmp_path / "theirs.npy"


def import_file(user, path):
    user.window.tabs.checkpoints.import_action.trigger()
    dialog = QApplication.activeModalWidget()
    user.qtbot.waitExposed(dialog)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("app.panels.import_dialog.ask_what_to_open", lambda *_: [path])
        dialog.file_button.click()
    dialog.buttons.button(dialog.buttons.StandardButton.Ok).click()
    user.wait()


def test_s3dis_is_compared_with_a_file_of_labels(viewer, theirs):
    import_file(viewer, theirs)
    window, scan, ours = viewer.window, viewer.state.room.scan, viewer.state.results["s3dis"]
    assert [pane.checkpoint_choice.currentText() for pane in window.grid.panes] == [
        "s3dis",
        "theirs.npy",
    ]
    truth, other = named(scan.labels, scan.classes), named(np.load(theirs), scan.classes)
    mine, known = named(ours.prediction, ours.classes), truth != ""
    door = scan.classes.colors[scan.classes.names.index("door")]
    assert showing(viewer.sees(1), door) > 2 * showing(viewer.sees(0), door)

    viewer.choose("Compare")
    shown = mouse.cells(window.tabs.comparison.table)
    assert shown["wall"][:2] == [
        f"{100 * iou_by_name(truth, each)['wall']:.1f}" for each in (mine, other)
    ]
    assert shown["mIoU"][1] == f"{100 * miou(truth, other):.1f}"
    for title, name, expected in (
        ("Errors", "wrong", (other != truth) & known),
        ("Fixed or broken", "fixed", (other == truth) & (mine != truth)),
    ):
        viewer.pick(window.grid.panes[1].field_choice, title)
        field = viewer.overlay(1).look.field
        np.testing.assert_array_equal(named(field.values, field.classes) == name, expected)

    refused = set()
    for key in CHARTS:
        try:
            assert make_chart(key, viewer.state).table().rows
        except DanetError:
            refused.add(key)
    assert refused == {"density-attention", "local-attention"}
    assert "no confidence" in viewer.studio.missing("confidence")
    assert not window.menus.actions["Next Doubtful Region"].isEnabled()
    viewer.studio.update(picked=0)
    assert window.tabs.inspector.facts["Imported"].text() == "door (theirs.npy)"
    viewer.choose("Density Test")
    assert window.tabs.density_test.note.text().startswith("Reruns s3dis as")
    assert not viewer.studio.messages


def test_labels_that_do_not_fit_change_nothing(viewer, tmp_path):
    np.save(tmp_path / "short.npy", np.zeros(10, int))
    before = viewer.state
    import_file(viewer, tmp_path / "short.npy")
    assert "has 10 labels" in viewer.window.banner.message.text()
    assert (viewer.state.checkpoints, viewer.state.panes) == (before.checkpoints, before.panes)


def test_the_numbers_of_a_field_can_be_named(user, room_and_result):
    room = room_and_result[0]
    scan = replace(room.scan, fields={"guess": 100 + np.arange(len(room)) % 2})
    user.studio.show_room(replace(room, scan=scan))
    user.window.tabs.checkpoints.import_action.trigger()
    dialog = QApplication.activeModalWidget()
    dialog.source.activated.emit(0)

    def name_them():
        naming = QApplication.activeModalWidget()
        for row, name in enumerate(("wall", "floor")):
            naming.table.cellWidget(row, 2).setEditText(name)
        naming.accept()

    QTimer.singleShot(0, name_them)
    dialog.name_button.click()
    dialog.accept()
    user.wait()
    result = user.state.result
    assert named(result.prediction, result.classes)[:2].tolist() == ["wall", "floor"]


def test_a_workspace_keeps_them_and_another_scan_does_not(user, room_file, tmp_path):
    (first := tmp_path / "first").mkdir()
    user.open(shutil.copy(room_file, first / "room.ply"))
    numbers = np.arange(len(user.state.room)) % 3
    np.save(first / "theirs.npy", numbers)
    user.studio.import_labels(first / "theirs.npy", scannet := read_class_list("scannet20"))
    user.wait()
    save_workspace(user.state, first / "work.danet")
    with pytest.raises(DanetError):
        save_workspace(user.state, first / "theirs.npy")
    moved = first.rename(tmp_path / "moved")

    user.open(room_file)
    assert (user.state.compared, user.state.class_lists) == (("s3dis",), {})
    user.open(moved / "work.danet")
    assert (user.state.result.classes, user.window.banner.isVisible()) == (scannet.classes, False)
    np.testing.assert_array_equal(user.state.result.prediction, numbers)
    (moved / "theirs.npy").unlink()
    user.open(moved / "work.danet")
    assert "theirs.npy is gone" in user.window.banner.message.text()
    assert user.state.compared == ("s3dis",)


def test_a_workspace_of_the_second_version_opens(viewer, tmp_path):
    save_workspace(viewer.state, path := tmp_path / "work.danet")
    stored = json.loads(path.read_bytes()) | {"version": 2}
    del stored["checkpoints"][0]["class_list"]
    path.write_text(json.dumps(stored))
    viewer.open(path)
    assert (list(viewer.state.results), viewer.window.banner.isVisible()) == (["s3dis"], False)


def test_an_export_holds_the_fields_on_screen_and_reopens_in_its_classes(viewer, tmp_path):
    viewer.studio.update(bandwidth=0.2, stage=2, channel=1)
    viewer.studio.set_pane(field="density")
    viewer.wait()
    seen = {
        key: viewer.studio.field(key)
        for key in ("prediction", "confidence", "density", "attention")
    }
    with answering(tmp_path / "saved.ply"):
        viewer.choose("Export Scan…")
    viewer.open(tmp_path / "saved.ply")
    for key, field in seen.items():
        np.testing.assert_array_equal(viewer.state.room.scan.fields[key], field.values)
    shown = viewer.overlay().look.field
    assert shown.classes == seen["prediction"].classes
    np.testing.assert_array_equal(shown.values, seen["prediction"].values)
    viewer.choose("Segment")
    assert [pane.checkpoint_choice.currentText() for pane in viewer.window.grid.panes] == [
        "s3dis",
        "prediction",
    ]


def test_a_folder_of_labels_is_compared_class_by_class(user, room_and_result, tmp_path):
    scan, truth, other = room_and_result[0].scan, [], []
    for folder in ("rooms", "theirs"):
        (tmp_path / folder).mkdir()
    for number in range(3):
        room = scan.subset(np.arange(number, len(scan), 3))
        write_scan(room, tmp_path / "rooms" / f"office_{number}.ply")
        if number < 2:
            np.save(tmp_path / "theirs" / f"office_{number}.npy", mistaken(room, 3 + number))
            truth += list(named(room.labels, room.classes))
            other += list(named(mistaken(room, 3 + number), room.classes))
    user.open(tmp_path / "rooms")
    user.choose("Segment")
    user.studio.import_labels(tmp_path / "theirs")
    user.wait()
    rooms = user.window.tabs.rooms
    user.click(rooms.score_button)
    user.pick(rooms.chooser, "By class")
    expected = iou_by_name(np.array(truth), np.array(other))["wall"]
    assert mouse.cells(rooms.classes)["wall"][1] == f"{100 * expected:.1f}"
    assert "2 of 3 rooms" in rooms.note.text()
    assert "1 cannot be scored. office_2" in rooms.note.text()
    user.press(Qt.Key.Key_PageDown)
    assert (user.state.room.scan.name, len(user.state.results)) == ("office_1", 2)
    assert not user.studio.messages
    user.press(Qt.Key.Key_PageDown)
    assert list(user.state.results) == ["s3dis"]
    assert "office_2" in user.window.banner.message.text()


def test_render_charts_them(qapp, room_file, room_and_result, theirs, tmp_path):
    output, scan = tmp_path / "iou.csv", room_and_result[0].scan
    assert (
        main(
            [
                "render",
                str(room_file),
                "--predictions",
                str(theirs),
                "--chart",
                "iou",
                "-o",
                str(output),
            ]
        )
        == 0
    )
    iou = iou_by_name(named(scan.labels, scan.classes), named(np.load(theirs), scan.classes))
    (wall,) = (line for line in output.read_text().splitlines() if line.startswith("wall,"))
    assert float(wall.split(",")[2]) == pytest.approx(100 * iou["wall"], abs=0.06)
