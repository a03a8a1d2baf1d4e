"""From labelled data and a recipe to a checkpoint file."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from danet.data.scan import Scan
from danet.errors import DanetError, FileError
from danet.geometry.orientation import Axis, Orientation, Units
from danet.io import ClassListSource
from danet.io.formats import format_of
from danet.io.targets import check_target
from danet.models.card import SUFFIX, checkpoint_path
from danet.models.checkpoint import Checkpoint, load_checkpoint
from danet.models.device_choice import choose_device
from danet.models.options import Options
from danet.progress import Progress, part, silent
from danet.runtime.process_group import join_process_group
from danet.training.assessment import calibrated, scored, with_truth
from danet.training.data import Orient, Source, check_scans, scans_of
from danet.training.folds import run_folds
from danet.training.monitor import Monitor, SetScores
from danet.training.recipe import Recipe, Retention, read_recipe
from danet.training.run import Run
from danet.training.watch import Watch


def train(
    scans: Source | Sequence[Source],
    output: str | PathLike[str],
    *,
    recipe: Recipe | str | PathLike[str] | None = None,
    parent: Checkpoint | str | PathLike[str] | None = None,
    minutes: float | None = None,
    started: float | None = None,
    calibrate: Source | Sequence[Source] = (),
    validate: Mapping[str, Source | Sequence[Source]] | None = None,
    validate_every: int | None = None,
    on_validation: Callable[[int, SetScores], None] | None = None,
    snapshot_every: int | None = None,
    units: Units | str | None = None,
    up: Axis | str | None = None,
    tilt: tuple[float, float] | None = None,
    floor: float | None = None,
    orientation: Orientation | None = None,
    orient: Orient | None = None,
    class_list: ClassListSource | None = None,
    label_field: str | None = None,
    resume: bool = True,
    watch: Watch | None = None,
    tensorboard: str | PathLike[str] | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Checkpoint:
    """Train on `scans` or a data set's folder, from `parent` if given, and save as `output`.

    `minutes` replaces the recipe's steps; it counts from `started`, a `time.monotonic()`, or from
    now. With `resume`, a run that was cancelled or killed goes on from `output` + ".resume" when it
    is called again. `watch` shows the curve so far, and can end the run early. `calibrate` and the
    named sets of `validate` are scans kept out of training: the first sets the temperature, the
    others the card's scores. Every `validate_every` steps those are logged and given to
    `on_validation`, and every `snapshot_every` steps a checkpoint is saved beside `output`.
    `orient` gives each scan an orientation of its own, in place of `units` and the like.
    """
    started, output, processes = started or time.monotonic(), Path(output), join_process_group()
    choose_device(device := processes.device(device))
    scans, calibrate = _listed(scans), _listed(calibrate)
    sets = {name: _listed(sources) for name, sources in (validate or {}).items()}
    held_out = [*calibrate, *(source for sources in sets.values() for source in sources)]
    inputs: list[str | PathLike[str]] = []
    if parent is not None and not isinstance(parent, Checkpoint):
        inputs.append(checkpoint_path(parent))
        parent = load_checkpoint(parent)
    recipe = _recipe_for(recipe, parent).with_labelling(class_list, label_field)
    if minutes is not None and not 0 < minutes < math.inf:
        raise DanetError(f"The time must be above zero, not {minutes} minutes.")
    if output.is_dir() or not output.parent.is_dir():
        raise FileError(output, "cannot be written: name a file in a folder that exists")
    if format_of(output):  # such as a scan to train on, which would be replaced
        raise FileError(output, f"that is a scan's name; end the checkpoint's in {SUFFIX}")
    check_scans(scans, held_out, recipe)
    inputs += [each for each in (*scans, *held_out) if isinstance(each, str | PathLike)]
    check_target(output, "checkpoint", inputs)

    stated = Options(units=units, up=up, tilt=tilt, floor=floor, orientation=orientation)
    if stated != Options() and (recipe.takes_a_data_set or recipe.task != "rooms"):
        raise DanetError("This recipe takes a data set as it is published, and no orientation.")
    orient = orient or stated.orient
    read = partial(scans_of, labelling=recipe.labelling, progress=silent)

    def score(checkpoint: Checkpoint, progress: Progress = silent) -> SetScores:
        return {
            name: scored(checkpoint, read(sources, progress=progress), orient, device).summary()
            for name, sources in sets.items()
        }

    monitor = Monitor(validate_every, snapshot_every, score if sets else None, on_validation)
    for scan in read(held_out if validate_every else ()):
        with_truth(scan)  # or one without labels would end the run halfway
    logs = Path(tensorboard) if tensorboard and processes.is_main else None
    run = Run(
        recipe, parent, output, minutes, started, orient, resume, watch, logs, device, monitor
    )
    end = 0.98 if held_out else 1
    if recipe.test_areas:
        learning = part(progress, 0, end)
        checkpoint = run_folds(scans, recipe.test_areas, output, run.fold, device, learning)
    else:
        checkpoint = run.learn(scans, part(progress, 0, end))
    if processes.is_main and (held_out or recipe.test_areas):
        scoring = part(progress, end, 1)
        if calibrate:
            checkpoint = calibrated(checkpoint, read(calibrate, progress=scoring), orient, device)
        scores = checkpoint.card.scores | score(checkpoint, scoring)
        checkpoint = checkpoint.with_card(scores=scores)
        checkpoint.save(output)
    processes.wait()
    return checkpoint


def _listed(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, Scan | str | PathLike) else list(sources)


def _recipe_for(recipe: Recipe | str | PathLike[str] | None, parent: Checkpoint | None) -> Recipe:
    if recipe is None and parent is not None and parent.card.task != "rooms":
        changes = {"task": parent.card.task, "retention": Retention()}
        return read_recipe("fine-tune").model_copy(update=changes)
    if not isinstance(recipe, Recipe):
        recipe = read_recipe(recipe or ("default" if parent is None else "fine-tune"))
    if parent is not None:
        parent.card.check_task(parent.name, recipe.task)
    elif recipe.retention != Retention():
        raise DanetError("This recipe fine-tunes: name the checkpoint to start from, with --from.")
    return recipe
