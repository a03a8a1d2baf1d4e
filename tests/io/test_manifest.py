import csv

import numpy as np
from numpy.testing import assert_allclose

from danet.errors import ScanError
from danet.io import read_scan


def test_public_samples_give_their_count_colour_and_bounds(data, subtests):
    rows = list(csv.DictReader((data / "formats/manifest.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        with subtests.test(row["file"]):
            try:
                scan = read_scan(data / "formats" / row["file"])
            except ScanError:
                if row["may_refuse"] == "1":
                    continue
                raise
            assert len(scan) == int(row["points"])
            assert (scan.colors is not None) == (row["has_colour"] == "1")
            bounds = [[float(row[f"{end}_{axis}"]) for axis in "xyz"] for end in ("min", "max")]
            assert_allclose(scan.bounds, bounds, rtol=0, atol=1e-6)


def test_a_published_room_has_its_labels(data):
    scan = read_scan(data / "s3dis/Area_1/office_3")
    floor = (data / "s3dis/Area_1/office_3/Annotations/floor_1.txt").read_text().splitlines()
    assert len(scan) == 844_607
    assert np.count_nonzero(scan.labels == 1) == len(floor)


def test_files_with_the_traits_of_bug_reports(data, subtests):
    rows = list(csv.DictReader((data / "cases/expected.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        with subtests.test(row["file"]):
            scan = read_scan(data / "cases" / row["file"])
            low, high, color = (np.array(row[key].split()) for key in ("min", "max", "mean_rgb"))
            assert len(scan) == int(row["points"])
            assert_allclose(scan.bounds, np.array([low, high], float), rtol=0, atol=3e-3)
            if color[0] != "none":
                assert_allclose(scan.colors.mean(axis=0), color.astype(float), atol=1)
            labels = "none"
            if scan.labels is not None:
                counts = zip(scan.classes.names, np.bincount(scan.labels), strict=False)
                labels = " ".join(f"{name}={count}" for name, count in counts if count)
            assert labels == row["labels"]
