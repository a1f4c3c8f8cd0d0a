"""The certainty-factor mode: MYCIN's backward chaining, for a block of cases.

A rule whose premise has a factor above the threshold gives its conclusion that factor times its
own. Shortliffe and Buchanan (1975), A model of inexact reasoning in medicine.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evshell.belief.tolerance import TOLERANCE
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.cases import Cases, PerCase
from evshell.engine.mycin import factors
from evshell.engine.mycin.factors import Weights
from evshell.engine.premises import Masses, anywhere, called, can_fire, masses
from evshell.errors import Error
from evshell.language.model import RuleBase, Source, numbers_needed
from evshell.language.phrasing import name_of, value_names
from evshell.language.propositions import TRUE, Proposition, Relation, conditions, mentioned
from evshell.language.variables import Variable, members
from evshell.translation import _, plural
from evshell.words import in_words


def certainties(
    kb: RuleBase, cases: Cases, propositions: Sequence[Proposition], threshold: float
) -> tuple[Floats, tuple[str, ...]]:
    """Factors as propositions by cases, NaN where there is none; and for one case, the reasons."""
    queried = {frame: None for p in propositions for frame in frames_of(p)}
    weights = np.empty((len(propositions), cases.count))
    if not cases.count:
        return weights, ()
    with np.errstate(all="ignore"):
        chaining = BackwardChaining(kb, cases, threshold)
        chaining.work_out(queried)
        for row, p in enumerate(propositions):
            weights[row] = factors.score(p, cases, chaining.weights)
        reasons = list(chaining.reasons(queried)) if cases.count == 1 else []
        if any(map(_compares_frames, propositions)):
            reasons.append(_("A query that compares frames has no certainty factor."))
        return factors.factor(weights), tuple(reasons)


def frames_of(p: Proposition) -> list[Variable]:
    return [variable for variable in mentioned(p) if variable.kind == "frame"]


def _compares_frames(p: Proposition) -> bool:
    return any(isinstance(condition, Relation) for condition in conditions(p))


@dataclass(frozen=True, eq=False, slots=True)
class LiveSource:
    """A source that is not silent in every case."""

    source: Source
    live: PerCase
    masses: Masses
    needs: list[Variable]  # the frames of its premise
    related: set[Variable]  # the frames that it concludes in a way that has no factor


@dataclass(frozen=True, slots=True)
class Contribution:
    """The weight that a source or an answer adds to some rows of a frame."""

    name: str
    mask: int
    weight: PerCase


class BackwardChaining:
    """The weights of the frames that a block's queries depend on."""

    def __init__(self, kb: RuleBase, cases: Cases, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise Error(f"the certainty-factor threshold is {threshold:g}, not in 0..1")
        self.cases = cases
        self.bar = factors.weight(min(threshold + TOLERANCE, 1.0))
        self.concluding: dict[Variable, list[LiveSource]] = defaultdict(list)
        self.weights: dict[Variable, Weights] = {}
        self.circular = False  # whether the live sources of all cases together make a cycle
        for source in kb.sources:
            self._add_source(source)

    def _add_source(self, source: Source) -> None:
        live = can_fire(source.premise, self.cases)
        if not anywhere(live):
            return
        for variable in numbers_needed(source):
            live = live & ~np.isnan(self.cases.numbers.get(variable.name, np.nan))
        if not anywhere(live):
            return
        stated = masses(source, self.cases, live)
        conclusions = [claim.conclusion for claim in source.claims]
        concluded = {frame: None for p in conclusions for frame in mentioned(p)}
        related = {frame for p in conclusions for frame in factors.related(p)}
        if _compares_frames(source.premise):
            related = set(concluded)
        giver = LiveSource(source, live, stated, frames_of(source.premise), related)
        for frame in concluded:
            self.concluding[frame].append(giver)

    def _needs(self, frame: Variable) -> Iterator[Variable]:
        return (need for giver in self.concluding[frame] for need in giver.needs)

    def _premises_first(self, asked: Iterable[Variable]) -> list[Variable]:
        """The frames that matter, each after those that it needs, cycles aside."""
        order: list[Variable] = []
        finished: dict[Variable, bool] = {}
        path: list[Variable] = []
        pending = [iter(asked)]
        while pending:
            frame = next(pending[-1], None)
            if frame is None:
                pending.pop()
                if path:
                    finished[path[-1]] = True
                    order.append(path.pop())
            elif frame not in finished:
                finished[frame] = False
                path.append(frame)
                pending.append(self._needs(frame))
            elif not finished[frame]:
                self.circular = True
        return order

    def work_out(self, asked: Iterable[Variable]) -> None:
        """Weigh these frames, and all that they depend on."""
        order = self._premises_first(asked)
        if not self.circular:
            for frame in order:
                self.weights[frame] = self._weigh(frame)
            return
        # A cycle may be silent in some cases. Start with no factors, and weigh a frame again
        # whenever one that it needs gains a factor in some case: only true cycles stay without.
        dependants = defaultdict(list)
        for frame in order:
            self.weights[frame] = np.full((factors.height(frame), self.cases.count), np.nan)
            for need in self._needs(frame):
                dependants[need].append(frame)
        queue, waiting = deque(order), set(order)
        while queue:
            waiting.remove(frame := queue.popleft())
            before = self._missing(frame)
            self.weights[frame] = self._weigh(frame)
            if (before != self._missing(frame)).any():
                woken = [f for f in dict.fromkeys(dependants[frame]) if f not in waiting]
                queue.extend(woken)
                waiting.update(woken)

    def _missing(self, frame: Variable) -> PerCase:
        return np.isnan(self.weights[frame][0])

    def premise(self, source: Source) -> PerCase:
        return factors.score(source.premise, self.cases, self.weights)

    def fires(self, source: Source, premise: PerCase) -> PerCase:
        return source.premise == TRUE or premise > self.bar

    def contributions(self, frame: Variable) -> Iterator[Contribution]:
        """All that is given to a frame, in the order of the file. NaN leaves it no factor."""
        if frame.name in self.cases.choices:
            for mask, share in factors.answer_shares(frame, self.cases.choices[frame.name]):
                yield Contribution(f"answer:{frame.name}", mask, factors.weight(np.float64(share)))
        for giver in self.concluding[frame]:
            source, live = giver.source, giver.live
            premise = np.nan if frame in giver.related else self.premise(source)
            if giver.needs or giver.related:
                unknown = live & np.isnan(premise)
                if anywhere(unknown):
                    yield Contribution(source.name, 1, np.where(unknown, np.nan, 0.0))
            fires = live & self.fires(source, premise)
            if anywhere(fires) and frame not in giver.related:
                if isinstance(fires, np.ndarray):
                    premise = np.where(fires, premise, 0.0)
                for mask, share in factors.shares(source, giver.masses, frame):
                    yield Contribution(source.name, mask, factors.contribution(share, premise))

    def _weigh(self, frame: Variable) -> Weights:
        weights = np.zeros((factors.height(frame), self.cases.count))
        for given in self.contributions(frame):
            factors.add(weights, given.mask, given.weight)
        if ((weights != 0) & (abs(weights) < TOLERANCE)).any():
            sizes = np.zeros_like(weights)
            for given in self.contributions(frame):
                factors.add(sizes, given.mask, abs(given.weight))
            weights[factors.cancels(weights, sizes)] = 0
        missing = np.isnan(weights).any(axis=0)
        if missing.any():
            weights[:, missing] = np.nan
        return weights

    def reasons(self, queried: Iterable[Variable]) -> Iterator[str]:
        """For one case, why some frames have no factor, traced back to where that starts."""
        missing: dict[Variable, None] = {}
        pending = list(queried)
        while pending:
            frame = pending.pop()
            if frame not in missing and self._missing(frame):
                missing[frame] = None
                pending += self._needs(frame)
        for frame in missing:
            yield from self._clashes(frame)
        givers = [(frame, giver) for frame in missing for giver in self.concluding[frame]]
        relating = {called(giver.source) for frame, giver in givers if frame in giver.related}
        for name in sorted(relating):
            yield _(
                "{source} relates several frames, which certainty factors cannot express.",
                source=name,
            )
        for names in _cycles(givers) if self.circular else ():
            yield plural(
                "{sources} makes a cycle, which has no certainty factor.",
                "{sources} make a cycle, which has no certainty factor.",
                len(names),
                sources=in_words(names),
            )

    def _clashes(self, frame: Variable) -> Iterator[str]:
        certain = defaultdict(list)  # by row
        for given in self.contributions(frame):
            for row in members(given.mask) if np.isinf(given.weight) else ():
                certain[row].append(given)
        for row, own in sorted(certain.items()):
            if np.isnan(sum(given.weight for given in own)):
                words = {each.source.name: called(each.source) for each in self.concluding[frame]}
                names = in_words(sorted({words.get(given.name, _("the answer")) for given in own}))
                about, value = name_of(frame), value_names(frame)[frame.values[row]]
                if frame.yes is None:
                    about = _("{name} is {values}", name=about, values=value)
                yield _(
                    "{sources} give {claim} both +1 and -1, which cannot be combined.",
                    sources=names,
                    claim=about,
                )
                return


def _cycles(givers: list[tuple[Variable, LiveSource]]) -> list[list[str]]:
    """The rules of each strongly connected set of frames."""
    import networkx as nx

    graph = nx.DiGraph((need, frame) for frame, giver in givers for need in giver.needs)
    knot_of = nx.condensation(graph).graph["mapping"]
    knots = defaultdict(set)
    for frame, giver in givers:
        if any(knot_of[need] == knot_of[frame] for need in giver.needs):
            knots[knot_of[frame]].add(called(giver.source))
    return sorted(map(sorted, knots.values()))
