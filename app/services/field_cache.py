"""Fields are computed when first asked for, and kept while there is room."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping

from PySide6.QtCore import QObject

from danet.data.fields import Field
from danet.errors import DanetError
from danet.progress import silent

from ..state.fields import kind_of
from ..state.look import Look, look_of
from ..state.snapshot import Pane, State
from ..state.store import Store
from .jobs import Jobs

_KEPT = 16  # fields; more than four panes and the charts ever show at once


class FieldCache(QObject):
    def __init__(self, store: Store, jobs: Jobs) -> None:
        """Make it before anything that asks it, so that it is the first to hear of a new scan."""
        super().__init__(store)
        self._store, self._jobs = store, jobs
        self._known: OrderedDict[Hashable, Field | str] = OrderedDict()  # or why it failed
        self._awaited: dict[str, Hashable] = {}  # by job
        store.watch(self._clear, "room")

    def find(self, key: str, checkpoint: str) -> Field | None:
        found = self.look_up(key, checkpoint)
        return found if isinstance(found, Field) else None

    def look(self, pane: Pane) -> Look:
        return look_of(self._store.state, pane, self.find)

    def _clear(self) -> None:
        self._known.clear()
        self._jobs.cancel(*self._awaited)
        self._awaited.clear()

    def look_up(self, key: str, checkpoint: str) -> Field | str | None:
        """The field, or a sentence on why there is none, or None while a job computes it."""
        state, kind = self._store.state, kind_of(key)
        if reason := kind.missing(state, checkpoint):
            return reason
        identity = (key, *(_dependency(state, checkpoint, name) for name in kind.uses))
        if identity not in self._known and not kind.slow:
            try:
                self._keep(identity, kind.compute(state, checkpoint, silent))
            except DanetError as error:
                self._keep(identity, str(error))
        if identity in self._known:
            self._known.move_to_end(identity)
            return self._known[identity]

        def arrive(outcome: Field | str) -> None:
            self._keep(identity, outcome)
            self._store.changed.emit({"fields"})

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
        return state.results.get(checkpoint)
    value = getattr(state, name)
    return tuple(value.items()) if isinstance(value, Mapping) else value
