"""A block of cases with its ground rules: what `solve`, `vary`, `marginal` and `gradient` take."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Flags
from evshell.engine.budget import Budget
from evshell.engine.cases import Cases, PerCase
from evshell.engine.evaluation import combine
from evshell.engine.extensions import Border, Core, border, core_of
from evshell.engine.grounding import Grounder, answer_name, priors
from evshell.engine.networks import Findings, network_of
from evshell.engine.options import Options
from evshell.engine.planner import Planner
from evshell.engine.premises import invalid_masses
from evshell.engine.rules import GroundRule, ground_rule
from evshell.engine.simplifying.definitions import mostly_gates
from evshell.engine.simplifying.pruning import prune, split
from evshell.engine.targets import queried_sets, target
from evshell.errors import TotalConflict
from evshell.language.model import Mode, RuleBase, Source
from evshell.language.phrasing import answer_words, is_labelled, name_of, proposition_words
from evshell.language.propositions import TRUE, Is, Proposition, any_of, mentioned
from evshell.translation import _, in_english


@dataclass(frozen=True, eq=False)
class Evidence:
    kb: RuleBase
    cases: Cases
    rules: Sequence[GroundRule]  # the sources that are not silenced, and the answers to frames
    faulty: Mapping[Source, PerCase]  # the cases in which a source's masses are not valid

    @cached_property
    def invalid(self) -> Flags:
        invalid = np.zeros(self.cases.count, bool)
        for where in self.faulty.values():
            invalid |= where
        return invalid

    @cached_property
    def structure(self) -> frozenset[str]:
        """The names of the rules that define a fault tree's gates, unless those are few.

        Explanations take them as given: without one, the whole tree would have to be built anew.
        """
        gates = mostly_gates(self.rules).values()
        many = len(gates) > limits.FEW_GATES
        return frozenset(rule.name for gate in gates for rule in gate.rules if many)

    def fault(self, row: int = 0) -> str:
        """What is wrong with the masses in one case: a line for each source."""
        if not self.invalid[row]:
            return ""
        case = ground(self.kb, self.cases.select(slice(row, row + 1)))
        return "\n".join(invalid_masses(source, case.cases) for source in case.faulty)

    def findings(self, mode: Mode, options: Options | None = None) -> Findings | None:
        """The cases, if in this mode the knowledge base is a Bayesian network."""
        findings = self.rules.findings if isinstance(self.rules, _OnNetwork) else None
        if not findings or mode not in findings.network.modes:
            return None
        return findings if not options or options.route in (None, "network") else None

    @property
    def core(self) -> Core | None:
        """The network that the `table` statements make, which further rules may extend."""
        return core_of(self.kb) if isinstance(self.rules, _OnNetwork) else None

    def border(self, wanted: Sequence[Proposition], mode: Mode, planner: Planner) -> Border | None:
        """What stands in for the tables, if further rules or frames extend a network."""
        core = self.core
        if not core or planner.options.route:
            return None
        rules = [*self.beside_tables, *(priors(self.kb) if mode == "bayes" else ())]
        return border(core.network, rules, self.cases.count, wanted, planner.budget)

    @cached_property
    def beside_tables(self) -> Sequence[GroundRule]:
        """The rules, without the rows and roots of a network of `table` statements."""
        core = self.core
        return Grounder(core.rest, self.cases).ground().rules if core else self.rules

    def rules_in(self, mode: Mode) -> Sequence[GroundRule]:
        """The Bayesian mode has the priors as further rules."""
        return [*self.rules, *priors(self.kb)] if mode == "bayes" else self.rules

    def bearing_on(self, propositions: Sequence[Proposition], mode: Mode = "ds") -> set[str]:
        """The names of the rules and answers that can reach these propositions' figures."""
        if mode == "bayes":
            propositions = [Is(frame, 1) for p in propositions for frame in mentioned(p)]
        targets = [target(p) for p in propositions]
        indicators = [rule for each in targets for rule in each.rules]
        queried = queried_sets(targets)
        parts = split(prune([*self.rules_in(mode), *indicators], queried), queried)
        return {rule.name for component in parts if component.queried for rule in component.rules}

    def in_total_conflict(self, mode: Mode = "ds") -> bool:
        """For one case. This is far cheaper than the conflict itself."""
        if findings := self.findings(mode):
            return bool(findings.posterior(mode).log_total[0] == -np.inf)
        if small := self.border((), mode if self.kb.priors else "ds", Planner(Options(), Budget())):
            return bool(small.total_conflict[0]) or _is_total(small.rules)
        # Priors only take worlds away, so what survives them survives without them.
        if self.findings("bayes") and not self.in_total_conflict("bayes"):
            return False
        return _is_total(self.rules_in(mode if self.kb.priors else "ds"))

    def clash(self, mode: Mode = "ds") -> TotalConflict | None:
        """For one case in total conflict, an error that names a minimal set of its causes."""
        if not self.in_total_conflict(mode):
            return None
        kb, answers = self.kb, self.cases.answers(0)
        findings = self.findings(mode)
        rules = findings.rules if findings else self.rules_in(mode)
        certain = {rule.name: rule for rule in rules if rule.certain}
        suspects = (findings.network.rest if findings else kb).sources
        sources = {source.name: source for source in suspects if source.name in certain}
        stated = {name: rule for name, rule in certain.items() if name.startswith("prior:")}
        given = {answer_name(name): name for name in answers}

        def clashes(names: list[str]) -> bool:
            fewer = replace(kb, sources=tuple(sources[name] for name in names if name in sources))
            case = Cases.one({given[name]: answers[given[name]] for name in names if name in given})
            left = Grounder(fewer, case).ground().rules
            if findings:
                return bool(replace(findings, rules=left).log_total(mode) == -np.inf)
            return _is_total(left + [stated[name] for name in names if name in stated])

        def line(name: str) -> str:
            if name in given:
                variable = kb.variables[given[name]]
                return _(
                    "the answer {answer}", answer=answer_words(variable, answers[variable.name])
                )
            if name in stated:
                frame = kb.variables[name.removeprefix("prior:")]
                return _("the prior on {frame}", frame=name_of(frame))
            return f"{sources[name].span}: {_stated(sources[name])}"

        names = _minimal([], [*sources, *stated, *given], clashes)
        if not findings:
            cause = _("Total conflict: these cannot all be right, and none leaves room for doubt.")
        elif kb.priors:
            cause = _("Total conflict: the tables and priors give no chance to this.")
        else:
            cause = _("Total conflict: the tables give no chance to this.")
        lines = "".join(f"\n  {line(name)}" for name in names)
        remedy = _("Take one of them back, or give it a mass below 1.")
        return TotalConflict(f"{cause}{lines}\n{remedy}", tuple(names))


