import io
import struct

import numpy as np
import plyfile
import pytest
from numpy.testing import assert_array_equal
from pyarrow import ArrowInvalid

from danet.data.classes import ClassList
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import DanetError, ScanError
from danet.io import read_scan, write_scan

RGB = ("red", "green", "blue")
HEADER = "ply\nformat {} 1.0\nelement vertex {}\n" + "".join(f"property float {a}\n" for a in "xyz")


def ply(xyz, extra=(), before=(), after=(), **options):
    """A file as plyfile writes it."""
    columns = dict(zip("xyz", xyz.T, strict=True)) | dict(extra)
    rows = np.rec.fromarrays(list(columns.values()), names=list(columns))
    elements = [*before, plyfile.PlyElement.describe(rows, "vertex"), *after]
    plyfile.PlyData(elements, **options).write(file := io.BytesIO())
    return file.getvalue()


def faces(*polygons):
    rows = np.array([(np.array(p), 7) for p in polygons], [("vertex_indices", "O"), ("tag", "u1")])
    return plyfile.PlyElement.describe(rows, "face")


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("names", [RGB, "rgb", [f"diffuse_{name}" for name in RGB]])
@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 257), ("f4", 1 / 255), ("f4", 1.0)])
def test_colour_by_any_name_and_scale(opened, cloud, names, dtype, scale, text):
    colors = (cloud.colors.astype(float) * scale).astype(dtype)
    scan = opened("a.ply", ply(cloud.xyz, zip(names, colors.T, strict=True), text=text))
    assert_array_equal(scan.colors, cloud.colors)


def test_one_scale_holds_for_the_whole_file(opened):
    colors = np.array([[1, 0, 1], [200, 1, 0]], "f4")
    assert_array_equal(
        opened("a.ply", ply(np.eye(3)[:2], zip(RGB, colors.T, strict=True))).colors, colors
    )


def test_gaussian_splats(opened):
    terms = {f"f_dc_{i}": np.array([value], "f4") for i, value in enumerate([1, -9, 9])}
    assert opened("a.ply", ply(np.ones((1, 3)), terms)).colors.tolist() == [[199, 0, 255]]


@pytest.mark.parametrize("options", [{"byte_order": ">"}, {"obj_info": ["hi"]}, {"text": True}])
@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("last", [[4, 5, 6], [4, 5, 6, 7]])
def test_meshes_in_any_layout(opened, cloud, options, place, last):
    content = ply(cloud.xyz, **{place: [faces([0, 1, 2], last)]}, **options)
    head, body = content.split(b"end_header\n")
    scan = opened("a.ply", (head + b"end_header\n").replace(b"\n", b"\r\n") + body)
    assert_array_equal(scan.xyz, cloud.xyz)
    assert scan.faces.tolist() == [[0, 1, 2], [4, 5, 6], [4, 6, 7]][: len(last) - 1]


def test_a_body_that_starts_with_a_newline_byte(opened):
    body = b"\n\0\x80?" + struct.pack("<ff", 2, 3)
    scan = opened(
        "a.ply", (HEADER.format("binary_little_endian", 1) + "end_header\n").encode() + body
    )
    assert scan.xyz.tolist() == [list(struct.unpack("<fff", body))]


def test_survey_coordinates_in_text_declared_float_keep_their_digits(opened):
    scan = opened("a.ply", HEADER.format("ascii", 1) + "end_header\n665187.522 5648349.895 1.5 \n")
    assert scan.xyz.tolist() == [[665187.522, 5648349.895, 1.5]]


@pytest.mark.parametrize("name", ["label", "class", "scalar_Label"])
def test_labels_by_any_name_also_as_floats(opened, cloud, name):
    extra = {name: cloud.labels.astype("f4"), "scalar_Heat": np.ones(60, "f4")}
    scan = opened("a.ply", ply(cloud.xyz, extra), class_list="s3dis")
    assert_array_equal(scan.labels, cloud.labels)
    assert list(scan.fields) == ["Heat"]


