"""The whole process. Only programs of ours tune it, and never on import."""

import ctypes
import os
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's names for them
_FIRST_ID = os.getpid()


def was_forked() -> bool:
    """Whether this is a fork, in which a library's pool would wait for threads that are gone."""
    return os.getpid() != _FIRST_ID


def keep_freed_memory() -> None:
    """Have glibc reuse freed tensors' pages. Faulting in new ones costs a fifth of a step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 128 << 20)
        mallopt(_TRIM_THRESHOLD, 1 << 30)


def let_idle_threads_sleep() -> None:
    """Before torch loads. Its idle threads would spin for long, on the cores of our kernels."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
