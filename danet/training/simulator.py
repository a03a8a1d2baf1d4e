"""The simulator's public names. It is built in `danet.simulator`."""

from danet.simulator import simulate_room, true_plan

__all__ = ["simulate_room", "true_plan"]