def test_labels_of_another_list_are_only_a_field(opened, cloud):
    scan = opened("a.ply", ply(cloud.xyz, {"label": np.arange(60, dtype="u1")}))
    assert scan.labels is None
    assert scan.fields["label"].max() == 59
    assert "only a field" in scan.notes[0]
    assert opened("a.ply", ply(cloud.xyz, {"label": np.zeros(60, "u1")})).labels is None


def test_custom_labels_never_pass_for_s3dis_once_their_names_are_lost(tmp_path, opened, cloud):
    classes = ClassList(("pipe", "valve"), ("#000000", "#ffffff"))
    write_scan(
        Scan.from_points(cloud.xyz, None, cloud.labels % 2, classes=classes), tmp_path / "a.ply"
    )
    scan = opened("b.ply", (tmp_path / "a.ply").read_bytes().replace(b"danet_classes", b"gone"))
    assert scan.labels is None
    assert_array_equal(scan.fields["custom_label"], cloud.labels % 2)


def test_another_library_reads_what_we_write(tmp_path, cloud):
    mesh = Scan.from_points(cloud.xyz, cloud.colors, faces=[[3, 2, 1]])
    write_scan(mesh, tmp_path / "a.ply", [Field("prediction", cloud.labels, classes=cloud.classes)])
    theirs = plyfile.PlyData.read(tmp_path / "a.ply", mmap=False)
    assert_array_equal(theirs["vertex"]["x"], cloud.xyz[:, 0])
    assert_array_equal(theirs["vertex"]["scalar_prediction"], cloud.labels)
    assert theirs["face"]["vertex_indices"][0].tolist() == [3, 2, 1]
    assert read_scan(tmp_path / "a.ply").field_classes == {"prediction": cloud.classes}


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
@pytest.mark.parametrize(
    ("count", "cause"), [(3, "cut off"), (10**8, "cut off"), (10**12, "limit")]
)
def test_a_header_that_claims_too_much(refusal, encoding, count, cause):
    body = "end_header\n1.0000 2.0000 3.0000\n"
    assert cause in refusal("a.ply", HEADER.format(encoding, count) + body)


def test_class_names_from_a_newer_version(refusal):
    comment = 'comment danet_classes {"version": 99}\nend_header\n1 2 3\n'
    assert "newer version" in refusal("a.ply", HEADER.format("ascii", 1) + comment)


def test_comments_and_fields_in_any_language(opened):
    header = HEADER.format("ascii", 1) + "property float Intensität\ncomment TextureFile büro.png\n"
    assert opened("a.ply", header + "end_header\n1 2 3 4\n").fields["Intensität"].tolist() == [4]


def test_a_coordinate_system_keeps_the_header_ascii(tmp_path, cloud):
    crs = 'PROJCRS["Gauß-Krüger 3° 100%25"]'
    write_scan(Scan.from_points(cloud.xyz, crs=crs), tmp_path / "a.ply")
    assert plyfile.PlyData.read(tmp_path / "a.ply", mmap=False)["vertex"].count == 60
    assert read_scan(tmp_path / "a.ply").crs == crs


def test_a_line_that_is_not_ply_is_named(refusal):
    content = HEADER.format("ascii", 1) + "property text seen\nend_header\n1 2 3 1\n"
    assert "property text seen" in refusal("a.ply", content)


def test_headers_as_programs_really_write_them(opened):
    header = HEADER.format("binary_little_endian", 1).replace("1.0\n", "1.0\nMade by hand\n\n")
    header += "property bool seen\nproperty int64 time\n" + "property half heat\n" * 2
    body = struct.pack("<3f?qee", 1, 2, 3, True, 2**60 + 1, 4, 5)
    scan = opened("a.ply", f"{header}end_header\n".encode() + body)
    fields = {name: values[0] for name, values in scan.fields.items()}
    assert fields == {"seen": 1, "time": 2**60 + 1, "heat": 4, "heat_2": 5}


