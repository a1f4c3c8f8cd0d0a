"""What each open question is worth, by the rules that wait for it.

One answer alone often changes nothing, so a question is credited through the rule graph. A pass
forwards estimates the chance that each premise will come to hold; a pass backwards hands each
rule's worth, which is how well its conclusion parts the hypotheses still in play, to the conditions
that it waits for.

With s the share of the plausibility that lies inside a rule's conclusion, and m the rule's mass:

    worth of the rule = m * 4 s (1 - s)        greatest where it halves the field
    worth of a condition = worth of the rule * the chance that the other conditions let it decide
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import prod
from typing import Any

import numpy as np

from evshell.consult.inference import Inference
from evshell.consult.questions.completions import ceiling
from evshell.consult.questions.open_questions import OpenQuestions, hypotheses_of
from evshell.consult.report import figures_of
from evshell.engine import Floats
from evshell.language.expressions import Constant, Expression
from evshell.language.model import Answer, Mode, Note, Source
from evshell.language.propositions import (
    And,
    AtLeast,
    Is,
    Join,
    Or,
    Proposition,
    conditions,
    mentioned,
)
from evshell.language.variables import Variable, members

MIDDLING = 0.5  # the chance of a condition about which nothing better is known
FAINT = 1e-6  # the worth of a question that bears on a goal only in a roundabout way
LEAST_COST = 0.01  # so that free questions are still ranked by worth


@dataclass(frozen=True, slots=True)
class NextQuestion:
    name: str
    text: str | None
    cost: float
    worth: float = 0.0  # roughly how far an answer would part the hypotheses; for ranking only
    rules: tuple[Source, ...] = ()  # the live rules that wait for it, the most telling first
    chain: tuple[Source, ...] = ()  # from the first of those rules on to a goal
    unlocks: tuple[str, ...] = ()  # the questions whose `when` waits for it
    notes: tuple[Note, ...] = ()  # those that wait for it

    @property
    def score(self) -> float:
        return self.worth / max(self.cost, LEAST_COST)


def shares_in_play(inference: Inference, mode: Mode, hypotheses: list[Proposition]) -> list[float]:
    """How much each of some rival hypotheses is still in play; they sum to 1."""
    figures = [figure or (0.0,) for figure in figures_of(inference, mode, hypotheses)]
    weights = [(1 + f[0]) / (1.1 - f[0]) if mode == "cf" else f[-1] for f in figures]
    total = sum(weights)
    return [weight / total if total else 1 / len(weights) for weight in weights]


_zeros: partial[dict[Any, float]] = partial(defaultdict, float)


class Credit:
    """The two passes. `worth` is their result, by question."""

    def __init__(self, remaining: OpenQuestions) -> None:
        self.remaining = remaining
        self.worth: dict[str, float] = defaultdict(float)  # by question
        self.rules: dict[str, dict[Source, float]] = defaultdict(_zeros)
        self.unlocks: dict[str, list[str]] = defaultdict(list)
        self.support: dict[Variable, dict[int, float]] = {}  # by set: the chance of no support
        self.wanted: dict[Variable, dict[int, float]] = defaultdict(_zeros)  # by set: its worth
        self.fires: dict[Source, float] = {}
        self.best_use: dict[Variable, tuple[float, Source]] = {}
        self.in_play: dict[Variable, list[float]] = {}
        self._read_goals()
        for frame in remaining.upstream:
            self._forwards(frame)
        for frame in reversed(remaining.upstream):
            self._backwards(frame)

    def _read_goals(self) -> None:
        remaining = self.remaining
        # One inference for all the goals, whose figures are then read from memory.
        figures_of(remaining.inference, remaining.mode, hypotheses_of(remaining.goals))
        for goal in remaining.goals:
            shares = shares_in_play(remaining.inference, remaining.mode, list(goal.hypotheses))
            if goal.frame is remaining.kb.variables.get(goal.frame.name):
                self.in_play[goal.frame] = shares
                continue
            for p in goal.hypotheses:
                for condition in conditions(p):
                    self._want(condition, 4 * shares[0] * shares[1])

    def _forwards(self, frame: Variable) -> None:
        lacking: dict[int, float] = {}
        for source in self.remaining.concluding.get(frame, ()):
            fires = self.fires[source] = min(self.chance(self.remaining.live[source]), 1 - FAINT)
            for mask, mass in self._claims(source, frame):
                lacking[mask] = lacking.get(mask, 1.0) * (1 - fires * mass)
        given = self.remaining.inference.answers.get(frame.name)
        if isinstance(given, Answer):
            lacking[given.mask] = lacking.get(given.mask, 1.0) * (1 - given.confidence)
        self.support[frame] = lacking

    def _backwards(self, frame: Variable) -> None:
        if frame.name in self.remaining.open:
            self.worth[frame.name] += sum(self.wanted[frame].values()) * MIDDLING
        for source in self.remaining.concluding.get(frame, ()):
            left = self.remaining.live[source]
            fires, claims = self.fires[source], self._claims(source, frame)
            worth = sum(mass * self._worth_of(frame, mask, fires * mass) for mask, mass in claims)
            if not worth:
                continue
            for condition, share in self._needs(left, worth):
                self._credit(condition, share, source)
            for number in self.remaining.missing_numbers(source):
                self._credit_question(number.name, worth * self.chance(left), source)

    def _claims(self, source: Source, frame: Variable) -> Iterator[tuple[int, float]]:
        """The sets of a frame's values that a source speaks for; 0 stands for a relation."""
        reliability = self._size(source.reliability)
        for claim in source.claims:
            for p in conditions(claim.conclusion):
                if p.variable is frame if isinstance(p, Is) else frame in mentioned(p):
                    yield p.holds if isinstance(p, Is) else 0, self._size(claim.mass) * reliability

    def _size(self, mass: Expression) -> float:
        if isinstance(mass, Constant):  # nearly always, and far quicker
            return mass.value
        return min(ceiling(mass, self.remaining.case), 1)

    def _worth_of(self, frame: Variable, mask: int, own: float) -> float:
        """What it would do to show that a frame lies in a set, which has the chance `own`."""
        worth = 0.0
        if shares := self.in_play.get(frame):
            # The worth is the same for a set and for the rest, and a denial's rest is small.
            smaller = min(mask, frame.everything ^ mask, key=int.bit_count)
            inside = sum(shares[i] for i in members(smaller)) if mask else MIDDLING
            worth = 4 * inside * max(1 - inside, 0)
        for holds, wanted in self.wanted[frame].items():
            held = self._held(frame, holds)
            if mask & ~holds:
                worth += wanted * held * MIDDLING
            else:  # it counts where no other rule has shown as much
                worth += wanted * min((1 - held) / (1 - own), 1)
        return worth

    def _held(self, frame: Variable, holds: int) -> float:
        """The chance that a frame is shown to lie in a set."""
        remaining = self.remaining
        if frame not in self.support:  # it is on a cycle
            return MIDDLING
        held = 1 - prod(x for mask, x in self.support[frame].items() if not mask & ~holds)
        if frame.name in remaining.open or (remaining.mode == "bayes" and not held):
            return max(held, holds.bit_count() / len(frame.values))
        return held

    def chance(self, p: Proposition) -> float:
        if isinstance(p, Is):
            if p.variable.kind == "frame":
                return self._held(p.variable, p.holds)
            given = self.remaining.case.choices.get(p.variable.name)
            return given.confidence if given else p.holds.bit_count() / len(p.variable.values)
        if isinstance(p, And):
            return prod(map(self.chance, p.parts))
        if isinstance(p, Or):
            return 1 - prod(1 - self.chance(part) for part in p.parts)
        if isinstance(p, AtLeast):
            return float(self._counts(p.parts)[p.needed :].sum())
        return MIDDLING

    def _counts(self, parts: Sequence[Proposition]) -> Floats:
        """The chance that none of the parts holds, that one does, and so on."""
        chances = map(self.chance, parts)
        return reduce(np.convolve, ([1 - chance, chance] for chance in chances), np.ones(1))

    def _needs(self, p: Proposition, worth: float) -> Iterator[tuple[Proposition, float]]:
        """Each condition, with the worth that turns on it: the chance that the others let it."""
        if not isinstance(p, Join):
            yield p, worth
            return
        if isinstance(p, AtLeast):
            # A part decides when the count stands one short. Its own share in that is ignored.
            one_short = float(self._counts(p.parts)[p.needed - 1 : p.needed + 1].mean())
            for part in p.parts:
                yield from self._needs(part, worth * one_short)
            return
        deciding = [
            self.chance(part) if isinstance(p, And) else 1 - self.chance(part) for part in p.parts
        ]
        for i, part in enumerate(p.parts):
            yield from self._needs(part, worth * prod(deciding[:i]) * prod(deciding[i + 1 :]))

    def _want(self, p: Proposition, worth: float) -> None:
        for frame in mentioned(p):
            holds = p.holds if isinstance(p, Is) else frame.everything
            self.wanted[frame][holds] += worth

    def _credit(self, p: Proposition, worth: float, source: Source) -> None:
        variables = mentioned(p)
        if variables and variables[0].kind == "frame":
            self._want(p, worth)
        for variable in variables:
            if variable.kind != "frame":
                self._credit_question(variable.name, worth * self.chance(p), source)
                continue
            self.rules[variable.name][source] = worth
            if worth > self.best_use.get(variable, (0.0,))[0]:
                self.best_use[variable] = worth, source

    def _credit_question(self, name: str, worth: float, source: Source) -> None:
        if worth and name in self.remaining.open:
            self.worth[name] += worth
            self.rules[name][source] += worth

    def pass_to_prerequisites(self) -> None:
        """A question earns the score of those that it may unlock, times the chance that it will."""
        remaining, ready = self.remaining, set(self.remaining.ready)
        for name in reversed([n for n in remaining.unlocking if n not in ready]):
            score = self.worth[name] / max(remaining.kb.questions[name].cost, 1)
            for condition, share in (
                self._needs(remaining.precondition(name), score) if score else ()
            ):
                for earlier in (v.name for v in mentioned(condition) if v.name in remaining.open):
                    self.worth[earlier] += share * self.chance(condition)
                    self.unlocks[earlier].append(name)

    def question(self, name: str) -> NextQuestion:
        asked, credits = self.remaining.kb.questions[name], self.rules[name]
        rules = tuple(sorted(credits, key=lambda source: -credits[source]))
        unlocks = tuple(dict.fromkeys(reversed(self.unlocks[name])))
        chain = self._chain(rules[0]) if rules else ()
        return NextQuestion(name, asked.text, asked.cost, self.worth[name], rules, chain, unlocks)

    def _chain(self, first: Source) -> tuple[Source, ...]:
        chain = [first]
        while True:
            frames = [v for claim in chain[-1].claims for v in mentioned(claim.conclusion)]
            uses = [self.best_use[v] for v in frames if v in self.best_use]
            if not uses or any(v in self.in_play for v in frames):
                return tuple(chain)
            if (use := max(uses, key=lambda use: use[0])[1]) in chain:
                return tuple(chain)
            chain.append(use)
