import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QObject

from app.state import fields
from app.state.camera import Camera
from app.state.upright import UprightScan
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.geometry.orientation import Orientation


def room_of(xyz, **details):
    return UprightScan.of(Scan.from_points(np.asarray(xyz, float), **details), Orientation())


def test_the_cutaway_opens_an_l_shaped_room(studio):
    parts = {
        "floor": [((0, 0, 0), (6, 3, 0)), ((0, 3, 0), (3, 6, 0))],
        "ceiling": [((0, 0, 2.7), (6, 3, 2.7)), ((0, 3, 2.7), (3, 6, 2.7))],
        "near": [
            ((0.5, 0, 0.2), (6, 0, 2.7)),
            ((6, 0, 0.2), (6, 2.7, 2.7)),
            ((3, 3.3, 0.2), (3, 5.7, 2.7)),
        ],
        "far": [((0, 0.5, 0), (0, 6, 2.3)), ((0, 6, 0), (2.5, 6, 2.3))],
        "table": [((1, 1, 0.7), (2, 2, 0.7))],
        "strays": [((500, 500, 500), (900, 900, 900))],
    }
    random = np.random.default_rng(0)
    clouds = [
        (name, random.uniform(low, high, (20 if name == "strays" else 8000, 3)))
        for name, boxes in parts.items()
        for low, high in boxes
    ]
    names = np.concatenate([[name] * len(points) for name, points in clouds])
    studio.show_room(room_of(np.concatenate([points for _, points in clouds])))
    shown = names[studio.fields.look(studio.state.pane).visible()]
    for name, share in {"floor": 1, "far": 1, "table": 1, "near": 0, "ceiling": 0}.items():
        assert (shown == name).sum() / (names == name).sum() == pytest.approx(share, abs=0.01), name
    assert studio.state.camera.distance < 30


def test_a_street_outside_is_not_framed_but_a_second_building_is():
    random = np.random.default_rng(0)
    room = random.uniform((0, 0, 0), (5, 4, 3), (30_000, 3))
    street = random.uniform((8, -20, -3), (40, 20, 10), (1500, 3))
    alone, with_street, two = (
        room_of(np.vstack([room, *more])).view("home", Camera(), 1.5).distance
        for more in ([], [street], [np.add(room[::2], (30, 20, 0))])
    )
    assert with_street == pytest.approx(alone, rel=0.05)
    assert two > 3 * alone


@pytest.mark.parametrize(
    "xyz",
    [[(1, 2, 3)], [(1, 2, 3)] * 50, [(x, 0, 0) for x in range(50)], [(0, 0, 0), (1e6, 1e6, 9e5)]],
)
def test_degenerate_scans_can_be_drawn(studio, xyz):
    studio.show_room(UprightScan.upright(Scan.from_points(np.array(xyz, float))))
    look = studio.fields.look(studio.state.pane)
    assert look.colors(look.visible()).shape == (len(xyz), 4)
    assert np.isfinite(studio.state.camera.project(look.room.positions, (600, 400))).all()


def test_a_files_own_columns_are_fields_and_what_is_no_number_is_grey(studio):
    scan = Scan(np.eye(3, dtype=np.float32), fields={"heat": np.array([1, np.nan, 3])})
    studio.show_room(UprightScan.of(scan, Orientation()))
    studio.set_pane(field="file:heat")
    colors = studio.fields.look(studio.state.pane).colors(np.arange(3))
    assert colors[:, :3].tolist() == [[68, 1, 84], [140, 140, 140], [253, 231, 36]]


def test_a_field_is_computed_once_for_each_value_of_what_it_uses(studio, settle, monkeypatch):
    stages = []

    def compute(state, checkpoint, progress):
        stages.append(state.stage)
        return Field("test", np.full(3, state.stage))

    kind = fields.FieldKind("Test", compute, uses=("stage",), slow=True)
    monkeypatch.setitem(fields.FIELDS, "test", kind)
    studio.show_room(room_of(np.eye(3)))
    for stage in (1, 2, 1):
        studio.update(stage=stage, bandwidth=0.1 * stage)
        studio.field("test")
        settle()
        assert studio.field("test").values[0] == stage
    assert stages == [1, 2]


def test_only_real_changes_are_announced(studio):
    class Listener(QObject):
        calls = 0

        def hear(self):
            self.calls += 1

    listener = Listener()
    studio.watch(listener.hear, "stage", "level")
    studio.update(stage=1, point_size=2.0)
    studio.update(stage=2, level=2)
    assert listener.calls == 1


@given(st.floats(-180, 180), st.floats(-90, 90), st.booleans(), st.integers(200, 1500))
def test_framing_shows_every_point_and_wastes_no_room(azimuth, elevation, orthographic, width):
    points = np.random.default_rng(0).uniform((3, 1, 0), (9, 4, 3), (300, 3))
    camera = Camera(azimuth=azimuth, elevation=elevation, orthographic=orthographic)
    x, y, _ = camera.framing(points, width / 600).project(points, (width, 600))
    reach = max(abs(2 * x / width - 1).max(), abs(2 * y / 600 - 1).max())
    assert reach == pytest.approx(0.9, abs=0.01)
