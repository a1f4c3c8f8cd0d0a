"""Turning propositions into what routes answer: sets of one frame's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from evshell.engine.rules import GroundRule, Queried, ground_rule
from evshell.language.propositions import FALSE, TRUE, Is, Proposition, mentioned, negate, tidy
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class Target:
    """Bel of a proposition is that of the set `believed` of a frame, and Pl that of `plausible`."""

    frame: Variable
    believed: int
    plausible: int
    rules: tuple[GroundRule, ...] = ()


@lru_cache(maxsize=256)
def _indicator(p: Proposition) -> Target:
    """A hidden frame that can assert a proposition over several frames, deny it, or stay out.

    It can always stay out, so it changes nothing. Asserting is as plausible as the proposition.
    """
    frame = Variable("the query", "frame", ("asserted", "denied", "idle"))
    claims = {"asserted": (Is(frame, 0b001), p), "denied": (Is(frame, 0b010), negate(p))}
    rules = (
        ground_rule(f"query:{name}", on, [claim], [1.0]) for name, (on, claim) in claims.items()
    )
    return Target(frame, 0b101, 0b001, tuple(rules))


def target(p: Proposition) -> Target:
    if not isinstance(p, Is):
        frames, p = mentioned(p), tidy(p)
        if (p is TRUE or p is FALSE) and frames:
            p = Is(frames[0], 0, negated=p is TRUE)
    return Target(p.variable, p.holds, p.holds) if isinstance(p, Is) else _indicator(p)


def queried_sets(targets: Sequence[Target]) -> Queried:
    queried: dict[Variable, list[int]] = {}
    for p in {Is(t.frame, mask): None for t in targets for mask in (t.believed, t.plausible)}:
        queried.setdefault(p.variable, []).append(p.mask)
    return {frame: tuple(masks) for frame, masks in queried.items()}


def as_set(p: Proposition) -> Is | None:
    """A proposition as a set of one frame's values, if it is one."""
    found = target(p)
    return None if found.rules else Is(found.frame, found.plausible)
