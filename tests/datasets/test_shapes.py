import h5py
import numpy as np
import pytest

import danet
from danet.datasets import modelnet
from danet.datasets.shapenet import CATEGORIES, PARTS
from danet.datasets.shapes import read_shapes
from tests.training import miniatures

LAYOUTS = miniatures.modelnet_off, miniatures.modelnet_resampled, miniatures.modelnet_hdf5


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_upright_labelled_shapes(tmp_path, layout):
    root = layout(tmp_path / "set", each=3)
    train, test = (read_shapes([root], "shapes", split, 256) for split in ("train", "test"))
    assert train.classes.names == test.classes.names == miniatures.KINDS
    assert [shape.label for shape in train.shapes] == [0, 0, 0, 1, 1, 1]
    assert [len(shape.points) for shape in test.shapes] == [256] * 8
    heights = test.shapes[-1].points[:, 2]
    assert np.median(heights) > 0.85 * heights.max()  # most of a table is its top


def test_preparation_is_done_once_and_again_when_a_file_changes(tmp_path, monkeypatch, cache):
    root, read = miniatures.modelnet_off(tmp_path / "set", each=1), []
    monkeypatch.setattr(modelnet, "read_scan", lambda p: read.append(p) or danet.read_scan(p))

    def table():
        return read_shapes([root], "shapes", "train", 64).shapes[1].points

    first = table()
    np.testing.assert_array_equal(table(), first)
    assert len(read) == 2
    next(cache.rglob("*.safetensors")).write_bytes(b"damaged")
    np.testing.assert_array_equal(table(), first)
    miniatures.write_mesh(root / "table/train/table_0000.off", "table", np.random.default_rng(9))
    assert not np.array_equal(table(), first)


def test_a_class_out_of_range_is_named(tmp_path):
    root = miniatures.modelnet_hdf5(tmp_path / "set", each=1)
    with h5py.File(root / "ply_data_train1.h5", "r+") as file:
        file["label"][0] = 2
    with pytest.raises(danet.DanetError, match=r"train1\.h5: label 2 is out of range"):
        read_shapes([root], "shapes", "train", 64)


@pytest.mark.parametrize(
    ("layout", "file", "content", "cause"),
    [
        (miniatures.modelnet_hdf5, "ply_data_train0.h5", "text", "no HDF5 file"),
        (
            miniatures.modelnet_resampled,
            "modelnet40_train.txt",
            "boat_0001",
            "boat_0001 is of none",
        ),
        (miniatures.modelnet_resampled, "modelnet40_train.txt", "table_0099", "table_0099.txt"),
        (miniatures.shapenet_part, f"04379243/{0:032}.txt", "0 0 0 0 0 1 3", "label 3 is out of"),
        (miniatures.shapenet_part, f"04379243/{0:032}.txt", "x y z", "must be numbers"),
        (miniatures.shapenet_part, "train_test_split/shuffled_val_file_list.json", "{", "JSON"),
        (miniatures.shapenet_part, "synsetoffset2category.txt", "Boat 1", "must be one of"),
    ],
)
def test_a_bad_file_is_named(tmp_path, layout, file, content, cause):
    root = layout(tmp_path / "set", each=1)
    (root / file).write_text(content)
    with pytest.raises(danet.DanetError, match=cause):
        read_shapes(
            [root], "parts" if layout is miniatures.shapenet_part else "shapes", "train", 64
        )


def test_parts_are_numbered_as_published():
    assert len(PARTS) == 50
    assert (CATEGORIES["Motorbike"], CATEGORIES["Table"]) == (
        (30, 31, 32, 33, 34, 35),
        (47, 48, 49),
    )


def test_real_shapenet_part_shapes(data, caplog):
    root = data / "shapes/shapenet_part_sample"
    skateboard, table = read_shapes([root], "parts", "train", 1024).shapes
    assert "1 listed train shapes with no file" in caplog.text
    rows = np.loadtxt(root / "04379243/1a2abbc9712e2fffc3bd24f986301745.txt")
    np.testing.assert_array_equal(table.parts, rows[:, 6])
    assert [list(CATEGORIES)[shape.label] for shape in (skateboard, table)] == [
        "Skateboard",
        "Table",
    ]
    top, legs = (table.points[table.parts == part, 2].mean() for part in (47, 48))
    assert top > legs + 0.05
    # This sample lists its training shapes for testing too.
    assert not read_shapes([root], "parts", "test", 1024).shapes
