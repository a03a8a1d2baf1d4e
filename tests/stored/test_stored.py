import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

import danet
from app.services.drafts import Drafts
from app.services.workspace import holds_unseen_corrections, load_workspace
from app.state.camera import Box, Camera
from app.state.snapshot import Pane, State
from app.state.upright import Overrides
from app.state.upright import UprightScan as Room
from danet.geometry.orientation import Orientation
from danet.runtime import devices
from danet.training.watch import Watch
from tests.analysis.samples import named

STORED = Path(__file__).parent / "0.1.0"
POINTS = 5964


@pytest.fixture
def stored(tmp_path):
    """A copy, since opening a draft or going on with a run changes its folder."""
    return Path(shutil.copytree(STORED, tmp_path / "stored"))


@pytest.fixture
def float32(monkeypatch):
    import_module("danet.inference")  # a module loaded under the patch would keep it
    chooser = devices.product_dtype
    for name, module in list(sys.modules.items()):
        if name.startswith("danet") and vars(module).get("product_dtype") is chooser:
            monkeypatch.setattr(module, "product_dtype", lambda device: torch.float32)


def corrected_names():
    names = np.full(POINTS, "", object)
    names[100:400], names[1000:1050] = "heizkörper", "table"
    return names


def about_the_scan(found):
    """The warnings, but for that of a shipped checkpoint whose card has since been amended."""
    return [warning for warning in found.warnings if "checkpoint s3dis has" not in warning]


def test_a_workspace_opens_whole(stored):
    found = load_workspace(stored / "office.danet", ("s3dis",))
    tiny, settings = str(stored / "tiny.safetensors"), dict(found.settings)
    assert about_the_scan(found) == []
    assert (found.room.overrides, found.segmented) == (Overrides(floor=0.01), [tiny])

    corrections, selection = settings.pop("corrections"), settings.pop("selection")
    classes = corrections.vocabulary.classes
    assert np.array_equal(named(corrections.labels, classes), corrected_names())
    assert classes.names == ("Heizkörper", "table", "stuff")
    assert classes.colors == ("#ff00ff", "#009482", "#123456")
    assert corrections.vocabulary.renames == (("clutter", "stuff"),)
    assert selection.description == "every seventh"
    assert np.array_equal(selection.mask, np.arange(POINTS) % 7 == 0)
    expected = {
        "checkpoints": ("s3dis", tiny),
        "panes": (Pane("corrected", tiny), Pane("attention", "s3dis")),
        "active_pane": 1,
        "camera": Camera(distance=7.5, azimuth=-55, elevation=36, orthographic=True),
        "clip_box": Box((0, 0, 0), (4, 4, 1.5)),
        "cutaway": False,
        "hidden_classes": {"wall"},
        "point_size": 1.5,
        "eye_dome": False,
        "underlay": True,
        "bandwidth": 0.2,
        "log_density": True,
        "level": 1,
        "stage": 2,
        "channel": 3,
        "chart": "iou",
        "chart_field": "height",
        "thorough": True,
        "even_if_no_room": True,
        "picked": 11,
        "neighbours": "off",
        "measured": (1, 2),
    }
    assert {name: settings[name] for name in expected} == expected


def test_a_setting_that_a_workspace_lacks_takes_its_default(stored):
    path = stored / "office.danet"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"settings": {}}))
    settings = load_workspace(path, ("s3dis",)).settings
    assert len(settings.pop("corrections").points) == 350
    assert settings.pop("panes") == (Pane(checkpoint="s3dis"),)
    del settings["selection"], settings["checkpoints"]
    assert settings == {name: getattr(State(), name) for name in settings}


def test_a_workspace_with_an_impossible_floor_opens(stored):
    path = stored / "office.danet"
    path.write_bytes(path.read_bytes().replace(b'"floor": 0.01', b'"floor": 1e9'))
    found = load_workspace(path, ("s3dis",))
    assert (found.room.overrides, len(found.settings["corrections"].points)) == (Overrides(), 350)
    assert "found anew" in found.warnings[0]


