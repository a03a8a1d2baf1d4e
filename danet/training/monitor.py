"""Scores and snapshots in the course of a run. Neither has a say in its weights."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from danet.errors import DanetError, FileError
from danet.models.card import SUFFIX, read_card
from danet.models.checkpoint import Checkpoint
from danet.training.log import Log

SetScores = dict[str, dict[str, float]]
"""By the name of a held-out set, then by measure."""


@dataclass(frozen=True)
class Monitor:
    validate_every: int | None = None
    snapshot_every: int | None = None
    score: Callable[[Checkpoint], SetScores] | None = None
    on_validation: Callable[[int, SetScores], None] | None = None

    def __post_init__(self) -> None:
        for steps in (self.validate_every, self.snapshot_every):
            if steps is not None and steps < 1:
                raise DanetError(f"The steps in between must be 1 or more, not {steps}.")
        if self.validate_every and self.score is None:
            raise DanetError("Name the held-out scans to validate on, with --validate.")

    def check_free(self, output: Path, run: str) -> None:
        """Refuse to write over the snapshots of a run other than `run`."""
        ours = re.compile(rf"{re.escape(output.stem)}\.step_\d+{re.escape(SUFFIX)}")
        for path in output.parent.iterdir() if self.snapshot_every else ():
            if ours.fullmatch(path.name) and read_card(path).run != run:
                raise FileError(path, "is from another run; delete it, or name another output")

    def after(self, step: int, as_it_is: Callable[[], Checkpoint], output: Path, log: Log) -> None:
        validate, keep = (n and step % n == 0 for n in (self.validate_every, self.snapshot_every))
        if not (validate or keep):
            return
        checkpoint = as_it_is()
        if validate and self.score:
            scores = self.score(checkpoint)
            checkpoint = checkpoint.with_card(scores=scores)
            for name, figures in scores.items():
                log(step, {f"{name}/{measure}": value for measure, value in figures.items()})
            if self.on_validation:
                self.on_validation(step, scores)
        if keep:
            try:
                checkpoint.save(output.with_name(f"{output.stem}.step_{step:06}{SUFFIX}"))
            except FileError as error:  # which must not end the run
                logging.getLogger(__name__).warning("A snapshot was not kept. %s", error)
