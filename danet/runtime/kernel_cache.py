"""Compiled kernels on disk. Whatever goes wrong with them costs only a compilation.

Numba's own cache raises on a full disk, runs a damaged file as it is, and keeps a kernel after a
change to another module that was compiled into it.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

_OUR_IMPORTS = re.compile(rb"^from (danet[\w.]*) import", re.MULTILINE)


class KernelCache(NullCache):
    """A file for each signature and processor: a digest of the sources and code, then the code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        """Raises RuntimeError where Numba finds no folder that it can write to."""
        self._format = CompileResultCacheImpl(function)
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._sources = _source_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            stored = self._path(signature, context.codegen()).read_bytes()
            digest, code = stored[: len(self._sources)], stored[len(self._sources) :]
            if digest == self._digest(code):
                return self._format.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._format.check_cachable(compiled):
            code = dumps(self._format.reduce(compiled))
            with suppress(OSError):  # a file that is left half written fails its digest
                self._path(signature, compiled.codegen).write_bytes(self._digest(code) + code)

    def _digest(self, code: bytes) -> bytes:
        return hashlib.sha256(self._sources + numba.__version__.encode() + code).digest()

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = f"{signature} {codegen.magic_tuple()} {sys.implementation.cache_tag}"
        name = f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:16]}.kernel"
        return Path(self._format.locator.get_cache_path(), name)


@cache
def _source_digest(module: str) -> bytes:
    """Of a loaded module, and of all those of ours that it takes names from, however indirectly."""
    digest, modules = hashlib.sha256(), [module]
    for name in modules:
        source = Path(str(sys.modules[name].__file__)).read_bytes()
        digest.update(source)
        imported = dict.fromkeys(map(bytes.decode, _OUR_IMPORTS.findall(source)))
        modules += [other for other in imported if other not in modules]
    return digest.digest()
