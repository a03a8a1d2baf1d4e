import numpy as np
import pytest

from danet.simulator import shapes
from danet.simulator.dice import Dice
from danet.simulator.kernels import local_mean, noise
from danet.simulator.materials import plain
from danet.simulator.rays import Tracer
from danet.simulator.sampling import Sight, over_surfaces
from danet.simulator.scene import FLOOR, TABLE, Pen, triangulate

ABOVE = np.array([[0, 0, 3]], np.float32)


@pytest.fixture
def table():
    """A square metre of table top, a metre above a floor of 4 by 4."""
    pen = Pen.blank()
    pen.labelled(FLOOR).draw(4, 4, 0, plain((1, 1, 1)))
    pen.at(z=1).labelled(TABLE).draw(1, 1, 0, plain((1, 1, 1)))
    surfaces = triangulate(pen.scene)
    return surfaces, Tracer(surfaces.triangles)


def test_surfaces_are_sampled_at_the_density_except_in_shadow(table):
    hits = over_surfaces(*table, Dice(0, "test"), ABOVE, Sight(10, -1, 1), 1000)
    labels = table[0].labels[hits.faces]
    assert (labels == TABLE).sum() == pytest.approx(1000, abs=3)
    assert (labels == FLOOR).sum() == pytest.approx(1000 * (16 - 1.5**2), rel=0.02)
    assert np.abs(hits.points[labels == FLOOR, :2]).max(1).min() > 0.55


def test_nothing_is_seen_beyond_reach(table):
    hits = over_surfaces(*table, Dice(0, "test"), ABOVE, Sight(2.6, -1, 1), 1000)
    assert set(table[0].labels[hits.faces]) == {TABLE}


@pytest.mark.parametrize(("shape", "volume"), [(shapes.BOX, 1), (shapes.CYLINDER, np.pi / 4)])
def test_solids_are_closed_and_face_outwards(shape, volume):
    signed = (shapes.cross_products(shape.triangles) * shape.triangles[:, 0]).sum() / 6
    assert signed == pytest.approx(volume, rel=0.01)


def test_the_local_mean_removes_noise_and_keeps_the_trend():
    generator = np.random.default_rng(0)
    points = generator.random((40_000, 3), np.float32) * np.array([1, 1, 0], np.float32)
    noisy = points[:, :1] + 0.3 * generator.standard_normal((len(points), 1), np.float32)
    mean, support = local_mean(points, noisy, 0.05)
    assert np.abs(mean - points[:, :1]).mean() < 0.02
    assert np.median(support) == pytest.approx(40_000 * 0.05**2, rel=0.05)


def test_noise_is_smooth_and_spans_its_range():
    line = np.linspace((-50, 0.3, 0.6), (50, 0.3, 0.6), 10_000, dtype=np.float32)
    values = noise(line, 1)
    assert np.abs(np.diff(values)).max() < 0.04
    assert -1 <= values.min() < -0.5 < 0.5 < values.max() <= 1
    assert not np.allclose(values, noise(line, 2))
