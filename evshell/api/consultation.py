"""A consultation: a knowledge base, the answers so far, and what follows from them."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from evshell.api import saving
from evshell.api.options import DEFAULT_OPTIONS, ExplanationKind, Mode, ModeChoice
from evshell.api.result import Result
from evshell.api.rule_file import RuleFile
from evshell.consult.inference import Inference
from evshell.consult.report import Report as Report
from evshell.consult.report import chosen_modes
from evshell.engine import Options
from evshell.errors import Error
from evshell.io.files import AnyPath
from evshell.language import answers as parsing
from evshell.language.answer_lines import parse_line, parse_words
from evshell.language.answers import Given
from evshell.language.frozen import FrozenDict
from evshell.language.phrasing import name_of
from evshell.language.propositions import mentioned
from evshell.language.reading import read_queries
from evshell.language.writing import write_answer
from evshell.words import in_words

if TYPE_CHECKING:
    from evshell.api.explained import Explained
    from evshell.consult.explanations.base import Explanation
    from evshell.consult.questions.checklists import Checklist as Checklist
    from evshell.consult.questions.credit import NextQuestion as NextQuestion
    from evshell.consult.questions.progress import NextStep

# {"fever": "yes"}, the line "fever=yes cough=dry", or the words ["fever=yes", "cough=dry"].
AnyAnswers = Mapping[str, Any] | str | Sequence[str]


class QuestionState(NamedTuple):
    """What a form needs to know of one question."""

    name: str
    label: str  # its label, or else its question, or else its name
    group: str | None
    text: str | None
    values: tuple[str, ...]  # none for a number
    labels: tuple[str, ...] | None  # of the values
    range: tuple[float, float] | None  # of a number; an open end is infinite
    cost: float
    answer: str | None  # as it would be typed; `unknown` if it was passed
    ready: bool  # it has no answer yet, and its `when` holds


@dataclass(frozen=True, eq=False, repr=False)
class Consultation:
    """It never changes: each step returns a new one, which remembers the one before.

    Made by `KnowledgeBase.consult` or `resume`. Figures are computed when first asked for.
    """

    kb: RuleFile
    options: Options = DEFAULT_OPTIONS
    given: Mapping[str, Given] = field(default_factory=dict)  # in order; None is `unknown`
    mode: ModeChoice | None = None
    focus: str = ""  # queries in place of the knowledge base's own
    previous: Consultation | None = None
    last_step: str = ""  # what led here from `previous`, in words

    def __post_init__(self) -> None:
        chosen_modes(self.kb, self.mode)  # raises if there is no such mode
        object.__setattr__(self, "mode", self.mode and self.mode.lower())
        object.__setattr__(self, "given", FrozenDict(self.given))

    def answer(self, answers: AnyAnswers) -> Consultation:
        """With more answers. A new answer replaces the old one, and None passes a question."""
        parsed = parsed_answers(self.kb, answers)
        given = {**self.given, **parsed}
        return self._step(f"the answer to {self._named(list(parsed))}", given=given)

    def tick(self, checklist: Checklist, seen: AnyAnswers) -> Consultation:
        """With a checklist answered. `seen` holds the names or labels that apply, or is a mapping
        from them to answers such as `yes @ 0.8`. The others that were shown become no.

        If nothing is seen, a long list is done with: at its opening all of it becomes no, and
        later what was never shown is passed.
        """
        if not isinstance(seen, Mapping):
            seen = dict.fromkeys([seen] if isinstance(seen, str) else seen, "yes")
        ticked = parsed_answers(self.kb, seen)
        rest: dict[str, str | None] = dict.fromkeys(checklist.shown, "no")
        if not ticked:
            unshown = None if checklist.shown else "no"
            rest = {name: rest.get(name, unshown) for name in checklist.names}
        others = {name: answer for name, answer in rest.items() if name not in ticked}
        given = {**self.given, **ticked, **parsed_answers(self.kb, others)}
        return self._step("the answers to the checklist", given=given)

    def _named(self, names: Sequence[str]) -> str:
        return (
            in_words([name_of(self.kb.variables[name]) for name in names]) if names else "nothing"
        )

    def retract(self, *names: str) -> Consultation:
        """Without some answers, so that their questions are open again."""
        found = [parsing.find_variable(self.kb, name).name for name in names]
        kept = {name: given for name, given in self.given.items() if name not in found}
        return self._step(f"retracting {self._named(found)}", given=kept)

    def reset(self) -> Consultation:
        return self._step("the reset", given={})

    def with_mode(self, mode: ModeChoice | None) -> Consultation:
        """With None, the mode is ds, and Bayes is shown beside it if the file has priors."""
        return self._step(f"the change to mode {mode or 'default'}", mode=mode)

    def with_focus(self, queries: str) -> Consultation:
        """About these queries in place of the file's own. Their frames are no longer asked."""
        return self._step("the change of focus", focus=queries)

    def add(self, statements: str) -> Consultation:
        """With more statements of the rule language."""
        kb = self.kb.extended(statements)
        return self._step(f"the statement `{' '.join(statements.split())}`", kb=kb)

    def change_rule(self, name: str, statement: str) -> Consultation:
        """With a statement in place of a rule. One that starts with `if` keeps the rule's name."""
        return self._step(f"the change to rule {name}", kb=self.kb.with_rule(name, statement))

    def delete_rule(self, name: str) -> Consultation:
        return self._step(f"deleting rule {name}", kb=self.kb.without_rule(name))

    def reload(self) -> tuple[Consultation, list[str]]:
        """With the file read again, and sentences on whatever no longer fits it."""
        kb = self.kb.reloaded()
        given: dict[str, Given] = {}
        misfits = []
        for name, written in self.answers.items():
            try:
                given |= parsed_answers(kb, {name: None if self.given[name] is None else written})
            except Error as error:
                misfits.append(f"Dropped the answer to {name}: {error}.")
        focus = self.focus
        try:
            if focus:
                read_queries(kb, focus)
        except Error:
            misfits.append(f"Dropped the focus on {focus}, which no longer fits.")
            focus = ""
        return self._step("the reload", kb=kb, given=given, focus=focus), misfits

    def open(self, kb: RuleFile, step: str = "loading") -> Consultation:
        """Afresh on another knowledge base. A saved consultation brings its answers and mode."""
        given, mode = saving.resumed(kb, self.mode)
        return Consultation(kb, self.options, given, mode, previous=self, last_step=step)

    def switch_to(self, other: Consultation, step: str) -> Consultation:
        """Another consultation, from which `undo` returns to this one."""
        return replace(other, previous=self, last_step=step)

    def without_history(self) -> Consultation:
        """The same, with nothing to undo."""
        return replace(self, previous=None, last_step="")

    def undo(self) -> Consultation:
        if self.previous is None:
            raise Error("there is nothing to undo")
        return self.previous

    def _step(self, step: str, **changes: Any) -> Consultation:
        after = replace(self, previous=self, last_step=step, **changes)
        _ = after.inference.evidence  # an answer can give a rule a mass that is not valid
        return after

    @property
    def answers(self) -> dict[str, str]:
        """In the order given, and written so that `KnowledgeBase.consult` reads them back."""
        variables = self.kb.variables
        return {name: write_answer(variables[name], given) for name, given in self.given.items()}

    @property
    def modes(self) -> tuple[Mode, ...]:
        """Those that are shown. The first ranks the values and the questions."""
        return chosen_modes(self.kb, self.mode)

    @cached_property
    def inference(self) -> Inference:
        kb = self.kb
        if self.focus:
            queries = read_queries(kb, self.focus)
            sought = {frame.name for query in queries for frame in mentioned(query.proposition)}
            questions = {name: each for name, each in kb.questions.items() if name not in sought}
            # Advice on other frames still shows, but is no reason to leave the focus.
            notes = tuple(
                replace(note, sought=all(v.name in sought for v in mentioned(note.proposition)))
                for note in kb.notes
            )
            kb = replace(kb, queries=queries, questions=questions, notes=notes)
        known = {name: given for name, given in self.given.items() if given is not None}
        return Inference(kb, known, self.options)

    @cached_property
    def result(self) -> Result:
        """Single figures and pictures. Reading one raises TotalConflict if there is one."""
        return Result(self.inference)

    def report(self, *queries: str) -> Report:
        """The figures, verdicts and notes, in the consultation's mode."""
        return self.result.report(*queries, mode=self.mode)

    def explain(
        self,
        kind: ExplanationKind = "why",
        subject: str | None = None,
        *,
        full: bool = False,
        by_answers: bool = False,
    ) -> Explained[Explanation]:
        """Any explanation, in the consultation's mode. See `Result.explain`."""
        return self.result.explain(kind, subject, mode=self.mode, full=full, by_answers=by_answers)

    @property
    def questions(self) -> dict[str, QuestionState]:
        """Every question, in the order of the file."""
        from evshell.consult.questions.open_questions import OpenQuestions

        ready = set(OpenQuestions(self.inference, self.modes[0], self.given).ready)
        answers = self.answers
        described = {}
        for name, question in self.inference.kb.questions.items():
            variable = self.kb.variables[name]
            described[name] = QuestionState(
                name=name,
                label=variable.title,
                group=question.group,
                text=question.text,
                values=variable.values,
                labels=variable.labels,
                range=(variable.low, variable.high) if variable.kind == "number" else None,
                cost=question.cost,
                answer=answers.get(name),
                ready=name in ready,
            )
        return described

    def next_questions(self) -> list[NextQuestion]:
        """Those that can be asked now and bear on the queries, the best first."""
        from evshell.consult.questions.ranking import next_questions

        return next_questions(self.inference, self.result.first_mode(self.mode), self.given)

    @property
    def next_step(self) -> NextStep:
        """Its `questions` are those whose answers could still change a verdict, the best first."""
        from evshell.consult.questions.progress import next_step

        # Before Python 3.12, `cached_property` would make every other consultation wait for this.
        kept: dict[str, NextStep] = vars(self)
        if "next_step" not in kept:
            modes = self.modes if self.mode else None
            kept["next_step"] = next_step(self.inference, modes, self.given)
        return kept["next_step"]

    @property
    def next_question(self) -> NextQuestion | None:
        return self.next_step.question

    @property
    def checklist(self) -> Checklist | None:
        """The questions to ask together, in place of `next_question`, if it is one of them."""
        from evshell.consult.questions.checklists import checklist
        from evshell.consult.questions.open_questions import OpenQuestions

        ranked = [question.name for question in self.next_step.questions]
        ready = OpenQuestions(self.inference, self.modes[0], self.given).ready
        return checklist(self.inference.kb, ranked, ready)

    @property
    def settled(self) -> bool:
        """Whether no answers to the remaining questions could change a verdict or add a note."""
        return self.next_step.settled

    def save(self, path: AnyPath, *, replace: bool = False) -> Saved:
        """Write the rules and the answers to one `.ev` file, which `resume` takes up again."""
        failing = saving.save(self.kb, self.given, self.mode, self.options, path, replace)
        if saving.is_origin(self.kb, path):
            # The file now holds the added statements, which `reload` must not add again.
            return Saved(dataclasses.replace(self, kb=self.kb.reloaded(keep_added=False)), failing)
        return Saved(self, failing)

    def __repr__(self) -> str:
        return f"<Consultation of {self.kb!r}, answers {len(self.given)}>"


class Saved(NamedTuple):
    consultation: Consultation  # the one to go on with
    failing: list[str]  # the file's cases that no longer hold, which were written as comments


def parsed_answers(kb: RuleFile, answers: Any) -> dict[str, Given]:
    """From any of the forms of `AnyAnswers`."""
    if answers is None:
        return {}
    if isinstance(answers, str):
        return parse_line(kb, answers)
    if isinstance(answers, list | tuple) and all(isinstance(word, str) for word in answers):
        return parse_words(kb, answers)
    if not hasattr(answers, "items"):
        raise Error(f"answers are given as {{name: answer}}, not as {type(answers).__name__}")
    return parsing.parse_pairs(kb, answers.items())
