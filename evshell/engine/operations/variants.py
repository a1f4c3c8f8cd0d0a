"""Many variants of one case in one call: what every explanation is computed from."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from evshell.belief.tolerance import is_whole
from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.budget import OutOfReach
from evshell.engine.cases import Cases, PerCase
from evshell.engine.evidence import Evidence, ground
from evshell.engine.figures import Figures
from evshell.engine.grounding import Grounder, answer_name, discounted
from evshell.engine.operations.gradients import changed
from evshell.engine.operations.reweighing import Reweighing
from evshell.engine.operations.solving import solve
from evshell.engine.options import Options
from evshell.engine.routes.gates.translation import costly_to_doubt
from evshell.engine.rules import ground_rule
from evshell.language.expressions import Constant
from evshell.language.model import Answer, Answers, Claim, RuleBase
from evshell.language.propositions import TRUE, Proposition, mentioned


@dataclass(frozen=True, slots=True)
class Without:
    """The case with one source, or one `answer:NAME`, taken out."""

    name: str


@dataclass(frozen=True, slots=True)
class WithMasses:
    """The case with other masses for one source's claims, reliability included."""

    name: str
    masses: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class WithAnswers:
    """The case with answers added, replaced or (None) taken back."""

    answers: Mapping[str, Answer | float | None]


Variant = Without | WithMasses | WithAnswers
_Linear = dict[int, Without | WithMasses]  # by column


class _AdjustableGrounder(Grounder):
    """Leaves room for the named sources and answers to take any weights, even none."""

    def __init__(self, kb: RuleBase, answers: Answers, adjustable: Collection[str]) -> None:
        super().__init__(kb, Cases.one(answers))
        self.adjustable = adjustable
        for name in answers:
            if answer_name(name) in adjustable and kb.variables[name].kind != "frame":
                self.doubts.setdefault(name, 1.0)

    def add(
        self,
        name: str,
        premise: Proposition,
        conclusions: list[Proposition],
        weights: list[PerCase],
        rest: PerCase,
    ) -> None:
        if name in self.adjustable:
            adjustable = ground_rule(name, premise, [*conclusions, TRUE], [*weights, rest])
            self.grounding.rules.append(adjustable)
        else:
            super().add(name, premise, conclusions, weights, rest)

    def change(self, variant: Without | WithMasses, sizes: Mapping[str, int]) -> Reweighing:
        """A variant as new weights for one ground rule, given each rule's number of outcomes."""
        if isinstance(variant, WithMasses):
            total = sum(variant.masses)
            rest = 0.0 if is_whole(total, len(variant.masses)) else 1 - total
            share = self.grounding.shares.get(variant.name, 1.0)
            return variant.name, discounted((*variant.masses, rest), share)
        name = self.grounding.folded.get(variant.name, variant.name)
        return (name, [0.0] * (sizes[name] - 1) + [1.0]) if name in sizes else None


def vary(
    evidence: Evidence,
    propositions: Sequence[Proposition],
    variants: Sequence[Variant],
    options: Options = Options(),  # noqa: B008
    estimated: tuple[Sequence[tuple[float, float]], float] | None = None,
) -> Figures:
    """Bel and Pl of each proposition, and the conflict, with a column for each variant of a case.

    Sources left out and masses changed cost about one inference for each figure, however many
    they are. Changed answers run as one block of cases. If the case's own intervals and conflict
    are `estimated`, the variants may be too, and are given as moves away from those.
    """
    kb, answers = evidence.kb, evidence.cases.answers(0)
    found = Figures.blank(len(variants), len(propositions))

    def by_gradient(group: _Linear) -> bool:
        """Fills their columns from one plan, if there is one with room for them all."""
        grounder = _AdjustableGrounder(kb, answers, {variant.name for variant in group.values()})
        rules = grounder.ground().rules
        sizes = {rule.name: len(rule.outcomes) for rule in rules}
        changes = [grounder.change(variant, sizes) for variant in group.values()]
        with suppress(OutOfReach):
            if estimated:
                drawn = changed(rules, propositions, [*changes, None], options, estimate=True)
                found.fill(list(group), _centred(drawn, *estimated))
            else:
                exact = changed(rules, propositions, changes, options, estimate=False)
                found.fill(list(group), exact)
            return True
        return False

    linear = {i: v for i, v in enumerate(variants) if not isinstance(v, WithAnswers)}
    if evidence.structure and not estimated:
        # Each such event can double a fault tree's diagram, so they take turns.
        costly = costly_to_doubt(evidence.rules, propositions)
        waiting = [i for i, variant in linear.items() if variant.name in costly]
        turns = _in_turns(waiting, linear)
        for done, turn in enumerate(turns):
            if by_gradient(turn):
                linear = {i: variant for i, variant in linear.items() if i not in turn}
            options.report("variants, some events at a time", done / len(turns))
    answer_names = set(map(answer_name, answers))
    sources = {i: v for i, v in linear.items() if v.name not in answer_names}
    filled = not linear or by_gradient(linear)
    if not filled and 0 < len(sources) < len(linear):
        # An adjustable answer ties together all the frames that read it, so try without those.
        filled = by_gradient(sources)
    if not filled:
        # A probability table stays easy while its rows are certain, so adjust one at a time.
        groups = _by_conclusion(kb, sources)
        for done, group in enumerate(groups):
            if len(group) < len(sources):
                by_gradient(group)
            options.report("variants, frame by frame", done / len(groups))

    _solve_the_rest(found, evidence, propositions, variants, sources, options)
    return found


