"""Inclusion and exclusion over sets of survivors, cut short with a proven bound.

The commonality q(A), the mass of the choices that leave all of A, is a product over the rules, and

    surviving = Σ ± q(A)        Bel(T) = Σ {± q(A) : A meets T}        Pl(T) = Σ {± q(A) : A ⊆ T}

over the sets A ≠ ∅, with + for an odd size. The terms fall off fast just when conflict is high.

With the values in order, the sets form a tree: a child adds one later value. All the terms below A
sum to a mass of choices that leave A, so leaving them out costs at most q(A), with a known sign.
These are Bonferroni's inequalities, on a pruned tree. The heaviest leaves are opened first.

The logarithm of q(A) is a sum over the sets that do not contain A, by the canonical decomposition
of Smets (1995). So one matrix product gives all the children of many sets.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import inf

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats, Index
from evshell.engine.routes.lattice.states import closure
from evshell.engine.routes.survivors.claims import CaseRules, Claims
from evshell.engine.truth_tables import membership

_NEXT_TO_NOTHING = 1e-30  # of a rule's least weight: it stands for a q of 0, which has no logarithm


@dataclass(frozen=True, slots=True)
class _Kind:
    """Rules whose claims intersect alike. Their intersections come largest first."""

    rows: Index  # rules by outcomes
    factors: Index  # rules by intersections, without the whole frame
    inside: Floats  # outcomes by intersections: whether the outcome contains it
    moebius: Floats  # the inverse of the table of which intersection lies in which


class Decomposition:
    """Each rule as factors. A factor has a set, and applies to the q of whatever is not inside."""

    def __init__(self, claims: Claims) -> None:
        masks: list[int] = []
        alike = defaultdict(list)
        everything = claims.masks[0]
        for start, length in zip(claims.starts.tolist(), claims.lengths.tolist(), strict=True):
            stated = claims.masks[start : start + length]
            sets = closure(stated, everything, limits.MOST_LONE_STATES)[::-1]
            pattern = bytes([not own & ~other for other in stated + sets for own in sets])
            alike[length, len(sets), pattern].append((start, len(masks)))
            masks += sets[1:]
        self.keeps = membership(masks, claims.size)  # factors by values
        self.excludes = 1.0 - self.keeps
        self._kinds = []
        for (length, count, pattern), places in alike.items():
            contains = np.frombuffer(pattern, bool).reshape(-1, count).astype(float)
            starts, firsts = np.transpose(places)
            rows, factors = starts[:, None] + range(length), firsts[:, None] + np.arange(count - 1)
            moebius = np.linalg.inv(contains[length:]).round()
            self._kinds.append(_Kind(rows, factors, contains[:length], moebius))

    def logarithms(self, weights: Floats) -> tuple[Floats, float]:
        """Of each factor in one case, and of the whole frame's q."""
        found, whole = np.empty(len(self.keeps)), 0.0
        for kind in self._kinds:
            own = weights[kind.rows]
            commonalities = own @ kind.inside
            if not commonalities[:, 0].all():
                least = own.min(1, keepdims=True, where=own > 0, initial=1)
                commonalities = np.maximum(commonalities, least * _NEXT_TO_NOTHING)
                whole = -inf
            logs = np.log(commonalities)
            found[kind.factors] = -logs @ kind.moebius[:, 1:]
            whole += logs[:, 0].sum()
        return found, whole

    def derivatives(self, weights: Floats, total: float, within: Floats) -> Floats:
        """The derivatives of a sum of terms, from the part of it `within` each factor's set."""
        found = np.zeros(len(weights))
        for kind in self._kinds:
            sums = np.column_stack([np.full(len(kind.rows), total), within[kind.factors]])
            commonalities = weights[kind.rows] @ kind.inside
            shares = sums @ kind.moebius.T / np.where(commonalities > 0, commonalities, inf)
            found[kind.rows] = shares @ kind.inside.T
        return found


