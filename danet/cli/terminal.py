"""What commands show: results on standard output, progress and problems on standard error."""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from danet.progress import Progress, silent
from danet.runtime.process_group import join_process_group


def plain(text: str) -> str:
    """`text` with control characters spelled out, so that a file cannot steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], text)


def say(text: str = "") -> None:
    """Print a result. Nothing in it is read as markup."""
    print(plain(text), flush=True)


def warn(text: str) -> None:
    """Print a note or a problem."""
    print(plain(text), file=sys.stderr, flush=True)


def terms_line(checkpoint: str, terms: str) -> str:
    """Said wherever a checkpoint is picked, as its training data may limit its use."""
    return f"Checkpoint {checkpoint}. {terms}".strip()


@contextmanager
def progress_bar(title: str = "") -> Iterator[Progress]:
    """A bar that goes away when the block ends. Outside a terminal it shows nothing."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as rich
    from rich.console import Console

    with rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(plain(title), total=1)
        yield lambda done, step: bar.update(
            task, completed=done, description=plain(f"{title}: {step}" if title else step)
        )


def main_process_bar(title: str = "") -> AbstractContextManager[Progress]:
    """Of the processes under torchrun, which share a terminal, only the main one draws on it."""
    return progress_bar(title) if join_process_group().is_main else nullcontext(silent)
