"""Drafts after a crash, and two windows on one scan."""

import gc
import shutil
from pathlib import Path

import numpy as np
import pytest

from app.services.preferences import drafts_folder
from app.services.workspace import load_workspace
from tests.analysis.samples import named
from tests.app.shell.user import Answer, answering

STORED = Path(__file__).parents[2] / "stored" / "0.1.0"
SAVED = {"heizkörper": list(range(100, 400)), "table": list(range(1000, 1050))}


@pytest.fixture
def folder(tmp_path):
    """With office.ply, and office.danet, which holds SAVED."""
    (tmp_path / "project").mkdir()
    for name in ("office.ply", "office.danet", "tiny.safetensors"):
        shutil.copy(STORED / name, tmp_path / "project")
    return tmp_path / "project"


def by_class(corrections):
    names = named(corrections.labels, corrections.vocabulary.classes)
    return {name: np.flatnonzero(names == name).tolist() for name in set(names.tolist()) - {""}}


def shown(user):
    return by_class(user.state.corrections)


def saved_in(path):
    return by_class(load_workspace(path, ("s3dis",)).settings["corrections"])


def label(user, points, name):
    user.studio.editor.label(np.array(points), name)
    user.wait()


def crash(user):
    """Leave the draft as a killed program does: on disk, and with nobody to hold its lock."""
    user.studio.editor.drafts = None
    gc.collect(0)
    user.window.hide()


def drafts():
    return list(drafts_folder().glob("*.json"))


def test_a_draft_of_the_bare_scan_leaves_a_workspace_whole(user, other_user, folder):
    user.open(folder / "office.ply")
    label(user, [1, 2, 3], "chair")
    crash(user)
    (later := other_user()).open(folder / "office.danet")
    assert (shown(later), later.studio.editor.unsaved) == (SAVED, False)
    assert "of 3 points" in later.window.recovery.message.text()

    later.click(later.window.recovery.remedy_button)
    assert shown(later) == SAVED | {"chair": [1, 2, 3]}
    later.choose("Save Workspace")
    assert saved_in(folder / "office.danet") == shown(later)
    assert (drafts(), later.window.recovery.isVisible()) == ([], False)


def test_a_draft_that_is_not_taken_waits_for_its_own_scan(user, other_user, folder):
    user.open(folder / "office.ply")
    label(user, [100, 101], "chair")
    crash(user)
    (later := other_user()).open(folder / "office.danet")
    label(later, [5], "door")
    later.choose("Save Workspace")
    later.open(folder / "office.ply")
    assert shown(later) == {"chair": [100, 101]}


def test_an_offered_draft_can_be_discarded(user, other_user, folder):
    user.open(folder / "office.ply")
    label(user, [1], "chair")
    crash(user)
    (later := other_user()).open(folder / "office.danet")
    later.click(later.window.recovery.other_button)
    assert (shown(later), drafts(), later.window.recovery.isVisible()) == (SAVED, [], False)


@pytest.mark.parametrize("name", ["office.danet", "office.ply"])
def test_a_draft_of_a_workspace_comes_back_with_its_erasures(user, other_user, folder, name):
    user.open(folder / "office.danet")
    label(user, SAVED["table"], None)
    label(user, [100], "chair")
    made = shown(user)
    for _ in range(2):  # what has been recovered outlives the next crash too
        crash(user)
        (user := other_user()).open(folder / name)
        assert (shown(user), user.studio.editor.unsaved, len(drafts())) == (made, True, 1)


def test_a_released_draft_leaves_a_workspace_whole_and_opens_with_its_scan(user, folder):
    shutil.copytree(STORED / "drafts", drafts_folder())
    user.open(folder / "office.danet")
    assert (shown(user), user.studio.editor.unsaved) == (SAVED, False)
    user.open(folder / "office.ply")
    assert shown(user) == {"pipe": list(range(380, 420))}


def test_two_windows_keep_their_own_drafts(user, other_user, folder):
    user.open(folder / "office.ply")
    label(user, [1, 2], "chair")
    (second := other_user()).open(folder / "office.ply")
    assert shown(second) == {}
    label(second, [7], "door")
    with answering(Answer.Discard):
        assert second.window.close()
    crash(user)
    (later := other_user()).open(folder / "office.ply")
    assert shown(later) == {"chair": [1, 2]}


def test_a_window_does_not_save_over_what_another_has_saved(user, other_user, folder):
    second = other_user()
    for each, points, name in ((user, [1], "chair"), (second, [2], "door")):
        each.open(folder / "office.danet")
        label(each, points, name)
    user.choose("Save Workspace")
    with answering(Answer.Save, folder / "mine"):
        second.choose("Save Workspace")
    assert saved_in(folder / "office.danet") == SAVED | {"chair": [1]}
    assert saved_in(folder / "mine.danet") == SAVED | {"door": [2]}


def test_corrections_are_not_given_up_for_a_workspace_that_does_not_open(user, folder):
    (folder / "cut.danet").write_text("{")
    user.open(folder / "office.ply")
    label(user, [1], "chair")
    with answering(Answer.Discard):
        user.open(folder / "cut.danet")
    assert (user.studio.editor.unsaved, len(drafts())) == (True, 1)
    with answering(Answer.Discard):
        user.open(folder / "office.danet")
    assert (shown(user), drafts()) == (SAVED, [])


def test_a_damaged_draft_is_reported_and_set_aside(user, folder):
    shutil.copytree(STORED / "drafts", drafts_folder())
    (draft,) = drafts_folder().glob("5964-*")
    draft.write_text(cut := draft.read_text()[:-40])
    user.open(folder / "office.ply")
    assert "damaged" in user.window.banner.message.text()
    assert [path.read_text() for path in drafts_folder().glob("5964-*")] == [cut]
    assert not draft.exists()
