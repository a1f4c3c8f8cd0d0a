"""The sources that a rule of combination is given, with the arithmetic for one case."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from evshell.belief import focal, products
from evshell.belief.focal import Focal, WorkLimit
from evshell.errors import Error

_FEW_WEIGHTS = 256  # past this many, one transform beats a product for each
DOGMATIC = "the cautious rule needs every source to leave some mass on the whole frame"


@dataclass(frozen=True)
class Pool:
    """Sources on a frame of `size` hypotheses. In an open world, conflict is not normalised."""

    sources: Sequence[Focal]
    size: int
    budget: WorkLimit
    open_world: bool = False
    weights: Sequence[float] | None = None  # each source's importance; their sum is above 0

    @property
    def everything(self) -> int:
        return (1 << self.size) - 1

    @property
    def shares(self) -> list[float]:
        weights = self.weights or [1.0] * len(self.sources)
        total = math.fsum(weights)
        return [weight / total for weight in weights]

    def folded(self, sources: Sequence[Focal], normalise: bool, union: bool = False) -> Focal:
        pooled = self.normalised(sources[0]) if normalise else sources[0]
        for source in sources[1:]:
            pooled = self.product(pooled, source, union)
            pooled = self.normalised(pooled) if normalise else pooled
        return pooled

    def require_normal(self) -> None:
        if any(0 in source for source in self.sources):
            raise Error("this rule needs sources with no mass on the empty set")

    # What follows depends on the kind of number, so `ArrayPool` has its own.

    def number(self, value: Any) -> Any:
        return float(value)

    def least(self, first: Any, second: Any) -> Any:
        return min(first, second)

    def certain(self, mask: int) -> Focal:
        return {mask: 1.0}

    def listed(self, masses: Focal) -> Focal:
        """Without the sets that have no mass."""
        return {mask: mass for mask, mass in masses.items() if mass}

    def product(self, first: Focal, second: Focal, union: bool) -> Focal:
        return products.product(first, second, self.size, self.budget, union)

    def normalised(self, masses: Focal) -> Focal:
        return focal.normalised(masses)

    def mixture(self, parts: Iterable[tuple[Any, Focal]]) -> Focal:
        return focal.mixture(parts)

    def multiplying(self) -> AbstractContextManager[Sequence[Focal]]:
        return focal.multiplying(self.sources)

    def log_weights(self, source: Focal) -> Mapping[int, Any]:
        from evshell.belief import transforms

        if self.everything not in source:
            raise Error(f"{DOGMATIC}; discount those that leave none")
        return transforms.log_weights(source, self.size)

    def with_log_weights(self, logs: Mapping[int, Any], first: Mapping[int, Any]) -> Focal:
        """The masses with these weights, none of which is above the `first` source's."""
        from evshell.belief import transforms

        lacking = {mask: log - first.get(mask, 0.0) for mask, log in logs.items()}
        lacking = {mask: log for mask, log in lacking.items() if log < -transforms.NO_WEIGHT}
        if len(lacking) > _FEW_WEIGHTS:
            return transforms.from_log_weights(logs, self.size, not self.open_world)
        # What the first source lacks is simple support, so adding it needs no subtraction.
        supports = [
            self.support(mask, -math.expm1(log), transforms.exponential(log))
            for mask, log in lacking.items()
        ]
        return self.folded([self.sources[0], *supports], not self.open_world)

    def support(self, mask: int, mass: Any, rest: Any) -> Focal:
        return self.mixture([(mass, self.certain(mask)), (rest, self.certain(self.everything))])
