from functools import cache

import numpy as np
import pytest
import shapely

from danet.data.classes import INDOOR_CLASSES
from danet.simulator import scene
from danet.simulator.building import build
from danet.simulator.choices import Kind
from danet.simulator.cloth import draw_drape
from danet.simulator.dice import Dice
from danet.simulator.furnishing import furnish
from danet.simulator.materials import plain
from danet.simulator.rays import Tracer
from danet.simulator.room import Room
from danet.simulator.scene import Pen, Spot, triangulate
from danet.simulator.style import pick_style

SEVERAL_ROOMS = (Kind.FLOOR, Kind.FLAT, Kind.HOUSE, Kind.OPEN_PLAN)
SINGLE_ROOMS = [kind for kind in Kind if kind not in SEVERAL_ROOMS]


@cache
def examples(kind, count=12):
    rooms = [build(kind, Dice(seed, "contents"), {}).rooms[0] for seed in range(count)]
    return [triangulate(room.pen.scene) for room in rooms]


def objects(kind, label):
    """The triangles of each object of a class, with the room that holds it."""
    return [
        (room, room.triangles[room.objects == number])
        for room in examples(kind)
        for number in np.unique(room.objects[room.labels == label])
    ]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("kitchen", "cabinet appliance sink"),
        ("bathroom", "toilet sink bathtub"),
        ("bedroom", "bed cabinet lamp window"),
        ("living", "sofa table screen picture"),
        ("workshop", "table bookcase pipe"),
    ],
)
def test_most_rooms_hold_what_their_kind_is_for(kind, names):
    for name in names.split():
        label = INDOOR_CLASSES.names.index(name)
        assert sum(label in room.labels for room in examples(Kind(kind))) >= 6, name


@pytest.mark.parametrize("kind", SINGLE_ROOMS)
def test_all_furniture_is_numbered_and_an_object_has_one_class(kind):
    furniture = np.setdiff1d(range(scene.WINDOW, scene.OUTSIDE), scene.CLUTTER)
    for room in examples(kind, 3):
        assert room.objects[np.isin(room.labels, furniture)].all()
        pairs = np.unique(np.c_[room.objects, room.labels][room.objects > 0], axis=0)
        assert len(pairs) == len(set(pairs[:, 0]))


def test_each_chair_is_an_object_of_its_own():
    sizes = [np.ptp(chair, axis=(0, 1)) for _, chair in objects(Kind.DINING, scene.CHAIR)]
    assert len(sizes) > 30
    assert (np.max(sizes, axis=0) < (1.1, 1.1, 1.3)).all()


@pytest.mark.parametrize(
    ("kind", "label", "least"),
    [(Kind.KITCHEN, scene.SINK, 0.1), (Kind.BATHROOM, scene.BATHTUB, 0.28)],
)
def test_sinks_and_baths_are_hollow(kind, label, least):
    depths = []
    for room, triangles in objects(kind, label):
        level = np.ptp(triangles[..., 2], axis=1) < 1e-4
        rim = np.median(triangles[level][..., 2])
        corners = triangles.reshape(-1, 3)
        start = np.r_[corners[corners[:, 2] < rim - 0.05][:, :2].mean(0), rim] + (0.07, 0.07, 0)
        down = np.array([[0, 0, -1]], np.float32)
        face, distance = Tracer(room.triangles).first_hit(start[None].astype(np.float32), down)
        depths.append(distance[0] * (room.labels[face[0]] == label))
    assert np.median(depths) > least


def test_most_kitchens_have_wall_cupboards():
    cabinets = objects(Kind.KITCHEN, scene.CABINET)
    assert len({id(room) for room, cabinet in cabinets if cabinet[..., 2].min() > 1.3}) >= 8


def test_a_drape_faces_outwards_and_hangs_as_far_as_told():
    draw_drape(Dice(0, "test"), Spot(pen := Pen.blank(), 1.5, 2, 0.6), 0.3, plain((1, 1, 1)), 0.02)
    cloth = triangulate(pen.scene)
    middles = cloth.triangles.mean(1)
    assert ((cloth.normals * middles).sum(1) > 0).mean() > 0.98
    assert 0.2 < cloth.triangles[..., 2].min() < 0.3
    assert 0.6 < middles[:, 2].max() < 0.7


@pytest.mark.parametrize("kind", SINGLE_ROOMS)
def test_a_tiny_room_is_furnished_without_bursting(kind):
    for seed in range(4):
        style = pick_style(Dice(seed, kind), {}, home=seed % 2 == 0)
        furnish(room := Room(kind, shapely.box(0, 0, 1.6, 1.1), style))
        places = [solid.pose[:2, 3] for solids in room.pen.scene.values() for solid in solids]
        assert shapely.contains_xy(room.outline.buffer(0.5), np.reshape(places, (-1, 2))).all()
