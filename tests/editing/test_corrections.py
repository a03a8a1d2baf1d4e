import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from danet.data.classes import S3DIS_CLASSES, ClassList
from danet.data.scan import Scan
from danet.editing.corrections import Change, Corrections
from danet.editing.stored import StoredCorrections
from danet.editing.vocabulary import Vocabulary, class_name, unused_color
from danet.errors import DanetError
from tests.analysis.samples import named

MINE = ClassList(("radiator", "WALL"), ("#ff00ff", "#101010"))
BASE = np.array([0, 1, 2, 2, 7, -1], np.int16)


def label(corrections, points, index, classes=MINE):
    change = corrections.labelling("", np.array(points, int), np.array([index]), classes)
    return corrections.after(change)


def shown(corrections):
    field = corrections.over("", BASE, S3DIS_CLASSES)
    return named(field.values, field.classes).tolist()


def test_corrections_lie_over_other_labels_and_match_them_by_name():
    corrections = label(label(Corrections.none(6), [0, 5], 0)[0], [1], 1)[0]
    assert shown(corrections) == ["radiator", "wall", "wall", "wall", "table", "radiator"]
    classes = corrections.over("", BASE, S3DIS_CLASSES).classes
    assert corrections.counts(classes).tolist() == [0, 0, 1, *[0] * 10, 2]
    assert BASE.tolist() == [0, 1, 2, 2, 7, -1]


def test_an_unlabelled_scan_has_truth_only_where_it_is_corrected():
    scan = Scan.from_points(np.eye(6, 3))
    assert Corrections.none(6).truth_of(scan) is None
    truth = label(Corrections.none(6), [4], 0)[0].truth_of(scan)
    assert named(truth.values, truth.classes).tolist() == ["", "", "", "", "radiator", ""]


@given(st.lists(st.tuples(st.sets(st.integers(0, 5)), st.integers(-1, 1)), max_size=8))
def test_any_changes_are_undone_and_redone_exactly(strokes):
    states, ways_back = [Corrections.none(6)], []
    for points, index in strokes:
        corrections, back = label(states[-1], sorted(points), index)
        states.append(corrections)
        ways_back.append(back)
    now = states.pop()
    while ways_back:
        before, (earlier, forth) = states.pop(), now.after(ways_back.pop())
        assert (shown(earlier), earlier.revision) == (shown(before), before.revision)
        assert shown(earlier.after(forth)[0]) == shown(now)
        now = earlier


def test_renaming_reaches_both_kinds_of_label_and_a_taken_name_merges():
    def restyled(corrections, *style):
        return corrections.after(Change("", corrections.vocabulary.restyled(*style)))[0]

    corrections = restyled(label(Corrections.none(6), [0], 1)[0], "wall", "partition", "#123456")
    assert shown(corrections) == ["partition", "floor", "partition", "partition", "table", ""]
    corrections = restyled(corrections, "partition", "table", "#654321")
    assert shown(corrections) == ["table", "floor", "table", "table", "table", ""]
    classes = corrections.over("", BASE, S3DIS_CLASSES).classes
    assert (len(classes), classes.colors[classes.names.index("table")]) == (12, "#654321")


def test_stored_corrections_come_back_and_damaged_ones_are_refused():
    corrections = label(Corrections.none(6, Vocabulary().restyled("a", "日", "#000001")), [3], 0)[0]
    text = StoredCorrections.of(corrections, "digest").model_dump_json()
    stored = StoredCorrections.model_validate_json(text)
    back = stored.unpacked(6)
    assert (shown(back), back.vocabulary) == (shown(corrections), corrections.vocabulary)
    for count in (5, 7):
        with pytest.raises(ValueError, match="do not fit"):
            stored.unpacked(count)
    with pytest.raises(ValueError, match="do not fit"):
        stored.model_copy(update={"vocabulary": Vocabulary()}).unpacked(6)
    for good, bad in (("#000001", "red"), ('"version":1', '"version":2')):
        with pytest.raises(ValueError, match="validation error"):
            StoredCorrections.model_validate_json(text.replace(good, bad))


@pytest.mark.parametrize("text", ["", "  ", "Unlabelled", "a" * 61, "bell\a"])
def test_some_texts_are_no_names(text):
    with pytest.raises(DanetError):
        class_name(text)


def test_new_classes_get_colours_of_their_own():
    vocabulary = Vocabulary(S3DIS_CLASSES)
    for number in range(10):
        vocabulary = vocabulary.with_class(str(number), unused_color(vocabulary.classes))
    assert len(set(vocabulary.classes.colors)) == 23


def test_the_truth_lists_no_class_that_was_only_recoloured_or_has_been_erased():
    scan = Scan.from_points(np.eye(6, 3), labels=BASE)
    corrections = Corrections.none(6, Vocabulary().restyled("bed", "bed", "#010203"))
    corrections = label(label(corrections, [0], 0)[0], [0], -1)[0]
    assert corrections.truth_of(scan).classes.names == S3DIS_CLASSES.names


def restyled(corrections, *arguments):
    return corrections.after(Change("", corrections.vocabulary.restyled(*arguments)))[0]


def test_changes_made_on_an_older_state_are_added_without_undoing_newer_ones():
    base = label(Corrections.none(6), [0, 1, 2], 0)[0]
    saved = label(label(base, [1, 3], 8, S3DIS_CLASSES)[0], [4], 1)[0]
    saved = restyled(saved, "door", "gate", "#010203")
    draft = label(label(base, [0, 1], -1)[0], [5], 6, S3DIS_CLASSES)[0]
    draft = restyled(draft, "radiator", "heater", "#040506")
    both = saved.after(saved.adding("", draft, base))[0]
    classes = both.vocabulary.classes
    assert named(both.labels, classes).tolist() == ["", "chair", "heater", "chair", "wall", "gate"]
    assert classes.colors[classes.names.index("heater")] == "#040506"


def test_corrections_include_others_by_class_name():
    one = label(label(Corrections.none(6), [0], 0)[0], [1], 1)[0]
    same = label(label(Corrections.none(6), [1], 1)[0], [0], 0)[0]
    more = label(one, [2], 0)[0]
    assert one.equals(same)
    assert (more.includes(same), same.includes(more)) == (True, False)
    assert not label(more, [0], 1)[0].includes(one)
    assert not more.includes(restyled(one, "door", "gate", "#010203"))
