"""Choosing a route for a part: the first, cheapest first, that suits it and is within budget."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from evshell.engine.arithmetic.program import Program
from evshell.engine.budget import OutOfReach as OutOfReach
from evshell.engine.pieces import Part
from evshell.engine.routes.conditioning import Conditioning
from evshell.engine.routes.contour import Contour
from evshell.engine.routes.diagram import Diagram
from evshell.engine.routes.focal import Focal
from evshell.engine.routes.hierarchy import Hierarchy
from evshell.engine.routes.lattice import Lattice
from evshell.engine.routes.route import Job, Marginal, Plan, Unsuited
from evshell.engine.routes.sampling import Sampling
from evshell.errors import Error


def _undoubted(part: Part, job: Job) -> Plan:
    """A plan for what conditioning leaves."""
    job = replace(job, options=replace(job.options, route=None))
    for route in (Hierarchy, Lattice, Focal):
        with suppress(Unsuited):
            return route(part, job)
    raise Unsuited("even without its doubts, no simple route suits it")


ROUTES: dict[str, Callable[[Part, Job], Plan]] = {
    "lattice": Lattice,
    "contour": Contour,
    "hierarchy": Hierarchy,
    "focal": Focal,
    "conditioning": partial(Conditioning, _undoubted),
    "diagram": Diagram,
    "sampling": Sampling,
}
MOST_WORK = 4e9  # multiplications for one case: some ten seconds


@dataclass(frozen=True)
class Choice:
    part: Part
    route: str
    plan: Plan
    declined: dict[str, str]  # the routes tried before it, and why each would not do

    @cached_property
    def program(self) -> Program:
        return Program(self.plan.evaluate, self.part.starts[-1])

    def describe(self) -> list[str]:
        count = len(self.part.pieces)
        sources = f"{count:,} source{'s' * (count != 1)}"
        return [
            f"{self.part.describe()}: {sources}, by the {self.route} route",
            f"  because: {self.plan.reason()}",
            *(f"  not {route}: {reason}" for route, reason in self.declined.items()),
        ]


def out_of_reach(part: Part, declined: dict[str, str]) -> OutOfReach:
    reasons = "".join(f"\n  {route}: {reason}" for route, reason in list(declined.items())[-2:])
    return OutOfReach(
        f"These frames are too entangled to work out: {part.describe()}.{reasons}\n"
        "Fewer rules on the same frames, or answers to some of those frames, would help."
    )


def choose(part: Part, job: Job) -> Choice:
    forced = job.options.route
    if forced is not None and forced not in ROUTES:
        raise Error(f"There is no route {forced!r}. The routes are {', '.join(ROUTES)}.")
    declined: dict[str, str] = {}
    for name in (forced,) if forced and part.frames else ROUTES:
        try:
            return Choice(part, name, ROUTES[name](part, job), declined)
        except Unsuited as reason:
            declined[name] = str(reason)
    raise out_of_reach(part, declined)


def choose_marginal(part: Part, job: Job) -> Marginal:
    """A plan that lists the focal sets of the one asked frame."""
    routes: dict[str, Callable[[Part, Job], Marginal]] = {
        "focal": Focal,
        "lattice": Lattice,
        "diagram": Diagram,
    }
    reasons = []
    for name in (job.options.route,) if job.options.route in routes else routes:
        try:
            plan = routes[str(name)](part, replace(job, listing=True))
            plan.focal_sets()
        except Unsuited as reason:
            reasons.append(f"\n  {name}: {reason}")
        else:
            return plan
    raise OutOfReach(f"The focal sets of {part.frames[0].name} cannot be listed.{''.join(reasons)}")
