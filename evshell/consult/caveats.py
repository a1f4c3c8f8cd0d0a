"""What the figures do not show: gaps that Bayes filled, opposed sources, unfamiliar answers."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, islice, product
from operator import and_, or_

import numpy as np

from evshell.consult.inference import Inference
from evshell.engine import Cases, Evidence, Flags, answer_name
from evshell.language.model import RuleBase
from evshell.language.phrasing import name_of, values_named
from evshell.language.propositions import TRUE, And, Is, Join, Or, Proposition, enough, mentioned
from evshell.language.variables import Variable
from evshell.language.writing import write_number
from evshell.translation import _, with_local_marks
from evshell.words import in_words, listed, shown

_MOST_TRIALS = 20_000  # of a premise under a combination, for one effect: some milliseconds


@dataclass(frozen=True, slots=True)
class Uncovered:
    """Rules lead from the causes to `effect`, but none applies when each has one of its values.

    Every value of `effect` is fully plausible there, which Bayes reads as a likelihood of 1.
    """

    causes: Mapping[Variable, tuple[str, ...]]
    effect: Variable


def uncovered(kb: RuleBase, effects: Collection[Variable]) -> Iterator[Uncovered]:
    """The gaps in the rules that conclude `effects`, in their order."""
    premises: dict[Variable, list[Proposition]] = defaultdict(list)
    for source in kb.stated:
        if source.premise is not TRUE:
            for effect in {v for claim in source.claims for v in mentioned(claim.conclusion)}:
                premises[effect].append(source.premise)
    for table in kb.tables:  # a table is full, and so leaves no gap
        premises.pop(table.frame, None)
    for effect in filter(premises.__contains__, effects):
        any_rule = Or(tuple(premises[effect]))
        # A gap in one frame alone needs every premise to mention it, so the first names them all.
        gaps = [
            {cause: cause.named(gap)}
            for cause in _causes(any_rule.parts[0], effect)
            if (gap := cause.everything ^ _allowed_values(any_rule, cause))
        ]
        for causes in gaps or _missing_combination(any_rule, effect):
            yield Uncovered(causes, effect)


def _causes(p: Proposition, effect: Variable) -> list[Variable]:
    return [v for v in mentioned(p) if v.kind == "frame" and v is not effect]


def _missing_combination(
    any_rule: Or, effect: Variable
) -> Iterator[dict[Variable, tuple[str, ...]]]:
    """The first choice of a value for each cause under which no rule can apply, if there is one."""
    causes = _causes(any_rule, effect)
    choices = product(*(range(len(cause.values)) for cause in causes))
    for places in islice(choices, _MOST_TRIALS // len(any_rule.parts)) if causes[1:] else ():
        chosen = dict(zip(causes, places, strict=True))
        if not _may_hold(any_rule, chosen):
            yield {cause: (cause.values[place],) for cause, place in chosen.items()}
            return


def _may_hold(p: Proposition, chosen: Mapping[Variable, int]) -> bool:
    if isinstance(p, Join):
        return bool(enough(p, (_may_hold(part, chosen) for part in p.parts)))
    if isinstance(p, Is) and p.variable in chosen:
        return bool(p.holds >> chosen[p.variable] & 1)
    return True


def _allowed_values(p: Proposition, frame: Variable) -> int:
    """The values of `frame` under which `p` may hold, whatever the other variables are."""
    if isinstance(p, And):
        return reduce(and_, (_allowed_values(part, frame) for part in p.parts), frame.everything)
    if isinstance(p, Or):
        return reduce(or_, (_allowed_values(part, frame) for part in p.parts), 0)
    return p.holds if isinstance(p, Is) and p.variable is frame else frame.everything


def unfamiliar(kb: RuleBase, cases: Cases) -> dict[Variable, Flags]:
    """For each `open` input or number, the cases whose answer lies outside what the rules know."""
    found = {}
    for name, column in cases.choices.items():
        if (variable := kb.variables[name]).open and len(variable.values) > 1:
            found[variable] = column.where([mask == variable.everything for mask in column.sets])
    for name in cases.numbers:
        if (variable := kb.variables[name]).open:
            figures, (low, high) = cases.number(name), variable.known
            found[variable] = (figures < low) | (figures > high)
    return {v: np.broadcast_to(flags, cases.count) for v, flags in found.items() if np.any(flags)}


def unfamiliar_notes(inference: Inference) -> tuple[str, ...]:
    return tuple(map(_unfamiliar_note, unfamiliar(inference.kb, inference.evidence.cases)))


def _unfamiliar_note(variable: Variable) -> str:
    if variable.labels:
        known = in_words(values_named(variable, variable.values))
    elif variable.values:
        known = listed(variable.values)
    else:
        known = "..".join(with_local_marks(write_number(bound)) for bound in variable.known)
    return _(
        "The answer to {name} is outside what the rules know ({known}), so it gives no support.",
        name=name_of(variable) if variable.label else shown(variable.name),
        known=known,
    )


def sources_are_opposed(evidence: Evidence) -> bool:
    """Whether, in one case, two sources each put most of their mass on sets that do not meet.

    Conflict also arises among sources that agree but spread their mass, and from an observation
    that the rules make unlikely. Neither counts here.
    """
    observations = {answer_name(name) for name in evidence.kb.variables}
    backed: dict[Variable, set[int]] = defaultdict(set)
    for rule in evidence.beside_tables:
        if rule.premise is TRUE and rule.name not in observations:
            for outcome, weight in zip(rule.outcomes, rule.weights, strict=True):
                if isinstance(outcome, Is) and weight > 0.5:
                    backed[outcome.variable].add(outcome.holds)
    return any(not a & b for sets in backed.values() for a, b in combinations(sets, 2))
