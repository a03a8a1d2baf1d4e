import zlib
from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree

from danet import simulator
from danet.data.classes import INDOOR_CLASSES
from danet.errors import DanetError
from danet.io import read_scan
from danet.runtime.resources import SAMPLE_ROOM
from danet.simulator import simulate_room
from danet.simulator.choices import MAX_POINTS, Scanner
from danet.simulator.scene import CEILING, CHAIR, FLOOR, TABLE, WALL


@cache
def office(scanner):
    return simulate_room(3, "office", scanner=scanner, meshes=False)


def test_a_seed_gives_one_room_and_another_seed_another():
    first, again = office("mesh"), simulate_room(3, "Office", scanner="mesh", meshes=False)
    for column in ("positions", "colors", "labels"):
        assert np.array_equal(getattr(first, column), getattr(again, column))
    other = simulate_room(2, "office", scanner="mesh", meshes=False)
    assert not np.allclose(
        np.ptp(first.positions, axis=0), np.ptp(other.positions, axis=0), atol=0.1
    )


@pytest.mark.parametrize(
    ("scanner", "count"),
    [
        ("mesh", 194_486),
        ("tripod", 156_048),
        ("handheld", 139_938),
        ("phone", 59_386),
        ("fused", 52_052),
        ("headset", 113_308),
        ("frame", 58_024),
    ],
)
def test_the_rooms_that_shipped_checkpoints_learned_from_stay_the_same(scanner, count):
    # Processors round differently, which moves a few points across an edge.
    assert len(office(scanner)) == pytest.approx(count, rel=0.005)


@pytest.mark.parametrize("scanner", [each for each in Scanner if each != Scanner.FRAME])
def test_rooms_are_upright_in_metres(scanner):
    scan = office(scanner)
    heights = scan.xyz[:, 2]
    assert np.isfinite(scan.positions).all()
    assert np.quantile(np.abs(heights[scan.labels == FLOOR]), 0.8) < 0.05
    assert 0.6 < np.quantile(heights[scan.labels == TABLE], 0.8) < 0.85
    assert heights[scan.labels == CHAIR].max() < 1.5
    assert (heights[scan.labels == CEILING] > 2).all()
    assert scan.classes == INDOOR_CLASSES
    assert (scan.colors is None) == (scanner == Scanner.HEADSET)


@pytest.mark.parametrize("scanner", Scanner)
def test_an_object_has_the_same_number_for_every_scanner(scanner):
    scan, mesh = office(scanner), office("mesh")
    chairs = (scan.labels == CHAIR) | (scan.labels == TABLE)
    _, nearest = KDTree(mesh.xyz).query(scan.xyz[chairs][::10])
    numbers = scan.fields["object"][chairs][::10]
    assert numbers.min() > 0
    assert (mesh.fields["object"][nearest] == numbers).mean() > 0.7
    assert not scan.fields["object"][scan.labels == WALL].any()


def test_a_frame_is_one_small_view():
    assert 30_000 < len(office("frame")) <= 60_000
    assert (office("frame").labels == FLOOR).sum() < (office("mesh").labels == FLOOR).sum()


def test_a_fused_scan_has_points_a_few_centimetres_apart():
    points = office("fused").xyz
    distances, _ = KDTree(points).query(points[::20], k=[4])
    assert 0.02 < np.median(distances) < 0.07


def test_every_scanner_sees_the_same_furniture():
    mesh, laser = office("mesh"), office("tripod")
    distances, _ = KDTree(mesh.xyz[mesh.labels == TABLE]).query(laser.xyz[laser.labels == TABLE])
    assert np.median(distances) < 0.03


def test_density_falls_off_from_a_tripod_but_is_even_on_a_mesh():
    def unevenness(scan):
        ceiling = scan.xyz[scan.labels == CEILING]
        counts = KDTree(ceiling).query_ball_point(ceiling[::50], 0.15, return_length=True)
        return np.quantile(counts, 0.9) / np.quantile(counts, 0.3)

    assert unevenness(office("mesh")) < 1.3
    assert unevenness(office("tripod")) > 2


@pytest.mark.parametrize(
    ("scanner", "points"),
    [("tripod", 1), ("tripod", 400_000), ("fused", 150_000), ("frame", 100_000)],
)
def test_the_count_of_points_is_exact(scanner, points):
    assert len(simulate_room(3, "storage", scanner=scanner, points=points, meshes=False)) == points


def test_a_floor_numbers_its_rooms():
    scan = simulate_room(0, "floor", scanner="tripod", points=100_000, meshes=False)
    rooms = scan.fields["room"]
    assert rooms.max() >= 4
    floor = scan.labels == FLOOR
    _, nearest = KDTree(scan.xyz[floor]).query(scan.xyz[floor], k=[5])
    assert (rooms[floor][nearest[:, 0]] == rooms[floor]).mean() > 0.98


@pytest.mark.parametrize(
    ("wish", "message"),
    [
        ({"kind": "cave"}, "no kind 'cave'. Choose from office"),
        ({"scanner": "drone"}, "no scanner 'drone'"),
        ({"points": 0}, "not 0"),
        ({"points": MAX_POINTS + 1}, "not 5,000,001"),
    ],
)
def test_impossible_wishes_are_refused(wish, message):
    with pytest.raises(DanetError, match=message):
        simulate_room(0, **wish)


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr(simulator, "_NEEDED", ("numpy", "absent_package"))
    with pytest.raises(DanetError, match=r"pip install absent_package$"):
        simulator.simulate_room(0)


def test_the_sample_room_stays_as_released_since_workspaces_refer_to_its_points():
    assert zlib.crc32(SAMPLE_ROOM.read_bytes()) == 0xE65AD64E
    assert np.bincount(read_scan(SAMPLE_ROOM).labels, minlength=13).min() > 1000
