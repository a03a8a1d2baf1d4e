"""A run in the window is lost neither to its target nor to a crash."""

import shutil
from pathlib import Path

import pytest

from app.panels import fine_tuning
from danet.models.card import read_card
from danet.training import train
from danet.training.loop import Trainer
from tests.app.shell.user import Answer, answering

STORED = Path(__file__).parents[2] / "stored" / "0.1.0"


@pytest.fixture
def tuning(user, monkeypatch):
    """The panel, set to tune a tiny checkpoint on small batches until it is stopped."""

    def small(name):
        recipe = read_recipe(name).with_schedule(batch_points=500, crop_points=500)
        return recipe.model_copy(update={"retention": type(recipe.retention)()})

    read_recipe = train.read_recipe
    monkeypatch.setattr(train, "read_recipe", small)
    user.open(STORED / "tiny.safetensors", STORED / "office.ply")
    user.studio.choose_checkpoint(user.state.checkpoints[-1])
    user.choose("Fine-tune…")
    return user.window.tabs.teach.fine_tuning


def start(user, tuning, output, *answers, steps=1):
    with answering(output, *answers) as asked:
        tuning.start_button.click()
        user.qtbot.waitUntil(
            lambda: len(tuning.watch.history) >= steps or user.studio.jobs.idle, timeout=120_000
        )
    tuning.refresh()  # which enables Stop and Keep
    return asked


def test_the_target_is_checked_before_the_first_step(user, tuning, tmp_path, monkeypatch):
    scan = Path(shutil.copy(STORED / "office.ply", tmp_path / "scan.safetensors"))
    monkeypatch.setattr(fine_tuning, "ask_where_to_save", lambda *_: scan)
    monkeypatch.setattr(Trainer, "run", None)
    user.click(tuning.start_button)
    assert "this is a scan" in user.window.banner.message.text()


def test_a_result_that_cannot_be_saved_is_offered_another_place(user, tuning, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    start(user, tuning, disk / "mine")
    disk.rmdir()
    user.click(tuning.stop_button)
    assert "cannot be written" in user.window.banner.message.text()
    with answering(Answer.Cancel):
        assert not user.window.close()
    with answering(tmp_path / "mine"):
        user.click(tuning.save_button)
    assert read_card(child := tmp_path / "mine.safetensors").curve[-1].step >= 1
    assert (user.state.pane.checkpoint, user.window.banner.isVisible()) == (str(child), False)


def test_a_run_that_broke_off_goes_on_and_one_that_is_discarded_does_not(
    user, tuning, tmp_path, monkeypatch
):
    unfinished = tmp_path / "mine.safetensors.resume"
    with monkeypatch.context() as crash:
        crash.setattr("app.services.fine_tuning.drop_unfinished_run", lambda output: None)
        start(user, tuning, tmp_path / "mine", steps=5)
        watch = tuning.watch
        user.click(tuning.cancel_button)
    steps, first = Trainer._steps, []
    monkeypatch.setattr(
        Trainer, "_steps", lambda own, log: first.append(own.position.step) or steps(own, log)
    )
    start(user, tuning, tmp_path / "mine", steps=len(watch.history) + 1)
    assert (first, unfinished.exists()) == ([len(watch.history)], True)
    user.click(tuning.cancel_button)
    assert not list(tmp_path.glob("mine*"))


def test_another_unfinished_run_is_given_up_only_by_the_user(user, tuning, tmp_path):
    other = Path(shutil.copy(STORED / "unfinished.safetensors.resume", tmp_path))
    (question,) = start(user, tuning, tmp_path / "unfinished", Answer.Cancel)
    assert other.name in question
    assert (other.exists(), tuning.running) == (True, False)
    start(user, tuning, tmp_path / "unfinished", Answer.Discard)
    user.click(tuning.stop_button)
    assert [path.name for path in tmp_path.glob("unfinished*")] == ["unfinished.safetensors"]
