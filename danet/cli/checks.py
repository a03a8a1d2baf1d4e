"""Refusals that name the flag which overrules them."""

from pathlib import Path

from danet.errors import FileError, NotARoomError
from danet.geometry.orientation import Orientation


def check_free(output: Path, force: bool) -> None:
    if output.exists() and not force:
        raise FileError(output, "it already exists; add --force to replace it")


def check_room(orientation: Orientation, even_if_no_room: bool) -> None:
    if orientation.doubt and not even_if_no_room:
        raise NotARoomError(f"{orientation.doubt} To go on anyway, add --even-if-no-room.")
