"""What the window scores: checkpoints as their files now are, under the user's class names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from danet.analysis.matching import places_in
from danet.data.classes import UNLABELLED, ClassList
from danet.data.scan import Scan
from danet.editing.vocabulary import Vocabulary
from danet.models.card import Card
from danet.models.model import Model
from danet.models.options import DEFAULTS, Options
from danet.models.result import Result
from danet.progress import Progress, silent

from .checkpoints import card_of
from .snapshot import State


def scored_result(state: State, checkpoint: str) -> Result:
    """The result to set against the truth, or against another."""
    result = state.results[checkpoint]
    truth = state.truth.classes if state.truth else None
    classes = _renamed(result.classes, state.vocabulary, truth)
    return result if classes == result.classes else replace(result, classes=classes)


def scored_model(model: Model, vocabulary: Vocabulary, as_read: Scan) -> Model:
    """`model`, with results that can be set against the truth under the user's names."""
    return _Renaming(model.name, model.card, model, vocabulary, as_read.classes)


@dataclass(frozen=True, eq=False)
class _Renaming(Model):
    inner: Model
    vocabulary: Vocabulary
    file_classes: ClassList  # which imported numbers index, whatever the user has merged or added

    @property
    def classes(self) -> ClassList | None:
        own = self.inner.classes
        return None if own is None else _renamed(own, self.vocabulary, None)

    def predict(
        self, scan: Scan, options: Options = DEFAULTS, progress: Progress = silent
    ) -> Result:
        unlabelled = replace(scan, labels=None, classes=self.file_classes)
        result = self.inner.predict(unlabelled, options, progress)
        return replace(
            result, scan=scan, classes=_renamed(result.classes, self.vocabulary, scan.classes)
        )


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
