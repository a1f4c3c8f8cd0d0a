"""Which method each case gets: an exact one if that is quick, or else the tightest bound."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from math import inf, log

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Flags, Floats, Index
from evshell.engine.arithmetic.memory import expect_large_arrays
from evshell.engine.arithmetic.wide import Wide
from evshell.engine.routes.conditioning import Conditioning, switches_of
from evshell.engine.routes.focal import Focal, is_denial
from evshell.engine.routes.route import Job, Plan, Unsuited
from evshell.engine.routes.survivors.claims import CaseRules, Claims, Solution, unpacked
from evshell.engine.routes.survivors.drawing import WeighedDraws
from evshell.engine.routes.survivors.listing import ListedSets
from evshell.engine.routes.survivors.pooling import Pooling
from evshell.engine.routes.survivors.series import Decomposition, Series
from evshell.engine.rules import Component


def focal_plan(component: Component, job: Job) -> Plan:
    """A plan for all the focal sets that there could be, if they are few; or else `Survivors`."""
    if len(component.frames) != 1 or job.listing or (job.differentiate and not job.varying):
        return Focal(component, job)
    denials = sum(is_denial(rule, component.frames[0]) for rule in component.rules)
    hopeful = job.cases == 1 and denials < limits.FEWEST_DENIED
    with suppress(Unsuited):
        most = limits.PLANNED_INTERSECTIONS if hopeful else limits.FEW_INTERSECTIONS
        return Focal(component, job, most)
    return Survivors(component, job)


def conditioning_plan(component: Component, job: Job) -> Plan:
    """Each way to take a few shared doubts; or else each doubt pooled with its rules."""
    try:
        plan = Conditioning(component, job)
        job.afford(plan.work)
    except Unsuited:
        switches = switches_of(component)
        if not switches or (job.differentiate and not job.varying):
            raise
        pooling = Pooling(component, switches)
        return Survivors(pooling.pooled, job, pooling)
    return plan


class Survivors:
    subtracts = False

    def __init__(
        self, component: Component, job: Job, pool: Callable[[Floats], Floats] = np.asarray
    ) -> None:
        """`pool` turns the weights that it will be given into those of this component."""
        self._pool = pool
        rows, size = component.starts[-1], len(component.frames[0].values)
        if rows * size > limits.LARGEST_PLAN:
            raise Unsuited("there are too many claims on too many values")
        self._claims, self._options = Claims(component), job.options
        self._most_work = job.alone or job.most_work
        self.work = self.width = 50 * (rows + size)

    def reason(self) -> str:
        return "one frame, where each case follows only the sets of values that matter to it"

    def evaluate(self, weights: Floats) -> Array:
        return self.estimate(weights)[0]

    def estimate(self, weights: Floats) -> tuple[Array, Floats]:
        expect_large_arrays()
        weights = self._pool(weights)
        claims, count = self._claims, weights.shape[1]
        rows, scales, bounds = np.zeros((len(claims.wanted), count)), *np.zeros((2, count))
        fires = claims.firing(weights)
        left = np.flatnonzero(~self._list(weights, fires, rows))
        for done, column in enumerate(left):
            case = CaseRules(claims, weights[:, column].copy(), np.flatnonzero(fires[:, column]))
            if found := self._solve(case):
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
        claims, weights, variants = self._claims, self._pool(weights), self._pool(variants)
        fires = claims.firing(np.maximum(weights, variants.max(1, keepdims=True, initial=0)))
        found: Solution | None = None
        if fires.sum() <= limits.MOST_LISTED_RULES:
            listing = ListedSets(claims, weights, fires, limits.FEW_SETS, traced=True)
            found = listing if listing.done[0] else None
        case = CaseRules(claims, weights[:, 0], np.flatnonzero(fires))
        found = found or self._solve(case, varying=True)
        if not found:
            raise Unsuited("the case is in total conflict")
        own = claims.wanted[wanted]
        now = found.rows[own, None]
        rows = now + found.derivatives(own) @ (variants - weights)
        # A figure that a change takes to 0 is left with the rounding of what it was.
        rows *= rows > limits.ROUNDING * now
        with np.errstate(all="ignore"):
            gains = np.nanmax(variants / weights, axis=0) * now[0] / rows[0]
            bounds = found.widened(np.maximum(gains, 1))
            sound = np.isfinite(bounds) & (rows[0] > limits.LEAST_SURVIVING * now[0])
            surviving = np.where(sound, rows[0] * np.exp(found.scale), np.nan)
            return surviving, rows[1:] / rows[0], _stated(np.where(sound, bounds, 0))

    def _list(self, weights: Floats, fires: Flags, into: Floats) -> Flags:
        """Fills in the cases whose sets prove to be few, and tells which those are."""
        done = np.zeros(weights.shape[1], bool)
        hopeful = np.flatnonzero(fires.sum(0) <= limits.MOST_LISTED_RULES)
        at_once = max(1, limits.CACHED_NUMBERS // self._claims.size // 4)
        for start in range(0, len(hopeful), at_once):
            own = hopeful[start : start + at_once]
            if own[-1] - own[0] == len(own) - 1:  # a run of cases is not copied
                own = slice(own[0], own[-1] + 1)  # type: ignore[assignment]
            listing = ListedSets(self._claims, weights[:, own], fires[:, own], limits.FEW_SETS)
            into[:, own], done[own] = listing.found[self._claims.wanted], listing.done
        return done

    @cached_property
    def _decomposition(self) -> Decomposition | None:
        with suppress(Unsuited):
            return Decomposition(self._claims)
        return None

    def _solve(self, case: CaseRules, varying: bool = False) -> Solution | None:
        """None in total conflict."""
        proven = limits.PROVEN / limits.VARIANT_MARGIN if varying else limits.PROVEN
        series = Series(case, self._decomposition) if self._decomposition else None
        if (series.scale if series else case.log_plausibilities().max()) == -inf:
            return None
        exact = self._options.exact
        # Where denials are few, an exact answer is likely, and so worth waiting for.
        patient = exact or _doublings(case) <= limits.MOST_DOUBLINGS
        effort = self._most_work / (1 if exact else limits.UNASKED_EXACTNESS)
        if series:
            if patient:
                _refine(series, proven, proven, effort / limits.SERIES_SHARE)
            else:
                _refine(series, proven, limits.CLOSE_ENOUGH, limits.SERIES_WORK)
            if series.bound < limits.PROVEN:
                return series
        if patient or (_spared(case) > 1 and len(case.rules) <= 2 * limits.MOST_LISTED_RULES):
            most = effort / limits.SET_WORK if patient else 8 * limits.FEW_SETS
            fires = np.isin(np.arange(len(case.claims.starts)), case.rules)[:, None]
            listing = ListedSets(case.claims, case.weights[:, None], fires, most, varying)
            if listing.done[0]:
                return listing
        if exact:
            raise Unsuited("its focal sets are too many, and an exact answer was asked for")
        return series if series and series.bound < limits.CLOSE_ENOUGH else self._draw(case, series)

    def _draw(self, case: CaseRules, series: Series | None) -> Solution:
        """The series keeps as many of the leading values as it can settle; draws add the rest."""
        enough = limits.CLOSE_ENOUGH / 4
        for size in limits.LEADERS:
            if series and series.bound > enough:
                series.narrow(min(size, len(series.values)))
                work = inf if size == limits.LEADERS[-1] else series.work + limits.SERIES_WORK
                _refine(series, enough, enough, work)
        if series and len(series.values) == np.isfinite(series.singles).sum():
            return series
        draws = WeighedDraws(case, series, self._options.seed)
        while (bound := draws.bound) > limits.CLOSE_ENOUGH and draws.work < limits.SAMPLING_WORK:
            if draws.work > limits.DRAWING_WORK and bound < limits.WANTED_BOUND:
                break
            draws.grow()
        return draws


def _stated(bound: Array) -> Array:
    """A bound too small to matter counts as none."""
    return np.minimum(bound, 1) * (bound >= limits.PROVEN)


def _refine(series: Series, proven: float, enough: float, most_work: float) -> None:
    """Goes on to a bound that is close enough, and further for as long as the bound falls fast."""
    before = inf
    while (bound := series.bound) > proven:
        stalled = bound > before / limits.FAST_FALL
        if (stalled and (bound < enough or series.work > most_work)) or not series.grow():
            return
        before = bound


def _spared(case: CaseRules) -> int:
    """The number of values that no denial can exclude."""
    spared = case.claims.spared[:, case.rules[case.claims.denies[case.rules]]]
    return int(unpacked(np.bitwise_and.reduce(spared, axis=1), case.claims.size).sum())


def _doublings(case: CaseRules) -> int:
    """How many times its denials can double a case's focal sets, at most."""
    return min(case.claims.size - _spared(case), int(case.claims.denies[case.rules].sum()))
