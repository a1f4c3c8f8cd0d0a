"""The rules of combination, each by its definition for any number of sources.

Each is written once, on the arithmetic of a `Pool`: its masses are numbers for one case, or arrays
for many.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from itertools import product as every_choice
from operator import add, mul
from typing import Any, Literal, cast

from evshell.belief.focal import Focal, moved
from evshell.belief.pool import Pool

Rule = Literal[
    "dempster", "conjunctive", "disjunctive", "yager", "dubois_prade",
    "pcr5", "pcr6", "murphy", "deng", "er", "cautious",
]  # fmt: skip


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
    both = conjunctive(replace(pool, sources=doubled, size=2 * size))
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
    with pool.multiplying() as sources:
        for choice in every_choice(*(source.items() for source in sources)):
            common, weight = -1, 1
            for mask, mass in choice:
                common &= mask
                weight = weight * mass
            if common:
                masses[common] += weight
                continue
            claims: dict[int, Any] = {}
            for mask, mass in choice:
                claims[mask] = join(claims[mask], mass) if mask in claims else mass
            total = sum(claims.values())
            total = total + (total == 0)  # in a block, a case may give all these sets no mass
            for mask, claim in claims.items():
                masses[mask] += weight * (claim / total)
    return pool.listed(masses)


def murphy(pool: Pool) -> Focal:
    """Murphy (2000): the average of n sources, combined with itself n - 1 times."""
    return _averaged(pool, pool.shares)


def deng(pool: Pool) -> Focal:
    """Deng, Shi, Zhu and Liu (2004): as `murphy`, but a source counts as the others support it.

    Its support is the sum of 1 - d over the other sources, where d is Jousselme's distance.
    """
    from evshell.belief.measures import jousselme

    count = len(pool.sources)
    pool.budget.spend(count * sum(len(source) ** 2 for source in pool.sources))
    support: list[Any] = [0.0] * count
    for i, j in combinations(range(count), 2):
        similarity = abs(1 - jousselme(pool.sources[i], pool.sources[j], pool.size))
        support[i], support[j] = support[i] + similarity, support[j] + similarity
    # Where no source supports any other, they count alike.
    alike = sum(support) == 0
    total = sum(support) + count * alike
    return _averaged(pool, [pool.number((each + alike) / total) for each in support])


def _averaged(pool: Pool, shares: Sequence[Any]) -> Focal:
    average = pool.mixture(zip(shares, pool.sources, strict=True))
    return pool.folded([average] * len(shares), not pool.open_world)


def er(pool: Pool) -> Focal:
    """The evidential reasoning algorithm of Yang and Xu (2002), with weights that sum to 1.

    Each source keeps its weight's share of its masses and leaves the rest undecided. Dempster's
    rule combines these, and what is still undecided is dropped. So, unlike discounting, a low
    weight does not become ignorance.
    """
    pool.require_normal()
    undecided = 2 * pool.everything + 1  # one hypothesis more than the frame, to tell them apart
    weighted = [
        pool.mixture([(share, source), (1 - share, pool.certain(undecided))])
        for share, source in zip(pool.shares, pool.sources, strict=True)
    ]
    pooled = replace(pool, size=pool.size + 1).folded(weighted, normalise=True)
    return pool.normalised(moved(pooled, lambda mask: 0 if mask == undecided else mask))


def cautious(pool: Pool) -> Focal:
    """Denœux (2008), for sources that may overlap: the least conjunctive weight of each set."""
    logs = [pool.log_weights(source) for source in pool.sources]
    least: dict[int, Any] = {}
    listings: Counter[int] = Counter()
    for each in logs:
        listings.update(each.keys())
        for mask, log in each.items():
            least[mask] = pool.least(log, least.get(mask, log))
    for mask, count in listings.items():
        if count < len(logs):  # a weight that is not listed is 1
            least[mask] = pool.least(least[mask], 0.0)
    return pool.with_log_weights(least, logs[0])


RULES: dict[Rule, Callable[[Pool], Focal]] = {
    cast(Rule, rule.__name__): rule
    for rule in (
        *(dempster, conjunctive, disjunctive, yager, dubois_prade),
        *(pcr5, pcr6, murphy, deng, er, cautious),
    )
}
WEIGHING = ("murphy", "er")  # the rules that take weights for their sources
