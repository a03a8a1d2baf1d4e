"""Prepared data sets, kept in the user's cache folder so that each is prepared once."""

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from danet.errors import FileError
from danet.runtime.atomic import replacing

Arrays = dict[str, np.ndarray]

_FORMAT_VERSION = 1  # raise it whenever a preparation changes
_CHECKSUM = "cache checksum"


def cache_folder() -> Path:
    return Path(os.environ.get("DANET_CACHE") or platformdirs.user_cache_path("danet-studio"))


def cached(files: Iterable[Path], settings: object, prepare: Callable[[], Arrays]) -> Arrays:
    """`prepare()`, run anew only when one of `files` or the `settings` have changed."""
    stamps = [(file.absolute(), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    key = hashlib.sha256(ascii((_FORMAT_VERSION, settings, stamps)).encode()).hexdigest()[:24]
    path = cache_folder() / "prepared" / f"{key}.safetensors"
    with suppress(OSError, SafetensorError):
        arrays = load_file(path)
        stored = arrays.pop(_CHECKSUM, None)  # the first release wrote none
        if stored is None or stored == _checksum(arrays):
            return arrays
    arrays = {name: np.ascontiguousarray(array) for name, array in prepare().items()}
    with suppress(OSError, FileError, SafetensorError):  # a full disk costs only time
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            save_file(arrays | {_CHECKSUM: _checksum(arrays)}, draft)
    return arrays


def _checksum(arrays: Arrays) -> np.ndarray:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return np.array([checksum], np.int64)
