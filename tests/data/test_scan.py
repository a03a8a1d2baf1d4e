from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from danet.data.scan import Scan
from danet.errors import DanetError

POINTS = np.random.default_rng(0).uniform(0, 5, (100, 3))


def test_arrays_are_read_only_and_the_callers_stay_their_own():
    xyz, colors, heat = POINTS.astype(np.float32), np.ones((100, 3), np.uint8), np.zeros(100)
    scan = Scan.from_points(xyz, colors, fields={"heat": heat})
    xyz[0], colors[0], heat[0] = 9, 9, 9
    for array in (scan.positions, scan.colors, scan.fields["heat"], Scan(xyz).positions[1:]):
        assert (array[0] != 9).all()
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    assert xyz.flags.writeable


def test_survey_coordinates_stay_exact_and_positions_stay_fine():
    xyz = POINTS + np.array([665_000, 5_648_000, 0])
    scan = Scan.from_points(xyz)
    assert_array_equal(scan.xyz, xyz)
    assert_array_equal(scan.bounds, [xyz.min(axis=0), xyz.max(axis=0)])
    assert_array_equal(scan.subset(np.array([7, 3])).xyz, xyz[[7, 3]])
    assert_allclose(scan.positions + scan.origin, xyz, rtol=0, atol=1e-6)


def test_a_stray_point_does_not_move_the_origin():
    assert not Scan.from_points(np.vstack([[1e7, 0, 0], POINTS])).origin.any()


def test_replaced_positions_are_what_xyz_gives():
    scan = Scan.from_points(POINTS)
    assert_allclose(replace(scan, positions=scan.positions * 2).xyz, POINTS * 2, rtol=1e-6)


def test_points_without_a_position_leave_with_their_values_and_faces():
    xyz = [[0, 0, 0], [np.nan, 0, 0], [1, 0, 0], [0, np.inf, 0], [0, 1, 0]]
    scan = Scan.from_points(xyz, labels=range(5), faces=[[0, 1, 2], [0, 2, 4]])
    assert scan.labels.tolist() == [0, 2, 4]
    assert scan.faces.tolist() == [[0, 1, 2]]
    assert "2 of 5" in scan.notes[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"xyz": np.zeros((0, 3))}, "no points"),
        ({"xyz": np.zeros((5, 2))}, "n × 3"),
        ({"xyz": [["a", "b", "c"]]}, "numbers"),
        ({"xyz": [[np.nan, 0, 0]]}, "finite"),
        ({"xyz": [[1e30, 0, 0]]}, "limit"),
        ({"xyz": POINTS, "colors": np.zeros((99, 3))}, "100 × 3"),
        ({"xyz": POINTS, "labels": np.full(100, 13)}, "-1 to 12"),
        ({"xyz": POINTS, "labels": np.full(100, 0.5)}, "whole"),
        ({"xyz": POINTS, "fields": {"heat": [1]}}, "heat"),
        ({"xyz": POINTS, "faces": [[0, 1, 100]]}, "vertex"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(DanetError, match=cause):
        Scan.from_points(**arguments)


def test_the_origin_does_not_depend_on_the_order_of_the_points():
    rng = np.random.default_rng(0)
    xyz = rng.uniform(0, 300, (5000, 3)) + 5e6
    assert len({Scan.from_points(rng.permutation(xyz)).origin.tobytes() for _ in range(4)}) == 1
