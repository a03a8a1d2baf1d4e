"""How our Numba kernels are compiled and spread over the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numba

T = TypeVar("T")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]

# Not Numba's own `parallel`: its default pool aborts when two threads use it at once.
_pool = ThreadPoolExecutor(max(THREADS - 1, 1), "danet-kernel")


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and run without the interpreter's lock."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def spread(work: Callable[..., Any], count: int, *arguments: Any, grain: int = 256) -> list[Any]:
    """Call `work(start, stop, *arguments)` on shares of `range(count)` no smaller than `grain`."""
    shares = max(min(THREADS, count // grain), 1)
    first, *rest = pairwise(count * share // shares for share in range(shares + 1))
    others = [_pool.submit(work, *span, *arguments) for span in rest]
    try:
        own = work(*first, *arguments)
    finally:
        wait(others)
    return [own, *(other.result() for other in others)]


def meanwhile(work: Callable[..., T], *arguments: Any, worth_a_thread: bool) -> Callable[[], T]:
    """Start `work`, which may not `spread`, and return a function that waits for its result."""
    if worth_a_thread and THREADS > 1:
        return _pool.submit(work, *arguments).result
    return partial(work, *arguments)
