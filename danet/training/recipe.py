"""A recipe: everything about a training run but the paths of its scans."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from danet.data.architecture import Architecture, Preprocessing, Settings, added, explain
from danet.errors import FileError
from danet.geometry.orientation import Axis
from danet.io import ClassListSource, Labelling, Numbering, read_class_list
from danet.models.card import Task
from danet.runtime.resources import RESOURCES

_SHIPPED = RESOURCES / "recipes"


class Schedule(Settings):
    steps: int = Field(3000, ge=1)
    batch_points: int = Field(48_000, ge=64)
    crop_points: int = Field(16_000, ge=64)
    learning_rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    warm_up: float = Field(0.03, gt=0, le=1)
    """The share of the run over which the rate rises; it then falls in a line to zero."""
    settle: float = Field(0.1, ge=0, le=1)
    """The last share of the run, in which batch normalisation is frozen as it is in use."""
    colorless: float = Field(0.15, ge=0, le=1)
    """The share of room crops that lose their colour."""
    sparse: float = Field(0.36, ge=0, le=1)
    """The share of room crops that are thinned: two thirds evenly, the rest with range."""
    falloff: tuple[float, float] = (1.5, 10.0)
    """Bounds on the squared range, in m², beyond which such a crop thins as 1/range²."""
    next_door: float = Field(0.0, ge=0, le=1)
    """The share of room crops with another room behind a wall, as in a scan of a whole floor."""
    torn: float = added(0.0, ge=0, le=1)
    """The share of room crops with ragged holes, above all where there is glass."""
    seed: int = Field(0, ge=0)
    loaders: int = Field(0, ge=0, le=64)
    """Processes that prepare batches ahead, to keep a GPU busy. They do not change the result."""
    seconds_a_snapshot: float = Field(30, ge=0)


class Simulated(Settings):
    rooms: int = Field(0, ge=0)
    """Seeds 0 to `rooms` − 1 of the simulator."""
    share: float = Field(0.5, gt=0, le=1)
    """Of the crops. At 1 the recipe takes no scans."""


class Views(Settings):
    """NYU Depth v2 among the scans: those with the field `nyu`."""

    share: float = Field(0, ge=0, lt=1)
    """Of the crops. At 0 that field is not read as labels."""


class Retention(Settings):
    """How a child keeps what its parent knew, where the new labels say nothing."""

    sure: float = Field(1, ge=0, le=1)
    """Unlabelled points take the parent's class where its confidence is above this."""
    rehearsal: float = Field(0, ge=0, lt=1)
    """The share of crops cut from simulated rooms, which hold every usual class."""
    drawn_back: float = Field(0, ge=0, lt=1)
    """At the end, the weights go this share of the way back to the parent's."""


class Shapes(Settings):
    """For the tasks "shapes" and "parts"."""

    points: int = Field(1024, ge=8, le=100_000)
    batch: int = Field(32, ge=2)
    up: Axis | None = None
    """Unless given, as the data set's layout has it."""
    held_out: float = Field(0.1, ge=0, le=0.5)
    """The share of each class on which the step to keep is chosen."""
    balance: float = Field(0.5, ge=0, le=1)
    """At 0 all shapes are drawn equally often, at 1 all classes."""
    thinned: float = Field(0.5, ge=0, le=1)
    """The share of shapes thinned at random, to as few as `fewest_points`."""
    fewest_points: int = Field(64, ge=8)
    stretch: float = Field(0.15, ge=0, le=1)
    """The most by which an axis is scaled, as a logarithm."""
    mirrors: tuple[Literal["x", "y"], ...] = ("x", "y")
    """Each of these axes is reversed in half of the shapes."""
    mixed: float = Field(0, ge=0, le=1)
    """The share of shapes in which a ball is filled from another shape. For classification."""
    turned: float = Field(0.25, ge=0, le=1)
    """The share of shapes turned about the vertical."""


def _by_name(value: Any) -> Any:
    return read_class_list(value) if isinstance(value, str) else value


class Recipe(Settings):
    task: Task = "rooms"
    summary: str = ""
    training_data: str = ""
    terms: str = ""
    known_failures: str = ""
    pretraining: str = ""
    """A recipe that needs no scans. It runs first, with this network, unless there is a parent."""
    classes: Literal["", "indoor"] = added("")
    """The classes that a new network starts with. Those of the scans follow."""
    class_list: Annotated[Numbering | None, BeforeValidator(_by_name)] = added(None)
    """The classes that the scans' bare label numbers stand for, whatever their geometry says."""
    label_field: str | None = added(None)
    """The scans' field of true labels, if it has no usual name."""
    temperature: float = Field(1.0, gt=0)
    half: bool = added(False)
    """Whether the matrices are rounded to float16 at the end, which halves the file."""
    architecture: Architecture = Architecture()
    preprocessing: Preprocessing = Preprocessing()
    schedule: Schedule = Schedule()
    simulated: Simulated = Simulated()
    nyu: Views = added(Views())
    retention: Retention = Retention()
    shapes: Shapes = Shapes()
    test_areas: tuple[Annotated[int, Field(ge=1, le=6)], ...] = ()
    """Takes the whole of S3DIS. Each of these areas in turn is left out, and tested on."""

    @property
    def takes_a_data_set(self) -> bool:
        return bool(self.test_areas or self.nyu.share)

    @property
    def labelling(self) -> Labelling:
        return Labelling(self.class_list, self.label_field)

    def with_labelling(self, class_list: ClassListSource | None, label_field: str | None) -> Self:
        """With those of the two that are given."""
        numbering = self.class_list if class_list is None else read_class_list(class_list)
        changes = {"class_list": numbering, "label_field": label_field or self.label_field}
        return self.model_copy(update=changes)

    def with_schedule(self, **changes: Any) -> Self:
        schedule = Schedule.model_validate(self.schedule.model_dump() | changes)
        return self.model_copy(update={"schedule": schedule})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.preprocessing.check_fits(self.architecture)
        if self.simulated.share == 1 and not self.simulated.rooms:
            raise ValueError("a simulated share of 1 needs some simulated rooms")
        if self.nyu.share and self.classes != "indoor":
            raise ValueError('NYU views need classes = "indoor"')
        if self.nyu.share + self.simulated.share * bool(self.simulated.rooms) > 1:
            raise ValueError("the shares of NYU views and of simulated rooms add up to over 1")
        foreign = {"classes", "simulated", "nyu", "retention", "test_areas", "pretraining"}
        for name in sorted({"shapes"} if self.task == "rooms" else foreign):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is not a setting of the task {self.task}")
        if self.shapes.mixed and self.task != "shapes":
            raise ValueError("shapes.mixed is a setting of classification alone")
        return self


def read_recipe(name_or_path: str | PathLike[str]) -> Recipe:
    """A shipped recipe by name, or a TOML file."""
    shipped = {path.stem: path for path in _SHIPPED.glob("*.toml")}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        cause = f"{error.strerror}; the shipped recipes are {', '.join(sorted(shipped))}"
        raise FileError(path, cause) from error
    except ValidationError as error:
        raise FileError(path, explain(error)) from error
    except ValueError as error:
        raise FileError(path, f"it is not a TOML file ({error})") from error
