"""What each saved result was made from, so that a resumed run keeps only the ones it would make."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from danet.errors import FileError
from danet.io.folders import annotations_of, scans_in
from danet.runtime.atomic import make_folder, replacing

_FOLDER = ".danet-receipts"
Settings = Mapping[str, str]
"""By what a user calls each, such as "checkpoint"."""


def digest(path: Path) -> str:
    """Of a scan's or a checkpoint's bytes, wherever it lies and whenever it was copied there."""
    try:
        if not path.is_dir():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        annotations = annotations_of(path)
        files = annotations.glob("[!.]*.[tT][xX][tT]") if annotations else path.glob("[!.]*.npy")
        parts = [f"{each.name} {digest(each)}" for each in sorted(files) or scans_in(path)]
    except OSError as error:
        raise FileError(path, f"it cannot be read ({error.strerror})") from error
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _sidecar_digest(source: Path, name: str) -> str | None:
    path = source.parent / name
    return digest(path) if path.exists() else None


def keep_receipt(source: Path, sidecars: Iterable[Path], result: Path, settings: Settings) -> None:
    folder = source.parent.resolve()
    names = [os.path.relpath(p.parent.resolve() / p.name, folder) for p in sidecars]
    beside = {name: _sidecar_digest(source, name) for name in names}
    receipt = {"scan": digest(source), "sidecars": beside, **settings, "result": digest(result)}
    make_folder(result.parent / _FOLDER)
    with replacing(_receipt_of(result)) as draft:
        draft.write_text(json.dumps(receipt, indent=2))


def why_stale(source: Path, result: Path, settings: Settings) -> str | None:
    """Why `result` is not what `settings` would make of `source`, or None if it is."""
    try:
        receipt = dict(json.loads(_receipt_of(result).read_bytes()))
        beside = dict(receipt["sidecars"])
    except (OSError, ValueError, TypeError, KeyError):
        return "nothing says what it was made from"
    for name, value in settings.items():
        if receipt.get(name) != value:
            return f"it was made with another {name}"
    if receipt.get("scan") != digest(source):
        return f"it was not made from {source} as that is now"
    for name, value in beside.items():
        if value != _sidecar_digest(source, name):
            return f"it was not made from {source.parent / name} as that is now"
    return None if receipt.get("result") == digest(result) else "it has changed since it was made"


def _receipt_of(result: Path) -> Path:
    return result.parent / _FOLDER / f"{result.name}.json"
