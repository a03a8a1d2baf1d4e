import struct

import laspy
import numpy as np
import pyproj
import pytest
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr
from numpy.testing import assert_allclose, assert_array_equal

from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import ScanError
from danet.io import first_reading, read_scan, write_scan

FOOT = 1200 / 3937
WKT = 'PROJCS["ETRS89 / UTM zone 32N",AUTHORITY["EPSG","25832"]]'


@pytest.fixture
def survey(cloud):
    header = laspy.LasHeader(version="1.4", point_format=7)
    header.scales, header.offsets = np.full(3, 0.00025), np.array([665_000.0, 5_648_000, 0])
    header.vlrs.append(WktCoordinateSystemVlr(WKT))
    header.add_extra_dim(laspy.ExtraBytesParams("Range", "f4"))
    las = laspy.LasData(header)
    las.x, las.y, las.z = (cloud.xyz + header.offsets).T
    las.red, las.green, las.blue = cloud.colors.T.astype("u2") * 256 + 3
    las.classification, las.gps_time = cloud.labels, 1e9 + np.arange(60) / 1000
    las.Range, las.return_number = np.arange(60) / 7, np.full(60, 2)
    return las


def saved(las, path):
    las.write(path)
    return read_scan(path)


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_colours_of_8_or_16_bits_or_none(tmp_path, survey, cloud, name):
    assert_array_equal(saved(survey, tmp_path / name).colors, cloud.colors)
    survey.red, survey.green, survey.blue = cloud.colors.T
    assert_array_equal(saved(survey, tmp_path / name).colors, cloud.colors)
    survey.red = survey.green = survey.blue = np.zeros(60, "u2")
    assert saved(survey, tmp_path / name).colors is None


def test_classification_codes_are_a_field_and_not_our_labels(tmp_path, survey, cloud):
    scan = saved(survey, tmp_path / "a.las")
    assert scan.labels is None
    assert_array_equal(scan.fields["classification"], cloud.labels)


@pytest.mark.parametrize("name", ["b.las", "b.laz"])
def test_an_export_keeps_every_stored_value_and_the_coordinate_system(
    tmp_path, survey, cloud, name
):
    scan, chosen = saved(survey, tmp_path / "a.las"), cloud.labels > 3
    write_scan(scan, tmp_path / name, [Field("prediction", cloud.labels)], chosen=chosen)
    theirs = laspy.read(tmp_path / name)
    for dimension in survey.point_format.dimension_names:
        assert_array_equal(theirs[dimension], np.asarray(survey[dimension])[chosen])
    assert_array_equal(theirs.xyz, survey.xyz[chosen])
    assert_array_equal(theirs.header.mins, survey.xyz[chosen].min(axis=0))
    assert_array_equal(theirs.prediction, cloud.labels[chosen])
    assert theirs.vlrs.get("WktCoordinateSystemVlr")[0].string == WKT


@pytest.mark.parametrize("crs", ["EPSG:25832", "EPSG:4647", "EPSG:6318", "EPSG:25832+5783"])
def test_the_coordinate_system_survives_a_trip_through_ply(tmp_path, survey, crs):
    write_scan(Scan.from_points(survey.xyz, crs=crs), tmp_path / "a.ply")
    write_scan(read_scan(tmp_path / "a.ply"), tmp_path / "a.las")
    theirs = laspy.read(tmp_path / "a.las")
    assert theirs.header.global_encoding.wkt
    assert theirs.header.parse_crs().equals(crs, ignore_axis_order=True)
    assert_allclose(theirs.xyz, survey.xyz, rtol=0, atol=1e-8)


def with_keys(path, xyz, keys, scale=1e-4):
    header = laspy.LasHeader(point_format=1, version="1.2")
    header.offsets, header.scales = xyz[0].round(), np.array([scale, scale, 1e-4])
    las = laspy.LasData(header)
    las.xyz = xyz
    las.vlrs.append(record := GeoKeyDirectoryVlr())
    record.geo_keys = [GeoKeyEntryStruct(key, 0, 1, value) for key, value in keys.items()]
    record.geo_keys_header.number_of_keys = len(keys)
    return saved(las, path)


@pytest.mark.parametrize("suffix", [".las", ".ply"])
@pytest.mark.parametrize(
    ("keys", "across", "up"),
    [
        ({3072: 26910}, 1, 1),
        ({3072: 2263}, FOOT, FOOT),
        ({3072: 26910, 4096: 6360}, 1, FOOT),
        ({3072: 26910, 4096: 5703, 4099: 9003}, 1, FOOT),
        ({3072: 2263, 4096: 5103, 4099: 9001}, FOOT, 1),
        ({3072: 26910, 3076: 9003}, FOOT, FOOT),
        ({3072: 26910, 3076: 9096}, 0.9144, 0.9144),
        ({1024: 1, 2048: 4269, 3072: 32767, 3076: 9001, 4099: 9003}, 1, FOOT),
    ],
)
def test_stated_units_hold_on_every_axis_and_exports_keep_them(
    tmp_path, cloud, keys, across, up, suffix
):
    xyz = (cloud.xyz + np.array([5e5, 4e6, 100])) / [across, across, up]
    write_scan(first := with_keys(tmp_path / "a.las", xyz, keys), tmp_path / f"b{suffix}")
    write_scan(second := read_scan(tmp_path / f"b{suffix}"), tmp_path / "c.laz")
    for scan in (first, second, read_scan(tmp_path / "c.laz")):
        metres = (scan.positions - scan.positions[0]) * scan.metres_per_unit
        assert_allclose(metres, cloud.xyz - cloud.xyz[0], atol=1e-3)
        assert_allclose(scan.xyz, xyz, rtol=0, atol=1e-4)


