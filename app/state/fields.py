"""The table of what a pane can be coloured by. A new field is one function under `@field_kind`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from danet.data.fields import Field
from danet.editing.vocabulary import Vocabulary
from danet.models.result import Result, density_field
from danet.progress import Progress

from .checkpoints import checkpoint_title
from .snapshot import State

Compute = Callable[[State, str, Progress], Field]
"""Takes the state and a checkpoint."""
Need = Callable[[State, str], str | None]
"""Takes the same, and returns a sentence on what is missing, if anything is."""


@dataclass(frozen=True)
class FieldKind:
    title: str
    compute: Compute
    needs: tuple[Need, ...] = ()
    uses: tuple[str, ...] = ()  # State attributes that the values depend on, besides the room;
    # "checkpoint" stands for the given checkpoint's result
    slow: bool = False  # computed in a job
    colormap: str = "viridis"
    limits: tuple[float, float] | None = None  # else a robust range of the values
    centred: bool = False  # the range is symmetric about zero
    density: bool = False  # follows the linear or log setting

    def missing(self, state: State, checkpoint: str) -> str | None:
        """Why the field cannot be shown now, or None if it can."""
        if state.room is None:
            return "Open a scan first."
        return next(filter(None, (need(state, checkpoint) for need in self.needs)), None)


FIELDS: dict[str, FieldKind] = {}
LABEL_FIELDS = ("truth", "corrected")  # those that show corrections
_FROM_FILE = "file:"


def field_kind(key: str, title: str, **traits: object) -> Callable[[Compute], Compute]:
    def register(compute: Compute) -> Compute:
        FIELDS[key] = FieldKind(title, compute, **traits)  # type: ignore[arg-type]
        return compute

    return register


def field_keys(state: State) -> list[str]:
    """The table's keys, then one for each other column of the open file."""
    columns = state.room.scan.fields.items() if state.room else ()
    return [*FIELDS, *(_FROM_FILE + name for name, values in columns if values.ndim == 1)]


def kind_of(key: str) -> FieldKind:
    if key in FIELDS:
        return FIELDS[key]
    name = key.removeprefix(_FROM_FILE)

    def column(state: State, checkpoint: str, progress: Progress) -> Field:
        values, classes = state.opened.scan.fields[name], state.opened.scan.field_classes.get(name)
        return Field(name, values.astype(np.int16) if classes else values, classes=classes)

    def has_column(state: State, checkpoint: str) -> str | None:
        return None if key in field_keys(state) else f"This scan has no field {name}."

    return FieldKind(name, column, needs=(has_column,))


def labels_key(state: State, key: str, checkpoint: str) -> str:
    """The field whose classes can be hidden in a pane that shows the field `key`."""
    if key in (*LABEL_FIELDS, "prediction"):
        return key
    if checkpoint not in state.results:
        return "truth"
    return "prediction" if state.corrections.is_empty else "corrected"


def has_color(state: State, checkpoint: str) -> str | None:
    return "This scan has no colour." if state.opened.scan.colors is None else None


def has_truth(state: State, checkpoint: str) -> str | None:
    return "This scan has no true labels." if state.truth is None else None


def has_result(state: State, checkpoint: str) -> str | None:
    if checkpoint in state.results:
        return None
    return f"Click {state.run_verb} to run {checkpoint_title(checkpoint)}."


def _result_has(what: str, has: Callable[[Result], object]) -> Need:
    def need(state: State, checkpoint: str) -> str | None:
        if checkpoint in state.results and not has(state.results[checkpoint]):
            return f"{checkpoint_title(checkpoint)} has no {what}."
        return has_result(state, checkpoint)

    return need


has_confidence = _result_has("confidence", lambda result: result.confidence is not None)
has_trace = _result_has("network to look into", lambda result: result.trace)
has_attention = _result_has("IAM, so it has no attention", lambda result: result.has_attention)


def stage_and_channel(state: State, checkpoint: str) -> tuple[int, int | None]:
    """The chosen stage and channel, as far as this checkpoint's network has them."""
    result = state.results[checkpoint]
    stage = min(state.stage, result.stage_count)
    channels = range(result.trace.channel_count(stage) if result.trace else 0)
    return stage, state.channel if state.channel in channels else None


@field_kind("rgb", "Colour", needs=(has_color,))
def rgb(state: State, checkpoint: str, progress: Progress) -> Field:
    """The one field with three values a point."""
    colors = state.opened.scan.colors
    assert colors is not None
    return Field("Colour", colors)


@field_kind("height", "Height", colormap="cividis")
def height(state: State, checkpoint: str, progress: Progress) -> Field:
    return Field("Height", state.opened.positions[:, 2], "m")


@field_kind(
    "prediction",
    "Predicted class",
    needs=(has_result,),
    uses=("checkpoint", "results", "baseline", "vocabulary"),
)
def prediction(state: State, checkpoint: str, progress: Progress) -> Field:
    result = state.results[checkpoint]
    # Panes share one legend, so the first pane's colour for a name holds in all.
    baseline = Vocabulary(state.results.get(state.baseline, result).classes)
    colors = state.vocabulary.applied_to(baseline.applied_to(result.classes)).colors
    classes = replace(result.classes, colors=colors)
    return replace(result.field("prediction"), name="Predicted class", classes=classes)


@field_kind("corrected", "Corrected class", uses=("checkpoint", "corrections"))
def corrected(state: State, checkpoint: str, progress: Progress) -> Field:
    """The corrections over the prediction or, until there is one, over the file's labels."""
    scan, result = state.opened.scan, state.results.get(checkpoint)
    base = (result.prediction, result.classes) if result else (scan.labels, scan.classes)
    return state.corrections.over("Corrected class", *base)


@field_kind("truth", "True class", needs=(has_truth,), uses=("truth",))
def truth(state: State, checkpoint: str, progress: Progress) -> Field:
    assert state.truth
    return state.truth


@field_kind(
    "confidence", "Confidence", needs=(has_confidence,), uses=("checkpoint",), limits=(0, 1)
)
def confidence(state: State, checkpoint: str, progress: Progress) -> Field:
    return replace(state.results[checkpoint].field("confidence"), name="Confidence")


@field_kind("density", "KDE density", uses=("bandwidth",), slow=True, density=True)
def density(state: State, checkpoint: str, progress: Progress) -> Field:
    field = density_field(state.opened.scan, state.opened.orientation, state.bandwidth, progress)
    return replace(field, name=f"KDE density, σ = {state.bandwidth:.3g} m")


@field_kind(
    "network_density",
    "Network density",
    needs=(has_trace,),
    uses=("checkpoint", "level"),
    density=True,
)
def network_density(state: State, checkpoint: str, progress: Progress) -> Field:
    result = state.results[checkpoint]
    level = min(state.level, result.stage_count)
    return Field(f"Network density, level {level}", result.network_density(level))


@field_kind(
    "attention",
    "IAM attention",
    needs=(has_attention,),
    uses=("checkpoint", "stage", "channel"),
    colormap="plasma",
)
def attention(state: State, checkpoint: str, progress: Progress) -> Field:
    stage, channel = stage_and_channel(state, checkpoint)
    which = "mean" if channel is None else f"channel {channel}"
    field = state.results[checkpoint].field("attention", stage=stage, channel=channel)
    return replace(field, name=f"Attention, stage {stage}, {which}")
