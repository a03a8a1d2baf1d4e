"""The sizes and switches of a network, and how points are prepared for it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

_Spacing = Annotated[float, Field(ge=0.001, le=100)]


class Settings(BaseModel):
    """Frozen, validated settings that name any key they do not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def added(default: Any, **limits: Any) -> Any:
    """A setting that the first release lacked. Its default must do what that release did.

    It is left out of dumps at that default, so that the runs which that release left unfinished
    keep their checksums.
    """
    return Field(default, exclude_if=lambda value: value == default, **limits)


def explain(error: ValidationError) -> str:
    """The first thing wrong, in a few words."""
    problem = error.errors()[0]
    unknown = problem["type"] == "extra_forbidden"
    cause = "unknown setting" if unknown else problem["msg"].removeprefix("Value error, ")
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {cause}" if place else cause


class Preprocessing(Settings):
    """Checkpoints whose preprocessing agrees can share a pyramid."""

    spacings: tuple[_Spacing, ...] = (0.04, 0.07, 0.14, 0.28, 0.56)
    """Metres: the voxel size of level 0, then the farthest-point spacing of each coarser level."""
    neighbours: int = Field(16, ge=1, le=128)
    """K."""
    weigh_by_count: bool = False
    """Whether the density of "voxels" counts the scan points that each of them stands for."""
    density: Literal["voxels", "scan"] = added("voxels")
    """What DAConv's density is of: a level's own points, or the scan's points behind them."""
    centres: float = added(0.0, ge=0, lt=1)
    """Above 0, sampling stops at this share of the level before, and not at a spacing."""
    normals: bool = added(False)
    """Whether the inputs say how the surface around each voxel lies."""

    def check_fits(self, architecture: "Architecture") -> None:
        if len(self.spacings) != len(architecture.stages) + 1:
            raise ValueError("there must be one more spacing than there are stages")


class Stage(Settings):
    """One level of the network."""

    width: int = Field(ge=1, le=2048)
    depth: int = Field(ge=0, le=32)
    """Residual DAConvs among the level's own points."""
    basis: int = Field(4, ge=1, le=32)
    """C_mid."""


class Architecture(Settings):
    """`stem` works on level 0; encoder stage s pools level s − 1 into level s."""

    stem: Stage = Stage(width=32, depth=0, basis=8)
    stages: tuple[Stage, ...] = Field(
        (
            Stage(width=64, depth=1),
            Stage(width=96, depth=2),
            Stage(width=160, depth=3),
            Stage(width=224, depth=2),
        ),
        min_length=1,
        max_length=8,
    )
    use_density: bool = True
    use_iam: bool = True
    reduction: int = Field(4, ge=1)
    """IAM's r."""
    drop_path: float = Field(0.0, ge=0, lt=1)
    """How often training skips a residual branch at a point."""
    bypass: bool = added(True)
    """Whether IAM and the pooling DAConv are a half-width branch, and not the only way down."""
    gain: float = added(1.0, gt=0, le=100)
    """What IAM's open gates add to a feature, as a multiple of it."""
    pool_basis: int = added(0, ge=0, le=32)
    """C_mid of the pooling DAConvs, if not their stage's. Behind IAM they are the dear ones."""
    expansion: int = added(0, ge=0, le=8)
    """Above 0, an MLP this many times as wide as the level follows each residual DAConv."""
    head: int = added(0, ge=0, le=2048)
    """The width of the last hidden layer, if not the stem's."""
    offsets: bool = added(False)
    """Whether the network also points from each object's surface to its centre."""
