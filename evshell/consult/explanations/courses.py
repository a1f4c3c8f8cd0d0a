"""The old names, until their users have moved to `curves`."""

from evshell.consult.explanations.curves import Arrival, Sweep, arrival, sweep

__all__ = ["Arrival", "Sweep", "arrival", "sweep"]
