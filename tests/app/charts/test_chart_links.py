import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

import danet
from app.charts.catalogue import CHARTS
from app.panels.charts import ChartPanel
from app.state.theme import DARK
from tests.analysis.samples import iou_by_name, named, room
from tests.app.charts import mouse

TRUTH = named(room().labels, room().classes)
POINT_CHARTS = list(CHARTS)[: list(CHARTS).index("local-attention")]


@pytest.fixture
def predicted(results):
    return named(results["s3dis"].prediction, results["s3dis"].classes)


@pytest.fixture
def chart(segmented, show, settle):
    """Call it with a chart's key to get the view that shows it."""

    def chart(key, **changes):
        segmented.update(chart=key, **changes)
        view = show(ChartPanel).view
        settle()
        return view

    return chart


def selected(studio):
    return studio.state.selection.mask


def bar(view, name):
    return mouse.anchor(view, name) + QPoint(20, 0)


def assert_is_range(mask, values, low, high, slack):
    """The mask is all the points of one range, which reaches past both ends by a bin at most."""
    least, most = values[mask].min(), values[mask].max()
    np.testing.assert_array_equal(mask, (values >= least) & (values <= most))
    assert mask[(values > low + slack / 4) & (values < high - slack / 4)].all()
    assert low - slack <= least
    assert most <= high + slack


def test_a_bar_selects_its_class_and_shift_adds_and_a_second_click_lets_go(
    chart, studio, predicted
):
    view = chart("shares")
    assert f"{100 * np.mean(predicted == 'wall'):.1f}" in [t.get_text() for t in mouse.texts(view)]
    mouse.click(view.canvas, bar(view, "floor"))
    np.testing.assert_array_equal(selected(studio), predicted == "floor")
    mouse.click(view.canvas, mouse.anchor(view, "wall") - QPoint(8, 0), mouse.SHIFT)
    np.testing.assert_array_equal(selected(studio), np.isin(predicted, ["floor", "wall"]))
    mouse.click(view.canvas, QPoint(100, 3))
    assert studio.state.selection is None
    mouse.click(view.canvas, bar(view, "floor"))
    mouse.click(view.canvas, bar(view, "floor"))
    assert studio.state.selection is None


def test_an_iou_bar_shows_its_score_and_selects_the_true_points(chart, studio, predicted):
    view = chart("iou")
    rows = {}
    for text in mouse.texts(view):
        if text.axes and text.get_text():
            rows.setdefault(text.get_position()[1], []).append(text.get_text())
    shown = dict(row for place, row in rows.items() if place % 1 == 0.5 and len(row) == 2)
    assert shown == {n: f"{100 * iou:.1f}" for n, iou in iou_by_name(TRUTH, predicted).items()}
    mouse.click(view.canvas, bar(view, "table"))
    np.testing.assert_array_equal(selected(studio), TRUTH == "table")


def test_a_matrix_cell_selects_its_confusion(chart, studio, results, renamed):
    studio.set_pane(checkpoint=renamed)
    view = chart("confusion")
    predicted = named(results[renamed].prediction, results[renamed].classes)
    mistakes = Counter(zip(TRUTH, predicted, strict=True))
    true, taken = max((p for p in mistakes if p[0] not in ("", p[1])), key=mistakes.get)
    labels = {text.get_text().lower(): text.get_text() for text in mouse.texts(view)}
    x = mouse.anchor(view, labels[taken], turned=True).x()
    point = QPoint(x, mouse.anchor(view, labels[true]).y())

    QTest.mousePress(view.canvas, mouse.LEFT, mouse.PLAIN, point)
    assert view.hint.text().startswith(f"{mistakes[true, taken]:,} points")
    QTest.mouseRelease(view.canvas, mouse.LEFT, mouse.PLAIN, point)
    np.testing.assert_array_equal(selected(studio), (true == TRUTH) & (predicted == taken))


@pytest.mark.parametrize("backwards", [False, True])
def test_dragging_over_the_histogram_selects_that_range(chart, studio, backwards):
    view = chart("histogram", chart_field="height")
    ends = [mouse.in_plot(view, x, 0.5) for x in (0.2, 0.6)]
    mouse.drag(view.canvas, *ends[:: -1 if backwards else 1])
    low, high = (mouse.value_at(view, end) for end in ends)
    assert_is_range(selected(studio), studio.state.room.positions[:, 2], low, high, 2.7 / 48 * 1.2)


def test_a_drag_shows_before_the_button_is_released(chart, studio, qtbot):
    view = chart("histogram", chart_field="height")
    QTest.mousePress(view.canvas, mouse.LEFT, mouse.PLAIN, mouse.in_plot(view, 0.5, 0.5))
    QTest.mouseMove(view.canvas, beyond := mouse.in_plot(view, 1.5, 0.5))
    qtbot.waitUntil(lambda: studio.state.selection is not None)
    QTest.mouseRelease(view.canvas, mouse.LEFT, mouse.PLAIN, beyond)
    assert selected(studio)[studio.state.room.positions[:, 2] > 1.4].all()


