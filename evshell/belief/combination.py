"""Rules of combination, by name."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from evshell.belief.mass import Mass
from evshell.errors import Error

RULES: dict[str, Callable[[Sequence[Mass]], Mass]] = {
    "dempster": lambda masses: reduce(operator.and_, masses),
}


def combine(masses: Iterable[Mass], rule: str = "dempster") -> Mass:
    """Pool independent mass functions on one frame."""
    if rule not in RULES:
        raise Error(f"no rule of combination is called {rule!r}; choose from {', '.join(RULES)}")
    sources = list(masses) if isinstance(masses, Iterable) else []
    if not sources or not all(isinstance(source, Mass) for source in sources):
        raise Error("combine takes a list of one or more Mass objects")
    return RULES[rule](sources)
