import numpy as np
import pytest
import torch

import danet
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES
from danet.io import write_scan
from danet.training import nyu
from danet.training.label_sets import LabelSets, meanings_of
from danet.training.loss import segmentation_loss
from danet.training.recipe import Simulated, Views, read_recipe
from tests.training.miniatures import box_room

number = INDOOR_CLASSES.names.index


def members(sets, label):
    return {sets.classes.names[i] for i in np.flatnonzero(sets.table[:, label])}


def test_a_label_covers_the_finer_classes_that_its_list_lacks():
    sets = LabelSets(INDOOR_CLASSES)
    of_s3dis, own = (sets.numbers(meanings_of(each)) for each in (S3DIS_CLASSES, INDOOR_CLASSES))
    assert members(sets, of_s3dis[number("bookcase")]) == {"bookcase", "cabinet"}
    assert {"clutter", "screen", "outside"} < members(sets, of_s3dis[number("clutter")])
    assert sets.names[of_s3dis[number("clutter")]] == "clutter"
    assert own.tolist() == [*range(27), -1]


def test_a_network_of_13_classes_learns_a_bed_as_clutter():
    numbers = LabelSets(S3DIS_CLASSES).numbers(meanings_of(INDOOR_CLASSES))
    assert numbers[[number("bed"), number("cabinet"), number("wall")]].tolist() == [12, 10, 2]


def test_the_loss_teaches_a_set_and_nothing_within_it():
    sets = LabelSets(INDOOR_CLASSES)
    label = int(sets.numbers([("bookcase", "cabinet")])[0])
    logits, labels = torch.randn(300, 27, requires_grad=True), torch.full((300,), label)
    table, pair = torch.from_numpy(sets.table), [number("bookcase"), number("cabinet")]
    loss, _ = segmentation_loss(logits, labels, table)
    loss.backward()
    assert (logits.grad[:, pair].sum(dim=0) < 0).all()
    swapped = logits.detach().clone()
    swapped[:, pair] = swapped[:, pair[::-1]]
    torch.testing.assert_close(segmentation_loss(swapped, labels, table)[0], loss.detach())
    swapped[:, pair[1]] = 20
    assert segmentation_loss(swapped, labels, table)[1] == 1


def view(seed=0):
    room = box_room(seed)
    ids = np.array([22, 2, 1], np.uint8)[room.labels]
    ids[:3] = 0, 18, 25
    return danet.Scan.from_points(room.xyz, fields={"nyu": ids}, name=f"view {seed}")


def test_a_view_is_scored_on_one_class_a_point():
    labels = nyu.with_truth(view()).labels
    assert labels[:3].tolist() == [-1, -1, number("screen")]
    np.testing.assert_array_equal(labels[3:], box_room().labels[3:])


def test_the_large_indoor_recipe_runs_whole_on_miniatures(tmp_path):
    first = tmp_path / "first.toml"
    first.write_text(
        'classes = "indoor"\n[simulated]\nrooms = 1\nshare = 1\n'
        "[schedule]\nsteps = 1\nbatch_points = 900\ncrop_points = 900"
    )
    recipe = read_recipe("indoor-large").with_schedule(
        steps=2, batch_points=2000, crop_points=500, loaders=0
    )
    small = {"pretraining": str(first), "simulated": Simulated(rooms=1, share=0.3)}
    write_scan(view(), tmp_path / "view.ply")
    made = danet.train(
        [box_room(), tmp_path / "view.ply"],
        tmp_path / "out.safetensors",
        recipe=recipe.model_copy(update=small),
        validate={"views": view(1)},
    )
    saved = danet.load_checkpoint(tmp_path / "out.safetensors")
    assert saved.classes == INDOOR_CLASSES
    assert {scan.name for scan in saved.card.trained_on} == {"box", "view"}
    assert 0 <= saved.card.scores["views"]["miou"] <= 1
    torch.testing.assert_close(saved.network.state_dict(), made.network.state_dict())
    assert (tmp_path / "out.safetensors").stat().st_size < 2.1 * saved.card.parameters


def test_a_recipe_for_views_needs_some(tmp_path, recipe):
    wanted = read_recipe(recipe).model_copy(update={"classes": "indoor", "nyu": Views(share=0.5)})
    with pytest.raises(danet.DanetError, match="needs NYU views"):
        danet.train([box_room()], tmp_path / "out", recipe=wanted)
