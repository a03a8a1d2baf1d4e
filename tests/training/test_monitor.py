from dataclasses import replace

import pytest
import torch

import danet
from danet.cli import build_cli, run
from danet.io import write_scan
from danet.training.assessment import scored
from tests.training.miniatures import box_room


def test_scores_and_snapshots_along_the_way_change_no_weight(tmp_path, recipe, capsys):
    room, other, output = tmp_path / "room.ply", tmp_path / "other.ply", tmp_path / "a.safetensors"
    write_scan(box_room(), room)
    write_scan(box_room(1), other)
    words = ["train", room, "--recipe", recipe, "-o", output, "--validate", f"up={other}"]
    words += ["--validate-every", 5, "--snapshot-every", 10]
    assert run(build_cli("train"), list(map(str, words))) == 0
    lines = capsys.readouterr().out.splitlines()
    (path,) = tmp_path.glob("a.step_*")
    snapshot = danet.load_checkpoint(path)
    assert (path.name, snapshot.card.schedule["steps"]) == ("a.step_000010.safetensors", 10)
    miou = scored(snapshot, [danet.read_scan(other)]).scores.miou
    assert snapshot.card.scores["up"]["miou"] == pytest.approx(miou)
    assert lines[0].startswith("Step 5, up: ")
    assert lines[1].startswith(f"Step 10, up: {100 * miou:.1f} mIoU")
    plain = danet.train([room], tmp_path / "plain", recipe=recipe).network.state_dict()
    weights = danet.load_checkpoint(output).network.state_dict()
    torch.testing.assert_close(weights, plain, rtol=0, atol=0)
    assert not plain["scores.weight"].equal(snapshot.network.scores.weight)
    with pytest.raises(danet.DanetError, match=r"step_000010.*another run"):
        danet.train([other], output, recipe=recipe, snapshot_every=10)


def test_validation_that_cannot_work_is_refused_before_the_first_step(tmp_path, recipe):
    given = {"recipe": recipe, "validate_every": 5, "snapshot_every": 1}
    with pytest.raises(danet.DanetError, match="held-out scans"):
        danet.train([box_room()], tmp_path / "a", **given)
    bare = replace(box_room(1), labels=None)
    with pytest.raises(danet.DanetError, match="no true labels"):
        danet.train([box_room()], tmp_path / "a", validate={"bare": bare}, **given)
    assert not list(tmp_path.glob("a*"))
