"""Every example of the manual, run as it is printed, on small stand-in files."""

import re
import shlex
import shutil
import textwrap
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import danet
from app.launch import main
from danet.io import write_scan
from danet.models.card import checkpoint_path
from danet.training import simulator
from danet.training.recipe import Recipe, read_recipe
from danet.training.watch import Watch
from tests.training import miniatures

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored" / "0.1.0"
# They install, open the window, start other processes or take timings.
CANNOT_RUN = re.compile(
    r"scripts/|python -m (venv|benchmarks)|\.venv|pip install |sudo apt |xvfb-run |torchrun |danet$"
)
# Added to a command, where the later of two values counts.
LESS_WORK = {"ablate": "--seeds 1", "simulate": "--count 1", "render": "--width 300"}
READ_RECIPES = ("danet.training.recipe", "danet.training.train", "danet.training.run")


def examples(*languages):
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        blocks = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
        for number, (language, text) in enumerate(blocks, 1):
            if language in languages:
                yield pytest.param(textwrap.dedent(text), id=f"{page.stem}-{number}")


def commands_in(text):
    lines = (line.partition(" #")[0].strip() for line in text.replace("\\\n", " ").splitlines())
    return [line for line in lines if line and line[0] != "#" and not CANNOT_RUN.match(line)]


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    """A file or folder for each name that the manual reads."""
    folder, scan = tmp_path_factory.mktemp("manual"), danet.read_scan(STORED / "office.ply")
    for name in ("office.ply", "office.danet", "tiny.safetensors"):
        shutil.copy(STORED / name, folder)
    shutil.copy(STORED / "tiny.safetensors", folder / "mine.safetensors")
    shutil.copy(checkpoint_path("modelnet10"), folder / "modelnet40.safetensors")
    rooms = [
        "room.ply",
        "room.laz",
        "office.laz",
        "a.ply",
        "b.ply",
        "chairs.csv",
        "Area_1/office_3",
    ]
    holders = ("rooms", "other_rooms", "labelled_rooms", "scans", "Area_5", "TRAINING_ROOMS")
    for name in (*rooms, *(f"{holder}/office_1.ply" for holder in holders)):
        (folder / name).parent.mkdir(exist_ok=True)
        write_scan(scan, folder / name)
    write_scan(replace(scan, positions=1000 * scan.positions), folder / "flat.laz")
    for name in ("chair.off", "table.off"):
        miniatures.write_mesh(folder / name, "table", np.random.default_rng(0))
    miniatures.s3dis(folder / "Stanford3dDataset_v1.2_Aligned_Version")
    for name in ("ModelNet10", "ModelNet40"):
        miniatures.modelnet_hdf5(folder / name)
    shapes = miniatures.shapenet_part(tmp_path_factory.mktemp("shapes"))
    recipe = miniatures.tiny_shape_recipe("parts", steps=1)
    danet.train([shapes], folder / "parts.safetensors", recipe=recipe)
    return folder


def cut_short(name):
    """The recipe with the smallest of networks, batches and simulated data."""
    recipe = read_recipe(name).with_schedule(batch_points=500, crop_points=500, loaders=0)
    tiny = miniatures.tiny_shape_recipe("shapes", steps=1)
    changes = {"architecture": tiny.architecture, "preprocessing": tiny.preprocessing}
    if recipe.task != "rooms":
        changes["shapes"] = tiny.shapes
    else:
        changes["retention"] = recipe.retention.model_copy(update={"rehearsal": 0})
        changes["simulated"] = dict(recipe.simulated) | {"rooms": min(recipe.simulated.rooms, 1)}
        changes["nyu"] = {}
    return Recipe.model_validate(dict(recipe) | changes)


@pytest.fixture
def reader(stand_ins, tmp_path, monkeypatch, qapp):
    """In a folder of the stand-ins, where training ends after one step."""
    for module in list(map(import_module, READ_RECIPES)):
        monkeypatch.setattr(module, "read_recipe", cut_short)
    monkeypatch.setattr(Watch, "finishing", property(lambda _: True, lambda *_: None), False)
    simulate, few = simulator.simulate_room, {"points": 5000, "meshes": False}
    monkeypatch.setitem(vars(simulator), "simulate_room", lambda *a, **k: simulate(*a, **k | few))
    monkeypatch.setenv("DANET_CACHE", str(stand_ins.with_name("manual-cache")))
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "manual"))


@pytest.mark.parametrize("text", list(examples("python")))
def test_python(reader, text):
    earlier = {"danet": danet, "scan": danet.read_scan("office.ply")}  # from the page's others
    exec(text, earlier)


@pytest.mark.parametrize("text", [e for e in examples("sh") if commands_in(*e.values)])
def test_commands(reader, text, capsys):
    for command in commands_in(text):
        program, *words = shlex.split(command)
        assert program == "danet", "Add it to CANNOT_RUN, if it cannot be run here"
        output = Path(words[words.index("-o") + 1]) if "-o" in words else None
        if output and output.is_file():
            output.unlink()  # a stand-in for another example
        status = main([*words, *LESS_WORK.get(words[0], "").split()])
        assert status == 0, f"{command}\n{capsys.readouterr().err}"
        assert output is None or output.exists()


def test_no_example_escapes_for_lack_of_a_language():
    assert len(list(examples("python"))) > 5
    assert not [each.id for each in examples("", "bash", "shell", "console", "py")]
