"""Many variants of one case in one call: what every explanation is computed from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evshell.consult.inference import Inference
from evshell.engine import modes
from evshell.engine.cases import Cases, PerCase
from evshell.engine.grounding import Grounder, Grounding, answer_name, discounted, ground
from evshell.engine.pieces import piece
from evshell.engine.routes.planner import OutOfReach
from evshell.engine.slopes import Change, Varied, changed
from evshell.engine.solver import Solver
from evshell.language.expressions import Constant
from evshell.language.model import TOLERANCE, Answer, Answers, Claim, RuleBase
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
_Linear = dict[int, Without | WithMasses]  # by row
BLOCK = 512  # cases with other answers that are held at once


class LooseGrounder(Grounder):
    """Leaves room for the named sources and answers to take any weights, even none."""

    def __init__(self, kb: RuleBase, answers: Answers, loose: Collection[str]) -> None:
        super().__init__(kb, Cases.one(answers))
        self.loose = loose
        for name in answers:
            if answer_name(name) in loose and kb.variables[name].kind != "frame":
                self.doubts.setdefault(name, 1.0)

    def add(
        self,
        name: str,
        premise: Proposition,
        conclusions: list[Proposition],
        weights: list[PerCase],
        rest: PerCase,
    ) -> None:
        if name in self.loose:
            loose = piece(name, premise, [*conclusions, TRUE], [*weights, rest])
            self.grounding.pieces.append(loose)
        else:
            super().add(name, premise, conclusions, weights, rest)


def vary(
    inference: Inference, propositions: Sequence[Proposition], variants: Sequence[Variant]
) -> Varied:
    """Bel and Pl of each proposition, and the conflict, under each variant.

    Sources left out and masses changed cost about one inference for each figure, however many
    they are. Changed answers run as one block of cases.
    """
    shape = len(variants), len(propositions)
    varied = Varied(np.full(shape, np.nan), np.full(shape, np.nan), np.full(len(variants), np.nan))
    linear = {i: v for i, v in enumerate(variants) if not isinstance(v, WithAnswers)}
    answers = set(map(answer_name, inference.answers))
    sources = {i: v for i, v in linear.items() if v.name not in answers}
    filled = not linear or _together(inference, propositions, linear, varied)
    if not filled and 0 < len(sources) < len(linear):
        # A loose answer ties together all the frames that read it, so try without those.
        filled = _together(inference, propositions, sources, varied)
    if not filled:
        # A probability table stays easy while its rows are certain, so loosen one at a time.
        groups = _by_conclusion(inference.kb, sources)
        for done, group in enumerate(groups):
            if len(group) < len(sources):
                _together(inference, propositions, group, varied)
            if inference.options.progress:
                inference.options.progress("variants, frame by frame", done / len(groups))
    left = np.flatnonzero(np.isnan(varied.conflict)).tolist()
    afresh = [i for i in left if i in sources]
    for done, i in enumerate(afresh):
        kb = _with_source(inference.kb, sources[i])
        _fill(varied, [i], _solved(inference, kb, Cases.one(inference.answers), propositions))
        if inference.options.progress and len(afresh) > 10:
            inference.options.progress("variants, one by one", done / len(afresh))
    answered = [i for i in left if i not in sources]
    for start in range(0, len(answered), BLOCK):
        rows = answered[start : start + BLOCK]
        cases = Cases.of([_with_answers(inference.answers, variants[i]) for i in rows])
        _fill(varied, rows, _solved(inference, inference.kb, cases, propositions))
    return varied


def _together(
    inference: Inference, propositions: Sequence[Proposition], variants: _Linear, into: Varied
) -> bool:
    """Fills their rows from one plan, if there is one with room for them all."""
    loose = {variant.name for variant in variants.values()}
    grounding = LooseGrounder(inference.kb, inference.answers, loose).ground()
    sizes = {each.name: len(each.outcomes) for each in grounding.pieces}
    changes = [_change(variant, grounding, sizes) for variant in variants.values()]
    estimate = not inference.exact
    try:
        found = changed(
            grounding.pieces, propositions, changes + [None] * estimate, inference.options, estimate
        )
    except OutOfReach:
        return False
    _fill(into, list(variants), _centred(found, inference, propositions) if estimate else found)
    return True


def _centred(found: Varied, inference: Inference, propositions: Sequence[Proposition]) -> Varied:
    """Variants share their draws with the last, which changes nothing, and not with the case."""
    bel, pl = np.array(inference.bounds(propositions)).reshape(-1, 2).T
    belief, plausibility, conflict = (
        np.clip(figures[:-1] - figures[-1] + now, 0, 1)
        for figures, now in (
            (found.belief, bel),
            (found.plausibility, pl),
            (found.conflict, inference.conflict),
        )
    )
    return Varied(np.minimum(belief, plausibility), plausibility, conflict, found.error)


def _by_conclusion(kb: RuleBase, variants: _Linear) -> list[_Linear]:
    concluded = {s.name: mentioned(s.claims[0].conclusion) for s in kb.sources}
    groups: dict[object, _Linear] = {}
    for row, variant in variants.items():
        groups.setdefault(concluded.get(variant.name), {})[row] = variant
    return [group for group in groups.values() if len(group) > 2]  # fewer are quicker one by one


def silenced(name: str, grounding: Grounding, sizes: Mapping[str, int]) -> Change:
    """The change that takes out a piece, or a switch that was folded into one."""
    name = grounding.folded[name][0] if name in grounding.folded else name
    return (name, [0.0] * (sizes[name] - 1) + [1.0]) if name in sizes else None


def _change(
    variant: Without | WithMasses, grounding: Grounding, sizes: Mapping[str, int]
) -> Change:
    if isinstance(variant, Without):
        return silenced(variant.name, grounding, sizes)
    rest = 1 - sum(variant.masses)
    weights = (*variant.masses, rest if rest > TOLERANCE else 0.0)
    return variant.name, discounted(weights, grounding.shares.get(variant.name, 1.0))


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


def _solved(
    inference: Inference, kb: RuleBase, cases: Cases, propositions: Sequence[Proposition]
) -> Varied:
    grounding = ground(kb, cases)
    found = modes.intervals(Solver(inference.options), grounding.pieces, propositions, cases.count)
    for invalid in grounding.invalid.values():
        spoilt = np.broadcast_to(invalid, cases.count)
        found.belief[:, spoilt] = found.plausibility[:, spoilt] = np.nan
    conflict = np.clip(1 - found.surviving, 0, 1)
    return Varied(found.belief.T, found.plausibility.T, conflict, float(np.max(found.error)))


def _fill(whole: Varied, rows: list[int], part: Varied) -> None:
    whole.belief[rows], whole.plausibility[rows] = part.belief, part.plausibility
    whole.conflict[rows] = part.conflict
    whole.error = max(whole.error, part.error)
