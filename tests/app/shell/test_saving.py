import json
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import danet
from app.services.workspace import load_workspace, save_workspace
from app.shell import files
from app.state.camera import Box
from app.state.upright import Overrides
from app.views import grid, tiles
from danet.errors import FileError
from danet.io import write_scan
from tests.app.shell.user import pixels, showing

KEPT = ("panes", "active_pane", "camera", "clip_box", "cutaway", "hidden_classes", "point_size")
KEPT += ("bandwidth", "log_density", "stage", "channel", "chart", "picked", "measured")


@pytest.fixture
def project(viewer, room_file, tmp_path):
    """A folder with the open scan and a workspace that has a selection."""
    folder = tmp_path / "project"
    folder.mkdir()
    room = viewer.state.room
    scan = replace(room.scan, path=Path(shutil.copy(room_file, folder)))
    viewer.studio.update(room=replace(room, scan=scan), picked=7)
    viewer.studio.select(room.positions[:, 2] < 1, "low")
    save_workspace(viewer.state, folder / "work.danet")
    return folder


def test_a_workspace_brings_everything_back_even_in_another_folder(
    user, room_file, renamed, tmp_path, answer_dialog
):
    folder = tmp_path / "before"
    folder.mkdir()
    mine = Path(shutil.copy(renamed, folder))
    user.open(Path(shutil.copy(room_file, folder)), mine)
    user.studio.reorient(Overrides(floor=-0.1))
    user.wait()
    user.studio.compare(["s3dis", str(mine)])
    user.studio.set_pane(1, field="attention")
    user.wait()
    user.drag(user.overlay(1), (100, 100), (140, 130))
    user.click_class("WALL")
    user.studio.select(user.state.room.positions[:, 0] < 3, "the left")
    user.studio.update(clip_box=Box((0, 0, 0), (9, 9, 1.5)), point_size=1.5, bandwidth=0.2, stage=2)
    user.studio.update(channel=3, chart="iou", picked=11, measured=(1, 2), log_density=True)
    saved, pictures = user.state, [user.sees(0), user.sees(1)]
    answer_dialog(folder / "work")
    user.choose("Save Workspace")

    user.choose("One Pane")
    user.open(room_file)
    user.studio.update(point_size=1.0, bandwidth=0.1, stage=1, channel=None, chart="shares")
    moved = folder.rename(tmp_path / "after")
    user.open(moved / "work.danet")
    assert not user.window.banner.isVisible()
    panes = (saved.panes[0], replace(saved.panes[1], checkpoint=str(moved / mine.name)))
    for name in KEPT:
        assert getattr(user.state, name) == getattr(replace(saved, panes=panes), name), name
    assert np.array_equal(user.state.selection.mask, saved.selection.mask)
    assert all(np.array_equal(user.sees(pane), pictures[pane]) for pane in (0, 1))


