"""Time the room simulator: python benchmarks/simulate.py

Figures are processor time, with the kernels compiled and the furniture cached.
"""

import sys
import time
from pathlib import Path
from statistics import mean
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from danet.simulator import simulate_room

CASES: dict[str, tuple[int, dict[str, Any]]] = {
    "default mix": (100, {}),
    "floor": (2, {"kind": "floor", "scanner": "mesh"}),
    "office of 2 M points": (1, {"kind": "office", "scanner": "mesh", "points": 2_000_000}),
}

if __name__ == "__main__":
    for scanner in ("mesh", "fused"):
        simulate_room(0, "office", scanner=scanner)
    for name, (count, options) in CASES.items():
        start = time.process_time()
        points = mean(len(simulate_room(seed, **options)) for seed in range(count))
        print(f"{name}: {(time.process_time() - start) / count:.2f} s, {points:,.0f} points")
