"""An evaluation as one page, with its confusion matrices and calibration plots."""

from collections.abc import Iterator

from evshell.language.model import Mode
from evshell.render import evaluation as parts
from evshell.render.page import Html, page, table, tag
from evshell.render.wording import MODE_NAMES, counted, decimal
from evshell.scoring.scores import WORST, Bin, Scores
from evshell.scoring.scoring import Evaluation

_MOST_VALUES, _MOST_ROWS = 60, 1000
_LEFT, _TOP, _SIDE = 48, 12, 260  # the plotting area, in pixels
_STYLE = """
.matrix td, .matrix th { border: 1px solid var(--line); padding: .2rem .5rem; font-weight: 400; }
.matrix td { text-align: center; min-width: 2.2rem; font-variant-numeric: tabular-nums; }
.matrix tbody th { text-align: right; }
.matrix thead th { color: var(--ink); text-align: center; }
.matrix thead th:first-child { color: var(--faint); text-align: right; }
.upright span { writing-mode: vertical-rl; rotate: 180deg; max-height: 14rem; text-align: left; }
.measure { white-space: nowrap; }
.earlier { padding-left: 1rem; }
.row figure { width: 320px; }
figcaption { text-align: center; padding-left: 36px; color: var(--ink); }
"""


def evaluation_page(found: Evaluation) -> str:
    grid = parts.score_grid(found)
    meanings = {name: meaning for _, name, meaning in parts.MEASURES}
    rows = [
        [
            tag("span", name, class_="measure" if name in meanings else "measure earlier faint"),
            *figures,
            tag("span", meanings.get(name, ""), class_="faint"),
        ]
        for name, *figures in grid.rows
    ]
    return page(
        f"Evaluation: {found.title or found.frame.name}",
        tag("p", parts.headline(found)),
        *(tag("p", note, class_="faint") for note in (*found.notes, *found.faults)),
        *(tag("p", sentence, class_="notice") for sentence in parts.caveats(found)),
        tag("h2", "Scores"),
        table([*grid.header, ""], rows, grid.figures),
        *_calibration(found),
        *(part for mode in found.modes for part in _mode(found, mode)),
        *_never_fired(found),
        style=_STYLE,
    )


def _table(grid: parts.Grid) -> Html:
    return table(grid.header, grid.rows, grid.figures)


def _mode(found: Evaluation, mode: Mode) -> Iterator[Html]:
    scores = found.modes[mode]
    yield tag("h2", MODE_NAMES[mode])
    if found.before:
        yield tag("h3", "Changes")
        yield tag("p", parts.change_sentence(found, mode))
        if (changes := parts.change_grid(found, mode, _MOST_ROWS)).rows:
            yield _table(changes)
        if len(changes.rows) == _MOST_ROWS:
            yield tag("p", f"The list stops at {_MOST_ROWS:,}; --json has all.", class_="faint")
    if max(map(len, parts.confusion_axes(found, scores))) <= _MOST_VALUES:
        yield tag("h3", "Confusion")
        yield _matrix(found, scores)
    else:
        yield tag("h3", "Commonest confusions")
        yield _table(parts.mix_up_grid(scores, _MOST_VALUES))
    if scores.worst:
        yield tag("h3", "Worst misses")
        yield _table(parts.miss_grid(scores, WORST))


def _matrix(found: Evaluation, scores: Scores) -> Html:
    """A cell is shaded by its share of its row."""
    truths, verdicts = parts.confusion_axes(found, scores)

    def cell(truth: str, verdict: str) -> Html:
        if not (count := scores.confusion[truth].get(verdict)):
            return tag("td")
        colour = "good" if truth == verdict else "bad" if verdict else "faint"
        shade = 12 + 48 * count / found.labels.get(truth, count)
        return tag(
            "td",
            f"{count:,}",
            style=f"background: color-mix(in srgb, var(--{colour}) {shade:.0f}%, transparent)",
            title=f"truth {truth}, verdict {parts.verdict_name(verdict)}",
        )

    upright = "upright" if sum(len(verdict) + 3 for verdict in verdicts) > 90 else None
    headings = (tag("th", tag("span", parts.verdict_name(v)), class_=upright) for v in verdicts)
    head = tag("thead", tag("tr", tag("th", "truth ↓  verdict →"), *headings))
    body = tag("tbody", *(tag("tr", tag("th", t), *(cell(t, v) for v in verdicts)) for t in truths))
    return tag("div", tag("table", head, body, class_="matrix"), class_="scroll")


def _calibration(found: Evaluation) -> Iterator[Html]:
    yield tag("h2", "Calibration")
    yield tag(
        "p",
        "Every value of every case is grouped by the probability that it was given. On the "
        "diagonal, values are true as often as stated. Larger dots hold more of them."
        + " A bar runs from the group's mean Bel to its mean Pl."
        * ("ds" in found.modes),
        class_="faint",
    )
    plots = (
        tag("figure", tag("figcaption", MODE_NAMES[mode]), _plot(scores.calibration))
        for mode, scores in found.modes.items()
    )
    yield tag("div", *plots, class_="row")


def _x(share: float) -> str:
    return f"{_LEFT + share * _SIDE:.1f}"


def _y(share: float) -> str:
    return f"{_TOP + (1 - share) * _SIDE:.1f}"


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, **more: object) -> Html:
    style = f"stroke: var(--{colour})"
    return tag("line", x1=_x(x1), y1=_y(y1), x2=_x(x2), y2=_y(y2), style=style, **more)


def _axes() -> Iterator[Html]:
    for tick in (0, 0.25, 0.5, 0.75, 1):
        yield _line(tick, 0, tick, 1, "line")
        yield _line(0, tick, 1, tick, "line")
        yield tag("text", f"{tick:g}", x=_x(tick), y=_y(-0.08), text_anchor="middle")
        yield tag("text", f"{tick:g}", x=_x(-0.045), y=_y(tick - 0.015), text_anchor="end")
    yield _line(0, 0, 1, 1, "faint", stroke_dasharray="4 4")
    yield tag("text", "stated probability", x=_x(0.5), y=_y(-0.15), text_anchor="middle")
    turned = f"translate(10 {_y(0.5)}) rotate(-90)"
    yield tag("text", "share that was true", transform=turned, text_anchor="middle")


def _plot(bins: tuple[Bin, ...]) -> Html:
    marks, most = list(_axes()), max((each.count for each in bins), default=1)
    for each in bins:
        height = each.observed
        marks.append(
            _line(each.low, height, each.high, height, "accent", stroke_width=4, opacity=0.3)
        )
        words = (
            f"{counted(each.count, 'value')}: stated {decimal(each.stated)}, true {decimal(height)}"
        )
        radius = f"{3 + 6 * (each.count / most) ** 0.5:.1f}"
        place = {"cx": _x(each.stated), "cy": _y(height), "r": radius}
        marks.append(tag("circle", tag("title", words), style="fill: var(--accent)", **place))
    return tag("svg", *marks, viewBox="0 0 320 320", role="img", aria_label="Calibration plot")


def _never_fired(found: Evaluation) -> Iterator[Html]:
    yield tag("h2", "Rules that never fired")
    if not found.never_fired:
        yield tag("p", "Every rule fired.")
        return
    rows = ([source.name, tag("code", source.text)] for source in found.never_fired[:_MOST_ROWS])
    yield table(["rule", "as written"], rows)
    if (more := len(found.never_fired) - _MOST_ROWS) > 0:
        yield tag("p", f"And {more:,} more; --json has all.", class_="faint")
