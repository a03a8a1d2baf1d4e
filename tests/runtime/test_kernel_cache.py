import importlib
import sys
import tempfile
from contextlib import contextmanager

import numba
import pytest

import danet

_SHARED = "from danet.runtime.compiled import kernel\n\n@kernel\ndef offset():\n    return {}\n"
_USER = """
from danet.runtime.compiled import kernel
from danet.made_up_shared import offset

@kernel
def add(number):
    return number + offset()
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Call it to import two modules of kernels anew, as another run of the program would."""
    (tmp_path / "made_up_shared.py").write_text(_SHARED.format(1))
    (tmp_path / "made_up_user.py").write_text(_USER)
    monkeypatch.setattr(danet, "__path__", [*danet.__path__, str(tmp_path)])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in ("made_up_shared", "made_up_user"):
            sys.modules.pop(f"danet.{name}", None)
            vars(danet).pop(name, None)
        if cache := sys.modules.get("danet.runtime.kernel_cache"):
            cache._source_digest.cache_clear()

    def start():
        forget()
        return importlib.import_module("danet.made_up_user").add

    yield start
    forget()


def came_from_disk(kernel):
    return not kernel.stats.cache_misses


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:],
    ],
    ids=["emptied", "cut short", "zeroed", "one bit"],
)
def test_a_damaged_cache_is_compiled_anew_and_mended(start, tmp_path, damage):
    assert start()(2) == 3
    for file in (tmp_path / "__pycache__").iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert ((add := start())(2), came_from_disk(add)) == (3, False)
    assert ((add := start())(2), came_from_disk(add)) == (3, True)


def test_each_signature_is_kept(start):
    assert ((add := start())(2), add(0.5)) == (3, 1.5)
    assert ((add := start())(0.5), add(2), came_from_disk(add)) == (1.5, 3, True)


def test_a_change_to_a_module_that_was_compiled_in_is_noticed(start, tmp_path):
    assert start()(2) == 3
    (tmp_path / "made_up_shared.py").write_text(_SHARED.format(10))
    assert start()(2) == 12


@contextmanager
def full_disk():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_costs_only_time(start):
    with full_disk():
        assert start()(2) == 3
    assert start()(2) == 3


def test_kernels_run_with_no_folder_to_write_to(start, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)  # how Numba tries a folder
    assert start()(2) == 3
