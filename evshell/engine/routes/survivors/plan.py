"""Which method each case gets: an exact one if that is quick, or else the tightest bound."""

from contextlib import suppress
from functools import cached_property
from math import inf, log

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Flags, Floats, Index
from evshell.engine.arithmetic.wide import Wide
from evshell.engine.routes.focal import Focal
from evshell.engine.routes.route import Job, Plan, Unsuited
from evshell.engine.routes.survivors.claims import Approximation, Case, Claims
from evshell.engine.routes.survivors.drawing import Draws
from evshell.engine.routes.survivors.listing import listed
from evshell.engine.routes.survivors.series import Decomposition, Series
from evshell.engine.rules import Component


def focal_plan(component: Component, job: Job) -> Plan:
    """A plan for all the focal sets that there could be, if they are few; or else `Survivors`."""
    if len(component.frames) != 1 or job.listing or (job.differentiate and not job.varying):
        return Focal(component, job)
    with suppress(Unsuited):
        return Focal(component, job, limits.FEW_INTERSECTIONS)
    return Survivors(component, job)


class Survivors:
    subtracts = False

    def __init__(self, component: Component, job: Job) -> None:
        rows, size = component.starts[-1], len(component.frames[0].values)
        if rows * size > limits.LARGEST_PLAN:
            raise Unsuited("there are too many claims on too many values")
        self._claims, self._options = Claims(component), job.options
        # A block's cases may each take as long as they would alone.
        self._most_work = limits.FULL_WORK if job.cases > 1 else job.most_work
        self.work = self.width = 50 * (rows + size)

    def reason(self) -> str:
        return "one frame, where each case follows only the sets of values that matter to it"

    def evaluate(self, weights: Floats) -> Array:
        return self.estimate(weights)[0]

    def estimate(self, weights: Floats) -> tuple[Array, Floats]:
        claims, count = self._claims, weights.shape[1]
        rows, scales, bounds = np.zeros((len(claims.wanted), count)), *np.zeros((2, count))
        fires = claims.firing(weights)
        left = np.flatnonzero(~self._list(weights, fires, rows))
        for done, column in enumerate(left):
            case = Case(claims, weights[:, column].copy(), np.flatnonzero(fires[:, column]))
            found = self._solve(case)
            if isinstance(found, np.ndarray):
                rows[:, column] = found[claims.wanted]
            else:
                rows[:, column], scales[column] = found.rows[claims.wanted], found.scale
                bounds[column] = _stated(found.bound)
            if done > limits.QUIET_CASES:
                self._options.report("cases, one by one", done / len(left))
        if not len(left):
            return rows, bounds
        exponents, fractions = np.divmod(scales / log(2), 1)
        return Wide.of(rows * 2**fractions, exponents.astype(np.int64)), bounds

    def varied(
        self, weights: Floats, variants: Floats, wanted: Index
    ) -> tuple[Floats, Floats, Floats]:
        """For variants of one case that each change one rule: the surviving mass, the other wanted
        rows normalised, and the bounds. The surviving mass is NaN where one must be solved afresh.
        """
        claims = self._claims
        fires = claims.firing(weights)
        found = None
        if not self._list(weights, fires, np.empty((len(claims.wanted), 1))).all():
            case = Case(claims, weights[:, 0], np.flatnonzero(fires))
            found = self._solve(case, limits.PROVEN / 100)
        if found is None or isinstance(found, np.ndarray):
            return self._each_variant(variants, wanted)
        own = claims.wanted[wanted]
        now = found.rows[own, None]
        rows = np.maximum(now + found.slopes(own) @ (variants - weights), 0)
        with np.errstate(all="ignore"):
            gains = np.nanmax(variants / weights, axis=0) * now[0] / rows[0]
            bounds = found.widened(np.maximum(gains, 1))
            sound = np.isfinite(gains) & (rows[0] > limits.LEAST_SURVIVING * now[0])
            surviving = np.where(sound, rows[0] * np.exp(found.scale), np.nan)
            return surviving, rows[1:] / rows[0], _stated(np.where(sound, bounds, 0))

    def _each_variant(self, variants: Floats, wanted: Index) -> tuple[Floats, Floats, Floats]:
        columns: dict[bytes, int] = {}
        places = [columns.setdefault(each.tobytes(), i) for i, each in enumerate(variants.T)]
        distinct, same_as = np.unique(places, return_inverse=True)
        rows, bounds = self.estimate(variants[:, distinct])
        rows = rows if isinstance(rows, Wide) else Wide.of(rows)
        rows = rows[wanted][:, same_as]
        surviving = np.where(rows.fraction[0] > 0, rows[0].scaled(0), np.nan)
        with np.errstate(all="ignore"):
            return surviving, rows[1:].scaled(rows.exponent[0]) / rows.fraction[0], bounds[same_as]

    def _list(self, weights: Floats, fires: Flags, into: Floats) -> Flags:
        """Fills in the cases whose sets prove to be few, and tells which those are."""
        done = np.zeros(weights.shape[1], bool)
        hopeful = np.flatnonzero(fires.sum(0) <= limits.MOST_LISTED_RULES)
        at_once = max(1, limits.CACHED_NUMBERS // self._claims.size // 4)
        for start in range(0, len(hopeful), at_once):
            own = hopeful[start : start + at_once]
            if own[-1] - own[0] == len(own) - 1:  # a run of cases is not copied
                own = slice(own[0], own[-1] + 1)  # type: ignore[assignment]
            rows, done[own] = listed(self._claims, weights[:, own], fires[:, own], limits.FEW_SETS)
            into[:, own] = rows[self._claims.wanted]
        return done

    @cached_property
    def _decomposition(self) -> Decomposition | None:
        with suppress(Unsuited):
            return Decomposition(self._claims)
        return None

    def _solve(self, case: Case, proven: float = limits.PROVEN) -> Approximation | Floats:
        """Exact rows, or the approximation with the tightest bound."""
        singles = _log_plausibilities(case)
        if singles.max() == -inf:
            return np.zeros(1 + 2 * case.claims.figures)
        exact = self._options.exact
        series = Series(case, self._decomposition, singles) if self._decomposition else None
        if series:
            most = self._most_work / 10 if exact else limits.SERIES_WORK
            _refine(series, proven, proven if exact else limits.CLOSE_ENOUGH, most)
            if series.bound < limits.PROVEN:
                return series
        if exact or _doublings(case) <= limits.MOST_DOUBLINGS:
            fires = case.claims.firing(case.weights[:, None])
            most = min(limits.MOST_SETS, self._most_work / 200) / len(case.claims.words)
            rows, done = listed(case.claims, case.weights[:, None], fires, most)
            if done[0]:
                return rows[:, 0]
        if exact:
            raise Unsuited("its focal sets are too many, and an exact answer was asked for")
        if series and series.bound < limits.CLOSE_ENOUGH:
            return series
        return self._draw(case, singles, series)

    def _draw(self, case: Case, singles: Floats, series: Series | None) -> Approximation:
        draws = Draws(case, singles, self._options.seed)
        while draws.bound > limits.CLOSE_ENOUGH and draws.work < limits.SAMPLING_WORK:
            if draws.work > limits.DRAWING_WORK and draws.bound < limits.WANTED_BOUND:
                break
            draws.grow()
            at_the_end = draws.bound * (draws.work / max(limits.DRAWING_WORK, draws.work)) ** 0.5
            if series and series.bound < min(at_the_end, limits.WANTED_BOUND):
                return series
        return series if series and series.bound < draws.bound else draws


def _stated(bound: Array) -> Array:
    """A bound too small to matter counts as none."""
    return np.minimum(bound, 1) * (bound >= limits.PROVEN)


def _log_plausibilities(case: Case) -> Floats:
    rows, lengths = case.rows, case.lengths
    shares = case.claims.holds[rows] * case.weights[rows, None]
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(np.add.reduceat(shares, np.cumsum(lengths) - lengths)).sum(0)
    return logs


def _refine(series: Series, proven: float, enough: float, most_work: float) -> None:
    """Goes on to a bound that is close enough, and further for as long as the bound falls fast."""
    before = inf
    while (bound := series.bound) > proven and series.work < most_work:
        if (bound < enough and bound > before / limits.FAST_FALL) or not series.grow():
            return
        before = bound


def _doublings(case: Case) -> int:
    """How many times a case's focal sets can double, at most."""
    spared = np.bitwise_and.reduce(case.claims.spared[:, case.rules], axis=1)
    exposed = case.claims.size - int(np.bitwise_count(spared).sum())
    wide = np.count_nonzero(2 * case.claims.widest[case.rules] >= case.claims.size)
    return min(exposed, int(wide))
