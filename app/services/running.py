"""Runs models on the open scan. Call these from a job."""

from collections.abc import Sequence
from typing import NamedTuple

from danet.errors import DanetError
from danet.geometry.orientation import Orientation
from danet.models.checkpoint_file import open_model
from danet.models.model import Model
from danet.models.options import Options
from danet.models.predictions import load_predictions
from danet.models.result import Result
from danet.progress import Progress, part

from ..state.checkpoints import checkpoint_title, for_shapes, imported_source
from ..state.snapshot import State
from ..state.upright import UprightScan

LOADING_NETWORK = "load network"  # the key of the job that imports torch at the start


def model_of(state: State, key: str) -> Model:
    if (source := imported_source(key)) is None:
        return open_model(key)
    return load_predictions(source, state.class_lists.get(key), name=checkpoint_title(key))


def options_of(state: State, orientation: Orientation | None) -> Options:
    return Options(
        device=state.device,
        thorough=state.thorough,
        even_if_no_room=state.even_if_no_room,
        orientation=orientation,
        class_list=state.labelling.class_list,
    )


class Outcome(NamedTuple):
    room: UprightScan  # as those models have the scan stand
    results: dict[str, Result]
    faults: list[DanetError]  # of the models that gave none


def run_models(state: State, keys: Sequence[str], progress: Progress) -> Outcome:
    room, results, faults = state.opened, {}, []
    is_object = all(map(for_shapes, (*keys, *state.results)))
    if keys and is_object != room.is_object:
        room = room.as_object() if is_object else UprightScan.upright(room.scan, room.overrides)
    options = options_of(state, room.orientation)
    for number, key in enumerate(keys):
        step = part(progress, number / len(keys), (number + 1) / len(keys))
        step(0, "Loading")
        try:
            results[key] = model_of(state, key).predict(room.scan, options, step)
        except DanetError as error:
            faults.append(error)
    return Outcome(room, results, faults)
