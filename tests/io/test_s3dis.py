import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from danet.data.classes import S3DIS_CLASSES, ClassList
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import DanetError, ScanError
from danet.io import find_scans, read_scan, write_scan

WALL, CHAIR, CLUTTER = 2, 8, 12


@pytest.fixture
def room(tmp_path, cloud, as_text):
    folder = tmp_path / "Area_1" / "copyRoom_1"
    (folder / "Annotations").mkdir(parents=True)
    (folder / "copy_Room_1.txt").write_text(as_text(cloud.xyz, cloud.colors))
    for i, name in enumerate(["wall_1", "chair_12", "stairs_1"]):
        (folder / f"Annotations/{name}.txt").write_text(
            as_text(cloud.xyz[i::3], cloud.colors[i::3])
        )
    return folder


@pytest.mark.parametrize("inside", ["", "Annotations"])
def test_annotations_give_the_labels_and_stairs_are_clutter(room, cloud, inside):
    scan = read_scan(room / inside)
    assert scan.name == "copyRoom_1"
    for i, label in enumerate([WALL, CHAIR, CLUTTER]):
        assert_array_equal(scan.xyz[scan.labels == label], cloud.xyz[i::3])


def test_the_whole_room_file_keeps_its_order_and_gets_the_labels(room, cloud):
    scan = read_scan(room / "copy_Room_1.txt")
    assert_array_equal(scan.xyz, cloud.xyz)
    assert scan.labels.tolist() == [WALL, CHAIR, CLUTTER] * 20


def test_a_room_without_annotations(room, cloud):
    shutil.rmtree(room / "Annotations")
    assert_array_equal(read_scan(room).xyz, cloud.xyz)
    assert read_scan(room).labels is None


@pytest.mark.parametrize(
    ("name", "count"), [("Annotations/wall_1.txt", 20), ("copy_Room_1.txt", 60)]
)
def test_rows_with_control_bytes_are_skipped_and_named(room, name, count):
    with (room / name).open("ab") as file:
        file.write(b"1 2 3 4 185\x00187\n1 2 3 103.0\x100000 5 6\n-9.1\x160 2 3 4 5 6\n")
    scan = read_scan(room if "/" in name else room / name)
    assert len(scan) == 60
    assert f"lines {count + 1}, {count + 2}, {count + 3}." in scan.notes[0]


def test_a_cut_off_annotation_is_named(room):
    (room / "Annotations/door_1.txt").write_text("1 2 3 4 5 6\n1 2")
    with pytest.raises(ScanError, match=r"door_1\.txt: it is cut off"):
        read_scan(room)


@pytest.mark.parametrize(("dtype", "order"), [("<f8", "C"), (">f4", "F")])
def test_a_prepared_array(tmp_path, cloud, dtype, order):
    array = np.column_stack([cloud.xyz, cloud.colors, cloud.labels]).astype(dtype, order)
    np.save(tmp_path / "a.npy", array)
    scan = read_scan(tmp_path / "a.npy", class_list="s3dis")
    assert_allclose(scan.xyz, cloud.xyz, rtol=1e-6)
    assert_array_equal(scan.colors, cloud.colors)
    assert_array_equal(scan.labels, cloud.labels)


def test_a_pointcept_folder(tmp_path, cloud):
    arrays = {"coord": cloud.xyz, "color": cloud.colors, "segment": cloud.labels[:, None]}
    for name, array in (arrays | {"instance": np.arange(60)}).items():
        np.save(tmp_path / f"{name}.npy", array)
    scan = read_scan(tmp_path, class_list="s3dis")
    assert_array_equal(scan.colors, cloud.colors)
    assert_array_equal(scan.labels, cloud.labels)
    assert list(scan.fields) == ["instance"]
    assert find_scans([tmp_path]) == [tmp_path]


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"coord": 1}]))
    with pytest.raises(ScanError, match="pickled"):
        read_scan(tmp_path / "a.npy")


