"""The contour function: Pl of a single value is the product of each rule's own.

    Pl({x}) ∝ Π Plᵢ({x})

Shafer (1976), A Mathematical Theory of Evidence.
"""

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, scatter
from evshell.engine.arithmetic.products import Products
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component, values_of
from evshell.engine.truth_tables import membership


class SinglePlausibilities:
    """Weights to unnormalised Pl, as values by cases, by way of a table of rules by values."""

    def __init__(self, component: Component) -> None:
        frame = component.frames[0]
        size = len(frame.values)
        self.cells = 1 + len(component.rules) * size
        if self.cells > limits.LARGEST_PLAN:
            raise Unsuited("there are too many sources on too many values")
        claims = [values_of(p, frame) for rule in component.rules for p in rule.outcomes]
        # A prior has a claim for each value, so those are kept out of the table of members.
        is_single = np.array([claim.bit_count() == 1 for claim in claims], bool)
        singles, others = np.flatnonzero(is_single), np.flatnonzero(~is_single)
        if len(others) * size > 2 * limits.LARGEST_PLAN:
            raise Unsuited("there are too many claims on too many values")
        holder, member = np.nonzero(membership([claims[i] for i in others], size))
        named = np.array([claims[i].bit_length() - 1 for i in singles], np.intp)
        outcome, value = np.append(others[holder], singles), np.append(member, named)
        owner = np.repeat(np.arange(len(component.rules)), np.diff(component.starts))
        self._rows = np.append(0, outcome + 1)
        self._into = np.append(0, 1 + owner[outcome] * size + value)
        index = np.arange(1, self.cells).reshape(-1, size)
        self._product = Products(index if len(index) else np.zeros((1, size), np.intp), False)

    def __call__(self, weights: Array) -> Array:
        return self._product(scatter(weights[self._rows], self._into, self.cells))
