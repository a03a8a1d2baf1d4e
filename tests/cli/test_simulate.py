import json

import pytest

from danet.cli import build_cli, run
from danet.io import read_scan


def simulate(folder, *arguments):
    quick = ["--scanner", "tripod", "--points", "2000"]
    return run(build_cli("simulate"), ["simulate", "-o", str(folder), *quick, *arguments])


@pytest.fixture(autouse=True)
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("DANET_FURNITURE", str(tmp_path / "none"))


def test_a_room_depends_on_its_seed_alone(tmp_path, capsys):
    assert simulate(tmp_path / "a", "--seed", "4", "--count", "2", "--kind", "Bedroom") == 0
    assert "all furniture will be procedural" in capsys.readouterr().err
    assert simulate(tmp_path / "b", "--seed", "5", "--kind", "bedroom", "--no-meshes") == 0
    fourth, fifth = sorted((tmp_path / "a").iterdir())
    assert fifth.read_bytes() == (tmp_path / "b/simulated_000005.ply").read_bytes()
    assert fifth.read_bytes() != fourth.read_bytes()
    assert len(read_scan(fifth).labels) == 2000


def test_a_floor_keeps_its_room_numbers(tmp_path):
    assert simulate(tmp_path, "--kind", "floor") == 0
    assert len(set(read_scan(tmp_path / "simulated_000000.ply").fields["room"])) >= 5


def test_the_plan_is_written_beside_the_scan_and_never_over_a_file(tmp_path):
    (plan := tmp_path / "simulated_000000.json").write_text("mine")
    assert simulate(tmp_path, "--kind", "flat", "--plan") == 1
    assert list(tmp_path.iterdir()) == [plan]
    assert simulate(tmp_path, "--kind", "flat", "--plan", "--force") == 0
    rooms = json.loads(plan.read_text())["rooms"]
    assert len(rooms) == read_scan(plan.with_suffix(".ply")).fields["room"].max() + 1


def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, capsys):
    (mine := tmp_path / "simulated_000001.ply").write_text("mine")
    assert simulate(tmp_path, "--count", "2") == 1
    assert "--force" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"
    assert simulate(tmp_path, "--seed", "1", "--force") == 0
    assert len(read_scan(mine)) == 2000


def test_a_file_is_no_output_folder(tmp_path, capsys):
    (tmp_path / "a").write_text("mine")
    assert simulate(tmp_path / "a") == 1
    assert "cannot be used as a folder" in capsys.readouterr().err
