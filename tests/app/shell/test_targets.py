"""What a save from the window may replace, and what it holds."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import danet
from app.launch import main
from app.services.preferences import recent_paths
from app.shell import files
from app.state.checkpoints import for_shapes
from app.widgets import dialogs, saving
from danet.io import write_scan
from danet.models.card import checkpoint_path
from tests.analysis.samples import named
from tests.app.shell.user import Answer, answering

STORED = Path(__file__).parents[2] / "stored" / "0.1.0"


@pytest.fixture
def office(tmp_path):
    return Path(shutil.copy(STORED / "office.ply", tmp_path))


def test_no_save_replaces_an_input_or_a_file_of_another_kind(user, office, tmp_path, monkeypatch):
    scan = danet.read_scan(office)
    write_scan(scan, listed := tmp_path / "listed.csv")
    write_scan(scan, unlisted := tmp_path / "unlisted.csv")
    misnamed = Path(shutil.copy(office, tmp_path / "scan.png"))
    (table := tmp_path / "costs.csv").write_text("Item,Price\nChair,40\n")
    user.open(office, listed)
    user.choose("Charts")
    actions = user.window.menus.actions
    for action, target in (
        (actions["Save Workspace As…"], office),
        (actions["Export Scan…"], office),
        (actions["Export Scan…"], listed),
        (actions["Export Scan…"], table),
        (actions["Export View…"], misnamed),
        (user.window.tabs.charts.export_action, misnamed),
        (user.window.tabs.rooms.export_action, unlisted),
    ):
        before = target.read_bytes()
        for module in (files, saving):
            monkeypatch.setattr(module, "ask_where_to_save", lambda *_, target=target: target)
        action.trigger()
        user.wait()
        assert target.read_bytes() == before, (action.text(), target)
        assert str(target) in user.studio.messages.pop()


def test_a_drawn_chart_does_not_replace_its_scan(office, tmp_path, capsys):
    write_scan(danet.read_scan(office), path := tmp_path / "office.csv")
    before = path.read_bytes()
    options = ["--chart", "histogram", "--field", "height", "--force"]
    assert main(["render", str(path), "-o", str(path), *options]) == 1
    assert path.read_bytes() == before
    assert "input" in capsys.readouterr().err


@pytest.mark.parametrize("typed", ["level 2.1", "office.ply"])
def test_a_name_with_a_dot_gets_its_suffix(user, office, typed):
    user.open(office)
    before, agreed = office.read_bytes(), [Answer.Yes] * (typed == office.name)
    with answering(office.with_name(typed), *agreed):
        user.choose("Save Workspace")
    assert office.read_bytes() == before
    user.open(office.with_name(f"{typed}.danet"))
    assert user.studio.messages == []


def test_the_final_name_is_confirmed_whatever_the_dialog_has_asked(user, office, monkeypatch):
    class Gnome(dialogs.QFileDialog):
        """It asks about the name as typed. Qt adds a default suffix afterwards."""

        def exec(self):
            self.selectFile(str(office.with_name(typed.pop(0))))
            return True

    user.open(office)
    (old := office.with_name("old.danet")).write_text("earlier work")
    monkeypatch.setattr(dialogs, "QFileDialog", Gnome)
    typed = ["old", "new", "old"]
    with answering(Answer.Cancel) as asked:
        user.choose("Save Workspace As…")
    assert asked == ["old.danet already exists. Replace it?"]
    assert (old.read_text(), office.with_name("new.danet").exists()) == ("earlier work", True)
    with answering(Answer.Yes):
        user.choose("Save Workspace As…")
    assert "DANet Studio workspace" in old.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
def test_a_latin_1_name_is_saved_and_found_again(user, office, tmp_path):
    scan = office.rename(tmp_path / os.fsdecode("büro.ply".encode("latin-1")))
    user.open(scan)
    assert (user.state.room.scan.name, recent_paths()) == ("büro", [scan])
    user.studio.editor.label(np.arange(5), "chair")
    with answering(tmp_path / "work"):
        user.choose("Save Workspace")
    assert user.studio.messages == []
    user.open(STORED / "office.ply")
    user.open(tmp_path / "work.danet")
    assert (user.state.room.scan.path, len(user.state.corrections.points)) == (scan, 5)


def test_an_error_goes_when_the_next_save_succeeds(user, office, tmp_path, monkeypatch):
    user.open(office)
    for target, fails in ((tmp_path / "gone" / "work.danet", True), (tmp_path / "w.danet", False)):
        monkeypatch.setattr(files, "ask_where_to_save", lambda *_, target=target: target)
        user.choose("Save Workspace")
        assert user.window.banner.isVisible() == fails


@pytest.mark.parametrize("field", ["corrected", "rgb"])
def test_visible_classes_are_exported_as_shown_and_as_corrected(viewer, tmp_path, field):
    scan, result = viewer.state.room.scan, viewer.state.result
    names = named(result.prediction, result.classes).astype(object)
    for old, new in (("wall", "chair"), ("floor", "wall")):
        points = np.flatnonzero(names == old)[:300]
        viewer.studio.editor.label(points, new)
        names[points] = new
    viewer.studio.update(cutaway=False)
    viewer.wait()
    viewer.click_class("wall")
    viewer.studio.set_pane(field=field)
    with answering(tmp_path / "rest.ply"):
        viewer.choose("Export Visible Classes…")
    saved, kept = danet.read_scan(tmp_path / "rest.ply"), np.flatnonzero(names != "wall")
    assert np.array_equal(viewer.overlay().look.visible(), kept)
    assert np.array_equal(saved.xyz, scan.xyz[kept])
    corrected = named(saved.fields["corrected"], saved.field_classes["corrected"])
    assert np.array_equal(corrected, names[kept])
    assert np.array_equal(saved.fields["prediction"], result.prediction[kept])


def test_a_classifier_saved_over_a_room_checkpoint_is_taken_for_a_classifier(
    viewer, plain, tmp_path
):
    mine = Path(shutil.copy(plain, tmp_path / "mine.safetensors"))
    viewer.open(mine)
    viewer.studio.choose_checkpoint(str(mine))
    viewer.wait()
    assert str(mine) in viewer.state.results
    shutil.copy(checkpoint_path("modelnet10"), mine)
    assert for_shapes(str(mine))
    viewer.choose("Segment")
    assert viewer.studio.messages == []
    assert viewer.window.shape_classes.isVisible()
    assert "dresser" in viewer.state.result.classes.names
