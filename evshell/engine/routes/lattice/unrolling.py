"""Cycles in the lattice route: the frames on one are copied for each time round.

A cycle is cut at one frame, which each pass reads as the pass before left it. A pass that makes no
new condition on that frame true is the last that changes anything. So k conditions take k + 1
passes, of which the last is the frames themselves.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from evshell.engine import limits
from evshell.engine.routes.lattice.rewriting import Rewriting, reached, substituted
from evshell.engine.routes.lattice.states import reads_of, triggers_of
from evshell.engine.rules import ground_rule
from evshell.language.propositions import FALSE, Is, Proposition, all_of, conjuncts
from evshell.language.variables import Variable

Copies = Mapping[Variable, Variable | None]  # None: nothing is known of the frame yet


def on_cycles(parents: Mapping[Variable, Collection[Variable]]) -> list[Variable]:
    """The frames that are on a cycle or between two: what is left once all ends are trimmed."""
    for _ in range(2):
        children: dict[Variable, list[Variable]] = {frame: [] for frame in parents}
        waiting = dict.fromkeys(parents, 0)
        for frame, own in parents.items():
            for parent in own:
                if parent in children:
                    children[parent].append(frame)
                    waiting[frame] += 1
        ends = [frame for frame, count in waiting.items() if not count]
        for frame in ends:
            for child in children.pop(frame):
                waiting[child] -= 1
                if not waiting[child]:
                    ends.append(child)
        parents = children
    return list(parents)


def loop_through(rewriting: Rewriting, frame: Variable) -> list[Variable]:
    """The frames that both follow from a frame and lead to it."""
    after = reached([frame], rewriting.children)
    if frame not in after:
        return []
    return list(reached([frame], lambda each: filter(after.__contains__, rewriting.parents(each))))


def unroll(rewriting: Rewriting, loop: list[Variable]) -> list[Variable]:
    """Cut a loop at one frame. Gives the frames that may still be on a cycle."""
    inside = set(loop)
    cut, left = _best_cut(rewriting, loop)
    numbers = {i: None for frame in loop for i in rewriting.concluders[frame]}
    read = (pair for i in numbers for pair in triggers_of(rewriting.rules[i]))
    passes = len({mask for frame, mask in read if frame is cut})
    written = [{frame: replace(frame, span=None) for frame in loop} for _ in range(passes)]
    written.append({frame: frame for frame in loop})
    earlier = [None, *(copies[cut] for copies in written)]
    seen = [{**copies, cut: before} for copies, before in zip(written, earlier, strict=False)]

    def in_every_pass(outcome: Proposition) -> Proposition:
        claims = [p for p in conjuncts(outcome) if isinstance(p, Is) and p.variable in inside]
        copied = [_renamed(copies, claim) for claim in claims for copies in written[:-1]]
        return all_of([outcome, *copied]) if copied else outcome

    for number in numbers:
        if inside.isdisjoint(reads_of(rewriting.rules[number])):
            rule = rewriting.take(number)
            outcomes = map(in_every_pass, rule.outcomes)
            rewriting.put(ground_rule(rule.name, rule.premise, outcomes, rule.weights))
            continue
        for premise, claim in rewriting.take_clauses(number):
            if not (isinstance(claim, Is) and claim.variable in inside):
                rewriting.add(premise, claim)
                continue
            for reading, writing in zip(seen, written, strict=True):
                needs = substituted(premise, partial(_renamed, reading))
                rewriting.add(needs, _renamed(writing, claim))
    return [copies[frame] for copies in written for frame in left]


def _renamed(copies: Copies, p: Is) -> Proposition:
    copy = copies.get(p.variable, p.variable)
    return Is(copy, p.mask, p.negated) if copy else FALSE


def _best_cut(rewriting: Rewriting, loop: list[Variable]) -> tuple[Variable, list[Variable]]:
    """Of the busiest frames, that which leaves the fewest on cycles; and those."""
    inside = set(loop)
    parents = {frame: inside.intersection(rewriting.parents(frame)) for frame in loop}
    paths = {v: len(parents[v]) * len(inside.intersection(rewriting.children(v))) for v in loop}
    best = loop[0], loop
    for cut in sorted(loop, key=lambda frame: -paths[frame])[: limits.CUTS_TRIED]:
        left = on_cycles({frame: own for frame, own in parents.items() if frame is not cut})
        if len(left) < len(best[1]):
            best = cut, left
        if not left:
            break
    return best
