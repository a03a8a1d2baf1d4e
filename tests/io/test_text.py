import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from danet.data.classes import INDOOR_CLASSES
from danet.io import rows

VARIANTS = {
    "commas": lambda t: t.replace(" ", ","),
    "comma and space": lambda t: t.replace(" ", ", "),
    "semicolons": lambda t: t.replace(" ", ";"),
    "decimal commas": lambda t: t.replace(" ", ";").replace(".", ","),
    "decimal commas and spaces": lambda t: t.replace(".", ","),
    "tabs": lambda t: t.replace(" ", "\t"),
    "aligned": lambda t: "  " + t.replace(" ", "   ").replace("\n", " \n  ").replace("  -", " -"),
    "aligned by tabs": lambda t: t.replace(" -", "\t\t-").replace(" ", "\t"),
    "quoted": lambda t: '"' + t.replace(" ", '","').replace("\n", '"\n"')[:-1],
    "plus signs": lambda t: t.replace(" 1", " +1"),
    "windows": lambda t: "\ufeff" + t.replace("\n", "\r\n"),
    "old mac": lambda t: t.replace("\n", "\r"),
    "no last newline": lambda t: t.strip(),
    "empty rows": lambda t: "\n" + t.replace("\n", "\n\n", 5) + "  \n\n",
    "trailing separators": lambda t: t.replace(" ", ",").replace("\n", ",\n") + ",,,,,,\n",
    "cloudcompare": lambda t: "//X,Y,Z,R,G,B\n60\n" + t.replace(" ", ","),
    "count line": lambda t: "60\n" + t,
    "two counted scans": lambda t: "1\n" + t.replace("\n", "\n59\n", 1),
    "title": lambda t: "Room 12, scanned 2024\n\nX (m) Y (m) Z (m) Red Green Blue\n" + t,
    "units row": lambda t: "Easting;Northing;Height;r;g;b\nm;m;m;;;\n" + t.replace(" ", ";"),
    "comments": lambda t: "# 1 2 3\n# x y z of room 1 by night\n" + t + "# end\n",
}


@pytest.mark.parametrize("block", [1 << 20, 300])
@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them(opened, as_text, cloud, variant, block, monkeypatch):
    monkeypatch.setattr(rows, "_BLOCK", block)
    scan = opened("a.TXT", VARIANTS[variant](as_text(cloud.xyz, cloud.colors)))
    assert_array_equal(scan.xyz, cloud.xyz)
    assert_array_equal(scan.colors, cloud.colors)
    assert (scan.notes, scan.fields) == ((), {})


def test_a_header_gives_the_order_and_the_fields(opened):
    scan = opened("a.csv", ',heat,Z,Y,X,class,tag\n0,,3,2,1,Wall,"a, b"\n1,7.5,6,5,4,floor,c\n')
    assert scan.xyz.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert scan.labels.tolist() == [2, 1]
    assert_array_equal(scan.fields["heat"], [np.nan, 7.5])
    assert scan.field_classes["tag"].names == ("a, b", "c")


def test_six_columns_are_colour_or_normals(opened, as_text, cloud):
    normals = cloud.colors / np.linalg.norm(cloud.colors, axis=1, keepdims=True)
    scan = opened("a.xyz", as_text(cloud.xyz, normals))
    assert scan.colors is None
    assert list(scan.fields) == ["nx", "ny", "nz"]
    assert_array_equal(opened("a.xyz", as_text(cloud.xyz, cloud.colors / 255)).colors, cloud.colors)
    assert_array_equal(
        opened("a.xyz", as_text(cloud.xyz, normals, cloud.colors)).colors, cloud.colors
    )


def test_intensity_and_codes_are_not_colour(opened, as_text, cloud):
    scan = opened("a.xyz", as_text(cloud.xyz, cloud.colors[:, 0], cloud.labels % 3, cloud.labels))
    assert (scan.colors, len(scan.fields)) == (None, 3)


def test_seven_columns(opened, as_text, cloud):
    rgba = opened("a.txt", as_text(cloud.xyz, cloud.colors, np.full(60, 255)))
    labelled = opened("a.txt", as_text(cloud.xyz, cloud.colors, cloud.labels), class_list="s3dis")
    assert list(rgba.fields) == ["alpha"]
    assert_array_equal(labelled.labels, cloud.labels)
    scans = [rgba, labelled, opened("a.pts", as_text(cloud.xyz, np.arange(60), cloud.colors))]
    for intensity in (np.arange(60) - 30, np.arange(60) / 60, np.arange(60) * 70, np.zeros(60)):
        scans.append(opened("a.txt", as_text(cloud.xyz, intensity, cloud.colors)))
        assert list(scans[-1].fields) == ["intensity"]
    for scan in scans:
        assert_array_equal(scan.colors, cloud.colors)


