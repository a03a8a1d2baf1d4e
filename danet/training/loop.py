"""The training loop. Step n depends only on the seed and n, so a resumed run equals a whole one."""

import os
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from danet.card import CurvePoint
from danet.compiled import use_one_thread
from danet.devices import mixed_precision, upload
from danet.errors import DanetError
from danet.geometry.pyramid import Pyramid, stack
from danet.nn.graph import Graph
from danet.progress import Cancelled, Progress
from danet.sample import Sample
from danet.team import join_team
from danet.training.log import Log, no_log
from danet.training.loss import segmentation_loss
from danet.training.optimizer import build_optimizers
from danet.training.recipe import Schedule
from danet.training.snapshot import Position, Weights, load_snapshot, save_snapshot
from danet.training.watch import Watch

# Shares of a run at which the judge is asked. Earlier, while the rate is high, a small held-out set
# would now and then favour weights that are worse on all else.
_VERDICTS = (0.75, 0.8, 0.85, 0.9, 0.95, 1.0)


@dataclass(frozen=True, eq=False)
class Batch:
    pyramid: Pyramid
    inputs: np.ndarray
    labels: np.ndarray  # each point's class, or each shape's share in every class

    @classmethod
    def of(cls, drawn: Sequence[tuple[Sample, np.ndarray]]) -> "Batch":
        return cls(
            stack([sample.pyramid for sample, _ in drawn]),
            np.concatenate([sample.inputs for sample, _ in drawn]),
            np.concatenate([labels for _, labels in drawn]),
        )


class OnDevice(NamedTuple):
    inputs: Tensor
    labels: Tensor
    graph: Graph


Batches = Callable[[np.random.Generator], Batch]
Objective = Callable[[Tensor, OnDevice], tuple[Tensor, Tensor]]
"""From the logits of a batch to its loss and accuracy."""
Judge = Callable[[nn.Module], float]
"""A network's loss on held-out data. The run keeps the weights that had the least."""


def point_objective(logits: Tensor, batch: OnDevice) -> tuple[Tensor, Tensor]:
    return segmentation_loss(logits, batch.labels.long())


@dataclass(frozen=True)
class _Draws(Dataset[tuple[int, Batch]]):
    batches: Batches
    seed: int
    rank: int

    def __getitem__(self, step: int) -> tuple[int, Batch]:
        rng = np.random.default_rng([self.seed, step, self.rank])
        return int(rng.integers(1 << 62)), self.batches(rng)


def _start_loader(number: int) -> None:
    use_one_thread()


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
        judge: Judge | None = None,
        watch: Watch | None = None,
    ) -> None:
        self.network, self.batches, self.schedule = network.to(device), batches, schedule
        self.device, self.seconds, self.objective, self.judge = device, seconds, objective, judge
        self.watch, self.team = watch or Watch(), join_team()
        self.optimizers = build_optimizers(network, schedule.weight_decay)
        self.norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm1d)]
        self.position = Position()
        self.best: Weights = {}

    @property
    def done(self) -> float:
        if self.seconds is None:
            return self.position.step / self.schedule.steps
        return self.position.seconds / self.seconds

    def run(
        self, snapshot: Path | None, identity: str, progress: Progress, log: Log = no_log
    ) -> tuple[CurvePoint, ...]:
        """Go on from `snapshot` if it exists, and keep it current. `identity` names the run."""
        if snapshot and snapshot.exists():
            self.position, self.best = load_snapshot(
                snapshot, identity, self.network, self.optimizers
            )
        if len(set(self.team.gather(self.position.step))) > 1:
            raise DanetError("To go on with a run, every machine must see its folder.")

        def save() -> None:
            if snapshot and self.team.leads:
                state = self.network, self.optimizers, self.position, self.best
                save_snapshot(snapshot, identity, *state)

        self.watch.history = self.position.history
        saved = self.position.seconds
        with closing(self._steps(log)) as steps:
            for loss, accuracy in steps:
                try:
                    report = f"Step {self.position.step}, loss {loss:.2f}, accuracy {accuracy:.0%}"
                    progress(min(self.done, 1), report)
                except Cancelled:
                    save()
                    raise
                if self.position.seconds - saved > self.schedule.seconds_a_snapshot:
                    save()
                    saved = self.position.seconds
        self.network.cpu().eval()
        if self.best:
            self.network.load_state_dict(self.best)
        if self.team.size > 1:  # the leader's choice and batch statistics hold for all
            for tensor in self.network.state_dict().values():
                torch.distributed.broadcast(tensor, 0)
        return self.watch.curve

    def _steps(self, log: Log) -> Generator[tuple[float, float], None, None]:
        network, position = self.network, self.position
        if self.team.size > 1:
            network = nn.parallel.DistributedDataParallel(network)
        began, finishing = time.perf_counter() - position.seconds, False
        with closing(self._drawn()) as drawn:
            while self.done < 1 and not finishing:
                before, rate = self.done, self._follow_schedule()
                loss, accuracy = self._step(network, *next(drawn))
                position.history.append((round(loss, 4), round(accuracy, 4)))
                log(position.step, {"loss": loss, "accuracy": accuracy, "learning_rate": rate})
                # All follow the leader's clock, so that they take the same steps at the same rate.
                state = time.perf_counter() - began, self.watch.finishing
                position.seconds, finishing = self.team.gather(state)[0]
                if finishing or any(before < share <= self.done for share in _VERDICTS):
                    self._ask_judge(log)
                yield loss, accuracy

    def _drawn(self) -> Generator[tuple[int, Batch], None, None]:
        """Each coming step's seed for torch, and its batch. Closing this ends the loaders."""
        yield from DataLoader(
            _Draws(self.batches, self.schedule.seed, self.team.rank),
            batch_size=None,
            sampler=count(self.position.step),
            num_workers=min(self.schedule.loaders, os.cpu_count() or 1),
            worker_init_fn=_start_loader,
        )

    def _step(self, network: nn.Module, seed: int, drawn: Batch) -> tuple[float, float]:
        torch.manual_seed(seed)
        inputs, labels = upload(self.device, drawn.inputs, drawn.labels)
        batch = OnDevice(inputs, labels, Graph(drawn.pyramid, self.device))
        with mixed_precision(self.device):
            logits = network(inputs, batch.graph)
        loss, accuracy = self.objective(logits, batch)
        network.zero_grad()
        loss.backward()
        if not nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True).isfinite():
            raise DanetError(f"Training diverged at step {self.position.step}: lower the rate.")
        for optimizer in self.optimizers:
            optimizer.step()
        return loss.item(), accuracy.item()

    def _ask_judge(self, log: Log) -> None:
        if self.judge is None or not self.team.leads:
            return
        loss = self.judge(self.network.eval())
        log(self.position.step, {"held_out_loss": loss})
        if self.position.least_loss is None or loss < self.position.least_loss:
            self.position.least_loss, self.position.best_step = loss, self.position.step
            self.best = {name: value.clone() for name, value in self.network.state_dict().items()}

    def _follow_schedule(self) -> float:
        schedule = self.schedule
        rate = schedule.learning_rate * min(0.02 + self.done / schedule.warm_up, 1 - self.done)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
        self.network.train()
        for norm in self.norms:
            # Batches hold few crops, so the statistics must be averaged over many of them.
            norm.momentum = max(0.02, 1 / (1 + self.position.step))
            norm.train(self.done < 1 - schedule.settle)
        return rate
