"""From a labelled scan, or a seed of the simulator, to the rooms that training holds."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from danet import simulator
from danet.data.architecture import Preprocessing
from danet.data.classes import INDOOR_CLASSES, UNLABELLED, ClassList
from danet.data.scan import Scan, are_labels
from danet.errors import ScanError
from danet.geometry.orientation import Orientation, find_orientation
from danet.io import Labelling, read_scan
from danet.io.true_labels import with_true_labels
from danet.models.card import read_card
from danet.models.provenance import TrainedScan
from danet.progress import Progress, part, silent
from danet.runtime.cache import Arrays, cached
from danet.training import nyu
from danet.training.label_sets import Meaning, meanings_of
from danet.training.loaders import in_loaders
from danet.training.recipe import Recipe
from danet.training.rooms import PreparedRoom, as_arrays, from_arrays, rooms_of

_S3DIS_ROOM = re.compile(
    r"Area_[1-6][/_-](office|conferenceRoom|hallway|auditorium|openspace|lobby|lounge|pantry"
    r"|copyRoom|storage|WC)_\d",
    re.IGNORECASE,
)
_SCANNET_SCENE = re.compile(r"scene\d{4}_\d\d")
_CACHE_LAYOUT = 2


@dataclass(frozen=True, eq=False)
class Prepared:
    """A scan's rooms, whose labels index `meanings`."""

    record: TrainedScan
    classes: ClassList
    meanings: list[Meaning]
    is_view: bool  # of NYU Depth v2
    data_set: str  # the public one that it is of, if any
    rooms: list[PreparedRoom]

    @property
    def classes_held(self) -> ClassList:
        """Those of `classes` that some point is of."""
        if self.is_view:
            return self.classes
        counts = (np.bincount(room.points.labels + 1)[1:] for room in self.rooms)
        held = sorted({int(label) for each in counts for label in np.flatnonzero(each)})
        names, colors = self.classes.names, self.classes.colors
        return ClassList(tuple(names[i] for i in held), tuple(colors[i] for i in held))


_Facts = TypeAdapter(tuple[TrainedScan, ClassList, list[Meaning], bool, str])


def as_scan(source: Scan | Path, labelling: Labelling, progress: Progress) -> Scan:
    if not isinstance(source, Scan):
        return read_scan(source, progress, **vars(labelling))
    awaits_labels = source.labels is None and labelling != Labelling()
    if awaits_labels or labelling.label_field in source.fields:
        return with_true_labels(source, labelling)
    return source


def labelled(scan: Scan) -> Scan:
    """`scan`, unless it has no true label or one out of range."""
    if scan.labels is None or (scan.labels == UNLABELLED).all():
        cause = " ".join(["it has no true labels to train on.", *scan.notes]).removesuffix(".")
        raise ScanError(scan.path or scan.name, cause)
    if not are_labels(scan.labels, scan.classes):
        cause = f"a label is out of range: it has {len(scan.classes)} classes"
        raise ScanError(scan.path or scan.name, cause)
    return scan


def prepare_scan(
    source: Scan | Path,
    recipe: Recipe,
    settings: Preprocessing,
    orient: Callable[[Scan], Orientation] = find_orientation,
    fill: Callable[[Scan, Orientation, Progress], Scan] | None = None,
    progress: Progress = silent,
) -> Prepared:
    scan = as_scan(source, recipe.labelling, part(progress, 0, 0.3))
    if is_view := bool(recipe.nyu.share and nyu.FIELD in scan.fields):
        scan = replace(scan, labels=nyu.ids_of(scan), classes=INDOOR_CLASSES)
        record, orientation, meanings = TrainedScan.of(scan), Orientation(), nyu.MEANINGS
    else:
        stated = labelled(scan).classes
        record, orientation = TrainedScan.of(scan), orient(scan)
        scan = fill(scan, orientation, part(progress, 0.3, 1)) if fill else scan
        meanings = meanings_of(scan.classes, stated)
    if not (rooms := rooms_of(scan, orientation, settings)):
        raise ScanError(record.name, "too few of its points are labelled to train on")
    return Prepared(record, scan.classes, meanings, is_view, _data_set_of(scan), rooms)


