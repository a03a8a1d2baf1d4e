import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint

import danet
from app.panels.checkpoints import CheckpointsPanel
from app.panels.comparison import ComparisonPanel
from app.panels.density_test import DensityTestPanel
from app.panels.rooms import RoomsPanel
from danet.io import write_scan
from tests.analysis.samples import iou_by_name, miou, named, room, save_plain
from tests.app.charts import mouse

TRUTH = named(room().labels, room().classes)


def predicted(result):
    return named(result.prediction, result.classes)


def press(button):
    mouse.click(button, button.rect().center())


def tick(panel, row):
    box = panel.list.visualItemRect(panel.list.item(row))
    mouse.click(panel.list.viewport(), QPoint(box.left() + 12, box.center().y()))


def test_ticked_checkpoints_go_side_by_side_and_only_missing_ones_run(
    segmented, show, settle, results, plain
):
    segmented.update(results={"s3dis": results["s3dis"]})
    panel = show(CheckpointsPanel)
    tick(panel, 2)
    press(panel.compare_button)
    settle()
    assert [pane.checkpoint for pane in segmented.state.panes] == ["s3dis", plain]
    assert segmented.state.results["s3dis"] is results["s3dis"]
    np.testing.assert_array_equal(
        segmented.state.results[plain].prediction, results[plain].prediction
    )

    press(panel.remove_button)
    assert (segmented.state.compared, plain in segmented.state.checkpoints) == (("s3dis",), False)
    assert Path(plain).exists()


def test_a_checkpoint_is_added_once_and_a_foreign_file_never(
    segmented, show, plain, answer_dialog, tmp_path
):
    panel = show(CheckpointsPanel)
    namesake = shutil.copy(plain, tmp_path)
    answer_dialog(namesake)
    panel.add_action.trigger()
    (foreign := tmp_path / "notes.safetensors").write_text("no weights")
    panel.add_files([Path(namesake), foreign])
    listed = [panel.list.item(row).text() for row in range(panel.list.count())]
    assert listed == ["s3dis", "renamed", "plain", "plain (2)"]
    assert [str(foreign) in message for message in segmented.messages] == [True]


def test_the_table_s_numbers_and_rows(segmented, show, results, renamed, plain):
    segmented.compare(["s3dis", renamed, plain])
    table = show(ComparisonPanel).table
    a, b, c = map(predicted, results.values())
    shown = mouse.cells(table)
    first, second = (iou_by_name(TRUTH, each)["wall"] for each in (a, b))
    assert list(map(float, shown["wall"][:3])) == pytest.approx(
        [100 * first, 100 * second, 100 * (second - first)], abs=0.051
    )
    assert shown["mIoU"][3] == f"{100 * miou(TRUTH, c):.1f}"
    assert shown["Attention"][3] == "no IAM"
    count = sum(weights.numel() for weights in danet.load_checkpoint(plain).network.parameters())
    assert shown["Parameters"][3] == f"{count / 1000:.1f}k"

    for title, column, expected in (
        ("table", 1, TRUTH == "table"),
        ("mIoU", 2, (b != TRUTH) & (TRUTH != "")),
        ("Agreement", 0, (a != b) | (a != c)),
    ):
        mouse.click_cell(table, title, column)
        np.testing.assert_array_equal(segmented.state.selection.mask, expected)


def test_a_class_that_is_not_in_the_truth_selects_its_points(segmented, show, results, renamed):
    segmented.compare([renamed])
    table, expected = show(ComparisonPanel).table, predicted(results[renamed]) == "=$stuff$ <b>"
    mouse.click_cell(table, "=$stuff$ <b>")
    np.testing.assert_array_equal(segmented.state.selection.mask, expected & (TRUTH != ""))


def test_without_truth_the_agreement_matrices_select(segmented, show, results, renamed, plain):
    segmented.reopen(replace(room(), labels=None))
    segmented.compare(["s3dis", renamed, plain])
    panel = show(ComparisonPanel)
    a, _, c = map(predicted, results.values())
    assert panel.pairs.isVisible()
    assert mouse.cells(panel.pairs)["s3dis"][2] == f"{100 * np.mean(a == c):.1f}"
    mouse.click_cell(panel.pairs, "s3dis", 3)
    np.testing.assert_array_equal(segmented.state.selection.mask, a != c)

    taken = max(set(c), key=lambda name: np.sum((a == "wall") & (c == name)))
    x = mouse.anchor(panel.matrix, taken, turned=True).x()
    mouse.click(panel.matrix.canvas, QPoint(x, mouse.anchor(panel.matrix, "wall").y()))
    np.testing.assert_array_equal(segmented.state.selection.mask, (a == "wall") & (c == taken))


def test_comparison_fields_set_each_pane_against_the_other(segmented, results, renamed, plain):
    segmented.compare(["s3dis", renamed])
    a, b, _ = map(predicted, results.values())
    for checkpoint, own, other in (("s3dis", a, b), (renamed, b, a)):
        field = segmented.field("fixed_or_broken", checkpoint)
        fixed = named(field.values, field.classes) == "fixed"
        np.testing.assert_array_equal(fixed, (own == TRUTH) & (other != TRUTH))
    np.testing.assert_array_equal(segmented.field("disagreement").values, a != b)
    difference = results[renamed].attention(1) - results["s3dis"].attention(1)
    np.testing.assert_array_equal(
        segmented.field("attention_difference", renamed).values, difference
    )

    segmented.compare(["s3dis", plain])
    assert "plain has no IAM" in segmented.missing("attention_difference")
    segmented.update(results={"s3dis": results["s3dis"]})
    assert "second checkpoint" in segmented.missing("disagreement")


