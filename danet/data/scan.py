"""A point cloud as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from danet.data.classes import S3DIS_CLASSES, UNLABELLED, ClassList
from danet.errors import DanetError

MAX_POINTS = 500_000_000
MAX_COORDINATE = 1e12
"""In the file's units. A place on Earth, in millimetres, stays a hundred times below it."""


@dataclass(frozen=True, eq=False)
class Texture:
    """The pictures on a mesh, which colour the points that are sampled between its vertices."""

    images: tuple[np.ndarray, ...]  # each (height, width, 3) uint8
    image: np.ndarray  # (n,) which of them each vertex lies on, or -1
    uv: np.ndarray  # (n, 2) float32, from the bottom left; outside 0 to 1 the picture repeats

    def subset(self, chosen: np.ndarray) -> "Texture":
        return Texture(self.images, self.image[chosen], self.uv[chosen])

    def paint(self, colors: np.ndarray) -> None:
        """Set the rows of `colors` whose points lie on a picture."""
        for number, pixels in enumerate(self.images):
            if not (on_it := self.image == number).any():
                continue
            uv, size = self.uv[on_it], np.array(pixels.shape[1::-1])
            uv = np.where(np.abs(uv - 0.5) > 0.501, uv % 1, uv)
            column, row = (uv * size).astype(np.int64).clip(0, size - 1).T
            colors[on_it] = pixels[-1 - row, column]


