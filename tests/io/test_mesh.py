import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from danet.data.scan import Scan
from danet.io.mesh import with_surface

SQUARE = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n4 0 1 2 3\n"


@pytest.mark.parametrize("header", ["OFF\n4 1 0\n", "OFF4 1 0\n", "# hi\r\nOFF\r\n\r\n4 1 0\r\n"])
def test_off_keeps_its_vertices_and_faces(opened, header):
    scan = opened("a.off", header + SQUARE)
    assert scan.bounds.tolist() == [[0, 0, 0], [2, 2, 0]]
    assert scan.faces.tolist() == [[0, 1, 2], [0, 2, 3]]


def test_off_with_colours(opened):
    assert opened("a.off", "COFF\n1 0 0\n1 2 3 9 8 7 255\n").colors.tolist() == [[9, 8, 7]]


def test_a_cut_off_face_list(refusal):
    assert "cut off" in refusal("a.off", "OFF\n4 2 0\n" + SQUARE)


def test_large_faces_are_sampled_evenly_after_the_vertices():
    xyz = np.array([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 6, 0]])
    mesh = Scan.from_points(xyz, xyz * 40, [1, 1, 2, 2], faces=[[0, 1, 2], [0, 2, 3]])
    dense = with_surface(mesh, 0.02)
    assert_array_equal(dense.xyz[:4], xyz)
    assert len(dense) == len(dense.labels) == pytest.approx(8 / 0.02**2, rel=0.01)
    assert np.mean(dense.xyz[:, 1] < dense.xyz[:, 0]) == pytest.approx(2 / 8, abs=0.01)
    assert_allclose(dense.colors, dense.xyz * 40, atol=0.51)


def test_clouds_and_fine_meshes_stay_as_they_are(cloud):
    fine = Scan.from_points(np.eye(3) / 100, faces=[[0, 1, 2]])
    assert with_surface(cloud) is cloud
    assert with_surface(fine, 0.02) is fine


def test_samples_do_not_depend_on_the_order_of_vertices_faces_or_corners(cloud):
    rng = np.random.default_rng(0)
    faces, order = rng.permutation(60).reshape(-1, 3), rng.permutation(60)
    shuffled = np.roll(rng.permutation(order.argsort()[faces]), 1, axis=1)
    first = with_surface(Scan.from_points(cloud.xyz, faces=faces), 0.5)
    second = with_surface(Scan.from_points(cloud.xyz[order], faces=shuffled), 0.5)
    assert len(first) > 100
    assert_array_equal(first.xyz[60:], second.xyz[60:])
