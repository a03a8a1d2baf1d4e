"""What columns without names hold, judged by their values."""

from collections.abc import Sequence

import numpy as np

from danet.data.classes import S3DIS_CLASSES
from danet.data.scan import are_labels, is_whole
from danet.errors import DanetError
from danet.io.columns import AXES, NORMAL, RGB, Columns


def name_columns(columns: Sequence[np.ndarray], remedy: str, pts: bool = False) -> Columns:
    """The first three are x, y and z. Where the rest can be read two ways, refuse with `remedy`.

    `pts` says that the format puts intensity before colour.
    """
    if len(columns) < 3:
        raise DanetError(f"it has {len(columns)} columns, and x, y and z need three")
    some = [c[:: len(c) // 50_000 + 1].astype(np.float64) for c in columns]
    if len(some) > 3 and _may_be_numbered(columns[0][:100], some):
        raise DanetError(f"its first column may be x, or the point's number or row; {remedy}")
    names = dict(enumerate(AXES))

    def free_triples() -> list[int]:
        return [i for i in range(3, len(some) - 2) if not {i, i + 1, i + 2} & names.keys()]

    if normals := [i for i in free_triples() if _are_normals(some[i : i + 3])]:
        names |= enumerate(NORMAL, normals[0])
    if starts := [i for i in free_triples() if _may_be_colors(some[i : i + 3])]:
        start = _likeliest(starts, some, 4 if pts and 4 in starts else None)
        if start is None:
            options = " or ".join(f"{i + 1} to {i + 3}" for i in starts[:2])
            raise DanetError(f"its colour may be in columns {options}; {remedy}")
        names |= enumerate(RGB, start)
        after = start + 3
        if after < len(some) and after not in names:
            if _is_opaque(some[after]):
                names[after] = "alpha"
            elif after == len(some) - 1 == 6 and is_whole(some[after]):
                names[after] = "label"
    if len(some) > 3 and 3 not in names and (pts or names.get(4) == "red"):
        classes = not pts and some[3].any() and are_labels(some[3], S3DIS_CLASSES)
        names[3] = "label" if classes else "intensity"  # Open3D-ML puts the class there
    return {names.get(i, f"column_{i + 1}"): values for i, values in enumerate(columns)}


def _may_be_numbered(start: np.ndarray, some: Sequence[np.ndarray]) -> bool:
    """Total stations put a point's number before x, y and z, and FARO its row and column."""
    if len(start) < 10 or not is_whole(some[0]) or is_whole(some[3]) or not np.ptp(some[0]):
        return False
    return not is_whole(some[2]) or bool((np.diff(start.astype(np.float64)) == 1).all())


def _are_normals(triple: Sequence[np.ndarray]) -> bool:
    lengths = np.linalg.norm(triple, axis=0)
    lengths = lengths[lengths > 0]  # a normal that could not be estimated is zero or NaN
    return len(lengths) > 0 and bool(np.mean(np.abs(lengths - 1) < 0.02) > 0.98)


def _may_be_colors(triple: Sequence[np.ndarray]) -> bool:
    strays = len(triple[0]) // 100 + (len(triple[0]) >= 20)
    values = np.sort(triple)[:, strays : len(triple[0]) - strays]
    if not (values.min() >= 0 and values.max() <= 65535):
        return False
    # Three channels share one scale, and either all or none of them have fractions.
    varied = [channel for channel in values if channel.min() < channel.max()]
    wide = {bool(channel.max() > 300) for channel in varied}
    fractions = {not is_whole(channel) for channel in varied}
    if is_whole(values):
        peaks = [channel.max() for channel in varied] or [1]
        codes = len(triple[0]) >= 50 and max(peaks) > 16 * min(peaks)  # such as return numbers
        return len(wide) < 2 and not codes
    if values.max() <= 1:
        return True
    return values.max() <= 255 and fractions == {True} and all(c.max() > 1 for c in varied)


def _is_opaque(values: np.ndarray) -> bool:
    return bool((values == 255).all() or (values == 65535).all())


def _likeliest(starts: list[int], some: Sequence[np.ndarray], usual: int | None) -> int | None:
    """Which of the columns at which a colour could start is plainly the one, or else `usual`."""
    first = starts[0]
    if len(starts) == 1:
        return first
    if starts[1] == first + 1 and usual is None:
        before, middle, after = some[first], np.array(some[first + 1 : first + 3]), some[first + 3]
        constant = [bool(values.min() == values.max()) for values in (before, after)]
        if _is_opaque(after) or not middle.any():
            return first
        if are_labels(after, S3DIS_CLASSES) and middle.max() > 2 * len(S3DIS_CLASSES):
            return first
        if are_labels(before, S3DIS_CLASSES) and middle.max() > 2 * len(S3DIS_CLASSES):
            return first + 1
        if constant[0] != constant[1]:
            return first + 1 if constant[0] else first
    # In a real scan red, green and blue rise and fall together far more than anything else does.
    if len(some[0]) < 50:
        return usual
    fits = np.nan_to_num([np.corrcoef(some[i : i + 3]).min() for i in starts])
    second, best = np.sort(fits)[-2:]
    return starts[fits.argmax()] if best > 0.7 and best - second > 0.3 else usual
