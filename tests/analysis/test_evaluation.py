import json
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

import danet
from danet.analysis import evaluation
from danet.analysis.alterations import ALTERATIONS
from danet.analysis.comparison import compare
from danet.analysis.evaluation import evaluate
from danet.analysis.scorecard import score
from danet.cli import build_cli, run
from danet.data.classes import ClassList
from danet.errors import DanetError
from danet.io import write_scan
from danet.models.checkpoint import _RUNNERS
from danet.models.provenance import TrainedScan
from danet.progress import Cancelled
from tests.analysis.samples import iou_by_name, mesh_room, miou, named, room


def truth_and_prediction(scans, checkpoint):
    results = [danet.segment(scan, checkpoint, even_if_no_room=True) for scan in scans]
    return (
        np.concatenate([named(scan.labels, scan.classes) for scan in scans]),
        np.concatenate([named(result.prediction, result.classes) for result in results]),
    )


@pytest.fixture
def folder(tmp_path):
    write_scan(room(0), tmp_path / "a.ply")
    write_scan(room(1).subset(np.arange(11_000)), tmp_path / "b.ply")
    write_scan(replace(room(2), labels=None), tmp_path / "unlabelled.ply")
    return tmp_path


def test_the_command_scores_a_folder_s_points_together(folder, renamed, capsys):
    assert run(build_cli(), ["evaluate", str(folder), "--checkpoint", renamed, "--json"]) == 0
    printed = capsys.readouterr()
    report = json.loads(printed.out)

    scans = [danet.read_scan(folder / name) for name in ("a.ply", "b.ply")]
    truth, predicted = truth_and_prediction(scans, renamed)
    held = {name.lower(): iou for name, iou in report["iou"].items() if iou is not None}
    assert held == pytest.approx(iou_by_name(truth, predicted))
    assert held["clutter"] == 0, "a class that the checkpoint lacks is missed"
    assert report["miou"] == pytest.approx(miou(truth, predicted))
    assert report["overall_accuracy"] == pytest.approx(np.mean((truth == predicted)[truth != ""]))
    assert ["miou" in scan for scan in report["scans"]] == [True, True, False]
    assert "unlabelled.ply: it has no true labels" in printed.err


def test_the_command_scores_each_of_several_checkpoints(folder, plain, capsys):
    def printed(*checkpoints, flags=("--json",)):
        options = [word for name in checkpoints for word in ("--checkpoint", name)]
        assert run(build_cli(), ["evaluate", str(folder / "a.ply"), *options, *flags]) == 0
        return capsys.readouterr().out

    alone = [json.loads(printed(name)) for name in ("s3dis", plain)]
    assert json.loads(printed("s3dis", plain)) == {"checkpoints": alone}
    *_, header, means, _, _, _ = printed(plain, "s3dis", plain, flags=()).splitlines()
    assert header.split() == ["%", "plain", "s3dis", "plain", "(2)"]
    assert means.split()[1:] == [f"{100 * alone[i]['miou']:.1f}" for i in (1, 0, 1)]


