"""Where the rules leave a gap that the Bayesian mode has to fill."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

from evshell.language.model import RuleBase
from evshell.language.propositions import TRUE, And, Is, Or, Proposition, mentioned
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class Uncovered:
    """Rules lead from `cause` to `effect`, but none applies when `cause` has one of `values`.

    Every value of `effect` is fully plausible there, which Bayes reads as a likelihood of 1.
    """

    cause: Variable
    values: tuple[str, ...]
    effect: Variable


def uncovered(kb: RuleBase, effects: Collection[Variable]) -> Iterator[Uncovered]:
    """The gaps in the rules that conclude `effects`, in their order."""
    premises: dict[Variable, list[Proposition]] = defaultdict(list)
    for source in kb.sources:
        if source.premise is not TRUE:
            for effect in {v for claim in source.claims for v in mentioned(claim.conclusion)}:
                premises[effect].append(source.premise)
    for effect in filter(premises.__contains__, effects):
        any_rule = Or(tuple(premises[effect]))
        # A gap can lie only in a frame that every premise mentions, so the first names them all.
        for cause in mentioned(any_rule.parts[0]):
            gap = cause.everything ^ allowed_values(any_rule, cause)
            if gap and cause.kind == "frame" and cause is not effect:
                yield Uncovered(cause, cause.named(gap), effect)


def allowed_values(p: Proposition, frame: Variable) -> int:
    """The values of `frame` under which `p` may hold, whatever the other variables are."""
    if isinstance(p, And):
        return reduce(and_, (allowed_values(part, frame) for part in p.parts), frame.everything)
    if isinstance(p, Or):
        return reduce(or_, (allowed_values(part, frame) for part in p.parts), 0)
    return p.holds if isinstance(p, Is) and p.variable is frame else frame.everything
