"""The processes that torchrun started together. Alone, a process is a group of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

T = TypeVar("T")

_PATIENCE = timedelta(days=1)  # the others wait while the main one prepares or scores data


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1
    local_rank: int = 0  # among the processes of this machine

    @property
    def is_main(self) -> bool:
        """The main process alone writes checkpoints and logs, and reports."""
        return self.rank == 0

    def device(self, name: str) -> str:
        """`name`, unless it leaves open which GPU: then this process's own."""
        if self.size == 1 or name.lower() not in ("auto", "cuda"):
            return name
        import torch

        return f"cuda:{self.local_rank}" if torch.cuda.is_available() else name

    def gather(self, value: T) -> list[T]:
        """Every process's `value`, by rank. It returns once all have called it."""
        if self.size == 1:
            return [value]
        from torch import distributed

        values: list[Any] = [None] * self.size
        distributed.all_gather_object(values, value)
        return values

    def wait(self) -> None:
        self.gather(None)

    @contextmanager
    def in_turns(self) -> Iterator[None]:
        """The main process, then one of each machine, then the rest: a cache has one writer."""
        turn = 0 if self.is_main else 1 if self.local_rank == 0 else 2
        for _ in range(turn):
            self.wait()
        yield
        for _ in range(turn, 2):
            self.wait()


def join_process_group() -> ProcessGroup:
    """This process's group. The first call under torchrun connects it to the others."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1":
        return ProcessGroup()
    import atexit

    from torch import cuda, distributed

    if not distributed.is_initialized():
        on_gpus = cuda.is_available() and distributed.is_nccl_available()
        backend = "cpu:gloo,cuda:nccl" if on_gpus else "gloo"
        distributed.init_process_group(backend, timeout=_PATIENCE)
        atexit.register(distributed.destroy_process_group)
    return ProcessGroup(*(int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")))
