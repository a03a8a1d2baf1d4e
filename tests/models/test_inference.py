from dataclasses import replace

import numpy as np
import pytest
import torch

import danet
from danet.analysis.scorecard import score
from danet.data.architecture import Preprocessing
from danet.data.classes import S3DIS_CLASSES
from danet.errors import NotARoomError
from danet.geometry.orientation import Orientation
from danet.models import rooms
from danet.models.card import Card
from danet.models.networks import build_network
from danet.progress import Cancelled, silent
from danet.runtime.resources import SAMPLE_ROOM
from danet.training.crops import Crops, RoomBatches
from danet.training.loop import Trainer
from danet.training.recipe import Schedule
from danet.training.rooms import rooms_of
from tests.training.miniatures import box_room, on_a_cube


@pytest.fixture(scope="module")
def room():
    return danet.read_scan(SAMPLE_ROOM)


@pytest.fixture(scope="module")
def checkpoint():
    return danet.load_checkpoint("s3dis")


@pytest.fixture(scope="module")
def result(room, checkpoint):
    return danet.segment(room, checkpoint)


def copies(room, *offsets):
    count = len(offsets)
    xyz = np.vstack([room.xyz + offset for offset in offsets])
    return danet.Scan.from_points(
        xyz, np.tile(room.colors, (count, 1)), np.tile(room.labels, count)
    )


def test_every_point_gets_a_class_and_its_probability(room, result):
    chances = result.probabilities()
    assert chances.shape == (len(room), 13)
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_array_equal(chances.argmax(axis=1), result.prediction)
    np.testing.assert_allclose(chances.max(axis=1), result.confidence, atol=1e-6)
    assert (result.prediction == room.labels).mean() > 0.85


def test_results_follow_the_input_order(room, checkpoint, result):
    order = np.random.default_rng(0).permutation(len(room))
    shuffled = danet.segment(room.subset(order), checkpoint)
    np.testing.assert_array_equal(shuffled.prediction, result.prediction[order])


def test_millimetres_with_y_up_far_from_zero_segment_as_well(room, checkpoint, result):
    xyz = room.xyz[:, [0, 2, 1]] * (1000, 1000, -1000) + (5e8, 2e5, 4e9)
    moved = danet.segment(danet.Scan.from_points(xyz, room.colors), checkpoint)
    assert (moved.prediction == result.prediction).mean() > 0.94