@dataclass(frozen=True, eq=False)
class Scan:
    """Finite points in file order, in read-only arrays. Build one with `from_points`."""

    positions: np.ndarray  # (n, 3) float32: the file's coordinates times `stretch`, less `origin`
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))  # float64
    colors: np.ndarray | None = None  # (n, 3) uint8
    labels: np.ndarray | None = None  # (n,) int16 true classes: into `classes`, or UNLABELLED
    classes: ClassList = S3DIS_CLASSES
    fields: Mapping[str, np.ndarray] = field(default_factory=dict)  # other per-point values
    name: str = "scan"
    path: Path | None = None
    notes: tuple[str, ...] = ()  # what the user should know about the reading
    field_classes: Mapping[str, ClassList] = field(default_factory=dict)  # of categorical `fields`
    faces: np.ndarray | None = None  # (m, 3) int32 triangles, if the points are a mesh's vertices
    crs: str = ""  # the coordinate system, as WKT or "EPSG:n"
    las_header: Any = None  # of a LAS source, whose layout and records an export then keeps
    las_colors: np.ndarray | None = None  # (n, 3) uint16, as a LAS source has them
    precise: np.ndarray | None = None  # (n, 3) the file's coordinates, where `positions` rounds
    # (3,) float64. Ones, unless the file's axes differ in unit, as with Z in feet or X in degrees.
    stretch: np.ndarray = field(default_factory=lambda: np.ones(3))
    metres_per_unit: float | None = None  # of `positions`, if the file states it
    up: str | None = None  # the axis, such as "y", if the format states it
    texture: Texture | None = None
    sidecars: tuple[Path, ...] = ()  # what was read beside `path`, or would be if it were there

    def __post_init__(self) -> None:
        if self.precise is not None and not self._is_rounded_from(self.precise):
            object.__setattr__(self, "precise", None)  # `replace` has moved the points
        for name in ("positions", "origin", "colors", "labels", "faces", "las_colors", "precise"):
            if (array := getattr(self, name)) is not None:
                object.__setattr__(self, name, _read_only(array))
        object.__setattr__(self, "fields", {k: _read_only(v) for k, v in self.fields.items()})

    def _is_rounded_from(self, precise: np.ndarray) -> bool:
        return len(precise) == len(self) and np.array_equal(
            (_sample(precise) * self.stretch - self.origin).astype(np.float32),
            _sample(self.positions),
        )

    @classmethod
    def from_points(
        cls,
        xyz: ArrayLike,
        colors: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        *,
        classes: ClassList = S3DIS_CLASSES,
        fields: Mapping[str, ArrayLike] | None = None,
        faces: ArrayLike | None = None,
        notes: Sequence[str] = (),
        copy: bool = True,
        **details: Any,
    ) -> "Scan":
        """A checked scan from (n, 3) coordinates of any precision.

        `colors` may be 8-bit, 16-bit or from 0 to 1. `labels` index `classes`, with -1 for none.
        Points that are not finite are left out, with a note. `details` are other attributes, such
        as `name`. With `copy=False` the scan may share the caller's arrays.
        """
        points = _numbers("coordinates", xyz, (None, 3), copy)
        if points.dtype != np.float32:
            points = points.astype(np.float64, copy=False)
        count = len(points)
        check_count(count)
        finite = _finite_rows(points)
        origin = origin_of(points if finite is None else points[finite])
        positions, precise = _around(origin, points)
        if colors is not None:
            colors = color_bytes(_numbers("colours", colors, (count, 3), copy))
        if labels is not None:
            labels = _numbers("labels", labels, (count,), copy=False)
            if not are_labels(labels, classes):
                raise DanetError(f"labels must be whole numbers from -1 to {len(classes) - 1}")
            labels = labels.astype(np.int16)
        if faces is not None:
            faces = _numbers("faces", faces, (None, 3), copy=False)
            if faces.size and not 0 <= faces.min() <= faces.max() < count:
                raise DanetError("a face names a vertex that does not exist")
            faces = faces.astype(np.int32) if faces.size else None
        if finite is not None:
            left_out = count - np.count_nonzero(finite)
            notes = (*notes, f"Left out {left_out:,} of {count:,} points that have no position.")
        scan = cls(
            positions,
            origin,
            colors,
            labels,
            classes,
            {k: _numbers(f"field {k!r}", v, (count,), copy) for k, v in (fields or {}).items()},
            notes=tuple(notes),
            faces=faces,
            precise=precise,
            **details,
        )
        return scan if finite is None else scan.subset(finite)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def xyz(self) -> np.ndarray:
        """The points in the file's own coordinates, as float64."""
        return self.coordinates(slice(None))

    def coordinates(self, chosen: slice | np.ndarray) -> np.ndarray:
        """`xyz[chosen]`, without building the rest."""
        if self.precise is not None:
            return self.precise[chosen].astype(np.float64)
        return (self.positions[chosen] + self.origin) / self.stretch

    @property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner, (2, 3), in the file's own coordinates."""
        points = self.positions if self.precise is None else self.precise
        corners = np.array([(axis.min(), axis.max()) for axis in points.T], np.float64).T
        return (corners + self.origin) / self.stretch if self.precise is None else corners

    def stretched(self, stretch: ArrayLike) -> "Scan":
        """The same points, with an origin of their own and each axis of `positions` scaled."""
        xyz, stretch = self.xyz, np.array(stretch, np.float64)
        origin = origin_of(scaled := xyz * stretch)
        positions = (scaled - origin).astype(np.float32)
        return replace(self, positions=positions, origin=origin, stretch=stretch, precise=xyz)

    def subset(self, chosen: np.ndarray) -> "Scan":
        """The points picked by a mask or by indices, and the faces that lie among them."""
        faces = None
        if self.faces is not None:
            renumbered = np.full(len(self), -1, np.int32)
            renumbered[chosen] = np.arange(len(renumbered[chosen]))
            faces = renumbered[self.faces]
            faces = faces[(faces >= 0).all(axis=1)]
        picked: dict[str, Any] = {
            name: array[chosen]
            for name in ("positions", "colors", "labels", "las_colors", "precise")
            if (array := getattr(self, name)) is not None
        }
        return replace(
            self,
            fields={name: values[chosen] for name, values in self.fields.items()},
            faces=faces if faces is not None and len(faces) else None,
            texture=self.texture and self.texture.subset(chosen),
            **picked,
        )


def check_count(count: int) -> None:
    """Refuse a number of points that no scan may have; readers ask before they allocate."""
    if count <= 0:
        raise DanetError("there are no points in it")
    if count > MAX_POINTS:
        raise DanetError(f"{count:,} points are more than the limit of {MAX_POINTS:,}")


