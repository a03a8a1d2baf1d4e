"""The table of charts, and how each is made from the state. Importing it loads no matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from danet.data.fields import Field
from danet.errors import DanetError
from danet.progress import silent

from ..state.checkpoints import checkpoint_title, classifies, titles
from ..state.comparison_fields import can_be_scored, counterpart, has_counterpart
from ..state.fields import has_attention, kind_of, labels_key, stage_and_channel
from ..state.look import Hiding
from ..state.scoring import scored_result
from ..state.snapshot import State

if TYPE_CHECKING:
    from .chart import Chart

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
LookUp = Callable[[str, str], Field]
"""Gives a field by its key and a checkpoint, or raises a DanetError that says why it cannot."""


@dataclass(frozen=True)
class Recipe:
    """A chart not yet made. Equal recipes make equal charts, so nothing is redrawn in vain."""

    maker: str  # "module.callable", within this package
    arguments: tuple[Any, ...]

    def make(self) -> "Chart":
        module, name = self.maker.split(".")
        return getattr(import_module(f".{module}", __package__), name)(*self.arguments)


@dataclass(frozen=True)
class ChartKind:
    title: str
    recipe: Callable[[State, LookUp], Recipe]


def make_chart(key: str, state: State) -> "Chart":
    """A chart of `CHARTS` without a window; slow fields are computed on the spot."""
    if key not in CHARTS:
        raise DanetError(f"There is no chart {key!r}. Choose from {', '.join(CHARTS)}.")

    def look_up(field: str, checkpoint: str) -> Field:
        _require(kind_of(field).missing(state, checkpoint))
        return kind_of(field).compute(state, checkpoint, silent)

    return CHARTS[key].recipe(state, look_up).make()


def _require(reason: str | None) -> None:
    if reason:
        raise DanetError(reason)


def _needs_room(state: State) -> str:
    """The active pane's checkpoint, once there is a room to run it on."""
    _require(None if state.room else "Open a scan first.")
    return state.pane.checkpoint


def _class_fields(state: State, look_up: LookUp) -> dict[str, Field]:
    """By key: the active pane's classes if it shows any, then those that it hides by."""
    checkpoint, own = state.pane.checkpoint, state.pane.field
    labels = labels_key(state, own, checkpoint)
    fields = {
        key: look_up(key, checkpoint)
        for key in (own, labels)
        if not (kind_of(key).slow or kind_of(key).missing(state, checkpoint))
    }
    return {key: field for key, field in fields.items() if field.classes}


def _hiding(state: State, look_up: LookUp) -> Hiding:
    fields = _class_fields(state, look_up).values() if state.hidden_classes else ()
    return Hiding(state.hidden_classes, tuple(fields))


def _class_shares(state: State, look_up: LookUp) -> Recipe:
    checkpoint = _needs_room(state)
    for key, field in _class_fields(state, look_up).items():
        is_its = state.result and "checkpoint" in kind_of(key).uses
        source = checkpoint_title(checkpoint) if is_its else ""
        return Recipe("bars.ClassShares", (field, state.hidden_classes, source))
    if classifies(checkpoint):
        raise DanetError("A shape has one class. Its probabilities are under Compare.")
    raise DanetError("Click Segment to see each class’s share of the points.")


def _histogram(state: State, look_up: LookUp) -> Recipe:
    field = look_up(state.chart_field, _needs_room(state))
    if field.classes:
        return Recipe("bars.ClassShares", (field, state.hidden_classes))
    _require("Colour has no histogram." if field.values.ndim > 1 else None)
    split = next(iter(_class_fields(state, look_up).values()), None)
    log = kind_of(state.chart_field).density and state.log_density
    return Recipe("histogram.Histogram", (field, split, log, _hiding(state, look_up)))


def _against_density(maker: str, key: str) -> Callable[[State, LookUp], Recipe]:
    def recipe(state: State, look_up: LookUp) -> Recipe:
        checkpoint = _needs_room(state)
        field, density = look_up(key, checkpoint), look_up("density", checkpoint)
        source, hiding = checkpoint_title(checkpoint), _hiding(state, look_up)
        arguments = (density, field, source, state.log_density, hiding)
        return Recipe(f"against_density.{maker}", arguments)

    return recipe


class _Prediction(Field):
    """Equal to another of the same values and classes, as a recipe needs."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Field)
            and self.values is other.values
            and self.classes == other.classes
        )


def _scored(state: State, checkpoint: str) -> Field:
    _require(kind_of("prediction").missing(state, checkpoint))
    result = scored_result(state, checkpoint)
    return _Prediction("", result.prediction, classes=result.classes)


def _against_truth(maker: str) -> Callable[[State, LookUp], Recipe]:
    def recipe(state: State, look_up: LookUp) -> Recipe:
        checkpoint = _needs_room(state)
        _require(can_be_scored(state, checkpoint))
        fields = look_up("truth", checkpoint), _scored(state, checkpoint)
        return Recipe(maker, (*fields, "truth", checkpoint_title(checkpoint)))

    return recipe


def agreement_recipe(state: State, first: str, second: str) -> Recipe:
    fields = _scored(state, first), _scored(state, second)
    names = checkpoint_title(first), checkpoint_title(second)
    return Recipe("matrix.ClassMatrix", (*fields, *names, False))


def _agreement(state: State, look_up: LookUp) -> Recipe:
    checkpoint = _needs_room(state)
    _require(has_counterpart(state, checkpoint))
    return agreement_recipe(state, checkpoint, counterpart(state, checkpoint))


def _local_attention(state: State, look_up: LookUp) -> Recipe:
    checkpoint = _needs_room(state)
    _require(has_attention(state, checkpoint))
    stage, channel = stage_and_channel(state, checkpoint)
    # One channel's number means nothing in another network.
    names = state.compared if channel is None else (checkpoint,)
    results = {
        title: state.results[name]
        for name, title in titles(names).items()
        if not has_attention(state, name) and state.results[name].stage_count >= stage
    }
    return Recipe("curves.local_attention", (results, stage, channel))


def _training(measure: str) -> Callable[[State, LookUp], Recipe]:
    return lambda state, look_up: Recipe("curves.training", (titles(state.compared), measure))


CHARTS = {
    "shares": ChartKind("Class shares", _class_shares),
    "histogram": ChartKind("Histogram", _histogram),
    "density-attention": ChartKind(
        "Attention against density", _against_density("DensityAttention", "attention")
    ),
    "density-accuracy": ChartKind(
        "Accuracy against density", _against_density("AccuracyDensity", "errors")
    ),
    "iou": ChartKind("IoU by class", _against_truth("bars.ClassIoU")),
    "confusion": ChartKind("Confusion matrix", _against_truth("matrix.ClassMatrix")),
    "agreement": ChartKind("Agreement matrix", _agreement),
    "local-attention": ChartKind("Local attention", _local_attention),
    "training-loss": ChartKind("Training loss", _training("loss")),
    "training-accuracy": ChartKind("Training accuracy", _training("accuracy")),
}