class Series:
    """The tree of one case. Each call of `grow` opens more leaves."""

    def __init__(self, case: CaseRules, decomposition: Decomposition) -> None:
        self._case, self._decomposition = case, decomposition
        logs, whole = decomposition.logarithms(case.weights)
        factors = np.flatnonzero(logs)
        self._logs, self._excludes = logs[factors], decomposition.excludes[factors]
        # The logarithm of each value's q, and the possible values from the most plausible down.
        self.singles = (
            case.log_plausibilities()
            if whole == -inf
            else whole - self._logs.sum() + self._logs @ self._excludes
        )
        order = np.argsort(-self.singles, kind="stable")
        self.values = self._columns = order[: np.count_nonzero(self.singles > -inf)]
        self.scale, self.work = float(self.singles.max()), 0
        # For each open set: its values, the factors that are yet to apply, and its children.
        self._members = np.zeros((1, len(self.values)), bool)
        self._unused = np.ones((1, len(factors)), bool)
        self._terms = np.exp(self.singles[self.values] - self.scale)[None]
        self._leaves = self._terms[0], np.arange(len(self.values))  # with their places in `_terms`
        self._lost = 0.0  # leaves too light to keep
        self._rounding = limits.ULP * (16 + 4 * np.abs(logs).sum())

    @property
    def bound(self) -> float:
        """Odd leaves err upwards and even ones downwards, so the larger side bounds them all."""
        terms, sums = self._leaves[0], self._terms.sum(1)
        error = (np.abs(terms).sum() + abs(terms.sum())) / 2 + self._lost
        error += self._rounding * np.abs(sums).sum()
        return float(2 * error / max(sums.sum() - error, 1.0))

    def grow(self) -> bool:
        """Opens the heaviest leaves; False if there are none, or if there is no room."""
        terms, places = self._leaves
        size, (opened, factors) = len(self.values), self._unused.shape
        if not len(terms) or opened * max(size, factors) > limits.LARGEST_BLOCK:
            return False
        weight = np.abs(terms)
        count = min(len(terms), 32 + opened // 2)
        chosen = np.argpartition(weight, -count)[-count:]
        parents, values = np.divmod(places[chosen], size)
        members = self._members[parents]
        members[np.arange(count), values] = True
        unused = self._unused[parents] & (self._excludes.T[self._columns[values]] == 0)
        children = np.exp((unused * self._logs @ self._excludes).take(self._columns, axis=1))
        children *= -terms[chosen, None]
        children *= np.arange(size) > values[:, None]
        # The last value has nothing below it, so its terms are never leaves.
        weight = np.abs(children)
        weight[:, -1] = 0
        heavy = np.flatnonzero(weight > limits.LIGHTEST_TERM)
        self._lost += (np.count_nonzero(weight) - len(heavy)) * limits.LIGHTEST_TERM
        self._leaves = (
            np.concatenate([np.delete(terms, chosen), children.ravel()[heavy]]),
            np.concatenate([np.delete(places, chosen), heavy + opened * size]),
        )
        self._members = np.concatenate([self._members, members])
        self._unused = np.concatenate([self._unused, unused])
        self._terms = np.concatenate([self._terms, children])
        self.work += count * (size * (factors // 50 + 10) + factors) + limits.CALLS_WORK
        return True

    def narrow(self, size: int) -> None:
        """From now on, sums only over the sets of the `size` most plausible values."""
        terms, places = self._leaves
        parents, values = np.divmod(places, len(self.values))
        kept = values < size - 1
        self._leaves = terms[kept], (parents * size + values)[kept]
        self._members, self._terms = self._members[:, :size], self._terms[:, :size]
        excludes = self._excludes.take(self._columns[:size], axis=1)
        used = np.flatnonzero(excludes.any(1))
        self._logs, self._excludes = self._logs[used], excludes[used]
        self._unused = self._unused.take(used, axis=1)
        self.values, self._columns = self.values[:size], np.arange(size)

    @property
    def rows(self) -> Floats:
        claims, terms = self._case.claims, self._terms
        sums = terms.sum(1)
        found = np.zeros((2, claims.figures))
        found[0, self.values] = sums @ self._members + terms.sum(0)
        found[1, self.values] = terms[0]
        for place, asked in enumerate(claims.asked[:, self.values], claims.size):
            inside = terms @ asked
            found[0, place] = np.where(self._members[:, asked].any(1), sums, inside).sum()
            found[1, place] = inside[~self._members[:, ~asked].any(1)].sum()
        return np.append(sums.sum(), np.maximum(found, 0))

    def derivatives(self, wanted: Index) -> Floats:
        claims, terms = self._case.claims, self._terms
        keeps = self._decomposition.keeps[:, self.values].T.astype(float)
        open_within = self._members @ (1 - keeps) == 0
        found = []
        for row in wanted.tolist():
            is_pl, asked = claims.figure(row)
            asked = asked[self.values]
            if is_pl:
                own = terms * np.outer(~self._members[:, ~asked].any(1), asked)
            else:
                own = terms * np.logical_or.outer(self._members[:, asked].any(1), asked)
            used = np.flatnonzero(own.any(1))
            within = (own[used] @ keeps * open_within[used]).sum(0)
            found.append(self._decomposition.derivatives(self._case.weights, own.sum(), within))
        return np.array(found)

    def widened(self, ratios: Floats) -> Floats:
        return self.bound * ratios
