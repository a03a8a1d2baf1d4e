"""The command line: one module a command, each with a function of the same name."""

import glob
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import danet
from danet.cli.terminal import say, warn
from danet.errors import DanetError, is_out_of_memory
from danet.runtime.process import let_idle_threads_sleep

COMMANDS: tuple[str, ...] = (
    "info",
    "segment",
    "simulate",
    "evaluate",
    "compare",
    "classify",
    "parts",
    "train",
    "ablate",
)


def _say_version(asked: bool) -> None:
    if asked:
        say(f"DANet Studio {danet.__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Options before the command. Having any also keeps a lone command a subcommand."""


def build_cli(wanted: str | None = None) -> typer.Typer:
    """Every command, or only the one `wanted`, which then starts without the others' imports."""
    cli = typer.Typer(
        help="Segment scanned rooms with DANet. `danet [SCAN]` opens the window.",
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        pretty_exceptions_enable=False,
    )
    cli.callback()(_program)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        cli.command()(getattr(import_module(f"danet.cli.{name}"), name))
    return cli


def expand_wildcards(words: Sequence[str]) -> list[str]:
    """On Windows, whose shells leave `*` and `?` to the program, and take `[` for a letter."""
    if sys.platform != "win32":
        return list(words)
    expanded = []
    for word in words:
        is_pattern = "*" in word or "?" in word
        matches = glob.glob(word.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [word]
    return expanded


def run(cli: typer.Typer, argv: Sequence[str]) -> int:
    """Run a command and return its exit status. A DanetError becomes one line and status 1."""
    let_idle_threads_sleep()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit its encoding
    try:
        cli(expand_wildcards(argv), prog_name="danet")
    except SystemExit as stop:
        return int(stop.code or 0)
    except DanetError as error:
        warn(f"danet: {error}")
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        warn("danet: there is not enough memory for this")
    return 1
