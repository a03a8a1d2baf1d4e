import math
from pathlib import Path

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.path import Path as Polygon
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from app.state.camera import Box
from app.state.checkpoints import for_shapes
from app.views import viewport
from tests.analysis.samples import named
from tests.app.shell.user import NO_KEY, RIGHT, pixels, showing


@pytest.fixture(autouse=True)
def no_rerun(monkeypatch, room_and_result):
    """Nothing here may run the network again."""
    monkeypatch.setattr("danet.models.checkpoint_file.CheckpointFile.predict", None)


def class_of(user, name):
    """The points predicted as `name`, and its colour."""
    result = user.state.result
    index = result.classes.names.index(name)
    return result.prediction == index, result.classes.colors[index]


def assert_selects_inside(user, corners, among, pane=0):
    """Points within a pixel of the outline may fall either way."""
    places = user.on_screen(user.state.room.positions, pane)
    outline = Polygon([*corners, corners[0]])
    shifts = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    inside = np.array([outline.contains_points(places + shift) for shift in shifts])
    mask = user.state.selection.mask
    assert mask[inside.all(axis=0) & among].all()
    assert not mask[~(inside.any(axis=0) & among)].any()
    assert 500 < mask.sum() < among.sum() / 2


def test_panes_share_the_camera_and_keep_their_own_field(viewer):
    viewer.choose("Four Panes")
    assert [p.field for p in viewer.state.panes] == ["prediction", "rgb", "density", "attention"]
    viewer.pick(viewer.window.grid.panes[3].field_choice, "Height")
    assert (viewer.state.active_pane, viewer.state.pane.field) == (3, "height")
    before, start = viewer.sees(0), viewer.state.camera
    viewer.drag(viewer.overlay(2), (100, 100), (150, 110), (200, 120))
    assert viewer.state.camera.azimuth == pytest.approx(start.azimuth - 35)
    assert viewer.state.camera.elevation == pytest.approx(start.elevation + 7)
    pictures = [viewer.sees(pane)[:260, :330] for pane in range(4)]
    outlines = [(picture < 255).any(axis=2) for picture in pictures]
    assert all((outline == outlines[0]).mean() > 0.97 for outline in outlines)
    assert ((before[:260, :330] < 255).any(axis=2) == outlines[0]).mean() < 0.95
    assert all((picture != pictures[0]).mean() > 0.1 for picture in pictures[1:])
    viewer.choose("One Pane")
    assert viewer.state.panes[0].field == "density"


def test_the_room_follows_a_right_drag_and_the_wheel_zooms_on_the_pointer(viewer):
    focus = [viewer.state.camera.focus]
    (start,) = viewer.on_screen(focus)
    viewer.drag(viewer.overlay(), (300, 300), (340, 280), (380, 260), button=RIGHT)
    (moved,) = viewer.on_screen(focus)
    assert moved - start == pytest.approx([80, -40], abs=0.1)
    distance, at = viewer.state.camera.distance, QPointF(*moved)
    none = Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(viewer.overlay(), QWheelEvent(at, at, QPoint(), QPoint(0, 240), *none))
    assert viewer.state.camera.distance == pytest.approx(distance / 1.44)
    assert viewer.on_screen(focus)[0] == pytest.approx(moved, abs=0.1)


def test_standard_views_are_true_to_scale_when_orthographic(viewer):
    viewer.choose("Orthographic")
    for view, (right, up) in {"Top": (0, 1), "Front": (0, 2), "Side": (1, 2)}.items():
        viewer.choose(view)
        origin, *steps = viewer.on_screen(np.vstack([np.zeros(3), np.eye(3)]))
        metre = 1 / viewer.state.camera.metres_per_pixel(viewer.overlay().extent)
        expected = np.zeros((3, 2))
        expected[right, 0], expected[up, 1] = metre, -metre
        assert steps - origin == pytest.approx(expected, abs=0.01)
        drawn = (viewer.sees() < 255).any(axis=2)
        assert not drawn[[0, -1]].any()
        assert not drawn[:, [0, -1]].any()
        assert max(drawn.any(axis=0).mean(), drawn.any(axis=1).mean()) > 0.85


def test_the_legend_hides_and_isolates_in_every_pane(viewer):
    viewer.choose("Two Panes")
    (_, floor), (_, chair) = class_of(viewer, "floor"), class_of(viewer, "chair")

    def drawn():
        return (viewer.sees(1) < 255).any(axis=2).sum()

    everything = drawn()
    viewer.click_class("floor")
    assert showing(viewer.sees(), floor) == 0
    assert drawn() < 0.85 * everything
    viewer.click_class("chair", twice=True)
    assert showing(viewer.sees(), chair) > 500
    assert 500 < drawn() < 0.2 * everything
    viewer.click_class("ceiling", twice=True)
    assert showing(viewer.sees(), class_of(viewer, "ceiling")[1]) > 5000
    viewer.click(viewer.window.legend.show_all_button)
    assert drawn() == everything


