"""Dropping the rules that cannot matter, and splitting the rest into independent components."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from evshell.engine.rules import Component, GroundRule, Queried, values_of
from evshell.engine.truth_tables import can_list, grid, truth
from evshell.language.propositions import FALSE, TRUE, Is, Proposition, conjuncts, mentioned, negate
from evshell.language.variables import Variable


def prune(rules: Sequence[GroundRule], queried: Collection[Variable]) -> list[GroundRule]:
    """Drop the rules of each unqueried frame that can always take a value to suit them all."""
    alive = {i: rule for i, rule in enumerate(rules) if _is_informative(rule)}
    touching: dict[Variable, dict[int, GroundRule]] = defaultdict(dict)
    for i, rule in alive.items():
        for frame in rule.frames:
            touching[frame][i] = rule
    waiting = dict.fromkeys(touching)
    while waiting:
        frame, _ = waiting.popitem()
        own = touching[frame]
        if frame in queried or not own:
            continue
        if _has_safe_value(frame, own.values()) or _is_barren(frame, own.values()):
            for i in list(own):
                for other in alive.pop(i).frames:
                    del touching[other][i]
                    waiting[other] = None
    return list(alive.values())


def _is_informative(rule: GroundRule) -> bool:
    return rule.premise is not FALSE and any(outcome is not TRUE for outcome in rule.outcomes)


def _has_safe_value(frame: Variable, rules: Iterable[GroundRule]) -> bool:
    """Whether one value fails the premise or meets every outcome, of each rule."""
    safe = frame.everything
    for rule in rules:
        suits = safe
        for outcome in rule.outcomes:
            if outcome is not TRUE:
                suits &= values_of(outcome, frame) if _is_on(outcome, frame) else 0
        for p in conjuncts(rule.premise):
            if isinstance(p, Is) and p.variable is frame:
                suits |= safe & ~p.holds
        if not (safe := suits):
            return False
    return True


def _is_on(p: Proposition, frame: Variable) -> bool:
    return isinstance(p, Is) and p.variable is frame


def _is_barren(frame: Variable, rules: Collection[GroundRule]) -> bool:
    """Whether it is only ever concluded, by rules that never fire together: a table's child.

    Shachter (1986) calls such a node barren.
    """
    if not all(p is TRUE or _is_on(p, frame) for rule in rules for p in rule.outcomes):
        return False
    parents = list({v: None for rule in rules for v in mentioned(rule.premise)})
    if frame in parents:
        return False
    premises = [rule.premise for rule in rules]
    if len(premises) == 1 or premises == [premises[0], negate(premises[0])]:
        return True
    if not can_list(parents):
        return False
    axes, fired = grid(parents), np.False_
    for rule in rules:
        fires = truth(rule.premise, axes)
        if (fired & fires).any():
            return False
        fired = fired | fires
    return True


def split(rules: Sequence[GroundRule], queried: Queried) -> list[Component]:
    """The independent components. Not by networkx, whose import outlasts most whole inferences."""
    leader: dict[Variable, Variable] = {}

    def find(frame: Variable) -> Variable:
        while (above := leader.setdefault(frame, frame)) is not frame:
            leader[frame] = leader[above]
            frame = above
        return frame

    for rule in rules:
        for frame in rule.frames[1:]:
            leader[find(frame)] = find(rule.frames[0])
    wanted: dict[Variable | None, dict[Variable, tuple[int, ...]]] = defaultdict(dict)
    for frame, masks in queried.items():
        wanted[find(frame)][frame] = masks
    grouped: dict[Variable | None, list[GroundRule]] = {root: [] for root in wanted}
    for rule in rules:
        root = find(rule.frames[0]) if rule.frames else None
        grouped.setdefault(root, []).append(rule)
    return [Component(tuple(group), wanted[root]) for root, group in grouped.items()]


def independent_groups(rules: Sequence[GroundRule], frame: Variable) -> Iterator[list[GroundRule]]:
    """The sets of rules that speak of the frame and share nothing else, in the file's order."""
    kept = {each.name: each for each in prune(rules, {frame})}
    others = (
        replace(each, frames=tuple(v for v in each.frames if v is not frame))
        for each in kept.values()
        if each.frames != (frame,)
    )
    parts = [[kept[each.name] for each in part.rules] for part in split(list(others), {})]
    group_of = {each.name: group for group in parts for each in group}
    done: set[int] = set()
    for each in kept.values():
        if each.frames == (frame,):
            yield [each]
        elif frame in each.frames and id(group := group_of[each.name]) not in done:
            done.add(id(group))
            yield group
