"""Gathering the rooms that a run trains on."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path

import numpy as np

from danet.analysis.matching import merge_classes
from danet.architecture import Preprocessing
from danet.cache import Arrays, cache_folder, cached
from danet.card import Card
from danet.classes import S3DIS_CLASSES, UNLABELLED, ClassList
from danet.errors import DanetError, ScanError
from danet.geometry.orientation import Orientation, find_orientation
from danet.io import find_scans, read_scan, write_scan
from danet.progress import Progress, part, silent
from danet.provenance import TrainedScan
from danet.scan import Scan, are_labels
from danet.training import simulator
from danet.training.augment import Points
from danet.training.lesson import Lesson
from danet.training.loop import Objective, point_objective
from danet.training.recipe import Recipe
from danet.training.retention import Rehearsal, rehearsing_objective, rooms_to_rehearse
from danet.training.rooms import Crops, Room, RoomBatches, rooms_of

Source = Scan | str | PathLike[str]
Orient = Callable[[Scan], Orientation]
Fill = Callable[[Scan, Orientation, Progress], Scan]


def room_lesson(
    scans: Sequence[Source],
    recipe: Recipe,
    card: Card,
    known: ClassList | None,
    orient: Orient,
    fill: Fill | None,
    progress: Progress,
) -> Lesson:
    """The rooms of `scans` and of the simulator. Their classes come after those `known`."""
    settings, simulated = card.preprocessing, recipe.simulated
    real, made, records = [], [], []
    found = resolved(scans)
    for number, source in enumerate(found):
        share = part(progress, 0.3 * number / len(found), 0.3 * (number + 1) / len(found))
        if recipe.test_areas and isinstance(source, Path):
            share(0, f"Preparing room {number + 1} of {len(found)}")
            known = merge_classes([known or S3DIS_CLASSES, S3DIS_CLASSES])
            rooms, record = _cached_rooms(source, known, settings)
        else:
            scan = _labelled(source, part(share, 0, 0.3))
            known, record = with_classes_of(known, scan), TrainedScan.of(scan)
            orientation = orient(scan)
            scan = fill(scan, orientation, part(share, 0.3, 1)) if fill else scan
            rooms = rooms_of(scan, orientation, known, settings)
        if not rooms:
            raise ScanError(record.name, "too few of its points are labelled to train on")
        real += rooms
        records.append(record)
    for scan in simulated_scans(range(simulated.rooms), part(progress, 0.3, 1)):
        known = with_classes_of(known, scan)
        made += rooms_of(scan, Orientation(), known, settings)
    assert known is not None
    shares = (real, 1 - simulated.share), (made, simulated.share)
    sources = [(Crops(rooms, known, settings), share) for rooms, share in shares if rooms]
    checksum = zlib.crc32(b"".join(crops.counts.tobytes() for crops, _ in sources))
    objective: Objective = point_objective
    if (rehearsed := recipe.retention.rehearsal) and (rooms := rooms_to_rehearse(known, settings)):
        total = sum(share for _, share in sources)
        sources.append((Rehearsal(rooms, known, settings), total * rehearsed / (1 - rehearsed)))
        objective = partial(rehearsing_objective, known)

    names = [record.name for record in records]
    parts = names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} more scans"]
    parts += [f"{simulated.rooms} simulated rooms"] if simulated.rooms else []
    card = card.but(classes=known, training_data=f"{', '.join(parts)}.", trained_on=tuple(records))
    return Lesson(card, RoomBatches(sources, recipe.schedule), checksum, objective)


def _cached_rooms(
    path: Path, classes: ClassList, settings: Preprocessing
) -> tuple[list[Room], TrainedScan]:
    """A room of a public data set, which is read and thinned only once."""

    def prepare() -> Arrays:
        scan = _labelled(path, silent)
        arrays = {"record": np.frombuffer(TrainedScan.of(scan).model_dump_json().encode(), "u1")}
        rooms = rooms_of(scan, find_orientation(scan), classes, settings)
        for i, room in enumerate(rooms):
            arrays |= {f"{i}/{k}": v for k, v in vars(room.points).items() if v is not None}
        return arrays | {"crowding": np.array([room.points_a_voxel for room in rooms])}

    files = [file for file in (path, *sorted(path.rglob("[!.]*"))) if file.is_file()]
    arrays = cached(files, (classes.names, settings.spacings[0]), prepare)
    rooms = [
        Room(Points(arrays[f"{i}/positions"], arrays.get(f"{i}/colors"), arrays[f"{i}/labels"]), n)
        for i, n in enumerate(arrays["crowding"].tolist())
    ]
    return rooms, TrainedScan.model_validate_json(arrays["record"].tobytes())


def resolved(sources: Sequence[Source]) -> list[Scan | Path]:
    """`sources`, with each folder of scans replaced by what it holds. All paths exist."""
    paths = find_scans(source for source in sources if not isinstance(source, Scan))
    for path in paths:
        if not path.exists():
            raise ScanError(path, "there is no such file or folder")
    scans = [source for source in sources if isinstance(source, Scan)]
    return [*scans, *(path.resolve() for path in paths)]


def check_scans(sources: Sequence[Source], held_out: Sequence[Source], recipe: Recipe) -> None:
    """Refuse scans that `recipe` cannot take, and held-out scans that are trained on."""
    if recipe.task != "rooms":
        if held_out:
            raise DanetError("A data set of shapes brings its own test set, and takes no other.")
        return
    scans = resolved(sources)
    if not scans and recipe.simulated.share < 1:
        raise DanetError("Name the labelled scans, or folders of them, to train on.")
    if scans and recipe.simulated.share == 1:
        raise DanetError("This recipe trains on simulated rooms alone, so it takes no scans.")
    for scan in resolved(held_out):
        if scan in scans:
            raise DanetError(f"{scan.name} is among the training scans, so it cannot be held out.")


def labelled_scans(sources: Sequence[Source], progress: Progress) -> Iterator[Scan]:
    """Each scan in turn. One without a true label is an error."""
    found = resolved(sources)
    for number, each in enumerate(found):
        yield _labelled(each, part(progress, number / len(found), (number + 1) / len(found)))


def _labelled(source: Scan | Path, progress: Progress) -> Scan:
    scan = source if isinstance(source, Scan) else read_scan(source, progress)
    if scan.labels is None or (scan.labels == UNLABELLED).all():
        raise ScanError(scan.path or scan.name, "it has no true labels to train on")
    if not are_labels(scan.labels, scan.classes):
        cause = f"a label is out of range: it has {len(scan.classes)} classes"
        raise ScanError(scan.path or scan.name, cause)
    return scan


def simulated_scans(seeds: range, progress: Progress) -> Iterator[Scan]:
    """The simulator's rooms, kept in the user's cache so that each is made once."""
    for number, seed in enumerate(seeds):
        progress(number / len(seeds), f"Simulating room {number + 1} of {len(seeds)}")
        path = simulation_cache() / f"simulated_{seed:06}.ply"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_scan(simulator.simulate_room(seed), path)
        yield read_scan(path)


@cache
def simulation_cache() -> Path:
    """A folder for this simulator's code and furniture, so that no stale room is ever used."""
    from danet.training.simulator.catalog import library_folder

    checksum = 0
    for source in sorted(Path(simulator.__file__).parent.rglob("*.py")):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    libraries = len(list(library_folder().glob("*.sh3f")))
    return cache_folder() / f"rooms-{checksum:08x}-{libraries}"


def with_classes_of(known: ClassList | None, scan: Scan) -> ClassList:
    """`known`, followed by the classes that only `scan` has points of. Names decide."""
    if known is None or scan.labels is None:
        return known or scan.classes
    names = {name.casefold() for name in known.names}
    used = np.flatnonzero(np.bincount(scan.labels + 1)[1:])
    new = [label for label in used if scan.classes.names[label].casefold() not in names]
    return ClassList(
        (*known.names, *(scan.classes.names[label] for label in new)),
        (*known.colors, *(scan.classes.colors[label] for label in new)),
    )
