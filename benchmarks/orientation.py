"""How often, and how fast, orientation is found: python benchmarks/orientation.py [FOLDER]

FOLDER holds labelled rooms in metres with Z up. Without it, 50 whole ones are simulated.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from danet.data.scan import Scan
from danet.geometry.orientation import find_orientation
from danet.io import find_scans, read_scan
from danet.simulator import simulate_room
from danet.simulator.choices import Kind
from tests.geometry.built_rooms import as_saved, building, points_on, room

SEEDS = range(90_000, 90_050)
KINDS = [kind for kind in Kind if kind not in (Kind.HOUSE, Kind.FLOOR)]  # of one storey
CEILING, FLOOR = 0, 1


def versions(scan: Scan, random: np.random.Generator) -> Iterator[tuple[str, np.ndarray, Any]]:
    """A name, upright points with the floor at zero, and how a file would hold them."""
    points, labels = scan.xyz, np.asarray(scan.labels)
    floor = points[labels == FLOOR, 2]
    points[:, 2] -= np.median(floor) if floor.size else np.quantile(points[:, 2], 0.001)
    low, high = points.min(axis=0), points.max(axis=0)
    draws = random.random(len(points))
    squared_range = ((points - [low[0], low[1], 1.5]) ** 2).sum(axis=1)
    strays = random.uniform(low - 3, high + 3, (len(points) // 100, 3))
    along = points[:, :2] @ random.normal(size=2)
    tilt, towards, yaw = random.uniform((2, 0, 0), (10, 360, 360))
    surveyed = {"tilt": tilt, "towards": towards, "yaw": yaw, "shift": (5e5, 4e6, 200)}

    yield "As it is", points, {}
    yield "Tilted 2° to 10°, turned, in survey coordinates", points, surveyed
    yield "No ceiling", points[labels != CEILING], {}
    yield "No floor or ceiling", points[(labels != CEILING) & (labels != FLOOR)], {}
    yield "Half of the room", points[along < np.median(along)], {}
    yield "1/8 of the points", points[draws < 1 / 8], {}
    yield (
        "Density as 1/range²",
        points[draws < np.quantile(squared_range, 0.04) / squared_range],
        {},
    )
    yield "1% strays, one 1 km away", np.vstack([points, strays, [1000, 0, -300]]), {}
    yield "Two storeys", np.vstack([points, np.add(points, [0, 0, high[2] + 0.25])]), {}
    yield "Centimetres", points, {"units": "cm"}
    yield "Feet", points, {"units": "ft"}
    yield "Millimetres, Y up", points, {"units": "mm", "up": "y"}
    yield "X, −X, −Y or −Z up", points, {"up": random.choice(["x", "-x", "-y", "-z"])}


def report_accuracy(scans: Iterator[Scan]) -> None:
    random = np.random.default_rng(0)
    errors, doubts = defaultdict(list), defaultdict[str, int](int)
    for scan in scans:
        for name, points, saving in versions(scan, random):
            saved = as_saved(points, **saving)
            found = find_orientation(saved)
            truth = saving.get("units", "m"), saving.get("up", "z"), 1 + (name == "Two storeys")
            right = (found.units, found.up, len(found.storeys)) == truth
            error = np.median(found.apply(saved.positions[::50])[:, 2] - points[::50, 2])
            errors[name].append(100 * abs(error) if right else np.nan)
            doubts[name] += found.doubt is not None
    print("| Version | Right | Floor error in cm: median, worst | Doubted |\n|---|---|---|---|")
    for name, all_errors in errors.items():
        found_errors = [error for error in all_errors if not np.isnan(error)] or [np.nan]
        right_count = np.isfinite(all_errors).sum()
        spread = f"{np.median(found_errors):.1f}, {max(found_errors):.1f}"
        print(f"| {name} | {right_count}/{len(all_errors)} | {spread} | {doubts[name]} |")


def report_speed() -> None:
    for name, parts, millions in (("room", room(), 1), ("100 × 50 m floor", building(20, 12), 20)):
        shares = [points_on(parts, 1_000_000, seed=n).astype(np.float32) for n in range(millions)]
        scan = Scan(np.concatenate(shares))
        times = []
        for _ in range(6):
            started = time.process_time()
            find_orientation(scan)
            times.append(time.process_time() - started)
        print(f"{name}, {millions} M points: {1000 * np.median(times):.0f} ms of processor time")


if __name__ == "__main__":
    paths = find_scans([Path(folder) for folder in sys.argv[1:]]) if sys.argv[1:] else []
    rooms = (simulate_room(*drawn, scanner="mesh") for drawn in zip(SEEDS, cycle(KINDS)))
    report_accuracy(map(read_scan, paths) if paths else rooms)
    report_speed()
