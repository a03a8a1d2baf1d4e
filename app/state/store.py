"""Holds the current State, and announces real changes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from . import comparison_fields  # noqa: F401  # adds its rows to FIELDS
from .fields import FIELDS, kind_of
from .snapshot import Pane, Selection, State

# Announced as "fields": after any of these, `Studio.field` may give another answer.
_FIELD_INPUTS = {"room", "truth", "results", "log_density"}
_FURTHER_FIELDS = ("prediction", "rgb", "density", "attention", "truth", "height")


class Store(QObject):
    changed = Signal(object)  # a set of names
    failed = Signal(str)  # a message for the user
    warned = Signal(str)  # the same, when the work could go on
    noticed = Signal(str)  # a passing remark for the status bar

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._pane_aspect = 1.0
        self._framed = ("home", state.camera)  # the last standard view, as it was set

    def update(self, **changes: Any) -> None:
        """Change several attributes of the state at once."""
        old, new = self.state, replace(self.state, **changes)
        names = {name for name in changes if getattr(old, name) != getattr(new, name)}
        if not names:
            return
        self.state = new
        names |= {
            name
            for name in ("pane", "baseline", "compared", "vocabulary")
            if getattr(old, name) != getattr(new, name)
        }
        if names & _FIELD_INPUTS.union(*(kind.uses for kind in FIELDS.values())):
            names.add("fields")
        self.changed.emit(names)

    def watch(self, method: Callable[[], object], *names: str) -> None:
        """Call a QObject's `method` after each update that changes any of `names`.

        These are State's attributes, "pane" for the active one, or "fields".
        """
        unknown = [name for name in names if name != "fields" and not hasattr(self.state, name)]
        assert not unknown, unknown
        watcher = _Watcher(method, set(names))
        self.changed.connect(watcher.notice)

    def set_pane(self, index: int | None = None, **changes: str) -> None:
        """Change the `field` or `checkpoint` of a pane, by default the active one."""
        index = self.state.active_pane if index is None else index
        self.update(panes=with_pane(self.state.panes, index, **changes))

    def set_pane_count(self, count: int) -> None:
        """New panes show what no other does yet. With fewer, the active one stays."""
        state = self.state
        panes = list(state.panes[:count])
        active = min(state.active_pane, count - 1)
        panes[min(active, len(panes) - 1)] = state.pane
        unseen = (
            key
            for key in _FURTHER_FIELDS
            if not kind_of(key).missing(state, state.pane.checkpoint)
            and key not in (pane.field for pane in panes)
        )
        while len(panes) < count:
            panes.append(replace(state.pane, field=next(unseen, "prediction")))
        self.update(panes=tuple(panes), active_pane=active)

    def look_from(self, view: str) -> None:
        """Frame the room from one of STANDARD_VIEWS."""
        state = self.state
        limits = state.clip_box, state.cutaway
        self._framed = view, state.opened.view(view, state.camera, self._pane_aspect, *limits)
        self.update(camera=self._framed[1])

    def set_pane_aspect(self, aspect: float) -> None:
        """Width over height. Until the user moves the camera, the room stays framed."""
        self._pane_aspect = aspect
        view, camera = self._framed
        if self.state.room and self.state.camera == camera:
            self.look_from(view)

    def select(self, mask: np.ndarray | None, description: str = "", source: object = None) -> None:
        """Highlight points in every pane and chart. None or an empty mask selects nothing."""
        if mask is None or not mask.any():
            self.update(selection=None)
        else:
            self.update(selection=Selection(mask, description, source))


def with_pane(panes: tuple[Pane, ...], index: int, **changes: str) -> tuple[Pane, ...]:
    return (*panes[:index], replace(panes[index], **changes), *panes[index + 1 :])


class _Watcher(QObject):
    """Lives and dies with the method's owner, so a deleted widget is never called."""

    def __init__(self, method: Callable[[], object], names: set[str]) -> None:
        super().__init__(method.__self__)  # type: ignore[attr-defined]
        self._method = method
        self._names = names

    def notice(self, names: set[str]) -> None:
        if names & self._names:
            self._method()
