"""The arithmetic of the rules of combination for many cases: each mass is an array over them.

All cases share the focal sets, so a mass may be 0. A case that has no result gets NaN; call under
`np.errstate`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from evshell.belief import products, transforms
from evshell.belief.focal import Focal
from evshell.belief.pool import Pool


class ArrayPool(Pool):
    def number(self, value: Any) -> Any:
        return value

    def least(self, first: Any, second: Any) -> Any:
        return np.minimum(first, second)

    def listed(self, masses: Focal) -> Focal:
        return dict(masses)

    def product(self, first: Focal, second: Focal, union: bool) -> Focal:
        self.budget.spend(len(first) * len(second))
        return (products.unions if union else products.intersections)(first, second)

    def normalised(self, masses: Focal) -> Focal:
        if 0 not in masses:
            return masses
        kept = {mask: mass for mask, mass in masses.items() if mask}
        surviving = sum(kept.values())
        return {mask: mass / surviving for mask, mass in kept.items()} or {self.everything: np.nan}

    def mixture(self, parts: Iterable[tuple[Any, Focal]]) -> Focal:
        masses: dict[int, Any] = defaultdict(int)
        for share, source in parts:
            for mask, mass in source.items():
                masses[mask] = masses[mask] + share * mass
        return dict(masses)

    def multiplying(self) -> AbstractContextManager[Sequence[Focal]]:
        return nullcontext(self.sources)

    def log_weights(self, source: Focal) -> Mapping[int, Any]:
        family = transforms.SetFamily(
            self.size, transforms.SetFamily.closed(self.size, source).sets
        )
        masses = np.array(np.broadcast_arrays(*(source.get(mask, 0.0) for mask in family.sets)))
        commonality = family.sums(masses, supersets=True)
        logs = transforms.of_log_commonality(np.log(commonality), family)
        logs[:, masses[-1] == 0] = np.nan
        return dict(zip(family.sets[:-1], logs, strict=False))

    def with_log_weights(self, logs: Mapping[int, Any], first: Mapping[int, Any]) -> Focal:
        lacking = {mask: log - first.get(mask, 0.0) for mask, log in logs.items()}
        supports = [
            self.support(mask, -np.expm1(log), np.exp(log)) for mask, log in lacking.items()
        ]
        return self.folded([self.sources[0], *supports], not self.open_world)
