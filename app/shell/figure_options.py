"""What a picture shows, for `danet render` and `danet.render` alike. Loads no Qt."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from danet.geometry.orientation import Axis, Units
from danet.io import Numbering


class FigureOptions(BaseModel):
    """None leaves a setting as the workspace has it, or at its default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    field: tuple[str, ...] = ()
    checkpoint: tuple[str | Path, ...] = ()
    predictions: tuple[str | Path, ...] = ()
    hide: tuple[str, ...] = ()
    chart: str | None = None
    view: Literal["home", "top", "front", "side"] | None = None
    orthographic: bool | None = None
    width: int = Field(3000, ge=200, le=8000)
    dark: bool = False

    cutaway: bool | None = None
    bandwidth: float | None = Field(None, ge=0.01, le=1)
    log: bool | None = None
    level: int | None = Field(None, ge=0)
    stage: int | None = Field(None, ge=1)
    channel: int | None = Field(None, ge=0)
    point_size: float | None = Field(None, ge=0.25, le=4)
    device: str = "auto"
    thorough: bool = False
    even_if_no_room: bool = False

    units: Units | None = None
    up: Axis | None = None
    tilt: tuple[float, float] | None = None
    floor: float | None = None
    class_list: Numbering | str | Path | None = None
    predictions_class_list: Numbering | str | Path | None = None
    label_field: str | None = None

    @field_validator("field", "checkpoint", "predictions", "hide", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return (given,) if isinstance(given, str | Path) else given or ()

    def settings(self) -> dict[str, Any]:
        """The attributes of the window's state that these options set."""
        alike = {"cutaway", "bandwidth", "level", "stage", "channel", "point_size", "device"}
        given = self.model_dump(include=alike) | {
            "log_density": self.log,
            "thorough": self.thorough or None,
            "even_if_no_room": self.even_if_no_room or None,
            "chart": self.chart,
        }
        return {name: value for name, value in given.items() if value is not None}
