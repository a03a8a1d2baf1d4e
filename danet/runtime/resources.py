"""Where the files that ship with the program are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "shipped"

RESOURCES = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "resources"
SAMPLE_ROOM = RESOURCES / "simulated_office.ply"
