"""Reasoning by cases in the lattice route: what follows from a frame is copied for each value.

The frame itself goes. Each of its values starts a branch, which holds copies of the frames that
the value can affect. The branches meet again at one frame that nothing reads, such as a diagnosis.
It is left with what some branch allows, and a branch that is in conflict allows nothing:

    (A₁ and A₂ …) or (B₁ and B₂ …) = (A₁ or B₁) and (A₁ or B₂) and (A₂ or B₁) …
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from itertools import product
from math import prod
from operator import or_

from evshell.engine import limits
from evshell.engine.routes.lattice.rewriting import Clause, Rewriting, reached, substituted
from evshell.engine.routes.lattice.states import closure
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import hidden_frame, values_of
from evshell.language.propositions import FALSE, TRUE, Is, Proposition, all_of, mentioned, tidy
from evshell.language.variables import Variable

_Claim = tuple[Proposition, int]  # a premise, and the set that it claims


class _Narrowed:
    """A frame whose values are the sets that claims can narrow another to, even the empty one.

    So it records a conflict instead of being in one.
    """

    def __init__(self, frame: Variable, claims: Collection[int]) -> None:
        self._sets = closure(claims, frame.everything, limits.MOST_BRANCH_STATES)
        self._sets += [0] * (not reduce(int.__and__, claims, frame.everything))
        self._frame = hidden_frame(f"{frame.name}:branch", len(self._sets))

    def inside(self, mask: int) -> Proposition:
        return Is(self._frame, sum(1 << i for i, own in enumerate(self._sets) if not own & ~mask))


def meeting_place(rewriting: Rewriting, following: Iterable[Variable]) -> Variable:
    """Of the frames that nothing reads, that which would cost most to copy."""
    unread = (frame for frame in following if not rewriting.readers[frame])
    return max(
        unread, key=lambda v: len(rewriting.concluders[v]), default=hidden_frame("nothing", 1)
    )


def branch(
    rewriting: Rewriting, frame: Variable, following: Collection[Variable], end: Variable
) -> None:
    """Take a frame out. `following` are those that follow from it, and none may need cases."""
    between = [frame, *(each for each in following if each is not end)]
    touching = (index[v] for v in between for index in (rewriting.readers, rewriting.concluders))
    numbers = {number: None for own in touching for number in own}
    clauses = [clause for number in numbers for clause in rewriting.take_clauses(number)]
    own, shared = list[Clause](), list[Clause]()
    for clause in clauses:
        (own if frame in mentioned(all_of(clause)) else shared).append(clause)
    for clause in shared:
        rewriting.add(*clause)
    ways = dict.fromkeys(_given(own, frame, value) for value in range(len(frame.values)))
    *smaller, largest = sorted((_copy(rewriting, own, shared, end) for own in ways), key=len)
    gathered = [_gather(rewriting, claims, end) for claims in smaller]
    if prod(map(len, gathered)) > limits.MOST_BRANCH_MEETINGS:
        raise Unsuited(f"too much follows from the cases of {frame.name}")
    for claims in product(largest, *gathered):
        premises, masks = zip(*claims, strict=True)
        rewriting.add(all_of(premises), Is(end, reduce(or_, masks)))


def _gather(rewriting: Rewriting, claims: list[_Claim], end: Variable) -> list[_Claim]:
    """The same claims, with premises that read one frame, so that few tables need to widen."""
    masks = dict.fromkeys(mask for _, mask in claims)
    narrowed = _Narrowed(end, masks)
    for premise, mask in claims:
        rewriting.add(premise, narrowed.inside(mask))
    return [(narrowed.inside(mask), mask) for mask in masks]


def _given(clauses: list[Clause], frame: Variable, value: int) -> tuple[Clause, ...]:
    """The clauses that still say something once a frame has a value."""

    def known(p: Is) -> Proposition:
        return p if p.variable is not frame else TRUE if p.holds >> value & 1 else FALSE

    left = ((tidy(substituted(p, known)), substituted(q, known)) for p, q in clauses)
    return tuple((p, q) for p, q in left if p is not FALSE and q is not TRUE)


def _copy(
    rewriting: Rewriting, started: tuple[Clause, ...], shared: list[Clause], end: Variable
) -> list[_Claim]:
    """Add one branch. Gives what it may claim of `end`; a conflict claims the empty set."""
    children: dict[Variable, list[Variable]] = defaultdict(list)
    for premise, claim in shared:
        for parent in mentioned(premise):
            children[parent] += mentioned(claim)
    first = [frame for _, claim in started for frame in mentioned(claim)]
    affected = {*first, *reached(first, children.__getitem__)} - {end}
    clauses = [*started, *(c for c in shared if not affected.isdisjoint(mentioned(all_of(c))))]
    claimed: dict[Variable, set[int]] = defaultdict(set)
    for _, claim in clauses:
        if isinstance(claim, Is) and claim.variable is not end:
            claimed[claim.variable].add(claim.holds)
    copies = {frame: _Narrowed(frame, claims) for frame, claims in claimed.items()}

    def copied(p: Is) -> Proposition:
        return copies[p.variable].inside(p.holds) if p.variable in copies else p

    found = [(copy.inside(0), 0) for copy in copies.values()]
    for premise, claim in clauses:
        needs = substituted(premise, copied)
        if isinstance(claim, Is) and claim.variable is not end:
            rewriting.add(needs, copied(claim))
        else:
            found.append((needs, values_of(claim, end)))
    return [(premise, mask) for premise, mask in found if tidy(premise) is not FALSE]
