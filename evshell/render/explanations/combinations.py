"""The rules of combination side by side, as a document and as JSON."""

from collections.abc import Iterator
from heapq import nlargest

from evshell.belief.mass import Mass
from evshell.consult.explanations.combinations import Combinations, Pooled
from evshell.consult.report import HIGH_CONFLICT
from evshell.language.phrasing import name_of, values_named
from evshell.language.source_names import source_name
from evshell.language.variables import Variable
from evshell.render.document import Block, Group, Heading, Paragraph, Table
from evshell.render.explanations.phrases import FigureWriter, left_out
from evshell.render.explanations.schema import (
    CombinationsData,
    ExplanationData,
    PooledData,
    SetMassData,
)
from evshell.render.wording import counted
from evshell.words import in_words

_IDEAS = {
    "dempster": "Throws the conflict away and rescales what the sources agree on.",
    "conjunctive": "Leaves the conflict on the empty set: the truth may lie outside the frame.",
    "disjunctive": "Assumes only that one source is right, and so takes unions.",
    "yager": "Turns the conflict into ignorance.",
    "dubois_prade": "Where sources clash, assumes that one of them is right.",
    "pcr5": "Returns each clash to the sets that caused it, in proportion to their masses.",
    "pcr6": "As pcr5, but a set that several sources name claims the sum of their masses.",
    "murphy": "Averages the sources, then applies Dempster's rule to copies of the average.",
    "deng": "As murphy, but a source counts as far as the others support it.",
    "er": "Each source decides only its weight's share; what stays undecided is dropped.",
    "cautious": "For sources that may share evidence: what is said twice counts once.",
}
_MOST_VALUES, _MOST_SETS, _MOST_SOURCES = 9, 6, 12
_NAME_WIDTH = 14
# Four places, since the rules part ways where conflict is within a thousandth of 1.
_figure = FigureWriter(places=4)


def blocks(data: Combinations) -> Iterator[Block]:
    if not data.sources:
        yield Paragraph(
            f"No source speaks about {name_of(data.frame)}: there is nothing to combine."
        )
        return
    yield Group(list(_sources(data)))
    yield from _intervals(data)
    yield Group([line for rule in data.rules for line in _account(data.frame, rule)])


def _masses(frame: Variable, mass: Mass) -> str:
    def name(mask: int) -> str:
        if mask in (0, frame.everything):
            return "the whole frame" if mask else "the empty set"
        values = values_named(frame, frame.named(mask))
        return f"{{{', '.join(values[:6])}{', ...' * (len(values) > 6)}}}"

    heaviest = nlargest(_MOST_SETS, mass.masks.items(), lambda item: (round(item[1], 12), -item[0]))
    parts = [f"{name(mask)} {_figure(m)}" for mask, m in heaviest]
    more = len(mass) - len(parts)
    return ", ".join(parts) + (f" and {counted(more, 'lighter set')}" if more else "")


def _sources(data: Combinations) -> Iterator[Block]:
    named = {name for name, _ in data.sources}.union(data.left_out)
    names = {s.name: source_name(s) for s in data.all_sources if s.name in named}
    names |= {f"answer:{name}": f"answer:{v.title}" for name, v in data.variables.items()}
    yield Heading(f"Sources about {name_of(data.frame)}", 2)
    for name, mass in data.sources[:_MOST_SOURCES]:
        yield Paragraph(f"{names.get(name, name)}: {_masses(data.frame, mass)}", lead="  ", hang=4)
    yield from left_out(len(data.sources) - _MOST_SOURCES, "more source")
    if others := [names.get(name, name) for name in data.left_out]:
        yield Paragraph(
            f"Left out, as about other frames: {in_words(others)}.",
            hang=2,
        )
    if data.conflict == 0:
        yield Paragraph("Conflict: none.")
    elif data.conflict:
        amount = "total" if data.total_conflict else _figure.conflict(data.conflict)
        yield Paragraph(
            f"Conflict: {amount}. That share of the evidence agrees on no value, and each rule "
            "has its own remedy.",
            "warning" if data.conflict >= HIGH_CONFLICT else "plain",
            hang=2,
        )


def _intervals(data: Combinations) -> Iterator[Block]:
    """Bel and Pl by rule, of the values that rank highest over all the rules."""
    found = [rule.intervals for rule in data.rules if rule.intervals]
    if not found:
        return
    scores = [sum(map(sum, intervals)) for intervals in zip(*found, strict=True)]
    shown = sorted(nlargest(_MOST_VALUES, range(len(scores)), scores.__getitem__))
    rows = []
    for rule in data.rules:
        if rule.intervals:
            cells = [" ".join(map(_figure, rule.intervals[place])) for place in shown]
        else:
            cells = ["no result"] * len(shown)
        rows.append((rule.rule, *cells))
    values = values_named(data.frame, data.frame.values)
    headings = ("\nrule", *(f"{values[place]}\nBel    Pl" for place in shown))
    yield Table(headings, rows, "l" * len(headings), indent=0, split=True)
    yield from left_out(len(scores) - len(shown), "more value", ", ranked no higher")


def _account(frame: Variable, rule: Pooled) -> Iterator[Block]:
    yield Paragraph(_IDEAS[rule.rule], lead=rule.rule.ljust(_NAME_WIDTH), hang=_NAME_WIDTH)
    if rule.mass is None:
        yield Paragraph(f"No result: {rule.reason}.", lead=" " * _NAME_WIDTH)
    else:
        yield Paragraph(f"Gives {_masses(frame, rule.mass)}.", lead=" " * _NAME_WIDTH)


def combinations_data(data: Combinations, common: ExplanationData) -> CombinationsData:
    def masses(mass: Mass) -> list[SetMassData]:
        ranked = sorted(mass.masks.items(), key=lambda item: (-item[1], item[0]))
        return [{"set": list(data.frame.named(mask)), "mass": share} for mask, share in ranked]

    def result(rule: Pooled) -> PooledData:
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
        **common,
    }
