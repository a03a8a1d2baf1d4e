import csv

import numpy as np
import pytest

from danet.cli import build_cli, run
from danet.io import write_scan
from danet.models.card import read_card
from tests.training.miniatures import TINY, box_room, modelnet_hdf5

ROOMS = "ablate a.ply --test b.ply --recipe tiny.toml -o out --steps 2"


@pytest.fixture(autouse=True)
def in_a_folder_with_rooms(tmp_path, monkeypatch, recipe):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("a.ply", "b.ply")):
        write_scan(box_room(seed, count=3000), name)


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]


def test_each_variant_is_trained_once_for_each_seed(tmp_path):
    assert run(build_cli("ablate"), f"{ROOMS} --seeds 2".split()) == 0
    made = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/*.safetensors")}
    networks = [read_card(path).architecture for path in made]
    assert len(networks) == 14
    assert {(n.use_density, n.use_iam and n.reduction) for n in networks} == {
        (False, False), (True, False), (False, 4), (True, 2), (True, 4), (True, 8), (True, 16)
    }  # fmt: skip
    rows = rows_of(tmp_path / "out/ablation-modules.csv")
    assert [row[0] for row in rows[::2]] == ["Neither", "Density only", "IAM only", "Both"]
    mean, deviation, *runs = np.array(rows)[:, 2:].astype(float).T
    np.testing.assert_allclose([mean, deviation], [np.mean(runs, 0), np.std(runs, 0, ddof=1)])
    assert deviation.any()
    assert (tmp_path / "out/ablation-reduction.png").read_bytes().startswith(b"\x89PNG")

    assert run(build_cli("ablate"), f"{ROOMS} --seeds 1 --study modules".split()) == 0
    assert made == {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/*.safetensors")}


def test_shapes_are_tested_on_ever_fewer_points(tmp_path, recipe):
    recipe.write_text(f'task = "shapes"\n{TINY}\n[shapes]\nbatch = 2')
    modelnet_hdf5(tmp_path / "set", each=2)
    command = "ablate set --recipe tiny.toml -o out --steps 2 --seeds 1"
    assert run(build_cli("ablate"), command.split()) == 0
    counts = [row[1].split()[0] for row in rows_of(tmp_path / "out/ablation-points.csv")]
    assert counts == 2 * ["1,024", "512", "256", "128", "64"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "with --test"),
        ("--test a.ply", "among the training scans"),
        ("--test gone.ply", "no such file"),
        ("--test b.ply --study points", "is for shapes"),
    ],
)
def test_mistakes_are_named_before_training(tmp_path, capsys, arguments, cause):
    assert run(build_cli("ablate"), f"ablate a.ply -o out {arguments}".split()) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
