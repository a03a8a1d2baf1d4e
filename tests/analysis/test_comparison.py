import json
from dataclasses import replace

import numpy as np
import pytest

import danet
from danet.analysis import differences
from danet.analysis.comparison import Comparison, Entry, compare
from danet.analysis.density_test import density_test
from danet.analysis.thinning import Thinning, keep_share, thinning_keys
from danet.cli import build_cli, run
from danet.data.classes import S3DIS_CLASSES
from danet.errors import DanetError
from danet.geometry.orientation import Orientation
from danet.io import write_scan
from tests.analysis.samples import iou_by_name, mesh_room, miou, named, result_of, room, scan_of


@pytest.fixture(scope="module")
def comparison(renamed, plain):
    return compare(room(), [danet.load_checkpoint(name) for name in ("s3dis", renamed, plain)])


def predicted(result):
    return named(result.prediction, result.classes)


def test_fields_match_classes_by_name(comparison):
    first, second, _ = (entry.result for entry in comparison.entries)
    truth, a, b = named(room().labels, room().classes), predicted(first), predicted(second)

    def says(field, choices, where=True):
        expected = np.select(list(choices.values()), list(choices), "")
        assert len(set(expected)) >= 2
        np.testing.assert_array_equal(
            named(field.values, field.classes), np.where(where, expected, "")
        )

    says(differences.disagreement([first, second]), {"agree": a == b, "disagree": a != b})
    says(
        differences.errors(room(), second), {"right": b == truth, "wrong": b != truth}, truth != ""
    )
    changes = {
        "both right": (a == truth) & (b == truth),
        "fixed": (a != truth) & (b == truth),
        "broken": (a == truth) & (b != truth),
        "both wrong": (a != truth) & (b != truth),
    }
    says(differences.fixed_or_broken(room(), first, second), changes, truth != "")


def test_attention_difference_needs_iam_in_both(comparison):
    first, second, plain = (entry.result for entry in comparison.entries)
    difference = differences.attention_difference(first, second, 2).values
    assert difference.any()
    np.testing.assert_allclose(first.attention(2) + difference, second.attention(2), atol=1e-6)
    with pytest.raises(DanetError, match="without IAM"):
        differences.attention_difference(first, plain)


def test_the_table_gives_differences_from_the_first(comparison):
    table = comparison.table()
    rows = {row[0]: row[1:] for row in table.rows}
    truth = named(room().labels, room().classes)
    names = [predicted(entry.result) for entry in comparison.entries]
    assert list(table.header) == ["IoU %", "s3dis", "renamed", "Δ", "plain", "Δ"]
    for name in set(truth) - {""}:
        a, b, c = (iou_by_name(truth, each)[name] for each in names)
        assert rows[name] == pytest.approx([a, b, b - a, c, c - a])
    assert rows["Agreement"][3] == pytest.approx(np.mean(names[0] == names[2]))
    assert rows["Attention"] == ["IAM", "IAM", None, "no IAM", None]
    assert comparison.agreement_matrix[2, 1] == pytest.approx(np.mean(names[1] == names[2]))
    assert comparison.agreement == np.mean((names[0] == names[1]) & (names[0] == names[2]))


def test_a_class_that_is_predicted_but_not_in_the_truth_has_a_row():
    scan = scan_of(["wall"] * 5 + [""], S3DIS_CLASSES)
    results = (
        ["wall", "wall", "wall", "wall", "beam", "sofa"],
        ["wall", "door", "door", "door", "wall", "door"],
    )
    comparison = Comparison(scan, [Entry("", result_of(r, S3DIS_CLASSES), None) for r in results])
    rows = {row[0]: row[1:3] for row in comparison.table().rows}
    assert (rows["door"], rows["beam"]) == ([0, 3], [1, 0])
    assert list(rows).index("door") < list(rows).index("beam"), "the largest comes first"
    assert "sofa" not in rows, "its one point has no label"
    assert rows["mIoU"] == rows["wall"] == [0.8, 0.4]
    assert comparison.as_json()["checkpoints"][1]["not_in_truth"] == {"door": 3}
    door = comparison.classes.names.index("door")
    assert np.flatnonzero(comparison.points_of_class(door)).tolist() == [1, 2, 3]


def test_the_density_test_thins_a_mesh_s_surface_and_not_its_faces():
    scan, checkpoints = mesh_room(), [danet.load_checkpoint("s3dis")]
    curves = density_test(replace(scan, labels=None), checkpoints, orientation=Orientation())
    assert curves.points[0] > 50 * len(scan)
    assert curves.values[0, 3] > 0.9


@pytest.mark.parametrize("labelled", [True, False])
def test_the_command_s_agreement_is_the_share_of_equal_classes(tmp_path, renamed, capsys, labelled):
    path = tmp_path / "room.ply"
    write_scan(room() if labelled else replace(room(), labels=None), path)
    command = ["compare", str(path), "--checkpoint", "s3dis", "--checkpoint", renamed]
    assert run(build_cli(), [*command, "--json"]) == 0
    report = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    a, b = (predicted(danet.segment(danet.read_scan(path), name)) for name in ("s3dis", renamed))
    assert 0 < report["agreement"] == np.mean(a == b) < 1
    assert ("miou" in report["checkpoints"][0]) == labelled

    assert run(build_cli(), command) == 0
    assert f"{100 * np.mean(a == b):.1f}" in capsys.readouterr().out


def test_the_command_wants_two_checkpoints_and_tells_namesakes_apart(tmp_path, capsys):
    write_scan(room(), tmp_path / "room.ply")
    command = ["compare", str(tmp_path / "room.ply"), "--json", "--checkpoint", "s3dis"]
    assert run(build_cli(), command) == 2
    assert run(build_cli(), [*command, "--checkpoint", "s3dis"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [each["name"] for each in report["checkpoints"]] == ["s3dis", "s3dis (2)"]
    assert report["agreement"] == 1


@pytest.mark.parametrize("thinning", Thinning)
def test_the_density_test_equals_a_run_on_the_kept_points(thinning):
    upright = Orientation(lift=float(room().origin[2]))
    kept = keep_share(thinning_keys(upright.apply(room().positions), thinning), 1 / 8)
    full, thin = (
        predicted(danet.segment(s, "s3dis", orientation=upright))
        for s in (room(), room().subset(kept))
    )
    checkpoints = [danet.load_checkpoint("s3dis")]

    curves = density_test(room(), checkpoints, thinning, orientation=upright)
    assert (curves.measure, curves.shares[3], curves.points[3]) == ("mIoU", 1 / 8, len(kept))
    assert curves.values[0, 3] == pytest.approx(
        miou(named(room().labels[kept], room().classes), thin)
    )

    curves = density_test(replace(room(), labels=None), checkpoints, thinning, orientation=upright)
    assert (curves.measure, curves.values[0, 0]) == ("Agreement", 1)
    assert curves.values[0, 3] == pytest.approx(np.mean(thin == full[kept]))
