import numpy as np

import danet
from danet.analysis.evaluation import evaluate
from danet.cli import build_cli, run
from danet.io import write_scan
from tests.training.miniatures import box_room


def test_scannet_ids_train_a_checkpoint_that_opens_and_scores(tmp_path, recipe):
    for seed in range(2):
        room, scene = box_room(seed), tmp_path / f"scene000{seed}_00"
        scene.mkdir()
        ids = np.array([22, 2, 1], np.uint16)[room.labels]
        scan = danet.Scan.from_points(room.xyz, fields={"label": ids})
        write_scan(scan, scene / f"{scene.name}_vh_clean_2.labels.ply")
    output = tmp_path / "out.safetensors"
    words = ["train", tmp_path / "scene0000_00", "--recipe", recipe, "-o", output]
    assert run(build_cli("train"), [*map(str, words), "--class-list", "nyu40"]) == 0
    checkpoint = danet.load_checkpoint(output)
    assert checkpoint.classes.names[:3] == ("wall", "floor", "cabinet")
    assert "ScanNet" in checkpoint.card.terms
    report = evaluate(scene, checkpoint, class_list="nyu40")
    assert report.total.scores.overall_accuracy > 0.8


def test_a_scan_in_memory_is_trained_on_the_field_that_is_named(tmp_path, recipe):
    room = box_room()
    scan = danet.Scan.from_points(room.xyz, None, room.labels, fields={"mine": room.labels == 2})
    given = {"class_list": ["level", "upright"], "label_field": "mine"}
    made = danet.train([scan], tmp_path / "out", recipe=recipe, **given)
    assert made.classes.names == ("level", "upright")
