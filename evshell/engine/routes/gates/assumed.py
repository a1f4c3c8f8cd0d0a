"""Many events' figures under evidence on gates, as when the cause of a failure is sought.

With s(v) the chance that the rules can be met if an event has the value v, w its other value, and
m its own masses:

    Pl(v) = (m(v) + m(either)) s(v)
    Bel(v) = m(v) s(v) + m(either) (s(v) - s(w))      the last term only if v helps to meet them

So one diagram serves all the events, with a column of weights for each value of each.
"""

from collections.abc import Callable

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, concatenate, scatter
from evshell.engine.routes.gates.translation import BOTH, Translation
from evshell.engine.routes.gates.weights import Weights


class Assumed:
    def __init__(self, translated: Translation, weights: Weights) -> None:
        self.count = 2 * len(translated.assumed)
        branches: list[int] = []
        terms = []  # each is a figure's row, a mass's, and a chance's
        for frame, helpful in translated.assumed.items():
            source = translated.events[frame]
            masses = weights.rows[source]
            for value in 1, 2:
                column = len(branches)
                branches.append(weights.starts[source] + value - 1)
                bel, pl = 2 * column, 2 * column + 1
                if value in masses:
                    terms += [(bel, masses[value], column), (pl, masses[value], column)]
                if BOTH in masses:
                    terms.append((pl, masses[BOTH], column))
                if BOTH in masses and value == helpful:
                    terms.append((bel, masses[BOTH], self.count + column))
        self._branches = np.array(branches, np.intp)
        self._figures, self._masses, self._chances = np.array(terms, np.intp).reshape(-1, 3).T
        self.subtracts = bool((self._chances >= self.count).any())

    def __call__(
        self, masses: Array, branches: Array, meeting: Callable[[Array], Array], width: int
    ) -> Array:
        """Bel and Pl of each value of each event. `meeting` holds `width` numbers for each case."""
        size, cases = branches.shape
        step, others = max(1, limits.LARGEST_BLOCK // (width * cases)), np.arange(self.count) ^ 1
        found = []
        for start in range(0, self.count, step):
            columns = np.arange(start, min(start + step, self.count))
            # Rows 0 and 1 of the branches are ones and zeros.
            rows = np.repeat(np.arange(size)[:, None], len(columns), axis=1)
            rows[self._branches[columns], columns - start] = 0
            rows[self._branches[others[columns]], columns - start] = 1
            found.append(meeting(branches[rows].reshape((size, -1))).reshape((-1, cases)))
        chances = concatenate(found)
        chances = concatenate([chances, chances - chances[others]])
        return scatter(masses[self._masses] * chances[self._chances], self._figures, 2 * self.count)
