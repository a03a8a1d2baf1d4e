"""A checkpoint that is known by its card, and loads torch and its weights when it first runs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

from danet.data.names import distinct, readable
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.models.card import Task, checkpoint_path, read_card
from danet.models.model import Model
from danet.models.options import DEFAULTS, Options
from danet.models.result import Result
from danet.progress import Progress, silent

if TYPE_CHECKING:
    from danet.models.checkpoint import Checkpoint

ModelSource = Model | str | PathLike[str]


@dataclass(frozen=True, eq=False)
class CheckpointFile(Model):
    source: str | PathLike[str]

    def predict(
        self, scan: Scan, options: Options = DEFAULTS, progress: Progress = silent
    ) -> Result:
        return self.loaded.predict(scan, options, progress)

    @cached_property
    def loaded(self) -> "Checkpoint":
        from danet.models.checkpoint import load_checkpoint

        return load_checkpoint(self.source, self.task)


def open_model(source: ModelSource, task: Task | None = None) -> Model:
    """A model as it is, or a checkpoint by name or path. One for another `task` is refused."""
    if not isinstance(source, Model):
        name = readable(checkpoint_path(source).stem)
        return CheckpointFile(name, read_card(source, task), source)
    if source.card:
        source.card.check_task(source.name, task)
    elif task not in (None, source.task):
        raise DanetError(f"{source.name} labels the points of rooms, and not {task}.")
    return source


def open_models(sources: ModelSource | Iterable[ModelSource], task: Task | None) -> list[Model]:
    """Models for one task, by default the first's, under names of which no two are alike."""
    sources = [sources] if isinstance(sources, Model | str | PathLike) else list(sources)
    if not sources:
        raise DanetError("Name at least one checkpoint.")
    task = task or open_model(sources[0]).task
    models = [open_model(source, task) for source in sources]
    names = distinct([model.name for model in models])
    return [m if m.name == n else replace(m, name=n) for m, n in zip(models, names, strict=True)]
