import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
import torch

import danet
from danet.cli import build_cli, run
from danet.data.classes import S3DIS_CLASSES, ClassList
from danet.io import write_scan
from danet.models.checkpoint import UnsavedCheckpoint
from danet.progress import Cancelled
from danet.training.assessment import calibrated
from danet.training.loss import segmentation_loss
from danet.training.recipe import read_recipe
from danet.training.watch import Watch
from tests.training.miniatures import TINY, box_room


def test_training_learns_and_the_card_tells_how(tmp_path, recipe):
    recipe.write_text(TINY.replace("steps = 12", "steps = 80"))
    output = tmp_path / "box.safetensors"
    danet.train([box_room()], output, recipe=recipe, validate={"other": [box_room(1)]})
    card = danet.load_checkpoint(output).card
    assert card.scores["other"]["miou"] > 0.8
    assert card.curve[-1].step == 80
    assert card.curve[-1].loss < card.curve[0].loss / 2
    assert (card.training_data, card.terms) == ("box.", "For tests only.")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["box.safetensors", "tiny.toml"]


def stop_at(step):
    def progress(done, text):
        if text.startswith(f"Step {step},"):
            raise Cancelled

    return progress


def test_a_stopped_run_goes_on_to_the_same_weights(tmp_path, recipe):
    whole = danet.train([box_room()], tmp_path / "whole", recipe=recipe)
    with pytest.raises(Cancelled):
        danet.train([box_room()], tmp_path / "broken", recipe=recipe, progress=stop_at(5))
    # A run that began anew would reach step 2 and be stopped.
    resumed = danet.train([box_room()], tmp_path / "broken", recipe=recipe, progress=stop_at(2))
    weights = resumed.network.state_dict()
    torch.testing.assert_close(weights, whole.network.state_dict(), rtol=0, atol=0)
    assert resumed.card.curve == whole.card.curve


def test_a_stopped_run_is_not_mixed_with_other_scans(tmp_path, recipe):
    with pytest.raises(Cancelled):
        danet.train([box_room()], tmp_path / "run", recipe=recipe, progress=stop_at(1))
    with pytest.raises(danet.DanetError, match=r"run\.resume.*other scans or settings"):
        danet.train([box_room(1)], tmp_path / "run", recipe=recipe)


def test_a_damaged_run_is_kept_and_the_way_on_is_named(tmp_path, recipe):
    (unfinished := tmp_path / "run.resume").write_bytes(b"cut off")
    with pytest.raises(danet.DanetError, match=r"run\.resume.*damaged.*delete it to start anew"):
        danet.train([box_room()], tmp_path / "run", recipe=recipe)
    assert unfinished.read_bytes() == b"cut off"


def test_a_child_keeps_its_parents_classes_network_and_terms(tmp_path, recipe):
    parent = danet.train([box_room()], tmp_path / "parent", recipe=recipe)
    own = ClassList(("skylight", "FLOOR", "wall", "unused"), ("#111111",) * 4)
    child = danet.train([box_room(1, own)], tmp_path / "child", parent=parent, minutes=1e-4)
    assert child.classes.names == (*S3DIS_CLASSES.names, "skylight")
    assert child.card.architecture == parent.card.architecture
    assert child.card.terms == "For tests only."
    kept, before = child.network.scores.weight[:-1], parent.network.scores.weight
    torch.testing.assert_close(kept, before, rtol=0, atol=0.01)


def test_calibration_undoes_a_wrong_temperature(tmp_path, recipe):
    checkpoint = danet.train([box_room()], tmp_path / "box", recipe=recipe)
    right = calibrated(checkpoint, [box_room(1)]).card.temperature
    again = calibrated(checkpoint.with_card(temperature=2 * right), [box_room(1)])
    assert again.card.temperature < 1.1 * right


def test_unlabelled_points_do_not_count():
    logits, labels = torch.randn(50, 4), torch.randint(4, (50,))
    labels[30:] = -1
    known = segmentation_loss(logits[:30], labels[:30])
    torch.testing.assert_close(segmentation_loss(logits, labels), known)
    assert known[1] == pytest.approx((logits.argmax(dim=1) == labels)[:30].float().mean())


