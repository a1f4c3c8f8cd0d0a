"""Options as users give them, checked."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, get_args

from evshell.engine import Options
from evshell.errors import Error
from evshell.language.model import Mode as Mode

ModeChoice = Literal["ds", "bayes", "cf", "all"]
ExplanationKind = Literal[
    "why", "whynot", "steps", "subsets", "conflict", "compare", "sensitivity", "combine"
]
MODE_CHOICES: tuple[ModeChoice, ...] = get_args(ModeChoice)
DEFAULT_OPTIONS = Options()


class InferenceOptions(TypedDict, total=False):
    """The keywords of every call that works out figures."""

    threshold: float  # a premise fires above this, in the certainty-factor mode
    exact: bool  # refuse rather than estimate
    seed: int  # of an estimate
    route: str | None  # force one route, to test or to compare it
    progress: Callable[[str, float], None] | None  # told what is being done, and the share done


def checked_options(**given: Any) -> Options:
    known = InferenceOptions.__annotations__
    if unknown := [name for name in given if name not in known]:
        raise Error(
            f"there is no option `{unknown[0]}`; the options are {', '.join(known)}. "
            'Answers go in a dictionary: infer({"fever": "yes"})'
        )
    threshold, seed = given.get("threshold", 0), given.get("seed", 0)
    if not isinstance(threshold, Real) or threshold < 0 or not threshold <= 1:
        raise Error(f"the threshold must be a number from 0 to 1, not {threshold!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise Error(f"the seed must be a whole number, 0 or more, not {seed!r}")
    if not isinstance(given.get("route"), str | None):
        raise Error("a route is given by its name")
    if given.get("progress") is not None and not callable(given["progress"]):
        raise Error("`progress` is a function of what is being done and the share that is done")
    return Options(**given)