def test_finding_the_rooms_and_files_in_a_data_set(room, tmp_path):
    for name in ("Area_1/Area_1_alignmentAngle.txt", "ReadMe.txt", "._b.ply", "b.PLY", "c.jpg"):
        (tmp_path / name).touch()
    (tmp_path / "empty").mkdir()
    assert find_scans([tmp_path, room]) == [room, tmp_path / "b.PLY"]
    with pytest.raises(ScanError, match="no scans"):
        find_scans([tmp_path / "empty"])
    with pytest.raises(ScanError, match="holds 2 scans"):
        read_scan(tmp_path)


def predicted(label, classes=S3DIS_CLASSES):
    return [Field("prediction", np.full(60, label), classes=classes)]


def test_saving_a_room_again_replaces_the_old_classes_and_a_desktops_litter(tmp_path, cloud):
    write_scan(cloud, tmp_path / "room", predicted(WALL))
    for name in (".DS_Store", "Annotations/Thumbs.db", "Annotations/._wall_1.txt"):
        (tmp_path / "room" / name).write_text("x")
    write_scan(cloud, tmp_path / "room", predicted(CHAIR))
    assert sorted(p.name for p in tmp_path.rglob("*.txt")) == ["chair_1.txt", "room.txt"]
    assert_array_equal(read_scan(tmp_path / "room").xyz, cloud.xyz)


def test_true_annotations_are_never_replaced_by_a_prediction(tmp_path, room, cloud):
    (room / "copy_Room_1.txt").rename(room / "copyRoom_1.txt")
    write_scan(cloud, tmp_path / "ours")
    for folder in (room, tmp_path / "ours"):
        before = read_scan(folder).labels
        with pytest.raises(DanetError, match="true"):
            write_scan(cloud, folder, predicted(CHAIR))
        assert_array_equal(read_scan(folder).labels, before)


@pytest.mark.parametrize("inside", ["", "room.txt", "Annotations"])
def test_a_saved_prediction_comes_back_as_one(tmp_path, cloud, inside):
    classes = ClassList(("wall", "Straße 2"), ("#000000", "#123456"))
    write_scan(cloud, tmp_path / "room", predicted(1, classes))
    scan = read_scan(tmp_path / "room" / inside)
    assert scan.labels is None
    assert scan.fields["prediction"].tolist() == [1] * 60
    assert scan.field_classes["prediction"] == classes


def test_a_room_needs_classes_and_never_replaces_another_folder(tmp_path, cloud):
    with pytest.raises(DanetError, match="need classes"):
        write_scan(Scan.from_points(cloud.xyz), tmp_path / "room")
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(DanetError, match="not replaced"):
        write_scan(cloud, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize("inside", ["", "room.txt"])
def test_unlabelled_points_do_not_come_back_as_clutter(tmp_path, cloud, inside):
    labels = np.where(np.arange(60) % 2, cloud.labels, -1)
    write_scan(Scan.from_points(cloud.xyz, labels=labels), tmp_path / "room")
    assert sorted(read_scan(tmp_path / "room" / inside).labels) == sorted(labels)


def test_annotations_named_by_hand_and_with_a_further_column(tmp_path):
    (tmp_path / "Annotations").mkdir()
    for x, name in enumerate(["chair_2_1", "wall1", "Wall_3 (1)", "wall - Copy", "wallet_1"]):
        (tmp_path / f"Annotations/{name}.txt").write_text(f"{x} 2 3 40 50 60 7.5\n")
    scan = read_scan(tmp_path)
    assert scan.labels[scan.xyz[:, 0].argsort()].tolist() == [CHAIR, WALL, WALL, WALL, CLUTTER]
    assert scan.colors.tolist() == [[40, 50, 60]] * 5
    assert scan.notes[0].endswith("clutter: wallet_1.txt.")


def test_pointcept_with_three_labels_a_point_and_colour_from_minus_one(tmp_path, cloud):
    segment = np.column_stack([cloud.labels, np.full((60, 2), -1)])
    arrays = {"coord": cloud.xyz, "color": cloud.colors / 127.5 - 1, "segment": segment}
    for name, array in arrays.items():
        np.save(tmp_path / f"{name}.npy", array)
    scan = read_scan(tmp_path)
    assert_array_equal(scan.colors, cloud.colors)
    assert_array_equal(scan.fields["label"], cloud.labels)
