"""What `evaluate` and `compare` share: the models that they are given, and the notes on them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from danet.cli.terminal import terms_line, warn
from danet.io import Numbering, read_class_list
from danet.models.card import Task
from danet.models.checkpoint_file import open_models
from danet.models.model import Model
from danet.models.predictions import load_predictions

if TYPE_CHECKING:
    from danet.analysis.evaluation import Evaluation

CheckpointsOption = Annotated[
    list[str] | None,
    Option(
        "--checkpoint",
        metavar="NAME|FILE",
        help="A shipped checkpoint or a checkpoint file. May be repeated.",
    ),
]
PredictionsOption = Annotated[
    list[str] | None,
    Option(
        "--predictions",
        metavar="FILE",
        help="Another method's labels: a file, a folder of them, or field:NAME. May be repeated.",
    ),
]
PredictionsClassListOption = Annotated[
    Numbering | None,
    Option(
        "--predictions-class-list",
        parser=read_class_list,
        metavar="NAME|FILE",
        help="What their numbers stand for, if they are not numbered as the true labels are.",
    ),
]


def models_of(
    checkpoints: Sequence[str] | None,
    predictions: Sequence[str] | None,
    class_list: Numbering | None,
    task: Task | None = None,
) -> list[Model]:
    """The checkpoints, and then the other methods' labels."""
    others = [load_predictions(source, class_list) for source in predictions or ()]
    return open_models([*(checkpoints or ()), *others], task)


def warn_of_terms(models: Sequence[Model]) -> None:
    for model in models:
        if model.card:
            warn(terms_line(model.name, model.card.terms))


def warn_of_rooms(evaluations: Sequence["Evaluation"]) -> None:
    """Each room's notes, with the model's name on those that do not hold for all."""
    for results in zip(*(each.rooms for each in evaluations), strict=True):
        common = [note for note in results[0].notes if all(note in r.notes for r in results)]
        for note in common:
            warn(f"{results[0].path}: {note}")
        for each, room in zip(evaluations, results, strict=True):
            for note in room.notes:
                if note not in common:
                    warn(f"{each.checkpoint}: {room.path}: {note}")
