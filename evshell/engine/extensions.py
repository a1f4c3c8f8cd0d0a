"""A Bayesian network that further rules extend: they tie its frames together, or to others.

Those rules meet the network only in a few of its frames, the border B. So the tables act on them
as one prior on the border, and they act on the network's other frames through the border alone:

    P(x | everything) = Σ {P(x | b, findings) · P(b | everything) : b a world of B}

The junction tree gives the first factor, and the planner the second, from a handful of rules.
Pearl (1988), Probabilistic Reasoning in Intelligent Systems, section 4.4.2.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.budget import Budget
from evshell.engine.evaluation import clear_rounding
from evshell.engine.figures import Figures
from evshell.engine.networks import CompiledNetwork, Findings, Posterior, network_of
from evshell.engine.routes.network.plan import totals
from evshell.engine.rules import GroundRule, ground_rule
from evshell.engine.truth_tables import worlds
from evshell.language.model import RuleBase, Source, WithTables, numbers_needed
from evshell.language.propositions import TRUE, Is, Proposition, mentioned
from evshell.language.tables import row_rule
from evshell.language.variables import Variable


class Core(NamedTuple):
    network: CompiledNetwork
    rest: RuleBase  # the knowledge base without the network's rows and roots


def core_of(kb: RuleBase) -> Core | None:
    """The network that the `table` statements make, if evidence gives each root its chances."""
    if "core" not in kb.kept:
        kb.kept["core"] = _core(kb) if kb.tables else None
    core: Core | None = kb.kept["core"]
    return core


def _core(kb: RuleBase) -> Core | None:
    frames = {v.name: v for table in kb.tables for v in (*table.parents, table.frame)}

    def could_be_a_root(source: Source) -> bool:
        named = {v.name for claim in source.claims for v in mentioned(claim.conclusion)}
        fixed = source.premise is TRUE and not numbers_needed(source)
        return fixed and len(named) == 1 and named <= frames.keys()

    own = tuple(filter(could_be_a_root, kb.stated))
    sources = WithTables(own, kb.tables, row_rule)
    network = network_of(replace(kb, variables=frames, sources=sources, priors={}))
    if not network or "ds" not in network.modes:
        return None
    in_tables = set(own) - set(network.rest.sources)
    return Core(network, replace(kb, sources=tuple(s for s in kb.stated if s not in in_tables)))


class Border:
    """Stands in for a network. The figures of `asked` under `rules` give those that are wanted."""

    def __init__(
        self,
        findings: Findings,
        frames: Sequence[Variable],
        others: Sequence[GroundRule],
        wanted: Sequence[Proposition],
    ) -> None:
        self._findings, self._count = findings, len(wanted)
        places = np.indices([len(frame.values) for frame in frames]).reshape(-1, worlds(frames))
        self._values = dict(zip(frames, places, strict=True))  # in each world
        self._worlds = worlds(frames)
        inner = findings.network.frames.difference(frames)
        self._inner = {
            row: p for row, p in enumerate(wanted) if isinstance(p, Is) and p.variable in inner
        }
        self._outer = [row for row in range(len(wanted)) if row not in self._inner]

        logs = np.concatenate([self._by_world(own, part.log_total) for own, part in self._runs(())])
        self._log_total = np.logaddexp.reduce(logs)
        self.total_conflict = self._log_total == -np.inf
        logs[:, self.total_conflict] = 0  # any prior will do, since these cases get no figures
        logs -= logs.max(axis=0)
        self.underflows = bool((np.isfinite(logs) & (logs < np.log(limits.LEAST_TOTAL))).any())
        self._chances = np.exp(logs) / np.exp(logs).sum(axis=0)

        world = frames[0] if len(frames) == 1 else _hidden_frame(max(self._worlds, 2))
        each_world = [Is(world, 1 << place) for place in range(self._worlds)]
        self.rules = [*others, *self._as_rules(world, each_world)]
        self.asked = [wanted[row] for row in self._outer]
        self.asked += each_world if self._inner else []

    def _as_rules(self, world: Variable, each_world: list[Is]) -> Iterator[GroundRule]:
        possible = np.flatnonzero(self._chances.any(axis=1))
        chances = self._chances[possible]
        weights = chances[:, 0].tolist() if self._findings.count == 1 else chances
        yield ground_rule("the tables", TRUE, [each_world[i] for i in possible], weights)
        for frame, places in self._values.items():
            for value in range(len(frame.values) * (frame is not world)):
                where = Is(world, sum(1 << i for i in np.flatnonzero(places == value).tolist()))
                yield ground_rule("the tables", where, [Is(frame, 1 << value)], [1.0])

    def _runs(self, read: Collection[Variable]) -> Iterator[tuple[range, Posterior]]:
        """The network in some worlds of the border at a time. The cases change fastest."""
        count = self._findings.count
        step = max(1, limits.FEWEST_CASES // count)
        for start in range(0, self._worlds, step):
            own = range(start, min(start + step, self._worlds))
            weighed = [
                (frame, np.tile(each, (len(own), 1)) if len(each) > 1 else each)
                for frame, each in self._findings.likelihoods
            ]
            for frame, places in self._values.items():
                supposed = places[own].repeat(count)[:, None]
                weighed.append((frame, 1.0 * (supposed == np.arange(len(frame.values)))))
            yield own, self._findings.network.posterior(weighed, "ds", read)

    def _by_world(self, own: range, figures: Floats) -> Floats:
        """With an axis for worlds before that for cases."""
        shaped = figures.reshape(*figures.shape[:-1], len(own), -1)
        return np.broadcast_to(shaped, (*shaped.shape[:-1], self._findings.count))

    def complete(self, found: Figures) -> Figures:
        """From Bel and Pl of `asked`, those of what is wanted; and the conflict of the whole."""
        belief, plausibility = np.empty((2, self._count, self._findings.count))
        belief[self._outer] = found.belief[: len(self._outer)]
        plausibility[self._outer] = found.plausibility[: len(self._outer)]
        if self._inner:
            shares = found.plausibility[len(self._outer) :]
            belief[list(self._inner)] = plausibility[list(self._inner)] = self._mixed(shares)
            found.errors = {mode: error * self._worlds for mode, error in found.errors.items()}
        found.total_conflict |= self.total_conflict
        belief[:, found.total_conflict] = plausibility[:, found.total_conflict] = np.nan
        found.belief, found.plausibility = belief, plausibility
        network = self._findings.network
        own_conflict = -np.expm1(self._log_total)
        clear_rounding(own_conflict, limits.ROUNDING * len(network.frames))
        found.conflict += (1 - found.conflict) * own_conflict
        found.choices.insert(0, network)
        return found

    def _mixed(self, shares: Floats) -> Floats:
        """Each inner set's chance. It is divided by its frame's, so that certainty is exactly 1."""
        sets = list(self._inner.values())
        sets += [Is(p.variable, p.variable.everything) for p in sets]
        sums = np.zeros((len(sets), self._findings.count))
        for own, part in self._runs({p.variable for p in sets}):
            chances = np.nan_to_num(totals(part.chances, part.starts, sets))
            sums += (self._by_world(own, chances) * shares[own]).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return np.minimum(np.divide(*np.split(sums, 2)), 1.0)


@lru_cache(maxsize=64)
def _hidden_frame(size: int) -> Variable:
    """One size gives one frame, so that cases share their plans."""
    return Variable("the network", "frame", tuple(map(str, range(size))))


def border(
    network: CompiledNetwork,
    rules: Sequence[GroundRule],
    cases: int,
    wanted: Sequence[Proposition],
    budget: Budget,
) -> Border | None:
    """None if the rules beside the tables touch too much of the network."""
    findings, others = list[GroundRule](), list[GroundRule]()
    for rule in rules:
        alone = len(rule.frames) == 1 and rule.frames[0] in network.frames
        (findings if alone else others).append(rule)
    touched = [frame for rule in others for frame in rule.frames]
    touched += (frame for p in wanted if not isinstance(p, Is) for frame in mentioned(p))
    frames = [v for v in dict.fromkeys(touched) if v in network.frames]
    # The other way is to plan for every row of the tables.
    rows = sum(len(family.chances) for family in network.families)
    worthwhile = min(limits.PLANNING_WORK * rows / network.work, limits.MOST_BORDER)
    if worlds(frames) > min(max(limits.SMALL_BORDER, worthwhile), limits.FULL_WORK / network.work):
        return None
    budget.spend(network.work * worlds(frames) * cases)
    found = Border(Findings(network, findings, cases), frames, others, wanted)
    return None if found.underflows else found
