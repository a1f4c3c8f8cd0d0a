"""Rules that are valid, but seldom mean what their author thinks."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from evshell.belief.tolerance import is_whole
from evshell.language.diagnostics import Diagnostic, warning
from evshell.language.expressions import Constant
from evshell.language.model import Answer, RuleBase, Source
from evshell.language.propositions import TRUE, Is, all_of, any_of, conditions, mentioned
from evshell.language.regions import Box, Extent, boxes, is_impossible, overlap
from evshell.language.variables import Variable, members
from evshell.words import listed, shown

_CLASH_WORK = 300_000  # comparisons, so that lint stays quick on a large decision table


def commas_as_and(kb: RuleBase) -> Iterator[Diagnostic]:
    for source in kb.stated:
        frames = [v for claim in source.claims for v in mentioned(claim.conclusion)]
        if len(source.claims) > 1 and len(frames) == len(set(frames)) > 1:
            yield warning(
                "comma-is-not-and",
                source.span,
                f"commas separate alternatives: {shown(source.name)} gives no belief that its "
                f"claims on {listed(v.name for v in frames)} hold together",
                "write one rule for each, or join them with `and`",
            )


def cause_to_sign(kb: RuleBase) -> Iterator[Diagnostic]:
    """A sign that rules only ever predict: seeing it rules nothing out, so it tells nothing."""
    harmless: dict[Variable, int] = {}  # the values that no conclusion speaks against
    in_premises = {v for source in kb.sources for v in mentioned(source.premise)}
    for source in kb.sources:
        for claim in source.claims:
            for c in conditions(claim.conclusion):
                for variable in mentioned(c):
                    holds = c.holds if isinstance(c, Is) else 0
                    harmless[variable] = harmless.get(variable, holds) & holds
    queried = {v for query in kb.queries for v in mentioned(query.proposition)}
    reports = (claim.conclusion for s in kb.sources if s.premise == TRUE for claim in s.claims)
    seen = {v for p in reports for v in mentioned(p)} - queried
    seen.update(kb.variables[name] for name in kb.questions)
    signs = {v for v in seen if harmless.get(v)} - in_premises
    for source in kb.sources if signs else ():
        frames = (v for v in mentioned(source.premise) if v.kind == "frame")
        cause = next((v for v in frames if v in queried or v.name not in kb.questions), None)
        concluded = (v for claim in source.claims for v in mentioned(claim.conclusion))
        if cause and (sign := next((v for v in concluded if v in signs), None)):
            signs.remove(sign)
            yield warning(
                "cause-to-sign",
                source.span,
                f"this does not make {shown(sign.name)} a sign of {shown(cause.name)}: "
                "seeing it as predicted adds no belief in the cause",
                "write the rule from sign to cause, or also say what happens without the cause",
            )


def denied_premises(kb: RuleBase) -> Iterator[Diagnostic]:
    """`if P then Q` means `not P or Q`, which is just `not P` where Q excludes P."""
    for source in kb.stated:
        if is_impossible(source.premise):
            continue
        for claim in source.claims:
            both = all_of([source.premise, claim.conclusion])
            if is_impossible(both) and not is_impossible(claim.conclusion):
                yield warning(
                    "denies-premise",
                    source.span,
                    f"a conclusion of {shown(source.name)} denies its own premise, so it only "
                    "counts against that premise, and gives the conclusion no support",
                    "a frame has one value; conclude on a second frame, such as the final choice",
                )
                break


def answer_as_target(kb: RuleBase) -> Iterator[Diagnostic]:
    for case in kb.cases:
        for expectation in case.expectations:
            p = expectation.query.proposition if expectation.query else None
            if expectation.mode != "bayes" or not expectation.figures or not isinstance(p, Is):
                continue
            answer = case.answers.get(p.variable.name)
            if answer == Answer(p.holds, expectation.figures[0]) and 0 < expectation.figures[0] < 1:
                yield warning(
                    "answer-is-evidence",
                    expectation.span,
                    f"`@` on the frame {shown(p.variable.name)} is one more piece of evidence, "
                    "not the figure that it must end up with",
                )


def certain_clashes(kb: RuleBase) -> Iterator[Diagnostic]:
    """One pair for each frame: certain rules that some answers fire together, and that disagree."""
    rows: dict[Variable, list[tuple[Source, Box, int]]] = defaultdict(list)
    for source in filter(_is_certain, kb.sources):
        if all(v.name in kb.questions for v in mentioned(source.premise)):
            for frame, allowed in _allowed(source).items():
                rows[frame] += [(source, box, allowed) for box in boxes(source.premise) or ()]
    for frame, table in rows.items():
        if pair := _first_clash(table):
            first, second = pair
            yield warning(
                "certain-clash",
                second.span,
                f"{shown(first.name)} and {shown(second.name)} are certain, can fire together "
                f"and disagree on {shown(frame.name)}: that is total conflict",
                "lower a mass below 1, or make their premises exclude each other",
                first.span,
            )


def _is_certain(source: Source) -> bool:
    masses = [claim.mass.value for claim in source.claims if isinstance(claim.mass, Constant)]
    return source.reliability == Constant(1) and is_whole(math.fsum(masses), len(masses))


def _allowed(source: Source) -> dict[Variable, int]:
    """The values that a certain source leaves to each frame that it restricts."""
    claims = (claim.conclusion for claim in source.claims if claim.mass != Constant(0))
    found = boxes(any_of(claims), exact=False) or [{}]
    allowed = {frame: 0 for frame in found[0] if all(frame in box for box in found)}
    for frame in allowed:
        for box in found:
            allowed[frame] |= extent if isinstance(extent := box[frame], int) else 0
    return allowed


def _first_clash(table: list[tuple[Source, Box, int]]) -> tuple[Source, Source] | None:
    # Sets of rows are bits. None stands for the conclusion, beside the premise's variables.
    rows_with: dict[Variable | None, dict[Extent, int]] = defaultdict(lambda: defaultdict(int))
    for row, (_, box, allowed) in enumerate(table):
        rows_with[None][allowed] |= 1 << row
        for variable, extent in box.items():
            rows_with[variable][extent] |= 1 << row
    work = 0

    @cache
    def apart(variable: Variable | None, extent: Extent) -> int:
        nonlocal work
        work += len(rows_with[variable])
        return sum(rows for e, rows in rows_with[variable].items() if not overlap(extent, e))

    for source, box, allowed in table:
        rivals = apart(None, allowed)
        for variable, extent in box.items():
            rivals &= ~apart(variable, extent)
        for row in members(rivals):
            return source, table[row][0]
        if work > _CLASH_WORK:
            break
    return None
