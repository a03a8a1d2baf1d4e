from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.orientation import Axis, Orientation, Units, find_orientation
from danet.io import read_scan
from tests.geometry.built_rooms import as_saved, block, building, points_on, room, slab, street

OFFICE = points_on(room())
SURVEY = (500_000, 4_000_000, 210)


def height_error(points, scan, found):
    """The largest error in any point's height above the lowest floor, in metres."""
    return abs(found.apply(scan.positions)[:, 2] - points[:, 2]).max()


def test_the_default_changes_nothing():
    positions = OFFICE.astype(np.float32)
    assert np.array_equal(Orientation().apply(positions), positions)
    assert not Orientation().floor_under(positions).any()


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param(room(), id="office"),
        pytest.param(room(ceiling=False), id="no ceiling"),
        pytest.param(room(floor=False, ceiling=False), id="no floor or ceiling"),
        pytest.param(room(1.0, 1.2, 2.4), id="closet"),
        pytest.param(room(30, 1.8, 2.6), id="corridor"),
        pytest.param(room(25, 16, 9), id="hall"),
        pytest.param(room(25, 16, 6, ceiling=False), id="hall without a ceiling"),
        pytest.param(building(20, 2), id="floor of 100 m"),
    ],
)
def test_a_clean_scan_is_left_as_it_lies(parts):
    found = find_orientation(as_saved(points_on(parts, 200_000), shift=(0, 0, -1.4)))
    assert np.array_equal(found.matrix[:3, :3], np.eye(3))
    assert found.floor == pytest.approx(-1.4, abs=0.02)
    assert (found.storeys, found.doubt) == ((0.0,), None)


@pytest.mark.parametrize("units", Units)
@pytest.mark.parametrize("up", Axis)
def test_units_and_up_axis(units, up):
    errors = []
    for points in (points_on(room(), seed=seed) for seed in range(5)):
        found = find_orientation(scan := as_saved(points, units=units, up=up))
        if (found.units, found.up) == (units, up):
            errors.append(height_error(points, scan, found))
    # Upside down, so bare a room is a close call, which about one sampling in seven loses.
    assert len(errors) >= (3 if up == Axis.MINUS_Z else 5)
    assert max(errors) < 0.01


@given(
    tilt=st.floats(2, 12),
    towards=st.floats(0, 360),
    yaw=st.floats(0, 360),
    up=st.sampled_from("zy"),
)
def test_tilted_and_turned_in_survey_coordinates(tilt, towards, yaw, up):
    scan = as_saved(OFFICE, up=up, tilt=tilt, towards=towards, yaw=yaw, shift=SURVEY)
    found = find_orientation(scan)
    assert found.tilt_degrees == pytest.approx(tilt, abs=0.15)
    assert height_error(OFFICE, scan, found) < 0.015
    plan = np.ptp(found.apply(scan.positions)[:, :2], axis=0)
    assert sorted(plan) == pytest.approx([4, 5], abs=0.17)


def test_a_wing_at_an_angle_does_not_turn_an_aligned_scan():
    wing = as_saved(points_on(room(6, 4), 46_000), yaw=25, shift=(6, 0, 0)).xyz
    assert find_orientation(as_saved(np.vstack([OFFICE, wing]))).yaw_degrees == 0
    assert find_orientation(as_saved(wing)).yaw_degrees == pytest.approx(25, abs=0.2)


def test_a_slight_tilt_matters_on_a_long_floor():
    points = points_on(building(12, 2), 200_000)
    scan = as_saved(points, tilt=0.3, towards=90)
    assert height_error(points, scan, find_orientation(scan)) < 0.02


def test_a_depth_camera_looking_down():
    from_camera = (OFFICE - [2.5, 0, 1.5]) @ Orientation(tilt=(0, 25)).rotation.T
    x, y, z = (from_camera @ Axis.MINUS_Y.rotation).T
    seen = np.maximum(abs(x), abs(y)) < 0.55 * z
    scan = Scan.from_points(np.column_stack([x, y, z])[seen])
    found = find_orientation(scan)
    assert (found.up, found.doubt) == ("-y", None)
    assert height_error(OFFICE[seen], scan, found) < 0.02


