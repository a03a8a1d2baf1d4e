"""The simulated rooms that fine-tuning rehearses. They ship, as the simulator is an extra.

`python -m danet.training.rehearsed_rooms` rebuilds them.
"""

from collections.abc import Iterator
from itertools import starmap

import laspy
import numpy as np

from danet import simulator
from danet.analysis.metrics import count_codes
from danet.data.classes import INDOOR_CLASSES
from danet.data.scan import Scan
from danet.geometry.tree import build_tree
from danet.geometry.voxels import voxelise
from danet.io import read_scan
from danet.runtime.resources import RESOURCES

_FILE = RESOURCES / "rehearsed_rooms.laz"
_ROOMS, _CANDIDATES = 24, 110
_HALLWAYS = 16  # more candidates, for their stairs
# What keeps the file small.
_MOST_POINTS, _SPACING, _PRECISION, _COLOR_STEP = 100_000, 0.033, 0.005, 4


def rehearsed_rooms() -> Iterator[Scan]:
    stored = read_scan(_FILE)
    assert stored.colors is not None
    colors = stored.colors * _COLOR_STEP + _COLOR_STEP // 2
    objects = stored.fields["user_data"].astype(np.int32)
    columns = stored.xyz, colors, stored.fields["classification"], objects
    starts = np.flatnonzero(np.diff(stored.fields["point_source_id"])) + 1
    for *room, numbers in zip(*(np.split(column, starts) for column in columns), strict=True):
        yield Scan.from_points(*room, classes=INDOOR_CLASSES, fields={"object": numbers})


def _small_rooms() -> Iterator[Scan]:
    kinds = [None] * _CANDIDATES + ["hallway"] * _HALLWAYS
    for scan in starmap(simulator.simulate_room, enumerate(kinds)):
        kept = voxelise(scan.positions, _SPACING).one_from_each()
        plain = scan.colors is not None and "storey" not in scan.fields
        if plain and len(kept) < _MOST_POINTS and scan.fields["object"].max() < 256:
            # Neighbours in a row compress well.
            yield scan.subset(kept[build_tree(scan.positions[kept]).order])


def _most_varied(rooms: list[Scan]) -> Iterator[Scan]:
    """Each next room holds the classes that those before it show least."""
    shape = (len(INDOOR_CLASSES),)
    holds = np.array([count_codes(np.asarray(room.labels), shape) > 100 for room in rooms])
    seen = np.zeros(shape)
    for _ in range(_ROOMS):
        best = int(np.argmax(holds @ (1 + seen) ** -2))
        seen += holds[best]
        holds[best] = False
        yield rooms[best]


def _rebuild() -> None:
    rooms = list(_most_varied(list(_small_rooms())))
    columns = ((room.xyz, room.colors, room.labels, room.fields["object"]) for room in rooms)
    xyz, colors, labels, objects = map(np.concatenate, zip(*columns, strict=True))
    stored = laspy.create(point_format=2)
    stored.header.scales = np.full(3, _PRECISION)
    stored.xyz = xyz
    stored.red, stored.green, stored.blue = colors.T // _COLOR_STEP
    stored.classification, stored.user_data = labels, objects
    stored.point_source_id = np.repeat(np.arange(_ROOMS), list(map(len, rooms)))
    stored.write(_FILE)


if __name__ == "__main__":
    _rebuild()