def test_degrees_become_metres_and_a_false_claim_of_them_is_ignored(tmp_path, cloud):
    local = pyproj.Proj(proj="aeqd", lon_0=8.5, lat_0=47.3, ellps="WGS84")
    xyz = np.column_stack([*local(*cloud.xyz.T[:2], inverse=True), cloud.xyz[:, 2]])
    scan = with_keys(tmp_path / "a.las", xyz, {2048: 4326}, scale=1e-9)
    assert_allclose(scan.positions - scan.positions[0], cloud.xyz - cloud.xyz[0], atol=1e-3)
    assert_allclose(scan.bounds, [xyz.min(axis=0), xyz.max(axis=0)], rtol=0, atol=1e-9)
    scan = with_keys(tmp_path / "a.las", cloud.xyz, {2048: 4326})
    assert_allclose(scan.positions, cloud.xyz, atol=1e-4)
    assert "ignored" in scan.notes[0]


def test_withheld_points_are_left_out(tmp_path, survey):
    survey.withheld = withheld = np.arange(60) % 4 == 0
    scan = saved(survey, tmp_path / "a.las")
    assert_array_equal(scan.xyz, survey.xyz[~withheld])
    assert "15 of 60" in scan.notes[0]
    assert_array_equal(first_reading(tmp_path / "a.las")[2], ~withheld)
    survey.withheld = np.ones(60, bool)
    with pytest.raises(ScanError, match="withheld"):
        saved(survey, tmp_path / "a.las")


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_new_files_state_true_ranges_and_count_returns_from_one(tmp_path, cloud, name):
    heat = np.append(np.linspace(3, -2, 59), np.nan)
    write_scan(cloud, tmp_path / name, [Field("heat", heat)])
    theirs = laspy.read(tmp_path / name)
    stated = theirs.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs
    assert [(each.min[0], each.max[0]) for each in stated] == [(0, 12), (-2, 3)]
    assert set(theirs.return_number) == set(theirs.number_of_returns) == {1}
    assert theirs.header.number_of_points_by_return[0] == 60
    assert list(read_scan(tmp_path / name).fields) == ["heat"]


@pytest.mark.parametrize("name", ["b.las", "b.laz"])
def test_the_sources_extra_bytes_keep_name_scale_and_no_data(tmp_path, survey, name):
    scaled = {"scales": np.array([0.01]), "offsets": np.array([5.0]), "no_data": [-999]}
    survey.add_extra_dim(laspy.ExtraBytesParams("Pulse width", "i2", "In ns", **scaled))
    survey.add_extra_dim(laspy.ExtraBytesParams("confidence", "u1"))
    survey.add_extra_dim(laspy.ExtraBytesParams("beam", "3f4"))
    survey.points.array["Pulse width"] = stored = np.append(np.arange(59), -999)
    survey.confidence, survey.beam = np.arange(60), np.ones((60, 3))
    scan = saved(survey, tmp_path / "a.las")
    assert_allclose(scan.fields["Pulse width"], np.append(5 + np.arange(59) / 100, np.nan))
    write_scan(scan, tmp_path / name, [Field("confidence", np.full(60, 0.5))])
    theirs = laspy.read(tmp_path / name)
    width = theirs.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs[1]
    assert (width.name, width.description, width.no_data[0]) == (b"Pulse width", b"In ns", -999)
    assert (width.scale, width.offset, width.min[0], width.max[0]) == ([0.01], [5], 5, 5.58)
    assert_array_equal(theirs.points.array["Pulse width"], stored)
    assert_array_equal(theirs.input_confidence, survey.confidence)
    assert_array_equal(theirs.beam, survey.beam)


def test_values_that_a_standard_dimension_cannot_hold_are_kept_beside_it(tmp_path, cloud):
    fields = {"intensity": np.linspace(-1, 1, 60), "classification": np.arange(60) * 9}
    write_scan(Scan.from_points(cloud.xyz, fields=fields), tmp_path / "a.las")
    for name, values in fields.items():
        assert_array_equal(read_scan(tmp_path / "a.las").fields[name], values)


def test_a_version_1_0_file_with_latin_1_names_can_be_saved_again(tmp_path, opened):
    las = laspy.create(point_format=1, file_version="1.1")
    las.x = las.y = las.z = np.arange(3)
    las.write(tmp_path / "a.las")
    content = bytearray((tmp_path / "a.las").read_bytes())
    content[25:29] = b"\0Gr\xf6"
    write_scan(opened("a.las", content), tmp_path / "b.las")
    assert_array_equal(laspy.read(tmp_path / "b.las").xyz, las.xyz)


def test_the_oldest_laz_gets_a_message(tmp_path, survey, refusal):
    survey.write(tmp_path / "a.laz")
    content = bytearray((tmp_path / "a.laz").read_bytes())
    content[content.index(b"laszip encoded") + 52] = 1
    assert "convert it" in refusal("old.laz", content)


def test_a_panic_in_the_decompressor_becomes_a_message(tmp_path, survey, monkeypatch):
    def panic(*_):
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr(laspy.LasReader, "read_points", panic)
    with pytest.raises(ScanError, match="damaged"):
        saved(survey, tmp_path / "a.laz")


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
@pytest.mark.parametrize("at", [100, 243, 247], ids=["records", "extended records", "points"])
def test_a_header_that_claims_too_much(tmp_path, survey, refusal, name, at):
    survey.write(tmp_path / name)
    content = bytearray((tmp_path / name).read_bytes())
    struct.pack_into("<I", content, at, 400_000_000)
    assert "cut off" in refusal(name, content)