def test_a_moved_scan_is_noticed_and_can_be_located(viewer, project, tmp_path, monkeypatch):
    moved, room = (project / "room.ply").rename(tmp_path / "elsewhere.ply"), viewer.state.room
    viewer.open(project / "work.danet")
    assert "no longer at" in viewer.window.banner.message.text()
    assert viewer.state.room is room
    monkeypatch.setattr(files.QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    viewer.click(viewer.window.banner.remedy_button)
    assert viewer.state.room.scan.path == moved
    assert viewer.state.selection.description == "low"
    assert not viewer.window.banner.isVisible()


def test_a_moved_room_folder_is_located_as_a_folder(user, room_file, tmp_path, answer_dialog):
    (folder := tmp_path / "office_1").mkdir()
    scan = danet.read_scan(room_file)
    np.savetxt(folder / "office_1.txt", np.hstack([scan.xyz, scan.colors]), "%g")
    user.open(folder)
    save_workspace(user.state, tmp_path / "work.danet")
    (tmp_path / "moved").mkdir()
    moved = folder.rename(tmp_path / "moved" / folder.name)
    user.open(tmp_path / "work.danet")
    answer_dialog(moved)
    user.window.banner.remedy_button.click()
    user.wait()
    assert (user.state.room.scan.path, user.window.banner.isVisible()) == (moved, False)


def test_dialogs_start_beside_what_was_last_opened_or_saved(
    user, room_file, tmp_path, answer_dialog
):
    def start_of(action):
        def look():
            dialog = QApplication.activeModalWidget()
            seen.append(Path(dialog.directory().path()))
            dialog.reject()

        seen = []
        QTimer.singleShot(0, look)
        action.trigger()
        return seen[0]

    actions = [user.window.menus.actions[t] for t in ("Open…", "Open Folder…", "Export Scan…")]
    actions.append(user.window.tabs.checkpoints.add_action)
    user.open(room_file)
    assert set(map(start_of, actions)) == {room_file.parent}
    answer_dialog(tmp_path / "copy.ply")
    user.choose("Export Scan…")
    assert set(map(start_of, actions)) == {tmp_path}


def test_a_changed_scan_is_noticed_and_its_selection_dropped(viewer, project):
    scan = replace(viewer.state.room.scan, path=None)
    write_scan(scan.subset(np.arange(len(scan))[::-1]), project / "room.ply")
    viewer.open(project / "work.danet")
    assert "room.ply has changed" in viewer.window.banner.message.text()
    assert (viewer.state.selection, viewer.state.picked) == (None, None)


def test_damaged_and_newer_workspaces_are_refused_with_the_cause(project):
    path = project / "work.danet"
    good = json.loads(path.read_text())
    for cause, change in {
        "newer": {"version": 99},
        "no DANet Studio workspace": {"format": "other"},
        "settings.bandwidth": {"settings": good["settings"] | {"bandwidth": 0}},
        "camera": {"settings": good["settings"] | {"camera": {"distance": float("nan")}}},
        "active pane": {"settings": good["settings"] | {"active_pane": 3}},
        "selection": {"selection": ["low", "AAAA"]},
    }.items():
        path.write_text(json.dumps(good | change))
        with pytest.raises(FileError, match=cause):
            load_workspace(path, ("s3dis",))


def test_a_checkpoint_that_is_gone_gives_way_to_the_default(viewer, project):
    path = project / "work.danet"
    path.write_text(path.read_text().replace('"s3dis"', '"lost"'))
    found = load_workspace(path, ("s3dis",))
    assert "lost is gone" in found.warnings[0]
    assert (found.settings["panes"][0].checkpoint, found.segmented) == ("s3dis", [])


def test_the_scan_the_selection_and_the_visible_classes_are_exported(
    viewer, tmp_path, answer_dialog
):
    scan, result = viewer.state.room.scan, viewer.state.result
    low = scan.positions[:, 2] < 1
    viewer.studio.select(low)
    viewer.click_class("wall")
    for title, name, chosen in (
        ("Export Scan…", "all.ply", slice(None)),
        ("Export Selection…", "low.las", low),
        ("Export Visible Classes…", "rest.laz", result.prediction != 2),
    ):
        answer_dialog(tmp_path / name)
        viewer.choose(title)
        saved = danet.read_scan(tmp_path / name)
        assert np.allclose(saved.xyz, scan.xyz[chosen], rtol=0, atol=1e-3)
        assert np.array_equal(saved.fields["prediction"], result.prediction[chosen])
        assert np.array_equal(saved.labels, scan.labels[chosen])


def test_closing_waits_for_a_save(viewer, tmp_path, monkeypatch, answer_dialog, qtbot):
    export, go_on = files.export_points, threading.Event()
    monkeypatch.setattr(files, "export_points", lambda *given: go_on.wait(60) and export(*given))
    answer_dialog(tmp_path / "all.ply")
    viewer.window.menus.actions["Export Scan…"].trigger()
    assert not viewer.window.close()
    go_on.set()
    qtbot.waitUntil(lambda: not viewer.window.isVisible(), timeout=60_000)
    assert len(danet.read_scan(tmp_path / "all.ply")) == len(viewer.state.room)


def test_a_view_is_exported_for_print_with_its_legend(viewer, tmp_path, answer_dialog):
    viewer.choose("Dark")
    viewer.click_class("table")
    on_screen = viewer.sees()
    answer_dialog(tmp_path / "view")
    viewer.choose("Export View…")
    image = QImage(str(tmp_path / "view.png"))
    assert (image.width(), round(image.dotsPerMeterX() * 0.0254)) == (3000, 300)
    picture = pixels(image)[::4, ::4]
    colors = {name: color for name, color, _ in viewer.window.legend.entries}
    enlargement = (750 / on_screen.shape[1]) ** 2
    floor = showing(on_screen, colors["floor"]) * enlargement
    assert showing(picture, colors["floor"]) == pytest.approx(floor, rel=0.15)
    assert showing(picture, colors["table"]) == 0
    assert showing(picture[-60:], colors["ceiling"]) > 80  # cut away, but in the legend
    assert (picture[0, -1] == 255).all()
    assert np.array_equal(viewer.sees(), on_screen)


@pytest.mark.parametrize("orthographic", [False, True])
def test_the_tiles_of_a_picture_leave_no_seams(viewer, monkeypatch, orthographic):
    viewer.studio.update(camera=replace(viewer.state.camera, orthographic=orthographic))
    monkeypatch.setattr(grid, "PRINT_WIDTH", 900)
    pictures = []
    for side in (200, 900):
        monkeypatch.setattr(tiles, "_TILE", side)
        viewer.studio.jobs.start("picture", viewer.window.grid.picture(), pictures.append)
        viewer.wait()
    tiled, whole = (pixels(picture).astype(int) for picture in pictures)
    assert (abs(tiled - whole).max(axis=2) > 12).mean() < 0.002


def test_a_folder_opens_at_its_first_room_and_steps_on(user, room_file, tmp_path):
    (folder := tmp_path / "rooms").mkdir()
    for name in ("a.ply", "b.ply"):
        shutil.copy(room_file, folder / name)
    user.open(folder)
    assert user.window.tabs.rooms.isVisible()
    assert user.state.room.scan.name == "a"
    user.window.tabs.rooms.next_action.trigger()
    user.wait()
    assert user.state.room.scan.name == "b"
