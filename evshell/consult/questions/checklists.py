"""Questions that are better asked together: a group, or a long flat list of findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from evshell.language.model import RuleBase
from evshell.language.propositions import TRUE, Is, conditions

LONG = 10  # findings; fewer are as quickly asked one by one
SHOWN = 8  # of a long list, at a time


@dataclass(frozen=True, slots=True)
class Checklist:
    heading: str | None  # of a group; None for a long list, which asks "what do you see?"
    names: tuple[str, ...]  # the yes/no questions that may be ticked
    shown: tuple[str, ...]  # those to list; none at the opening of a long list


def findings(kb: RuleBase) -> list[str]:
    """The plain yes/no inputs, in no group, that some rule wants to be yes."""
    wanted = {
        p.variable.name
        for source in kb.sources
        for p in conditions(source.premise)
        if isinstance(p, Is) and p.variable.kind == "input"
        if p.variable.yes is not None and p.holds == 1 << p.variable.yes
    }
    return [
        name
        for name, question in kb.questions.items()
        if name in wanted and question.group is None and question.when == TRUE
        if question.cost <= 1
    ]


def checklist(kb: RuleBase, ranked: Sequence[str], ready: Sequence[str]) -> Checklist | None:
    """The checklist that holds the best of the `ranked` questions, if one does."""
    if not ranked:
        return None
    if heading := kb.questions[ranked[0]].group:
        names = tuple(name for name in ready if kb.questions[name].group == heading)
        return Checklist(heading, names, names)
    flat = set(findings(kb))
    if len(flat) < LONG or ranked[0] not in flat:
        return None
    names = tuple(name for name in ready if name in flat)
    best = tuple(name for name in ranked if name in flat)[:SHOWN]
    return Checklist(None, names, best if len(names) < len(flat) else ())
