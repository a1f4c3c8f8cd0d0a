"""What a consultation is to decide, and the questions and rules that are still open."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from evshell.consult.explanations.contributors import by_frame, concluded
from evshell.consult.inference import Inference
from evshell.consult.report import each_value, figures_of, verdict_of
from evshell.consult.verdict import Verdict
from evshell.engine import can_fire
from evshell.language.model import Mode, Query, Source, numbers_needed
from evshell.language.propositions import (
    FALSE,
    TRUE,
    Compare,
    Is,
    Join,
    Proposition,
    at_least,
    mentioned,
    negate,
)
from evshell.language.variables import YES_NO, Variable


@dataclass(frozen=True, slots=True)
class Goal:
    """Something that gets a verdict: a frame, or a proposition taken as a yes/no frame."""

    frame: Variable
    hypotheses: Sequence[Proposition]  # one for each of the frame's values


def goals_of(queries: Sequence[Query]) -> list[Goal]:
    frames = dict.fromkeys(query.whole for query in queries if query.whole)
    return [Goal(frame, each_value(frame)) for frame in frames] + [
        Goal(Variable(q.text, "frame", YES_NO), [q.proposition, negate(q.proposition)])
        for q in queries
        if not q.whole
    ]


def hypotheses_of(goals: Sequence[Goal]) -> list[Proposition]:
    return [p for goal in goals for p in goal.hypotheses]


def rows_of(goals: Sequence[Goal]) -> Iterator[tuple[Goal, slice]]:
    """Where each goal stands in `hypotheses_of`."""
    start = 0
    for goal in goals:
        end = start + len(goal.hypotheses)
        yield goal, slice(start, end)
        start = end


def verdicts_of(inference: Inference, mode: Mode, goals: Sequence[Goal]) -> list[Verdict | None]:
    figures = figures_of(inference, mode, hypotheses_of(goals))
    error = inference.errors[mode]
    return [verdict_of(goal.frame, mode, figures[rows], error) for goal, rows in rows_of(goals)]


class OpenQuestions:
    """What more answers could bring. `passed` names the questions that were answered `unknown`."""

    def __init__(self, inference: Inference, mode: Mode, passed: Collection[str] = ()) -> None:
        self.inference, self.kb, self.mode = inference, inference.kb, mode
        self.case = inference.evidence.cases
        self.goals = goals_of(self.kb.queries)
        left = [n for n in self.kb.questions if n not in inference.answers and n not in passed]
        # The questions that may be asked now, in the order of the file.
        self.ready = [n for n in left if can_fire(self.kb.questions[n].when, self.case)]
        self.unlocking = list(self.ready)  # and then those that answers could unlock, in turn
        self.open = set(self.ready)
        while unlocked := [
            n for n in left if n not in self.open and self.precondition(n) is not FALSE
        ]:
            self.unlocking += unlocked
            self.open.update(unlocked)

    def precondition(self, name: str) -> Proposition:
        """What a question's `when` still needs."""
        return self.remainder(self.kb.questions[name].when, doubts=False)

    def remainder(self, p: Proposition, doubts: bool = True) -> Proposition:
        """A premise without the conditions that are met beyond doubt; FALSE if it never can be."""
        if isinstance(p, Is):
            if p.variable.kind == "frame":
                return p
            if p.variable.name in self.open:
                return p if p.holds else FALSE
            given = self.case.choices.get(p.variable.name)
            if doubts and given and given.confidence < 1:
                return p if can_fire(p, self.case) else FALSE
        elif isinstance(p, Compare):
            if self._awaits(mentioned(p)):
                return p
        elif isinstance(p, Join):
            return at_least(p.needed, (self.remainder(part, doubts) for part in p.parts))
        else:
            return p
        return TRUE if can_fire(p, self.case) else FALSE

    def _awaits(self, numbers: Sequence[Variable]) -> bool:
        """Whether some of these are missing, and all that are may yet be answered."""
        missing = [v.name for v in numbers if v.name not in self.inference.answers]
        return bool(missing) and self.open.issuperset(missing)

    def missing_numbers(self, source: Source) -> list[Variable]:
        return [v for v in numbers_needed(source) if v.name not in self.inference.answers]

    @cached_property
    def live(self) -> dict[Source, Proposition]:
        """The sources that speak or yet could, each with the remainder of its premise."""
        live = {}
        numeric = any(v.kind == "number" for v in self.kb.variables.values())
        for source in self.kb.sources:
            left = self.remainder(source.premise)
            missing = self.missing_numbers(source) if numeric else ()
            if left is not FALSE and (not missing or self._awaits(missing)):
                live[source] = left
        return live

    def awaited(self, source: Source) -> list[str]:
        """The open questions that a live source's premise or masses wait for."""
        waiting = (*mentioned(self.live[source]), *numbers_needed(source))
        return [v.name for v in waiting if v.kind != "frame" and v.name in self.open]

    def with_prerequisites(self, names: Collection[str]) -> set[str]:
        """These questions, and those whose answers could unlock them."""
        found, pending = set(names), list(names)
        while pending:
            needed = {v.name for v in mentioned(self.precondition(pending.pop()))}
            earlier = (needed & self.open) - found
            found |= earlier
            pending += earlier
        return found

    @cached_property
    def concluding(self) -> dict[Variable, list[Source]]:
        """The live sources that conclude something about each frame."""
        return by_frame(self.live, concluded)

    @cached_property
    def upstream(self) -> list[Variable]:
        """The frames that chain to the goals, each after those that it needs, cycles aside."""
        order: list[Variable] = []
        seen: set[Variable] = set()
        pending = [(v, False) for p in hypotheses_of(self.goals) for v in mentioned(p)]
        while pending:
            frame, finished = pending.pop()
            if finished:
                order.append(frame)
            elif frame not in seen and frame.kind == "frame":
                seen.add(frame)
                pending.append((frame, True))
                for source in self.concluding.get(frame, ()):
                    pending += [(v, False) for v in mentioned(self.live[source])]
        return order
