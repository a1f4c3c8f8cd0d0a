"""What `import` and `learn` say of the file that they made."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NotRequired, TypedDict

from evshell.language.model import RuleBase
from evshell.render.document import Document, Paragraph, Table
from evshell.render.wording import MODE_NAMES, counted, decimal

if TYPE_CHECKING:
    from evshell.learning.folds import Validation
    from evshell.scoring.scores import Scores

_HEADINGS = {
    "accuracy": "Accuracy",
    "top_three": "Top three",
    "brier": "Brier",
    "log_loss": "Log loss",
    "coverage": "Coverage",
    "set_size": "In running",
}


class DraftData(TypedDict):
    """The schema of `evshell learn --json`. The optional keys come with --folds."""

    rules: int
    remarks: list[str]
    cases: NotRequired[int]
    folds: NotRequired[int]
    mean_rules: NotRequired[float]
    modes: NotRequired[dict[str, dict[str, float]]]  # by mode, and then by measure
    before: NotRequired[dict[str, dict[str, float]] | None]  # of the expert's own masses
    baseline: NotRequired[dict[str, float]]


def saved_sentence(kb: RuleBase, path: str) -> str:
    frames = [variable for variable in kb.variables.values() if variable.kind == "frame"]
    about = counted(len(frames), "frame")
    if len(frames) == 1:
        about += f" of {counted(len(frames[0].values), 'value')}"
    inputs = len(kb.variables) - len(frames)
    if inputs:
        about += f", {counted(inputs, 'input')}"
    return f"Wrote {path}: {about} and {counted(len(kb.sources), 'rule')}."


def validation_document(found: "Validation") -> Document:
    rows = {MODE_NAMES[mode]: scores for mode, scores in found.modes.items()}
    rows |= {f"{MODE_NAMES[mode]}, before": old for mode, old in (found.before or {}).items()}
    rows["Majority baseline"] = found.baseline
    opening = Paragraph(
        f"{counted(found.cases, 'case')} in {found.folds} folds, each scored by rules learned "
        f"without it ({counted(round(found.rules), 'rule')} on average)."
    )
    cells = [
        (name, *(decimal(getattr(scores, field)) for field in _HEADINGS))
        for name, scores in rows.items()
    ]
    table = Table(("", *_HEADINGS.values()), cells, "lrrrrrr", indent=0)
    best = max(scores.accuracy for scores in found.modes.values())
    if best > found.baseline.accuracy + 1e-9:
        return opening, table
    return opening, table, Paragraph("The rules do not beat the baseline's accuracy.", "warning")


def draft_data(kb: RuleBase, remarks: Sequence[str], found: "Validation | None") -> DraftData:
    def figures(scores: "Scores") -> dict[str, float]:
        return {name: x for name, x in asdict(scores).items() if isinstance(x, int | float)}

    data = DraftData(rules=len(kb.sources), remarks=list(remarks))
    if found:
        data["cases"] = found.cases
        data["folds"] = found.folds
        data["mean_rules"] = found.rules
        data["modes"] = {mode: figures(scores) for mode, scores in found.modes.items()}
        data["before"] = None
        if found.before:
            data["before"] = {mode: figures(scores) for mode, scores in found.before.items()}
        data["baseline"] = figures(found.baseline)
    return data