def with_strays(points, random):
    scattered = random.uniform(-4, 9, (len(points) // 100, 3))
    return np.vstack([points, scattered, [[1000, 0, -300]]])


def fading_from_a_corner(points, random):
    return points[random.random(len(points)) < 1 / ((points - [0, 0, 1.5]) ** 2).sum(axis=1)]


@pytest.mark.parametrize(
    "alter",
    [
        with_strays,
        fading_from_a_corner,
        pytest.param(lambda points, _: points[::8], id="an eighth"),
        pytest.param(lambda points, _: points[points[:, 0].argsort()], id="sorted"),
        pytest.param(lambda points, random: random.normal(points, 0.02), id="noisy"),
        pytest.param(lambda points, _: np.vstack([points, np.ones((9**5, 3))]), id="repeats"),
    ],
)
def test_poor_scans(alter):
    points = alter(OFFICE, np.random.default_rng(1))
    found = find_orientation(as_saved(points, units="mm", up="y"))
    assert (found.units, found.up, found.tilt_degrees, found.doubt) == ("mm", "y", 0, None)
    assert found.floor == pytest.approx(0, abs=10)


def test_a_mesh_is_judged_by_its_faces():
    boxes = [np.array(part) for part in room()]
    corners = [[a, np.where(mask, b, a), b, np.where(mask, a, b)] for a, b in boxes
               for mask in [np.arange(3) == (a != b).argmax()]]  # fmt: skip
    quads = np.arange(4 * len(boxes)).reshape(-1, 4)
    faces = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]])
    found = find_orientation(Scan.from_points(100 * np.reshape(corners, (-1, 3)), faces=faces))
    assert (found.units, found.up, found.doubt) == ("cm", "z", None)


def test_the_same_scan_gives_the_same_answer():
    scan = as_saved(OFFICE, tilt=3, yaw=20)
    assert find_orientation(scan) == find_orientation(scan)


@pytest.mark.parametrize("slab_depth", [0.12, 0.3, 1.2])
@pytest.mark.parametrize("storeys", [2, 5])
def test_each_storey_has_its_own_floor_and_keeps_its_ceiling(storeys, slab_depth):
    points = points_on(building(3, 2, storeys, slab_depth=slab_depth), 200_000)
    scan = as_saved(points, up="y", tilt=2)
    found = find_orientation(scan)
    step = 2.7 + slab_depth
    floors = found.floor_under(found.apply(scan.positions))
    assert floors.dtype == np.float32
    assert abs(floors - (points[:, 2] + 0.05) // step * step).max() < 0.015


def test_a_smaller_upper_storey():
    parts = building(3, 2) + room(8, 6, at=(0, 0, 3.0))
    found = find_orientation(as_saved(points_on(parts, 100_000)))
    assert found.storeys == pytest.approx([0, 3], abs=0.015)


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param(room(3, 2.5) + block(0, 0, 0, 2, 2, 0.5), id="bed"),
        pytest.param(room(height=3.6) + slab(0, 0, 5, 4, 2.6), id="suspended ceiling"),
        pytest.param(room(12, 10, 6) + room(12, 8, 2.6, at=(0, 10, 0)), id="annex to a hall"),
        pytest.param(
            room(12, 10, 7) + [p for x in (2, 5, 8) for p in block(x, 0, 4, x + 0.4, 10, 4.5)],
            id="beams",
        ),
        pytest.param(
            room(18, 14, 7)[:6]
            + [p for n in range(12) for p in block(6 + n, 0, n / 4, 7 + n, 14, (n + 1) / 4)],
            id="auditorium",
        ),
    ],
)
def test_what_is_no_storey(parts):
    found = find_orientation(as_saved(points_on(parts, 100_000)))
    assert (found.units, found.up, found.storeys, found.doubt) == ("m", "z", (0.0,), None)
    assert found.floor == pytest.approx(0, abs=0.01)


def test_what_was_found_can_be_given_back():
    scan = as_saved(OFFICE, units="cm", up="-y", tilt=4, yaw=20, shift=SURVEY)
    found = find_orientation(scan)
    given = find_orientation(
        scan, units=found.units, up=found.up, tilt=found.tilt, floor=found.floor
    )
    assert given.matrix == pytest.approx(found.matrix, abs=1e-4)


def test_overrides_win_over_the_evidence():
    scan = as_saved(OFFICE, tilt=3, shift=(0, 0, 100))
    assert find_orientation(scan, units="FT").units == "ft"
    assert find_orientation(scan, up="+X").up == "x"
    assert find_orientation(scan, tilt=(0, 0)).tilt_degrees == 0
    lowered = find_orientation(scan, tilt=(0, 0), floor=99.5)
    assert lowered.apply(scan.positions)[:, 2] == pytest.approx(scan.xyz[:, 2] - 99.5, abs=1e-4)


@pytest.mark.parametrize(
    "given", [{"units": "yards"}, {"up": "w"}, {"tilt": (90, 0)}, {"floor": float("nan")}]
)
def test_a_bad_override_is_refused(given):
    with pytest.raises(DanetError):
        find_orientation(as_saved(OFFICE), **given)


def test_describe():
    found = Orientation(Units.MILLIMETRES, Axis.Y, (3, 0), floor=-1480.2, storeys=(0, 3))
    assert found.describe() == "millimetres, Y up, tilted 3.0°, floor at -1480 mm, 2 storeys"
    assert replace(Orientation(), floor=-0.001).describe() == "metres, Z up, floor at 0.00 m"


