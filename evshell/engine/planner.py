"""Deciding how each component is worked out. The whole decision is in `Planner._decide`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock

from evshell.engine import limits
from evshell.engine.budget import Budget, OutOfReach
from evshell.engine.options import Options
from evshell.engine.routes.diagram.plan import Diagram
from evshell.engine.routes.focal import Focal
from evshell.engine.routes.gates.plan import Gates
from evshell.engine.routes.hierarchy import Hierarchy
from evshell.engine.routes.lattice.plan import Lattice
from evshell.engine.routes.network.plan import Network
from evshell.engine.routes.route import Choice, Job, Plan, Unsuited
from evshell.engine.routes.sampling.plan import Sampling
from evshell.engine.routes.survivors.plan import conditioning_plan, focal_plan
from evshell.engine.rules import Component, GroundRule, Queried, even_odds
from evshell.engine.simplifying.coarsening import FigureRows, coarsened
from evshell.engine.simplifying.definitions import may_define
from evshell.engine.simplifying.narrowing import narrow
from evshell.engine.simplifying.pruning import prune, split
from evshell.errors import Error

Routes = Mapping[str, Callable[[Component, Job], Plan]]

# In the order in which they are asked, which is that of the time that they take to answer.
EXACT: Routes = {
    "lattice": Lattice,
    "network": Network,
    "hierarchy": Hierarchy,
    "focal": focal_plan,
    "conditioning": conditioning_plan,
    "diagram": Diagram,
}
ESTIMATING: Routes = {"sampling": Sampling}
LISTING: Routes = {"focal": Focal, "lattice": Lattice, "diagram": Diagram}


@dataclass(frozen=True)
class Gated(Component):
    """Gates, which are planned whole: narrowing would hide that their rules determine them."""

    plan: Gates


def components(
    rules: Sequence[GroundRule], queried: Queried, job: Job | None = None
) -> list[Component]:
    """With a job, those that are mostly gates come with their plan, if it is within reach."""
    rules = prune(rules, queried)
    if not job or job.options.route not in (None, "diagram") or not may_define(rules):
        return split(narrow(rules), queried)
    found: list[Component] = []
    for whole in split(rules, queried):
        try:
            found.append(Gated(whole.rules, whole.queried, Gates(whole, job)))
        except Unsuited:
            found += split(narrow(whole.rules), whole.queried)
    return found


def choose(
    component: Component, job: Job, routes: Routes, declined: dict[str, str]
) -> Choice | None:
    """The cheapest route within the budget. The reasons of the others are added to `declined`.

    A route learns its cost by making its plan, which takes time too. So each is held to a
    fraction of the best cost so far, and none is asked once asking would cost more than it saves.
    """
    if isinstance(component, Gated):
        return Choice(component, "diagram", component.plan, {})
    forced = job.options.route if component.frames else None
    cheap = max(limits.QUICK_WORK, limits.MARGIN * limits.PLANNING_WORK * len(component.rules))
    best = None
    for name, route in routes.items():
        if forced not in (None, name):
            continue
        try:
            plan = route(component, job)
            job.afford(plan.work)
        except Unsuited as reason:
            declined[name] = str(reason)
            continue
        if hasattr(plan, "estimate"):
            # It may not be exact, so it displaces no plan; and no later route would do better.
            return best or Choice(component, name, plan, dict(declined))
        if best:
            declined[best.route] = f"it would take {best.plan.work:,} multiplications a case"
        best = Choice(component, name, plan, dict(declined))
        if plan.work * job.cases <= cheap:
            break
        job = replace(job, most_work=plan.work / limits.MARGIN)
    return best


def out_of_reach(component: Component, declined: dict[str, str]) -> OutOfReach:
    most_general = list(declined.items())[-2:]
    reasons = "".join(f"\n  {route}: {reason}" for route, reason in most_general)
    return OutOfReach(
        f"These frames are too entangled to work out: {component.describe()}.{reasons}"
    )


class Plans:
    """Plans that are kept for later cases of the same structure.

    A plan never changes once it is made, so threads may share these. A pickled copy is empty.
    """

    def __init__(self) -> None:
        self._kept: dict[object, Choice | None] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Plans, ()

    def choose(
        self, component: Component, job: Job, routes: Routes, declined: dict[str, str]
    ) -> Choice | None:
        key = component.rules, tuple(component.queried.items()), job
        with suppress(KeyError):
            return self._kept[key]
        choice = choose(component, job, routes, declined)
        # A large plan for one case would hold much memory, on a small chance of being used again.
        if job.cases > 1 or (choice and choice.plan.work <= limits.CACHED_NUMBERS):
            with self._lock:
                self._kept[key] = choice
                if len(self._kept) > limits.MOST_PLANS:
                    del self._kept[next(iter(self._kept))]
        return choice


@dataclass(frozen=True, slots=True)
class Task:
    """A component with this call's weights, and the way to work it out."""

    component: Component
    choice: Choice | None  # None: each case is planned alone, with only the rules that fire in it
    rows: FigureRows
    repeated: bool = False  # whether another task counts its conflict