def _data_set_of(scan: Scan) -> str:
    """By its field, name or place, or as a room that a shipped checkpoint knows again."""
    if nyu.FIELD in scan.fields:
        return "NYU Depth v2"
    place = scan.path.absolute().as_posix() if scan.path else scan.name
    if _S3DIS_ROOM.search(place) or read_card("s3dis").training_on(scan):
        return "S3DIS"
    return "ScanNet" if _SCANNET_SCENE.match(scan.name) else ""


def prepared_files(
    paths: Sequence[Path], recipe: Recipe, settings: Preprocessing, progress: Progress
) -> Iterator[Prepared]:
    """The scans of a public data set, each of which is read and thinned only once."""
    work = partial(_file_as_arrays, recipe, settings)
    for arrays in _gathered(work, paths, recipe, "Preparing scan", progress):
        yield Prepared(*_Facts.validate_json(arrays["facts"].tobytes()), from_arrays(arrays))


def _file_as_arrays(recipe: Recipe, settings: Preprocessing, path: Path) -> Arrays:
    def prepare() -> Arrays:
        *facts, rooms = vars(prepare_scan(path, recipe, settings)).values()
        return as_arrays(rooms) | {"facts": np.frombuffer(_Facts.dump_json(tuple(facts)), "u1")}

    files = [file for file in (path, *sorted(path.rglob("[!.]*"))) if file.is_file()]
    views = nyu.MEANINGS if recipe.nyu.share else None
    labelling = None if recipe.labelling == Labelling() else recipe.labelling
    return cached(files, (_CACHE_LAYOUT, settings.spacings[0], views, labelling), prepare)


def simulated_rooms(
    recipe: Recipe, settings: Preprocessing, progress: Progress
) -> Iterator[PreparedRoom]:
    """The recipe's, in the indoor classes. Each is made once, and kept in the user's cache."""
    if seeds := range(recipe.simulated.rooms):
        work = partial(_seed_as_arrays, _simulator_checksum(), settings)
        for arrays in _gathered(work, seeds, recipe, "Simulating room", progress):
            yield from from_arrays(arrays)


def _seed_as_arrays(checksum: str, settings: Preprocessing, seed: int) -> Arrays:
    def prepare() -> Arrays:
        scan = simulator.simulate_room(seed)
        return as_arrays(rooms_of(scan, _storeys_of(scan), settings, scan.fields["object"]))

    return cached([], (_CACHE_LAYOUT, settings.spacings[0], checksum, seed), prepare)


def _storeys_of(simulated: Scan) -> Orientation:
    if (floors := simulated.fields.get("floor_height")) is None:
        return Orientation()
    storeys, heights = np.unique(floors).tolist(), simulated.positions[:, 2]
    dividers = (float(heights[floors == floor].min()) for floor in storeys[1:])
    return Orientation(storeys=tuple(storeys), dividers=tuple(dividers))


@cache
def _simulator_checksum() -> str:
    """Of this simulator's code and furniture, so that no stale room is ever used."""
    from danet.simulator.catalog import catalog_checksum

    checksum = 0
    for source in sorted(Path(simulator.__file__).parent.rglob("*.py")):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}-{catalog_checksum()}"


def _gathered(
    work: Callable[..., Arrays],
    items: Sequence[object],
    recipe: Recipe,
    step: str,
    progress: Progress,
) -> Iterator[Arrays]:
    loaders = recipe.schedule.loaders if len(items) > recipe.schedule.loaders else 0
    for number, arrays in enumerate(in_loaders(work, items, loaders)):
        progress(number / len(items), f"{step} {number + 1} of {len(items)}")
        # Each piece of shared memory holds a file open.
        yield {name: array.copy() for name, array in arrays.items()} if loaders else arrays
