"""Inference: a rule base and a block of cases in, figures out.

`ground` puts the answers into the rules. `solve`, `vary`, `marginal` and `gradient` take the
resulting `Evidence`. Other folders import from this module alone. The other names are:

- what those take and give: `Cases`, `Options`, `Budget`, `Plans`, `Variant` and `Figures`;
- `BlockSolver` and `pignistic`, for tables and maps;
- `factors` and `trace`, for certainty factors;
- what explanations read of the ground rules: `GroundRule`, `Findings`, `can_fire` and the like.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evshell.engine.budget import Budget, OutOfReach
from evshell.engine.limits import MANY_CASES
from evshell.engine.options import Options, Progress

# The rest is imported on first use, so that `evshell --help` does not wait for NumPy.
_HOMES = {
    "arithmetic.arrays": "Flags Floats",
    "operations.blocks": "BlockSolver",
    "cases": "Cases Choices PerCase",
    "evidence": "Evidence ground",
    "figures": "Figures",
    "operations.gradients": "gradient",
    "grounding": "answer_name without_prior",
    "operations.marginals": "marginal pignistic",
    "mycin.certainty": "factors",
    "mycin.trace": "Firing Step Trace trace",
    "rules": "GroundRule values_of",
    "networks": "Family Findings",
    "planner": "Plans",
    "premises": "can_fire masses number",
    "simplifying.pruning": "independent_groups",
    "operations.solving": "solve",
    "targets": "as_set",
    "operations.variants": "Variant WithAnswers WithMasses Without vary",
}

if TYPE_CHECKING:
    from evshell.engine.arithmetic.arrays import Flags, Floats
    from evshell.engine.cases import Cases, Choices, PerCase
    from evshell.engine.evidence import Evidence, ground
    from evshell.engine.figures import Figures
    from evshell.engine.grounding import answer_name, without_prior
    from evshell.engine.mycin import factors
    from evshell.engine.mycin.trace import Firing, Step, Trace, trace
    from evshell.engine.networks import Family, Findings
    from evshell.engine.operations.blocks import BlockSolver
    from evshell.engine.operations.gradients import gradient
    from evshell.engine.operations.marginals import marginal, pignistic
    from evshell.engine.operations.solving import solve
    from evshell.engine.operations.variants import Variant, WithAnswers, WithMasses, Without, vary
    from evshell.engine.planner import Plans
    from evshell.engine.premises import can_fire, masses, number
    from evshell.engine.rules import GroundRule, values_of
    from evshell.engine.simplifying.pruning import independent_groups
    from evshell.engine.targets import as_set
else:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "MANY_CASES", "BlockSolver", "Budget", "Cases", "Choices", "Evidence", "Family", "Figures",
    "Findings", "Firing", "Flags", "Floats", "GroundRule", "Options", "OutOfReach", "PerCase",
    "Plans", "Progress", "Step", "Trace", "Variant", "WithAnswers", "WithMasses", "Without",
    "answer_name", "as_set", "can_fire", "factors", "gradient", "ground", "independent_groups",
    "marginal", "masses", "number", "pignistic", "solve", "trace", "values_of", "vary",
    "without_prior",
]  # fmt: skip
