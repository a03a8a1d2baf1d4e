import zipfile

import numpy as np
import pytest

from danet.errors import FileError
from danet.training.simulator import catalog, simulate_room
from danet.training.simulator.scene import SOFA
from danet.training.simulator.shapes import BOX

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
    assert (z[y < 0.5].max(), z[y > 0.5].max()) == pytest.approx((1, 0.5))
    assert (shape.colors == (0, 1, 0)).all()


def test_the_cache_is_used_and_repaired(library, monkeypatch):
    (model,) = catalog.read_catalog(library)["sofa"]
    load = catalog.load_shape.__wrapped__
    first = load(model)
    (kept,) = (library / "cache").rglob("*.npz")
    kept.write_bytes(b"cut off")
    assert np.array_equal(load(model).triangles, first.triangles)
    monkeypatch.delattr(catalog, "_read_obj")
    assert np.array_equal(load(model).triangles, first.triangles)


def test_models_load_where_no_cache_can_be_written(library):
    (library / "cache").write_text("a file in the folder's place")
    assert len(catalog.load_shape(catalog.read_catalog(library)["sofa"][0]).triangles) == 12


def test_rooms_use_the_models_unless_told_not_to(library):
    def green_sofa_points(meshes):
        scan = simulate_room(0, "lounge", scanner="tripod", meshes=meshes)
        red, green, _ = scan.colors[scan.labels == SOFA].T
        return ((red < 25) & (green > 100)).sum()

    assert green_sofa_points(True) > 500
    assert green_sofa_points(False) == 0


def test_a_foreign_file_is_named(tmp_path):
    (tmp_path / "bad.sh3f").write_text("hello")
    with pytest.raises(FileError, match=r"bad\.sh3f: is not a furniture library"):
        catalog.read_catalog(tmp_path)
