"""An evaluation as a document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from evshell.errors import Error, option
from evshell.language.model import Mode
from evshell.render.document import Bar, Block, Group, Heading, Paragraph, Picture, Table, bar_table
from evshell.render.formats import rendered
from evshell.render.terminal import Screen
from evshell.render.text_tables import fits
from evshell.render.wording import MODE_NAMES, counted, decimal, value_labels
from evshell.scoring.scores import NO_VERDICT, Scores
from evshell.scoring.scoring import Evaluation
from evshell.words import in_words

# A field of Scores, its name on screen, and what it means.
_MEASURES = (
    ("accuracy", "accuracy", "The truth ranks first; a tie of k values earns 1/k."),
    ("errors", "errors", "The cases, less what they earned."),
    ("top_three", "top three", "The truth is among the first three."),
    ("brier", "Brier score", "The squared error of the probabilities: 0 is best, 2 worst."),
    ("log_loss", "log loss", "The mean of -ln of the truth's probability: 0 is best."),
    ("auc", "AUC", "The chance that a value ranks a case of its own above another."),
    ("abstained", "abstains", "No one value is the verdict."),
    ("coverage", "truth in the running", "The values still in the running hold the truth."),
    ("set_size", "values in the running", "How many those are, on average."),
)
_LARGEST_MATRIX = 60  # values to a side
_LONGEST_LIST = 1000  # rows on a page


def evaluation_page(found: Evaluation) -> str:
    title = f"Evaluation: {found.title or found.frame.title}"
    return rendered("html", title, evaluation_document(found))


def evaluation_document(found: Evaluation, screen: Screen | None = None) -> Iterator[Block]:
    """In full for a page, or in brief for a `screen`."""
    full = screen is None
    commonest = _named(found, next(iter(found.labels)))
    yield Paragraph(
        f"{counted(found.cases, 'case')} of {_subject(found)} in {found.table}. "
        f"The baseline always says {commonest}."
    )
    if full:  # the command line prints these to standard error
        yield from (Paragraph(note, "faint") for note in (*found.notes, *found.faults))
    yield _scores(found, explained=full)
    yield from (Paragraph(sentence, "warning") for sentence in _caveats(found))
    if found.rules:
        yield Heading("Rules of combination")
        yield _by_rule(found)
    if full:
        yield from _calibration(found)
    for mode, scores in found.modes.items():
        suffix = f" ({_mode_name(found, mode)})" if len(found.modes) > 1 else ""
        matrix = _confusion_matrix(found, scores)
        if matrix and (screen is None or fits(matrix, screen)):
            yield Heading("Confusion" + suffix)
            yield matrix
        elif (commonest_confusions := _confusion_list(found, scores, 60 if full else 10)).rows:
            yield Heading("Commonest confusions" + suffix)
            yield commonest_confusions
        if scores.worst:
            yield Heading("Worst misses" + suffix)
            yield _misses(found, scores, _LONGEST_LIST if full else 5)
        if found.before:
            yield Heading("Changes" + suffix)
            yield from _changes(found, mode, _LONGEST_LIST if full else 50)
    yield from _never_fired(found, full)


def _subject(found: Evaluation) -> str:
    return found.frame.label or found.frame.name


def _caveats(found: Evaluation) -> Iterator[str]:
    for mode in found.out_of_reach:
        yield f"{MODE_NAMES[mode]} is out of reach for these cases, and has no scores."
    if found.disagreements:
        yield (
            "Dempster-Shafer and Bayes give different verdicts in "
            f"{counted(found.disagreements, 'case')}."
        )
    if found.approximate:
        yield (
            f"Approximate: the figures of {counted(found.approximate, 'case')} are estimates, and "
            "so are the scores marked ~. Values too close to tell apart count as tied."
        )
    if found.unlabelled:
        yield f"Left out: {counted(found.unlabelled, 'row')} with no label."
    if found.bad_rows:
        yield f"Bad values in {counted(found.bad_rows, 'row')}: a bad cell counts as unanswered."
    if foreign := found.foreign_labels:
        yield (
            f"Missed, since the label is not a value of {_subject(found)}: "
            f"{counted(sum(foreign.values()), 'case')} ({in_words(list(foreign))})."
        )
    for mode, scores in found.modes.items():
        if missed := found.missed.get(mode, 0):
            cases = counted(missed, "case")
            yield f"{MODE_NAMES[mode]}: out of reach for {cases}, counted as missed."
        if scores.no_figures > missed:
            cause = "no certainty factor" if mode == "cf" else "total conflict"
            cases = counted(scores.no_figures - missed, "case")
            yield (
                f"{_mode_name(found, mode)}: no figures for {cases} "
                f"({cause} or invalid masses), counted as missed."
            )


def _scores(found: Evaluation, explained: bool) -> Table:
    rows = []
    for measure, name, meaning in _MEASURES:
        columns = (*found.modes.values(), found.baseline)
        rows.append([name, *(_score(scores, measure) for scores in columns), meaning])
        if found.before and measure in ("accuracy", "errors", "brier", "log_loss"):
            before = (_score(scores, measure) for scores in found.before.values())
            rows.append(["  before the edit", *before, "", ""])
    headings = ["", *(_mode_name(found, mode) for mode in found.modes), "baseline"]
    align = "l" + "r" * len(headings[1:])
    if explained:
        return Table([*headings, ""], rows, align + "l")
    return Table(headings, [row[:-1] for row in rows], align)


def _mode_name(found: Evaluation, mode: Mode) -> str:
    return found.rule if mode == "ds" and found.rule != "dempster" else MODE_NAMES[mode]


def _by_rule(found: Evaluation) -> Table:
    measures = ("accuracy", "brier", "log_loss", "auc", "abstained")
    rows = [
        [rule, *(_score(scores, measure) for measure in measures), f"{scores.no_figures:,}"]
        for rule, scores in found.rules.items()
    ]
    headings = [name for measure, name, _ in _MEASURES if measure in measures]
    return Table(["rule", *headings, "no result"], rows, "l" + "r" * (len(measures) + 1))


def _score(scores: Scores, measure: str) -> str:
    figure = getattr(scores, measure)
    if figure is None:
        return "none"
    text = f"{figure:,.1f}".removesuffix(".0") if measure == "errors" else decimal(figure)
    return f"~{text}" if scores.approximate else text


def _named(found: Evaluation, verdict: str) -> str:
    """A value, or tied values, by their labels."""
    labels = value_labels(found.frame)
    if verdict in labels:
        return labels[verdict]
    return "|".join(labels.get(value, value) for value in verdict.split("|")) or "(none)"


def _confusion_matrix(found: Evaluation, scores: Scores) -> Table | None:
    """Each cell is shaded by its share of its row. None if it is too large to read."""
    given = {verdict for row in scores.confusion.values() for verdict in row}
    verdicts = [v for v in (*found.frame.values, NO_VERDICT) if v in given or v in scores.confusion]
    if max(len(verdicts), len(scores.confusion)) > _LARGEST_MATRIX:
        return None
    rows, shades = [], {}
    for row, (truth, counts) in enumerate(scores.confusion.items()):
        rows.append(
            [_named(found, truth), *(f"{counts.get(verdict, 0):,}" for verdict in verdicts)]
        )
        for verdict, count in counts.items():
            sign = 1 if verdict == truth else -1 if verdict else 0
            shades[row, verdicts.index(verdict) + 1] = sign * count / found.labels[truth]
    headings = ["truth \\ verdict", *(_named(found, verdict) for verdict in verdicts)]
    return Table(headings, rows, "l" + "r" * len(verdicts), shades=shades)


def _confusion_list(found: Evaluation, scores: Scores, most: int) -> Table:
    wrong: Counter[tuple[str, str]] = Counter()
    for truth, counts in scores.confusion.items():
        for verdict in counts:
            if verdict != truth:
                wrong[_named(found, truth), _named(found, verdict)] += counts[verdict]
    rows = [[*pair, f"{count:,}"] for pair, count in wrong.most_common(most)]
    return Table(["truth", "verdict", "cases"], rows, "llr")


def _misses(found: Evaluation, scores: Scores, most: int) -> Table:
    def with_figures(names: Sequence[str], figures: Sequence[float]) -> str:
        text = ", ".join(map(decimal, figures))
        text = f"[{text}]" if len(figures) > 1 else text
        names = [_named(found, name) for name in names]
        return f"{in_words(names, 3)} {'~' if scores.approximate else ''}{text}"

    rows = []
    for miss in scores.worst[:most]:
        truth = with_figures([miss.truth], miss.truth_figures)
        verdict = with_figures(miss.verdict, miss.verdict_figures)
        rows.append([str(miss.line), miss.case, truth, verdict])
    return _case_table(["line", "case", "truth", "ranked first"], rows)


def _changes(found: Evaluation, mode: Mode, most: int) -> Iterator[Block]:
    changes = [change for change in found.changes if change.mode == mode]
    if not changes:
        yield Paragraph("The edit changed no verdict.")
        return
    effects = Counter(change.effect for change in changes)
    summary = Paragraph(
        f"The edit changed {counted(len(changes), 'verdict')}: {effects['fixed']:,} fixed, "
        f"{effects['broken']:,} broken, {effects['changed']:,} still not right."
    )
    changes.sort(key=lambda change: change.effect)  # broken ones first
    rows = [
        [str(c.line), c.case, *(_named(found, v) for v in (c.truth, c.before, c.after)), c.effect]
        for c in changes[:most]
    ]
    yield Group([summary, _case_table(["line", "case", "truth", "before", "after", ""], rows)])
    if len(changes) > most:
        yield _cut_short(most)


def _case_table(headings: list[str], rows: list[list[str]]) -> Table:
    """Without its second column, if the cases have no names."""
    if not any(row[1] for row in rows):
        for row in (headings, *rows):
            del row[1]
    return Table(headings, rows, "r".ljust(len(headings), "l"))


def _cut_short(most: int) -> Paragraph:
    everything = option("--json", "to_dict()")
    return Paragraph(f"These are the first {most:,}; {everything} lists them all.", "aside")


def _calibration(found: Evaluation) -> Iterator[Block]:
    yield Heading("Calibration")
    yield Paragraph(
        "Every value of every case is grouped by the probability that it was given. "
        "Well calibrated values are true as often as stated.",
        "faint",
    )
    with suppress(Error):  # the tables need no extra
        from evshell.render.plots.calibration import calibration_svg

        points = {
            MODE_NAMES[mode]: [
                (b.stated, b.observed, b.low, b.high, b.count) for b in scores.calibration
            ]
            for mode, scores in found.modes.items()
        }
        yield Picture("Calibration plot", calibration_svg(points))
    for mode, scores in found.modes.items():
        bars = []
        for band in scores.calibration:
            figures = (decimal(band.observed), f"{band.count:,}")
            bars.append(Bar(decimal(band.stated), band.observed, band.observed, figures))
        yield bar_table(f"Stated by {MODE_NAMES[mode]}", bars, ("true", "values"))


def _never_fired(found: Evaluation, full: bool) -> Iterator[Block]:
    rules = found.never_fired
    if not rules:
        yield Paragraph("Every rule fired.")
    elif not full:
        yield Paragraph(f"Never fired: {in_words([rule.name for rule in rules], 20)}.")
    else:
        yield Heading("Rules that never fired")
        rows = [(rule.name, rule.text) for rule in rules[:_LONGEST_LIST]]
        yield Table(("rule", "as written"), rows, "ll")
        if len(rules) > _LONGEST_LIST:
            yield _cut_short(_LONGEST_LIST)
