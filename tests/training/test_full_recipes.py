"""The recipes for the public data sets, with their own networks, on miniatures."""

import pytest

import danet
from danet.training import preparation
from danet.training.recipe import read_recipe
from tests.training import miniatures


def briefly(name, steps=2):
    recipe = read_recipe(name).with_schedule(steps=steps, batch_points=500, crop_points=500)
    if recipe.task == "rooms":
        return recipe
    return recipe.model_copy(update={"shapes": recipe.shapes.model_copy(update={"batch": 2})})


def test_area_5_is_left_out_and_tested_on(tmp_path):
    root = miniatures.s3dis(tmp_path / "Area_5 run" / "Stanford3dDataset_v1.2_Aligned_Version")
    danet.train([root], tmp_path / "out", recipe=briefly("s3dis-area5"))
    card = danet.load_checkpoint(tmp_path / "out").card
    assert [scan.points for scan in card.trained_on] == [1501, 1502, 1503, 1504, 1506]
    assert list(card.scores) == ["Area 5"]


def test_six_folds_prepare_each_room_once_and_are_not_trained_twice(tmp_path, monkeypatch):
    root, read = miniatures.s3dis(tmp_path / "s3dis"), []
    monkeypatch.setattr(
        preparation, "read_scan", lambda p, _, **how: read.append(p) or danet.read_scan(p)
    )
    recipe = briefly("s3dis-6fold", steps=1)
    scores = danet.train([root], tmp_path / "out.st", recipe=recipe).card.scores
    assert len(read) == len(set(read)) == 6
    *folds, pooled = (each["overall_accuracy"] for each in scores.values())
    assert pooled == pytest.approx(sum(folds) / 6, abs=1e-3)
    for area in range(1, 7):
        card = danet.load_checkpoint(tmp_path / f"out.area_{area}.st").card
        assert {scan.points - 1500 for scan in card.trained_on} == set(range(1, 7)) - {area}

    (tmp_path / "out.area_6.st").unlink()
    steps = []
    again = danet.train(
        [root], tmp_path / "out.st", recipe=recipe, progress=lambda _, s: steps.append(s)
    )
    assert again.card.scores == scores
    assert sum(step.startswith("Step") for step in steps) == 1
    with pytest.raises(danet.DanetError, match=r"area_1\.st: is from another run"):
        danet.train([root], tmp_path / "out.st", recipe=recipe.with_schedule(seed=1))


@pytest.mark.parametrize(
    ("name", "layout", "measure"),
    [
        ("modelnet10", miniatures.modelnet_hdf5, "overall_accuracy"),
        ("modelnet40", miniatures.modelnet_hdf5, "overall_accuracy"),
        ("modelnet40", miniatures.modelnet_off, "overall_accuracy"),
        ("modelnet40", miniatures.modelnet_resampled, "overall_accuracy"),
        ("shapenet-part", miniatures.shapenet_part, "instance_miou"),
    ],
)
def test_shape_recipes_run(tmp_path, name, layout, measure):
    danet.train([layout(tmp_path / "set", each=2)], tmp_path / "out", recipe=briefly(name))
    card = danet.load_checkpoint(tmp_path / "out").card
    assert card.curve[-1].step == 2
    assert measure in card.scores["Test shapes"]
    assert "research only" in card.terms
