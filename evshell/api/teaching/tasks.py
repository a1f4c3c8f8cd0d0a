"""Marking a task: the learner's rules must behave as the model ones do, however they are worded."""

from functools import reduce
from math import isclose

from evshell.api.consultation import Consultation
from evshell.api.teaching.lesson import WritingTask
from evshell.consult.report import each_value, figures_of
from evshell.errors import Error, TotalConflict
from evshell.language.answers import match_names
from evshell.language.model import Mode
from evshell.language.variables import Variable
from evshell.render.wording import decimal
from evshell.words import fold, listed, shown

_MODES: dict[Mode, str] = {"ds": "", "bayes": " in the Bayesian mode"}


def first_difference(task: WritingTask, attempt: Consultation, model: Consultation) -> str | None:
    """The first way in which an attempt differs from the model, if there is one."""
    for variable in model.kb.variables.values():
        if missing := _undeclared(variable, attempt):
            return missing
    for trial in (*(line.text for line in task.trials), ""):
        situation = f"with {trial}" if trial else "with no answers"
        try:
            found, wanted = _figures(attempt, trial), _figures(model, trial)
        except Error as error:
            return f"{situation}, {error}"
        for subject, figure in wanted.items():
            own = found.get(subject, ())
            if not own or not all(isclose(*x, abs_tol=5e-4) for x in zip(own, figure, strict=True)):
                return f"{situation}, {subject} is {_written(own)} and should be {_written(figure)}"
    return None


class Attempt:
    """The statements typed for one task, of which a later may mend an earlier."""

    def __init__(self, start: Consultation) -> None:
        self._start = start
        self._versions: dict[int, tuple[Consultation, list[str]]] = {}  # by the id of their rules

    def add(
        self, statement: str, now: Consultation, task: WritingTask, model: Consultation
    ) -> tuple[Consultation, str]:
        """The case with the statement, and the earlier statement that it replaced, if any."""
        if id(now.kb) in self._versions:
            typed = self._versions[id(now.kb)][1]
        else:  # the first try, or the learner has changed the rules in another way
            self._start, typed = now, []
        # A full draft is mended first; one that is still short is first added to.
        places = list(reversed(range(len(typed))))
        order = [*places, None] if len(typed) >= len(task.model) else [None, *places]
        valid, errors = [], []
        for place in order:
            kept = [each for n, each in enumerate(typed) if n != place]
            try:
                case = reduce(Consultation.add, [*kept, statement], self._start)
            except Error as error:
                errors.append(error)
            else:
                valid.append((case, [*kept, statement], "" if place is None else typed[place]))
        if not valid:
            raise errors[0]
        right = (each for each in valid if not first_difference(task, each[0], model))
        case, statements, dropped = next(right, valid[0])
        self._versions[id(case.kb)] = case, statements
        return now.switch_to(case, case.last_step), dropped


def _undeclared(wanted: Variable, attempt: Consultation) -> str | None:
    names = match_names(wanted.name, attempt.kb.variables)
    own = attempt.kb.variables[names[0]] if names else None
    if own is None or own.kind != wanted.kind:
        return f"there is no {wanted.kind} called {shown(wanted.name)}"
    if set(map(fold, own.values)) != set(map(fold, wanted.values)):
        return f"{shown(own.name)} should have the values {listed(wanted.values)}"
    return None


def _figures(case: Consultation, trial: str) -> dict[str, tuple[float, ...]]:
    inference = case.reset().answer(trial).inference
    found = {}
    for mode, suffix in _MODES.items():
        for frame in (v for v in case.kb.variables.values() if v.kind == "frame"):
            try:
                figures = figures_of(inference, mode, each_value(frame))
            except TotalConflict:
                continue
            for value, figure in zip(frame.values, figures, strict=True):
                found[f"`{fold(frame.name)} is {fold(value)}`{suffix}"] = figure or ()
    return found


def _written(figure: tuple[float, ...]) -> str:
    text = ", ".join(map(decimal, figure)) or "in total conflict"
    return f"[{text}]" if len(figure) > 1 else text
