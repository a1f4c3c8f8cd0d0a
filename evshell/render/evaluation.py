"""An evaluation's sentences and tables as plain text, for the terminal and the page to lay out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from evshell.language.model import Mode
from evshell.render.wording import MODE_NAMES, counted, decimal, listed
from evshell.scoring.scores import NO_VERDICT, Scores
from evshell.scoring.scoring import Evaluation

# A field of Scores, its name on screen, and what it means.
MEASURES = (
    ("accuracy", "accuracy", "The truth ranks first; a tie of k values earns 1/k."),
    ("errors", "errors", "The cases, less what they earned."),
    ("top_three", "top three", "The truth is among the first three."),
    ("brier", "Brier score", "The squared error of the probabilities: 0 is best, 2 worst."),
    ("abstained", "abstains", "No one value is the verdict."),
    ("coverage", "truth in the running", "The values still in the running hold the truth."),
    ("set_size", "values in the running", "How many those are, on average."),
)


@dataclass(frozen=True, slots=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: Sequence[int] = ()  # the columns that hold numbers


def headline(found: Evaluation) -> str:
    commonest = next(iter(found.labels))
    return (
        f"{counted(found.cases, 'case')} of {found.frame.name} in {found.table}. "
        f"The baseline always says {commonest}."
    )


def caveats(found: Evaluation) -> list[str]:
    sentences = []
    if found.approximate:
        sentences.append(
            f"Approximate: the figures of {counted(found.approximate, 'case')} are estimated by "
            "sampling, and so are the scores marked ~."
        )
    if found.unlabelled:
        sentences.append(f"Left out: {counted(found.unlabelled, 'row')} with no label.")
    if found.bad_rows:
        sentences.append(
            f"Bad values in {counted(found.bad_rows, 'row')}: a bad cell counts as unanswered."
        )
    if foreign := found.foreign_labels:
        sentences.append(
            f"Missed, since the label is not a value of {found.frame.name}: "
            f"{counted(sum(foreign.values()), 'case')} ({listed(list(foreign))})."
        )
    for mode, scores in found.modes.items():
        if scores.no_figures:
            cause = "no certainty factor" if mode == "cf" else "total conflict"
            sentences.append(
                f"{MODE_NAMES[mode]}: no figures for {counted(scores.no_figures, 'case')} "
                f"({cause} or invalid masses), counted as missed."
            )
    return sentences


def score_grid(found: Evaluation) -> Grid:
    def cell(scores: Scores, measure: str, rough: bool = False) -> str:
        figure = getattr(scores, measure)
        text = f"{figure:,.1f}".removesuffix(".0") if measure == "errors" else decimal(figure)
        return "~" * rough + text

    rows = []
    for measure, name, _ in MEASURES:
        versions = [(name, found.modes)]
        if found.before and measure in ("accuracy", "errors", "brier"):
            versions.append(("  before the edit", found.before))
        for label, modes in versions:
            cells = (
                cell(s, measure, bool(found.approximate) and m != "cf") for m, s in modes.items()
            )
            rows.append([label, *cells, cell(found.baseline, measure) * (label == name)])
    header = ["", *(MODE_NAMES[mode] for mode in found.modes), "baseline"]
    return Grid(header, rows, range(1, len(header)))


def confusion_axes(found: Evaluation, scores: Scores) -> tuple[list[str], list[str]]:
    """The truths and the verdicts that occur, with like names in like order."""
    given = {verdict for row in scores.confusion.values() for verdict in row}
    values = [v for v in found.frame.values if v in given or v in scores.confusion]
    return list(scores.confusion), values + [NO_VERDICT] * (NO_VERDICT in given)


def verdict_name(verdict: str) -> str:
    return verdict or "(none)"


def confusion_grid(found: Evaluation, scores: Scores) -> Grid:
    truths, verdicts = confusion_axes(found, scores)
    rows = [[t, *(f"{scores.confusion[t].get(v, 0):,}" for v in verdicts)] for t in truths]
    return Grid(["truth \\ verdict", *map(verdict_name, verdicts)], rows, range(1, len(rows[0])))


def mix_up_grid(scores: Scores, most: int) -> Grid:
    """The commonest confusions, for a matrix too large to read."""
    wrong = Counter(
        {(t, v): n for t, row in scores.confusion.items() for v, n in row.items() if t != v}
    )
    rows = [[t, verdict_name(v), f"{count:,}"] for (t, v), count in wrong.most_common(most)]
    return Grid(["truth", "verdict", "cases"], rows, [2])


def miss_grid(scores: Scores, most: int) -> Grid:
    def with_figures(names: Sequence[str], figures: Sequence[float]) -> str:
        text = ", ".join(map(decimal, figures))
        return f"{listed(names, 3)} " + (f"[{text}]" if len(figures) > 1 else text)

    rows = [
        [
            *(str(miss.line), miss.case),
            with_figures([miss.truth], miss.truth_figures),
            with_figures(miss.verdict, miss.verdict_figures),
        ]
        for miss in scores.worst[:most]
    ]
    return _without_blank_cases(["line", "case", "truth", "ranked first"], rows)


def change_sentence(found: Evaluation, mode: Mode) -> str:
    effects = Counter(change.effect for change in found.changes if change.mode == mode)
    if not effects:
        return "The edit changed no verdict."
    return (
        f"The edit changed {counted(effects.total(), 'verdict')}: {effects['fixed']:,} fixed, "
        f"{effects['broken']:,} broken, {effects['changed']:,} still not right."
    )


def change_grid(found: Evaluation, mode: Mode, most: int) -> Grid:
    """Broken cases come first."""
    changes = sorted((c for c in found.changes if c.mode == mode), key=lambda c: c.effect)[:most]
    rows = [
        [str(c.line), c.case, c.truth, verdict_name(c.before), verdict_name(c.after), c.effect]
        for c in changes
    ]
    return _without_blank_cases(["line", "case", "truth", "before", "after", ""], rows)


def _without_blank_cases(header: list[str], rows: list[list[str]]) -> Grid:
    if not any(row[1] for row in rows):
        header, *rows = ([row[0], *row[2:]] for row in (header, *rows))
    return Grid(header, rows, [0])
