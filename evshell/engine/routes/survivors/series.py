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
from evshell.engine.routes.states import closure
from evshell.engine.routes.survivors.claims import Case, Claims
from evshell.engine.tables import membership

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
        self._kinds = []
        for (length, count, pattern), places in alike.items():
            contains = np.frombuffer(pattern, bool).reshape(-1, count).astype(float)
            starts, firsts = np.transpose(places)
            rows, factors = starts[:, None] + range(length), firsts[:, None] + np.arange(count - 1)
            moebius = np.linalg.inv(contains[length:]).round()
            self._kinds.append(_Kind(rows, factors, contains[:length], moebius))

    def logarithms(self, weights: Floats) -> Floats:
        """Of each factor, in one case."""
        found = np.empty(len(self.keeps))
        for kind in self._kinds:
            own = weights[kind.rows]
            commonalities = own @ kind.inside
            if not commonalities[:, 0].all():
                least = own.min(1, keepdims=True, where=own > 0, initial=1)
                commonalities = np.maximum(commonalities, least * _NEXT_TO_NOTHING)
            found[kind.factors] = -np.log(commonalities) @ kind.moebius[:, 1:]
        return found

    def slopes(self, weights: Floats, total: float, within: Floats) -> Floats:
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

    def __init__(self, case: Case, decomposition: Decomposition, singles: Floats) -> None:
        """`singles` are the logarithms of the single values' q, not all of them of 0."""
        self._case, self.scale = case, float(singles.max())
        order = np.argsort(-singles, kind="stable")
        self._values = order[: np.count_nonzero(singles > -inf)]
        self._decomposition = decomposition
        logs = decomposition.logarithms(case.weights)
        factors = np.flatnonzero(logs)
        self._keeps = decomposition.keeps[factors].T[self._values]  # values by factors
        self._factors = (~self._keeps * logs[factors]).T
        size = len(self._values)
        self.cost = size * (len(factors) // 50 + 6) + len(factors)  # of opening one leaf
        self.work = 0
        # For each open set: its values, the factors that do not yet apply, and its children's terms.
        self._members = np.zeros((1, size), bool)
        self._unused = np.ones((1, len(factors)), bool)
        self._terms = [np.exp(singles[self._values] - self.scale)[None]]
        self._leaves = self._terms[0].ravel(), np.arange(size)
        self._lost = np.zeros(2)  # leaves too light to keep: the odd and the even
        self._surviving = self._terms[0].sum()
        self._rounding = limits.ULP * (16 + 4 * np.abs(logs[factors]).sum())
        self._all = self._surviving

    @property
    def bound(self) -> float:
        terms = self._leaves[0]
        total, balance = np.abs(terms).sum(), terms.sum()
        error = (self._lost + np.array([total + balance, total - balance]) / 2).max()
        error += self._rounding * self._all
        return float(2 * error / max(self._surviving - error, 1.0))

    def grow(self) -> bool:
        """Opens the heaviest leaves; False if there are none, or if there is no room."""
        terms, places = self._leaves
        size, opened = len(self._values), len(self._members)
        if not len(terms) or opened * max(size, self._unused.shape[1]) > limits.LARGEST_TABLE:
            return False
        weight = np.abs(terms)
        count = min(len(terms), 24 + opened // 2)
        chosen = np.argpartition(weight, -count)[-count:]
        chosen = chosen[weight[chosen] >= weight[chosen].max() * 1e-4]
        parents, values = np.divmod(places[chosen], size)
        members = self._members[parents]
        members[np.arange(len(values)), values] = True
        unused = self._unused[parents] & self._keeps[values]
        children = np.exp(unused.astype(float) @ self._factors)
        children *= -terms[chosen, None]
        children *= np.arange(size) > values[:, None]
        sums = children.sum(1)
        heavy = np.flatnonzero(np.abs(children) > limits.LIGHTEST_TERM)
        light = sums - np.bincount(heavy // size, children.ravel()[heavy], len(sums))
        self._lost += [light[sums > 0].sum(), -light[sums < 0].sum()]
        stays = np.ones(len(terms), bool)
        stays[chosen] = False
        self._leaves = (
            np.concatenate([terms[stays], children.ravel()[heavy]]),
            np.concatenate([places[stays], heavy + opened * size]),
        )
        self._members = np.concatenate([self._members, members])
        self._unused = np.concatenate([self._unused, unused])
        self._terms.append(children)
        self._surviving += sums.sum()
        self._all += np.abs(sums).sum()
        self.work += len(chosen) * self.cost + 4 * len(terms) + limits.CALLS_WORK
        return True

    @property
    def rows(self) -> Floats:
        claims, terms = self._case.claims, np.concatenate(self._terms)
        sums = terms.sum(1)
        found = np.zeros((2, claims.figures))
        found[0, self._values] = sums @ self._members + terms.sum(0)
        found[1, self._values] = terms[0]
        for place, asked in enumerate(claims.asked[:, self._values], claims.size):
            inside = terms @ asked
            found[0, place] = np.where(self._members[:, asked].any(1), sums, inside).sum()
            found[1, place] = inside[~self._members[:, ~asked].any(1)].sum()
        return np.append(sums.sum(), np.maximum(found, 0))

    def slopes(self, wanted: Index) -> Floats:
        claims, terms = self._case.claims, np.concatenate(self._terms)
        keeps = self._decomposition.keeps[:, self._values].T.astype(float)
        open_within = self._members @ (1 - keeps) == 0
        found = []
        for row in wanted.tolist():
            is_pl, asked = claims.figure(row)
            asked = asked[self._values]
            if is_pl:
                own = terms * (~self._members[:, ~asked].any(1)[:, None] & asked)
            else:
                own = terms * (self._members[:, asked].any(1)[:, None] | asked)
            used = np.flatnonzero(own.any(1))
            within = (own[used] @ keeps * open_within[used]).sum(0)
            found.append(self._decomposition.slopes(self._case.weights, own.sum(), within))
        return np.array(found)

    def widened(self, ratios: Floats) -> Floats:
        return self.bound * ratios
