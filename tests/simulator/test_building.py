from itertools import combinations

import numpy as np
import pytest
import shapely

from danet.simulator.building import build
from danet.simulator.choices import Kind
from danet.simulator.dice import Dice
from danet.simulator.scene import CHAIR, SOFA, TABLE, Spot, triangulate


def rooms(kind, seeds):
    return [room for seed in seeds for room in build(kind, Dice(seed, "test"), {}).rooms]


@pytest.mark.parametrize("kind", Kind)
def test_furniture_stays_within_the_walls_and_every_room_has_a_way_in(kind):
    for room in rooms(kind, range(3)):
        surfaces = triangulate(room.pen.scene)
        corners = surfaces.triangles[np.isin(surfaces.labels, (TABLE, CHAIR, SOFA))].reshape(-1, 3)
        assert shapely.contains_xy(room.outline.buffer(0.25), *corners[:, :2].T).all()
        assert any(hole.sill == 0 for wall in room.walls for hole in wall.holes) or room.base


def test_rare_classes_are_frequent_in_offices():
    labels = [
        {solid.label for solids in room.pen.scene.values() for solid in solids}
        for room in rooms(Kind.OFFICE, range(40))
    ]
    assert min(sum(label in found for found in labels) for label in range(13)) >= 8


def test_the_rooms_of_a_floor_do_not_overlap():
    for first, second in combinations(rooms(Kind.FLOOR, [0]), 2):
        assert first.outline.distance(second.outline) > 0.08


def test_a_taken_spot_is_not_given_out_again():
    (room,) = rooms(Kind.CORRIDOR, [0])
    footprints = []
    while spot := room.by_wall(0.5, 0.4, 1):
        assert not room.is_free(Spot(spot.pen, 0.1, 0.1, 0.1))
        corners = [spot.pen.at(0.24 * side, 0.19 * side).position[:2] for side in (-1, 1)]
        footprints.append(shapely.box(*corners[0], *corners[1]))
    assert len(footprints) > 5
    assert shapely.union_all(footprints).area == pytest.approx(len(footprints) * 0.48 * 0.38)
