"""The training loop. Step n depends only on the seed and n, so a resumed run equals a whole one."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from danet.errors import DanetError, FileError
from danet.geometry.pyramid import Pyramid, stack
from danet.models.card import CurvePoint
from danet.models.room_inputs import Sample
from danet.nn.graph import Graph
from danet.progress import Cancelled, Progress
from danet.runtime.devices import mixed_precision, upload, using
from danet.runtime.process_group import join_process_group
from danet.training.loaders import in_loaders
from danet.training.log import Log, no_log
from danet.training.loss import offset_loss, segmentation_loss
from danet.training.optimizer import build_optimizers
from danet.training.recipe import Schedule
from danet.training.resuming import Position, Weights, load_run, save_run
from danet.training.watch import Watch

# Shares of a run at which it is validated. Earlier, while the rate is high, a small held-out
# set would now and then favour weights that are worse on all else.
_VALIDATIONS = (0.75, 0.8, 0.85, 0.9, 0.95, 1.0)


@dataclass(frozen=True, eq=False)
class Batch:
    pyramid: Pyramid
    inputs: np.ndarray
    labels: np.ndarray  # each point's class, or each shape's share in every class
    offsets: np.ndarray | None = None  # from each point of level 1 to its object's centre, or NaN

    @classmethod
    def of(
        cls, drawn: Sequence[tuple[Sample, np.ndarray]], offsets: np.ndarray | None = None
    ) -> "Batch":
        return cls(
            stack([sample.pyramid for sample, _ in drawn]),
            np.concatenate([sample.inputs for sample, _ in drawn]),
            np.concatenate([labels for _, labels in drawn]),
            offsets,
        )


class OnDevice(NamedTuple):
    inputs: Tensor
    labels: Tensor
    graph: Graph


Batches = Callable[[np.random.Generator], Batch]
Objective = Callable[[Tensor, OnDevice], tuple[Tensor, Tensor]]
"""From the logits of a batch to its loss and accuracy."""
Validator = Callable[[nn.Module], float]
"""A network's loss on held-out data. The run keeps the weights that had the least."""


def point_objective(
    logits: Tensor, batch: OnDevice, sets: np.ndarray | None = None
) -> tuple[Tensor, Tensor]:
    table = None if sets is None else upload(logits.device, sets)[0]
    return segmentation_loss(logits, batch.labels.long(), table)


def _draw(batches: Batches, seed: int, rank: int, step: int) -> tuple[int, Batch]:
    """A step's seed for torch, and its batch."""
    rng = np.random.default_rng([seed, step, rank])
    return int(rng.integers(1 << 62)), batches(rng)


