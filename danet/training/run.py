"""One run: its training set, its first phase, its trainer and its clock."""

import copy
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import torch

from danet.data.classes import S3DIS_CLASSES
from danet.errors import FileError
from danet.models.card import Card, read_card
from danet.models.checkpoint import Checkpoint, UnsavedCheckpoint, load_checkpoint, round_matrices
from danet.models.device_choice import choose_device
from danet.models.networks import Network, build_network
from danet.progress import Progress, part
from danet.runtime.devices import using
from danet.runtime.process_group import join_process_group
from danet.training.data import Orient, Source, check_scans, room_training_set
from danet.training.inheritance import inherit, start_new_classes
from danet.training.log import tensorboard_log
from danet.training.loop import Trainer
from danet.training.monitor import Monitor
from danet.training.recipe import Recipe, read_recipe
from danet.training.retention import drawn_back, filled_in
from danet.training.shapes import shape_training_set
from danet.training.training_set import TrainingSet
from danet.training.watch import Watch

_SECONDS_TO_FINISH = 2.5  # the last step, saving, and the program's exit
_LEAST_SHARE_TO_TRAIN = 0.25  # of the time given, however long preparation took


@dataclass(frozen=True, eq=False)
class Run:
    recipe: Recipe
    parent: Checkpoint | None
    output: Path
    minutes: float | None
    started: float
    orient: Orient
    resume: bool
    watch: Watch | None
    logs: Path | None
    device: str
    monitor: Monitor

    def learn(
        self, sources: Sequence[Source], progress: Progress, once: bool = False
    ) -> Checkpoint:
        """With `once`, an output that this very run has already made is taken as it is."""
        recipe, parent, processes = self.recipe, self.parent, join_process_group()
        with tensorboard_log(self.logs) as log:
            with processes.in_turns():
                training_set = self._training_set(sources, part(progress, 0, 0.03))
            if parent is None and recipe.pretraining:
                parent = self._pretrained(part(progress, 0.03, 0.5))
                progress = part(progress, 0.5, 1)
            card = _described(training_set.card, recipe, parent, first_phase=self.parent is None)
            settings = f"{recipe.model_dump_json()}{card.model_dump_json()}{self.minutes}"
            card = card.updated(run=f"{zlib.crc32(settings.encode(), training_set.checksum):08x}")
            if once and self.output.exists():
                if read_card(self.output).run != card.run:
                    raise FileError(self.output, "is from another run; delete it to start anew")
                return load_checkpoint(self.output)
            self.monitor.check_free(self.output, card.run)
            card = card.updated(terms=_with_terms_of(training_set.data_sets, card.terms))
            trainer = self._trainer(training_set, card, parent)
            resume_file = Path(f"{self.output}.resume") if self.resume else None
            as_it_is = partial(self._checkpoint, trainer, card)
            after_step = partial(self.monitor.after, as_it_is=as_it_is, output=self.output, log=log)
            with drawn_back(trainer.network, recipe.retention.drawn_back):
                trainer.run(resume_file, card.run, part(progress, 0.03, 0.99), log, after_step)

        checkpoint = as_it_is().with_card(chosen_step=trainer.position.best_step)
        if training_set.calibrate:
            checkpoint = checkpoint.with_card(
                temperature=training_set.calibrate(checkpoint.network)
            )
        if processes.is_main:
            try:
                checkpoint.save(self.output)  # at once, so that a bad test cannot lose the run
            except FileError as error:
                raise UnsavedCheckpoint(error, checkpoint) from error
            if resume_file:
                resume_file.unlink(missing_ok=True)
            if training_set.tests:
                testing = checkpoint, self.device, part(progress, 0.99, 1)
                scores = {name: test(*testing) for name, test in training_set.tests.items()}
                checkpoint = checkpoint.with_card(scores=scores)
                checkpoint.save(self.output)
        processes.wait()
        return checkpoint

    def fold(self, rooms: list[Path], path: Path, area: int, progress: Progress) -> Checkpoint:
        folds = len(self.recipe.test_areas)
        if folds == 1:
            return self.learn(rooms, progress)
        logs = self.logs and self.logs / f"area_{area}"
        minutes = self.minutes and self.minutes / folds
        run = replace(self, output=path, logs=logs, minutes=minutes, started=time.monotonic())
        return run.learn(rooms, progress, once=self.resume)

    def _checkpoint(self, trainer: Trainer, card: Card) -> Checkpoint:
        """A copy of the network as it now is."""
        with using(trainer.device):
            network = cast(Network, copy.deepcopy(trainer.network).cpu().eval())
        if self.recipe.half:
            round_matrices(network)
        schedule = self.recipe.schedule.model_dump(mode="json") | {"steps": trainer.position.step}
        card = card.updated(curve=trainer.watch.curve, schedule=schedule)
        return Checkpoint(self.output.stem, card, network)

    def _trainer(self, training_set: TrainingSet, card: Card, parent: Checkpoint | None) -> Trainer:
        schedule, device = self.recipe.schedule, choose_device(self.device)
        with using(device):  # whose generator is seeded too
            torch.manual_seed(schedule.seed)
        network = build_network(card)
        if parent is not None:
            inherit(network, card, parent)
            if card.task == "rooms" and self.parent is not None:
                start_new_classes(network, len(parent.classes), training_set.batches)
        trainer = Trainer(
            network,
            training_set.batches,
            schedule,
            device,
            objective=training_set.objective,
            validator=training_set.validator,
            watch=self.watch,
        )
        # Only now, since making the optimisers loads much of torch.
        trainer.seconds = join_process_group().gather(self._seconds_left())[0]
        return trainer

    def _training_set(self, sources: Sequence[Source], progress: Progress) -> TrainingSet:
        recipe, parent = self.recipe, self.parent
        model = recipe if parent is None else parent.card
        card = Card(
            classes=S3DIS_CLASSES,
            architecture=model.architecture,
            preprocessing=model.preprocessing,
        )
        if recipe.task != "rooms":
            return shape_training_set(sources, recipe, card, progress)
        known, fill = None if parent is None else parent.classes, None
        if parent is not None and recipe.retention.sure < 1:
            fill = partial(filled_in, parent, recipe.retention.sure, self.device)
        return room_training_set(sources, recipe, card, known, self.orient, fill, progress)

    def _seconds_left(self) -> float | None:
        if self.minutes is None:
            return None
        left = self.started + 60 * self.minutes - _SECONDS_TO_FINISH - time.monotonic()
        return max(left, 60 * self.minutes * _LEAST_SHARE_TO_TRAIN)

    def _pretrained(self, progress: Progress) -> Checkpoint:
        """The recipe's first phase. Its result stays beside the output, for a rerun."""
        path = self.output.with_suffix(f".pretrained{self.output.suffix}")
        network = {name: getattr(self.recipe, name) for name in ("architecture", "preprocessing")}
        if path.exists():
            checkpoint = load_checkpoint(path, "rooms")
            if any(getattr(checkpoint.card, name) != value for name, value in network.items()):
                raise FileError(path, "is from a run with another network; delete it to start anew")
            return checkpoint
        first = read_recipe(self.recipe.pretraining).model_copy(update=network)
        check_scans([], [], first)
        logs, minutes = self.logs and self.logs / "pretraining", self.minutes and self.minutes / 2
        run = replace(self, recipe=first, output=path, logs=logs, minutes=minutes)
        return replace(run, monitor=Monitor()).learn([], progress)


def _with_terms_of(data_sets: Sequence[str], terms: str) -> str:
    unsaid = (name for name in data_sets if name not in terms)
    sentences = [f"For non-commercial research only, as {name} is." for name in unsaid]
    return " ".join([*sentences, terms]).strip()


def _described(card: Card, recipe: Recipe, parent: Checkpoint | None, first_phase: bool) -> Card:
    card = card.updated(
        summary=recipe.summary,
        temperature=recipe.temperature,
        training_data=recipe.training_data or card.training_data,
        terms=recipe.terms,
        known_failures=recipe.known_failures,
    )
    if parent is None:
        return card
    if not first_phase:
        origin = f"Started from {parent.name}: {parent.card.training_data}"
        card = card.updated(training_data=f"{card.training_data} {origin}")
    if parent.card.terms not in card.terms and not (first_phase and card.terms):
        card = card.updated(terms=f"{card.terms} {parent.card.terms}".strip())
    return card.updated(trained_on=tuple(dict.fromkeys(card.trained_on + parent.card.trained_on)))
