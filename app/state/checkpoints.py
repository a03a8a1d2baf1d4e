"""What the window knows of a checkpoint without loading it. Its key is a shipped name or a path."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from danet.data.names import distinct, readable
from danet.errors import DanetError
from danet.models.card import Card, checkpoint_path, read_card, shipped_checkpoints


def shipped() -> list[str]:
    """The shipped checkpoints that the window can run, the default first."""
    return [*shipped_checkpoints("rooms"), *shipped_checkpoints("shapes")]


def classifies(checkpoint: str) -> bool:
    """Whether it names a whole shape, where the others segment rooms."""
    card = card_of(checkpoint)
    return card is not None and card.task == "shapes"


def check_usable(checkpoint: str | Path) -> None:
    """Raise a DanetError unless it segments rooms or classifies shapes."""
    if (card := read_card(checkpoint)).task != "shapes":
        card.check_task(checkpoint, "rooms")


def checkpoint_title(checkpoint: str) -> str:
    return readable(Path(checkpoint).name.removesuffix(".safetensors"))


def titles(checkpoints: Sequence[str]) -> dict[str, str]:
    """What users read for each checkpoint, no two alike."""
    return dict(zip(checkpoints, distinct(list(map(checkpoint_title, checkpoints))), strict=True))


def _card(checkpoint: str) -> Card:
    """Read again whenever the file has changed."""
    file = checkpoint_path(checkpoint).stat()
    return _card_as_of(checkpoint, file.st_ino, file.st_mtime_ns, file.st_size)


@lru_cache(maxsize=32)
def _card_as_of(checkpoint: str, *version: int) -> Card:
    return read_card(checkpoint)


def card_of(checkpoint: str) -> Card | None:
    """None if the file has gone; a result that it gave earlier still stands."""
    try:
        return _card(checkpoint)
    except DanetError:
        return None


def terms_of(checkpoint: str) -> str:
    """What to show wherever the checkpoint is picked."""
    try:
        return _card(checkpoint).terms
    except DanetError as error:
        return str(error)
