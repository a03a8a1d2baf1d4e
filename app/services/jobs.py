"""The one way to work off the main thread: with progress, Cancel, and errors that are shown."""

import logging
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from threading import Thread, current_thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from danet.errors import DanetError, is_out_of_memory
from danet.progress import Cancelled, Progress

T = TypeVar("T")
_REPORT_EVERY = 0.03  # seconds
_NICENESS = 5  # drawing goes first while a job keeps every core busy


@dataclass(eq=False)
class Job:
    key: str
    title: str
    share: float = 0.0
    step: str = ""
    cancelled: bool = False
    thread: Thread | None = None
    outcome: Callable[[], object] | None = None  # what the main thread does next


class Jobs(QObject):
    changed = Signal()  # a job began, advanced or ended
    failed = Signal(str)  # a complete message for the user
    _ended = Signal(object)
    _advanced = Signal()
    _asked = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[Job] = []
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._asked.connect(self._answer, Qt.ConnectionType.QueuedConnection)
        self._advanced.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] = lambda result: None,
        *,
        title: str = "",
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run `work(progress)` in a thread, then `done(result)` on the main thread.

        The job supersedes any other with its `key`. One with a `title` shows in the status bar,
        with Cancel. A cancelled job calls nothing; a failed one calls `failed(message)`.
        """
        earlier = [job.thread for job in self._jobs if job.key == key and job.thread]
        self.cancel(key)
        job = Job(key, title)
        job.thread = Thread(
            target=self._run,
            args=(job, earlier, work, done, failed or self.failed.emit),
            name=f"job {key}",
            daemon=True,
        )
        self._jobs.append(job)
        job.thread.start()
        self.changed.emit()

    def on_main(self, call: Callable[[], T]) -> T:
        """From a job: have the main thread do a short step that only it may, such as drawing.

        The step is done even if the job is cancelled meanwhile.
        """
        job = next(job for job in self._jobs[:] if job.thread is current_thread())
        answer: Future[T] = Future()
        self._asked.emit(call, answer)
        while not wait([answer], _REPORT_EVERY).done:
            if job.cancelled:  # the main thread may be waiting for this one
                raise Cancelled
        return answer.result()

    def cancel(self, *keys: str) -> None:
        for job in self._jobs:
            job.cancelled |= job.key in keys
        self.changed.emit()

    def end(self, key: str) -> None:
        """Cancel a short job, and wait until it can touch nothing more."""
        self.cancel(key)
        for job in self._jobs:
            if job.key == key and job.thread:
                job.thread.join()

    def finish(self, key: str) -> None:
        """Wait for a short job, and take its result now."""
        while job := self.find(key):
            self._deliver(job)

    def find(self, key: str) -> Job | None:
        return next((job for job in self._jobs if job.key == key and not job.cancelled), None)

    def running(self, key: str) -> bool:
        return self.find(key) is not None

    @property
    def shown(self) -> list[Job]:
        """The jobs that the user sees, oldest first."""
        return [job for job in self._jobs if job.title and not job.cancelled]

    @property
    def idle(self) -> bool:
        return not self._jobs

    def stop(self, patience: float | None = None) -> bool:
        """Cancel everything and wait. False if a thread outlasts `patience` seconds."""
        self.cancel(*(job.key for job in self._jobs))
        threads = [job.thread for job in self._jobs if job.thread]
        for thread in threads:
            thread.join(patience)
        return not any(thread.is_alive() for thread in threads)

    def _run(
        self,
        job: Job,
        earlier: list[Thread],
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object],
    ) -> None:
        reported = 0.0
        if sys.platform == "linux":  # where this holds for one thread, and those that it starts
            os.nice(_NICENESS)

        def progress(share: float, step: str) -> None:
            nonlocal reported
            if job.cancelled:
                raise Cancelled
            job.share, job.step = share, step
            if job.title and time.monotonic() - reported > _REPORT_EVERY:
                reported = time.monotonic()
                self._advanced.emit()

        try:
            # Waiting keeps a dragged slider from piling up work.
            for thread in earlier:
                thread.join()
            progress(0.0, "")
            job.outcome = partial(done, work(progress))
        except Cancelled:
            pass
        except DanetError as error:
            job.outcome = partial(failed, str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("The job %r failed", job.key)
            cause = "out of memory" if is_out_of_memory(error) else repr(error)
            job.outcome = partial(failed, f"{job.title or 'A background task'} failed: {cause}")
        finally:
            self._ended.emit(job)

    def _answer(self, call: Callable[[], object], answer: Future[object]) -> None:
        try:
            answer.set_result(call())
        except Exception as error:
            answer.set_exception(error)

    def _deliver(self, job: Job) -> None:
        if job not in self._jobs:  # `finish` came first
            return
        assert job.thread
        job.thread.join()
        self._jobs.remove(job)
        outcome, job.outcome = job.outcome, None
        if outcome and not job.cancelled:
            outcome()
        self.changed.emit()
