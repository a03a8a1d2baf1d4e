"""A run's figures, step by step, for TensorBoard."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from danet.errors import DanetError
from danet.runtime.atomic import make_folder

Log = Callable[[int, Mapping[str, float]], None]


def no_log(step: int, figures: Mapping[str, float]) -> None:
    """The default `Log`."""


@contextmanager
def tensorboard_log(folder: str | PathLike[str] | None) -> Iterator[Log]:
    if folder is None:
        yield no_log
        return
    try:
        from torch.utils.tensorboard import SummaryWriter
    except ImportError as error:
        raise DanetError("Logs need TensorBoard: pip install tensorboard") from error
    make_folder(Path(folder))
    writer = None

    def log(step: int, figures: Mapping[str, float]) -> None:
        nonlocal writer
        # A killed run has logged steps past its last save, which are now taken again.
        writer = writer or SummaryWriter(Path(folder).absolute(), purge_step=step, flush_secs=10)
        for name, value in figures.items():
            writer.add_scalar(name, value, step)

    try:
        yield log
    finally:
        if writer:
            writer.close()
