"""A knowledge base that is a Bayesian network, compiled once for all its cases.

Its tables never change, so they stay in one junction tree, and are neither ground nor planned
again. The answers, and any other rules on single frames, weigh the values of their frames.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Floats, Index, scatter
from evshell.engine.arithmetic.wide import Wide, like, raising_on_underflow, ratios
from evshell.engine.budget import OutOfReach
from evshell.engine.cases import Cases
from evshell.engine.evaluation import clear_rounding
from evshell.engine.figures import Figures
from evshell.engine.grounding import Grounder, without_prior
from evshell.engine.premises import masses
from evshell.engine.routes.network.junction import JunctionTree, Likelihoods, Pass
from evshell.engine.routes.network.plan import (
    describe_tree,
    first_rows,
    full_tables,
    is_acyclic,
    totals,
)
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component, GroundRule, values_of
from evshell.engine.truth_tables import membership, truth, worlds
from evshell.language.model import Mode, ProbabilityTable, RuleBase, Source, numbers_needed
from evshell.language.propositions import TRUE, Is, Proposition, mentioned
from evshell.language.tables import row_rule
from evshell.language.variables import Variable


@dataclass(frozen=True, eq=False, slots=True)
class Family:
    """A frame's table, however it was written."""

    scope: tuple[Variable, ...]  # the parents, and then the frame
    chances: Floats  # rows by values
    written: ProbabilityTable | Sequence[Source]  # empty if it waits for a prior
    owners: Index  # for each row, the place of the rule that states it

    def rule(self, place: int) -> Source:
        written = self.written
        return row_rule(written, place) if isinstance(written, ProbabilityTable) else written[place]


@dataclass(frozen=True, slots=True)
class Posterior:
    log_total: Floats  # of the surviving mass in each case; -inf in total conflict
    chances: Floats  # some frames' values by cases; NaN in total conflict
    starts: Mapping[Variable, int]  # the row of each frame's first value

    def of(self, frame: Variable) -> Floats:
        return self.chances[self.starts[frame] :][: len(frame.values)]


