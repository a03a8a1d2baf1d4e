import json

import numpy as np
import pytest
import torch

import danet
from danet.analysis.shape_scores import ShapeScores, part_miou
from danet.cli import build_cli, run
from danet.io import write_scan
from danet.models.shape_inputs import Shape
from danet.models.shapes import predict
from danet.progress import Cancelled
from danet.training import shapes
from tests.training import miniatures
from tests.training.miniatures import cloud_of, tiny_shape_recipe


def test_a_classifier_learns_from_clouds_and_knows_meshes(tmp_path, capsys):
    root, output = miniatures.modelnet_hdf5(tmp_path / "set"), tmp_path / "out"
    checkpoint = danet.train([root], output, recipe=tiny_shape_recipe("shapes", 80, held_out=0))
    assert checkpoint.card.scores["Test shapes"]["overall_accuracy"] == 1
    meshes = miniatures.modelnet_off(tmp_path / "meshes", each=1)
    command = ["evaluate", str(meshes), "--checkpoint", str(output), "--json", "--stress"]
    assert run(build_cli("evaluate"), command) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["shapes"] == 8
    assert min(report["overall_accuracy"], report["by_points"]["128"]) >= 7 / 8

    rng = np.random.default_rng(0)
    batch = [Shape(cloud_of(kind, rng)[0], 0) for kind in miniatures.KINDS]
    together, alone = (
        list(predict(checkpoint.network, checkpoint.card, b)) for b in (batch, batch[1:])
    )
    torch.testing.assert_close(together[1], alone[0], rtol=0, atol=0.05)

    child = danet.train([root], tmp_path / "child", parent=output, minutes=1e-4)
    assert child.card.scores["Test shapes"]["overall_accuracy"] >= 7 / 8


def test_the_best_step_is_kept_even_across_a_break(tmp_path, monkeypatch):
    judged = []

    def third_is_best(card, held_out, network):
        judged.append({name: value.clone() for name, value in network.state_dict().items()})
        return abs(len(judged) - 3)

    def stop(done, text):
        if text.startswith("Step 18,"):
            raise Cancelled

    monkeypatch.setattr(shapes, "_held_out_loss", third_is_best)
    root, recipe = miniatures.modelnet_hdf5(tmp_path / "set"), tiny_shape_recipe("shapes", 20)
    with pytest.raises(Cancelled):
        danet.train([root], tmp_path / "out", recipe=recipe, progress=stop)
    checkpoint = danet.train([root], tmp_path / "out", recipe=recipe)
    assert checkpoint.card.training_data == "12 shapes."
    assert (len(judged), checkpoint.card.chosen_step) == (6, 17)
    torch.testing.assert_close(checkpoint.network.state_dict(), judged[2], rtol=0, atol=0)


def test_parts_are_learned_and_follow_the_category(tmp_path):
    root, recipe = miniatures.shapenet_part(tmp_path / "set"), tiny_shape_recipe("parts", 60)
    danet.train([root], tmp_path / "out", recipe=recipe)
    scores = danet.load_checkpoint(tmp_path / "out").card.scores["Test shapes"]
    assert min(scores["instance_miou"], scores["class_miou"]) > 0.8
    points, below = cloud_of("Table", np.random.default_rng(1), 3000)
    table = danet.Scan.from_points(points * 1000)
    parts = danet.segment_parts(table, "table", tmp_path / "out")
    assert np.mean(parts == np.where(below, 48, 47)) > 0.9
    assert set(danet.segment_parts(table, "Mug", tmp_path / "out")) <= {36, 37}
    with pytest.raises(danet.DanetError, match="no category 'boat'"):
        danet.segment_parts(table, "boat", tmp_path / "out")

    source, saved = tmp_path / "table.ply", tmp_path / "parts.ply"
    write_scan(table, source)
    command = [
        "parts",
        source,
        "--category",
        "Table",
        "--checkpoint",
        tmp_path / "out",
        "-o",
        saved,
    ]
    assert [run(build_cli("parts"), list(map(str, command))) for _ in range(2)] == [0, 1]
    assert np.mean(danet.read_scan(saved).fields["prediction"] == parts) > 0.99


def test_part_scores_follow_the_usual_protocol():
    truth = np.array([4, 4, 4, 5])
    assert part_miou(truth, np.array([4, 4, 5, 5]), (4, 5, 6)) == pytest.approx(
        (2 / 3 + 0.5 + 1) / 3
    )
    assert part_miou(truth, np.array([4, 4, 6, 5]), (4, 5, 6)) == pytest.approx((2 / 3 + 1 + 0) / 3)
    scores = ShapeScores("abc", np.array([0, 0, 0, 2]), np.array([1, 1, 1, 0.2]), of_parts=True)
    assert scores.summary() == pytest.approx({"instance_miou": 0.8, "class_miou": 0.6})
