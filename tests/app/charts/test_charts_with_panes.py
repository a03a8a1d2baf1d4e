"""The links between charts and 3D panes, in the whole window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from app.shell.process import prepare_gl
from app.shell.window import MainWindow
from tests.analysis.samples import named, room
from tests.app.charts import mouse

TRUTH = named(room().labels, room().classes)


@pytest.fixture
def two_panes(qtbot, studio, request, renamed):
    prepare_gl()
    window = MainWindow(studio)
    window.resize(1280, 720)
    with qtbot.waitExposed(window):
        window.show()
    request.getfixturevalue("segmented").compare(["s3dis", renamed])
    for index in (0, 1):
        studio.set_pane(index, field="truth")
    studio.update(eye_dome=False)
    yield window
    window.close()


def drawn_pixels(qtbot, window, name):
    """For each pane, how many of its pixels have a class's colour."""
    qtbot.waitUntil(lambda: window.grid.settled)
    color = room().classes.colors[room().classes.names.index(name)]
    return [mouse.pixels_in(pane.viewport.grabFramebuffer(), color) for pane in window.grid.panes]


def test_a_bar_highlights_its_points_in_every_pane(two_panes, qtbot):
    view = two_panes.tabs.charts.view
    assert min(drawn_pixels(qtbot, two_panes, "wall")) > 500
    mouse.click(mouse.drawn(view), mouse.anchor(view, "table") + QPoint(15, 0))
    assert drawn_pixels(qtbot, two_panes, "wall") == [0, 0]
    assert min(drawn_pixels(qtbot, two_panes, "table")) > 100


def test_a_box_in_a_pane_shows_in_the_chart(two_panes, studio):
    from_above = replace(studio.state.camera, azimuth=-90, elevation=90, orthographic=True)
    studio.update(
        tool="box", cutaway=False, camera=from_above.framing(studio.state.room.positions, 0.5)
    )
    view, overlay = two_panes.tabs.charts.view, two_panes.grid.panes[1].overlay
    before = mouse.drawn(view).grab().toImage()
    mouse.drag(overlay, QPoint(1, 1), QPoint(overlay.width() // 2, overlay.height() - 1))

    mask = studio.state.selection.mask
    across = studio.state.room.positions[:, 0] - studio.state.camera.focus[0]
    np.testing.assert_array_equal(mask[abs(across) > 0.05], across[abs(across) > 0.05] < 0)
    assert mouse.drawn(view).grab().toImage() != before
    held = TRUTH[mask & (TRUTH != "")]
    for name, *_, count, share in view.chart.table(mask).rows:
        assert (count, share) == (np.sum(held == name), pytest.approx(np.mean(held == name)))
