"""Clocks and tables that the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

ROOT = Path(__file__).parent.parent
DANET = (sys.executable, ROOT / "main.py")
_LONG = 20  # seconds, beside which warming up is nothing


def warm_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of `repeats` runs, after one that is not counted. A long one is not repeated."""
    if (first := timeit.timeit(work, number=1)) > _LONG:
        return first
    return median(timeit.repeat(work, number=1, repeat=repeats))


def run_process(*command: object, **environment: str) -> tuple[float, float, str]:
    """A command's seconds, its peak memory in GiB, and what it printed. Linux only."""
    with tempfile.TemporaryFile("w+") as output:
        started = perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, env=os.environ | environment, cwd=ROOT
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - started
        if status:
            raise subprocess.CalledProcessError(status, process.args)
        output.seek(0)
        return seconds, usage.ru_maxrss / 2**20, output.read()


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
