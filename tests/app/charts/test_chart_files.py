import subprocess
import sys
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from app.charts.against_density import AccuracyDensity, DensityAttention
from app.charts.bars import ClassIoU, ClassShares
from app.charts.binning import Bins
from app.charts.catalogue import CHARTS, make_chart
from app.charts.chart import PAPER
from app.charts.histogram import Histogram
from app.charts.matrix import ClassMatrix
from app.state.look import Hiding
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES, ClassList
from danet.data.fields import Field
from danet.errors import DanetError
from danet.io import write_scan
from tests.analysis.samples import result_of, room

SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".csv": b"\xef\xbb\xbf"}


@pytest.mark.parametrize("key", CHARTS)
def test_every_chart_saves_without_a_window(segmented, renamed, tmp_path, key):
    segmented.set_pane(checkpoint=renamed)
    chart = make_chart(key, segmented.state)
    for suffix, signature in SIGNATURES.items():
        path = tmp_path / f"chart{suffix}"
        chart.save(path, segmented.state.room.positions[:, 2] < 1, dpi=72)
        assert path.read_bytes().startswith(signature)
    chart.save(tmp_path / "chart.csv")  # its own numbers are not taken for a scan's


@pytest.mark.parametrize("name", ["scan.csv", "scan.png"])
def test_a_chart_never_replaces_a_scan(tmp_path, name):
    write_scan(room(), scan := tmp_path / name.replace("png", "ply"))
    before = (path := scan.rename(tmp_path / name)).read_bytes()
    with pytest.raises(DanetError, match="this is a scan"):
        Histogram(Field("x", np.arange(4.0))).save(path)
    assert path.read_bytes() == before


def test_the_names_of_27_classes_stay_apart_and_inside_the_figure():
    field = Field("c", np.arange(27, dtype=np.int16), classes=INDOOR_CLASSES)
    for chart in (ClassIoU(field, field, "", ""), ClassMatrix(field, field, "a", "b")):
        with PAPER.applied():
            figure = Figure((3.55, 5.1))  # the dock's, in a window of 1280 x 720
            texts = chart.draw(figure, PAPER).texts
            boxes = [text.get_window_extent() for text in texts]
        assert {text.get_text() for text in texts} >= set(INDOOR_CLASSES.names)
        assert min(text.get_size() for text in texts) > 6.5
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
        cores = [box.padded(-1) for box in boxes]
        assert not any(a.overlaps(b) for a, b in combinations(cores, 2))


def test_curves_hold_the_checkpoint_s_own_numbers(segmented, results, plain):
    segmented.update(stage=2, channel=3)
    ranks, values = make_chart("local-attention", segmented.state).lines["s3dis"]
    np.testing.assert_array_equal(values, results["s3dis"].local_attention(2, 3))
    assert ranks[0] == 1
    segmented.set_pane(checkpoint=plain)
    rows = make_chart("training-loss", segmented.state).table().rows
    assert rows == [("plain", 1, 2), ("plain", 2, 1), ("plain", 4, 0.5)]


def test_charts_count_a_finer_class_as_the_one_that_it_falls_under():
    fine, coarse = (
        Field("", result_of(names, classes).prediction, classes=classes)
        for names, classes in (
            (["cabinet", "bed", "picture", "wall"], INDOOR_CLASSES),
            (["bookcase", "clutter", "wall", "wall"], S3DIS_CLASSES),
        )
    )
    iou = {row[0]: row[2] for row in ClassIoU(coarse, fine, "truth", "").table().rows}
    assert iou == {"wall": 0.5, "bookcase": 1, "clutter": 0.5}
    assert ClassMatrix(coarse, fine, "truth", "").counts.trace() == 3
    assert ClassMatrix(fine, coarse, "truth", "").counts.trace() == 1, "truth is never widened"
    for pair in ((fine, coarse), (coarse, fine)):
        assert ClassMatrix(*pair, "", "", of_truth=False).counts.trace() == 3


def test_an_unknown_format_is_refused_and_leaves_no_file(segmented, tmp_path):
    with pytest.raises(DanetError, match=r"\.png, \.svg, \.pdf or \.csv"):
        make_chart("shares", segmented.state).save(tmp_path / "out" / "chart.docx")
    with pytest.raises(DanetError, match="cannot be written"):
        make_chart("shares", segmented.state).save(tmp_path / "out" / "chart.png")
    assert not (tmp_path / "out").exists()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values",
    [
        [5.0],
        [0, 0, 0],
        [np.nan, np.nan],
        [np.inf, 1, -np.inf, np.nan, 2.5],
        [-3.5, -1],
        [1e30, 1e30],
        [1.7e9 + 0.25, 1.7e9 + 0.75],
        np.arange(256, dtype=np.uint8),
        [1e-9, 3e-9],
        [True, False],
    ],
)
@pytest.mark.parametrize("log", [False, True])
def test_a_histogram_counts_whatever_a_file_holds(tmp_path, values, log):
    values = np.array(values)
    chart = Histogram(Field("$x^", values), log=log)
    assert chart.counts.sum() == np.count_nonzero(~np.isnan(values))
    assert chart.describe((range(1), range(1)))
    chart.save(tmp_path / "chart.png", dpi=30)


@pytest.mark.filterwarnings("error")
def test_charts_of_no_points_are_empty(tmp_path):
    unlabelled = Field("c", np.full(4, -1, np.int16), classes=ClassList(("a",), ("#123456",)))
    numbers, hiding = Field("x", np.arange(4.0)), Hiding(frozenset({"unlabelled"}), (unlabelled,))
    for chart in (
        ClassShares(unlabelled),
        Histogram(numbers, unlabelled, hiding=hiding),
        DensityAttention(numbers, numbers, "", hiding=hiding),
        AccuracyDensity(numbers, unlabelled, ""),
    ):
        assert chart.counts.sum() == 0
        for name in ("chart.png", "chart.csv"):
            chart.save(tmp_path / name, np.ones(4, bool), dpi=30)


def test_the_histogram_equals_numpy_s():
    values = np.random.default_rng(0).lognormal(size=5000)
    for log in (False, True):
        chart = Histogram(Field("x", values), log=log)
        edges = np.r_[-np.inf, chart.bins.edges[1:-1], np.inf]
        np.testing.assert_array_equal(chart.counts[0], np.histogram(values, edges)[0])


def test_whole_numbers_fill_their_bins_evenly():
    field = Field("intensity", np.arange(250))
    assert len(set(np.bincount(Bins.over(field, 48).index(field.values))[:-1])) == 1


@pytest.mark.parametrize("count", [3, 300])
def test_class_names_stay_text_whatever_the_user_s_settings(tmp_path, count):
    names = (r"$\broken{$", "_x", "long " * 50, *map(str, range(count - 3)))
    field = Field(
        "c", np.arange(count, dtype=np.int16), classes=ClassList(names, ("#123456",) * count)
    )
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "none"}):
        for chart in (ClassShares(field), ClassMatrix(field, field, "a", "b")):
            chart.save(tmp_path / "chart.svg")
            assert (r"$\broken{$" in (tmp_path / "chart.svg").read_text("utf-8")) == (count == 3)


def test_the_panels_load_neither_matplotlib_nor_torch():
    panels = "checkpoints, comparison, density_test, rooms"
    code = f"import sys, app.panels.charts; from app.panels import {panels}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "torch"} & set(loaded.stdout.split())
