"""The certainty-factor mode: MYCIN's backward chaining, for a block of cases."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evshell.engine.cases import Cases, PerCase
from evshell.engine.mycin import factors
from evshell.engine.mycin.factors import Weights
from evshell.engine.premises import Masses, anywhere, masses, numbers_needed, possible
from evshell.errors import Error
from evshell.language.model import TOLERANCE, RuleBase, Source
from evshell.language.propositions import TRUE, Proposition, Relation, conditions, mentioned
from evshell.language.variables import Variable
from evshell.words import in_words

THRESHOLD = 0.2


@dataclass(frozen=True, slots=True)
class Certainties:
    factors: NDArray[np.float64]  # propositions by cases; NaN where there is no factor
    invalid: NDArray[np.bool_]  # the cases in which some source's masses are not valid
    reasons: tuple[str, ...]  # a sentence for each cause of a missing factor


def certainties(
    kb: RuleBase, cases: Cases, propositions: Sequence[Proposition], threshold: float = THRESHOLD
) -> Certainties:
    """The certainty factor of each proposition in each case."""
    asked = list({frame: None for p in propositions for frame in frames_of(p)})
    found = np.empty((len(propositions), cases.count))
    if not cases.count:
        return Certainties(found, np.zeros(0, bool), ())
    with np.errstate(all="ignore"):
        chaining = Chaining(kb, cases, threshold)
        chaining.work_out(asked)
        for row, p in enumerate(propositions):
            found[row] = factors.score(p, cases, chaining.weights)
        reasons = list(chaining.reasons(asked))
        if any(map(_compares_frames, propositions)):
            reasons.append("A query that compares frames has no certainty factor.")
        return Certainties(factors.factor(found), chaining.invalid, tuple(reasons))


def frames_of(p: Proposition) -> list[Variable]:
    return [variable for variable in mentioned(p) if variable.kind == "frame"]


def _compares_frames(p: Proposition) -> bool:
    return any(isinstance(condition, Relation) for condition in conditions(p))


@dataclass(frozen=True, eq=False, slots=True)
class Speaker:
    """A source that is not silent in every case."""

    source: Source
    live: PerCase
    masses: Masses
    needs: list[Variable]  # the frames of its premise
    related: set[Variable]  # the frames that it concludes in a way that has no factor


@dataclass(frozen=True, slots=True)
class Gift:
    """The weight that a source or an answer adds to some rows of a frame."""

    name: str
    mask: int
    weight: PerCase


class Chaining:
    """The weights of the frames that a block's queries depend on."""

    def __init__(self, kb: RuleBase, cases: Cases, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise Error(f"the certainty-factor threshold is {threshold:g}, not in 0..1")
        self.cases = cases
        self.bar = factors.weight(min(threshold + TOLERANCE, 1.0))
        self.invalid = np.zeros(cases.count, bool)
        self.speakers: dict[Variable, list[Speaker]] = defaultdict(list)
        self.weights: dict[Variable, Weights] = {}
        self.circular = False  # whether the speakers of all cases together make a cycle
        for source in kb.sources:
            self._listen(source)

    def _listen(self, source: Source) -> None:
        live = possible(source.premise, self.cases)
        if not anywhere(live):
            return
        for variable in numbers_needed(source):
            live = live & ~np.isnan(self.cases.numbers.get(variable.name, np.nan))
        if not anywhere(live):
            return
        stated = masses(source, self.cases, live)
        if anywhere(stated.invalid):
            self.invalid |= stated.invalid
        conclusions = [claim.conclusion for claim in source.claims]
        concluded = {frame: None for p in conclusions for frame in mentioned(p)}
        related = {frame for p in conclusions for frame in factors.related(p)}
        if _compares_frames(source.premise):
            related = set(concluded)
        speaker = Speaker(source, live, stated, frames_of(source.premise), related)
        for frame in concluded:
            self.speakers[frame].append(speaker)

    def _needs(self, frame: Variable) -> Iterator[Variable]:
        return (need for speaker in self.speakers[frame] for need in speaker.needs)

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

    def gifts(self, frame: Variable) -> Iterator[Gift]:
        """All that is given to a frame, in the order of the file. NaN leaves it no factor."""
        if frame.name in self.cases.choices:
            for mask, share in factors.answer_shares(frame, self.cases.choices[frame.name]):
                yield Gift(f"answer:{frame.name}", mask, factors.weight(np.float64(share)))
        for speaker in self.speakers[frame]:
            source, live = speaker.source, speaker.live
            premise = np.nan if frame in speaker.related else self.premise(source)
            if speaker.needs or speaker.related:
                unknown = live & np.isnan(premise)
                if anywhere(unknown):
                    yield Gift(source.name, 1, np.where(unknown, np.nan, 0.0))
            fires = live & self.fires(source, premise)
            if anywhere(fires) and frame not in speaker.related:
                if isinstance(fires, np.ndarray):
                    premise = np.where(fires, premise, 0.0)
                for mask, share in factors.shares(source, speaker.masses, frame):
                    yield Gift(source.name, mask, factors.contribution(share, premise))

    def _weigh(self, frame: Variable) -> Weights:
        weights = np.zeros((factors.height(frame), self.cases.count))
        for gift in self.gifts(frame):
            factors.add(weights, gift.mask, gift.weight)
        missing = np.isnan(weights).any(axis=0)
        if missing.any():
            weights[:, missing] = np.nan
        return weights

    def reasons(self, asked: Iterable[Variable]) -> Iterator[str]:
        """Why asked frames have no factor, traced back to where each trouble starts."""
        lacking = self._lacking(asked)
        links: list[Link] = []
        relating: dict[str, None] = {}
        for frame, where in lacking.items():
            for speaker in self.speakers[frame]:
                if frame in speaker.related and anywhere(where & speaker.live):
                    relating[speaker.source.name] = None
                for need in speaker.needs if self.circular else ():
                    if anywhere(held := where & speaker.live & self._missing(need)):
                        links.append(Link(need, frame, speaker.source.name, held))
            yield from self._clashes(frame, where)
        for name in sorted(relating):
            yield f"{name} relates several frames, which certainty factors cannot express."
        for names in sorted(_cycles(links)):
            verb = "make" if len(names) > 1 else "makes"
            yield f"{in_words(names)} {verb} a cycle, which has no certainty factor."

    def _lacking(self, asked: Iterable[Variable]) -> dict[Variable, PerCase]:
        """For each frame, the cases in which its having no factor leaves an asked one without."""
        lacking: dict[Variable, PerCase] = {}
        pending: list[tuple[Variable, PerCase]] = [(frame, True) for frame in asked]
        while pending:
            frame, where = pending.pop()
            where, known = where & self._missing(frame), lacking.get(frame, False)
            if (where > known).any():
                lacking[frame] = where | known
                pending += [(n, where & s.live) for s in self.speakers[frame] for n in s.needs]
        return lacking

    def _clashes(self, frame: Variable, where: PerCase) -> Iterator[str]:
        certain = [gift for gift in self.gifts(frame) if anywhere(where & np.isinf(gift.weight))]
        if len(certain) < 2:
            return
        pro, con = np.zeros((2, *self.weights[frame].shape), bool)
        for gift in certain:
            pro[factors.rows(gift.mask)] |= gift.weight == np.inf
            con[factors.rows(gift.mask)] |= gift.weight == -np.inf
        met = pro & con & where
        if met.any():
            row = int(met.any(axis=1).argmax())
            there = [g for g in certain if g.mask >> row & 1]
            names = sorted({g.name for g in there if anywhere(met[row] & np.isinf(g.weight))})
            about = frame.name if frame.yes is not None else f"{frame.name} is {frame.values[row]}"
            yield f"{in_words(names)} give {about} both +1 and -1, which cannot be combined."


@dataclass(frozen=True, slots=True)
class Link:
    """A rule by which one frame waits for another, in some cases."""

    need: Variable
    frame: Variable
    rule: str
    cases: PerCase


def _cycles(links: list[Link]) -> Iterator[list[str]]:
    """The rules of each knot of cycles."""
    if not links:
        return
    import networkx as nx

    graph = nx.DiGraph((link.need, link.frame) for link in links)
    knot = {
        f: i for i, frames in enumerate(nx.strongly_connected_components(graph)) for f in frames
    }
    knots = defaultdict(list)
    for link in links:
        if knot[link.need] == knot[link.frame]:
            knots[knot[link.frame]].append(link)
    for inner in knots.values():
        if names := sorted({link.rule for link in _closed(inner)}):
            yield names


def _closed(links: list[Link]) -> list[Link]:
    """Drop the links that close a cycle only with those of other cases."""
    while True:
        fed: dict[Variable, PerCase] = defaultdict(bool)
        for link in links:
            fed[link.frame] = fed[link.frame] | link.cases
        if not any((link.cases > fed[link.need]).any() for link in links):
            return [link for link in links if link.cases.any()]
        links = [Link(k.need, k.frame, k.rule, k.cases & fed[k.need]) for k in links]
