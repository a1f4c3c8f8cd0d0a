"""Warnings about a valid knowledge base."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from evshell.language import traps
from evshell.language.diagnostics import Diagnostic, warning
from evshell.language.expressions import Constant, variables_read
from evshell.language.model import RuleBase, Source
from evshell.language.propositions import (
    TRUE,
    And,
    Is,
    Or,
    Proposition,
    all_of,
    conditions,
    mentioned,
    negate,
)
from evshell.language.regions import is_impossible
from evshell.language.variables import Variable, members
from evshell.words import fold, listed, shown

_CATCH_ALLS = frozenset({"other", "others", "none", "nothing", "unknown", "something_else"})


def lint(kb: RuleBase) -> list[Diagnostic]:
    checks = (
        *(_idle_sources, _unsupported_frames, _unused, _unspoken_values, _duplicates),
        *(_unasked, _idle_notes, _empty_cases),
        *(traps.commas_as_and, traps.cause_to_sign, traps.denied_premises),
        *(traps.answer_as_target, traps.certain_clashes),
    )
    files = {name: place for place, name in enumerate(kb.texts)}
    return sorted(
        (found for check in checks for found in check(kb)),
        key=lambda d: (files.get(d.span.file, 0), d.span.line, d.span.column),
    )


def _idle_sources(kb: RuleBase) -> Iterator[Diagnostic]:
    for source in kb.stated:
        name = shown(source.name)
        claims = [claim.conclusion for claim in source.claims if claim.mass != Constant(0)]
        if is_impossible(source.premise):
            message = f"{name} can never fire: its premise cannot be true"
            hint = "a variable has one value at a time, and a number stays in its range"
            yield warning("never-fires", source.span, message, hint)
        elif not claims or source.reliability == Constant(0):
            why = "its reliability is 0" if claims else "it has no mass"
            yield warning("says-nothing", source.span, f"{name} says nothing: {why}")
        elif all(is_impossible(all_of([source.premise, negate(claim)])) for claim in claims):
            message = f"{name} says nothing: its conclusion holds anyway"
            yield warning("says-nothing", source.span, message)
        elif any(map(is_impossible, claims)):
            message = f"a conclusion of {name} cannot be true"
            hint = "a frame has one value; things that can be true together need a frame each"
            yield warning("impossible-conclusion", source.span, message, hint)


def _concluded(kb: RuleBase) -> set[Variable]:
    return {v for s in kb.sources for claim in s.claims for v in mentioned(claim.conclusion)}


def _unsupported_frames(kb: RuleBase) -> Iterator[Diagnostic]:
    """Frames in premises that nothing supports, and that no reasoning by cases or query needs."""
    supported = _concluded(kb) | {v for query in kb.queries for v in mentioned(query.proposition)}
    covered: dict[Variable, int] = defaultdict(int)
    for source in kb.sources:
        for c in conditions(source.premise):
            for variable in mentioned(c):
                covered[variable] |= c.holds if isinstance(c, Is) else variable.everything
    for frame, mask in covered.items():
        told = frame.name in kb.questions or frame.name in kb.priors
        if not told and frame not in supported and mask != frame.everything:
            yield warning(
                "never-fires",
                frame.span,
                f"rules that need {shown(frame.name)} can never fire: nothing gives evidence of it",
                "make it an `input`, add `ask`, or conclude it in a rule",
            )


def _unused(kb: RuleBase) -> Iterator[Diagnostic]:
    used = _concluded(kb)
    for source in kb.sources:
        used.update(mentioned(source.premise), variables_read(source.reliability))
        used.update(v for claim in source.claims for v in variables_read(claim.mass))
    used.update(v for question in kb.questions.values() for v in mentioned(question.when))
    used.update(v for note in kb.notes for v in mentioned(note.when))
    used.update(v for quantity in kb.quantities for v in variables_read(quantity.expression))
    for name, variable in kb.variables.items():
        if variable in used or name in kb.priors or variable.open:
            continue
        if variable.kind != "frame":
            message = f"no rule uses the {variable.kind} {shown(name)}"
            yield warning("unused-input", variable.span, message)
        elif kb.sources and name not in kb.questions:
            message = f"no rule speaks of the frame {shown(name)}"
            yield warning("unused-frame", variable.span, message)


def _unspoken_values(kb: RuleBase) -> Iterator[Diagnostic]:
    spoken: dict[Variable, int] = defaultdict(int)
    for source in kb.sources:
        for p in (source.premise, *(claim.conclusion for claim in source.claims)):
            for c in conditions(p):
                for variable in mentioned(c):
                    spoken[variable] |= c.mask if isinstance(c, Is) else variable.everything
    for frame in (v for v in kb.variables.values() if v.kind == "frame"):
        if len(frame.values) == 1:
            message = f"{shown(frame.name)} has one value, which is therefore certain"
            hint = "a frame is taken to be complete; if the truth may be another, add an `other`"
            yield warning("complete-frame", frame.span, message, hint)
        # Of two values, to speak of one is to speak of both; a scale is cut by comparisons.
        elif len(frame.values) > 2 and frame in spoken and not frame.numbers:
            rest = (frame.values[i] for i in members(frame.everything ^ spoken[frame]))
            if values := [value for value in rest if fold(value) not in _CATCH_ALLS]:
                message = f"no rule speaks of {listed(values)} in {shown(frame.name)}"
                yield warning("unspoken-value", frame.span, message)


def _shape(p: Proposition) -> Hashable:
    """Equal for propositions that differ only in order or wording."""
    if isinstance(p, And | Or):
        return isinstance(p, And), frozenset(map(_shape, p.parts))
    return (p.variable, p.holds) if isinstance(p, Is) else p


def _duplicates(kb: RuleBase) -> Iterator[Diagnostic]:
    """Rules only: equal pieces of evidence are what several sensors give."""
    seen: dict[Hashable, Source] = {}
    for source in (source for source in kb.sources if source.premise != TRUE):
        # Constant masses are left out: a copy with a new figure is an edit that kept the old rule.
        claims = frozenset(
            (_shape(c.conclusion), None if isinstance(c.mass, Constant) else c.mass)
            for c in source.claims
        )
        first = seen.setdefault((_shape(source.premise), claims, source.reliability), source)
        if first is not source:
            message = f"{shown(source.name)} repeats {shown(first.name)}, so both count"
            hint = "remove one, unless they are independent sources"
            yield warning("duplicate-rule", source.span, message, hint, first.span)


def _unasked(kb: RuleBase) -> Iterator[Diagnostic]:
    for name, question in kb.questions.items():
        variable = kb.variables[name]
        if is_impossible(question.when) or mentioned(question.when) == (variable,):
            message = f"{shown(name)} is never asked: its `when` cannot become true"
            yield warning("never-asked", variable.span, message)


def _idle_notes(kb: RuleBase) -> Iterator[Diagnostic]:
    for note in kb.notes:
        if is_impossible(note.proposition) or is_impossible(note.when):
            message = "this note is never shown: its proposition cannot be true"
            yield warning("never-shown", note.span, message)


def _empty_cases(kb: RuleBase) -> Iterator[Diagnostic]:
    for case in kb.cases:
        if not case.expectations:
            yield warning("empty-case", case.span, f"{shown(case.name)} expects nothing")