def test_rows_split_over_lines(opened, refusal):
    header = (
        HEADER.format("ascii", 2) + "".join(f"property uchar {c}\n" for c in RGB) + "end_header\n"
    )
    scan = opened("a.ply", header + "1 2 3 \n9 8 7 \n\n4 5 6 \n6 5 4 \n")
    assert (scan.xyz[1].tolist(), scan.colors[1].tolist()) == ([4, 5, 6], [6, 5, 4])
    assert "not 6 numbers" in refusal("a.ply", header + "1 2 3\n9 8 7\n4 5\n6 5 4\n")


def test_colour_on_faces_reaches_their_vertices(opened, cloud):
    layout = [("vertex_indices", "O"), *((name, "u1") for name in RGB)]
    rows = [(np.array([0, 1, 2, 3]), 10, 20, 30), (np.array([3, 4, 5]), 90, 20, 30)]
    face = plyfile.PlyElement.describe(np.array(rows, layout), "face")
    scan = opened("a.ply", ply(cloud.xyz[:6], after=[face]))
    assert scan.colors[:, 0].tolist() == [10, 10, 10, 50, 90, 90]


def test_compressed_splats_become_ordinary_ones(opened):
    ranges = {"x": (0, 4), "y": (1, 2), "z": (5, 6)} | {f"scale_{a}": (-3, -1) for a in "xyz"}
    names = [f"{end}_{name}" for name in ranges for end in ("min", "max")]
    limits = np.array([np.ravel(list(ranges.values()))] * 2) + np.array([[0], [10]])
    packed = {"position": 2047 << 21, "rotation": 2 << 30 | 1023 << 20 | 512 << 10 | 512}
    packed |= {"scale": 2047, "color": 0xFF_80_00_80}
    header = ["ply", "format binary_little_endian 1.0", "element chunk 2"]
    header += [*(f"property float {name}" for name in names), "element vertex 257"]
    header += [*(f"property uint packed_{name}" for name in packed), "end_header\n"]
    body = limits.astype("<f4").tobytes() + struct.pack("<4I", *packed.values()) * 257
    scan = opened("a.ply", "\n".join(header).encode() + body)
    assert scan.xyz[[0, 256]].tolist() == [[4, 1, 5], [14, 11, 15]]
    assert scan.colors[0].tolist() == [255, 128, 0]
    wanted = {
        "opacity": 0,
        "scale_0": -3,
        "scale_2": -1,
        "rot_0": 0.707,
        "rot_1": 0,
        "rot_2": 0.707,
    }
    assert {name: scan.fields[name][0] for name in wanted} == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize("options", [{"byte_order": "<"}, {"byte_order": ">"}, {"text": True}])
