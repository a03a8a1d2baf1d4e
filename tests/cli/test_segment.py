from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import danet
from danet.cli import build_cli, run
from danet.data.scan import Scan
from danet.io import read_scan, write_scan
from danet.models.card import DEFAULT_CHECKPOINT, read_card

CORNERS = np.array([[x, y, z] for x in (0, 4) for y in (0, 3) for z in (0, 2.8)])
SIDES = ["0 1 3 2", "4 5 7 6", "0 1 5 4", "2 3 7 6", "0 2 6 4", "1 3 7 5"]


def segment(arguments):
    return run(build_cli("segment"), ["segment", *arguments.split()])


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch):
    """An empty room, saved as in/a.ply."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    xyz = rng.random((20_000, 3))
    xyz[np.arange(len(xyz)), rng.integers(0, 3, len(xyz))] = rng.integers(0, 2, len(xyz))
    scan = Scan.from_points(xyz * CORNERS[-1], fields={"heat": np.arange(len(xyz))})
    Path("in").mkdir()
    write_scan(scan, "in/a.ply")
    return scan


def test_the_result_is_the_scan_with_the_librarys_prediction(room, capsys):
    assert segment("in/a.ply -o out.ply") == 0
    saved, expected = read_scan("out.ply"), danet.segment(room)
    assert b" scalar_prediction\n" in Path("out.ply").read_bytes()
    assert list(saved.fields) == ["heat", "prediction", "confidence", "density", "attention"]
    assert_array_equal(saved.xyz, room.xyz)
    assert_array_equal(saved.fields["prediction"], expected.prediction)
    assert_allclose(saved.fields["attention"], expected.attention(), atol=1e-4)
    shown = capsys.readouterr().out
    assert read_card(DEFAULT_CHECKPOINT).terms in shown
    assert "metres, Z up" in shown


def test_density_is_per_cubic_metre_whatever_the_units(room):
    millimetres = room.xyz[:, [0, 2, 1]] * 1000 + np.array([6e8, 0, 5e9])
    write_scan(Scan.from_points(millimetres), "mm.ply")
    assert segment("mm.ply -o out.npy --units mm --up y") == 0
    saved = read_scan("out.npy")
    assert_array_equal(saved.xyz, millimetres)
    squares = np.square(room.xyz[:50, None] - room.xyz).sum(axis=2)
    exact = np.exp(-squares / (2 * 0.05**2)).sum(axis=1) / (2 * np.pi * 0.05**2) ** 1.5
    assert_allclose(saved.fields["density"][:50], exact, rtol=0.05)


def test_only_force_replaces_a_result_and_nothing_replaces_an_input(capsys):
    Path("out.ply").write_text("mine")
    assert segment("in/a.ply -o out.ply") == 1
    assert "--force" in capsys.readouterr().err
    assert Path("out.ply").read_text() == "mine"
    assert segment("in/a.ply -o out.ply --force") == 0
    assert "prediction" in read_scan("out.ply").fields
    assert segment("in/a.ply -o in/a.ply --force") == 1
    assert "prediction" not in read_scan("in/a.ply").fields


def test_a_folder_goes_on_past_a_bad_file_and_resumes(room, capsys):
    Path("in/0.ply").write_text("junk")
    assert segment("in -o in/out --format laz") == 1
    assert "0.ply: it is not a PLY file" in capsys.readouterr().err
    done = Path("in/out/a.laz").stat().st_mtime_ns
    write_scan(room, "in/0.ply")
    assert segment("in -o in/out --format laz --resume") == 0
    assert "1 segmented, 1 already done, 0 failed" in capsys.readouterr().out
    assert Path("in/out/a.laz").stat().st_mtime_ns == done
    assert len(read_scan("in/out/0.laz")) == len(room)


def test_resume_takes_no_result_for_done_that_was_made_in_another_way(room, capsys):
    def refusal(options=""):
        assert segment(f"in -o out --resume {options}") == 1
        return capsys.readouterr().err

    assert segment("in -o out") == 0
    assert "another choice of classes" in refusal("--classes floor")
    assert "another checkpoint" in refusal("--checkpoint simulated")
    assert "another orientation" in refusal("--up y")
    write_scan(room, "in/a.ply", chosen=np.arange(19_000))
    assert "not made from" in refusal()
    assert segment("in -o out --resume --force") == 0
    assert len(read_scan("out/a.ply")) == 19_000
    assert segment("in -o out --resume --force") == 0
    assert "0 segmented, 1 already done" in capsys.readouterr().out
    write_scan(room, "out/a.ply")
    assert "has changed" in refusal()


def test_resume_notices_a_change_to_the_files_that_a_model_names(capsys):
    trimesh = pytest.importorskip("trimesh")

    def save_buffers(shift):
        files = trimesh.Scene(trimesh.creation.box((4, 3, 3)).apply_translation(shift)).export(
            file_type="gltf"
        )
        for name, content in files.items():
            if name.endswith(".bin") or not Path(name).exists():
                Path(name).write_bytes(content)

    save_buffers((0, 0, 0))
    command = "model.gltf -o out --resume --even-if-no-room"
    assert segment(command) == segment(command) == 0
    assert "1 already done" in capsys.readouterr().out
    save_buffers((1, 0, 0))
    assert segment(command) == 1
    assert ".bin as that is now" in capsys.readouterr().err


def test_force_does_not_replace_true_annotations(capsys):
    (annotation := Path("out/a/Annotations/wall_1.txt")).parent.mkdir(parents=True)
    annotation.write_text("1 2 3 4 5 6\n")
    assert segment("in -o out --format s3dis --force") == 1
    assert "true annotations" in capsys.readouterr().err
    assert annotation.read_text() == "1 2 3 4 5 6\n"


def test_chosen_classes_as_an_s3dis_room(room):
    assert segment("in -o out --format s3dis --classes Floor,ceiling") == 0
    chosen = danet.segment(room).prediction < 2
    assert_array_equal(read_scan("out/a/a.txt").xyz, room.xyz[chosen])


def test_a_mesh_of_six_faces_gives_its_own_vertices():
    rows = ["OFF 8 6 0", *(" ".join(map(str, p)) for p in CORNERS), *(f"4 {s}" for s in SIDES)]
    Path("box.off").write_text("\n".join(rows))
    assert segment("box.off -o out.ply") == 0
    assert_array_equal(read_scan("out.ply").xyz, CORNERS)
    assert len(read_scan("out.ply").faces) == 12


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--classes desk", "no class 'desk'"),
        ("--checkpoint no", "no such"),
        ("--device abacus", "abacus"),
    ],
)
def test_bad_options_give_one_line(option, cause, capsys):
    assert segment(f"in -o out.ply {option}") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not Path("out.ply").exists()


@pytest.mark.parametrize("kind", ["one", "twenty", "equal", "plane", "far"])
def test_odd_scans_give_a_result_or_a_message(room, kind, capsys):
    xyz = {
        "one": room.xyz[:1],
        "twenty": room.xyz[:20],
        "equal": np.ones((500, 3)),
        "plane": room.xyz * [1, 1, 0],
        "far": np.vstack([room.xyz, [1000, 0, 0]]),
    }[kind]
    write_scan(Scan.from_points(xyz), "odd.ply")
    assert segment("odd.ply -o out.ply") == (kind != "far")
    assert ("--even-if-no-room" in capsys.readouterr().err) == (kind != "far")
    assert segment("odd.ply -o out.ply --force --even-if-no-room") == 0
    assert all(np.isfinite(values).all() for values in read_scan("out.ply").fields.values())
