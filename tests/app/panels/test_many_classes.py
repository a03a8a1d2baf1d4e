"""The legend, the card and the scores, with all of the indoor classes."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import danet
from app.charts.catalogue import make_chart
from app.panels.comparison import ComparisonPanel
from app.panels.inspector import Inspector
from app.panels.legend import Legend
from app.widgets.card import CardView
from danet.data.classes import FALLS_UNDER, INDOOR_CLASSES
from danet.models.result import Probabilities
from tests.analysis.samples import named, room
from tests.app.charts import mouse

FURNITURE = {"table", "chair", "sofa", "bookcase", "cabinet", "bed"}


def giving(result, prediction):
    """`result` with that prediction of the indoor classes, of which it is sure."""
    chances = np.eye(len(INDOOR_CLASSES), dtype=np.float32)
    prediction = prediction.astype(np.int16)
    return replace(
        result,
        classes=INDOOR_CLASSES,
        prediction=prediction,
        chances=Probabilities(chances, prediction),
        confidence=np.ones(len(prediction), np.float32),
    )


@pytest.fixture
def legend(segmented, show, results, plain):
    """Beside s3dis, the active pane has a result with every class."""
    every = giving(results[plain], np.arange(len(room())) % len(INDOOR_CLASSES))
    legend = show(Legend)
    legend.setFixedSize(206, 420)  # as in the sidebar of a window of 1280 x 720
    segmented.update(results={"s3dis": results["s3dis"], plain: every})
    segmented.compare([plain, "s3dis"])
    return legend


def click(legend, title, twice=False):
    (item,) = legend.list.findItems(title, Qt.MatchFlag.MatchExactly)
    at = legend.list.visualItemRect(item).center()
    mouse.click(legend.list.viewport(), at)
    if twice:
        QTest.mouseDClick(legend.list.viewport(), mouse.LEFT, pos=at)


@pytest.mark.parametrize(("height", "one_column"), [(330, False), (420, False), (700, True)])
def test_every_class_is_listed_under_its_group_and_fits(legend, qtbot, height, one_column):
    legend.setFixedHeight(height)
    qtbot.waitUntil(lambda: legend.list.geometry().bottom() == height - 1)
    titles = [line.title for line in legend.list.lines]
    headings = [line.title for line in legend.list.lines if line.is_heading]
    assert headings == ["Structure", "Openings", "Furniture", "Fittings", "Other"]
    assert sorted(titles) == sorted([*headings, *INDOOR_CLASSES.names])
    assert set(titles[titles.index("Furniture") + 1 : titles.index("Fittings")]) == FURNITURE
    boxes = [legend.list.visualItemRect(legend.list.item(row)) for row in range(len(titles))]
    assert all(map(legend.list.viewport().rect().contains, boxes))
    assert (len({box.left() for box in boxes}) == 1) == one_column


def test_a_heading_hides_shows_and_isolates_its_group(legend, segmented):
    click(legend, "bed")
    click(legend, "Furniture")
    assert segmented.state.hidden_classes == FURNITURE
    click(legend, "Furniture")
    assert not segmented.state.hidden_classes
    click(legend, "Furniture", twice=True)
    assert set(INDOOR_CLASSES.names) - segmented.state.hidden_classes == FURNITURE


def test_a_pane_of_fewer_classes_lists_its_own_and_hides_for_all(legend, segmented, results):
    segmented.update(active_pane=1)
    listed = {line.title for line in legend.list.lines if not line.is_heading}
    assert listed == set(named(results["s3dis"].prediction, results["s3dis"].classes))
    click(legend, "Furniture")
    assert segmented.state.hidden_classes == FURNITURE
    click(legend, "wall", twice=True)
    assert set(INDOOR_CLASSES.names) - segmented.state.hidden_classes == {"wall"}


def test_classes_of_no_room_have_no_headings(legend, segmented):
    segmented.set_pane(field="errors")
    assert [line.title for line in legend.list.lines] == ["right", "wrong", "unlabelled"]


@pytest.fixture
def perfect(segmented, results, plain):
    """The pane's result is right everywhere, and calls all clutter a bed."""
    labels = room().labels.clip(0)
    assert FALLS_UNDER["bed"] == "clutter"
    labels[named(labels, room().classes) == "clutter"] = INDOOR_CLASSES.names.index("bed")
    segmented.update(results={plain: giving(results[plain], labels)})
    segmented.compare([plain])
    return segmented


@pytest.mark.parametrize(
    "renames",
    [[], [("table", "desk")], [("clutter", "stuff")], [("table", "clutter")], [("bed", "cot")]],
    ids=str,
)
def test_neither_finer_nor_renamed_classes_cost_a_score(perfect, show, renames):
    panel = show(ComparisonPanel)
    for old, new in renames:
        perfect.editor.restyle_class(old, new, "#123456")
    assert mouse.cells(panel.table)["mIoU"] == ["100.0"]
    assert perfect.field("errors").values.max() == 0
    assert {row[2] for row in make_chart("iou", perfect.state).table().rows} == {1}
    confusion = make_chart("confusion", perfect.state).counts
    assert confusion.trace() == confusion.sum()


def test_the_picked_point_s_probabilities_say_what_counts_as_true(perfect, show, plain):
    perfect.update(picked=len(room()) - 1, neighbours="off")
    perfect.set_pane(field="rgb", checkpoint="s3dis")  # the made-up result has no insides
    bars = show(Inspector).probabilities[plain]
    assert (bars.rows[0][0], bars.remarks["bed"]) == ("bed", " (as clutter)")
    assert (bars.remarks["clutter"], "wall" in bars.remarks) == (" (true)", False)


def test_the_card_gives_scores_and_worth_in_percent_where_it_has_them(qtbot, plain, tmp_path):
    scores = {"NYU validation": {"miou": 0.553, "overall_accuracy": 0.8}, "<b>Lab": {"miou": 0.9}}
    worth = {"density": -0.002, "attention": 0.023, "color": 0.041}
    path = tmp_path / "measured.safetensors"
    danet.load_checkpoint(plain).with_card(scores=scores, worth=worth).save(path)
    qtbot.addWidget(view := CardView())
    view.show()

    def shown(checkpoint):
        view.show_card(str(checkpoint))
        qtbot.wait(1)
        return "|".join(label.text() for label in view.findChildren(QLabel) if label.isVisible())

    text = shown(path)
    assert "NYU validation|55.3|80.0|<b>Lab|90.0|–" in text
    assert "Density|-0.2|Attention|2.3|Colour|4.1" in text
    assert "Structure: wall, floor\nOther: thing" in text
    assert "mIoU" not in shown(plain)