class Trainer:
    """Trains `network` in place, for the schedule's steps or, if given, for `seconds`.

    Under torchrun each process draws its own batches, and their gradients are averaged.
    """

    def __init__(
        self,
        network: nn.Module,
        batches: Batches,
        schedule: Schedule,
        device: torch.device,
        seconds: float | None = None,
        *,
        objective: Objective = point_objective,
        validator: Validator | None = None,
        watch: Watch | None = None,
    ) -> None:
        with using(device):
            self.network, self.batches, self.schedule = (
                network.to(device).train(),
                batches,
                schedule,
            )
        self.device, self.seconds, self.objective, self.validator = (
            device,
            seconds,
            objective,
            validator,
        )
        self.watch, self.processes = watch or Watch(), join_process_group()
        self.optimizers = build_optimizers(network, schedule.weight_decay)
        self.norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm1d)]
        self.parameters = list(network.parameters())
        self.position = Position()
        self.best: Weights = {}

    @property
    def done(self) -> float:
        if self.seconds is None:
            return self.position.step / self.schedule.steps
        return self.position.seconds / self.seconds

    def run(
        self,
        resume_file: Path | None,
        identity: str,
        progress: Progress,
        log: Log = no_log,
        after_step: Callable[[int], None] | None = None,
    ) -> tuple[CurvePoint, ...]:
        """Go on from `resume_file` if it exists, and keep it current. `identity` names the run."""
        if resume_file and resume_file.exists():
            with using(self.device):
                state = load_run(resume_file, identity, self.network, self.optimizers)
            self.position, self.best = state
        if len(set(self.processes.gather(self.position.step))) > 1:
            raise DanetError("To go on with a run, every machine must see its folder.")

        def save() -> None:
            if resume_file and self.processes.is_main:
                state = self.network, self.optimizers, self.position, self.best
                # A full disk must not end a run that may yet be saved elsewhere.
                with suppress(FileError), using(self.device):
                    save_run(resume_file, identity, *state)

        self.watch.history = self.position.history
        saved = self.position.seconds
        with closing(self._steps(log)) as steps:
            for loss, accuracy in steps:
                if after_step and self.processes.is_main:
                    after_step(self.position.step)
                try:
                    report = f"Step {self.position.step}, loss {loss:.2f}, accuracy {accuracy:.0%}"
                    progress(min(self.done, 1), report)
                except Cancelled:
                    save()
                    raise
                if self.position.seconds - saved > self.schedule.seconds_a_snapshot:
                    save()
                    saved = self.position.seconds
        with using(self.device):
            self.network.cpu().eval()
            if self.best:
                self.network.load_state_dict(self.best)
        if self.processes.size > 1:  # the main one's choice and batch statistics hold for all
            for tensor in self.network.state_dict().values():
                torch.distributed.broadcast(tensor, 0)
        return self.watch.curve

    def _steps(self, log: Log) -> Generator[tuple[float, float], None, None]:
        network, position = self.network, self.position
        if self.processes.size > 1:
            network = nn.parallel.DistributedDataParallel(network)
        began, finishing = time.perf_counter() - position.seconds, False
        draw = partial(_draw, self.batches, self.schedule.seed, self.processes.rank)
        loading = self.schedule.loaders, self.device.type == "cuda"
        with closing(in_loaders(draw, count(position.step), *loading)) as drawn:
            while self.done < 1 and not finishing:
                before, rate = self.done, self._follow_schedule()
                seed, batch = next(drawn)
                with using(self.device):  # for one step, so that Segment gets its turns
                    loss, accuracy = self._step(network, seed, batch)
                position.history.append((round(loss, 4), round(accuracy, 4)))
                log(position.step, {"loss": loss, "accuracy": accuracy, "learning_rate": rate})
                # All follow the main one's clock, and so take the same steps at the same rate.
                state = time.perf_counter() - began, self.watch.finishing
                position.seconds, finishing = self.processes.gather(state)[0]
                if finishing or any(before < share <= self.done for share in _VALIDATIONS):
                    self._validate(log)
                yield loss, accuracy

    def _step(self, network: nn.Module, seed: int, drawn: Batch) -> tuple[float, float]:
        torch.manual_seed(seed)
        inputs, labels = upload(self.device, drawn.inputs, drawn.labels)
        batch = OnDevice(inputs, labels, Graph(drawn.pyramid, self.device))
        offsets: list[Tensor] = []
        asked = {} if drawn.offsets is None else {"offsets": offsets}
        with mixed_precision(self.device):
            logits = network(inputs, batch.graph, **asked)
        loss, accuracy = self.objective(logits, batch)
        if offsets and drawn.offsets is not None:
            loss = loss + offset_loss(offsets[0], *upload(self.device, drawn.offsets))
        for optimizer in self.optimizers:
            optimizer.zero_grad()
        loss.backward()
        length = nn.utils.clip_grad_norm_(self.parameters, 2.0)
        for optimizer in self.optimizers:
            optimizer.step()
        if not length.isfinite():  # only now, since asking waits for the device
            raise DanetError(f"Training diverged at step {self.position.step}: lower the rate.")
        return loss.item(), accuracy.item()

    def _validate(self, log: Log) -> None:
        if self.validator is None or not self.processes.is_main:
            return
        with using(self.device):
            loss = self.validator(self.network.eval())
            if self.position.least_loss is None or loss < self.position.least_loss:
                self.position.least_loss, self.position.best_step = loss, self.position.step
                self.best = {name: each.clone() for name, each in self.network.state_dict().items()}
        log(self.position.step, {"held_out_loss": loss})

    def _follow_schedule(self) -> float:
        schedule = self.schedule
        rate = schedule.learning_rate * min(0.02 + self.done / schedule.warm_up, 1 - self.done)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
        if not self.network.training:
            self.network.train()
        for norm in self.norms:
            # Batches hold few crops, so the statistics must be averaged over many of them.
            norm.momentum = max(0.02, 1 / (1 + self.position.step))
            norm.training = self.done < 1 - schedule.settle
        return rate
