"""What the window knows of a model without running it.

A model's key is a shipped checkpoint's name, a checkpoint's path, or an `imported_key`.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from danet.data.names import distinct, readable
from danet.errors import DanetError
from danet.models.card import Card, checkpoint_path, read_card, shipped_checkpoints
from danet.models.predictions import FIELD_PREFIX

_IMPORTED = "labels:"


def shipped() -> list[str]:
    """The shipped checkpoints that the window can run, the default first."""
    return [*shipped_checkpoints("rooms"), *shipped_checkpoints("shapes")]


def imported_key(source: str | Path) -> str:
    """Of another method's labels: a file, a folder, or FIELD_PREFIX and a name."""
    is_field = isinstance(source, str) and source.startswith(FIELD_PREFIX)
    return _IMPORTED + str(source if is_field else Path(source).resolve())


def imported_source(key: str) -> str | Path | None:
    """What `imported_key` was given. None for a checkpoint."""
    if (source := key.removeprefix(_IMPORTED)) == key:
        return None
    return source if source.startswith(FIELD_PREFIX) else Path(source)


def is_of_one_scan(key: str) -> bool:
    """Whether it is a file of labels, which says nothing of the other rooms of a folder."""
    return isinstance(source := imported_source(key), Path) and not source.is_dir()


def for_shapes(key: str) -> bool:
    """Whether the window is laid out for a single object under this model, and not for a room."""
    card = card_of(key)
    return card is not None and card.task == "shapes"


def check_usable(checkpoint: str | Path) -> None:
    """Raise a DanetError unless the window has a layout for it."""
    if (card := read_card(checkpoint)).task != "shapes":
        card.check_task(checkpoint, "rooms")


def checkpoint_title(key: str) -> str:
    source = imported_source(key) or Path(key)
    if isinstance(source, str):
        return source.removeprefix(FIELD_PREFIX)
    return readable(source.name.removesuffix(".safetensors"))


def titles(keys: Sequence[str]) -> dict[str, str]:
    """What users read for each model, no two alike."""
    return dict(zip(keys, distinct(list(map(checkpoint_title, keys))), strict=True))


def card_of(key: str) -> Card | None:
    """None for imported labels, or if the file has gone; a result that it gave still stands."""
    try:
        return None if imported_source(key) else _card(key)
    except DanetError:
        return None


def terms_of(key: str) -> str:
    """What to show wherever the model is picked."""
    if source := imported_source(key):
        where = source.name if isinstance(source, Path) else "a field of the scan"
        return f"Labels imported from {readable(where)}."
    try:
        return _card(key).terms
    except DanetError as error:
        return str(error)


def _card(checkpoint: str) -> Card:
    """Read again whenever the file has changed."""
    file = checkpoint_path(checkpoint).stat()
    return _card_as_of(checkpoint, file.st_ino, file.st_mtime_ns, file.st_size)


@lru_cache(maxsize=32)
def _card_as_of(checkpoint: str, *version: int) -> Card:
    return read_card(checkpoint)