def test_tiles_leave_no_seams(room, checkpoint, result, monkeypatch):
    monkeypatch.setattr(rooms, "TILE_VOXELS", result.trace.voxel_count * 2 // 3)
    tiled = danet.segment(room, checkpoint)
    assert len(tiled.trace.tiles) > 1
    np.testing.assert_allclose(tiled.probabilities().sum(axis=1), 1, atol=1e-4)
    assert (tiled.prediction == result.prediction).mean() > 0.96
    assert np.corrcoef(tiled.attention(), result.attention())[0, 1] > 0.8


def test_each_storey_stands_on_its_own_floor(room, checkpoint, result):
    rise = np.ptp(room.xyz[:, 2]) + 0.25
    building = copies(room, (0, 0, 0), (0, 0, rise))
    both = danet.segment(building, checkpoint)
    assert score(building, both).scores.miou > score(room, result).scores.miou - 0.03
    upstairs = both.neighbourhood(len(room), stage=1).centre
    assert np.linalg.norm(upstairs - both.orientation.apply(building.positions)[len(room)]) < 0.15


def test_running_out_of_memory_shrinks_the_tiles(room, checkpoint, result, monkeypatch):
    network = checkpoint.network_on(torch.device(result.device))
    forward, most = network.forward, 1.5 * result.trace.voxel_count

    def cramped(inputs, *rest):
        if len(inputs) > most:
            torch.empty(1 << 58)
        return forward(inputs, *rest)

    monkeypatch.setattr(network, "forward", cramped)
    floor = copies(room, (0, 0, 0), (np.ptp(room.xyz[:, 0]) + 0.1, 0, 0))
    assert (danet.segment(floor, checkpoint).prediction == floor.labels).mean() > 0.85
    most = 0
    with pytest.raises(danet.DanetError, match="too little free memory"):
        danet.segment(room, checkpoint)


def test_thorough_votes_over_other_passes(room, checkpoint, result):
    voted = danet.segment(room, checkpoint, thorough=True)
    assert not np.allclose(voted.confidence, result.confidence, atol=0.01)
    np.testing.assert_allclose(voted.probabilities().sum(axis=1), 1, atol=1e-4)
    assert score(room, voted).scores.miou > score(room, result).scores.miou - 0.02


@pytest.mark.parametrize(
    "points",
    [
        np.zeros((1, 3)),
        np.random.default_rng(0).random((20, 3)),
        np.ones((5000, 3)),
        np.random.default_rng(0).random((5000, 3)) * (5, 5, 0),
    ],
    ids=["one", "twenty", "all equal", "flat"],
)
def test_what_is_no_room_is_refused_unless_insisted_on(points, checkpoint):
    scan = danet.Scan.from_points(points)
    with pytest.raises(NotARoomError):
        danet.segment(scan, checkpoint)
    forced = danet.segment(scan, checkpoint, even_if_no_room=True)
    assert forced.prediction.shape == (len(points),)
    assert np.isfinite([forced.confidence, forced.attention(), forced.network_density(2)]).all()


def test_a_point_a_kilometre_away_does_no_harm(room, checkpoint, result):
    xyz, colors = np.vstack([room.xyz, [1000, 0, 0]]), np.vstack([room.colors, room.colors[:1]])
    strayed = danet.segment(danet.Scan.from_points(xyz, colors), checkpoint)
    assert (strayed.prediction[:-1] == result.prediction).mean() > 0.96


def test_attention_is_the_gate_of_the_centres_around_a_point(room, result):
    tile, stage, channel = result.trace.tiles[0], 1, result.channels_by_variation(1)[0]
    gates = tile.stages[0].group
    assert gates[:, channel].std() == pytest.approx(gates.std(axis=0).max(), rel=1e-3)
    some_point = np.empty(len(tile.voxels), int)
    some_point[result.trace.voxel_of_point] = np.arange(len(room))
    at_centres = some_point[tile.voxels[tile.pyramid.links[0].centres]]
    shown = result.attention(stage, channel)[at_centres]
    assert np.corrcoef(shown, gates[:, channel])[0, 1] > 0.98
    assert result.local_attention(stage).shape == (16,)
    with pytest.raises(danet.DanetError, match="no stage 9"):
        result.attention(9)


def test_progress_rises_and_can_cancel(room, checkpoint):
    seen = []
    danet.segment(room, checkpoint, progress=lambda done, step: seen.append(done))
    assert len(seen) > 3
    assert seen == sorted(seen)

    def cancel(done, step):
        if done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        danet.segment(room, checkpoint, progress=cancel)


def test_a_mesh_of_few_faces_is_segmented_by_its_surface(checkpoint):
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * (4.0, 3.0, 2.6)
    middles = [[2, 1.5, 0], [2, 1.5, 2.6], [0, 1.5, 1.3]]
    quads = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
    faces = [triangle for a, b, c, d in quads for triangle in ((a, b, c), (a, c, d))]
    mesh = danet.Scan.from_points(np.vstack([corners, middles]), faces=faces)
    prediction = danet.segment(mesh, checkpoint, orientation=Orientation()).prediction
    assert [checkpoint.classes.names[c] for c in prediction[8:]] == ["floor", "ceiling", "wall"]


def test_a_cue_can_be_held_at_its_mean_or_dropped(room, checkpoint, result):
    held = danet.segment(room, checkpoint, without=["density", "attention"])
    for values in (lambda r: r.attention(2, 3), lambda r: r.network_density(1)):
        assert np.ptp(values(held)) < 1e-4 < 0.01 < np.ptp(values(result))
    assert not np.array_equal(held.confidence, result.confidence)
    colourless = danet.segment(replace(room, colors=None), checkpoint)
    dropped = danet.segment(room, checkpoint, without="color")
    np.testing.assert_array_equal(dropped.confidence, colourless.confidence)
    with pytest.raises(danet.DanetError, match="shadows"):
        danet.segment(room, checkpoint, without=["shadows"])


def room_with_a_crate(seed):
    """The crate is the last 9,000 points: red, of a class of its own, and object 1."""
    rng, walls = np.random.default_rng(seed), box_room(seed, count=60_000)
    crate = on_a_cube(9000, rng)[0] * 0.7 + (*rng.uniform(1, 2, 2), 0.05)
    is_crate = np.repeat([0, 1], [len(walls), len(crate)])
    colors = np.where(is_crate[:, None], (220, 30, 30), 128).astype(np.uint8)
    labels = np.append(walls.labels, [12] * len(crate))
    return danet.Scan.from_points([*walls.xyz, *crate], colors, labels, fields={"object": is_crate})


@pytest.fixture(scope="module")
def crate_finder():
    settings = Preprocessing(spacings=(0.1, 0.2, 0.4), normals=True)
    sizes = {"stem": {"width": 16, "depth": 0}, "stages": [{"width": 32, "depth": 1}] * 2}
    card = Card(
        classes=S3DIS_CLASSES, preprocessing=settings, architecture=sizes | {"offsets": True}
    )
    scan = room_with_a_crate(0)
    crops = Crops(
        rooms_of(scan, Orientation(), settings, scan.fields["object"]), "." * 13, settings
    )
    schedule = Schedule(
        steps=300, batch_points=2000, crop_points=2000, learning_rate=0.02, colorless=0, sparse=0
    )
    torch.manual_seed(0)
    network = build_network(card)
    Trainer(network, RoomBatches([(crops, 1)], schedule), schedule, torch.device("cpu")).run(
        None, "", silent
    )
    return danet.Checkpoint("crates", card, network)


def test_an_objects_points_are_drawn_to_its_centre(crate_finder, result):
    scan = room_with_a_crate(1)
    crate = scan.xyz[-9000:]
    centres = danet.segment(scan, crate_finder, orientation=Orientation()).object_centres()[-9000:]
    before, after = (
        np.linalg.norm(p - crate.mean(axis=0), axis=1).mean() for p in (crate, centres)
    )
    assert after < 0.5 * before
    with pytest.raises(danet.DanetError, match="not trained to find"):
        result.object_centres()
