"""From a seed to a labelled scan, and to the true plan of what it shows."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from danet.data.classes import INDOOR_CLASSES
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.simulator import lasers, meshing, snapshot, walking
from danet.simulator.blueprint import describe
from danet.simulator.building import build
from danet.simulator.catalog import library_folder, read_catalog
from danet.simulator.choices import KIND_SHARES, MAX_POINTS, Kind, Scanner, scanner_shares
from danet.simulator.dice import Dice
from danet.simulator.envelope import add_envelope, add_passages
from danet.simulator.premises import Premises
from danet.simulator.street import add_street
from danet.simulator.survey import Capture, Survey

Choice = TypeVar("Choice", Kind, Scanner)

_SCANNERS: dict[Scanner, Callable[[Survey], Capture]] = {
    Scanner.MESH: meshing.mesh,
    Scanner.TRIPOD: lasers.tripod,
    Scanner.HANDHELD: lasers.handheld,
    Scanner.PHONE: walking.phone,
    Scanner.FUSED: walking.fused,
    Scanner.HEADSET: walking.headset,
    Scanner.FRAME: snapshot.frame,
}
_STREET_CHANCE = {Scanner.TRIPOD: 0.85, Scanner.HANDHELD: 0.5}
_FEWEST_POINTS, _MOST_POINTS = 3000, 1_200_000
_TRIES = 8


def simulate_room(
    seed: int,
    kind: Kind | str | None = None,
    *,
    scanner: Scanner | str | None = None,
    points: int | None = None,
    meshes: bool = True,
) -> Scan:
    """A labelled scan in metres, with Z up, the lowest floor at 0 and the main walls along x and y.

    The seed picks whatever is left as None. The field `object` numbers doors, windows and
    furniture. A scan of several rooms has `room`, and one of several storeys also has `storey`
    and `floor_height`.
    """
    if points is not None and not 1 <= points <= MAX_POINTS:
        raise DanetError(f"A simulated scan has 1 to {MAX_POINTS:,} points, not {points:,}.")
    kind, premises = _build(seed, kind, meshes)
    scanner = _choose(seed, "scanner", scanner, scanner_shares(kind))
    _surround(premises, scanner, Dice(seed, "surroundings"))

    # A scanner that stood in a cupboard tries again.
    for attempt in range(_TRIES):
        purpose = f"scan {attempt}"
        capture = _SCANNERS[scanner](Survey(premises, Dice(seed, purpose)))
        if len(capture.points) >= _FEWEST_POINTS:
            break
    detail = 1.0
    while points and len(capture.points) < points:
        detail *= 1.05 * points / len(capture.points)
        capture = _SCANNERS[scanner](Survey(premises, Dice(seed, purpose), detail))

    scan = _as_scan(capture, premises, f"simulated {kind} ({scanner} scan)")
    if len(scan) > (count := points or _MOST_POINTS):
        kept = Dice(seed, "thinning").arrays.choice(len(scan), count, replace=False)
        scan = scan.subset(np.sort(kept))
    return scan


def true_plan(seed: int, kind: Kind | str | None = None, *, meshes: bool = True) -> dict[str, Any]:
    """The storeys, rooms, walls and openings of what `simulate_room` scans, ready for JSON."""
    kind, premises = _build(seed, kind, meshes)
    return {"kind": str(kind), **describe(premises)}


def _build(seed: int, wish: str | None, meshes: bool) -> tuple[Kind, Premises]:
    kind = _choose(seed, "kind", wish, KIND_SHARES)
    catalog = read_catalog(library_folder()) if meshes else {}
    return kind, build(kind, Dice(seed, "building"), catalog)


def _choose(seed: int, what: str, wish: str | None, shares: Mapping[Choice, float]) -> Choice:
    if wish is None:
        return Dice(seed, what).weighted(shares)
    for choice in shares:
        if choice == wish.lower():
            return choice
    raise DanetError(f"The simulator has no {what} {wish!r}. Choose from {', '.join(shares)}.")


def _surround(premises: Premises, scanner: Scanner, dice: Dice) -> None:
    """Add as much of the world around the rooms as this scanner would catch."""
    street = dice.chance(_STREET_CHANCE.get(scanner, 0))
    outdoors = street and scanner == Scanner.TRIPOD and dice.chance(0.3)
    if street:
        upstairs = not outdoors and len(premises.floors) == 1 and dice.chance(0.3)
        ground = -dice(2.8, 9) if upstairs else -dice(0.03, 0.6)
        add_envelope(premises, dice, ground)
        add_street(premises, dice, ground, dice.whole(1, 3) if outdoors else 0)
    if (
        scanner != Scanner.MESH
        and not outdoors
        and dice.chance(0.5 if scanner == Scanner.FUSED else 0.85)
    ):
        add_passages(premises, dice)


def _as_scan(capture: Capture, premises: Premises, name: str) -> Scan:
    fields = {"object": capture.objects}
    if len(premises.rooms) > 1:
        fields["room"] = capture.rooms
    if len(premises.floors) > 1:
        fields["storey"] = premises.storeys(capture.points[:, 2])
        fields["floor_height"] = np.array(premises.floors, np.float32)[fields["storey"]]
    colors = (255 * capture.colors.clip(0, 1)).round().astype(np.uint8)
    return Scan(
        capture.points,
        colors=colors if colors.shape[1] else None,
        labels=capture.labels,
        classes=INDOOR_CLASSES,
        fields=fields,
        name=name,
    )
