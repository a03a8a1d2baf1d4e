"""Charts and comparisons are counted in jobs, while the user goes on."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from app.state.upright import UprightScan
from tests.analysis.samples import named
from tests.app.charts import mouse
from tests.app.shell.user import LEFT, showing


def predicted(user):
    return named(user.state.result.prediction, user.state.result.classes)


def corrected(user):
    return named(user.state.corrections.labels, user.state.vocabulary.classes)


def box(user, start, end):
    """Without letting the event loop run."""
    QTest.mousePress(user.overlay(), LEFT, pos=QPoint(*start))
    QTest.mouseMove(user.overlay(), QPoint(*end))
    QTest.mouseRelease(user.overlay(), LEFT, pos=QPoint(*end))


def test_legend_charts_and_comparison_agree(viewer):
    window = viewer.window
    truth = named(viewer.state.truth.values, viewer.state.truth.classes)
    wrong = (truth != predicted(viewer)) & (truth != "")
    viewer.pick(window.grid.panes[0].field_choice, "Errors")
    name, color, points = window.legend.entries[1]
    assert (name, points) == ("wrong", wrong.sum())
    assert showing(viewer.sees(), color)

    view = window.tabs.charts.view
    viewer.click(view.canvas, (mouse.anchor(view, "wrong") + QPoint(20, 0)).toTuple())
    np.testing.assert_array_equal(viewer.state.selection.mask, wrong)

    window.tabs.reveal(window.tabs.comparison)
    viewer.wait()
    accuracy = mouse.cells(window.tabs.comparison.table)["Overall accuracy"][0]
    assert float(accuracy) == pytest.approx(100 - 100 * wrong[truth != ""].mean(), abs=0.06)


def test_hasty_gestures_all_count_and_keep_their_order(viewer):
    studio, actions = viewer.studio, viewer.window.menus.actions
    studio.update(tool="box")
    viewer.drag(viewer.overlay(), (200, 200), (400, 400))
    first = viewer.state.selection.mask
    viewer.drag(viewer.overlay(), (300, 300), (500, 450))
    second = viewer.state.selection.mask
    studio.select(None)

    for name, corners in ("sofa", [(200, 200), (400, 400)]), ("door", [(300, 300), (500, 450)]):
        box(viewer, *corners)
        studio.editor.choose(name)
    actions["Undo"].trigger()
    np.testing.assert_array_equal(corrected(viewer), np.where(first, "sofa", ""))
    actions["Redo"].trigger()
    viewer.wait()
    assert (first & second).any()
    np.testing.assert_array_equal(
        corrected(viewer), np.select([second, first], ["door", "sofa"], "")
    )


def test_a_hidden_chart_is_exported_as_it_is_now(viewer, answer_dialog, tmp_path):
    viewer.window.tabs.reveal(viewer.window.tabs.teach)
    viewer.studio.set_pane(field="truth")
    answer_dialog(tmp_path / "shares.csv")
    viewer.window.tabs.charts.export()
    truth = named(viewer.state.truth.values, viewer.state.truth.classes)
    assert np.sum(truth == "wall") != np.sum(predicted(viewer) == "wall")
    assert f"wall,{np.sum(truth == 'wall')}," in (tmp_path / "shares.csv").read_text()


def test_nothing_of_the_last_room_arrives_in_the_next(viewer):
    room = viewer.state.room
    viewer.studio.update(tool="box")
    box(viewer, (200, 200), (400, 400))
    viewer.studio.set_pane(field="errors")
    viewer.studio.show_room(
        UprightScan.of(room.scan.subset(np.arange(0, len(room), 2)), room.orientation)
    )
    viewer.wait()
    assert viewer.state.selection is None
    assert sum(count for *_, count in viewer.window.legend.entries) == len(viewer.state.room)
    labelled = np.sum(viewer.state.truth.values >= 0)
    assert viewer.window.tabs.charts.view.chart.counts.sum() == labelled
