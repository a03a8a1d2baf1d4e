"""What a checkpoint says about itself. Reading a card loads neither the weights nor torch."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, ValidationError, model_validator
from safetensors import SafetensorError, safe_open

from danet.data.architecture import Architecture, Preprocessing, Settings, added, explain
from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.errors import CheckpointError
from danet.models.provenance import TrainedScan
from danet.runtime.resources import RESOURCES

FORMAT_VERSION = 2
DEFAULT_CHECKPOINT = "indoor"
DEFAULT_CLASSIFIER = "modelnet10"
SUFFIX = ".safetensors"

Task = Literal["rooms", "shapes", "parts"]
_JOBS = {"rooms": "segments rooms", "shapes": "classifies shapes", "parts": "labels shapes' parts"}
_SHIPPED = {"rooms": RESOURCES / "checkpoints", "shapes": RESOURCES / "checkpoints" / "shapes"}


class CurvePoint(Settings):
    """Means over the training batches since the point before."""

    step: int
    loss: float
    accuracy: float


class Card(Settings):
    task: Task = "rooms"
    summary: str = ""
    classes: ClassList
    categories: dict[str, tuple[int, ...]] = {}  # noqa: RUF012  # pydantic copies defaults
    """Of a part network: each kind of shape, and which of the classes are its parts."""
    shape_points: int = Field(1024, ge=1, le=100_000)
    """The most points that are taken from a shape."""
    architecture: Architecture = Architecture()
    preprocessing: Preprocessing = Preprocessing()
    temperature: float = 1.0
    """Logits are divided by this, so that confidence is the chance of being right."""
    parameters: int = 0
    training_data: str = ""
    trained_on: tuple[TrainedScan, ...] = Field((), repr=False)
    terms: str = ""
    known_failures: str = ""
    scores: dict[str, dict[str, float]] = {}  # noqa: RUF012
    worth: dict[str, float] = added({})
    """The mIoU that it loses without "density", "attention" or "color"."""
    schedule: dict[str, JsonValue] = added({})
    """Its recipe's, with the seed and the steps that it took."""
    curve: tuple[CurvePoint, ...] = Field((), repr=False)
    run: str = ""
    """A checksum of the settings and data of its training."""
    chosen_step: int | None = None
    """The step whose weights these are, where held-out data chose it."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.preprocessing.check_fits(self.architecture)
        if not self.classes:
            raise ValueError("it needs at least one class")
        if self.temperature <= 0:
            raise ValueError("the temperature must be above zero")
        if (self.task == "parts") != bool(self.categories) or not all(
            parts and 0 <= min(parts) <= max(parts) < len(self.classes)
            for parts in self.categories.values()
        ):
            raise ValueError("a part network, and no other, needs categories with their parts")
        return self

    def updated(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def check_task(self, name: str | PathLike[str], task: Task | None) -> None:
        """Refuse the checkpoint called `name` unless it is for `task`."""
        if task not in (None, self.task):
            cause = f"this checkpoint {_JOBS[self.task]}; choose one that {_JOBS[task]}"
            raise CheckpointError(name, cause)

    def training_on(self, scan: Scan) -> TrainedScan | None:
        """The record of `scan`, if this checkpoint or one that it started from learned from it."""
        records = (record for record in self.trained_on if record.is_of(scan))
        return max(records, key=lambda record: record.labelled, default=None)

    def metadata(self) -> dict[str, str]:
        """The card as safetensors metadata."""
        return {"danet_format": str(FORMAT_VERSION), "card": self.model_dump_json()}


def shipped_checkpoints(task: Task = "rooms") -> list[str]:
    """Their names, the default first."""
    names = (path.stem for path in _SHIPPED[task].glob(f"*{SUFFIX}")) if task in _SHIPPED else ()
    return sorted(names, key=lambda name: (name != DEFAULT_CHECKPOINT, name))


def checkpoint_path(name_or_path: str | PathLike[str]) -> Path:
    """A shipped checkpoint's name wins over a file of that name."""
    shipped = {p.stem: p for folder in _SHIPPED.values() for p in sorted(folder.glob(f"*{SUFFIX}"))}
    if isinstance(name_or_path, str) and name_or_path in shipped:
        return shipped[name_or_path]
    path = Path(name_or_path)
    if not path.is_file():
        names = ", ".join(shipped)
        raise CheckpointError(path, f"there is no such file, nor is it a shipped name ({names})")
    return path


def read_metadata(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}
    except OSError as error:
        raise CheckpointError(path, f"it cannot be read ({error.strerror or error})") from error
    except SafetensorError as error:
        cause = "it is damaged, or is no safetensors file (pickled checkpoints are never opened)"
        raise CheckpointError(path, cause) from error


def read_card(name_or_path: str | PathLike[str], task: Task | None = None) -> Card:
    """With `task`, a checkpoint for any other is refused."""
    path = checkpoint_path(name_or_path)
    metadata = read_metadata(path)
    if not metadata.get("danet_format", "").isdecimal() or "card" not in metadata:
        raise CheckpointError(path, "it holds weights, but not those of a DANet checkpoint")
    if int(metadata["danet_format"]) > FORMAT_VERSION:
        raise CheckpointError(path, "a newer DANet Studio wrote it; update to open it")
    try:
        card = Card.model_validate_json(metadata["card"])
    except ValidationError as error:
        raise CheckpointError(path, f"its card is damaged ({explain(error)})") from error
    card.check_task(name_or_path, task)
    return card
