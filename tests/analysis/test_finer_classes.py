"""A class that the other list lacks counts as the one that it falls under."""

from dataclasses import replace

import numpy as np
import pytest

from danet.analysis import differences
from danet.analysis.comparison import Comparison, Entry
from danet.analysis.scorecard import calibration_of, score
from danet.data.classes import FALLS_UNDER, INDOOR_CLASSES, S3DIS_CLASSES, ClassList
from tests.analysis.samples import named, result_of, scan_of

TRUTH = ["bookcase", "bookcase", "clutter", "clutter", "wall", "wall", ""]
FINE = ["cabinet", "bookcase", "screen", "lamp", "picture", "wall", "bed"]
OTHER_FINE = ["cabinet", "cabinet", "screen", "plant", "wall", "wall", "bed"]
COARSE = ["bookcase", "clutter", "clutter", "clutter", "wall", "wall", "clutter"]


def held_iou(card):
    return {name: iou for name, iou in card.as_json()["iou"].items() if iou is not None}


def compared(scan, *results):
    return Comparison(scan, [Entry(str(i), result, None) for i, result in enumerate(results)])


def test_every_finer_class_falls_under_one_of_s3dis():
    counted = INDOOR_CLASSES.counted_in(S3DIS_CLASSES).names
    assert counted == (*S3DIS_CLASSES.names, *FALLS_UNDER.values())
    assert set(counted) == set(S3DIS_CLASSES.names)
    assert S3DIS_CLASSES.counted_in(INDOOR_CLASSES) == S3DIS_CLASSES


def test_s3dis_truth_scores_finer_classes_in_its_own():
    scan, result = scan_of(TRUTH, S3DIS_CLASSES), result_of(FINE, INDOOR_CLASSES)
    card = score(scan, result)
    assert card.classes == S3DIS_CLASSES
    assert held_iou(card) == pytest.approx({"bookcase": 1, "clutter": 2 / 3, "wall": 1 / 2})
    assert compared(scan, result).scores[0].miou == pytest.approx(card.scores.miou)
    assert differences.errors(scan, result).values.tolist() == [0, 0, 0, 0, 1, 0, -1]
    change = differences.fixed_or_broken(scan, result_of(COARSE, S3DIS_CLASSES), result)
    assert named(change.values, change.classes)[[0, 1, 4]].tolist() == [
        "both right",
        "fixed",
        "broken",
    ]


def test_a_class_that_the_truth_s_list_has_is_scored_as_itself():
    classes = ClassList((*S3DIS_CLASSES.names, "Cabinet"), (*S3DIS_CLASSES.colors, "#000000"))
    scan = scan_of(["Cabinet", "bookcase", "bookcase", "clutter"], classes)
    card = score(scan, result_of(["cabinet", "cabinet", "bookcase", "bed"], INDOOR_CLASSES))
    assert held_iou(card) == {"cabinet": 0.5, "bookcase": 0.5, "clutter": 1}


def test_a_class_with_nothing_to_fall_under_is_wrong():
    scan = scan_of(["wall", "wall"], ClassList(("wall",), ("#000000",)))
    assert held_iou(score(scan, result_of(["wall", "picture"], INDOOR_CLASSES))) == {"wall": 0.5}


def test_a_true_class_that_the_checkpoint_lacks_is_missed():
    scan = scan_of(["cabinet", "bed", "wall"], INDOOR_CLASSES)
    result = result_of(["bookcase", "clutter", "wall"], S3DIS_CLASSES)
    assert held_iou(score(scan, result)) == {"cabinet": 0, "bed": 0, "wall": 1}
    assert differences.errors(scan, result).values.tolist() == [1, 1, 0]


def test_confidence_is_summed_over_the_classes_that_count_as_one():
    chances = np.zeros((3, len(INDOOR_CLASSES)), np.float32)
    columns = [INDOOR_CLASSES.names.index(name) for name in ("screen", "clutter", "wall")]
    chances[:, columns] = [(0.5, 0.4, 0.1), (0.3, 0.5, 0.2), (0.3, 0.3, 0.4)]
    scan = scan_of(["clutter", "clutter", "wall"], S3DIS_CLASSES)
    result = result_of(["screen", "clutter", "wall"], INDOOR_CLASSES, chances)
    expected = (0.1 + 0.2 + 0.6) / 3
    assert score(scan, result).calibration.error == pytest.approx(expected)
    assert score(scan, result, np.array([1])).calibration.error == pytest.approx(0.2)
    found = calibration_of(chances, INDOOR_CLASSES, scan.labels, scan.classes)
    assert found.error == pytest.approx(expected)
    assert result.confidence[0] == 0.5


@pytest.mark.parametrize("labelled", [True, False])
def test_two_checkpoints_agree_as_finely_as_both_can_tell(labelled):
    scan = scan_of(TRUTH, S3DIS_CLASSES)
    comparison = compared(
        scan if labelled else replace(scan, labels=None),
        result_of(COARSE, S3DIS_CLASSES),
        result_of(FINE, INDOOR_CLASSES),
        result_of(OTHER_FINE, INDOOR_CLASSES),
    )
    assert 7 * comparison.agreement_matrix == pytest.approx(
        np.array([[7, 5, 6], [5, 7, 4], [6, 4, 7]])
    )
    assert np.flatnonzero(comparison.disagrees).tolist() == [1, 3, 4]
    assert comparison.class_agreement(1).trace() == 5


def test_the_table_says_what_it_counts():
    scan = scan_of(TRUTH, S3DIS_CLASSES)
    assert compared(scan, result_of(FINE, INDOOR_CLASSES)).basis == [
        "6 of 7 points have a true label.",
        "Finer classes count as bookcase or clutter here.",
    ]
    assert not compared(scan_of(FINE, INDOOR_CLASSES), result_of(FINE, INDOOR_CLASSES)).basis


def test_without_truth_shares_are_in_the_classes_that_all_have():
    scan = replace(scan_of(TRUTH, S3DIS_CLASSES), labels=None)
    results = result_of(FINE, INDOOR_CLASSES), result_of(COARSE, S3DIS_CLASSES)
    rows = {row[0]: row[1:] for row in compared(scan, *results).table().rows}
    assert rows["clutter"] == pytest.approx([4 / 7, 4 / 7, 0])
    assert "screen" not in rows
    assert "screen" in [row[0] for row in compared(scan, results[0]).table().rows]