def is_whole(values: np.ndarray) -> bool:
    return values.dtype.kind != "f" or np.array_equal(values, np.rint(values))


def are_labels(values: np.ndarray, classes: ClassList) -> bool:
    return bool(values.min() >= UNLABELLED and values.max() < len(classes) and is_whole(values))


def color_bytes(colors: np.ndarray) -> np.ndarray:
    """Colours of any usual scale as uint8. One scale holds for all, and strays are clipped."""
    if colors.dtype == np.uint8:
        return colors

    def exceed(end: float) -> bool:
        # Black is the same on every scale, so it has no say.
        return bool(5 * np.count_nonzero(colors > end) > np.count_nonzero(colors > 0))

    # Filters overshoot a little, so each scale reaches somewhat past its end.
    if colors.dtype.kind != "f":
        return (colors >> 8 if exceed(300) else colors).clip(0, 255).astype(np.uint8)
    colors = np.nan_to_num(colors.astype(np.float32), copy=False, posinf=0, neginf=0)
    if 10 * np.count_nonzero(colors < -0.05) > colors.size and not exceed(2) and colors.min() > -2:
        colors = (colors + 1) / 2  # from -1 to 1, as networks take it
    colors *= 1 / 257 if exceed(300) else 1 if exceed(2) else 255
    return np.rint(colors, out=colors).clip(0, 255, out=colors).astype(np.uint8)


def _read_only(array: np.ndarray) -> np.ndarray:
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def _sample(points: np.ndarray) -> np.ndarray:
    rows = points[:: len(points) // 1000 + 1]
    return rows[np.isfinite(rows).all(axis=1)]


def _numbers(what: str, values: ArrayLike, shape: tuple[int | None, ...], copy: bool) -> np.ndarray:
    array = np.asarray(values)
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not fits or array.dtype.kind not in "biuf":
        needed = " × ".join("n" if size is None else str(size) for size in shape)
        raise DanetError(f"{what} must be {needed} numbers, not {array.shape} of {array.dtype}")
    dtype = np.dtype(np.uint8) if array.dtype == bool else array.dtype.newbyteorder("=")
    return array.astype(dtype, order="C", copy=copy)


def _finite_rows(points: np.ndarray) -> np.ndarray | None:
    """Which points are finite, or None if all are."""
    finite = None
    reach = np.maximum(-points.min(), points.max())
    if not np.isfinite(reach):
        finite = np.isfinite(points).all(axis=1)
        if not finite.any():
            raise DanetError("none of its points has a finite position")
        reach = np.abs(points[finite]).max()
    if reach > MAX_COORDINATE:
        raise DanetError(f"a coordinate of {reach:.3g} is past the limit of {MAX_COORDINATE:g}")
    return finite


def origin_of(rows: np.ndarray) -> np.ndarray:
    """Zero, or on each axis where the cloud is far from zero for its size, its middle."""
    if max(-rows.min(), rows.max()) <= min(1000, 100 * _middle_and_size(_sample(rows))[1]):
        return np.zeros(3)  # plain from a sample, which spares most scans the rest
    middle, size = _middle_and_size(rows)
    return np.where(np.abs(middle) > np.clip(1000, size, 1000 * size), middle.round(), 0.0)


def _middle_and_size(rows: np.ndarray) -> tuple[np.ndarray, float]:
    ranks = [len(rows) // 20, len(rows) // 2, len(rows) - 1 - len(rows) // 20]
    low, middle, high = np.array([np.partition(a, ranks)[ranks] for a in rows.T], np.float64).T
    return middle, (high - low).max()


def _around(origin: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Float32 positions around `origin`, and `points` again if those have lost digits."""
    if not origin.any():
        positions = points.astype(np.float32, copy=False)
        if positions is points:
            return positions, None
    else:
        positions = np.subtract(points, origin, out=np.empty(points.shape, np.float32))
    step = 1 << 14
    exact = all(
        np.array_equal(positions[i : i + step] + origin, points[i : i + step], equal_nan=True)
        for i in range(0, len(points), step)
    )
    return positions, None if exact else points
