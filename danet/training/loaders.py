"""Work done ahead in other processes, whose arrays come back through shared memory."""

import os
import pickle
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from danet.errors import DanetError
from danet.runtime.compiled import use_one_thread

T = TypeVar("T")
R = TypeVar("R")
_Packed = tuple[bytes, list[int], list[int], torch.Tensor]
_ALIGNMENT = 64


def in_loaders(
    work: Callable[[T], R], items: Iterable[T], loaders: int, pinned: bool = False
) -> Generator[R, None, None]:
    """`map(work, items)` in that many processes, or in this one. Closing it ends them.

    `pinned` puts the arrays where a CUDA device can fetch them while it works.
    """
    if not loaders:
        yield from map(work, items)
        return
    for results in DataLoader(
        _Packing(work),
        batch_size=None,
        sampler=items,
        num_workers=min(loaders, os.cpu_count() or 1),
        worker_init_fn=_start_loader,
        pin_memory=pinned,
    ):
        if isinstance(result := _unpacked(*results), DanetError):
            raise result
        yield result


@dataclass(frozen=True)
class _Packing(Dataset[_Packed]):
    """A pipe would take longer over a batch than a GPU does."""

    work: Callable[[Any], Any]

    def __getitem__(self, item: Any) -> _Packed:
        try:
            result = self.work(item)
        except DanetError as error:  # DataLoader would wrap its message in a traceback
            result = error
        buffers: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(result, 5, buffer_callback=buffers.append)
        parts = [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers]
        bounds = np.cumsum([0, *(len(part) + -len(part) % _ALIGNMENT for part in parts)]).tolist()
        memory = torch.empty(0, dtype=torch.uint8).set_(
            torch.UntypedStorage._new_shared(bounds[-1] + 1)
        )
        for (start, _), part in zip(pairwise(bounds), parts, strict=True):
            memory.numpy()[start : start + len(part)] = part
        return outline, bounds[:-1], [len(part) for part in parts], memory


def _unpacked(outline: bytes, starts: list[int], sizes: list[int], memory: torch.Tensor) -> Any:
    flat = memory.numpy()
    parts = [flat[start : start + size] for start, size in zip(starts, sizes, strict=True)]
    return pickle.loads(outline, buffers=parts)


def _start_loader(number: int) -> None:
    use_one_thread()
