"""The one callback through which long functions report, and through which they are cancelled."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and the current step. Raise `Cancelled` in it to stop."""


class Cancelled(BaseException):
    """Stops a job. Like KeyboardInterrupt, it passes through `except Exception`."""


def silent(done: float, step: str) -> None:
    """The default `Progress`: reports to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a sub-job that spans `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)


def each_with_share(items: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each item, with the callback for its equal share of the whole."""
    for number, item in enumerate(items):
        yield item, part(progress, number / len(items), (number + 1) / len(items))


def titled(progress: Progress, title: str) -> Progress:
    """Reports `title` in place of a sub-job's steps, where they pass too quickly to read."""
    return lambda done, step: progress(done, title)
