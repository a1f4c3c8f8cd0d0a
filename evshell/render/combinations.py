"""The rules of combination side by side, as terminal text, as a document and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from typing import Any

import click

from evshell.belief.mass import Mass
from evshell.consult.explanations.combinations import Combinations, Pooled
from evshell.consult.report import HIGH_CONFLICT
from evshell.language.variables import Variable
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.render.terminal import Screen, columns_of, padded, printable
from evshell.render.wording import counted, listed

_IDEAS = {
    "dempster": "Throws the conflict away and rescales what the sources agree on.",
    "conjunctive": "Leaves the conflict on the empty set: the truth may lie outside the frame.",
    "disjunctive": "Assumes only that one source is right, and so takes unions.",
    "yager": "Turns the conflict into ignorance.",
    "dubois_prade": "Where sources clash, assumes that one of them is right.",
    "pcr5": "Returns each clash to the sets that caused it, in proportion to their masses.",
    "pcr6": "As pcr5, but a set that several sources name claims the sum of their masses.",
    "murphy": "Averages the sources, then applies Dempster's rule to copies of the average.",
    "cautious": "For sources that may share evidence: what is said twice counts once.",
}
_MOST_VALUES, _MOST_SETS, _MOST_SOURCES = 9, 6, 12
_RULE, _CELL = 14, 15


def combinations_text(data: Combinations, screen: Screen | None = None) -> str:
    screen = screen or Screen()
    blocks: list[Iterable[str]] = [_sources(data, screen)]
    if data.sources:
        blocks += [*_tables(data, screen), _accounts(data, screen)]
    return "\n\n".join("\n".join(block) for block in blocks)


def _figure(figure: float) -> str:
    """Four places, since the rules part ways where conflict is within a thousandth of 1."""
    return f"{figure:.4f}"


def _masses(frame: Variable, mass: Mass) -> str:
    def name(mask: int) -> str:
        if mask in (0, frame.everything):
            return "the whole frame" if mask else "the empty set"
        values = frame.named(mask)
        return f"{{{', '.join(values[:6])}{', ...' * (len(values) > 6)}}}"

    heaviest = nlargest(_MOST_SETS, mass.masks.items(), lambda item: (round(item[1], 12), -item[0]))
    parts = [f"{name(mask)} {_figure(m) if m >= 5e-5 else '<0.0001'}" for mask, m in heaviest]
    more = len(mass) - len(parts)
    return ", ".join(parts) + (f" and {counted(more, 'lighter set')}" if more else "")


def _source_lines(data: Combinations) -> Iterator[str]:
    for name, mass in data.sources[:_MOST_SOURCES]:
        yield f"{name}: {_masses(data.frame, mass)}"
    if len(data.sources) > _MOST_SOURCES:
        yield f"... and {counted(len(data.sources) - _MOST_SOURCES, 'more source')}"


def _remarks(data: Combinations) -> Iterator[Paragraph]:
    if not data.sources:
        yield Paragraph(f"No source speaks about {data.frame.name}: there is nothing to combine.")
        return
    if data.left_out:
        yield Paragraph(f"Left out, as about other frames: {listed(data.left_out)}.")
    if data.conflict is not None:
        figure = _figure(data.conflict) if data.conflict < 0.99995 else "almost 1"
        line = "total" if data.total_conflict else figure
        line += ". That share of the evidence agrees on no value, and each rule has its own remedy."
        text = f"Conflict: {line if data.conflict else 'none.'}"
        yield Paragraph(text, "warning" if data.conflict >= HIGH_CONFLICT else "plain")


def _sources(data: Combinations, screen: Screen) -> Iterator[str]:
    if data.sources:
        yield click.style(screen.wrap(f"Sources about {data.frame.name}"), bold=True)
    yield from (screen.wrap(line, "  ", "    ") for line in _source_lines(data))
    for remark in _remarks(data):
        text = screen.wrap(remark.text, "", "  ")
        yield click.style(text, fg="yellow") if remark.tone == "warning" else text


def _leading(data: Combinations) -> list[int]:
    """The places of the values to show; none if no rule has a result."""
    found = [rule.intervals for rule in data.rules if rule.intervals]
    places = range(len(data.frame.values) if found else 0)
    return sorted(nlargest(_MOST_VALUES, places, lambda i: sum(sum(each[i]) for each in found)))


def _outcome(data: Combinations, rule: Pooled) -> str:
    if rule.mass is None:
        return f"No result: {rule.reason}."
    return f"Gives {_masses(data.frame, rule.mass)}."


def combinations_blocks(data: Combinations) -> Iterator[Block]:
    """The same as a neutral document, for handouts."""
    if not data.sources:
        yield from _remarks(data)
        return
    yield Heading(f"Sources about {data.frame.name}")
    yield Items(tuple(map(Item, _source_lines(data))))
    yield from _remarks(data)
    yield Heading("[Bel, Pl] under each rule")
    shown = _leading(data)
    for places in (shown[start : start + 3] for start in range(0, len(shown), 3)):
        headings = ("rule", *(data.frame.values[place] for place in places))
        rows = tuple((r.rule, *(_interval(r, place) for place in places)) for r in data.rules)
        yield Table(headings, rows, "l" + "r" * len(places))
    if shown and (more := len(data.frame.values) - len(shown)):
        yield Paragraph(f"... and {counted(more, 'more value')}, ranked no higher.", "aside")
    yield Heading("What each rule does")
    yield Items(
        tuple(Item(f"{r.rule}: {_IDEAS[r.rule]}", (_outcome(data, r),)) for r in data.rules)
    )


def _interval(rule: Pooled, place: int) -> str:
    return f"[{', '.join(map(_figure, rule.intervals[place]))}]" if rule.intervals else "no result"


def _tables(data: Combinations, screen: Screen) -> Iterator[list[str]]:
    """Bel and Pl by rule and value, in as many tables as the width needs."""
    if not (shown := _leading(data)):
        return
    row: list[tuple[int, str, int]] = []
    for place in shown:
        name = printable(data.frame.values[place])
        width = max(_CELL, columns_of(name) + 2)
        if row and _RULE + sum(w for *_, w in row) + width >= screen.width:
            yield _table(data.rules, row)
            row = []
        row.append((place, name, width))
    last = _table(data.rules, row)
    if more := len(data.frame.values) - len(shown):
        last.append(f"... and {counted(more, 'more value')}, ranked no higher")
    yield last


def _table(rules: Sequence[Pooled], columns: Sequence[tuple[int, str, int]]) -> list[str]:
    def line(first: str, cells: Sequence[str]) -> str:
        rest = (padded(cell, width) for cell, (*_, width) in zip(cells, columns, strict=True))
        return (padded(first, _RULE) + "".join(rest)).rstrip()

    lines = [
        click.style(line("", [name for _, name, _ in columns]), bold=True),
        click.style(line("rule", ["Bel    Pl"] * len(columns)), bold=True),
    ]
    for rule in rules:
        if rule.mass is None:
            lines.append(click.style(padded(rule.rule, _RULE) + "no result", dim=True))
        else:
            cells = [" ".join(map(_figure, rule.intervals[place])) for place, *_ in columns]
            lines.append(line(rule.rule, cells))
    return lines


def _accounts(data: Combinations, screen: Screen) -> Iterator[str]:
    indent = " " * _RULE if screen.width >= 70 else "  "
    for rule in data.rules:
        heading = padded(rule.rule, _RULE)
        idea = screen.wrap(_IDEAS[rule.rule], heading, indent)
        yield click.style(rule.rule, bold=True) + idea[len(rule.rule) :]
        yield screen.wrap(_outcome(data, rule), indent)


def combinations_data(data: Combinations) -> dict[str, Any]:
    def masses(mass: Mass) -> list[dict[str, Any]]:
        ranked = sorted(mass.masks.items(), key=lambda item: (-item[1], item[0]))
        return [{"set": list(data.frame.named(mask)), "mass": share} for mask, share in ranked]

    def result(rule: Pooled) -> dict[str, Any]:
        values = zip(data.frame.values, rule.intervals, strict=False)
        return {
            "masses": None if rule.mass is None else masses(rule.mass),
            "intervals": {value: {"bel": bel, "pl": pl} for value, (bel, pl) in values} or None,
            "best": list(rule.verdict.best) if rule.verdict else None,
            "reason": rule.reason,
        }

    return {
        "frame": data.frame.name,
        "conflict": data.conflict,
        "total_conflict": data.total_conflict,
        "sources": [{"name": name, "masses": masses(mass)} for name, mass in data.sources],
        "left_out": list(data.left_out),
        "rules": {rule.rule: result(rule) for rule in data.rules},
    }
