import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from danet.io import read_scan

pye57 = pytest.importorskip("pye57")
libe57 = pye57.libe57
CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
COLOR = ("colorRed", "colorGreen", "colorBlue")


def save(path, *scans):
    """Each scan is its columns and its pose. Integer columns are declared 16 bits wide."""
    with pye57.E57(str(path), "w") as file:
        image = file.image_file

        def structure(children):
            node = libe57.StructureNode(image)
            for name, child in children.items():
                child = structure(child) if isinstance(child, dict) else child
                node.set(name, libe57.FloatNode(image, child) if np.isscalar(child) else child)
            return node

        for columns, pose in scans:
            kinds = {
                name: 0.0 if values.dtype.kind == "f" else libe57.IntegerNode(image, 0, 0, 65535)
                for name, values in columns.items()
            }
            codecs = libe57.VectorNode(image, True)
            points = libe57.CompressedVectorNode(image, structure(kinds), codecs)
            file.data3d.append(structure({"points": points, "pose": pose}))
            arrays = {name: values.astype(float) for name, values in columns.items()}
            buffers = libe57.VectorSourceDestBuffer()
            for name, array in arrays.items():
                buffers.append(libe57.SourceDestBuffer(image, name, array, len(array), True, True))
            writer = points.writer(buffers)
            writer.write(len(array))
            writer.close()
    return read_scan(path)


def test_poses_with_and_without_a_rotation(tmp_path, cloud):
    columns = dict(zip(CARTESIAN, cloud.xyz.T, strict=True))
    moved = {"translation": {"x": 5e6, "y": 0.0, "z": 1.0}}
    turned = moved | {"rotation": {"x": 0.0, "y": 0.0, "z": 0.5**0.5, "w": 0.5**0.5}}
    scan = save(tmp_path / "a.e57", (columns, moved), (columns, turned))
    expected = np.vstack([cloud.xyz, cloud.xyz[:, [1, 0, 2]] * [-1, 1, 1]]) + np.array([5e6, 0, 1])
    assert_allclose(scan.xyz, expected, rtol=0, atol=1e-8)
    assert scan.fields["scan"].tolist() == [1] * 60 + [2] * 60


def test_spherical_coordinates_and_invalid_returns(tmp_path):
    columns = {
        "sphericalRange": np.array([2.0, 3, 4]),
        "sphericalAzimuth": np.array([np.pi / 2, 0, 0]),
        "sphericalElevation": np.array([0, np.pi / 2, 0]),
        "sphericalInvalidState": np.array([0, 0, 2]),
    }
    assert_allclose(save(tmp_path / "a.e57", (columns, {})).xyz, [[0, 2, 0], [0, 0, 3]], atol=1e-12)


@pytest.mark.parametrize("scale", [257, 1, 1 / 255])
def test_colour_of_any_width(tmp_path, cloud, scale):
    values = [*cloud.xyz.T, *cloud.colors.T.astype(int) * scale]
    columns = dict(zip(CARTESIAN + COLOR, values, strict=True))
    assert_array_equal(save(tmp_path / "a.e57", (columns, {})).colors, cloud.colors)


def test_cut_off_and_altered_files(tmp_path, cloud, refusal):
    save(tmp_path / "a.e57", (dict(zip(CARTESIAN, cloud.xyz.T, strict=True)), {}))
    content = (tmp_path / "a.e57").read_bytes()
    assert "cut off" in refusal("b.e57", content[:-1024])
    for at in range(100, len(content), 512):
        assert "damaged" in refusal(
            "b.e57", content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        )


def test_invalid_or_absent_colours_and_intensities_are_no_data(tmp_path, cloud):
    bare = dict(zip(CARTESIAN, cloud.xyz.T, strict=True))
    invalid = (np.arange(60) < 10).astype(int)
    full = bare | {
        "intensity": np.ones(60),
        "isIntensityInvalid": invalid,
        "isColorInvalid": invalid,
    }
    full |= dict.fromkeys(COLOR, np.where(invalid, 0, 200 * 257))
    scan = save(tmp_path / "a.e57", (full, {}), (bare, {}))
    known = [0] * 10 + [1] * 50 + [0] * 60
    assert (scan.colors == 200).all()
    assert scan.fields["has_color"].tolist() == known
    assert_array_equal(scan.fields["intensity"], np.where(known, 1, np.nan))
    assert "70 points have no colour" in scan.notes[0]
    assert save(tmp_path / "b.e57", (full | {"isColorInvalid": invalid | 1}, {})).colors is None


def test_unflagged_misses_are_left_out(tmp_path, cloud):
    columns = dict(zip(CARTESIAN, np.vstack([np.zeros((99, 3)), cloud.xyz]).T, strict=True))
    scan = save(tmp_path / "a.e57", (columns, {"translation": {"x": 9.0, "y": 0.0, "z": 0.0}}))
    assert_allclose(scan.xyz, cloud.xyz + np.array([9, 0, 0]))
    assert "99 of 159" in scan.notes[0]
