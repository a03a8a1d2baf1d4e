"""Real processes: under torchrun, and killed."""

import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

import danet
from danet.io import write_scan
from tests.training.miniatures import TINY, box_room

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
TORCHRUN += ["--local-addr=127.0.0.1"]
RANKS = """
import os, danet
from danet.progress import Cancelled

def stop(done, text):
    if text.startswith("Step 5,"):
        raise Cancelled

def train(output, **more):
    return danet.train(["box.ply"], output, recipe="tiny.toml", **more)

train("whole").save("whole" + os.environ["RANK"])
try:
    train("broken", progress=stop)
except Cancelled:
    train("broken")
train("timed", minutes=0.02).save("timed" + os.environ["RANK"])
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_a_room(tmp_path, monkeypatch, recipe, pytestconfig):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    write_scan(box_room(), "box.ply")


def assert_same_weights(first, second):
    torch.testing.assert_close(load_file(first), load_file(second), rtol=0, atol=0)


def test_two_processes_train_one_network(tmp_path):
    (tmp_path / "ranks.py").write_text(RANKS)
    subprocess.run([*TORCHRUN, "ranks.py"], check=True, timeout=300)
    for pair in ("whole0", "whole1"), ("whole", "broken"), ("timed0", "timed1"):
        assert_same_weights(*pair)
    # Each has learned from batches of its own, and both have ended with the same weights.
    first, second = (danet.load_checkpoint(f"whole{rank}").card.curve for rank in range(2))
    assert first[0].loss != second[0].loss
    alone = danet.train(["box.ply"], "alone", recipe="tiny.toml").card.curve
    assert alone[0].loss == pytest.approx(first[0].loss, abs=0.01)
    assert abs(alone[-1].loss - first[-1].loss) > 0.001


def test_a_killed_run_goes_on_to_the_same_weights(tmp_path, recipe):
    recipe.write_text(TINY.replace("steps = 12", "steps = 60\nseconds_a_snapshot = 0.1"))
    command = [
        sys.executable,
        "-m",
        "danet",
        "train",
        "box.ply",
        "--recipe",
        "tiny.toml",
        "-o",
        "x",
    ]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (tmp_path / "x.resume").exists():
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "x").exists()
    steps = []
    danet.train(["box.ply"], "x", recipe=recipe, progress=lambda _, text: steps.append(text))
    assert 0 < sum(step.startswith("Step") for step in steps) < 60
    danet.train(["box.ply"], "whole", recipe=recipe)
    assert_same_weights("x", "whole")


def test_two_processes_share_a_folder_and_one_bad_scan_stops_neither(tmp_path):
    (tmp_path / "rooms").mkdir()
    (tmp_path / "rooms/a.ply").write_text("no scan")
    for name in "bcd":
        write_scan(box_room(count=3000), f"rooms/{name}.ply")
    command = [*TORCHRUN, "-m", "danet", "segment", "rooms", "-o", "out", "--even-if-no-room"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert done.stdout.count("points saved") == 3
    assert done.stdout.count("3 segmented, 0 already done, 1 failed") == 1
    assert sorted(path.stem for path in (tmp_path / "out").glob("*.ply")) == list("bcd")
