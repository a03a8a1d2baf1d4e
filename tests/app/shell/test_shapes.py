import shutil

import numpy as np
import pytest

import danet
from app.services.workspace import save_workspace
from danet.io import write_scan
from danet.models.card import checkpoint_path
from tests.geometry.built_rooms import as_saved, block, points_on


@pytest.fixture
def table_file(tmp_path):
    """A table, drawn in centimetres."""
    legs = (block(x, y, 0, x + 0.06, y + 0.06, 0.7) for x in (0.05, 1.29) for y in (0.05, 0.69))
    parts = [*block(0, 0, 0.7, 1.4, 0.8, 0.74), *(part for leg in legs for part in leg)]
    write_scan(as_saved(points_on(parts, 5000, 0), units="cm"), tmp_path / "table.ply")
    return tmp_path / "table.ply"


def test_a_shape_shows_its_classes_density_comparison_and_density_test(user, table_file, tmp_path):
    window, tabs = user.window, user.window.tabs
    user.open(table_file)
    user.pick(window.segment_panel.choice, "modelnet10")
    assert (window.segment_panel.button.text(), window.doubt.isVisible()) == ("Classify", False)
    user.click(window.segment_panel.button)
    expected = danet.classify(danet.read_scan(table_file))
    assert expected.name == "table"
    assert window.shape_classes.isVisible()
    assert [(name, p) for name, _, p in window.shape_classes.bars.rows] == expected.top(5)
    assert np.allclose(np.ptp(user.state.room.positions, axis=0), (1.4, 0.8, 0.74), atol=0.01)

    user.pick(window.grid.panes[0].field_choice, "Network density")
    user.pick(window.field_controls.level, "Level 1")
    assert np.array_equal(user.overlay().look.field.values, expected.result.network_density(1))
    user.pick(window.grid.panes[0].field_choice, "KDE density")
    assert user.overlay().look.field.unit == "points/m³"

    user.open(twin := shutil.copy(checkpoint_path("modelnet10"), tmp_path / "twin.safetensors"))
    user.click(tabs.checkpoints.compare_button)
    assert user.state.compared == ("modelnet10", str(twin))
    user.choose("Compare")
    chance = expected.top(1)[0][1]
    assert tabs.comparison.table.table.rows[0] == ["table", chance, chance, 0]

    save_workspace(user.state, tmp_path / "work.danet")
    camera = user.state.camera
    user.open(tmp_path / "work.danet")
    assert (len(user.state.results), user.state.camera) == (2, camera)
    user.choose("One Pane")
    user.choose("Density Test")
    user.click(tabs.density_test.run_button)
    assert tabs.density_test.view.chart.lines["modelnet10"][0].tolist() == [0, 1, 2, 3, 4]
    assert not user.studio.messages


def test_a_room_that_was_classified_stands_as_a_room_again_to_be_segmented(user, room_file):
    user.open(room_file)
    upright = user.state.room.orientation
    for checkpoint in ("modelnet10", "s3dis"):
        user.studio.choose_checkpoint(checkpoint)
        user.wait()
        user.choose("Segment")
        assert user.state.room.is_object == (checkpoint == "modelnet10")
    assert user.state.result.orientation == user.state.room.orientation == upright
