import json

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

import danet
from app.panels.class_list_dialog import ClassListDialog
from danet.io import Labelling, read_class_list, write_scan
from tests.app.shell.user import answering
from tests.training.miniatures import box_room


@pytest.fixture
def rooms(tmp_path):
    """Two rooms with NYU40's ids, of which only the second has a desk."""
    (folder := tmp_path / "rooms").mkdir()
    for seed in range(2):
        room = box_room(seed, count=3000)
        ids = np.array([22, 2, 1])[room.labels]
        ids[:seed] = 14
        fields = {"height": room.xyz[:, 2], "part": room.labels, "label": ids}
        write_scan(danet.Scan.from_points(room.xyz, fields=fields), folder / f"{seed}.ply")
    return folder


def ask(user):
    user.choose("Class List…")
    dialog = user.window.findChildren(ClassListDialog)[-1]
    return dialog, dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)


def true_names(user):
    truth = user.state.truth
    return {truth.classes.names[label] for label in np.unique(truth.values) if label >= 0}


def test_named_numbers_hold_for_the_folder_and_its_workspace(user, rooms, tmp_path):
    user.open(rooms)
    assert user.state.truth is None
    assert "Class List in the Teach menu" in user.window.scan_panel.notes.text()
    dialog, ok = ask(user)
    assert (dialog.field.values, dialog.field.currentText()) == (["part", "label"], "label")
    floor = np.count_nonzero(box_room(count=3000).labels == 1)
    assert [dialog.table.item(1, i).text().strip() for i in range(2)] == ["2", f"{floor:,}"]
    user.pick(dialog.lists, "S3DIS")
    assert (ok.isEnabled(), "lacks 22" in dialog.note.text()) == (False, True)
    user.pick(dialog.lists, "NYU40, in the indoor classes")
    dialog.names[22].lineEdit().selectAll()
    QTest.keyClicks(dialog.names[22], "roof")
    user.click(ok)
    assert true_names(user) == {"wall", "floor", "roof"}
    assert not user.window.scan_panel.notes.isVisible()
    user.open(user.state.folder[1])
    assert true_names(user) == {"wall", "floor", "roof", "table"}
    with answering(tmp_path / "work"):
        user.choose("Save Workspace")
    (tmp_path / "other.ply").write_bytes((rooms / "0.ply").read_bytes())
    user.open(tmp_path / "other.ply")
    assert user.state.truth is None
    user.open(tmp_path / "work.danet")
    assert true_names(user) == {"wall", "floor", "roof", "table"}
    assert not user.window.banner.isVisible()
    assert ask(user)[0].names[22].currentText() == "roof"


def test_a_workspace_from_before_class_lists_keeps_its_s3dis_numbers(user, tmp_path):
    xyz, work = box_room(count=3000).xyz, tmp_path / "work.danet"
    write_scan(danet.Scan.from_points(xyz, fields={"label": np.full(3000, 8)}), tmp_path / "a.ply")
    user.open(tmp_path / "a.ply")
    dialog, ok = ask(user)
    user.pick(dialog.lists, "S3DIS")
    user.click(ok)
    with answering(work):
        user.choose("Save Workspace")
    stored = json.loads(work.read_text())
    del stored["labelling"]
    work.write_text(json.dumps(stored))
    user.open(work)
    assert true_names(user) == {"chair"}
    assert not user.window.banner.isVisible()


@pytest.mark.parametrize(("predicted", "name"), [(False, ""), (True, "clutter")])
def test_a_vague_class_has_a_name_only_as_a_prediction(user, predicted, name):
    start = Labelling(read_class_list("scannet20"))
    dialog = ClassListDialog({"a.npy": {0: 5, 19: 7}}, start, user.window, predicted=predicted)
    assert [box.currentText() for box in dialog.names.values()] == ["wall", name]
