"""Which question to ask next in a Bayesian network: the one that tells most about the queries.

    I(question; goal) = H(question) - Σ P(goal = g) H(question | goal = g)

One pass for each value of a goal gives that for every question at once. A question that is itself
queried tells its whole entropy. Pearl (1988), Probabilistic Reasoning in Intelligent Systems, 6.4.
"""

from math import prod

import numpy as np

from evshell.consult.questions.open_questions import OpenQuestions, verdicts_of
from evshell.engine import Findings, Floats

MOST_TRYING = 5e7  # multiplications, past which further goals are left out
MOST_PROVING = 1e7  # for trying every way to answer, past which asking is quicker
NOISE = 1e-12  # bits


def network_case(remaining: OpenQuestions) -> Findings | None:
    """The case, if it is on a network whose questions and goals are all plain frames."""
    inference, variables = remaining.inference, remaining.kb.variables
    case = inference.evidence.findings(remaining.mode, inference.options)
    frames = (*(variables[name] for name in remaining.open), *(g.frame for g in remaining.goals))
    plain = case and case.network.frames.issuperset(frames)
    return case if plain and len(remaining.open) == len(remaining.ready) else None


def information(remaining: OpenQuestions, case: Findings) -> dict[str, float]:
    """In bits, by question, summed over the goals."""
    remaining.inference.check()
    network, mode = case.network, remaining.mode
    now = case.posterior(mode)
    asked = [remaining.kb.variables[name] for name in remaining.ready]
    goals = dict.fromkeys(goal.frame for goal in remaining.goals)
    entropy = {frame: _entropy(now.of(frame)).item() for frame in asked}
    worth = {frame: entropy[frame] if frame in goals else 0.0 for frame in asked}
    others = [frame for frame in asked if frame not in goals]
    work = 0
    for goal in goals if others else ():
        chances = now.of(goal)[:, 0]
        possible = np.flatnonzero(chances)
        if work > MOST_TRYING or len(possible) < 2:
            continue
        work += len(possible) * network.work
        supposed = goal, np.eye(len(chances))[possible]
        given = network.posterior([*case.likelihoods, supposed], mode, others)
        for frame in others:
            worth[frame] += entropy[frame] - float(_entropy(given.of(frame)) @ chances[possible])
    return {frame.name: float(bits) for frame, bits in worth.items() if bits > NOISE}


def _entropy(chances: Floats) -> Floats:
    """Of values by cases."""
    bits: Floats = -(chances * np.log2(np.where(chances > 0, chances, 1))).sum(axis=0)
    return bits


def few_ways(remaining: OpenQuestions, case: Findings) -> bool:
    """Whether every way to answer the open questions can be tried."""
    ways = prod(len(remaining.kb.variables[name].values) + 1 for name in remaining.open)
    return ways <= MOST_PROVING / case.network.work


def uncertain_questions(remaining: OpenQuestions, case: Findings) -> frozenset[str]:
    """Those whose answers are not foregone, unless every verdict is already certain."""
    variables = remaining.kb.variables
    verdicts = verdicts_of(remaining.inference, remaining.mode, remaining.goals)
    if all(verdict and verdict.strength == "certain" for verdict in verdicts):
        return frozenset()
    now = case.posterior(remaining.mode)
    return frozenset(name for name in remaining.open if now.of(variables[name]).max() < 1)