class CompiledNetwork:
    route = "network"

    def __init__(self, kb: RuleBase, families: list[Family], others: Sequence[Source]) -> None:
        self.families = families
        self.rest = replace(kb, sources=tuple(others))  # the knowledge base without its tables
        self.tree = JunctionTree([family.scope for family in families])
        self.work = self.tree.width + self.tree.products // limits.MATRIX_SPEED
        self.frames = {family.scope[-1] for family in families}
        roots = {family.scope[-1] for family in families if not family.written}
        unsettled = {root for root in roots if root.name not in kb.priors}
        self.modes: set[Mode] = set() if roots else {"ds"}
        if not unsettled or unsettled <= set(without_prior(kb)):
            self.modes.add("bayes")
        self.tables = [family.chances.reshape(1, -1) for family in families]
        self.priors = [(kb.variables[name], np.array([p])) for name, p in kb.priors.items()]
        self._starts: dict[bool, Pass] = {}

    def describe(self) -> tuple[str, ...]:
        return (
            f"{len(self.frames):,} frames and their tables, by the {self.route} route",
            f"  because: {describe_tree(self.tree)}",
        )

    def start(self, with_priors: bool) -> Pass:
        """The pass up with no answers. Threads that both make it make the same."""
        if with_priors not in self._starts:
            bare = self.tree.up(self.tables)
            self._starts[with_priors] = self.tree.weighed(bare, self.priors if with_priors else ())
        return self._starts[with_priors]

    def posterior(
        self, likelihoods: Likelihoods, mode: Mode, frames: Collection[Variable] | None = None
    ) -> Posterior:
        """Each distinct case is worked out once, and as many at a time as fit the cache."""
        varying = [each for _, each in likelihoods if len(each) > 1]
        if not varying:
            return self._run(likelihoods, mode, frames)
        firsts, kinds = _distinct(varying)
        step = max(1, limits.LARGEST_BLOCK // self.tree.width)
        parts = [
            self._run([(v, x[own] if len(x) > 1 else x) for v, x in likelihoods], mode, frames)
            for own in np.split(firsts, range(step, len(firsts), step))
        ]
        log_total = np.concatenate([part.log_total for part in parts])
        chances = np.hstack([part.chances for part in parts])
        return Posterior(log_total.take(kinds), chances.take(kinds, axis=1), parts[0].starts)

    def _run(
        self, likelihoods: Likelihoods, mode: Mode, frames: Collection[Variable] | None
    ) -> Posterior:
        with_priors = mode == "bayes" and bool(self.priors)
        try:
            with raising_on_underflow():
                found = self.tree.weighed(self.start(with_priors), likelihoods)
                return self._read(found, frames)
        except FloatingPointError:
            found = self.tree.up([Wide.of(table) for table in self.tables])
            more = [*self.priors, *likelihoods] if with_priors else likelihoods
            return self._read(self.tree.weighed(found, more), frames)

    def _read(self, found: Pass, frames: Collection[Variable] | None) -> Posterior:
        total = found.total
        read, chances = list[Variable](), np.empty((0, total.shape[0]))
        if frames is None or frames:
            read, chances = self.tree.marginals(found, like(total, np.ones(total.shape)), frames)
        starts = first_rows(read)
        with np.errstate(all="ignore"):
            if isinstance(total, Wide):
                log_total = np.log(total.fraction) + total.exponent * np.log(2)
                chances = ratios(chances, total) if read else chances
            else:
                log_total = np.log(total)
            if read:
                # Each frame is divided by its own sum, so that a certain value gets exactly 1.
                sums = np.add.reduceat(chances, list(starts.values()))
                chances = chances / sums.repeat([len(frame.values) for frame in read], axis=0)
        return Posterior(log_total, chances, starts)


def _distinct(columns: Sequence[Floats]) -> tuple[Index, Index]:
    """The first case of each kind, and the kind of each case."""
    rows: Array = np.ascontiguousarray(np.hstack(columns))
    if ((rows == 0) | (rows == 1)).all():
        rows = np.packbits(rows > 0, axis=1)
    keys = rows.view(f"V{rows.strides[0]}").ravel()
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, kinds


def network_of(kb: RuleBase) -> CompiledNetwork | None:
    if "network" not in kb.kept:
        try:
            kb.kept["network"] = _recognised(kb)
        except Unsuited:  # the planner drops what a query does not need, and so may yet succeed
            kb.kept["network"] = None
    network: CompiledNetwork | None = kb.kept["network"]
    return network


def _recognised(kb: RuleBase) -> CompiledNetwork | None:
    frames = [variable for variable in kb.variables.values() if variable.kind == "frame"]
    if len(frames) < 2:
        return None
    fixed: dict[str, Source] = {}
    unanswered = Cases.one({})
    for source in kb.stated:
        read = mentioned(source.premise)
        if all(v.kind == "frame" for v in read) and not numbers_needed(source):
            fixed[source.name] = source
            if read and masses(source, unanswered).rest:  # as most knowledge bases soon show
                return None
        elif len({v for p in _propositions(source) for v in mentioned(p) if v.kind == "frame"}) > 1:
            return None
    # Rows that are all certain are the gates of a circuit, for which there are better methods.
    if not kb.tables and all(s.premise is TRUE or len(s.claims) == 1 for s in fixed.values()):
        return None
    rules = Grounder(replace(kb, sources=tuple(fixed.values())), unanswered).ground().rules
    component = Component(tuple(rules), {})
    weights = component.weights(1)
    families = {
        t.frame: Family((*t.parents, t.frame), t.chances, t, np.arange(len(t.chances)))
        for t in kb.tables
    }
    in_tables: set[str] = set()
    for frame, rows in full_tables(component).items():
        if frame not in families:
            sources = [fixed[rules[place].name] for place in rows.rules]
            in_tables.update(source.name for source in sources)
            chances = rows(weights).reshape(-1, len(frame.values))
            families[frame] = Family(rows.scope, chances, sources, rows.owners)
    scopes = [family.scope for family in families.values()]
    if any(len(rule.frames) != 1 and rule.name not in in_tables for rule in rules):
        return None
    if all(len(scope) == 1 for scope in scopes) or not is_acyclic(scopes):
        return None
    for frame in (frame for frame in frames if frame not in families):
        families[frame] = Family(
            (frame,), np.ones((1, len(frame.values))), (), np.zeros(1, np.intp)
        )
    others = [source for source in kb.stated if source.name not in in_tables]
    return CompiledNetwork(kb, list(families.values()), others)


def _propositions(source: Source) -> list[Proposition]:
    return [source.premise, *(claim.conclusion for claim in source.claims)]


@dataclass(frozen=True, eq=False)
class Findings:
    """A block of cases on a network: what is left of the answers and of the other rules."""

    network: CompiledNetwork
    rules: Sequence[GroundRule]  # each on one frame
    count: int
    _known: dict[bool, Posterior] = field(default_factory=dict, init=False)

    @cached_property
    def likelihoods(self) -> Likelihoods:
        """Each rule's plausibility of each value."""
        found = []
        for rule in self.rules:
            (frame,) = rule.frames
            met = membership([values_of(p, frame) for p in rule.outcomes], len(frame.values))
            weights = rule.weights if self.count == 1 else np.broadcast_arrays(*rule.weights)
            found.append((frame, np.array(weights, float).reshape(len(met), -1).T @ met))
        return found

    def posterior(self, mode: Mode, frames: Collection[Variable] = ()) -> Posterior:
        """One case gets all its marginals at once. They are kept, and may serve both modes."""
        with_priors = mode == "bayes" and bool(self.network.priors)
        known = self._known.get(with_priors)
        if known is None or not all(frame in known.starts for frame in frames):
            wanted = frames if self.count > 1 else None
            known = self.network.posterior(self.likelihoods, mode, wanted)
            self._known[with_priors] = known
        return known

    def log_total(self, mode: Mode = "ds") -> float:
        """Of one case's surviving mass. Without the marginals, that takes only the pass up."""
        known = self._known.get(mode == "bayes" and bool(self.network.priors))
        return float((known or self.network.posterior(self.likelihoods, mode, ())).log_total[0])

    def probability(self, p: Proposition) -> float:
        """For one case, where no other figure is wanted."""
        if not isinstance(p, Is):
            return float(self._joint(p, "ds")[0])
        found = self.network.posterior(self.likelihoods, "ds", [p.variable])
        return min(float(totals(found.chances, found.starts, [p])[0, 0]), 1.0)

    def can_answer(self, p: Proposition) -> bool:
        if isinstance(p, Is):
            return True
        frames = mentioned(p)
        return bool(frames) and worlds(frames[1:]) <= limits.MOST_JOINT

    def figures(self, propositions: Sequence[Proposition], mode: Mode) -> Figures:
        """Probabilities as Bel and Pl, in either mode."""
        sets = {row: p for row, p in enumerate(propositions) if isinstance(p, Is)}
        posterior = self.posterior(mode, {p.variable for p in sets.values()})
        chances = np.empty((len(propositions), self.count))
        chances[list(sets)] = totals(posterior.chances, posterior.starts, list(sets.values()))
        for row, p in enumerate(propositions):
            if row not in sets:
                chances[row] = self._joint(p, mode)
        found = Figures.blank(self.count)
        found.total_conflict[:] = posterior.log_total == -np.inf
        found.conflict[:] = -np.expm1(posterior.log_total)
        clear_rounding(found.conflict, limits.ROUNDING * len(self.network.frames))
        chances[:, found.total_conflict] = np.nan
        found.belief = np.minimum(chances, 1.0, out=chances)
        found.plausibility = chances.copy()
        found.choices = [self.network]
        return found

    def derivatives(
        self, sets: Sequence[Is], only: Variable | None = None
    ) -> Iterator[tuple[Family, Floats, Floats]]:
        """For one case: each table (or `only` one), its rules' masses, and derivatives in those.

        They are rules by values by figures. The figures are the surviving mass and then its part
        in each of the sets, which are of one frame; all as shares of the surviving mass.
        """
        network, frame = self.network, only or sets[0].variable
        inside = membership([frame.everything, *(p.holds for p in sets)], len(frame.values))
        total = np.exp(self.log_total())
        if total < limits.LEAST_TOTAL:
            raise OutOfReach("These answers are too improbable to trace through the tables.")
        weighed = [*self.likelihoods, (frame, inside / total)]
        wanted = [i for i, each in enumerate(network.families) if only in (None, each.scope[-1])]
        found = network.tree.weighed(network.start(False), weighed)
        for i, own in sorted(
            network.tree.derivatives(found, network.tables, weighed, wanted).items()
        ):
            family = network.families[i]
            places, firsts = np.unique(family.owners, return_index=True)
            by_row = own.T.reshape(*family.chances.shape, -1)
            yield family, family.chances[firsts], scatter(by_row, family.owners, len(places))

    def _joint(self, p: Proposition, mode: Mode) -> Floats:
        """Each combination of the other frames' values is supposed in turn, to read the first."""
        first, *others = mentioned(p)
        sides = np.zeros((2, self.count))  # where it is false, and where it is true
        log_total = self.network.posterior(self.likelihoods, mode, ()).log_total
        for values in product(*(range(len(frame.values)) for frame in others)):
            axes = {frame: np.array(value) for frame, value in zip(others, values, strict=True)}
            supposed = [(v, (np.arange(len(v.values)) == i)[None] * 1.0) for v, i in axes.items()]
            part = self.network.posterior([*self.likelihoods, *supposed], mode, [first])
            holds = truth(p, axes | {first: np.arange(len(first.values))})
            holds = np.broadcast_to(holds, len(first.values))
            with np.errstate(all="ignore"):
                joint = np.nan_to_num(part.of(first) * np.exp(part.log_total - log_total))
            sides += np.array([~holds, holds]) @ joint
        return ratios(sides[1], sides.sum(axis=0))
