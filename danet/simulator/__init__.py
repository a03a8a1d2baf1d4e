"""Seeded, labelled rooms as a scanner would see them. See docs/simulator.md."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from danet.errors import DanetError

if TYPE_CHECKING:
    from danet.simulator.simulation import simulate_room as simulate_room
    from danet.simulator.simulation import true_plan as true_plan

_NEEDED = ("embreex", "shapely")


def __getattr__(name: str) -> Any:
    # The command line imports `choices` at every start, and must not wait for Numba.
    if name not in ("simulate_room", "true_plan"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if not all(map(find_spec, _NEEDED)):  # raising here would break `help(danet)`
        return lambda *arguments, **keywords: check_installed()
    return getattr(import_module("danet.simulator.simulation"), name)


def check_installed() -> None:
    if missing := [package for package in _NEEDED if find_spec(package) is None]:
        raise DanetError(f"The room simulator needs more packages: pip install {' '.join(missing)}")