def test_the_command_trains_and_overwrites_only_when_forced(tmp_path, recipe, capsys):
    write_scan(box_room(), tmp_path / "box.ply")
    argv = ["train", f"{tmp_path}/box.ply", "-o", f"{tmp_path}/out", "--recipe", str(recipe)]
    assert run(build_cli(), argv) == 0
    assert "12 steps" in capsys.readouterr().out
    assert run(build_cli(), argv) == 1
    assert "--force" in capsys.readouterr().err
    assert run(build_cli(), [*argv, "--force"]) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Name the labelled scans"),
        ("gone.ply", "gone.ply: there is no such file"),
        ("bare.ply", "bare.ply: it has no true labels"),
        ("box.ply --validate same=box.ply", "among the training scans"),
        ("box.ply --validate box.ply", "SET=PATH"),
        ("box.ply --minutes 0", "above zero"),
        ("box.ply --recipe typo.toml", "schedule.stepz: unknown setting"),
        ("box.ply --recipe nothing", "the shipped recipes are"),
        ("box.ply --recipe box.ply", "not a TOML file"),
        ("box.ply --recipe fine-tune", "with --from"),
        ("box.ply --recipe s3dis-area5", "no rooms of Area_1"),
        (". --recipe modelnet40", "not laid out as ModelNet"),
        (". --recipe shapenet-part", "not ShapeNet part"),
        ("gone --recipe modelnet40", "gone: there is no such folder"),
        ("box.ply --recipe modelnet10 --from s3dis", "choose one that classifies shapes"),
        ("box.ply --tensorboard box.ply", "cannot be used as a folder"),
        ("box.ply --device abacus", "no device 'abacus'"),
        ("box.ply -o nowhere/out", "a folder that exists"),
    ],
)
def test_mistakes_are_named_before_training(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_scan(box_room(), "box.ply")
    write_scan(danet.Scan.from_points(box_room().xyz), "bare.ply")
    (tmp_path / "typo.toml").write_text("[schedule]\nstepz = 1")
    assert run(build_cli(), ["train", "-o", "out", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err


def test_the_plain_recipe_differs_only_in_its_switches():
    full, plain = (read_recipe(name) for name in ("s3dis", "s3dis-plain"))
    switched_off = full.architecture.model_copy(update={"use_density": False, "use_iam": False})
    assert plain.architecture == switched_off
    for setting in ("preprocessing", "schedule", "simulated", "pretraining"):
        assert getattr(plain, setting) == getattr(full, setting)


def test_a_checkpoint_never_replaces_a_scan(tmp_path, recipe):
    write_scan(box_room(), tmp_path / "box.ply")
    with pytest.raises(danet.DanetError, match="a scan's name"):
        danet.train([tmp_path / "box.ply"], tmp_path / "box.ply", recipe=recipe)
    assert len(danet.read_scan(tmp_path / "box.ply")) == len(box_room())


def test_a_label_out_of_range_is_named(tmp_path, recipe):
    room = box_room()
    with pytest.raises(danet.DanetError, match="box: a label is out of range"):
        danet.train([replace(room, labels=room.labels + 11)], tmp_path / "out", recipe=recipe)


def test_a_watched_run_shows_its_curve_and_ends_early_with_its_result(tmp_path, recipe):
    watch, seen = Watch(), []

    def progress(done, text):
        seen.append(len(watch.curve))
        if len(watch.curve) == 4:
            watch.finish()

    danet.train([box_room()], tmp_path / "out", recipe=recipe, watch=watch, progress=progress)
    assert seen[-5:] == [1, 2, 3, 4, 5]
    assert danet.load_checkpoint(tmp_path / "out").card.curve == watch.curve
    assert not (tmp_path / "out.resume").exists()


def test_a_run_that_is_not_to_be_resumed_leaves_nothing(tmp_path, recipe):
    with pytest.raises(Cancelled):
        danet.train([box_room()], tmp_path / "x", recipe=recipe, resume=False, progress=stop_at(1))
    assert list(tmp_path.iterdir()) == [recipe]


def test_what_came_before_counts_against_the_time(tmp_path, recipe, monkeypatch):
    clock = [1000.0]
    for name in ("monotonic", "perf_counter"):
        monkeypatch.setattr(time, name, lambda: clock[0])

    def tick(done, text):
        clock[0] += text.startswith("Step")

    danet.train(
        [box_room()], tmp_path / "x", recipe=recipe, minutes=0.5, started=990, progress=tick
    )
    assert 27 <= clock[0] - 990 <= 30


def test_loaders_do_not_change_the_result(tmp_path, recipe):
    alone, helped = (
        danet.train(
            [box_room()], tmp_path / "x", recipe=read_recipe(recipe).with_schedule(loaders=n)
        )
        for n in (0, 3)
    )
    weights = helped.network.state_dict()
    torch.testing.assert_close(weights, alone.network.state_dict(), rtol=0, atol=0)


def test_tensorboard_gets_each_step_once_though_the_run_is_broken(tmp_path, recipe):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    settings = {"recipe": recipe, "tensorboard": tmp_path / "logs"}
    with pytest.raises(Cancelled):
        danet.train([box_room()], tmp_path / "x", **settings, progress=stop_at(5))
    curve = danet.train([box_room()], tmp_path / "x", **settings).card.curve
    logged = EventAccumulator(str(tmp_path / "logs")).Reload().Scalars("loss")
    assert [event.step for event in logged] == list(range(1, 13))
    np.testing.assert_allclose([e.value for e in logged], [p.loss for p in curve], atol=1e-3)


def test_one_path_may_stand_for_a_list(tmp_path, recipe):
    (tmp_path / "rooms").mkdir()
    write_scan(box_room(), tmp_path / "rooms" / "box.ply")
    card = danet.train(str(tmp_path / "rooms"), tmp_path / "out", recipe=recipe).card
    assert [scan.name for scan in card.trained_on] == ["box"]
    assert (card.schedule["steps"], card.schedule["seed"]) == (12, 0)
    assert card.terms == "For tests only."


def test_s3dis_rooms_bring_their_terms_to_any_recipe(tmp_path, recipe):
    write_scan(box_room(), tmp_path / "Area_3_office_7.ply")
    card = danet.train([tmp_path / "Area_3_office_7.ply"], tmp_path / "out", recipe=recipe).card
    assert "non-commercial research only, as S3DIS is" in card.terms


def test_numbers_are_trained_on_as_s3dis_when_the_user_says_so(tmp_path, recipe):
    room = box_room()
    np.save(tmp_path / "room.npy", np.column_stack([room.xyz, 99 + room.xyz, 2 - room.labels]))
    with pytest.raises(danet.DanetError, match="--class-list s3dis"):
        danet.train([tmp_path / "room.npy"], tmp_path / "out", recipe=recipe)
    made = danet.train([tmp_path / "room.npy"], tmp_path / "out", recipe=recipe, class_list="s3dis")
    assert made.card.trained_on[0].labelled == len(room)


def test_a_result_that_cannot_be_saved_is_not_lost(tmp_path, recipe):
    (folder := tmp_path / "stick").mkdir()
    recipe.write_text(f"{TINY}seconds_a_snapshot = 0")
    with pytest.raises(UnsavedCheckpoint) as caught:
        danet.train(
            [box_room()],
            folder / "out",
            recipe=recipe,
            progress=lambda *_: shutil.rmtree(folder, ignore_errors=True),
        )
    caught.value.checkpoint.save(tmp_path / "elsewhere")
    assert danet.load_checkpoint(tmp_path / "elsewhere").card.curve[-1].step == 12


def test_gradients_are_clipped_as_every_device_can(tmp_path, recipe, monkeypatch):
    # As on MPS, where asking for the grouped form raises.
    monkeypatch.setattr("torch.nn.utils.clip_grad._has_foreach_support", lambda *_: False)
    monkeypatch.setattr("torch.nn.utils.clip_grad._device_has_foreach_support", lambda *_: False)
    assert danet.train([box_room()], tmp_path / "out", recipe=recipe).card.curve[-1].step == 12


def test_a_stated_orientation_is_used_or_refused(tmp_path, recipe):
    with pytest.raises(danet.DanetError, match="floor"):
        danet.train([box_room()], tmp_path / "a", recipe=recipe, units="m", floor=5000)
    with pytest.raises(danet.DanetError, match="no orientation"):
        danet.train([box_room()], tmp_path / "a", recipe="s3dis-area5", up="y")
