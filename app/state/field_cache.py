"""Fields are computed when first asked for, and kept while there is room."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping

from danet.data.fields import Field
from danet.errors import DanetError
from danet.progress import silent

from .fields import kind_of
from .jobs import Jobs
from .snapshot import State

_KEPT = 16  # fields; more than four panes and the charts ever show at once


class FieldCache:
    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        self._jobs = jobs
        self._arrived = arrived
        self._known: OrderedDict[Hashable, Field | str] = OrderedDict()  # or why it failed
        self._awaited: dict[str, Hashable] = {}  # by job

    def clear(self) -> None:
        self._jobs.cancel(*self._awaited)
        self._known.clear()
        self._awaited.clear()

    def get(self, state: State, key: str, checkpoint: str) -> Field | str | None:
        """The field, or a sentence on why there is none, or None while a job computes it."""
        kind = kind_of(key)
        if reason := kind.missing(state, checkpoint):
            return reason
        identity = (key, *(_dependency(state, checkpoint, name) for name in kind.uses))
        in_job = kind.slow or (kind.sweeps and state.opened.is_large)
        if identity not in self._known and not in_job:
            try:
                self._keep(identity, kind.compute(state, checkpoint, silent))
            except DanetError as error:
                self._keep(identity, str(error))
        if identity in self._known:
            self._known.move_to_end(identity)
            return self._known[identity]

        def arrive(outcome: Field | str) -> None:
            self._keep(identity, outcome)
            self._arrived()

        job = f"field {key} {checkpoint if 'checkpoint' in kind.uses else ''}"
        if self._awaited.get(job) != identity or not self._jobs.running(job):
            self._awaited[job] = identity
            self._jobs.start(
                job,
                lambda progress: kind.compute(state, checkpoint, progress),
                arrive,
                failed=arrive,
            )
        return None

    def _keep(self, identity: Hashable, outcome: Field | str) -> None:
        self._known[identity] = outcome
        if len(self._known) > _KEPT:
            self._known.popitem(last=False)


def _dependency(state: State, checkpoint: str, name: str) -> Hashable:
    if name == "checkpoint":
        return state.results.get(checkpoint) or state.classified.get(checkpoint)
    value = getattr(state, name)
    return tuple(value.items()) if isinstance(value, Mapping) else value