@dataclass(frozen=True, slots=True)
class Planner:
    """With `relative`, only each Pl's share of its frame's total is wanted, which is easier."""

    options: Options
    budget: Budget
    plans: Plans | None = None
    relative: bool = False

    def tasks(self, rules: Sequence[GroundRule], queried: Queried, cases: int) -> list[Task]:
        names = [*EXACT, *ESTIMATING]
        if (forced := self.options.route) not in (None, *names):
            raise Error(f"There is no route {forced!r}. The routes are {', '.join(names)}.")
        tasks = []
        for component in components(rules, queried, Job(cases, self.options, self.budget.each)):
            # A component that is not queried can change a share only by being in total conflict.
            if (
                not self.relative
                or component.queried
                or any(rule.certain for rule in component.rules)
            ):
                tasks += self._decide(component, cases, self.job(component, cases))
        return tasks

    def job(self, component: Component, cases: int) -> Job:
        if cases == 1:
            return Job(1, self.options, self.budget.each)
        # Rounded down to a power of two, so that blocks of about one size share their plans.
        rounded = 1 << min(cases, limits.MANY_CASES).bit_length() - 1
        alone = limits.BLOCK_WORK + limits.BLOCK_RULE_WORK * len(component.rules)
        return Job(rounded, self.options, min(self.budget.each, alone), alone=self.budget.each)

    def _decide(
        self, component: Component, cases: int, job: Job, estimate: bool = True
    ) -> list[Task]:
        """One exact plan; or else one for each case, or for each frame; or else an estimate."""
        planning = limits.PLANNING_WORK * len(component.rules)
        self.budget.spend(planning * (cases == 1))
        coarse, rows = coarsened(component)
        choice = None
        if self.relative and len(component.queried) == 1 and not isinstance(coarse, Gated):
            frame, *others = coarse.frames
            if not others and len(coarse.rules) * len(frame.values) > limits.LARGE_CONTOUR:
                quick = replace(job, most_work=min(job.most_work, limits.INNER_WORK))
                choice = self.choose(coarse, quick, EXACT, {})
            if not choice:
                # Even odds scale every Pl alike, and leave only single values to keep track of.
                coarse = Component((*coarse.rules, even_odds(frame)), coarse.queried)
        declined: dict[str, str] = {}
        choice = choice or self.choose(coarse, job, EXACT, declined)
        if not choice and cases > 1:
            self.budget.spend(0, to_come=planning * cases)
            return [Task(component, None, rows)]
        if not choice and len(component.queried) > 1 and not self.options.route:
            with suppress(OutOfReach):
                return self._frame_by_frame(component, job)
        if not choice and estimate:
            choice = choose(coarse, job, ESTIMATING, declined)
        if not choice:
            raise out_of_reach(coarse, declined)
        self.budget.spend(choice.plan.work * cases)
        return [Task(coarse, choice, rows)]

    def choose(
        self, component: Component, job: Job, routes: Routes, declined: dict[str, str]
    ) -> Choice | None:
        plans = None if isinstance(component, Gated) else self.plans
        return (plans.choose if plans else choose)(component, job, routes, declined)

    def _frame_by_frame(self, whole: Component, job: Job) -> list[Task]:
        """Fewer rules bear on one frame than on all, so each alone may be within exact reach."""
        share = replace(job, most_work=job.most_work / len(whole.queried))
        tasks: list[Task] = []
        # The last frames tend to be the hardest, so a failure comes early.
        for frame, masks in reversed(list(whole.queried.items())):
            repeated = bool(tasks)
            for component in components(whole.rules, {frame: masks}):
                if component.queried or not repeated:
                    (task,) = self._decide(component, 1, share, estimate=False)
                    tasks.append(replace(task, repeated=repeated))
        return tasks
