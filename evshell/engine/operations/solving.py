"""The figures of propositions in each of the three modes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.budget import Budget, OutOfReach
from evshell.engine.evaluation import combine
from evshell.engine.evidence import Evidence
from evshell.engine.figures import Figures
from evshell.engine.options import Options
from evshell.engine.planner import Planner, Plans
from evshell.engine.rules import GroundRule, even_odds
from evshell.engine.targets import Target, target
from evshell.language.model import TOLERANCE, Mode
from evshell.language.propositions import Proposition, mentioned
from evshell.language.variables import members


def solve(
    evidence: Evidence,
    propositions: Sequence[Proposition],
    modes: Sequence[Mode] = ("ds",),
    options: Options = Options(),  # noqa: B008
    budget: Budget | None = None,
    plans: Plans | None = None,
) -> Figures:
    """Each proposition's figures in each case. The conflict comes with the mode `ds`."""
    plans = plans or evidence.kb.kept.setdefault("plans", Plans())
    planner = Planner(options, budget or Budget(), plans)
    if "ds" in modes:
        found = _intervals(evidence, propositions, planner)
    else:
        found = Figures.blank(evidence.cases.count)
    found.modes = tuple(modes)
    if "bayes" in modes:
        try:
            found.probability = _probabilities(evidence, propositions, planner, found)
        except OutOfReach as refusal:
            refusal.mode = "bayes"
            raise
    if "cf" in modes:
        from evshell.engine.mycin.certainty import certainties

        found.certainty, found.reasons = certainties(
            evidence.kb, evidence.cases, propositions, options.threshold
        )
    if evidence.faulty:
        found.withhold(evidence.invalid)
    return found


def _on_network(
    evidence: Evidence, propositions: Sequence[Proposition], mode: Mode, planner: Planner
) -> Figures | None:
    findings = evidence.findings(mode, planner.options)
    if not findings or not all(map(findings.can_answer, propositions)):
        return None
    planner.budget.spend(findings.network.work * findings.count)
    return findings.figures(propositions, mode)


def _intervals(
    evidence: Evidence, propositions: Sequence[Proposition], planner: Planner
) -> Figures:
    if ready := _on_network(evidence, propositions, "ds", planner):
        return ready
    cases = evidence.cases.count
    if border := evidence.border(propositions, "ds", planner):
        return border.complete(_planned_intervals(border.rules, border.asked, cases, planner))
    return _planned_intervals(evidence.rules, propositions, cases, planner)


def _planned_intervals(
    rules: Sequence[GroundRule], propositions: Sequence[Proposition], cases: int, planner: Planner
) -> Figures:
    targets = [target(p) for p in propositions]
    # A proposition over several frames ties them together, so each is solved on its own.
    plain = [i for i, each in enumerate(targets) if not each.rules]
    groups = [[i] for i, each in enumerate(targets) if each.rules]
    if plain or not groups:
        groups.insert(0, plain)
    found = [combine(rules, [targets[i] for i in group], cases, planner) for group in groups]
    whole = found[0]
    if len(found) > 1:
        order = np.argsort(np.concatenate(groups))
        whole.belief = np.concatenate([own.belief for own in found])[order]
        whole.plausibility = np.concatenate([own.plausibility for own in found])[order]
        for own in found[1:]:
            _record(whole, "ds", own)
    return whole


def _probabilities(
    evidence: Evidence, propositions: Sequence[Proposition], planner: Planner, into: Figures
) -> Floats:
    cases = evidence.cases.count
    ready = _on_network(evidence, propositions, "bayes", planner)
    if not ready and (border := evidence.border(propositions, "bayes", planner)):
        own = Figures.blank(cases)
        own.belief = own.plausibility = _shares(border.rules, border.asked, cases, planner, own)
        own.errors = {"ds": own.errors["bayes"]} if own.errors else {}
        ready = border.complete(own)
    if not ready:
        return _shares(evidence.rules_in("bayes"), propositions, cases, planner, into)
    _record(into, "bayes", ready)
    return ready.plausibility


def _shares(
    rules: Sequence[GroundRule],
    propositions: Sequence[Proposition],
    cases: int,
    planner: Planner,
    into: Figures,
) -> Floats:
    """The plausibility transform, with the priors as rules: P(x) = Pl(x) / Σ Pl(y).

    Cobb and Shenoy (2006), On the plausibility transformation method.
    """
    probabilities = np.empty((len(propositions), cases))
    plain = {}
    for i, p in enumerate(propositions):
        frames = mentioned(p)
        if len(frames) == 1:
            plain[i] = target(p)
            continue
        # Even odds on its frames weigh each of their combinations by its plausibility.
        found = combine([*rules, *map(even_odds, frames)], [target(p)], cases, planner)
        probabilities[i] = found.plausibility[0]
        _record(into, "bayes", found)
    if not plain:
        return probabilities

    queried = dict.fromkeys(each.frame for each in plain.values())
    singles = [Target(v, 1 << i, 1 << i) for v in queried for i in range(len(v.values))]
    found = combine(rules, singles, cases, replace(planner, relative=True))
    shares, start, spread = {}, 0, np.ones(1)
    for frame in queried:
        own = found.plausibility[start : start + len(frame.values)]
        start += len(own)
        total = own.sum(0)
        shares[frame] = own / total
        if found.errors:
            # The total is uncertain too, unless every draw left a single value.
            spread = np.maximum(spread, np.where(total > 1 + TOLERANCE, 1 + len(own) / total, 1.0))
    for i, each in plain.items():
        probabilities[i] = shares[each.frame][list(members(each.plausible))].sum(0)
    probabilities[:, found.total_conflict] = np.nan
    _record(into, "bayes", found, spread)
    return np.minimum(probabilities, 1.0, out=probabilities)


def _record(into: Figures, mode: Mode, found: Figures, spread: Floats | float = 1.0) -> None:
    """Add the plans and the error bound of one more combination."""
    into.choices += found.choices
    if found.errors:
        into.errors[mode] = np.maximum(into.error_of(mode), found.errors["ds"] * spread)
