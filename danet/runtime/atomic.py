"""Saves that never leave half a file and never harm the old one."""

import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from danet.errors import FileError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield where to make a file or folder, which becomes `target` if the block succeeds."""
    real = Path(os.path.realpath(target))  # a link stays a link
    mark = f".{zlib.crc32(os.fsencode(real.name)):08x}-"
    draft = real.with_name(f"{mark}{secrets.token_hex(4)}.part{target.suffix}")
    try:
        for abandoned in real.parent.glob(f"{mark}*.part*"):  # by a save that was killed
            _remove(abandoned)
        yield draft
        for path in (draft, *draft.rglob("*")):
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        with suppress(OSError):  # there may be no old file, or no modes on this disk
            shutil.copymode(real, draft)
        if draft.is_dir() and real.is_dir():
            _replace_folder(draft, real)
        else:
            draft.replace(real)
    except OSError as error:
        raise FileError(target, f"cannot be written ({error.strerror or error})") from error
    finally:
        _remove(draft)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be used as a folder ({error.strerror})") from error


def _replace_folder(draft: Path, target: Path) -> None:
    """No system call swaps folders everywhere, so the old one steps aside, in plain sight."""
    old = target.rename(target.with_name(f"{target.name}.old-{secrets.token_hex(4)}"))
    try:
        draft.rename(target)
    except BaseException:
        old.rename(target)
        raise
    _remove(old)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