def test_the_command_scores_without_what_it_is_told_to_leave_out(folder, capsys):
    command = ["evaluate", str(folder / "a.ply"), "--json", "--checkpoint"]
    assert run(build_cli(), [*command, "s3dis", "--without", "color", "--without", "density"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["without"] == ["color", "density"]
    scan = danet.read_scan(folder / "a.ply")
    both, one = (
        score(scan, danet.segment(scan, "s3dis", without=cues)).calibration.error
        for cues in (["color", "density"], ["density"])
    )
    assert report["calibration_error"] == pytest.approx(both)
    assert both != pytest.approx(one)

    assert run(build_cli(), [*command, "s3dis", "--without", "walls"]) == 1
    assert "density, attention, color" in capsys.readouterr().err
    assert run(build_cli(), [*command, "modelnet10", "--without", "color"]) == 2


def test_checkpoints_for_different_tasks_are_refused_together(folder, capsys):
    command = ["evaluate", str(folder), "--checkpoint", "modelnet10", "--checkpoint", "s3dis"]
    assert run(build_cli(), command) == 1
    assert "segments rooms" in capsys.readouterr().err


def test_a_scan_that_is_named_twice_counts_once(folder, plain, monkeypatch):
    monkeypatch.chdir(folder)
    assert len(evaluate([folder / "a.ply", "a.ply"], plain).rooms) == 1


def test_the_command_prints_percent_and_passes_on_the_orientation(folder, capsys):
    scores = []
    for flags in ([], ["--up", "x"]):
        assert (
            run(build_cli(), ["evaluate", str(folder / "a.ply"), "--checkpoint", "s3dis", *flags])
            == 0
        )
        lines = capsys.readouterr().out.splitlines()
        scores += [float(line.split()[1]) for line in lines if line.startswith("mIoU")]
    expected = miou(*truth_and_prediction([danet.read_scan(folder / "a.ply")], "s3dis"))
    assert scores[0] == pytest.approx(100 * expected, abs=0.051)
    assert scores[1] < scores[0]


@pytest.mark.parametrize(
    ("name", "cause"), [("unlabelled.ply", "no true labels"), ("missing.ply", "missing.ply")]
)
def test_the_command_names_a_file_that_it_cannot_score(folder, capsys, name, cause):
    assert run(build_cli(), ["evaluate", str(folder / name)]) == 1
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert name in printed.err
    assert cause in printed.err


@pytest.mark.parametrize("command", ["evaluate", "compare"])
def test_numbers_that_the_geometry_belies_are_scored_on_request(tmp_path, plain, capsys, command):
    labels = np.random.default_rng(0).integers(0, 4, len(room()))
    np.save(tmp_path / "a.npy", np.column_stack([room().xyz, room().colors, labels]))
    words = [command, str(tmp_path / "a.npy"), *["--checkpoint", plain] * 2]
    run(build_cli(), words)
    printed = capsys.readouterr()
    assert "mIoU" not in printed.out
    assert "--class-list s3dis" in printed.err
    assert run(build_cli(), [*words, "--class-list", "s3dis"]) == 0
    assert "mIoU" in capsys.readouterr().out


def test_rooms_with_differing_class_lists_pool_by_name():
    scan = room(1)
    backwards = ClassList(scan.classes.names[::-1], scan.classes.colors[::-1])
    relisted = replace(
        scan, labels=scan.classes.translate(scan.labels, backwards), classes=backwards
    )
    expected = miou(*truth_and_prediction([room(0), scan], "s3dis"))
    assert evaluate([room(0), relisted], "s3dis").total.scores.miou == pytest.approx(expected)


def test_labels_of_a_foreign_class_list_are_not_scored():
    foreign = ClassList(tuple(f"code {i}" for i in range(13)), room().classes.colors)
    with pytest.raises(DanetError, match="shares no name"):
        evaluate(replace(room(), classes=foreign), "s3dis")


def test_stress_reports_each_loss_and_steady_progress():
    shares = []
    report = evaluate(room(), "s3dis", stress=True, progress=lambda done, _: shares.append(done))
    assert list(report.as_json()["stress"]) == list(ALTERATIONS)
    assert np.diff(shares).min() > -1e-9
    assert 0.9 < shares[-1] <= 1

    truth, predicted = truth_and_prediction([room()], "s3dis")
    kept = truth != "ceiling"
    loss = report.losses["no_ceiling"]
    assert loss.miou + loss.lost == pytest.approx(miou(truth, predicted))
    assert loss.miou + loss.lost_on_same_points == pytest.approx(miou(truth[kept], predicted[kept]))
    assert len({loss.miou for loss in report.losses.values()}) > 3


def test_stress_thins_a_mesh_s_surface_and_scores_its_own_vertices(monkeypatch):
    monkeypatch.setattr(evaluation, "ALTERATIONS", {"one_eighth": ALTERATIONS["one_eighth"]})
    monkeypatch.setitem(_RUNNERS, "rooms", segment := Mock(wraps=_RUNNERS["rooms"]))
    report = evaluate(mesh_room(), "s3dis", stress=True)
    assert len(segment.call_args.args[2]) > 10 * len(mesh_room())
    after, before = report.rooms[0].altered["one_eighth"]
    assert 0 < after.scores.support.sum() == before.scores.support.sum() < len(mesh_room()) / 4
    assert report.losses["one_eighth"].lost_on_same_points < 0.15


def test_a_score_on_a_training_scan_says_so():
    shipped = danet.load_checkpoint("s3dis")
    card = shipped.card.model_copy(update={"trained_on": (TrainedScan.of(room(0)),)})
    tuned = replace(shipped, name="tuned", card=card)
    seen, unseen = evaluate([room(0), room(1)], tuned).as_json()["scans"]
    assert (seen["trained_on"], unseen["trained_on"]) == (True, False)
    assert "was trained on" in seen["notes"][-1]
    assert [note.split(":")[0] for note in compare(room(0), [shipped, tuned]).notes] == ["tuned"]


def test_progress_cancels():
    def cancel(done, step):
        raise Cancelled

    with pytest.raises(Cancelled):
        evaluate(room(), "s3dis", progress=cancel)