def test_the_cutaway_follows_the_camera_and_can_be_turned_off(viewer):
    floor = class_of(viewer, "floor")[1]
    for _ in range(4):
        viewer.drag(viewer.overlay(), (100, 300), (357, 300))
        assert showing(viewer.sees(), floor) > 20_000
    viewer.choose("Cutaway")
    assert showing(viewer.sees(), floor) < 10_000


def test_a_box_selects_what_is_visible_inside_it_and_fades_the_rest_everywhere(viewer):
    viewer.choose("Two Panes")
    viewer.choose("Cutaway")
    viewer.click_class("wall")
    viewer.choose("Box Select")
    before = viewer.sees(0)
    viewer.drag(viewer.overlay(1), (200, 330), (150, 300), (120, 240))
    corners = [(120, 240), (200, 240), (200, 330), (120, 330)]
    assert_selects_inside(viewer, corners, ~class_of(viewer, "wall")[0], pane=1)
    after = viewer.sees(0)
    now, then = after[255:315, 135:185], before[255:315, 135:185]
    darkened = abs(now - 0.66 * then) < 2  # walls, which are as pale as what has faded
    assert ((now == then) | darkened).mean() > 0.99
    assert min((now == then).mean(), darkened.mean()) > 0.1
    assert np.ptp(after[:, 215:].astype(int), axis=2).max() < 45
    assert f"{viewer.state.selection.mask.sum():,} points" in viewer.window.status.text.text()
    viewer.click(viewer.overlay(1), (5, 5))
    assert viewer.state.selection is None


def test_a_lasso_respects_the_clip_box_and_adds_and_takes_away(viewer):
    positions = viewer.state.room.positions
    viewer.studio.update(cutaway=False, clip_box=Box((-99, -99, -99), (99, 99, 1.0)))
    viewer.choose("Lasso Select")
    arrow = [(200, 250), (480, 300), (330, 340), (420, 470), (190, 420)]
    viewer.drag(viewer.overlay(), *arrow)
    assert_selects_inside(viewer, arrow, positions[:, 2] <= 1)
    first, corner = viewer.state.selection.mask, [(100, 200), (300, 200), (100, 400)]
    viewer.drag(viewer.overlay(), *corner)
    second = viewer.state.selection.mask
    viewer.drag(viewer.overlay(), *arrow, keys=Qt.KeyboardModifier.ShiftModifier)
    assert np.array_equal(viewer.state.selection.mask, first | second)
    viewer.drag(viewer.overlay(), *corner, keys=Qt.KeyboardModifier.ControlModifier)
    assert np.array_equal(viewer.state.selection.mask, first & ~second)


def test_the_clip_sliders_cut_the_picture(viewer):
    viewer.choose("Cutaway")
    controls = viewer.window.menus.clip_box
    controls.parentWidget().popup(QPoint(300, 100))
    slider = controls.sliders[2]
    width, middle = slider.width(), slider.height() / 2
    viewer.drag(slider, (width - 7, middle), (width * 0.7, middle), (width / 2, middle))
    controls.parentWidget().hide()
    room, box = viewer.state.room, viewer.state.clip_box
    assert box.high[2] == pytest.approx(room.bounds.high[2] / 2, abs=0.1)
    assert (box.low, box.high[:2]) == (room.extent.low, room.extent.high[:2])
    assert showing(viewer.sees(), class_of(viewer, "ceiling")[1]) < 50
    assert showing(viewer.sees(), class_of(viewer, "floor")[1]) > 10_000


