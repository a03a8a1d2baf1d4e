import numpy as np
import pytest

import danet
from danet.data.architecture import Preprocessing
from danet.data.classes import INDOOR_CLASSES
from danet.geometry.orientation import Orientation
from danet.progress import silent
from danet.runtime.resources import SAMPLE_ROOM
from danet.training import preparation
from danet.training.augment import untorn
from danet.training.crops import Crops
from danet.training.recipe import Recipe, Schedule
from danet.training.rooms import rooms_of

FLOOR, CEILING = map(INDOOR_CLASSES.names.index, ("floor", "ceiling"))


@pytest.fixture(scope="module")
def room():
    return rooms_of(danet.read_scan(SAMPLE_ROOM), Orientation(), Preprocessing())[0]


@pytest.mark.parametrize("colorless", [0, 1])
def test_a_crops_labels_stay_with_their_points(room, colorless):
    crops, rng = Crops([room], INDOOR_CLASSES.names, Preprocessing()), np.random.default_rng(0)
    schedule = Schedule(crop_points=5000, colorless=colorless, next_door=0.5, torn=0.5)
    for _ in range(8):
        sample, labels, _ = crops.draw(rng, schedule)
        heights = sample.pyramid.levels[0].positions[:, 2]
        assert 200 < len(labels) <= 6500
        assert (abs(heights[labels == FLOOR]) < 0.2).all()
        assert (heights[labels == CEILING] > 2).all()
        assert (sample.inputs[:, 3] == colorless).all()


@pytest.mark.parametrize(("side", "axis"), list(np.ndindex(2, 2)))
def test_the_room_next_door_begins_just_behind_the_nearest_wall(room, side, axis):
    centre, outward = room.walls.mean(axis=0), 2 * side - 1
    centre[axis] = room.walls[side, axis] - 0.3 * outward
    behind = room.next_door(centre, 4, room, np.random.default_rng(0)).positions[:, axis] * outward
    assert 0.3 < behind.min() <= np.quantile(behind, 0.1) < 0.8


def test_offsets_point_to_the_middle_of_each_object():
    rng = np.random.default_rng(0)
    balls = rng.normal(size=(2, 4000, 3))
    balls = 0.3 * balls / np.linalg.norm(balls, axis=2, keepdims=True) + [[[0, 0, 1]], [[1, 0, 1]]]
    ground = rng.uniform(-1, 2, (9000, 3)) * (1, 1, 0)
    objects = np.repeat([1, 2, 0], [4000, 4000, 9000])
    scan = danet.Scan.from_points(np.vstack([*balls, ground]), labels=np.sign(objects))
    rooms = rooms_of(scan, Orientation(), Preprocessing(), objects)
    sample, labels, offsets = Crops(rooms, "ab", Preprocessing()).draw(rng, Schedule(sparse=0))
    on_a_ball = labels[sample.pyramid.links[0].centres] == 1
    assert np.isnan(offsets[~on_a_ball]).all()
    centres = (sample.pyramid.levels[1].positions + offsets)[on_a_ball]
    assert len(np.unique(centres.round(3), axis=0)) == 2
    np.testing.assert_allclose(np.linalg.norm(offsets[on_a_ball], axis=1), 0.3, atol=0.1)


def test_tearing_takes_far_more_of_glass_than_of_the_rest():
    rng = np.random.default_rng(0)
    positions, glass = 4 * rng.random((9000, 3), np.float32), np.arange(9000) % 2 == 0
    kept = np.concatenate([untorn(positions, glass, rng) for _ in range(20)])
    assert 0.3 < glass[kept].sum() / 90_000 < 0.7 < 0.85 < (~glass)[kept].sum() / 90_000 < 1


@pytest.mark.parametrize("loaders", [0, 1])
def test_simulated_rooms_are_made_once(monkeypatch, loaders):
    recipe = Recipe(simulated={"rooms": 2}, schedule={"loaders": loaders})
    made = list(preparation.simulated_rooms(recipe, Preprocessing(), silent))
    assert made[0].points.objects.any()
    monkeypatch.setattr(preparation.simulator, "simulate_room", None, raising=False)
    again = preparation.simulated_rooms(recipe, Preprocessing(), silent)
    for first, second in zip(made, again, strict=True):
        np.testing.assert_array_equal(first.points.positions, second.points.positions)
