import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.transform import Rotation

from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.io import FORMATS, find_scans, read_scan, write_scan

CEILING, FLOOR, WALL, TABLE = 0, 1, 2, 7


@pytest.fixture(scope="module")
def room():
    """A box with a table top in it."""
    rng = np.random.default_rng(0)
    xyz, side = rng.random((3000, 3)), rng.integers(0, 7, 3000)
    xyz[np.arange(3000), np.minimum(side // 2, 2)] = side % 2
    xyz[side == 6] = xyz[side == 6] * [0.4, 0.3, 0] + [0.2, 0.2, 0.25]
    labels = np.array([WALL] * 4 + [FLOOR, CEILING, TABLE])[side]
    return xyz * [5, 4, 2.8] + rng.normal(0, 0.003, xyz.shape), labels


@pytest.fixture
def numbered(tmp_path):
    def save_and_read(xyz, numbers, **options):
        np.save(tmp_path / "a.npy", np.rec.fromarrays([*xyz.T, numbers], names="x,y,z,label"))
        return read_scan(tmp_path / "a.npy", **options)

    return save_and_read


@pytest.mark.parametrize("missing", [[], [CEILING], [CEILING, FLOOR], [WALL], [TABLE, CEILING]])
def test_s3dis_numbers_are_truth_in_any_pose_and_units_and_in_part(room, numbered, missing):
    xyz, labels = (array[~np.isin(room[1], missing)] for array in room)
    for moved in (xyz, xyz[:, [1, 2, 0]] + 5e6, Rotation.from_rotvec([1, 1, 0]).apply(xyz) * 1000):
        assert_array_equal(numbered(moved, labels).labels, labels)


@pytest.mark.parametrize(
    "ceiling_floor_wall_table",
    [(0, 2, 1, 7), (-1, 1, 0, 6), (1, 2, 6, 1), (1, 0, 2, 3), (0, 1, 2, 3), (1, 0, 2, 7), (0,) * 4],
    ids=["NYU40", "ScanNet", "LAS", "floor first", "own 3", "floor first, furnished", "zeros"],
)
def test_other_lists_are_a_field_unless_the_user_says(room, numbered, ceiling_floor_wall_table):
    xyz, labels = room
    numbers = np.array(ceiling_floor_wall_table)[np.minimum(labels, 3)]
    scan = numbered(xyz, numbers)
    assert scan.labels is None
    assert_array_equal(scan.fields["label"], numbers)
    assert "--class-list s3dis" in scan.notes[0]
    assert_array_equal(numbered(xyz, numbers, class_list="s3dis").labels, numbers)


def test_saying_so_does_not_make_larger_numbers_fit(room, numbered):
    assert numbered(room[0], room[1] + 10, class_list="s3dis").labels is None
    with pytest.raises(DanetError, match="class lists are s3dis, scannet20"):
        numbered(*room, class_list="nyu")


@pytest.mark.parametrize("suffix", ["", *(f.suffixes[0] for f in FORMATS if f.writable)])
@pytest.mark.parametrize("colored", [False, True])
def test_a_saved_prediction_is_never_truth(tmp_path, room, suffix, colored):
    xyz, labels = room
    scan = Scan.from_points(xyz, xyz * 40 if colored else None)
    write_scan(scan, tmp_path / f"a{suffix}", [Field("prediction", labels, classes=scan.classes)])
    back = read_scan(tmp_path / f"a{suffix}", class_list="s3dis")
    assert back.labels is None
    assert sorted(back.fields["prediction"]) == sorted(labels)


def test_real_rooms_keep_their_truth_also_without_floor_and_ceiling(data):
    paths = find_scans([data / "rooms"])
    assert len(paths) > 30
    assert [path.name for path in paths if read_scan(path).labels is None] == []
    assert read_scan(data / "cases/scannet_vh_clean_2.labels.ply").labels is None
