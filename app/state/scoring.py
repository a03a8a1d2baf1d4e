"""What the window scores: checkpoints as their files now are, under the user's class names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from danet.analysis.matching import places_in
from danet.data.classes import UNLABELLED, ClassList
from danet.editing.vocabulary import Vocabulary
from danet.models.card import Card

from .checkpoints import card_of
from .snapshot import State

if TYPE_CHECKING:
    from danet.models.checkpoint import Checkpoint
    from danet.models.result import Result


def scored_result(state: State, checkpoint: str) -> "Result":
    """The result to set against the truth, or against another."""
    result = state.results[checkpoint]
    truth = state.truth.classes if state.truth else None
    classes = _renamed(result.classes, state.vocabulary, truth)
    return result if classes == result.classes else replace(result, classes=classes)


def scored_checkpoint(
    checkpoint: "Checkpoint", vocabulary: Vocabulary, truth: ClassList
) -> "Checkpoint":
    """One whose results can be set against `truth`, which has the user's names."""
    classes = _renamed(checkpoint.classes, vocabulary, truth)
    return checkpoint if classes == checkpoint.classes else checkpoint.with_card(classes=classes)


def replaced(cards: Mapping[str, Card | None]) -> list[str]:
    """The checkpoints whose files no longer hold those cards, as after fine-tuning again."""
    return [name for name, card in cards.items() if card_of(name) not in (card, None)]


def _renamed(classes: ClassList, vocabulary: Vocabulary, truth: ClassList | None) -> ClassList:
    if not vocabulary.renames:
        return classes
    # Where an old name has been put to a new use, a fine-tuned checkpoint means the new one.
    renames = [
        (old, new)
        for old, new in vocabulary.renames
        if not (_has(vocabulary.classes, old) and _has(classes, new))
    ]
    vocabulary = replace(vocabulary, renames=tuple(renames))
    renamed = vocabulary.applied_to(classes)
    if truth is None:
        return renamed
    # A bed still falls under clutter when that has another name.
    names = (*truth.names, *(old for old, new in renames if _has(truth, new)))
    broader = vocabulary.applied_to(classes.counted_in(ClassList(names, ("#000000",) * len(names))))
    lacking = places_in(renamed, truth) == UNLABELLED
    return replace(renamed, names=tuple(np.where(lacking, broader.names, renamed.names).tolist()))


def _has(classes: ClassList, name: str) -> bool:
    return name.casefold() in map(str.casefold, classes.names)
