from pathlib import Path

import numpy as np
import pytest

from danet.cli import build_cli, run
from danet.data.scan import Scan
from danet.io import write_scan
from danet.models.card import read_card


def status_of(command):
    return run(build_cli(command.split()[0]), command.split())


@pytest.fixture(autouse=True)
def few_points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    write_scan(Scan.from_points(rng.random((200, 3)), labels=rng.integers(0, 13, 200)), "a.ply")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train a.ply --from simulated --minutes 0.01", "a scan's name"),
        ("parts a.ply --category Table --checkpoint parts.safetensors", "replace an input"),
    ],
)
def test_not_even_force_replaces_an_input(command, cause, capsys):
    before = Path("a.ply").read_bytes()
    assert status_of(f"{command} -o a.ply --force") == 1
    assert cause in capsys.readouterr().err
    assert Path("a.ply").read_bytes() == before


def test_compare_names_the_flag_for_a_scan_that_is_no_room(capsys):
    assert status_of("compare a.ply --checkpoint s3dis --checkpoint simulated") == 1
    assert "--even-if-no-room" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    ["evaluate a.ply", "compare a.ply --checkpoint simulated --even-if-no-room"],
)
def test_scoring_says_the_checkpoints_terms(command, capsys):
    assert status_of(f"{command} --checkpoint s3dis --json") == 0
    assert read_card("s3dis").terms in capsys.readouterr().err
