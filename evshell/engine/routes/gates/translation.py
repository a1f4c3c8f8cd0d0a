"""Ground rules as a circuit, whose bits say which outcome each source has.

A frame that is no gate is an event. The rules on it alone are combined, and leave it a set of
values. Where that set has several, the frame is free to take any. Mostly it can only help or only
harm each figure, and then one bit will do, with other weights for Bel than for Pl. Otherwise
further bits choose the value, and the diagram is asked whether any choice of them will do.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from evshell.engine import limits
from evshell.engine.routes.gates.circuit import OFF, ON, Circuit
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component, GroundRule, values_of
from evshell.engine.simplifying.definitions import Definition, mostly_gates
from evshell.language.propositions import Is, Join, Proposition, conditions, mentioned, negate
from evshell.language.variables import Variable, members

BOTH = 0b11  # values of a two-valued frame
Outcomes = list[tuple[int, int]]  # a set of values, and its row among the weights


@dataclass(frozen=True, slots=True)
class SourceBits:
    """Independent rules on one frame, or one rule on several; and the bits that stand for it."""

    rules: list[Outcomes]
    sets: list[int]  # that its rules can leave
    bits: list[int]  # the first that is on gives the branch; with none on, it is the last
    branches: tuple[Sequence[int], Sequence[int]]  # of each set: in a low run, and in a high one


class Translation:
    def __init__(self, component: Component, gates: dict[Variable, Definition]) -> None:
        self.circuit, self.sources = Circuit(), list[SourceBits]()
        self.first_gate = next(iter(gates))
        self.events: dict[Variable, int] = {}  # the place of each among the sources
        self.free: list[int] = []  # the bits that choose a value within a set
        self._signals: dict[Variable, int] = {}  # that a two-valued frame has its first value
        self._choosing: dict[Variable, tuple[SourceBits, list[int]]] = {}
        defining = {id(rule) for gate in gates.values() for rule in gate.rules}
        own: dict[Variable, list[Outcomes]] = defaultdict(list)
        others = []
        for rule, start in component.placed():
            if len(rule.frames) == 1 and (frame := rule.frames[0]) not in gates:
                own[frame].append(
                    [(values_of(p, frame), i) for i, p in enumerate(rule.outcomes, start)]
                )
            elif id(rule) not in defining:
                others.append((rule, start))
        meeting = _helpful(gates, [], [rule for rule, _ in others])
        self.assumed = _assumed(component, gates, meeting) if others else {}
        # A two-valued frame is asked about by its first value, which also gives its second.
        asked = [
            Is(frame, mask)
            for frame, masks in component.queried.items()
            if frame not in self.assumed
            for mask in ([1] if len(frame.values) == 2 else masks)
        ]
        helping = _helpful(gates, asked, [])
        for frame in component.frames:
            if frame not in gates:
                self.events[frame] = len(self.sources)
                self._add_event(frame, own[frame], helping[frame], meeting[frame])
        for frame, gate in gates.items():
            self._signals[frame] = self._signal(gate.premise)
        self.required = self.circuit.all_of(self._constraint(*placed) for placed in others)
        self.asked = list(map(self._signal, asked))

    def _add_event(self, frame: Variable, rules: list[Outcomes], helps: int, meets: int) -> None:
        """`helps` has the values that may help a query; `meets`, those that may meet rules."""
        sets = [frame.everything]
        for outcomes in rules:
            sets = sorted({left & mask for left in sets for mask, _ in outcomes} - {0})
            if len(sets) > limits.MOST_EVENT_SETS:
                raise Unsuited(f"the evidence on {frame.name} leaves too many sets")
        if len(frame.values) == 2 and (_one_way(helps, meets) or BOTH not in sets):
            high = helps or meets or 1
            low = high ^ BOTH if helps else high
            lows, highs = ([(free if s == BOTH else s) - 1 for s in sets] for free in (low, high))
            taken = {*lows, *highs}
            bits = self.circuit.bits(len(taken) == 2 or frame in self.assumed)
            self._signals[frame] = bits[0] if bits else OFF if 1 in taken else ON
            self.sources.append(SourceBits(rules, sets, bits, (lows, highs)))
            return
        count = max(len(sets) - 1, 0)
        bits = self.circuit.bits(count + max(map(int.bit_count, sets), default=1) - 1, tied=True)
        source = SourceBits(rules, sets, bits[:count], (range(len(sets)),) * 2)
        self.sources.append(source)
        self.free += bits[count:]
        self._choosing[frame] = source, bits[count:]
        if len(frame.values) == 2:
            self._signals[frame] = self._within(frame, 1)

    def _within(self, frame: Variable, mask: int) -> int:
        source, free = self._choosing[frame]
        signals = []
        for left in source.sets:
            inside = [ON if mask >> value & 1 else OFF for value in members(left)]
            signals.append(self.circuit.select(free[: len(inside) - 1], inside))
        return self.circuit.select(source.bits, signals or [OFF])

    def _signal(self, p: Proposition) -> int:
        if isinstance(p, Is):
            if (signal := self._signals.get(p.variable)) is None:
                return self._within(p.variable, p.holds)
            return signal ^ p.holds - 1
        if not isinstance(p, Join):
            raise Unsuited("it compares numbers")
        return self.circuit.at_least(p.needed, list(map(self._signal, p.parts)))

    def _constraint(self, rule: GroundRule, start: int) -> int:
        count = len(rule.outcomes)
        bits, sets = self.circuit.bits(count - 1), [1 << i for i in range(count)]
        outcomes = list(zip(sets, range(start, start + count), strict=True))
        self.sources.append(SourceBits([outcomes], sets, bits, (range(count),) * 2))
        happening = self.circuit.select(bits, list(map(self._signal, rule.outcomes)))
        return self.circuit.any_of([self._signal(rule.premise) ^ 1, happening])


def _one_way(helps: int, meets: int) -> bool:
    return not (helps and meets) and BOTH not in (helps, meets)


def _is_precise(rule: GroundRule) -> bool:
    """Whether it leaves its one frame a single value."""
    frame = rule.frames[0] if len(rule.frames) == 1 else None
    return bool(frame and all(values_of(p, frame).bit_count() < 2 for p in rule.outcomes))


def costly_to_doubt(rules: Sequence[GroundRule], asked: Sequence[Proposition]) -> set[str]:
    """The precise evidence on events that can both help and harm. Any room for ignorance in one
    takes bits that choose its value, and each of those may double the diagram."""
    gates = mostly_gates(rules)
    defining = {id(rule) for gate in gates.values() for rule in gate.rules}
    events = [rule for rule in rules if len(rule.frames) == 1 and rule.frames[0] not in gates]
    others = {id(rule): rule for rule in rules if id(rule) not in defining}
    for rule in events:
        del others[id(rule)]
    # A proposition over several frames is put to them by rules of its own, both ways.
    joint = [p for p in asked if not isinstance(p, Is)]
    frames = [Is(frame, 1) for p in asked for frame in mentioned(p)]
    helping = _helpful(gates, [*frames, *map(negate, joint), *joint], [])
    meeting = _helpful(gates, [], list(others.values()))
    return {
        rule.name
        for rule in events
        if _is_precise(rule) and not _one_way(helping[rule.frames[0]], meeting[rule.frames[0]])
    }


def _assumed(
    component: Component, gates: dict[Variable, Definition], meeting: dict[Variable, int]
) -> dict[Variable, int]:
    """The queried events whose figures follow from assuming each value in turn, with the value that
    helps to meet the rules. A diagram for each would be as large as that of the rules."""
    asked = [Is(frame, 1) for frame in component.queried if frame in gates]
    helping = _helpful(gates, asked, [])
    precise = {rule.frames[0] for rule in component.rules if _is_precise(rule)}
    found = {
        frame: 0 if frame in precise else meeting[frame]
        for frame in component.queried
        if frame not in gates and len(frame.values) == 2
        if frame in precise or not (helping[frame] or meeting[frame] == BOTH)
    }
    return found if len(found) > limits.FEW_EVENTS else {}


def _helpful(
    gates: dict[Variable, Definition], wanted: Sequence[Proposition], rules: Sequence[GroundRule]
) -> dict[Variable, int]:
    """For each frame, the values that may help to make the propositions true and meet the rules."""
    found: dict[Variable, int] = defaultdict(int)

    def want(p: Proposition, truths: int) -> None:
        for part in conditions(p):
            if isinstance(part, Is):
                found[part.variable] |= part.holds if truths & 1 else 0
                found[part.variable] |= part.variable.everything ^ part.holds if truths & 2 else 0

    for p in (*wanted, *(outcome for rule in rules for outcome in rule.outcomes)):
        want(p, 1)
    for rule in rules:
        want(rule.premise, 2)
    for frame, gate in reversed(gates.items()):
        if found[frame]:
            want(gate.premise, found[frame])
    return found
