"""The table of charts, and how each is made from the state."""

from collections.abc import Callable
from dataclasses import dataclass

from danet.data.fields import Field
from danet.errors import DanetError
from danet.progress import silent

from ..state.checkpoints import checkpoint_title, titles
from ..state.comparison_fields import can_be_scored, counterpart, has_counterpart
from ..state.fields import has_attention, kind_of, labels_key, stage_and_channel
from ..state.look import Hiding
from ..state.scoring import scored_result
from ..state.snapshot import State
from .against_density import AccuracyDensity, DensityAttention
from .bars import ClassIoU, ClassShares
from .chart import Chart
from .curves import local_attention, training
from .histogram import Histogram
from .matrix import ClassMatrix
from .plan import ChartPlan, LookUp


@dataclass(frozen=True)
class ChartKind:
    title: str
    plan: Callable[[State, LookUp], ChartPlan]
    needs_result: bool = True
    is_score: bool = False  # which flatters a checkpoint that was trained on the scan
    of_a_field: bool = False  # of `State.chart_field`


def chart_kind(key: str) -> ChartKind:
    if key not in CHARTS:
        raise DanetError(f"There is no chart {key!r}. Choose from {', '.join(CHARTS)}.")
    return CHARTS[key]


def make_chart(key: str, state: State) -> Chart:
    """A chart of `CHARTS` without a window; slow fields are computed on the spot."""

    def look_up(field: str, checkpoint: str) -> Field:
        _require(kind_of(field).missing(state, checkpoint))
        return kind_of(field).compute(state, checkpoint, silent)

    return chart_kind(key).plan(state, look_up).make()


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


def _class_shares(state: State, look_up: LookUp) -> ChartPlan:
    checkpoint = _needs_room(state)
    for key, field in _class_fields(state, look_up).items():
        is_its = state.result and "checkpoint" in kind_of(key).uses
        source = checkpoint_title(checkpoint) if is_its else ""
        return ChartPlan(ClassShares, (field, state.hidden_classes, source))
    raise DanetError(f"Click {state.run_verb} to see each class’s share of the points.")


def _histogram(state: State, look_up: LookUp) -> ChartPlan:
    field = look_up(state.chart_field, _needs_room(state))
    if field.classes:
        return ChartPlan(ClassShares, (field, state.hidden_classes))
    _require("Colour has no histogram." if field.values.ndim > 1 else None)
    split = next(iter(_class_fields(state, look_up).values()), None)
    log = kind_of(state.chart_field).density and state.log_density
    return ChartPlan(Histogram, (field, split, log, _hiding(state, look_up)))


def _against_density(maker: Callable[..., Chart], key: str) -> Callable[[State, LookUp], ChartPlan]:
    def plan(state: State, look_up: LookUp) -> ChartPlan:
        checkpoint = _needs_room(state)
        field, density = look_up(key, checkpoint), look_up("density", checkpoint)
        source, hiding = checkpoint_title(checkpoint), _hiding(state, look_up)
        arguments = (density, field, source, state.log_density, hiding)
        return ChartPlan(maker, arguments)

    return plan


class _Prediction(Field):
    """Equal to another of the same values and classes, as a plan needs."""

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


def _against_truth(maker: Callable[..., Chart]) -> Callable[[State, LookUp], ChartPlan]:
    def plan(state: State, look_up: LookUp) -> ChartPlan:
        checkpoint = _needs_room(state)
        _require(can_be_scored(state, checkpoint))
        fields = look_up("truth", checkpoint), _scored(state, checkpoint)
        return ChartPlan(maker, (*fields, "truth", checkpoint_title(checkpoint)))

    return plan


def agreement_plan(state: State, first: str, second: str) -> ChartPlan:
    fields = _scored(state, first), _scored(state, second)
    names = checkpoint_title(first), checkpoint_title(second)
    return ChartPlan(ClassMatrix, (*fields, *names, False))


def _agreement(state: State, look_up: LookUp) -> ChartPlan:
    checkpoint = _needs_room(state)
    _require(has_counterpart(state, checkpoint))
    return agreement_plan(state, checkpoint, counterpart(state, checkpoint))


def _local_attention(state: State, look_up: LookUp) -> ChartPlan:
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
    return ChartPlan(local_attention, (results, stage, channel))


def _training(measure: str) -> Callable[[State, LookUp], ChartPlan]:
    return lambda state, look_up: ChartPlan(training, (titles(state.compared), measure))


CHARTS = {
    "shares": ChartKind("Class shares", _class_shares),
    "histogram": ChartKind("Histogram", _histogram, needs_result=False, of_a_field=True),
    "density-attention": ChartKind(
        "Attention against density", _against_density(DensityAttention, "attention")
    ),
    "density-accuracy": ChartKind(
        "Accuracy against density", _against_density(AccuracyDensity, "errors"), is_score=True
    ),
    "iou": ChartKind("IoU by class", _against_truth(ClassIoU), is_score=True),
    "confusion": ChartKind("Confusion matrix", _against_truth(ClassMatrix), is_score=True),
    "agreement": ChartKind("Agreement matrix", _agreement),
    "local-attention": ChartKind("Local attention", _local_attention),
    "training-loss": ChartKind("Training loss", _training("loss"), needs_result=False),
    "training-accuracy": ChartKind("Training accuracy", _training("accuracy"), needs_result=False),
}
