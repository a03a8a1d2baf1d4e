"""The shipped classifier."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import danet
from danet.analysis.density_test import density_test
from danet.analysis.shape_scores import read_test_set, score_shapes, thinned
from danet.cli import build_cli, run
from danet.datasets.shapes import read_shapes
from danet.geometry.orientation import Axis
from danet.models.card import read_card, shipped_checkpoints
from tests.training.miniatures import box_room, write_mesh


@pytest.fixture(scope="module")
def modelnet10():
    return danet.load_checkpoint("modelnet10")


@pytest.fixture
def table(tmp_path):
    write_mesh(tmp_path / "table.off", "table", np.random.default_rng(0))
    return danet.read_scan(tmp_path / "table.off")


def test_it_is_for_research_and_kept_apart_from_room_checkpoints(table, tmp_path, capsys):
    assert shipped_checkpoints("shapes") == ["modelnet10"]
    assert "modelnet10" not in shipped_checkpoints()
    assert "research only" in read_card("modelnet10").terms
    with pytest.raises(danet.DanetError, match="classifies shapes; choose one that segments rooms"):
        danet.segment(box_room(), "modelnet10", even_if_no_room=True)
    with pytest.raises(danet.DanetError, match="segments rooms; choose one that classifies"):
        danet.classify(table, "s3dis")
    command = f"segment {table.path} -o {tmp_path}/out.ply --checkpoint modelnet10"
    assert run(build_cli("segment"), command.split()) == 1
    assert "classifies shapes" in capsys.readouterr().err


def test_size_place_and_up_axis_do_not_matter(table, modelnet10):
    result = danet.classify(table, modelnet10)
    assert result.name == "table"
    assert result.probabilities.sum() == pytest.approx(1)
    moved = danet.Scan.from_points(table.xyz @ Axis.Y.rotation / 1000 + 5e6, faces=table.faces)
    again = danet.classify(moved, modelnet10, up="y")
    np.testing.assert_allclose(again.probabilities, result.probabilities, atol=0.1)
    for level in range(result.result.stage_count + 1):
        assert result.result.network_density(level).shape == (len(table),)


def test_a_vertex_of_no_face_is_not_part_of_the_shape(table, modelnet10):
    stray = danet.Scan.from_points([*table.xyz, (900, 0, 0)], faces=table.faces)
    assert danet.classify(stray, modelnet10).top(1) == danet.classify(table, modelnet10).top(1)


def test_the_density_test_goes_down_to_64_points(table, modelnet10):
    curves = density_test(table, [modelnet10])
    assert list(curves.points) == [1024, 512, 256, 128, 64]
    assert curves.values[0, 0] == pytest.approx(danet.classify(table).top(1)[0][1])
    assert curves.values[0, -1] != curves.values[0, 0]


def test_the_command_lists_each_file_and_goes_on_after_a_bad_one(table, tmp_path, capsys):
    (tmp_path / "dot.xyz").write_text("1 2 3\n1 2 3\n")
    assert run(build_cli("classify"), ["classify", str(tmp_path), "--json"]) == 1
    dot, listed = json.loads(capsys.readouterr().out)
    assert (dot["class"], listed["class"], len(listed["probabilities"])) == (None, "table", 10)
    assert "in one place" in dot["error"]
    assert run(build_cli("classify"), ["classify", str(table.path)]) == 0
    assert f"{table.path}: table " in capsys.readouterr().out


def test_real_shapes_in_each_format(data, modelnet10):
    sofa = danet.read_scan(data / "shapes/modelnet40_resampled_sample/sofa/sofa_0678.txt")
    result = danet.classify(sofa, modelnet10)
    assert (result.name, result.up) == ("sofa", "y")


def test_meshes_get_the_answers_of_their_prepared_points(data, modelnet10):
    prepared = read_test_set([data / "shapes/modelnet10_hdf5"], modelnet10).shapes
    trained = np.bincount(
        [
            s.label
            for s in read_shapes([data / "shapes/modelnet10_hdf5"], "shapes", "train", 1024).shapes
        ]
    )
    same = []
    for label, path in enumerate(sorted(data.glob("shapes/modelnet10_off_sample/*/test/*.off"))):
        # A class's files are numbered from 1, through its training shapes and on.
        twin = [s for s in prepared if s.label == label][int(path.stem[-4:]) - trained[label] - 1]
        scans = danet.read_scan(path), danet.Scan.from_points(twin.points)
        same.append(len({danet.classify(scan, modelnet10).name for scan in scans}) == 1)
    assert same == [True] * 10


def test_the_card_states_the_true_score_and_sparse_shapes_lose_little(data, modelnet10):
    test = read_test_set([data / "shapes/modelnet10_hdf5"], modelnet10)
    accuracy = score_shapes(test, modelnet10).overall
    stated = modelnet10.card.scores["Test shapes"]["overall_accuracy"]
    assert (len(test.shapes), accuracy) == (908, pytest.approx(stated, abs=0.005))
    sparse = [thinned(shape, 128, seed) for seed, shape in enumerate(test.shapes)]
    assert score_shapes(replace(test, shapes=sparse), modelnet10).overall > accuracy - 0.04


@pytest.mark.parametrize(
    ("path", "up"),
    [
        ("sofa_0678.txt", "y"),
        ("widget/widget_0001.txt", "y"),
        ("scans/scan_0001.txt", "z"),
        ("statue_2024.txt", "z"),
    ],
)
def test_only_a_data_sets_own_names_mean_y_up(path, up):
    assert danet.classify(danet.Scan.from_points(np.eye(3), path=Path(path))).up == up


def test_a_shape_stands_as_its_format_states():
    assert danet.classify(danet.Scan.from_points(np.eye(3), up="y")).up == "y"


@pytest.mark.parametrize("level", [-1, 9])
def test_a_level_that_does_not_exist_is_refused(level):
    with pytest.raises(danet.DanetError, match="no level"):
        danet.classify(danet.Scan.from_points(np.eye(3))).result.network_density(level)
