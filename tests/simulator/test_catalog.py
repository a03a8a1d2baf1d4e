import sys
import zipfile

import numpy as np
import pytest

from danet.errors import FileError
from danet.simulator import catalog, simulate_room
from danet.simulator.building import build
from danet.simulator.choices import Kind
from danet.simulator.dice import Dice
from danet.simulator.roles import role_of
from danet.simulator.scene import SOFA, triangulate
from danet.simulator.shapes import BOX

ENTRY = (
    "name#{0}={1}\ncategory#{0}=Living room\nmodel#{0}=/a/a.obj\n"
    "width#{0}=200\ndepth#{0}=90\nheight#{0}=80\n"
)


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A folder with one library, whose sofa is a green block that rises towards its back."""
    corners = BOX.triangles.reshape(-1, 3).copy()
    corners[:, 1] *= 1 - 0.5 * corners[:, 2]  # in the file, y is up and z is the front
    lines = ["mtllib a.mtl", "usemtl green", *(f"v {x} {y} {z}" for x, y, z in corners)]
    lines += [f"f {i} {i + 1} {i + 2}" for i in range(1, len(corners), 3)]
    with zipfile.ZipFile(tmp_path / "one.sh3f", "w") as archive:
        entries = ENTRY.format(1, "Sofa") + ENTRY.format(2, "Tractor")
        archive.writestr("PluginFurnitureCatalog.properties", entries)
        archive.writestr("a/a.obj", "\n".join(lines))
        archive.writestr("a/a.mtl", "newmtl green\nKd 0 1 0\n")
    monkeypatch.setenv("DANET_FURNITURE", str(tmp_path))
    monkeypatch.setenv("DANET_CACHE", str(tmp_path / "cache"))
    return tmp_path


def test_a_model_is_turned_upright_with_its_colour(library):
    models = catalog.read_catalog(library)
    assert list(models) == ["sofa"]
    assert models["sofa"][0].size == (2, 0.9, 0.8)
    shape = catalog.load_shape(models["sofa"][0])
    _, y, z = shape.triangles.reshape(-1, 3).T
    assert (z[y < 0.5].max(), z[y > 0.5].max()) == pytest.approx((1, 0.5), abs=0.005)
    assert (shape.colors == (0, 1, 0)).all()


def test_the_cache_is_used_and_repaired(library, monkeypatch):
    (model,) = catalog.read_catalog(library)["sofa"]
    load = catalog.load_shape.__wrapped__
    first = load(model)
    (kept,) = (library / "cache").glob("furniture/*")
    kept.write_bytes(b"cut off")
    assert np.array_equal(load(model).triangles, first.triangles)
    monkeypatch.delattr(catalog, "read_obj")
    assert np.array_equal(load(model).triangles, first.triangles)


def test_models_load_where_no_cache_can_be_written(library):
    (library / "cache").write_text("a file in the folder's place")
    assert len(catalog.load_shape(catalog.read_catalog(library)["sofa"][0]).triangles) == 12


def test_rooms_use_the_models_unless_told_not_to(library):
    def green_sofa_points(seed, meshes):
        scan = simulate_room(seed, "lounge", scanner="tripod", meshes=meshes)
        red, green, _ = scan.colors[scan.labels == SOFA].astype(int).T
        return ((green > 8 * red) & (green > 80)).sum()

    # Most sofas are built or covered anew, so few rooms show the model's own colour.
    seed = next(seed for seed in range(30) if green_sofa_points(seed, True) > 500)
    assert green_sofa_points(seed, False) == 0


def test_a_foreign_file_is_named(tmp_path):
    (tmp_path / "bad.sh3f").write_text("hello")
    with pytest.raises(FileError, match=r"bad\.sh3f: is not a furniture library"):
        catalog.read_catalog(tmp_path)


@pytest.fixture
def packed(library):
    catalog.pack_catalog(catalog.read_catalog(library), path := library / "packed.zip")
    return path


def test_a_packed_catalog_gives_the_same_rooms_without_libraries_or_trimesh(
    library, packed, monkeypatch
):
    def lounge():
        (room,) = build(
            Kind.LOUNGE, Dice(0, "test"), catalog.read_catalog(catalog.library_folder())
        ).rooms
        return triangulate(room.pen.scene)

    checksum, first = catalog.catalog_checksum(), lounge()
    (library / "one.sh3f").unlink()
    monkeypatch.setenv("DANET_FURNITURE", str(packed))
    monkeypatch.setenv("DANET_CACHE", str(library / "empty"))
    monkeypatch.setitem(sys.modules, "trimesh", None)
    again = lounge()
    assert catalog.catalog_checksum() == checksum
    assert np.array_equal(again.triangles, first.triangles)
    assert np.array_equal(again.materials, first.materials)
    monkeypatch.setenv("DANET_FURNITURE", str(library / "empty"))
    assert catalog.catalog_checksum() != checksum
    assert not np.array_equal(lounge().triangles, first.triangles)


def test_a_damaged_or_foreign_packed_file_is_named(library, packed):
    with pytest.raises(FileError, match=r"one\.sh3f: is not a packed furniture catalog"):
        catalog.read_catalog(library / "one.sh3f")
    (model,) = catalog.read_catalog(packed)["sofa"]
    data = packed.read_bytes()
    start = data.index(model.key.encode()) + len(model.key) + 20
    packed.write_bytes(data[:start] + bytes(20) + data[start + 20 :])
    with pytest.raises(FileError, match=r"packed\.zip: is damaged"):
        catalog.load_shape(model)


@pytest.mark.parametrize(
    ("title", "size", "elevation", "role"),
    [
        ("Living room/Armchair", (0.9, 0.8, 0.8), 0, "armchair"),
        ("Office/Armchair", (0.6, 0.6, 1), 0, "chair"),
        ("Lights/Lamp", (0.3, 0.3, 0.4), 0, "lamp"),
        ("Lights/Lamp", (0.5, 0.5, 0.6), 1.9, "hanging lamp"),
        ("Kitchen/Cooker", (0.3, 0.4, 0.27), 0, "kitchen thing"),
        ("Exterior/Bamboo", (2, 2, 4), 0, None),
    ],
)
def test_models_of_one_name_are_told_apart(title, size, elevation, role):
    assert role_of(title, "model", size, elevation) == role
