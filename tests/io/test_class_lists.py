import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from danet.cli import build_cli, run
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.io import find_scans, read_class_list, read_scan, write_scan

XYZ = np.random.default_rng(0).random((60, 3), np.float32)
COLORS = np.random.default_rng(1).integers(256, size=(60, 3), dtype=np.uint8)


def names_of(scan, count):
    return [(*scan.classes.names, "")[label] for label in scan.labels[:count]]


def saved(path, colors=None, **fields):
    fields = {name: np.resize(values, len(XYZ)) for name, values in fields.items()}
    write_scan(Scan.from_points(XYZ, colors, fields=fields), path)
    return path


def test_published_lists_are_read_in_our_classes_or_in_their_own(tmp_path):
    path = saved(tmp_path / "a.ply", label=[0, 10, 14, 24, 30, 18, 40])
    ours = read_scan(path, class_list="nyu40")
    assert names_of(ours, 7) == ["", "bookcase", "table", "appliance", "board", "", ""]
    usual = dict(zip(INDOOR_CLASSES.names, INDOOR_CLASSES.colors, strict=True))
    assert ours.classes.colors == tuple(map(usual.get, ours.classes.names))
    own = read_scan(path, class_list="nyu40-original")
    assert (len(own.classes), names_of(own, 3)) == (40, ["", "bookshelf", "desk"])
    assert read_class_list("S3DIS").classes == S3DIS_CLASSES


def test_a_vague_class_is_no_truth_but_is_still_a_prediction():
    twenty, values = read_class_list("scannet20"), np.array([19, 12, -100, 255, np.nan])
    table, clutter = map(twenty.classes.names.index, ("table", "clutter"))
    assert twenty.truth(values)[0].tolist() == [-1, table, -1, -1, -1]
    assert twenty.predictions(values).tolist() == [clutter, table, -1, -1, -1]
    with pytest.raises(DanetError, match=r"lacks 0\.5, 20"):
        twenty.predictions(np.array([20, 0.5, 3]))


def test_predictions_may_hold_numbers_that_a_numbered_list_leaves_out():
    partial = read_class_list({1: "floor", 6: "rack"})
    assert partial.predictions(np.array([6, 0, 1, 9])).tolist() == [1, -1, 0, -1]
    with pytest.raises(DanetError, match="lacks 0, 9"):
        partial.predictions(np.array([0, 9]))


def test_a_scannet_scene_is_one_scan_with_real_colours_by_either_file(tmp_path):
    ids = np.resize([1, 2, 14, 13, 0], 60)
    labels = saved(tmp_path / "scene0000_00_vh_clean_2.labels.ply", COLORS[ids], label=ids)
    assert read_scan(labels, class_list="nyu40").colors is None
    mesh = saved(tmp_path / "scene0000_00_vh_clean_2.ply", COLORS)
    saved(tmp_path / "scene0000_00_vh_clean.ply")
    (tmp_path / "scene0000_00.txt").write_text("sceneType = Apartment\n")
    assert find_scans([tmp_path]) == [mesh]
    for path in (mesh, labels):
        scan = read_scan(path, class_list="scannet20")
        assert names_of(scan, 5) == ["wall", "floor", "table", "", ""]
        assert_array_equal(scan.colors, COLORS)
        assert read_scan(path).labels is None


def test_pointcept_s_folders_name_their_list(tmp_path):
    np.save(tmp_path / "coord.npy", XYZ)
    np.save(tmp_path / "segment20.npy", np.resize([0, 9, -1], 60))
    np.save(tmp_path / "segment200.npy", np.resize([1, 0, -1], 60))
    assert names_of(read_scan(tmp_path), 3) == ["wall", "bookcase", ""]
    assert "numbered as scannet20" in read_scan(tmp_path, class_list="nyu40").notes[0]
    fine = read_scan(tmp_path, class_list=["wall", "chair"], label_field="segment200")
    assert (names_of(fine, 3), list(fine.fields)) == (["chair", "wall", ""], ["segment20"])


def test_only_a_numbered_list_may_leave_numbers_out(tmp_path):
    path = saved(tmp_path / "a.ply", label=[1, 2, 3])
    assert read_scan(path, class_list=["a", "b", "c"]).labels is None
    scan = read_scan(path, class_list={1: "Rack", 2: "rack"})
    assert names_of(scan, 3) == ["Rack", "Rack", ""]
    assert scan.notes[0].endswith("no class: 3.")


def test_a_named_field_wins_over_the_file_s_labels_and_a_missing_one_leaves_none(tmp_path):
    scan = Scan.from_points(XYZ, None, np.full(60, 2), fields={"Mine": np.ones(60)})
    write_scan(scan, path := tmp_path / "a.ply")
    assert names_of(read_scan(path, label_field="label"), 1) == ["wall"]
    assert names_of(read_scan(path, class_list="s3dis", label_field="mine"), 1) == ["floor"]
    wrong = read_scan(path, label_field="mien")
    assert wrong.labels is None
    assert "no field “mien”, only" in wrong.notes[0]
    assert (wrong.fields["named_label"] == 2).all()


@pytest.mark.parametrize(
    "text",
    [
        "1 wall\n2 shower curtain\n",
        "\ufeffMy classes;\r\nName;ID\r\nwall;1\r\n;\r\nshower curtain;2,0\r\n",
        ',id,name,points\n0,1,wall,50\n1,2,"shower curtain",7',
        "# mine\n0: unlabeled\n1: wall\n2: shower  curtain",
        "wall = 1\nshower curtain = 2",
        "1\twall\t174\t199\t232\n2\tshower curtain\t1\t2\t3",
        "name\nunlabelled\nwall\nshower curtain\n\n",
        "-, wall, shower curtain",
    ],
)
def test_a_list_reads_as_people_write_it(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    names = read_class_list(tmp_path / "a").names
    assert {n: name for n, name in names.items() if name} == {1: "wall", 2: "shower curtain"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "needs 1 to"),
        (b"id,name", "needs 1 to"),
        (b"1,wall\n1,floor", "line 2 calls 1"),
        (b"1,wall\n2,floor\n2.5,door", "line 3 has no whole number"),
        (b"0,1,wall\n1,2,floor", "several columns"),
        (b"1,2\n3,4", "no names"),
        (b"1\n2", "not one name"),
        (b"1,T\xfcr", "UTF-8"),
        ("1,wall".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(DanetError, match=cause):
        read_class_list(tmp_path / "a")


def test_the_command_line_takes_a_file_and_a_field(tmp_path, capsys):
    (tmp_path / "list.csv").write_text("2,ground,#112233\n6,building")
    words = ["info", str(saved(tmp_path / "a.las", classification=[2, 6, 6])), "--json"]
    words += ["--label-field", "classification", "--class-list"]
    assert run(build_cli("info"), [*words, str(tmp_path / "list.csv")]) == 0
    assert json.loads(capsys.readouterr().out)["labels"] == {"ground": 20, "building": 40}
    assert read_class_list(tmp_path / "list.csv").classes.colors[0] == "#112233"
    assert run(build_cli("info"), [*words, "scannet"]) == 1
    assert "the published class lists are" in capsys.readouterr().err