def _solve_the_rest(
    found: Figures,
    evidence: Evidence,
    propositions: Sequence[Proposition],
    variants: Sequence[Variant],
    sources: _Linear,
    options: Options,
) -> None:
    """Fills the columns that no gradient gave: changed sources one by one, answers in blocks."""
    kb, answers = evidence.kb, evidence.cases.answers(0)
    left = np.flatnonzero(np.isnan(found.conflict)).tolist()
    afresh = [i for i in left if i in sources]
    for done, i in enumerate(afresh):
        varied = ground(_with_source(kb, sources[i]), evidence.cases)
        found.fill([i], solve(varied, propositions, options=options))
        if len(afresh) > limits.QUIET_CASES:
            options.report("variants, one by one", done / len(afresh))
    answered = [i for i in left if i not in sources]
    for start in range(0, len(answered), limits.VARIANTS_AT_ONCE):
        columns = answered[start : start + limits.VARIANTS_AT_ONCE]
        cases = Cases.of([_with_answers(answers, variants[i]) for i in columns])
        found.fill(columns, solve(ground(kb, cases), propositions, options=options))


def _centred(drawn: Figures, intervals: Sequence[tuple[float, float]], conflict: float) -> Figures:
    """Variants share their draws with the last, which changes nothing, and not with the case."""

    def moved(figures: Floats, now: Floats | float) -> Floats:
        return np.clip(figures[..., :-1] - figures[..., -1:] + now, 0, 1)

    belief, plausibility = np.reshape(intervals, (-1, 2, 1)).transpose(1, 0, 2)
    found = Figures.blank(len(drawn.conflict) - 1)
    found.conflict = moved(drawn.conflict, conflict)
    found.plausibility = moved(drawn.plausibility, plausibility)
    found.belief = np.minimum(moved(drawn.belief, belief), found.plausibility)
    found.errors = {mode: error[:-1] for mode, error in drawn.errors.items()}
    return found


def _in_turns(columns: list[int], variants: _Linear) -> list[_Linear]:
    names = list(dict.fromkeys(variants[i].name for i in columns))
    step = limits.DOUBTED_AT_ONCE
    turns = (set(names[start : start + step]) for start in range(0, len(names), step))
    return [{i: variants[i] for i in columns if variants[i].name in turn} for turn in turns]


def _by_conclusion(kb: RuleBase, variants: _Linear) -> list[_Linear]:
    concluded = {s.name: mentioned(s.claims[0].conclusion) for s in kb.sources}
    groups: dict[object, _Linear] = {}
    for column, variant in variants.items():
        groups.setdefault(concluded.get(variant.name), {})[column] = variant
    return [group for group in groups.values() if len(group) > 2]  # fewer are quicker one by one


def _with_answers(answers: Answers, variant: Variant) -> Answers:
    if isinstance(variant, WithAnswers):
        return {n: a for n, a in {**answers, **variant.answers}.items() if a is not None}
    return {n: a for n, a in answers.items() if answer_name(n) != variant.name}


def _with_source(kb: RuleBase, variant: Without | WithMasses) -> RuleBase:
    sources = [source for source in kb.sources if source.name != variant.name]
    if isinstance(variant, WithMasses):
        source = next(source for source in kb.sources if source.name == variant.name)
        pairs = zip(source.claims, variant.masses, strict=True)
        claims = tuple(Claim(claim.conclusion, Constant(mass)) for claim, mass in pairs)
        sources.append(replace(source, claims=claims, reliability=Constant(1.0)))
    return replace(kb, sources=tuple(sources))
