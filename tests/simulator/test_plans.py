import json
from functools import cache

import numpy as np
import pytest
import shapely

from danet.simulator import simulate_room, true_plan
from danet.simulator.scene import CEILING, DOOR, FLOOR, OUTSIDE, STAIRS, WINDOW


@cache
def house():
    return simulate_room(0, "house", scanner="tripod", meshes=False), true_plan(
        0, "house", meshes=False
    )


def test_each_point_knows_its_storey_and_the_height_of_that_floor():
    scan, plan = house()
    floors = np.array([storey["floor_height"] for storey in plan["storeys"]])
    assert len(floors) > 1
    assert scan.fields["floor_height"] == pytest.approx(floors[scan.fields["storey"]], abs=1e-3)
    heights = scan.xyz[:, 2] - scan.fields["floor_height"]
    assert np.quantile(np.abs(heights[scan.labels == FLOOR]), 0.99) < 0.05
    assert np.median(heights[scan.labels == CEILING]) == pytest.approx(
        plan["rooms"][0]["ceiling_height"], abs=0.02
    )


def test_stairs_reach_from_one_floor_to_the_next():
    scan, plan = house()
    climb = plan["storeys"][1]["floor_height"]
    assert np.histogram(scan.xyz[scan.labels == STAIRS, 2], 10, (0, climb))[0].min() > 20


def test_the_plan_outlines_each_rooms_floor():
    scan, plan = house()
    for number, room in enumerate(plan["rooms"]):
        floor = scan.xyz[(scan.labels == FLOOR) & (scan.fields["room"] == number)]
        assert (
            shapely.contains_xy(
                shapely.Polygon(room["outline"]).buffer(0.15), *floor[:, :2].T
            ).mean()
            > 0.85
        )


def test_the_plan_puts_doors_and_windows_where_their_points_are():
    scan, plan = house()
    seen = 0
    for opening in plan["openings"]:
        own = scan.fields["object"] == opening["object"]
        if opening["object"] and own.any():
            seen += 1
            assert set(scan.labels[own]) == {{"door": DOOR, "window": WINDOW}[opening["kind"]]}
            assert np.median(np.linalg.norm(scan.xyz[own] - opening["centre"], axis=1)) < 1.5
    assert seen > 5


def test_a_tripod_sees_the_street_beyond_the_walls():
    scan, plan = house()
    street = scan.fields["room"] == -1
    assert street.sum() > 1000
    assert (scan.labels[street] == OUTSIDE).all()
    rooms = shapely.union_all([shapely.Polygon(room["outline"]) for room in plan["rooms"]])
    assert shapely.contains_xy(rooms, *scan.xyz[street, :2].T).mean() < 0.01


@pytest.mark.parametrize("kind", ["flat", "floor", "open-plan"])
@pytest.mark.parametrize("seed", range(3))
def test_every_room_opens_into_the_first_through_a_wall_of_the_stated_thickness(kind, seed):
    plan = json.loads(json.dumps(true_plan(seed, kind, meshes=False)))
    outlines = [shapely.Polygon(room["outline"]) for room in plan["rooms"]]
    joined = {tuple(opening["rooms"]) for opening in plan["openings"]}
    for number, outline in enumerate(outlines[1:], 1):
        assert (0, number) in joined
        inner = next(wall for wall in plan["walls"] if wall["room"] == number and not wall["outer"])
        assert outline.distance(outlines[0]) == pytest.approx(inner["thickness"], abs=1e-3)
