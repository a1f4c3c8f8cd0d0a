"""The Dempster-Shafer and Bayesian figures of propositions, for a block of grounded cases."""

from collections.abc import Sequence

import numpy as np

from evshell.engine.pieces import Piece, even_odds, prior
from evshell.engine.solver import Solution, Solver
from evshell.engine.targets import Target, target
from evshell.language.model import RuleBase
from evshell.language.propositions import Proposition, mentioned
from evshell.language.variables import Variable, members


def intervals(
    solver: Solver, pieces: Sequence[Piece], propositions: Sequence[Proposition], cases: int
) -> Solution:
    targets = [target(p) for p in propositions]
    # A proposition over several frames ties them together, so each is solved on its own.
    plain = [i for i, t in enumerate(targets) if not t.pieces]
    groups = [[i] for i, t in enumerate(targets) if t.pieces]
    if plain or not groups:
        groups.insert(0, plain)
    solutions = [solver.solve(pieces, [targets[i] for i in group], cases) for group in groups]
    found = _gathered(groups, solutions)
    # Rounding must not take a figure outside 0 <= Bel <= Pl <= 1.
    np.clip(found.plausibility, 0.0, 1.0, out=found.plausibility)
    np.clip(found.belief, 0.0, 1.0, out=found.belief)
    np.minimum(found.belief, found.plausibility, out=found.belief)
    return found


def unweighted(kb: RuleBase) -> list[Variable]:
    """The frames that get even odds: those with no prior, and that no conclusion mentions."""
    concluded = {v for s in kb.sources for claim in s.claims for v in mentioned(claim.conclusion)}
    frames = (v for v in kb.variables.values() if v.kind == "frame")
    return [v for v in frames if v.name not in kb.priors and v not in concluded]


def priors(kb: RuleBase) -> list[Piece]:
    stated = [prior(f"prior:{name}", kb.variables[name], p) for name, p in kb.priors.items()]
    return stated + [even_odds(frame) for frame in unweighted(kb)]


def probabilities(
    solver: Solver, pieces: Sequence[Piece], propositions: Sequence[Proposition], cases: int
) -> Solution:
    """Each probability, as both Bel and Pl. The pieces include the priors."""
    targets = [target(p) for p in propositions]
    joint = [len(mentioned(p)) != 1 for p in propositions]
    plain = [i for i, several in enumerate(joint) if not several]
    groups, solutions = [], []
    if plain or not targets:
        groups.append(plain)
        solutions.append(_by_plausibility(solver, pieces, [targets[i] for i in plain], cases))
    for i, each in enumerate(targets):
        if joint[i]:
            # Even odds on its frames weigh each of their combinations by its plausibility.
            evened = [*pieces, *map(even_odds, mentioned(propositions[i]))]
            groups.append([i])
            solutions.append(solver.solve(evened, [each], cases))
    found = _gathered(groups, solutions)
    found.belief = found.plausibility = np.clip(found.plausibility, 0.0, 1.0)
    return found


def _by_plausibility(
    solver: Solver, pieces: Sequence[Piece], targets: Sequence[Target], cases: int
) -> Solution:
    frames = dict.fromkeys(t.frame for t in targets)
    singles = [Target(v, 1 << i, 1 << i) for v in frames for i in range(len(v.values))]
    found = solver.solve(pieces, singles, cases, shares=True)
    shares, start, spread = {}, 0, np.ones(1)
    for frame in frames:
        own = found.plausibility[start : (start := start + len(frame.values))]
        total = own.sum(0)
        shares[frame] = own / total
        if np.any(found.error):
            # The total is uncertain too, unless every draw left a single value.
            spread = np.maximum(spread, np.where(total > 1 + 1e-9, 1 + len(own) / total, 1.0))
    figures = np.empty((len(targets), cases))
    for i, each in enumerate(targets):
        figures[i] = shares[each.frame][list(members(each.plausible))].sum(0)
    figures[:, found.impossible] = np.nan
    error = found.error * spread if np.any(found.error) else 0.0
    return Solution(figures, figures, found.surviving, found.impossible, error)


def _gathered(groups: list[list[int]], solutions: list[Solution]) -> Solution:
    if len(solutions) == 1:
        return solutions[0]
    order = np.argsort([i for group in groups for i in group])
    error = solutions[0].error
    for each in solutions[1:]:
        error = np.maximum(error, each.error)
    return Solution(
        np.concatenate([each.belief for each in solutions])[order],
        np.concatenate([each.plausibility for each in solutions])[order],
        solutions[0].surviving,
        solutions[0].impossible,
        error,
    )