def _stated(source: Source) -> str:
    """As it was written or, if that would show codes, in words."""
    concluded = any_of(claim.conclusion for claim in source.claims)
    if in_english() and not is_labelled(source.premise) and not is_labelled(concluded):
        return " ".join(source.text.split()) or source.name
    if source.premise == TRUE:
        return _("the evidence that {claim}", claim=proposition_words(concluded))
    premise = proposition_words(source.premise)
    return _("if {premise}, then {claim}", premise=premise, claim=proposition_words(concluded))


@dataclass(frozen=True, eq=False)
class _OnNetwork(Sequence[GroundRule]):
    """A network's ground rules. The rows of its tables are ground only if something reads them."""

    kb: RuleBase
    cases: Cases
    findings: Findings | None  # None if further rules extend the network

    @cached_property
    def _all(self) -> list[GroundRule]:
        return Grounder(self.kb, self.cases).ground().rules

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]


def ground(kb: RuleBase, cases: Cases) -> Evidence:
    # A lone row is a consultation: what is silent in it need not be planned for.
    if cases.count == 1:
        cases = Cases.one(cases.answers(0))
    if (network := network_of(kb)) and network.modes:
        grounding = Grounder(network.rest, cases).ground()
        # A doubt that several rules share ties their frames together, outside the tables.
        if all(len(r.frames) == 1 and r.frames[0] in network.frames for r in grounding.rules):
            findings = Findings(network, grounding.rules, cases.count)
            return Evidence(kb, cases, _OnNetwork(kb, cases, findings), grounding.invalid)
    if core := core_of(kb):
        faulty = Grounder(core.rest, cases).ground().invalid
        return Evidence(kb, cases, _OnNetwork(kb, cases, None), faulty)
    grounding = Grounder(kb, cases).ground()
    return Evidence(kb, cases, grounding.rules, grounding.invalid)


def _is_total(rules: Sequence[GroundRule]) -> bool:
    """Only a rule that leaves nothing to ignorance must exclude a world, whatever its masses."""
    binding = [
        ground_rule(rule.name, rule.premise, [any_of(rule.outcomes)], [1.0])
        if len(rule.outcomes) > 1
        else rule
        for rule in rules
        if rule.certain
    ]
    planner = Planner(Options(), Budget())
    return bool(binding) and bool(combine(binding, [], 1, planner).total_conflict[0])


def _minimal(kept: list[str], names: list[str], clashes: Callable[[list[str]], bool]) -> list[str]:
    """Those of `names` that a clash needs beside `kept`, by halves: QuickXplain, Junker (2004)."""
    if kept and clashes(kept):
        return []
    if len(names) <= 1:
        return names
    half = len(names) // 2
    from_second = _minimal(kept + names[:half], names[half:], clashes)
    return _minimal(kept + from_second, names[:half], clashes) + from_second
