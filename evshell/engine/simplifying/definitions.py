"""Finding the gates: the two-valued frames that certain rules determine from other frames."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from evshell.engine import limits
from evshell.engine.rules import GroundRule
from evshell.engine.truth_tables import grid, truth, worlds
from evshell.language.propositions import (
    TRUE,
    Is,
    Join,
    Proposition,
    any_of,
    mentioned,
    negate,
)
from evshell.language.variables import Variable


class Definition(NamedTuple):
    premise: Proposition  # the frame has its first value exactly where this holds
    rules: list[GroundRule]  # which say just that


def may_define(rules: Sequence[GroundRule]) -> bool:
    """A quick test: a gate takes at least two rules that are certain of one conclusion."""
    return sum(len(rule.outcomes) == 1 and rule.premise is not TRUE for rule in rules) > 1


def definitions(rules: Sequence[GroundRule]) -> dict[Variable, Definition]:
    """Each gate, after those that it reads. Gates that read one another in a circle are not."""
    sides: dict[Variable, tuple[list[GroundRule], ...]] = defaultdict(lambda: ([], []))
    for rule in rules:
        if len(rule.outcomes) == 1 and rule.premise is not TRUE:
            (p,) = rule.outcomes
            if isinstance(p, Is) and len(p.variable.values) == 2:
                sides[p.variable][p.holds - 1].append(rule)
    found, reads = {}, {}
    for frame, (first, second) in sides.items():
        if first and second:
            premise = any_of(rule.premise for rule in first)
            if _opposite(premise, any_of(rule.premise for rule in second)):
                found[frame] = Definition(premise, first + second)
                reads[frame] = mentioned(premise)
    readers, waiting = defaultdict(list), dict.fromkeys(found, 0)
    for frame, inputs in reads.items():
        for gate in filter(found.__contains__, inputs):
            readers[gate].append(frame)
            waiting[frame] += 1
    ready = [frame for frame, count in waiting.items() if not count]
    for gate in ready:
        for frame in readers[gate]:
            waiting[frame] -= 1
            if not waiting[frame]:
                ready.append(frame)
    return {frame: found[frame] for frame in ready}


def mostly_gates(rules: Sequence[GroundRule]) -> dict[Variable, Definition]:
    """The gates, if they outnumber the other rules that tie frames together; or else none."""
    gates = definitions(rules)
    defining = sum(len(gate.rules) for gate in gates.values())
    return gates if gates and sum(len(r.frames) > 1 for r in rules) - defining <= len(gates) else {}


def _opposite(p: Proposition, q: Proposition) -> bool:
    denial = negate(p)
    if denial == q or _unordered(denial) == _unordered(q):
        return True
    frames = tuple(dict.fromkeys([*mentioned(p), *mentioned(q)]))
    if worlds(frames) > limits.WIDEST_ROW:
        return False
    axes = grid(frames)
    return bool((truth(p, axes) ^ truth(q, axes)).all())


def _unordered(p: Proposition) -> Hashable:
    if isinstance(p, Join):
        parts = frozenset(map(_unordered, p.parts))
        return (p.needed, parts) if len(parts) == len(p.parts) else p
    return (p.variable, p.holds) if isinstance(p, Is) else p
