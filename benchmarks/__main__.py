"""Every headline timing in one run: xvfb-run -a python -m benchmarks SCAN"""

import json
import sys

from benchmarks.floors import scan_file
from benchmarks.timing import duration, print_header, print_row, run_process

_SIZES = (100_000, 1_000_000, 10_000_000)
_OPEN_AND_SEGMENT = """
import json, pathlib, sys
from benchmarks import window
with window._window() as opened:
    print(json.dumps(window.stalls(opened, pathlib.Path(sys.argv[1]))))
"""


def main(source: str) -> None:
    # Each part has a process of its own, so that none warms or crowds another.
    sized = [("benchmarks.peers", scan_file(points), "--brief") for points in _SIZES]
    for part in (("benchmarks.peers", source), *sized, ("benchmarks.scaling",)):
        print(run_process(sys.executable, "-m", *part)[2], end="", flush=True)

    print_header(("Points", "Window: open", "Segment", "Longest pause", "Peak"))
    for points in _SIZES:
        _, peak, printed = run_process(sys.executable, "-c", _OPEN_AND_SEGMENT, scan_file(points))
        found = json.loads(printed)
        pause = max(found["stall_opening_ms"], found["stall_segmenting_ms"]) / 1000
        seconds = found["open_to_full_picture_s"], found["segment_to_picture_s"], pause
        print_row(f"{points / 1e6:g} M", *map(duration, seconds), f"{peak:.1f} GiB")

    print_header(("Window, on the given scan", "Figure"))
    for row in json.loads(run_process(sys.executable, "benchmarks/window.py", source)[2]).items():
        print_row(*row)


if __name__ == "__main__":
    main(sys.argv[1])
