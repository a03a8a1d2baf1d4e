"""The simulated rooms that fine-tuning rehearses. They ship, as the simulator is an extra.

`python -m danet.training.rehearsed_rooms` rebuilds them.
"""

from collections.abc import Iterator
from itertools import count, islice

import laspy
import numpy as np

from danet import simulator
from danet.data.scan import Scan
from danet.geometry.tree import build_tree
from danet.geometry.voxels import voxelise
from danet.io import read_scan
from danet.runtime.resources import RESOURCES

_FILE = RESOURCES / "rehearsed_rooms.laz"
_ROOMS, _FEWEST_CLASSES = 24, 11
# What keeps the file small.
_MOST_POINTS, _SPACING, _PRECISION, _COLOR_STEP = 115_000, 0.033, 0.005, 4


def rehearsed_rooms() -> Iterator[Scan]:
    stored = read_scan(_FILE)
    assert stored.colors is not None
    colors = stored.colors * _COLOR_STEP + _COLOR_STEP // 2
    columns = stored.xyz, colors, stored.fields["classification"]
    starts = np.flatnonzero(np.diff(stored.fields["point_source_id"])) + 1
    return map(Scan.from_points, *(np.split(column, starts) for column in columns))


def _small_varied_rooms() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    for seed in count():
        scan = simulator.simulate_room(seed)
        assert scan.colors is not None
        assert scan.labels is not None
        kept = voxelise(scan.positions, _SPACING).one_from_each()
        kept = kept[build_tree(scan.positions[kept]).order]  # neighbours in a row compress well
        classes = np.count_nonzero(np.bincount(scan.labels[kept]) > 200)
        if len(kept) < _MOST_POINTS and classes >= _FEWEST_CLASSES:
            yield scan.xyz[kept], scan.colors[kept], scan.labels[kept]


def _rebuild() -> None:
    rooms = list(islice(_small_varied_rooms(), _ROOMS))
    xyz, colors, labels = map(np.concatenate, zip(*rooms, strict=True))
    stored = laspy.create(point_format=2)
    stored.header.scales = np.full(3, _PRECISION)
    stored.xyz = xyz
    stored.red, stored.green, stored.blue = colors.T // _COLOR_STEP
    stored.classification = labels
    stored.point_source_id = np.repeat(np.arange(_ROOMS), [len(room[0]) for room in rooms])
    stored.write(_FILE)


if __name__ == "__main__":
    _rebuild()
