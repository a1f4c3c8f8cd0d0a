"""Which rules fired in a block of cases."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import and_

import numpy as np

from evshell.engine import Cases, Flags, PerCase, can_fire
from evshell.language.model import RuleBase, numbers_needed
from evshell.language.propositions import Compare, Is, Join, Proposition, enough


def frame_conditions(kb: RuleBase) -> list[Proposition]:
    """The premises' conditions on frames. Only inference can say where these have support."""

    def within(p: Proposition) -> Iterator[Proposition]:
        if isinstance(p, Join):
            for part in p.parts:
                yield from within(part)
        elif not isinstance(p, Compare) and (not isinstance(p, Is) or p.variable.kind == "frame"):
            yield p

    return list({p: None for source in kb.sources for p in within(source.premise)})


def fired(kb: RuleBase, cases: Cases, supported: Mapping[Proposition, Flags]) -> set[str]:
    """The sources whose premise held, to some degree, in a case that has the numbers they need."""

    def holds(p: Proposition) -> PerCase:
        if isinstance(p, Join):
            return enough(p, map(holds, p.parts))
        return supported[p] if p in supported else can_fire(p, cases)

    names = set()
    for source in kb.sources:
        given = (~np.isnan(cases.numbers.get(v.name, np.nan)) for v in numbers_needed(source))
        if np.any(reduce(and_, given, holds(source.premise))):
            names.add(source.name)
    return names
