"""What `import` and `learn` say of the file that they made."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from evshell.language.model import RuleBase
from evshell.render.terminal import printable
from evshell.render.wording import MODE_NAMES, counted, decimal

if TYPE_CHECKING:
    from evshell.learning.folds import Validation
    from evshell.scoring.scores import Scores

_HEADINGS = {
    "accuracy": "Accuracy",
    "top_three": "Top three",
    "brier": "Brier",
    "coverage": "Coverage",
    "set_size": "In running",
}


def saved_text(kb: RuleBase, path: str) -> str:
    frames = [variable for variable in kb.variables.values() if variable.kind == "frame"]
    about = counted(len(frames), "frame")
    if len(frames) == 1:
        about += f" of {counted(len(frames[0].values), 'value')}"
    inputs = len(kb.variables) - len(frames)
    others = counted(inputs, "input") if inputs else counted(len(kb.priors), "prior")
    return f"Wrote {printable(path)}: {about}, {others} and {counted(len(kb.sources), 'rule')}."


def validation_text(found: "Validation") -> str:
    rows = {MODE_NAMES[mode]: scores for mode, scores in found.modes.items()}
    rows |= {f"{MODE_NAMES[mode]}, before": old for mode, old in (found.before or {}).items()}
    rows["Majority baseline"] = found.baseline
    width = max(map(len, rows))
    lines = [
        f"{counted(found.cases, 'case')} in {found.folds} folds, each scored by rules learned "
        f"without it ({found.rules:.0f} on average).",
        "",
        " " * width + "".join(f"{heading:>11}" for heading in _HEADINGS.values()),
    ]
    for name, scores in rows.items():
        figures = (f"{decimal(getattr(scores, field)):>11}" for field in _HEADINGS)
        lines.append(name.ljust(width) + "".join(figures))
    return "\n".join(lines)


def validation_json(found: "Validation") -> dict[str, Any]:
    def figures(scores: "Scores") -> dict[str, float]:
        return {name: x for name, x in asdict(scores).items() if isinstance(x, int | float)}

    before = {mode: figures(scores) for mode, scores in (found.before or {}).items()}
    return {
        "cases": found.cases,
        "folds": found.folds,
        "mean_rules": found.rules,
        "modes": {mode: figures(scores) for mode, scores in found.modes.items()},
        "before": before or None,
        "baseline": figures(found.baseline),
    }
