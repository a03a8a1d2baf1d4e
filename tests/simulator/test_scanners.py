import numpy as np
import pytest
import shapely

from danet.simulator.camera import camera_axes, pixel_rays
from danet.simulator.choices import Kind
from danet.simulator.dice import Dice
from danet.simulator.fusion import Frames, fuse
from danet.simulator.materials import plain
from danet.simulator.premises import Premises
from danet.simulator.room import Room
from danet.simulator.scene import BOARD, DOOR, OUTSIDE, PICTURE, WINDOW
from danet.simulator.style import pick_style
from danet.simulator.survey import Mirrors, Survey

EAST = np.array([[1, 0, 0]], np.float32)
ORIGIN = np.zeros((1, 3), np.float32)


def survey_of(label, **material):
    """A sheet 1 m east of the origin, between a door 3 m east and a board 2 m west."""
    dice = Dice(0, "test")
    room = Room(Kind.OFFICE, shapely.box(-2, -2, 3, 2), pick_style(dice, {}, home=False))
    paint = plain((1, 1, 1))
    room.pen.at(1).new_object(label).draw(0, 2, (-1, 2), paint._replace(**material))
    room.pen.at(3).new_object(DOOR).draw(0, 2, (-1, 2), paint)
    room.pen.at(-2).new_object(BOARD).draw(0, 2, (-1, 2), paint)
    return Survey(Premises([room]), dice)


@pytest.mark.parametrize(("passing", "distance", "label"), [(0, 1, WINDOW), (1, 3, DOOR)])
def test_glass_stops_a_ray_or_lets_it_pass(passing, distance, label):
    survey = survey_of(WINDOW, clear=1)
    echoes = survey.trace(ORIGIN, EAST, passing)
    assert echoes.ranges == pytest.approx(distance, abs=1e-3)
    assert survey.surfaces.labels[echoes.hits.faces] == label
    assert echoes.hits.normals == pytest.approx(-EAST)


@pytest.mark.parametrize(
    ("mirrors", "distance"), [(Mirrors.FLAT, 1), (Mirrors.HOLE, np.inf), (Mirrors.GHOST, 4)]
)
def test_a_mirror_is_a_surface_a_hole_or_another_room(mirrors, distance):
    echoes = survey_of(PICTURE, mirror=1).trace(ORIGIN, EAST, mirrors=mirrors)
    assert echoes.ranges == pytest.approx(distance, abs=1e-3)


def test_what_a_mirror_shows_is_outside_and_no_object():
    survey = survey_of(PICTURE, mirror=1)
    echoes = survey.trace(ORIGIN, EAST, mirrors=Mirrors.GHOST)
    assert survey.surfaces.labels[echoes.hits.faces] == BOARD
    capture = survey.capture(4 * EAST, EAST, echoes.hits.faces, echoes.mirrored)
    assert (capture.labels, capture.objects) == (OUTSIDE, 0)


@pytest.mark.parametrize("closed", [False, True])
def test_noisy_frames_of_a_sphere_fuse_into_that_sphere(closed):
    turn = np.pi / 2 * np.array([0, 1, 2, 3, 0, 0] * 3)
    axes = camera_axes(turn, np.pi / 2 * np.array([0, 0, 0, 0, 1, -1] * 3), np.zeros(18))
    _, flatten = pixel_rays(axes, (60, 60), 25)
    depths = flatten * np.random.default_rng(0).normal(1, 0.01, (18, 60, 60)).astype(np.float32)
    frames = Frames(depths, np.ones_like(depths), axes, ORIGIN.repeat(18, axis=0), 25.0)
    mesh = fuse(frames, np.array([[-1.4] * 3, [1.4] * 3]), 0.05, 0.12, 0.1, closed=closed)
    assert np.abs(np.linalg.norm(mesh.vertices, axis=1) - 1).mean() < 0.004
    assert (mesh.normals * mesh.vertices).sum(1).mean() < -0.98
    corners = mesh.vertices[mesh.quads]
    areas = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]) / 2
    assert np.linalg.norm(areas, axis=1).sum() == pytest.approx(4 * np.pi, rel=0.02)