def test_a_click_inspects_the_point_that_is_seen_there(viewer):
    viewer.choose("Eye-Dome Lighting")
    room, result = viewer.state.room, viewer.state.result
    picture, agreed = viewer.sees(), []
    for at in [(x, y) for x in (200, 300, 400, 500) for y in (250, 320, 390)]:
        viewer.click(viewer.overlay(), at, wait=False)
        point = viewer.state.picked
        assert abs(viewer.on_screen(room.positions[[point]])[0] - at).max() < 8
        color = result.classes.colors[result.prediction[point]]
        agreed.append(showing(picture[at[1] - 1 : at[1] + 1, at[0] - 1 : at[0] + 1], color) > 0)
    assert all(agreed)

    viewer.wait()
    inspector = viewer.window.tabs.inspector
    facts = {name: label.text() for name, label in inspector.facts.items()}
    assert inspector.isVisible()
    assert list(map(float, facts["In the file"].split(","))) == pytest.approx(
        room.scan.xyz[point], abs=6e-4
    )
    assert facts["Colour"] == "R {}, G {}, B {}".format(*room.scan.colors[point])
    assert facts["True class"] == room.scan.classes.names[room.scan.labels[point]]
    squares = np.square(room.positions - room.positions[point]).sum(axis=1)
    exact = np.exp(-squares / (2 * 0.1**2)).sum() / (2 * math.pi * 0.1**2) ** 1.5
    assert float(facts["KDE density"].split()[0].replace(",", "")) == pytest.approx(exact, rel=0.03)
    name, _, chance = inspector.probabilities["s3dis"].rows[0]
    assert name == result.classes.names[result.prediction[point]]
    assert chance == pytest.approx(result.confidence[point])
    viewer.click(viewer.overlay(), (3, 3))
    assert viewer.state.picked is None
    assert not inspector.isVisible()


@pytest.mark.parametrize("coloring", ["DAConv weight", "Local attention"])
def test_neighbours_are_drawn_where_they_are_in_their_colours(viewer, coloring):
    viewer.click(viewer.overlay(), (350, 400))
    inspector = viewer.window.tabs.inspector
    viewer.pick(inspector.stage, "Stage 2")
    viewer.pick(inspector.coloring, coloring)
    viewer.click(inspector.zoom_button)
    group = viewer.state.result.neighbourhood(viewer.state.picked, 2)
    values = group.weight if coloring == "DAConv weight" else group.local_attention
    expected = colormaps["viridis"]((values - values.min()) / np.ptp(values), bytes=True)[:, :3]
    x, y = viewer.on_screen(group.positions).astype(int).T
    seen = pixels(viewer.overlay().grab().toImage())[y, x]
    assert (abs(seen.astype(int) - expected).max(axis=1) < 6).mean() > 0.7  # some hide others


def test_two_clicks_measure_a_distance(viewer):
    viewer.choose("Orthographic")
    viewer.choose("Top")
    viewer.choose("Measure")
    viewer.studio.update(clip_box=Box((-99, -99, -99), (99, 99, 0.05)))
    x, y, _ = viewer.state.camera.focus
    floor = viewer.state.room.positions[viewer.overlay().look.visible()]
    aims = np.array([(x - 1.5, y, 0), (x + 0.5, y + 1.5, 0)])  # furniture may stand on them
    ends = floor[np.linalg.norm(floor - aims[:, None], axis=2).argmin(axis=1)]
    for at in viewer.on_screen(ends):
        viewer.click(viewer.overlay(), at)
    apart = math.dist(*viewer.state.room.positions[list(viewer.state.measured)])
    assert apart == pytest.approx(math.dist(*ends), abs=0.12)
    assert viewer.window.status.text.text().startswith(f"{apart:.3f} m")


def test_the_bandwidth_slider_and_log_scale(viewer):
    viewer.pick(viewer.window.grid.panes[0].field_choice, "KDE density")
    controls, before = viewer.window.field_controls, viewer.sees()
    width, middle = controls.slider.width(), controls.slider.height() / 2
    viewer.drag(controls.slider, *((width * share, middle) for share in (0.5, 0.45, 0.4, 0.35)))
    bandwidth, positions = viewer.state.bandwidth, viewer.state.room.positions
    assert controls.bandwidth.value() == bandwidth == pytest.approx(0.05, abs=0.005)
    squares = np.square(positions[::4000, None] - positions).sum(axis=2)
    exact = np.exp(-squares / (2 * bandwidth**2)).sum(axis=1) / (2 * math.pi * bandwidth**2) ** 1.5
    look = viewer.overlay().look
    assert look.field.values[::4000] == pytest.approx(exact, rel=0.05)
    assert [look.scale.low, look.scale.high] == pytest.approx(
        np.percentile(look.field.values, (1, 99))
    )
    linear = viewer.sees()
    viewer.click(controls.log, at=(7, controls.log.height() / 2))
    assert viewer.overlay().look.scale.log
    assert (before != linear).mean() > 0.1
    assert (viewer.sees() != linear).mean() > 0.1


