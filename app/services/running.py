"""Runs checkpoints on the open scan. For jobs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import danet
from danet.progress import Progress, part

from ..state.checkpoints import classifies
from ..state.snapshot import State
from ..state.upright import UprightScan

if TYPE_CHECKING:
    from danet.models.result import Result

LOADING_NETWORK = "load network"  # the key of the job that imports torch at the start
Segmentations = dict[str, "Result"]
Classifications = dict[str, "Result"]


def run_checkpoints(
    state: State, checkpoints: Sequence[str], progress: Progress
) -> tuple[UprightScan, Segmentations, Classifications]:
    """The room is another if the scan had to stand as an object, or as a room again."""
    room, count = state.opened, len(checkpoints)
    is_object = all(map(classifies, (*checkpoints, *state.results)))
    if checkpoints and is_object != room.is_object:
        room = room.as_object() if is_object else UprightScan.upright(room.scan, room.overrides)
    results, classified = {}, {}
    for number, checkpoint in enumerate(checkpoints):
        progress(number / count, "Loading the network")
        if classifies(checkpoint):
            classified[checkpoint] = danet.classify(
                room.scan, checkpoint, up=room.overrides.up, device=state.device
            ).result
            continue
        results[checkpoint] = danet.segment(
            room.scan,
            checkpoint,
            device=state.device,
            orientation=room.orientation,
            thorough=state.thorough,
            even_if_no_room=state.even_if_no_room,
            progress=part(progress, number / count, (number + 1) / count),
        )
    return room, results, classified
