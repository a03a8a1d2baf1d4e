"""Gathering the rooms that a run trains on."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from danet.analysis.matching import merge_classes
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES, ClassList
from danet.data.scan import Scan
from danet.errors import DanetError, ScanError
from danet.geometry.orientation import Orientation
from danet.io import Labelling, find_scans
from danet.models.card import Card
from danet.progress import Progress, part
from danet.training import nyu
from danet.training.crops import Crops, RoomBatches
from danet.training.label_sets import LabelSets, meanings_of
from danet.training.loop import Objective, point_objective
from danet.training.preparation import (
    Prepared,
    as_scan,
    prepare_scan,
    prepared_files,
    simulated_rooms,
)
from danet.training.recipe import Recipe
from danet.training.retention import Rehearsal, rehearsing_objective, rooms_to_rehearse
from danet.training.rooms import PreparedRoom
from danet.training.training_set import TrainingSet

Source = Scan | str | PathLike[str]
Orient = Callable[[Scan], Orientation]
Fill = Callable[[Scan, Orientation, Progress], Scan]


def room_training_set(
    scans: Sequence[Source],
    recipe: Recipe,
    card: Card,
    known: ClassList | None,
    orient: Orient,
    fill: Fill | None,
    progress: Progress,
) -> TrainingSet:
    """The rooms of `scans` and of the simulator. Their classes come after those `known`."""
    settings, simulated = card.preprocessing, recipe.simulated
    found, reading = resolved(scans), part(progress, 0, 0.3)
    # The files of a public data set are prepared once, and kept.
    public = [each for each in found if isinstance(each, Path) and recipe.takes_a_data_set]
    own = [each for each in found if not (isinstance(each, Path) and recipe.takes_a_data_set)]
    prepared = list(prepared_files(public, recipe, settings, reading))
    for number, source in enumerate(own):
        share = part(reading, number / len(own), (number + 1) / len(own))
        prepared.append(prepare_scan(source, recipe, settings, orient, fill, share))
    if recipe.nyu.share and not any(each.is_view for each in prepared):
        raise DanetError(f"This recipe needs NYU views: scans with the field {nyu.FIELD}.")

    classes = _classes_for(prepared, recipe, known)
    sets = LabelSets(classes)
    real: list[PreparedRoom] = []
    views: list[PreparedRoom] = []
    for each in prepared:
        table = sets.numbers(each.meanings)
        (views if each.is_view else real).extend(room.relabelled(table) for room in each.rooms)
    table = sets.numbers(meanings_of(INDOOR_CLASSES))
    made = [
        room.relabelled(table) for room in simulated_rooms(recipe, settings, part(progress, 0.3, 1))
    ]
    rehearsed = rooms_to_rehearse(sets, settings) if recipe.retention.rehearsal else []

    rest = 1 - simulated.share * bool(made) - recipe.nyu.share
    shares = (real, rest), (made, simulated.share), (views, recipe.nyu.share)
    sources = [(Crops(rooms, sets.names, settings), share) for rooms, share in shares if rooms]
    checksum = zlib.crc32(b"".join(crops.counts.tobytes() for crops, _ in sources))
    objective: Objective = partial(point_objective, sets=sets.table)
    if rehearsed:
        odds = recipe.retention.rehearsal / (1 - recipe.retention.rehearsal)
        total = sum(share for _, share in sources)
        sources.append((Rehearsal(rehearsed, sets.names, settings), total * odds))
        objective = partial(rehearsing_objective, classes, sets=sets.table)

    names = [each.record.name for each in prepared]
    parts = names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} more scans"]
    parts += [f"{simulated.rooms} simulated rooms"] if simulated.rooms else []
    card = card.updated(
        classes=classes,
        training_data=f"{', '.join(parts)}.",
        trained_on=tuple(each.record for each in prepared),
    )
    data_sets = tuple(sorted({each.data_set for each in prepared} - {""}))
    batches = RoomBatches(sources, recipe.schedule)
    return TrainingSet(card, batches, checksum, objective, data_sets=data_sets)


def _classes_for(
    prepared: Sequence[Prepared], recipe: Recipe, known: ClassList | None
) -> ClassList:
    """`known`, the recipe's, then those that only a scan has points of. Names decide."""
    lists = [known] if known else []
    lists += [INDOOR_CLASSES] if recipe.classes == "indoor" else []
    for each in prepared:
        lists.append(each.classes_held if lists else each.classes)
    return merge_classes(lists + [S3DIS_CLASSES] * bool(recipe.simulated.rooms))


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


def scans_of(sources: Sequence[Source], labelling: Labelling, progress: Progress) -> Iterator[Scan]:
    """Each scan in turn."""
    found = resolved(sources)
    for number, each in enumerate(found):
        yield as_scan(
            each, labelling, part(progress, number / len(found), (number + 1) / len(found))
        )
