import os
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from danet.data.classes import S3DIS_CLASSES, ClassList
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.io import FORMATS, read_scan, write_scan

WRITABLE = [format.suffixes[0] for format in FORMATS if format.writable]


@st.composite
def scans(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    count = draw(st.sampled_from([1, 2, 20, 300]))
    extent = draw(st.sampled_from([(0, 0, 0), (5, 5, 0), (5, 5, 3), (9000, 9000, 3000)]))
    xyz = rng.random((count, 3)) * extent + draw(st.sampled_from([0, -25, (665e3, 5648e3, 200)]))
    xyz[0, 0] += draw(st.sampled_from([0, 1000]))
    xyz = draw(st.sampled_from([xyz, xyz.round(3), xyz.astype(np.float32)]))
    names = draw(st.lists(st.text(min_size=1), min_size=1, max_size=4, unique=True))
    classes = draw(
        st.sampled_from([S3DIS_CLASSES, ClassList(tuple(names), ("#123456",) * len(names))])
    )
    fields = {
        "time": 1e9 + rng.random(count),
        "höhe_点": rng.integers(-999, 999, count).astype(draw(st.sampled_from(["i2", "i8", "f4"]))),
        "intensity": rng.integers(1, 65536, count).astype("u2"),
    }
    return Scan.from_points(
        xyz,
        rng.integers(2, 256, (count, 3)) if draw(st.booleans()) else None,
        (np.arange(count) % (len(classes) + 1) - 1) if draw(st.booleans()) else None,
        classes=classes,
        fields={name: values for name, values in fields.items() if draw(st.booleans())},
    )


@pytest.mark.parametrize("suffix", WRITABLE)
@given(scan=scans())
def test_what_is_saved_reads_back(tmp_path_factory, suffix, scan):
    path = tmp_path_factory.getbasetemp() / f"trip{suffix}"
    write_scan(scan, path)
    back = read_scan(path, class_list="s3dis" if suffix in (".npy", ".csv") else None)
    if suffix in (".las", ".laz"):  # 32-bit integers across the extent, or the float32's own grid
        step = max(np.ptp(scan.bounds, axis=0).max(), 2) / 4e8
        assert_allclose(
            back.xyz, scan.xyz, rtol=0, atol=step + np.spacing(abs(scan.positions)).max()
        )
    elif suffix == ".csv" and scan.precise is None and not scan.origin.any():
        assert_array_equal(back.xyz.astype(np.float32), scan.positions)
    else:
        assert_array_equal(back.xyz, scan.xyz)
    assert_array_equal(back.colors, scan.colors)
    for name, values in scan.fields.items():
        assert_array_equal(back.fields[name], values)
    if scan.labels is None or scan.classes == S3DIS_CLASSES or suffix not in (".npy", ".csv"):
        assert_array_equal(back.labels, scan.labels)
        assert scan.labels is None or back.classes == scan.classes
    else:
        assert back.labels is None
        assert_array_equal(back.fields["custom_label"], scan.labels)


@pytest.mark.parametrize("suffix", WRITABLE)
def test_a_selection_with_awkwardly_named_fields(tmp_path, cloud, suffix):
    names = ["=SUM(A1)", "X", "red", "label", "two\nlines", "long" * 20, "long" * 21]
    fields = [Field(name, np.arange(60) + i) for i, name in enumerate(names)]
    write_scan(cloud, tmp_path / f"a{suffix}", fields, chosen=np.array([5, 2]))
    back = read_scan(tmp_path / f"a{suffix}", class_list="s3dis")
    assert_allclose(back.xyz, cloud.xyz[[5, 2]], rtol=0, atol=1e-9)
    assert_array_equal(back.colors, cloud.colors[[5, 2]])
    assert_array_equal(back.labels, cloud.labels[[5, 2]])
    assert [values.tolist() for values in back.fields.values()] == [
        [5 + i, 2 + i] for i in range(7)
    ]
    assert all(name.isidentifier() for name in back.fields)


def test_nothing_to_save_or_no_such_format(tmp_path, cloud):
    with pytest.raises(DanetError, match="no points"):
        write_scan(cloud, tmp_path / "a.ply", chosen=np.zeros(60, bool))
    with pytest.raises(DanetError, match=r"save as \.ply"):
        write_scan(cloud, tmp_path / "a.e57")
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(not shutil.which("CloudCompare"), reason="CloudCompare is not installed")
@pytest.mark.parametrize("colored", [True, False])
def test_cloudcompare_keeps_our_fields_and_we_open_what_it_saves(tmp_path, cloud, colored):
    scan = Scan.from_points(cloud.xyz, cloud.colors if colored else None, cloud.labels)
    fields = [Field("prediction", cloud.labels[::-1], classes=cloud.classes)]
    fields += [
        Field(name, np.arange(60, dtype="f4") / 7)
        for name in ("confidence", "density", "attention", "intensity")
    ]
    write_scan(scan, tmp_path / "ours.ply", fields)
    command = (
        "CloudCompare -SILENT -AUTO_SAVE OFF -O ours.ply -C_EXPORT_FMT PLY -SAVE_CLOUDS FILE cc.ply"
    )
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
    subprocess.run(command.split(), cwd=tmp_path, env=environment, check=True, timeout=60)
    back = read_scan(tmp_path / "cc.ply", class_list="s3dis")
    assert_allclose(back.xyz, scan.xyz, atol=1e-6)
    assert_array_equal(back.colors, scan.colors)
    assert_array_equal(back.labels, scan.labels)
    for field in fields:
        assert_array_equal(back.fields[field.name], field.values)


@pytest.mark.parametrize("suffix", [".ply", ".laz", ".csv"])
def test_a_result_keeps_the_scans_own_fields_and_replaces_an_earlier_one(tmp_path, cloud, suffix):
    def saved(scan, names, value):
        path = tmp_path / f"{value}{suffix}"
        write_scan(scan, path, [Field(name, np.full(60, value)) for name in names])
        again = read_scan(path)
        return again, {name: values[0] for name, values in again.fields.items()}

    result, own = ["prediction", "confidence", "density"], {"input_Confidence": 9}
    scan = Scan.from_points(cloud.xyz, fields={"Confidence": np.full(60, 9)})
    scan, first = saved(scan, [*result, "attention"], 1)
    assert first == own | dict.fromkeys([*result, "attention"], 1)
    assert saved(scan, result, 2)[1] == own | dict.fromkeys(result, 2)


def test_a_field_of_another_scan_is_refused_also_for_chosen_points(tmp_path, cloud):
    with pytest.raises(DanetError, match="one number a point"):
        write_scan(cloud, tmp_path / "a.ply", [Field("heat", np.zeros(99))], chosen=np.arange(5))


def test_a_class_list_that_could_not_be_read_back_cannot_be_made():
    with pytest.raises(ValueError, match="#rrggbb"):
        ClassList(("pipe",), ("red",))
