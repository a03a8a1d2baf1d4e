"""From a seed to a labelled scan."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from danet.classes import INDOOR_CLASSES
from danet.errors import DanetError
from danet.scan import Scan
from danet.training.simulator.building import build
from danet.training.simulator.catalog import library_folder, read_catalog
from danet.training.simulator.choices import KIND_SHARES, MAX_POINTS, SCANNER_SHARES, Kind, Scanner
from danet.training.simulator.dice import Dice
from danet.training.simulator.room import Room
from danet.training.simulator.scanners import scan_room
from danet.training.simulator.shell import add_passage_outside
from danet.training.simulator.survey import Capture, surface_area

Choice = TypeVar("Choice", Kind, Scanner)


def simulate_room(
    seed: int,
    kind: Kind | str | None = None,
    *,
    scanner: Scanner | str | None = None,
    points: int | None = None,
    meshes: bool = True,
) -> Scan:
    """A labelled scan in metres, with Z up, the floor at 0 and the main walls along x and y.

    The seed picks whatever is left as None. A floor's `room` field numbers each point's room.
    """
    if points is not None and not 1 <= points <= MAX_POINTS:
        raise DanetError(f"A simulated scan has 1 to {MAX_POINTS:,} points, not {points:,}.")
    kind = _choose(seed, "kind", kind, KIND_SHARES)
    scanner = _choose(seed, "scanner", scanner, SCANNER_SHARES)
    dice = Dice(seed, "building")
    rooms = build(kind, dice, read_catalog(library_folder()) if meshes else {})
    if kind != Kind.FLOOR and scanner != Scanner.MESH and dice.chance(0.5):
        add_passage_outside(rooms[0])

    # Large rooms are scanned less densely, but still fill voxels of 4 cm.
    density = float(np.clip(230_000 / sum(map(surface_area, rooms)), 1400, 3000))
    captures = _scan(rooms, scanner, seed, density)
    while points and (found := sum(len(capture.points) for capture in captures)) < points:
        density *= 1.05 * points / found
        captures = _scan(rooms, scanner, seed, density)

    scan = join(captures, f"simulated {kind} ({scanner} scan)")
    if points:
        scan = scan.subset(np.sort(dice.arrays.choice(len(scan), points, replace=False)))
    return scan


def _choose(seed: int, what: str, wish: str | None, shares: Mapping[Choice, float]) -> Choice:
    if wish is None:
        return Dice(seed, what).weighted(shares)
    for choice in shares:
        if choice == wish.lower():
            return choice
    raise DanetError(f"The simulator has no {what} {wish!r}. Choose from {', '.join(shares)}.")


def join(captures: list[Capture], name: str) -> Scan:
    """One scan from the captures of one or more rooms."""
    positions, colors, labels, objects = map(np.concatenate, zip(*captures, strict=True))
    numbers = np.arange(len(captures), dtype=np.int16).repeat([len(c.points) for c in captures])
    before = np.cumsum([0, *(capture.objects.max(initial=0) for capture in captures)])
    objects = np.where(objects > 0, objects + before[numbers], 0).astype(np.int32)
    return Scan(
        positions,
        colors=(255 * colors.clip(0, 1)).round().astype(np.uint8),
        labels=labels,
        classes=INDOOR_CLASSES,
        fields={"object": objects} | ({"room": numbers} if len(captures) > 1 else {}),
        name=name,
    )


def _scan(rooms: list[Room], scanner: Scanner, seed: int, density: float) -> list[Capture]:
    return [
        scan_room(room, scanner, Dice(seed, f"scan {number}"), density)
        for number, room in enumerate(rooms)
    ]
