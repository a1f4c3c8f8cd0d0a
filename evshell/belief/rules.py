"""The rules of combination, each by its definition for any number of sources."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product as every_choice
from operator import add, mul
from typing import Any

from evshell.belief.focal import Focal, WorkLimit, mixture, moved, multiplying, normalised
from evshell.belief.products import product
from evshell.errors import Error

_FEW_WEIGHTS = 256


@dataclass(frozen=True, slots=True)
class Pool:
    """Sources on a frame of `size` hypotheses. In an open world, conflict is not normalised."""

    sources: Sequence[Focal]
    size: int
    budget: WorkLimit
    open_world: bool = False

    @property
    def everything(self) -> int:
        return (1 << self.size) - 1

    def folded(self, sources: Sequence[Focal], normalise: bool, union: bool = False) -> Focal:
        pooled = sources[0]
        for source in sources[1:]:
            pooled = product(pooled, source, self.size, self.budget, union)
            pooled = normalised(pooled) if normalise else pooled
        return normalised(pooled) if normalise else pooled

    def require_normal(self) -> None:
        if any(0 in source for source in self.sources):
            raise Error("this rule needs sources with no mass on the empty set")


def dempster(pool: Pool) -> Focal:
    return pool.folded(pool.sources, not pool.open_world)


def conjunctive(pool: Pool) -> Focal:
    return pool.folded(pool.sources, normalise=False)


def disjunctive(pool: Pool) -> Focal:
    return pool.folded(pool.sources, normalise=False, union=True)


def yager(pool: Pool) -> Focal:
    everything = pool.everything
    return moved(conjunctive(pool), lambda mask: mask or everything)


def dubois_prade(pool: Pool) -> Focal:
    """A choice of one set from each source goes to their intersection or, if none, their union."""
    pool.require_normal()
    size, everything = pool.size, pool.everything
    # On a frame twice the size, one intersection tracks what is in all the sets and what in none.
    doubled = [
        {mask | (everything & ~mask) << size: mass for mask, mass in source.items()}
        for source in pool.sources
    ]
    both = conjunctive(Pool(doubled, 2 * size, pool.budget))
    return moved(both, lambda pair: pair & everything or everything & ~(pair >> size))


def pcr5(pool: Pool) -> Focal:
    """A set that several sources chose claims by the product of their masses."""
    return _redistributed(pool, mul)


def pcr6(pool: Pool) -> Focal:
    """A set that several sources chose claims by the sum of their masses."""
    return _redistributed(pool, add)


def _redistributed(pool: Pool, join: Callable[[Any, Any], Any]) -> Focal:
    """Each conflicting product goes back to the sets that made it, in proportion to their claim."""
    pool.require_normal()
    common = pool.everything
    for source in pool.sources:
        for mask in source:
            common &= mask
    if common:
        return conjunctive(pool)
    pool.budget.spend(2 * (2 + len(pool.sources)) * math.prod(map(len, pool.sources)))
    masses: dict[int, Any] = defaultdict(int)
    with multiplying(pool.sources) as sources:
        for choice in every_choice(*(source.items() for source in sources)):
            common, weight = -1, 1
            for mask, mass in choice:
                common &= mask
                weight *= mass
            if common:
                masses[common] += weight
                continue
            claims: dict[int, Any] = {}
            for mask, mass in choice:
                claims[mask] = join(claims[mask], mass) if mask in claims else mass
            total = sum(claims.values())
            for mask, claim in claims.items():
                masses[mask] += weight * (claim / total)
    return {mask: mass for mask, mass in masses.items() if mass}


def murphy(pool: Pool) -> Focal:
    """The average of n sources, combined with itself n - 1 times by Dempster's rule."""
    count = len(pool.sources)
    average = mixture((1 / count, source) for source in pool.sources)
    return pool.folded([average] * count, not pool.open_world)


def cautious(pool: Pool) -> Focal:
    """Denœux's rule for sources that may overlap: the least conjunctive weight of each set."""
    from evshell.belief import transforms

    if not all(pool.everything in source for source in pool.sources):
        raise Error(
            "the cautious rule needs every source to leave some mass on the whole frame; "
            "discount those that leave none"
        )
    logs = [transforms.log_weights(source, pool.size) for source in pool.sources]
    least: dict[int, float] = {}
    listings: Counter[int] = Counter()
    for each in logs:
        listings.update(each.keys())
        for mask, log in each.items():
            least[mask] = min(log, least.get(mask, log))
    for mask, count in listings.items():
        if count < len(logs):  # a weight that is not listed is 1
            least[mask] = min(least[mask], 0.0)
    lacking = {mask: log - logs[0].get(mask, 0.0) for mask, log in least.items()}
    lacking = {mask: log for mask, log in lacking.items() if log < -transforms.NO_WEIGHT}
    if len(lacking) > _FEW_WEIGHTS:
        return transforms.from_log_weights(least, pool.size, not pool.open_world)
    # What the first source lacks is simple support, so adding it needs no subtraction.
    supports = [
        mixture(
            [(-math.expm1(log), {mask: 1.0}), (transforms.exponential(log), {pool.everything: 1.0})]
        )
        for mask, log in lacking.items()
    ]
    return pool.folded([pool.sources[0], *supports], not pool.open_world)


RULES: dict[str, Callable[[Pool], Focal]] = {
    rule.__name__: rule
    for rule in (
        dempster,
        conjunctive,
        disjunctive,
        yager,
        dubois_prade,
        pcr5,
        pcr6,
        murphy,
        cautious,
    )
}
