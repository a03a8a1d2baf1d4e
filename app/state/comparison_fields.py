"""The fields that set a pane's checkpoint against the truth or against another checkpoint."""

from dataclasses import replace

from danet.analysis import differences
from danet.analysis.matching import why_no_truth
from danet.data.fields import Field
from danet.progress import Progress

from .checkpoints import checkpoint_title
from .fields import field_kind, has_attention, has_result, has_truth
from .scoring import scored_result
from .snapshot import State, labelled_scan

_PAIR = ("checkpoint", "compared", "results")


def counterpart(state: State, checkpoint: str) -> str:
    """What `checkpoint` is set against: the first other one with a result, the panes' first."""
    others = (name for name in (*state.compared, *state.results) if name != checkpoint)
    return next((name for name in others if name in state.results), "")


def can_be_scored(state: State, checkpoint: str) -> str | None:
    if reason := has_truth(state, checkpoint) or has_result(state, checkpoint):
        return reason
    reason = why_no_truth(labelled_scan(state), scored_result(state, checkpoint).classes)
    return reason and f"This scan {reason}."


def has_counterpart(state: State, checkpoint: str) -> str | None:
    if counterpart(state, checkpoint):
        return has_result(state, checkpoint)
    return has_result(state, checkpoint) or "Segment with a second checkpoint to compare."


def _both_can_be_scored(state: State, checkpoint: str) -> str | None:
    return can_be_scored(state, checkpoint) or can_be_scored(state, counterpart(state, checkpoint))


def _both_have_attention(state: State, checkpoint: str) -> str | None:
    return has_attention(state, checkpoint) or has_attention(state, counterpart(state, checkpoint))


@field_kind("errors", "Errors", needs=(can_be_scored,), uses=("checkpoint", "truth"))
def errors(state: State, checkpoint: str, progress: Progress) -> Field:
    field = differences.errors(labelled_scan(state), scored_result(state, checkpoint))
    return replace(field, name="Errors")


@field_kind(
    "disagreement",
    "Disagreement",
    needs=(has_counterpart,),
    uses=(*_PAIR, "vocabulary"),
)
def disagreement(state: State, checkpoint: str, progress: Progress) -> Field:
    other = counterpart(state, checkpoint)
    field = differences.disagreement([scored_result(state, each) for each in (other, checkpoint)])
    return replace(field, name=f"Disagreement with {checkpoint_title(other)}")


@field_kind(
    "fixed_or_broken",
    "Fixed or broken",
    needs=(has_truth, has_counterpart, _both_can_be_scored),
    uses=(*_PAIR, "truth"),
)
def fixed_or_broken(state: State, checkpoint: str, progress: Progress) -> Field:
    other = counterpart(state, checkpoint)
    results = scored_result(state, other), scored_result(state, checkpoint)
    field = differences.fixed_or_broken(labelled_scan(state), *results)
    return replace(field, name=f"Change from {checkpoint_title(other)}")


@field_kind(
    "attention_difference",
    "Attention difference",
    needs=(has_counterpart, _both_have_attention),
    uses=(*_PAIR, "stage"),
    colormap="coolwarm",
    centred=True,
)
def attention_difference(state: State, checkpoint: str, progress: Progress) -> Field:
    other = counterpart(state, checkpoint)
    results = state.results[other], state.results[checkpoint]
    stage = min(state.stage, *(result.stage_count for result in results))
    field = differences.attention_difference(*results, stage)
    return replace(field, name=f"Attention minus {checkpoint_title(other)}’s, stage {stage}")