RANDOM = np.random.default_rng(2)
BALL = RANDOM.normal(size=(20_000, 3))
GROUND = RANDOM.uniform(0, 500, (100_000, 2))


@pytest.mark.parametrize(
    ("points", "word"),
    [
        pytest.param(OFFICE[:0], "few", id="none"),
        pytest.param(OFFICE[:1], "few", id="one"),
        pytest.param(OFFICE[:20], "few", id="twenty"),
        pytest.param(np.ones((5000, 3)), "few", id="all equal"),
        pytest.param(OFFICE * [1, 0, 0], "", id="line"),
        pytest.param(OFFICE[:, :1] * [3, 2, 1], "", id="slanted line"),
        pytest.param(OFFICE * [1, 1, 0], "flat", id="floor"),
        pytest.param(OFFICE * [1, 0, 1], "flat", id="wall"),
        pytest.param(BALL * 3, "object", id="fog"),
        pytest.param(2 * BALL / np.linalg.norm(BALL, axis=1)[:, None], "object", id="ball"),
        pytest.param(points_on(block(0, 0, 0, 1.6, 0.8, 0.75)), "object", id="desk"),
        pytest.param(100 * points_on(block(0, 0, 0, 1.2, 0.6, 1.0)), "object", id="chest in cm"),
        pytest.param(np.c_[GROUND, 9 * np.sin(GROUND / 60).sum(axis=1)], "ground", id="hills"),
        pytest.param(points_on(street(), 200_000), "street", id="street"),
    ],
)
def test_what_is_no_room(points, word):
    found = find_orientation(as_saved(points))
    assert found.doubt is not None
    assert word in found.doubt
    assert np.isfinite(found.matrix).all()


def test_real_rooms(data):
    for path in sorted((data / "rooms/train").glob("*.ply")):
        scan = read_scan(path)
        found = find_orientation(scan)
        assert np.array_equal(found.matrix[:3, :3], np.eye(3)), path.name
        assert (found.storeys, found.doubt) == ((0.0,), None), path.name
        if (floor := scan.xyz[scan.labels == 1, 2]).size:
            assert found.floor == pytest.approx(np.median(floor), abs=0.01), path.name


@pytest.mark.parametrize(
    ("name", "up", "storeys"),
    [
        ("las/lgl_indoor.laz", "y", 2),
        ("pcd/pcldata_room_scan1.pcd", "z", 1),
        ("pcd/pcl_office1.pcd", "-y", 1),
        ("ply/teaser_cloud_bin_0.ply", "-y", 1),
    ],
)
def test_real_scans_from_other_scanners(data, name, up, storeys):
    found = find_orientation(read_scan(data / "formats" / name))
    assert (found.units, found.up, len(found.storeys), found.doubt) == ("m", up, storeys, None)


@pytest.mark.parametrize(
    "name",
    [
        "e57/libe57_bunnyInt32.e57",
        "las/laspy_plane.laz",
        "las/laspy_simple.las",
        "las/pdal_epsg_4326.las",
        "ply/lgl_ripple_bin.ply",
    ],
)
def test_real_scans_that_are_no_rooms(data, name):
    assert find_orientation(read_scan(data / "formats" / name)).doubt


def test_units_that_the_file_states_are_believed():
    scan = as_saved(points_on(room(5, 4, 2.7)[:6]), units="ft")
    for stated, units in ((1.0, Units.METRES), (1200 / 3937, Units.FEET)):
        assert find_orientation(replace(scan, metres_per_unit=stated)).units == units
    assert find_orientation(replace(scan, metres_per_unit=1.0), units="ft").units == Units.FEET


def test_stated_units_in_which_the_scan_is_no_room_give_way():
    found = find_orientation(replace(as_saved(OFFICE, units="mm"), metres_per_unit=1.0))
    assert (found.units, found.doubt) == (Units.MILLIMETRES, None)


def test_the_floor_is_in_the_files_own_unit_of_height():
    scan = Scan.from_points(OFFICE / (1, 1, 0.3048) + (0, 0, 100)).stretched([1, 1, 0.3048])
    assert find_orientation(scan).floor == pytest.approx(100, abs=0.03)
    assert find_orientation(scan, floor=99).lift == pytest.approx(-99 * 0.3048)


def test_the_axis_that_the_format_states_wins_unless_the_scan_shows_otherwise():
    bare = as_saved(points_on(room(2.6, 2.4, 2.5)), up="y")
    assert [find_orientation(replace(bare, up=up)).up for up in (None, "y")] == ["z", "y"]
    assert find_orientation(replace(as_saved(OFFICE), up="y")).up == "z"
