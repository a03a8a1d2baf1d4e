"""Simulated scans that no checkpoint has trained on, up to whole floors, made once and cached."""

from functools import cache
from pathlib import Path

import numpy as np

from danet import simulator
from danet.data.scan import Scan
from danet.io import write_scan
from danet.runtime.cache import cache_folder

_FIRST_SEED = 2_000_000
_WING_POINTS = 2_000_000


@cache
def wing(number: int) -> Scan:
    """Several rooms along a corridor."""
    return simulator.simulate_room(
        _FIRST_SEED + number, "floor", scanner="mesh", points=_WING_POINTS
    )


def joined(scans: list[Scan], axis: int) -> Scan:
    """The scans in a row along `axis`, a wall's or a slab's thickness apart."""
    pieces, rooms, end = [], [], 0.0
    for number, scan in enumerate(scans):
        low, high = scan.bounds
        shift = -low * (1, 1, 0)
        shift[axis] += end
        end = high[axis] + shift[axis] + 0.25
        pieces.append(scan.positions + shift.astype(np.float32))
        rooms.append(scan.fields["room"] + 100 * number)
    return Scan.from_points(
        np.vstack(pieces),
        np.vstack([scan.colors for scan in scans]),
        np.concatenate([scan.labels for scan in scans]),
        classes=scans[0].classes,
        fields={"room": np.concatenate(rooms)},
    )


def scan_file(points: int) -> Path:
    """One office up to a million points; beyond that, a floor of as many wings as it takes."""
    path = cache_folder() / f"benchmark-{points}.ply"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        wings = [wing(number) for number in range(points // _WING_POINTS)]
        office = None if wings else simulator.simulate_room(_FIRST_SEED, "office", points=points)
        write_scan(office or joined(wings, axis=1), path)
    return path