def test_the_density_test_plots_each_checkpoint_and_belongs_to_its_room(
    segmented, show, settle, results, plain
):
    segmented.compare(["s3dis", plain])
    panel = show(DensityTestPanel)
    press(panel.run_button)
    press(panel.run_button)
    settle()
    assert panel.view.message.isVisible(), "the second click cancels"
    assert not panel.export_action.isEnabled()

    mouse.choose(panel.chooser, "Thin with range")
    press(panel.run_button)
    settle()
    at_full_density = [line.get_ydata()[0] for line in mouse.drawn(panel.view).axes.lines]
    expected = [100 * miou(TRUTH, predicted(results[name])) for name in ("s3dis", plain)]
    assert at_full_density == pytest.approx(expected)
    assert panel.export_action.isEnabled()
    panel.hide()
    segmented.reopen()
    assert not panel.export_action.isEnabled()
    panel.show()
    assert panel.view.message.isVisible()


@pytest.fixture
def rooms(studio, show, settle, tmp_path):
    studio.update(checkpoints=("s3dis",))
    studio.set_pane(checkpoint="s3dis")
    paths = [tmp_path / f"office_{number}.ply" for number in (1, 2, 3, 10)]
    write_scan(room(0), paths[0])
    write_scan(replace(room(1), labels=np.roll(room(1).labels, 4000)), paths[1])
    paths[2].write_text("no scan")
    write_scan(replace(room(2), labels=np.roll(room(2).labels, 1000)), paths[3])
    panel = show(RoomsPanel)
    studio.open(*paths)
    settle()
    return panel


def test_rooms_are_scored_sorted_and_stepped_through(rooms, studio, settle):
    press(rooms.score_button)
    settle()
    scores = {}
    for path in (rooms.folder[i] for i in (0, 1, 3)):
        scan = danet.read_scan(path)
        scores[path.stem] = miou(
            named(scan.labels, scan.classes), predicted(danet.segment(scan, "s3dis"))
        )
    expected = {name: f"{100 * score:.1f}" for name, score in scores.items()} | {"office_3": "–"}
    assert {name: row[1] for name, row in mouse.cells(rooms.table).items()} == expected
    assert "office_3.ply" in rooms.note.text()

    header = rooms.table.horizontalHeader()

    def sort_by(column):
        mouse.click(header.viewport(), QPoint(header.sectionViewportPosition(column) + 15, 8))
        return list(mouse.cells(rooms.table))

    assert sort_by(0) == [path.stem for path in rooms.folder]
    worst_first = sorted(scores, key=scores.get)
    assert sort_by(2) == [*worst_first, "office_3"]
    assert sort_by(2) == [*worst_first[::-1], "office_3"]

    mouse.click_cell(rooms.table, worst_first[1])
    settle()
    assert studio.state.room.scan.path.stem == worst_first[1]
    rooms.next_action.trigger()
    settle()
    assert studio.state.room.scan.path.stem == worst_first[0]


def test_a_room_s_score_follows_its_corrections_and_score_all_keeps_it(rooms, studio, settle):
    def shown():
        settle()
        return rooms.scores.scorecards[rooms.folder[0], "s3dis"].scores.miou

    studio.segment()
    before = shown()
    studio.editor.label(np.arange(2000), "sofa")
    truth = named(studio.state.truth.values, studio.state.truth.classes)
    assert before > shown() == pytest.approx(miou(truth, predicted(studio.state.result)))
    corrected = shown()
    press(rooms.score_button)
    assert shown() == corrected
    others = [rooms.scores.scorecards[path, "s3dis"].scores.miou for path in rooms.folder[1::2]]

    studio.editor.restyle_class("wall", "partition", "#123456")
    press(rooms.score_button)
    assert shown() == pytest.approx(corrected)
    renamed = [rooms.scores.scorecards[path, "s3dis"] for path in rooms.folder[1::2]]
    assert [card.scores.miou for card in renamed] == pytest.approx(others)
    assert "partition" in renamed[0].classes.names


def test_scores_go_when_their_checkpoint_s_file_is_replaced(rooms, studio, show, settle, tmp_path):
    mine = save_plain(tmp_path / "mine.safetensors")
    studio.compare([mine])
    density = show(DensityTestPanel)
    press(rooms.score_button)
    press(density.run_button)
    settle()
    assert (len(rooms.scores.scorecards), len(density.curves)) == (3, 1)
    save_plain(mine, names=("floor", "wall"))
    studio.segment()
    settle()
    assert (list(rooms.scores.scorecards), density.curves) == ([(rooms.folder[0], mine)], {})


def test_rooms_stay_sorted_by_a_checkpoint_when_its_column_moves(rooms, studio, settle, plain):
    press(rooms.score_button)
    settle()
    header = rooms.table.horizontalHeader()
    mouse.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 15, 8))
    worst_first = list(mouse.cells(rooms.table))
    assert worst_first != [path.stem for path in rooms.folder]
    for checkpoints, column in ((["s3dis", plain], 1), ([plain, "s3dis"], 2), (["s3dis"], 2)):
        studio.compare(checkpoints)
        settle()
        assert header.sortIndicatorSection() == column
        assert list(mouse.cells(rooms.table)) == worst_first


def test_stepping_gets_past_a_broken_room_and_keeps_segmenting(rooms, studio, settle):
    studio.segment()
    for _ in range(3):
        settle()
        rooms.next_action.trigger()
    settle()
    assert studio.state.room.scan.path.name == "office_10.ply"
    assert studio.state.result is not None
    assert ["office_3.ply" in message for message in studio.messages] == [True]
    assert "3 of 4 rooms" in rooms.note.text()
