import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from danet.errors import ScanError
from danet.io import read_scan
from danet.io.mesh import with_surface

RED, BLUE = [200, 0, 0], [0, 0, 200]
CORNERS = np.array([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]])
SQUARE = "".join(f"v {x} {y} {z}\nvt {x / 2} {y / 2}\n" for x, y, z in CORNERS)
SQUARE += "usemtl paint\nf 1/1 2/2 3/3 4/4\n"


def picture():
    """Blue, but for a red top left quarter."""
    return Image.fromarray(np.array([[RED, BLUE], [BLUE, BLUE]], np.uint8))


@pytest.fixture
def obj(tmp_path):
    """Read a square whose material names its texture so."""
    (tmp_path / "model/maps").mkdir(parents=True)

    def read(name):
        (tmp_path / "model/a.mtl").write_text(f"newmtl paint\nmap_Kd {name}\n")
        (tmp_path / "model/a.obj").write_bytes(f"# Größe\nmtllib a.mtl\n{SQUARE}".encode("cp1252"))
        return read_scan(tmp_path / "model/a.obj")

    return read


def assert_painted(scan, shift=0):
    dense = with_surface(scan, 0.05)
    x, y, _ = (dense.xyz - shift).T
    assert len(dense) > 1000
    assert_array_equal(dense.colors, np.where(((x < 1) & (y > 1))[:, None], RED, BLUE))


@pytest.mark.parametrize(
    ("name", "place"),
    [("t.png", "t.png"), (r"maps\t 1.png", "maps/t 1.png"), (r"C:\scans\t.png", "t.png")],
)
def test_surface_samples_take_their_colour_from_the_texture(tmp_path, obj, name, place):
    picture().save(tmp_path / "model" / place)
    scan = obj(name)
    assert (len(scan), scan.notes) == (4, ())
    assert_painted(scan)


@pytest.mark.parametrize("name", ["gone.png", "../t.png", "{}/t.png", "link.png"])
def test_a_texture_that_is_missing_or_outside_the_folder_gives_a_note(tmp_path, obj, name):
    picture().save(tmp_path / "t.png")
    (tmp_path / "model/link.png").symlink_to(tmp_path / "t.png")
    scan = obj(name.format(tmp_path))
    assert scan.colors is None
    assert ".png is not in its folder" in scan.notes[0]


@pytest.mark.parametrize("kind", ["EPS", "junk"])
def test_a_texture_that_is_a_program_or_no_picture_gives_a_note(tmp_path, obj, kind):
    picture().save(path := tmp_path / "model/t.png", "EPS")
    if kind == "junk":
        path.write_text("junk")
    scan = obj("t.png")
    assert scan.colors is None
    assert "cannot be read" in scan.notes[0]


def test_an_obj_with_vertex_colours_with_and_without_faces(opened):
    text = "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 5000000.001 1 0 0 0 1\n"
    for scan in (opened("a.obj", text), opened("a.obj", text + "f 3 1 2\n")):
        assert_array_equal(scan.colors, np.eye(3) * 255)
        assert scan.xyz[2, 0] == 5000000.001


@pytest.fixture
def scene():
    visual = trimesh.visual.TextureVisuals(CORNERS[:, :2] / 2, image=picture())
    mesh = trimesh.Trimesh(CORNERS, [[0, 1, 2], [0, 2, 3]], visual=visual, process=False)
    scene = trimesh.Scene()
    scene.add_geometry(mesh, transform=trimesh.transformations.translation_matrix([5, 6, 7]))
    return scene


def test_a_glb_is_posed_and_textured_and_states_its_frame(opened, refusal, scene):
    scan = opened("a.glb", content := scene.export(file_type="glb"))
    assert_allclose(scan.xyz - [5, 6, 7], CORNERS)
    assert (scan.up, scan.metres_per_unit) == ("y", 1)
    assert_painted(scan, [5, 6, 7])
    assert "cut off" in refusal("b.glb", content[:-9])


def test_a_gltf_needs_its_buffers_beside_it_and_no_compression(tmp_path, refusal, scene):
    files = scene.export(file_type="gltf")
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert_painted(read_scan(tmp_path / "model.gltf"), [5, 6, 7])
    tree = json.loads(files["model.gltf"])
    draco = tree | {"extensionsRequired": ["KHR_draco_mesh_compression"]}
    assert "without compression" in refusal("b.gltf", json.dumps(draco))
    for buffer in tree["buffers"]:
        buffer["uri"] = f"../{buffer['uri']}"
    (tmp_path / "below").mkdir()
    (tmp_path / "below/a.gltf").write_text(json.dumps(tree))
    with pytest.raises(ScanError, match="not in its folder"):
        read_scan(tmp_path / "below/a.gltf")


def test_a_phones_room_opens_in_colour(data):
    scan = read_scan(data / "phone/polycam_room.glb")
    assert (len(scan), len(scan.faces), scan.notes) == (15_875, 27_560, ())
    assert scan.colors.std() > 20
