"""`danet [SCAN]` opens the window; `danet COMMAND` runs without it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from danet.cli import COMMANDS, build_cli, expand_wildcards, run
from danet.cli.terminal import warn


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv and _is_command(argv[0]):
        cli = build_cli(argv[0])
        if argv[0] not in COMMANDS:
            from .shell.render_command import render

            cli.command()(render)
        return run(cli, argv)
    return _open_window(argv)


def window() -> int:
    """`danet-studio [SCAN]`, which Windows starts without a console, and so without streams."""
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    return _open_window(sys.argv[1:])


def has_display() -> bool:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, screens))


def _open_window(paths: Sequence[str]) -> int:
    if not has_display():
        warn("danet: there is no display for the window. `danet --help` lists what works without.")
        return 1
    from .shell.application import run_window

    return run_window([Path(path) for path in expand_wildcards(paths)])


def _is_command(word: str) -> bool:
    """A bare word that names no file is a mistyped command, for which there is better help."""
    is_bare = word.isalpha() and not os.path.lexists(word)
    return word in (*COMMANDS, "render") or word.startswith("-") or is_bare
