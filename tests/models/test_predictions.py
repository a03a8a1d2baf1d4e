"""Another method's labels as a model."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import danet
from danet.analysis import differences
from danet.cli import build_cli, run
from danet.data.classes import ClassList
from danet.io.mesh import with_surface
from danet.models.predictions import saved_fields
from tests.analysis.samples import iou_by_name, miou, named, room
from tests.training.miniatures import write_mesh


def theirs(scan):
    """The truth, but that every seventh point, and each unlabelled one, is a door."""
    labels = np.where(scan.labels < 0, 6, scan.labels)
    labels[::7] = 6
    return labels


def predicted(source, scan=None, **keywords):
    result = danet.load_predictions(source, **keywords).predict(scan or room())
    return named(result.prediction, result.classes)


def with_field(scan, name, values):
    return replace(scan, labels=None, fields={name: values})


EXPECTED = named(theirs(room()), room().classes)
SAVERS = {
    "a.npy": np.save,
    "column.npy": lambda path, labels: np.save(path, labels[:, None].astype(np.float32)),
    "a.txt": lambda path, labels: np.savetxt(path, labels, "%d"),
    "floats.txt": np.savetxt,
    "text.label": lambda path, labels: np.savetxt(path, labels, "%d", newline="\r\n"),
    "kitti.label": lambda path, labels: (labels.astype("<u4") | 9 << 16).tofile(path),
    "pred.ply": lambda path, labels: danet.write_scan(with_field(room(), "pred", labels), path),
    "labelled.laz": lambda path, labels: danet.write_scan(replace(room(), labels=labels), path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_each_kind_of_file_gives_the_same_labels(tmp_path, name):
    SAVERS[name](tmp_path / name, theirs(room()))
    np.testing.assert_array_equal(predicted(tmp_path / name), EXPECTED)


def test_a_field_and_an_array_do_too():
    scan = with_field(room(), "randla", theirs(room()))
    np.testing.assert_array_equal(predicted("field:randla", scan), EXPECTED)
    np.testing.assert_array_equal(predicted(theirs(room())), EXPECTED)


def test_numbers_are_the_truth_s_unless_a_list_is_given():
    numbers = np.arange(len(room())) % 2
    own = replace(room(), labels=numbers, classes=ClassList(("up", "down"), ("#000000",) * 2))
    assert predicted(numbers, own)[:2].tolist() == ["up", "down"]
    assert predicted(numbers, own, class_list="scannet20")[:2].tolist() == ["wall", "floor"]
    result = danet.segment(room(), danet.load_predictions(numbers + 1), class_list="nyu40")
    assert named(result.prediction, result.classes)[:2].tolist() == ["wall", "floor"]


def test_a_copy_is_matched_by_position_and_reaches_no_farther_than_its_points(tmp_path):
    order = np.random.default_rng(0).permutation(len(room()))
    kept = order[room().xyz[order, 2] < 1.5]
    danet.write_scan(replace(room(), labels=theirs(room())), tmp_path / "a.ply", chosen=kept)
    found = predicted(tmp_path / "a.ply")
    np.testing.assert_array_equal(found[kept], EXPECTED[kept])
    assert set(found[room().xyz[:, 2] > 2]) == {"no class"}


def test_a_thinned_copy_labels_every_point(tmp_path):
    danet.write_scan(room().subset(room().labels >= 0).subset(np.s_[::4]), tmp_path / "a.ply")
    assert np.mean(predicted(tmp_path / "a.ply") == named(room().labels, room().classes)) > 0.93


def test_points_added_on_a_mesh_s_faces_take_their_vertices_labels(tmp_path):
    write_mesh(tmp_path / "table.off", "table", np.random.default_rng(0))
    mesh = danet.read_scan(tmp_path / "table.off")
    np.save(tmp_path / "table.npy", labels := np.arange(len(mesh)) % 13)
    surface = with_surface(replace(mesh, labels=labels))
    assert len(surface) > len(mesh)
    found = predicted(tmp_path / "table.npy", surface)
    np.testing.assert_array_equal(found, named(surface.labels, surface.classes))


def test_points_without_a_label_count_as_wrong():
    labels = np.where(np.arange(len(room())) % 2, 255, room().labels)
    model = danet.load_predictions(labels)
    scores = danet.evaluate(room(), model).total.scores
    known = room().labels >= 0
    assert scores.overall_accuracy == pytest.approx(np.mean(labels[known] != 255))
    errors = differences.errors(room(), model.predict(room()))
    np.testing.assert_array_equal(errors.values[known], labels[known] == 255)


def test_a_result_that_we_saved_reopens_in_its_classes(tmp_path, plain):
    result = danet.segment(room(), plain, even_if_no_room=True)
    danet.write_scan(room(), tmp_path / "saved.ply", result.fields())
    saved = danet.read_scan(tmp_path / "saved.ply")
    assert saved_fields(saved) == ["prediction"]
    for source, scan in (("field:prediction", saved), (saved.path, room())):
        again = danet.load_predictions(source).predict(scan)
        assert again.classes == result.classes
        np.testing.assert_array_equal(again.prediction, result.prediction)
        np.testing.assert_allclose(again.confidence, result.confidence, atol=1e-6)


def test_bare_labels_have_no_confidence_probabilities_or_trace():
    result = danet.load_predictions(theirs(room())).predict(room())
    assert [field.name for field in result.fields()] == ["prediction", "density"]
    for member in (result.probabilities, result.attention):
        with pytest.raises(danet.DanetError):
            member()
    with pytest.raises(danet.DanetError, match="cannot be run on other points"):
        danet.density_test(room(), [danet.load_predictions(theirs(room()))])


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("short.npy", lambda p: np.save(p, np.zeros(5)), "5 labels, and room0 13,200 points"),
        ("high.npy", lambda p: np.save(p, np.full(len(room()), 40)), "lacks 40"),
        ("part.npy", lambda p: np.save(p, np.full(len(room()), 0.5)), "lacks 0.5"),
        ("pickle.npy", lambda p: np.save(p, np.array([{}])), "one number a point"),
        ("words.txt", lambda p: p.write_text("wall\nfloor\n"), "one number a point"),
        ("empty.txt", lambda p: p.touch(), "is empty"),
        ("cut.label", lambda p: p.write_bytes(b"\0" * 7), "one number a point"),
        ("bare.ply", lambda p: danet.write_scan(replace(room(), labels=None), p), "no field"),
        ("far.ply", lambda p: danet.write_scan(replace(room(), origin=np.ones(3)), p), "not lie"),
        ("missing.npy", lambda p: None, "no such file"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, save, cause):
    save(tmp_path / name)
    with pytest.raises(danet.DanetError, match=f"{name}: .*{cause}"):
        predicted(tmp_path / name)


@pytest.fixture
def areas(tmp_path):
    """Two rooms of one name, with labels that are named as Pointcept names them."""
    (tmp_path / "theirs").mkdir()
    for area in (1, 5):
        (tmp_path / f"rooms/Area_{area}").mkdir(parents=True)
        scan = room(area).subset(np.s_[area * 500 :])
        danet.write_scan(scan, tmp_path / f"rooms/Area_{area}/office_1.ply")
        np.save(tmp_path / f"theirs/Area_{area}-office_1_pred.npy", theirs(scan))
    return tmp_path


def test_a_folder_must_have_one_file_for_a_room_and_the_scan_is_not_it(areas):
    scan = danet.read_scan(areas / "rooms/Area_1/office_1.ply")
    with pytest.raises(danet.DanetError, match="no file in it is named after office_1"):
        predicted(scan.path.parent, scan)
    with pytest.raises(danet.DanetError, match="the scan itself"):
        predicted(scan.path, scan)
    (areas / "theirs/Area_1_office_1.txt").touch()
    with pytest.raises(danet.DanetError, match=r"both .* are named after office_1"):
        predicted(areas / "theirs", scan)


def test_the_command_compares_a_folder_class_by_class(areas, plain, capsys):
    command = ["compare", f"{areas}/rooms", "--checkpoint", plain]
    assert run(build_cli(), [*command, "--predictions", f"{areas}/theirs"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    rows = {words[0]: words[1:] for words in lines if words}
    scans = [danet.read_scan(path) for path in areas.rglob("*.ply")]
    truth = np.concatenate([named(scan.labels, scan.classes) for scan in scans])
    labels = np.concatenate([named(theirs(scan), scan.classes) for scan in scans])
    assert rows["IoU"] == ["%", "plain", "theirs", "Δ"]
    for name, iou in (iou_by_name(truth, labels) | {"mIoU": miou(truth, labels)}).items():
        ours, other, change = map(float, rows[name])
        assert (other, ours + change) == pytest.approx((100 * iou,) * 2, abs=0.11)
    assert [words[0] for words in lines[1:3]] == ["office_1"] * 2


def test_scoring_labels_alone_loads_no_network(areas):
    words = ["evaluate", f"{areas}/rooms", "--predictions", f"{areas}/theirs", "--json"]
    program = (
        "import sys; from danet.cli import build_cli, run;"
        f"assert run(build_cli(), {words!r}) == 0; assert 'torch' not in sys.modules"
    )
    report = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert (report["checkpoint"], report["calibration_error"]) == ("theirs", None)
    assert report["overall_accuracy"] == pytest.approx(6 / 7, abs=0.01)


def test_the_command_sets_labels_against_a_checkpoint_on_one_scan(areas, plain, capsys):
    path = areas / "rooms/Area_5/office_1.ply"
    command = ["compare", str(path), "--checkpoint", plain, "--predictions", f"{areas}/theirs"]
    assert run(build_cli(), [*command, "--json"]) == 0
    other, scan = json.loads(capsys.readouterr().out)["checkpoints"][1], danet.read_scan(path)
    expected = miou(named(scan.labels, scan.classes), named(theirs(scan), scan.classes))
    assert (other["miou"], other["seconds"]) == (pytest.approx(expected), None)
    assert run(build_cli(), command) == 0
