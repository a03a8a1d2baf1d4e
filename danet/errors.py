"""Failures that the user can act on. Each message is complete and is shown as it is."""

import re
from os import PathLike

# torch has an error of its own for CUDA's allocator alone. These come as plain RuntimeErrors.
_NO_MEMORY = re.compile(
    "out of memory|can't allocate memory|not enough memory|bad.alloc|_ALLOC_FAILED"
    "|Invalid buffer size|Insufficient Memory",
    re.IGNORECASE,
)


class DanetError(Exception):
    """Something the user asked for cannot be done."""


class FileError(DanetError):
    """A file cannot be read or written."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class ScanError(FileError):
    """A file does not hold a usable scan."""


class CheckpointError(FileError):
    """A file does not hold a usable checkpoint."""


class NotARoomError(DanetError):
    """A scan is too unlike a room for its classes to mean anything."""


class FloorError(DanetError):
    """The floor height that was given is nowhere near the scan."""


class OutOfMemoryError(DanetError, MemoryError):
    """The computer or its GPU has too little free memory."""


def is_out_of_memory(error: BaseException) -> bool:
    """Whether Python, NumPy or torch on any device raised `error` for want of memory."""
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return True
    return isinstance(error, RuntimeError) and _NO_MEMORY.search(str(error)) is not None
