"""How our Numba kernels are compiled and spread over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import pairwise
from threading import current_thread
from typing import Any, TypeVar

import numba
from numba.core.compiler_lock import global_compiler_lock

from danet.runtime.kernel_cache import KernelCache

T = TypeVar("T")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]

# Not Numba's own `parallel`: its default pool aborts when two threads use it at once.
_HELPER = "danet-kernel"
_pool = ThreadPoolExecutor(max(THREADS - 1, 1), _HELPER)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and run without the interpreter's lock."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # there is nowhere to keep it
        compiled._cache = KernelCache(function)
    return compiled


def use_one_thread() -> None:
    """For a process that is one of many, or was forked and so has lost the pool's threads."""
    global THREADS
    THREADS = 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=use_one_thread)
    # A fork waits while another thread compiles, or the child would never get the compiler.
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def spread(work: Callable[..., Any], count: int, *arguments: Any, grain: int = 256) -> list[Any]:
    """Call `work(start, stop, *arguments)` on shares of `range(count)` no smaller than `grain`."""
    shares = min(THREADS, count // grain)
    if shares < 2 or current_thread().name.startswith(_HELPER):  # which must not wait for itself
        return [work(0, count, *arguments)]
    first, *rest = pairwise(count * share // shares for share in range(shares + 1))
    others = [_pool.submit(work, *span, *arguments) for span in rest]
    try:
        own = work(*first, *arguments)
    finally:
        wait(others)
    return [own, *(other.result() for other in others)]


def meanwhile(work: Callable[..., T], *arguments: Any, worth_a_thread: bool) -> Callable[[], T]:
    """Start `work`, and return a function that waits for its result."""
    if worth_a_thread and THREADS > 1:
        return _pool.submit(work, *arguments).result
    return partial(work, *arguments)
