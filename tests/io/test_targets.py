import itertools
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

from danet.data.scan import Scan
from danet.errors import FileError
from danet.io import read_scan, write_scan
from danet.io.targets import check_target, saving

WEIGHTS = {"w": np.zeros(3)}
FILES = {
    "a.ply": ("scan", b"ply\nformat ascii 1.0\n"),
    "named.csv": ("scan", b"\xef\xbb\xbfPoint,N,E,Z\nA,1.5,2.5,3.5\n"),
    "bare.csv": ("scan", b"1.5,2.5,3.5\n"),
    "scores.csv": ("table", b"\xef\xbb\xbfClass,IoU,Accuracy,Points\nwall,1.5,2.5,3\n"),
    "counts.csv": ("table", b"From,To,Points\n0,1.5,3\n"),
    "a.safetensors": ("checkpoint", save(WEIGHTS, {"card": "x" * 10**5, "danet_format": "1"})),
    "run.safetensors": ("training run", save(WEIGHTS, {"danet_snapshot": "1"})),
    "level 2.1": ("workspace", b'{\n  "format": "DANet Studio workspace"}'),
    "renamed.danet": ("scan", b"LASF"),
    "a.svg": ("picture", b"<svg/>"),
    "foreign.safetensors": (None, save(WEIGHTS)),
    "thesis.tex": (None, b"words"),
}
KINDS = sorted({kind for kind, _ in FILES.values() if kind})


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_file_is_replaced_only_by_one_of_its_kind():
    for (name, (own, content)), kind in itertools.product(FILES.items(), KINDS):
        (path := Path(name)).write_bytes(content)
        try:
            with saving(path, kind) as draft:
                draft.write_bytes(b"new")
        except FileError:
            assert kind != own, name
        assert path.read_bytes() == (b"new" if kind == own else content), (name, kind)


@pytest.mark.parametrize("target", ["in/a.ply", "link.ply", "in/../in/a.ply", "in"])
def test_no_spelling_of_an_input_is_replaced(target):
    Path("in").mkdir()
    write_scan(Scan.from_points(np.eye(3)), "in/a.ply")
    Path("link.ply").hardlink_to("in/a.ply")
    with pytest.raises(FileError, match="replace an input"):
        write_scan(read_scan("in/a.ply"), target, chosen=np.arange(1))
    assert len(read_scan("in/a.ply")) == 3


def test_an_array_of_a_pointcept_room_is_an_input():
    np.save("coord.npy", np.eye(3))
    with pytest.raises(FileError, match="replace an input"):
        write_scan(read_scan("."), "coord.npy")


def test_a_target_that_cannot_be_written_is_refused_early(tmp_path):
    Path("file").touch()
    for name in ("missing/a.png", "file/a.png", "a" * 300):
        with pytest.raises(FileError, match="cannot be written"):
            check_target(Path(name), "picture")
    with pytest.raises(FileError, match="cannot be written"):
        check_target(Path("file/new/a.png"), "picture", new_folders=True)
    check_target(Path("missing/a.png"), "picture", new_folders=True)
    assert list(tmp_path.iterdir()) == [tmp_path / "file"]


def test_the_labels_beside_a_scannet_mesh_are_an_input(tmp_path):
    scan = Scan.from_points([[0, 0, 0], [1, 2, 3]])
    mesh, labels = (tmp_path / f"a_vh_clean_2{ending}.ply" for ending in ("", ".labels"))
    write_scan(scan, mesh)
    write_scan(scan, labels)
    with pytest.raises(FileError, match="replace an input"):
        write_scan(read_scan(mesh), labels)