def test_the_histogram_follows_the_pane_and_leaves_out_hidden_classes(chart, studio, predicted):
    view = chart("histogram", hidden_classes=frozenset({"wall"}))
    studio.set_pane(field="confidence")
    assert "Confidence" in [text.get_text() for text in mouse.texts(view)]
    mouse.drag(view.canvas, mouse.in_plot(view, -0.05, 0.5), mouse.in_plot(view, 1.02, 0.5))
    np.testing.assert_array_equal(selected(studio), predicted != "wall")


def test_a_box_selects_by_density_and_attention(chart, studio, results):
    view = chart("density-attention")
    corners = mouse.in_plot(view, 0.3, 0.2), mouse.in_plot(view, 0.7, 0.8)
    mouse.drag(view.canvas, *corners)
    density = danet.density(studio.state.room.positions, studio.state.bandwidth)
    surely, at_most = True, True
    for axis, values in (("x", density), ("y", results["s3dis"].attention(1))):
        low, high = (mouse.value_at(view, corner, axis) for corner in corners)
        slack = np.ptp(values) / 25
        surely &= (values > low + slack / 4) & (values < high - slack / 4)
        at_most &= (values > low - slack) & (values < high + slack)
    assert surely.any()
    assert selected(studio)[surely].all()
    assert at_most[selected(studio)].all()


def test_accuracy_against_log_density_selects_and_scores_a_range(chart, studio, predicted):
    view = chart("density-accuracy", log_density=True)
    ends = [mouse.in_plot(view, x, 0.5) for x in (0.4, 0.7)]
    QTest.mousePress(view.canvas, mouse.LEFT, mouse.PLAIN, ends[0])
    QTest.mouseMove(view.canvas, ends[1])
    hint = view.hint.text()
    QTest.mouseRelease(view.canvas, mouse.LEFT, mouse.PLAIN, ends[1])

    mask, labelled = selected(studio), TRUTH != ""
    density = np.log(danet.density(studio.state.room.scan.positions, studio.state.bandwidth))
    low, high = (np.log(mouse.value_at(view, end, log=True)) for end in ends)
    assert_is_range(mask[labelled], density[labelled], low, high, np.ptp(density) / 20)
    assert hint.startswith(f"{100 * np.mean((predicted == TRUTH)[mask]):.1f}% right")


def test_the_accuracy_chart_names_the_curve_of_a_selection(chart, studio):
    view = chart("density-accuracy")

    def inked():
        canvas = mouse.drawn(view)
        corner = np.asarray(canvas.buffer_rgba())[:20, -50:].astype(int)
        return np.count_nonzero(corner[..., 2] > corner[..., 0] + 80)  # the accent is blue

    assert inked() == 0
    studio.select(TRUTH == "wall")
    assert inked() > 30


@pytest.mark.parametrize("key", POINT_CHARTS)
def test_a_selection_from_elsewhere_shows_in_every_chart(chart, studio, key):
    view = chart(key)
    before = mouse.drawn(view).grab().toImage()
    mask = (studio.state.room.positions[:, 2] < 1) & (TRUTH != "")
    studio.select(mask, "a lasso")
    assert mouse.drawn(view).grab().toImage() != before
    assert view.chart.counts_of(mask).sum() == mask.sum()
    studio.select(None)
    assert mouse.drawn(view).grab().toImage() == before


def test_the_chart_takes_the_theme_and_the_class_colours(chart, studio):
    view = chart("shares")
    assert mouse.pixels_in(mouse.drawn(view).grab().toImage(), DARK.panel) == 0
    studio.update(theme=DARK)
    assert mouse.pixels_in(mouse.drawn(view).grab().toImage(), DARK.panel) > 50_000
    wall = studio.state.result.classes.colors[2]
    assert mouse.pixels_in(view.canvas.grab().toImage(), wall) > 500


def test_each_chart_is_drawn_or_says_what_it_lacks(segmented, show, settle, plain):
    panel = show(ChartPanel)
    segmented.reopen(replace(room(), labels=None))
    segmented.set_pane(checkpoint=plain)
    lacks = {}
    for key, kind in CHARTS.items():
        mouse.choose(panel.chooser, kind.title)
        settle()
        if panel.view.message.isVisible():
            lacks[key] = panel.view.message.text()
        else:
            assert mouse.drawn(panel.view).axes
    no_iam, no_truth = "plain has no IAM, so it has no attention.", "This scan has no true labels."
    assert lacks == {
        **dict.fromkeys(("density-attention", "local-attention"), no_iam),
        **dict.fromkeys(("density-accuracy", "iou", "confusion"), no_truth),
    }


def test_export_writes_the_numbers_with_the_selection(
    chart, studio, predicted, answer_dialog, tmp_path
):
    panel = chart("shares").parent()
    studio.select(low := studio.state.room.positions[:, 2] < 1, "a box")
    answer_dialog(tmp_path / "shares.csv")
    mouse.click(button := panel.findChild(QToolButton), button.rect().center())
    with (tmp_path / "shares.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["Class"]: int(row["Points"]) for row in rows} == Counter(predicted)
    assert +Counter({r["Class"]: int(r["Points, selected"]) for r in rows}) == Counter(
        predicted[low]
    )
