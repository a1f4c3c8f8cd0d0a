"""Draws that survive, where nearly all plain ones are in conflict.

The rules come in a few at a time, and after each stage copies of the survivors take the others'
places. The shares that survive multiply to the surviving mass. Each island has its own order of
rules, so one that leads astray shows as a spread between islands.

Copies are alike, so they are then moved: some rules are drawn again, and the new outcomes are
kept wherever they survive too. That is a Metropolis step, and it goes on until the islands agree.
Gilks and Berzuini (2001), Following a moving target; Gelman and Rubin (1992), Inference from
iterative simulation using multiple sequences.
"""

import numpy as np

from evshell.engine import limits
from evshell.engine.options import Options
from evshell.engine.routes.route import Unsuited
from evshell.engine.routes.sampling.chaining import Bits, ForwardChaining
from evshell.engine.routes.sampling.draws import ISLANDS, LEAST_MASS, Batch, Draws, counted
from evshell.engine.routes.sampling.worlds import Worlds


class Population:
    def __init__(
        self, draws: Draws, worlds: Worlds | ForwardChaining, most_work: float, options: Options
    ) -> None:
        self._draws, self._worlds = draws, worlds
        self._most_work, self._options = most_work, options
        self._rules = int(draws.rule_of[-1]) + 1
        self._happened = np.zeros((len(draws.rows), len(draws.true)), np.uint64)
        self._by_island = self._happened.reshape(len(draws.rows), ISLANDS, -1)
        self._alive = draws.true.copy()
        self._surviving = np.ones(ISLANDS)
        self._bring_in_rules()

    def batch(self) -> Batch:
        places = 64 * self._draws.words / counted(self._alive)
        return Batch(self._happened, self._alive, self._surviving * places)

    def _survivors(self) -> tuple[Bits, float]:
        """Those of the living draws that still leave a world, and their share."""
        draws, worlds = self._draws, self._worlds
        left = self._alive & worlds.surviving(draws.by_row(self._happened), draws.true)
        draws.spend(worlds.work, worlds.calls)
        if draws.spent > limits.REPORTED_WORK:
            self._options.report("sampling", min(draws.spent / self._most_work, 1))
        return left, counted(left).sum() / counted(self._alive).sum()

    def _bring_in_rules(self) -> None:
        draws = self._draws
        fresh = draws.drawn(draws.weights[:, None]).reshape(self._by_island.shape)
        turns = draws.random.random((self._rules, ISLANDS))[draws.rule_of]
        turns[draws.weights[draws.rows] >= 1] = 0
        done, step = 0.0, limits.FIRST_STAGE
        while done < 1:
            due = (done <= turns) & (turns < done + step)
            self._by_island[due] = fresh[due]
            left, share = self._survivors()
            dying = share < limits.LEAST_STAGE_SHARE or not counted(left).all()
            shorter = dying and step * self._rules * ISLANDS > 1
            if draws.spent > self._most_work / 2 or not (shorter or counted(left).all()):
                raise Unsuited("the conflict is too high")
            if shorter:
                self._by_island[due], step = 0, step / 2
                continue
            kept = counted(left) / counted(self._alive)
            self._surviving = np.maximum(self._surviving * kept, LEAST_MASS)
            done, self._alive = done + step, left
            step *= next(factor for least, factor in limits.STAGE_GROWTH if share > least)
            self._refill(limits.FULL_ISLAND if done < 1 else limits.FULL_AT_LAST)

    def _refill(self, share: float) -> None:
        """Each free place takes a copy of the draw some way off in its island, if that is alive."""
        draws, alive = self._draws, self._alive.reshape(ISLANDS, -1)
        while len(needy := np.flatnonzero(counted(self._alive) < share * 64 * draws.words)):
            words, places = draws.random.integers([draws.words, 64]).tolist()
            taken = _rotated(alive[needy], words, places) & ~alive[needy]
            alive[needy] |= taken
            own = self._by_island[:, needy]
            self._by_island[:, needy] = own ^ (own ^ _rotated(own, words, places)) & taken
            draws.spend(12 * len(own) * len(needy) / ISLANDS)

    def move(self) -> None:
        """Until a whole round of the rules after the islands agree, or the work runs out."""
        draws, size, agreed = self._draws, max(1.0, self._rules * limits.FIRST_MOVE), False
        while draws.spent < self._most_work:
            waiting = draws.random.permutation(self._rules).tolist()
            while waiting and draws.spent < self._most_work:
                chosen, waiting = sorted(waiting[: int(size)]), waiting[int(size) :]
                size *= 1.1 if self._redraw(chosen) > limits.BEST_ACCEPTANCE else 0.9
                size = min(max(size, 1), self._rules)
            if agreed:
                return
            agreed = self._agree()

    def _redraw(self, rules: list[int]) -> float:
        draws = self._draws
        rows = np.flatnonzero(np.isin(draws.rule_of, rules))
        before, after = self._happened[rows], draws.drawn(draws.weights[:, None], rules)
        self._happened[rows] = after
        kept, share = self._survivors()
        self._happened[rows] = before ^ (before ^ after) & kept
        return share

    def _agree(self) -> bool:
        """Whether each outcome's share varies between islands little more than by chance."""
        sizes = counted(self._alive)
        shares = counted(self._happened & self._alive) / sizes
        mean = shares.mean(1)
        by_chance = np.maximum(mean * (1 - mean), 0.05) / sizes.mean()
        return bool((shares.var(1) < limits.AGREEMENT * by_chance).all())


def _rotated(bits: Bits, words: int, places: int) -> Bits:
    rolled = np.roll(bits, words, -1)
    return rolled << places | rolled >> 64 - places