def test_seven_columns_of_bytes_are_settled_by_how_colours_agree(opened, as_text, cloud):
    natural = cloud.colors[:, :1] // 2 + cloud.colors // 20
    other = np.random.default_rng(1).integers(0, 256, 60)
    assert_array_equal(opened("a.txt", as_text(cloud.xyz, other, natural)).colors, natural)
    assert_array_equal(opened("a.txt", as_text(cloud.xyz, natural, other)).colors, natural)


def test_doubts_are_named_with_the_way_to_settle_them(opened, refusal, as_text, cloud):
    text = as_text(cloud.xyz, np.random.default_rng(1).integers(0, 256, 60), cloud.colors)
    assert "4 to 6 or 5 to 7; add a first line" in refusal("a.txt", text)
    assert_array_equal(opened("a.txt", "x y z i r g b\n" + text).colors, cloud.colors)
    assert "point's number" in refusal("a.txt", as_text(np.arange(60), cloud.xyz))


def test_a_few_bad_rows_are_skipped_and_named(opened, as_text, cloud, monkeypatch):
    monkeypatch.setattr(rows, "_BLOCK", 300)
    lines = as_text(cloud.xyz).splitlines()
    lines[0], lines[40], lines[50] = "oops 1 2", "1 2", "#VALUE! 1 2"
    scan = opened("a.xyz", "\n".join(["x y z", *lines]))
    assert len(scan) == 57
    assert "lines 2, 42." in scan.notes[0]
    assert "1 of 58" in scan.notes[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n4 5 6\n7 8", "cut off"),
        ("5\n1 2 3\n4 5 6\n", "promises 5"),
        ("Dear reader,\nhello.\n", "no rows"),
        ("1 2\n3 4\n", "no rows"),
        ("id,a,b,c\n1,2,3,4\n", "does not name x, y and z"),
        ("x y z\n9 1 2 3\n", "names 3 columns"),
        ("850\t2\t3\n1,100\t2\t3\n", "thousands"),
        ("−1 −2 3\n" * 5 + "1 2 3\n", "line 1"),
        ("1 2 3\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_refusals_name_the_cause(refusal, text, cause):
    assert cause in refusal("a.txt", text)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("header", ["ID N E H", "n Northing Easting Elevation", "e Y_m X_m Z_m"])
def test_a_surveyors_header(opened, cloud, as_text, header, separator):
    rows = as_text(np.arange(60) * 7, cloud.xyz[:, [1, 0, 2]], separator=separator)
    scan = opened("a.txt", header.replace(" ", separator) + "\n" + rows)
    assert_array_equal(scan.xyz, cloud.xyz)


@pytest.mark.parametrize("before", [[np.arange(60) * 7], list(np.divmod(np.arange(60), 10))])
def test_point_numbers_or_rows_and_columns_are_not_taken_for_x(refusal, cloud, as_text, before):
    assert "first column" in refusal("a.xyz", as_text(*before, cloud.xyz, cloud.colors))


def test_the_column_numbers_that_pandas_writes_are_no_point(opened, cloud, as_text):
    scan = opened("a.csv", "0,1,2,3,4,5\n" + as_text(cloud.xyz, cloud.colors, separator=","))
    assert_array_equal(scan.xyz, cloud.xyz)
    indexed = ",0,1,2\n" + as_text(np.arange(60), cloud.xyz, separator=",")
    assert_array_equal(opened("a.csv", indexed).xyz, cloud.xyz)
    assert len(opened("a.csv", "0,1,2\n3,4,5\n")) == 2


def test_colour_as_paraview_names_it(opened):
    header = '"RGB:0","RGB:1","RGB:2","Points:0","Points:1","Points:2"\n'
    assert opened("a.csv", header + "9,8,7,1,2,3\n").colors.tolist() == [[9, 8, 7]]


def test_two_spellings_of_an_accent_are_one_class(opened):
    scan = opened("a.csv", "x,y,z,label\n1,2,3,T\u00fcr\n4,5,6,Tu\u0308r\n")
    assert scan.classes.names == ("Tür",)


@pytest.mark.parametrize("gap", ["", "#N/A", "nan"])
def test_an_empty_cell_among_numbered_labels_is_unlabelled(opened, gap):
    scan = opened("a.csv", f"x,y,z,label\n1,2,3,2\n1,2,4,{gap}\n1,2,5,7\n", class_list="s3dis")
    assert (scan.labels.tolist(), scan.notes) == ([2, -1, 7], ())


def test_words_for_no_class_and_letter_case_make_no_classes_of_their_own(opened, cloud):
    words = ["Wall", "pipe", "wall", "PIPE", "#N/A", "Unlabelled", ""]
    scan = opened("a.csv", "x,y,z,label\n" + "".join(f"1,2,3,{word}\n" for word in words))
    assert scan.classes.names == ("pipe", "Wall")
    assert scan.labels.tolist() == [1, 0, 1, 0, -1, -1, -1]
    assert scan.classes.colors[1] == cloud.classes.colors[cloud.classes.names.index("wall")]


def test_class_names_in_another_encoding_are_refused_rather_than_merged(refusal):
    assert "UTF-8" in refusal("a.csv", "x;y;z;label\n1;2;3;Tür\n1;2;4;Tör\n".encode("cp1252"))


def test_coordinates_with_thousands_separators_are_quoted(refusal):
    cause = refusal("a.csv", "x;y;z\n512.000,5;5.400.000,2;1,5\n")
    assert "thousands separators" in cause
    assert "5.400.000,2" in cause


def test_names_of_indoor_classes_get_their_colours(opened):
    classes = opened("a.csv", "x,y,z,label\n1,2,3,Bed\n1,2,4,wall\n").classes
    assert classes.colors == tuple(
        INDOOR_CLASSES.colors[INDOOR_CLASSES.names.index(name)] for name in ("bed", "wall")
    )


@pytest.mark.parametrize("header", ["", "x y z r g b\n"])
@pytest.mark.parametrize(("unit", "stray"), [(1, 999), (1, 256), (1, -1), (255, 3), (1 / 257, 1e6)])
def test_one_stray_colour_value_changes_no_other(opened, as_text, cloud, header, unit, stray):
    colors = (cloud.colors / unit).round(6)
    colors[7, 0] = stray
    scan = opened("a.txt", header + as_text(cloud.xyz, colors))
    expected = cloud.colors.copy()
    expected[7, 0] = 255 * (stray > 0)
    assert_array_equal(scan.colors, expected)


@pytest.mark.parametrize("separator", [" ", ","])
def test_an_index_that_the_header_does_not_name(opened, as_text, cloud, separator):
    rows = as_text(np.arange(60), cloud.xyz, separator=separator)
    assert_array_equal(opened("a.txt", separator.join("XYZ") + "\n" + rows).xyz, cloud.xyz)


def test_a_full_stop_or_wide_letters_make_no_class_of_their_own(opened):
    words = ["wall.", "wall", "\uff57all", "wall\0", "floor"]
    scan = opened("a.csv", "x,y,z,label\n" + "".join(f"1,2,3,{word}\n" for word in words))
    assert scan.labels.tolist() == [2, 2, 2, 2, 1]


def test_packed_colour(opened, as_text, cloud):
    rows = as_text(cloud.xyz, cloud.colors @ [65536, 256, 1])
    assert_array_equal(opened("a.txt", "X Y Z rgb\n" + rows).colors, cloud.colors)


def test_pts_with_colour_before_a_field_and_a_class_before_colour(opened, as_text, cloud):
    natural = cloud.colors[:, :1] // 2 + cloud.colors // 20
    other = np.random.default_rng(1).integers(0, 256, 60)
    assert_array_equal(opened("a.pts", as_text(cloud.xyz, natural, other)).colors, natural)
    scan = opened("a.txt", as_text(cloud.xyz, cloud.labels, natural), class_list="s3dis")
    assert_array_equal(scan.labels, cloud.labels)


def test_colmap_points_as_text_and_binary(opened, refusal):
    head = "# 3D point list\n#   POINT3D_ID, X, Y, Z, R, G, B, ERROR\n# Number of points: 2\n"
    rows = ["7 1 2 3.5 9 8 7 0.5 1 2\n", "9 4 5 6 1 2 3 0.25 1 2 3 4\n"]
    binary = struct.pack("<2Q3d3BdQ2i", 2, 7, 1, 2, 3.5, 9, 8, 7, 0.5, 1, 1, 2)
    binary += struct.pack("<Q3d3BdQ4i", 9, 4, 5, 6, 1, 2, 3, 0.25, 2, 1, 2, 3, 4)
    for scan in (opened("a.txt", head + "".join(rows)), opened("points3D.bin", binary)):
        assert scan.xyz.tolist() == [[1, 2, 3.5], [4, 5, 6]]
        assert scan.colors.tolist() == [[9, 8, 7], [1, 2, 3]]
    assert "cut off" in refusal("a.txt", head + rows[0])
    assert "cut off" in refusal("points3D.bin", binary[:-1])


def test_ptx_stations_are_posed_and_their_misses_left_out(opened, refusal):
    head = "2\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n{} 20 0 1\n"
    text = head.format(10) + "1 2 3 0.5 9 8 7\n0 0 0 0.5 0 0 0\n"
    text += head.format(50) + "1 2 3 0.5\n2 2 3 0.5\n"
    scan = opened("a.ptx", text)
    assert scan.xyz.tolist() == [[8, 21, 3], [48, 21, 3], [48, 22, 3]]
    assert scan.colors.tolist() == [[9, 8, 7]] * 3
    assert scan.fields["scan"].tolist() == [1, 2, 2]
    assert "cut off" in refusal("a.ptx", text[:-10])
