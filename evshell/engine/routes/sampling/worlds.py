"""Which worlds survive a choice of outcomes, for many choices at once.

This is bucket elimination with `and` for product and `or` for sum (Dechter 1999). Each entry of a
table is a vector of bits, with one bit for each draw.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evshell.engine.rules import Component
from evshell.engine.truth_tables import grid, truth, worlds
from evshell.language.propositions import TRUE, mentioned
from evshell.language.variables import Variable

Table = Any  # an axis for each frame, then one for the words of bits
Scope = tuple[Variable, ...]


class Worlds:
    """Eliminates a component's frames in a given order, and passes back to the queried ones."""

    def __init__(self, component: Component, order: Sequence[Variable]) -> None:
        self._order, self._queried = order, list(component.queried)
        place = {frame: i for i, frame in enumerate(order)}
        found: list[list[tuple[int, Any, Any]]] = [[] for _ in order]
        together = [{frame} for frame in order]
        for rule, start in component.placed():
            for row, outcome in enumerate(rule.outcomes, start):
                if outcome is not TRUE:
                    frames = {*mentioned(rule.premise), *mentioned(outcome)}
                    first = min(map(place.__getitem__, frames), default=len(order) - 1)
                    found[first].append((row, rule.premise, outcome))
                    together[first] |= frames
        self._scopes: list[Scope] = []
        self._parents: list[int | None] = []
        for frames in together:
            scope = tuple(sorted(frames, key=place.__getitem__))
            self._scopes.append(scope)
            self._parents.append(place[scope[1]] if scope[1:] else None)
            if scope[1:]:
                together[place[scope[1]]].update(scope[1:])
        self._constraints = [
            [(row, truth(premise, axes) & ~truth(outcome, axes)) for row, premise, outcome in own]
            for own, axes in zip(found, map(grid, self._scopes), strict=True)
        ]
        sizes = list(map(worlds, self._scopes))
        self.cells = sum(sizes)
        self.work = sum(size * (2 + len(own)) for size, own in zip(sizes, found, strict=True))
        self.calls = sum(8 + 10 * len(own) for own in found)
        self.reading_work = 2 * self.cells
        self._needed: set[int] = set()
        for frame in self._queried:
            step: int | None = place[frame]
            while step is not None and step not in self._needed:
                self._needed.add(step)
                step = self._parents[step]

    def surviving(self, happened: Mapping[int, Any], true: Any) -> Table:
        """Where some world survives. `happened[row]` is true where that outcome happens."""
        return self._eliminate(happened, true, set())[0]

    def _eliminate(
        self, happened: Mapping[int, Any], true: Any, kept: set[int]
    ) -> tuple[Table, dict[int, Table]]:
        tables: dict[int, Table] = {}
        surviving = true
        for step, scope in enumerate(self._scopes):
            table = tables.pop(step) if step in tables else self._filled(scope, true)
            for row, broken in self._constraints[step]:
                table[np.broadcast_to(broken, table.shape[:-1])] &= ~happened[row]
            if step in kept:
                tables[step] = table
            message = np.bitwise_or.reduce(table)
            if (parent := self._parents[step]) is None:
                surviving = surviving & message
                continue
            if parent not in tables:
                tables[parent] = self._filled(self._scopes[parent], true)
            tables[parent] &= _spread(message, scope[1:], self._scopes[parent])
        return surviving, tables

    def __call__(self, happened: Mapping[int, Any], true: Any) -> tuple[Table, list[Table]]:
        """Where some world survives; and for each queried frame, where each of its values does."""
        surviving, tables = self._eliminate(happened, true, self._needed)
        for step in sorted(self._needed, reverse=True):
            scope, parent = self._scopes[step], self._parents[step]
            if parent is not None:
                tables[step] &= _project(tables[parent], self._scopes[parent], scope[1:])
            elif self._parents.count(None) > 1:
                tables[step] &= surviving
        steps = map(self._order.index, self._queried)
        return surviving, [_project(tables[s], self._scopes[s], self._scopes[s][:1]) for s in steps]

    @staticmethod
    def _filled(scope: Scope, entry: Any) -> Table:
        return np.tile(entry, (*(len(frame.values) for frame in scope), 1))


def _spread(table: Table, scope: Scope, onto: Scope) -> Table:
    return table.reshape(*(len(frame.values) if frame in scope else 1 for frame in onto), -1)


def _project(table: Table, scope: Scope, onto: Scope) -> Table:
    for axis in reversed(range(len(scope))):
        if scope[axis] not in onto:
            table = np.bitwise_or.reduce(table, axis)
    return table


def meeting(possible: Table, masks: Sequence[int], false: Any) -> Table:
    """For each set, where one of its values is possible. Any run of values is joined only once."""
    known: dict[tuple[int, int, int], Any] = {}

    def join(start: int, stop: int, mask: int) -> Any:
        if not mask or stop - start == 1:
            return possible[start] if mask else false
        if (start, stop, mask) not in known:
            half = (stop - start) // 2
            low = join(start, start + half, mask & (1 << half) - 1)
            known[start, stop, mask] = low | join(start + half, stop, mask >> half)
        return known[start, stop, mask]

    return np.array([join(0, len(possible), mask) for mask in masks], false.dtype)


def events(component: Component, surviving: Table, possible: list[Table]) -> list[Table]:
    """The draws that count towards each row of a plan."""
    rows, false = [surviving], surviving & ~surviving
    for (frame, masks), values in zip(component.queried.items(), possible, strict=True):
        for outside in meeting(values, [frame.everything ^ mask for mask in masks], false):
            rows.append(surviving & ~outside)
        rows.extend(meeting(values, masks, false))
    return rows