def test_attention_by_stage_and_channel_and_density_by_level(viewer):
    result, controls = viewer.state.result, viewer.window.field_controls
    field_choice = viewer.window.grid.panes[0].field_choice
    viewer.pick(field_choice, "IAM attention")
    viewer.pick(controls.stage, "Stage 2")
    assert np.array_equal(viewer.overlay().look.field.values, result.attention(2))
    liveliest = int(result.trace.tiles[0].stages[1].group.std(axis=0).argmax())
    assert controls.channel.itemText(1) == f"Channel {liveliest}"
    viewer.pick(controls.channel, f"Channel {liveliest}")
    assert np.array_equal(viewer.overlay().look.field.values, result.attention(2, liveliest))
    viewer.pick(field_choice, "Network density")
    viewer.pick(controls.level, "Level 3")
    assert np.array_equal(viewer.overlay().look.field.values, result.network_density(3))


def test_a_hidden_class_is_hidden_in_any_letter_case(viewer, renamed, monkeypatch):
    monkeypatch.undo()
    viewer.click_class("floor")
    viewer.studio.compare(["s3dis", renamed])
    viewer.studio.update(active_pane=1)
    viewer.wait()

    def floor_points(pane):
        look = viewer.overlay(pane).look
        names = named(look.field.values[look.visible()], look.field.classes)
        return np.count_nonzero(np.char.lower(names.astype(str)) == "floor")

    assert (floor_points(0), floor_points(1)) == (0, 0)
    viewer.click_class("FLOOR")
    assert floor_points(0) > 0 < floor_points(1)


def test_a_checkpoint_without_iam_says_so(viewer, plain, monkeypatch):
    monkeypatch.undo()
    viewer.open(Path(plain))
    viewer.studio.update(stage=3, channel=5)
    viewer.studio.set_pane(field="attention")
    viewer.pick(viewer.window.segment_panel.choice, "plain")
    assert "no IAM" in viewer.overlay().notice
    viewer.click(viewer.overlay(), (350, 400))
    assert list(viewer.window.tabs.inspector.probabilities) == ["s3dis", plain]


@pytest.mark.parametrize("point_size", [0.25, 0.4])  # dots of even and of odd width
def test_a_large_cloud_moves_coarsely_and_then_looks_as_all_its_points_do(viewer, point_size):
    viewer.studio.update(
        point_size=point_size, camera=viewer.state.camera.zoomed(0.7, 1, 1, (2, 2))
    )
    view, whole = viewer.window.grid.panes[0].viewport, viewer.sees()
    view.budget = viewport.Budget(moving=2000, still=5000, shades_while_turning=False)
    view.show_look(viewer.overlay().look)
    viewer.qtbot.waitUntil(lambda: not view.steps)
    coarse = pixels(view.grabFramebuffer())
    between = []
    view.render_window.AddObserver("EndEvent", lambda *_: between.append(np.array(view.image)))
    viewer.qtbot.waitUntil(lambda: view.settled)
    view.render_window.RemoveObservers("EndEvent")
    assert len(between) > 1
    assert all(np.array_equal(each[..., :3], coarse) for each in between[:-1]), "half a picture"
    assert (coarse != whole).any(axis=2).mean() > 0.1
    assert (abs(viewer.sees().astype(int) - whole).max(axis=2) > 12).sum() < 300


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_the_window_fits_1280_by_720_with_every_tab(viewer, theme):
    viewer.choose(theme)
    viewer.studio.set_pane(field="density")
    window = viewer.window
    for tab in window.tabs.buttons.values():
        viewer.click(tab)
        assert tab.width() > tab.fontMetrics().horizontalAdvance(tab.text())
        assert window.size().toTuple() == (1280, 720)
    assert not window.sidebar.verticalScrollBar().isVisible()
    assert window.menus.toolbar.sizeHint().width() < 1280
    assert window.grid.width() > 1280 / 2
    assert viewer.sees()[0, 0].tobytes().hex() == viewer.state.theme.canvas[1:]
    assert viewer.state.theme.name == theme.lower()


def test_three_checkpoints_are_compared_without_cut_names_or_scrolling(viewer):
    three = [name for name in viewer.state.checkpoints if not for_shapes(name)][:3]
    viewer.studio.update(results=dict.fromkeys(three, viewer.state.result))
    viewer.studio.compare(three)
    viewer.choose("Compare")
    table = viewer.window.tabs.comparison.table
    assert table.model().columnCount() == 6
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)
    assert not table.horizontalScrollBar().isVisible()


def test_a_class_has_the_first_panes_colour_in_every_pane(viewer, plain, monkeypatch):
    monkeypatch.undo()
    viewer.studio.update(checkpoints=(*viewer.state.checkpoints, plain))
    viewer.studio.compare(["s3dis", plain])
    viewer.wait()
    first, second = (viewer.overlay(pane).look.field.classes for pane in (0, 1))
    wall = first.colors[first.names.index("wall")]
    assert second.colors[0] == wall != viewer.state.results[plain].classes.colors[0]