def test_random_meshes_read_as_written_and_damaged_ones_open_or_are_refused(opened, options):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(20):
        xyz, sizes = rng.random((9, 3)), rng.integers(3, rng.choice([4, 7]), 5)
        polygons = [rng.permutation(9)[:size] for size in sizes]
        rows = np.array([(7, p, p / 2) for p in polygons], "u2, O, O")
        rows.dtype.names = "tag", "vertex_indices", "uv"
        types = {"vertex_indices": rng.choice(["u1", "i2", "u4"])}
        face = plyfile.PlyElement.describe(rows, "face", types, types | {"uv": "f4"})
        content = ply(xyz, **{rng.choice(["before", "after"]): [face]}, **options)
        scan = opened("a.ply", content)
        assert_array_equal(scan.xyz, xyz)
        assert scan.faces.tolist() == [
            [p[0], *p[i : i + 2]] for p in polygons for i in range(1, len(p) - 1)
        ]
        for _ in range(15):
            damaged = np.frombuffer(content, np.uint8)[: rng.choice([-9, None])].copy()
            damaged[rng.integers(len(damaged), size=2)] = rng.choice([*b"\0\xff\n -9"], 2)
            try:
                scan = opened("a.ply", damaged.tobytes())
                assert scan.faces is None or scan.faces.max() < len(scan)
            except ScanError as error:
                refused += 1
                # Only Arrow's word on text that is no number may come through unexplained.
                assert isinstance(error.__cause__, DanetError | ArrowInvalid)  # noqa: PT017
    assert refused > 100


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("last", [[7], [7, 8]])
def test_vertices_with_lists_of_cameras(opened, text, last):
    layout = [("x", "f4"), ("views", "O"), ("y", "f4"), ("z", "f4")]
    rows = np.array([(1, np.array([9]), 2, 3), (4, np.array(last), 5, 6)], layout)
    plyfile.PlyData([plyfile.PlyElement.describe(rows, "vertex")], text).write(file := io.BytesIO())
    assert opened("a.ply", file.getvalue()).xyz.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_faces_that_change_size_between_spans(opened, cloud, monkeypatch):
    monkeypatch.setattr("danet.io.columns.CHUNK", 2)
    polygons = [[0, 1, 2], [3, 4, 5], [0, 1, 2, 3], [4, 5, 6, 7], [1, 2, 3, 4], [7, 8, 9]]
    scan = opened("a.ply", ply(cloud.xyz, after=[faces(*polygons)]))
    assert_array_equal(scan.xyz, cloud.xyz)
    fans = [[p[0], p[i], p[i + 1]] for p in polygons for i in range(1, len(p) - 1)]
    assert scan.faces.tolist() == fans


def test_points_beyond_the_headers_count_are_reported(opened):
    header = HEADER.format("ascii", 1) + "end_header\n1 2 3\n"
    assert "not read" in opened("a.ply", header + "4 5 6\n").notes[0]
    assert not opened("a.ply", header + "\r\n\n").notes


def written(tmp_path, scan, fields=()):
    write_scan(scan, tmp_path / "a.ply", fields)
    return plyfile.PlyData.read(tmp_path / "a.ply", mmap=False), read_scan(tmp_path / "a.ply")


def test_the_field_that_cloudcompare_opens_with_is_not_a_constant(tmp_path, cloud):
    fields = {"station": np.ones(60), "alpha": np.full(60, 255, "u1"), "heat": np.arange(60)}
    theirs, ours = written(tmp_path, Scan.from_points(cloud.xyz, cloud.colors, fields=fields))
    names = theirs["vertex"].data.dtype.names
    assert names[6:] == ("alpha", "scalar_heat", "scalar_station")
    assert ours.fields.keys() == fields.keys()


def test_the_header_is_ascii_in_lines_that_cloudcompare_can_hold(tmp_path, cloud):
    classes = ClassList(tuple(f"Tür  {i}" for i in range(200)), ("#123456",) * 200)
    fields = [Field("höhe_点", np.arange(60), classes=classes), Field("点" * 99, np.arange(60))]
    scan = Scan.from_points(cloud.xyz, crs='PROJCRS["' + "a b" * 999 + '"]')
    theirs, ours = written(tmp_path, scan, fields)
    assert max(map(len, theirs.comments)) < 1000
    assert max(map(len, theirs["vertex"].data.dtype.names)) < 256
    assert (ours.crs, ours.field_classes) == (scan.crs, {"höhe_点": classes})


def test_a_saved_splat_stays_a_splat(tmp_path, opened):
    names = ["f_dc_0", "f_dc_1", "f_dc_2", "f_rest_0", "opacity", "scale_0", "rot_3"]
    scan = opened("in.ply", ply(np.eye(3), dict.fromkeys(names, np.ones(3, "f4"))))
    theirs, _ = written(tmp_path, scan, [Field("density", np.arange(3))])
    assert theirs["vertex"].data.dtype.names[6:] == (*names, "scalar_density")
