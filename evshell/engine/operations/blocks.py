"""The same propositions in block after block of cases: what tables and maps run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from evshell.engine import limits
from evshell.engine.arithmetic.memory import expect_large_arrays
from evshell.engine.budget import Budget, OutOfReach
from evshell.engine.cases import Cases
from evshell.engine.evidence import ground
from evshell.engine.figures import Figures
from evshell.engine.operations.solving import solve
from evshell.engine.options import Options
from evshell.engine.planner import Plans
from evshell.language.model import Mode, RuleBase
from evshell.language.propositions import Proposition


@dataclass(frozen=True)
class BlockSolver:
    """Plans once and keeps its plans. Threads may share one; a pickled copy plans again."""

    kb: RuleBase
    propositions: Sequence[Proposition]
    modes: Sequence[Mode] = ("ds",)
    options: Options = Options()  # noqa: RUF009
    plans: Plans = field(default_factory=Plans)

    @property
    def best_size(self) -> int:
        """The number of cases to give to a call."""
        weights = 1 + sum(len(source.claims) + 1 for source in self.kb.stated)
        fitting = limits.LARGEST_BLOCK // (weights + 2 * len(self.propositions))
        return max(limits.FEWEST_CASES, min(limits.MOST_CASES, fitting))

    def __call__(self, cases: Cases) -> Figures:
        """Without the mode `ds`, the conflict is still given where it is quick to get."""
        if cases.count >= limits.MANY_CASES:
            expect_large_arrays()
        evidence = ground(self.kb, cases)
        found = solve(evidence, self.propositions, self.modes, self.options, plans=self.plans)
        if "ds" not in self.modes:
            with suppress(OutOfReach):
                quick = Budget(Budget.QUICK)
                alone = solve(evidence, [], ("ds",), Options(exact=True), quick, self.plans)
                found.conflict, found.total_conflict = alone.conflict, alone.total_conflict
        return found

    def fault(self, cases: Cases, row: int) -> str:
        """What is wrong with the masses in a case that is `invalid`."""
        return ground(self.kb, cases.select(slice(row, row + 1))).fault().replace("\n", "; ")
