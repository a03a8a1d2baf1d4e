from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import danet
from danet.data.architecture import Preprocessing
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES, ClassList
from danet.io import write_scan
from danet.training.label_sets import LabelSets
from danet.training.loop import OnDevice
from danet.training.recipe import Retention, read_recipe
from danet.training.rehearsed_rooms import rehearsed_rooms
from danet.training.retention import Rehearsal, rehearsing_objective, rooms_to_rehearse
from tests.training.miniatures import TINY, box_room, on_a_cube


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parent")
    (folder / "tiny.toml").write_text(TINY.replace("steps = 12", "steps = 80"))
    return danet.train([box_room()], folder / "parent", recipe=folder / "tiny.toml")


def room_with_a_crate(seed):
    """Only the crate, which is the last 1,500 points, is labelled."""
    rng = np.random.default_rng(seed)
    crate = on_a_cube(1500, rng)[0] * 0.7 + (*rng.uniform(1, 1.5, 2), 0.3)
    labels = np.repeat([-1, 0], [12_000, 1500])
    classes = ClassList(("crate",), ("#123456",))
    return danet.Scan.from_points([*box_room(seed).xyz, *crate], None, labels, classes=classes)


@pytest.mark.parametrize("retains", [True, False])
def test_a_new_class_alone_is_learned_and_only_retention_keeps_the_old(tmp_path, parent, retains):
    recipe = read_recipe("fine-tune")
    recipe = recipe.with_schedule(steps=60, batch_points=3000, crop_points=3000, learning_rate=0.01)
    recipe = recipe if retains else recipe.model_copy(update={"retention": Retention()})
    child = danet.train([room_with_a_crate(1)], tmp_path / "child", parent=parent, recipe=recipe)
    prediction = danet.segment(room_with_a_crate(2), child, even_if_no_room=True).prediction
    assert np.mean(prediction[12_000:] == child.classes.names.index("crate")) > 0.8
    old_classes_right = np.mean(prediction[:12_000] == box_room(2).labels)
    assert old_classes_right > 0.85 if retains else old_classes_right < 0.5


def test_each_usual_class_is_rehearsed_in_many_upright_rooms():
    rooms = list(rehearsed_rooms())
    held = sum(np.bincount(room.labels, minlength=len(INDOOR_CLASSES)) > 100 for room in rooms)
    assert held.min() >= 3
    floor = S3DIS_CLASSES.names.index("floor")
    assert max(abs(np.median(room.xyz[room.labels == floor, 2])) for room in rooms) < 0.05
    assert max(room.colors.max() for room in rooms) > 250


def test_rehearsal_teaches_the_usual_classes_and_is_silent_on_the_users_own():
    classes = ClassList(("monitor", *S3DIS_CLASSES.names), ("#123456", *S3DIS_CLASSES.colors))
    rooms = rooms_to_rehearse(LabelSets(classes), Preprocessing())
    crops = Rehearsal(rooms, classes.names, Preprocessing())
    labels = crops.draw(np.random.default_rng(0), read_recipe("fine-tune").schedule).labels
    logits = torch.zeros(len(labels), len(classes), requires_grad=True)
    rehearsing_objective(classes, logits, OnDevice(None, torch.tensor(labels), None))[0].backward()
    assert not logits.grad[:, 0].any()
    taught = {classes.names[label] for label in logits.grad.argmin(dim=1).unique()}
    assert {"floor", "wall", "ceiling"} <= taught


def test_a_parent_with_none_of_the_usual_classes_has_nothing_to_rehearse(tmp_path, parent):
    names = tuple(f"class {number}" for number in range(len(parent.classes)))
    classes = replace(parent.classes, names=names)
    recipe = read_recipe("fine-tune").with_schedule(steps=10, batch_points=500, crop_points=500)
    foreign = parent.with_card(classes=classes)
    child = danet.train([box_room(1, classes)], tmp_path / "child", parent=foreign, recipe=recipe)
    assert child.classes == classes


def test_the_saved_weights_lie_between_the_parents_and_the_last_steps(tmp_path, parent):
    recipe = read_recipe("fine-tune").with_schedule(steps=3, batch_points=500, crop_points=500)
    moves = []
    for share in 0, 0.25:
        recipe = recipe.model_copy(update={"retention": Retention(drawn_back=share)})
        danet.train([box_room(1)], tmp_path / "child", parent=parent, recipe=recipe)
        child = danet.load_checkpoint(tmp_path / "child")
        moves.append(child.network.scores.weight - parent.network.scores.weight)
    assert moves[0].abs().max() > 1e-4
    torch.testing.assert_close(moves[1], 0.75 * moves[0], rtol=0, atol=1e-6)


def test_a_card_knows_its_own_and_its_parents_scans_again(tmp_path, parent):
    recipe = read_recipe("fine-tune").with_schedule(steps=1, batch_points=500, crop_points=500)
    danet.train([room_with_a_crate(1)], tmp_path / "child", parent=parent, recipe=recipe)
    card = danet.load_checkpoint(tmp_path / "child").card
    assert "trained on 11% of the points" in card.training_on(room_with_a_crate(1)).remark
    assert card.training_on(box_room()).labelled == 12_000
    assert card.training_on(box_room(1)) is None

    moved = Rotation.from_euler("zx", (40, 90), degrees=True).apply(box_room().xyz[::-1])
    write_scan(danet.Scan.from_points(1000 * moved + 5e6), tmp_path / "renamed.las")
    assert card.training_on(danet.read_scan(tmp_path / "renamed.las")).name == "box"
    assert card.training_on(replace(box_room(), labels=None))