def test_a_draft_opens_whole(stored):
    (found,) = Drafts(stored / "drafts").abandoned(Room.read(stored / "office.ply"), pytest.fail)
    draft = found.corrections
    assert draft.points.tolist() == list(range(380, 420))
    assert set(named(draft.labels[draft.points], draft.vocabulary.classes)) == {"pipe"}


def test_corrections_stay_on_their_points_now_that_withheld_ones_are_left_out(stored):
    found = load_workspace(stored / "survey.danet", ("s3dis",))
    former = np.flatnonzero(np.arange(2982) % 10)
    settings, drafts = found.settings, Drafts(stored / "drafts")
    assert (len(found.room), about_the_scan(found)) == (len(former), [])
    assert former[settings["corrections"].points].tolist() == [n for n in range(100, 200) if n % 10]
    assert np.array_equal(settings["selection"].mask, former < 50)
    assert former[[settings["picked"], *settings["measured"]]].tolist() == [11, 21]
    state = State(room=found.room)
    assert not holds_unseen_corrections(stored / "survey.danet", state, settings["corrections"])
    drafts.upgrade(found.room)
    (draft,) = drafts.abandoned(found.room, pytest.fail)
    assert former[draft.corrections.points].tolist() == [n for n in range(300, 320) if n % 10]


def test_corrections_of_a_mesh_stay_in_their_place(stored):
    found = load_workspace(stored / "mesh.danet", ("s3dis",))
    corrected, height = found.settings["corrections"].labels >= 0, found.room.scan.xyz[:, 2]
    assert about_the_scan(found) == []
    assert corrected[height < 0.9].all()
    assert not corrected[height > 1.1].any()


def test_a_workspace_of_numbers_that_are_no_longer_taken_as_truth_keeps_the_rest(stored):
    found = load_workspace(stored / "numbered.danet", ("s3dis",))
    assert (about_the_scan(found), found.room.scan.labels) == ([], None)
    assert (found.settings["selection"].count, len(found.settings["corrections"].points)) == (50, 5)


@pytest.mark.parametrize("name", ["classes.ply", "classes.laz"])
def test_an_export_opens_with_its_class_names(name):
    scan, source = danet.read_scan(STORED / name), danet.read_scan(STORED / "office.ply")
    truth, corrected = named(source.labels, source.classes), corrected_names()
    truth = np.where(corrected != "", corrected, np.where(truth == "clutter", "stuff", truth))
    assert np.array_equal(named(scan.labels, scan.classes), truth[::5])
    assert scan.classes.colors[-2:] == ("#123456", "#ff00ff")
    assert scan.classes.names[-2:] == ("stuff", "Heizkörper")
    assert np.allclose(scan.xyz, source.xyz[::5], rtol=0, atol=1e-3)
    assert np.array_equal(scan.colors, source.colors[::5])
    assert set(scan.fields) >= {"prediction", "confidence", "density", "attention"}
    predicted = named(scan.fields["prediction"].astype(int), scan.field_classes["prediction"])
    assert [(predicted == each).sum() for each in ("wall", "sofa", "clutter")] == [344, 98, 78]


def test_an_unfinished_run_goes_on(stored):
    watch, steps = Watch(), []
    danet.train(
        [stored / "office.ply"],
        stored / "unfinished.safetensors",
        recipe=stored / "tiny.toml",
        watch=watch,
        device="cpu",
        progress=lambda share, step: steps.append(len(watch.history)),
    )
    assert set(steps) - {0, 5} == {6, 7, 8}
    assert danet.load_checkpoint(stored / "unfinished.safetensors").card.curve[-1].step == 8
    assert not list(stored.glob("*.resume"))


@pytest.mark.parametrize(
    ("name", "checkpoint"), [("tiny", STORED / "tiny.safetensors"), ("s3dis", "s3dis")]
)
def test_a_checkpoint_gives_the_labels_that_it_gave(float32, name, checkpoint):
    with np.load(STORED / "room.npz") as room:
        metres = room["millimetres"].astype(np.float32) / np.float32(1000)
        scan, labels = danet.Scan.from_points(metres, room["colors"]), room[name]
    result = danet.segment(scan, checkpoint, orientation=Orientation(), device="cpu")
    assert (result.prediction == labels).mean() >= 0.999
    assert result.has_attention
