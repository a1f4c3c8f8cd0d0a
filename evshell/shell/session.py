"""A consultation in progress. It reads no keys and prints nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from evshell.api.bundled import locate
from evshell.consult.inference import Inference
from evshell.consult.report import modes_named
from evshell.engine.options import Options
from evshell.errors import Error
from evshell.language.answers import Given, find_variable, parse_answer
from evshell.language.model import Mode, RuleBase
from evshell.language.propositions import mentioned
from evshell.language.reading import extend, read_file, read_queries, read_text
from evshell.language.writing import write_answer
from evshell.shell.saving import TYPED, resumed


@dataclass(frozen=True)
class State:
    """All that `undo` brings back."""

    kb: RuleBase
    options: Options
    origin: Path | None = None  # the file that was loaded
    typed: tuple[str, ...] = ()  # the statements added since
    given: Mapping[str, Given] = field(default_factory=dict)  # in order; None is `unknown`
    mode: str = "ds"
    focus: str = ""  # queries in place of the knowledge base's own

    @cached_property
    def inference(self) -> Inference:
        answers = {name: answer for name, answer in self.given.items() if answer is not None}
        return Inference(self._focused() if self.focus else self.kb, answers, self.options)

    def _focused(self) -> RuleBase:
        queries = read_queries(self.kb, self.focus)
        sought = {v.name for query in queries for v in mentioned(query.proposition)}
        questions = {name: q for name, q in self.kb.questions.items() if name not in sought}
        return replace(self.kb, queries=queries, questions=questions)

    @property
    def modes(self) -> tuple[Mode, ...]:
        return modes_named(self.mode)

    def answered(self, answers: Mapping[str, Given]) -> "State":
        """With more answers. Raises if they give some rule a mass that is not valid."""
        return replace(self, given={**self.given, **answers}).checked()

    def checked(self) -> "State":
        _ = self.inference.pieces
        return self


class Session:
    """Each method makes one change, which `undo` takes back, or raises and changes nothing."""

    def __init__(self, options: Options | None = None, encoding: str | None = None) -> None:
        self.encoding = encoding
        self.state = State(read_text("", "<empty>"), options or Options())
        self._past: list[tuple[str, State]] = []

    @property
    def kb(self) -> RuleBase:
        return self.state.kb

    @property
    def inference(self) -> Inference:
        return self.state.inference

    def change(self, what: str, state: State) -> None:
        self._past.append((what, self.state))
        self.state = state

    def undo(self) -> str:
        """Says what was undone."""
        if not self._past:
            raise Error("there is nothing to undo")
        what, self.state = self._past.pop()
        return what

    def forget_past(self) -> None:
        self._past.clear()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        before = self.state, list(self._past)
        try:
            yield
        except BaseException:
            self.state, self._past = before
            raise

    def observe(self, answers: Mapping[str, Given]) -> None:
        self.change(f"the answer to {', '.join(answers)}", self.state.answered(answers))

    def retract(self, *names: str) -> None:
        found = [find_variable(self.kb, name).name for name in names]
        kept = {name: given for name, given in self.state.given.items() if name not in found}
        self.change(f"retracting {', '.join(found)}", replace(self.state, given=kept))

    def reset(self) -> None:
        self.change("the reset", replace(self.state, given={}))

    def set_mode(self, mode: str) -> None:
        modes_named(mode)
        self.change(f"the change to mode {mode}", replace(self.state, mode=mode))

    def set_focus(self, queries: str) -> None:
        self.change("the change of focus", replace(self.state, focus=queries).checked())

    def add(self, statements: str) -> None:
        kb = extend(self.kb, statements, TYPED)
        state = replace(self.state, kb=kb, typed=(*self.state.typed, statements))
        self.change(f"the statement `{' '.join(statements.split())}`", state.checked())

    def load(self, name: str) -> None:
        """Start afresh on a file or a bundled name; a saved consultation brings its answers."""
        path = locate(name)
        kb = read_file(path, self.encoding)
        given, mode = resumed(kb)
        state = State(kb, self.state.options, path.absolute(), (), given, mode or self.state.mode)
        self.change(f"loading {name}", state)

    def reload(self) -> list[str]:
        """Read the file again, keeping what was typed. Says why any answer no longer fits."""
        old = self.state
        if old.origin is None:
            raise Error("no file has been loaded")
        kb = read_file(old.origin, self.encoding)
        if old.typed:
            kb = extend(kb, "\n".join(old.typed), TYPED)
        given, misfits = {}, []
        for name, answer in old.given.items():
            try:
                variable = find_variable(kb, name)
                written = write_answer(old.kb.variables[name], answer)
                given[variable.name] = parse_answer(
                    kb, variable, None if answer is None else written
                )
            except Error as error:
                misfits.append(f"Dropped the answer to {name}: {error}.")
        focus = old.focus
        try:
            if focus:
                read_queries(kb, focus)
        except Error:
            misfits.append(f"Dropped the focus on {focus}, which no longer fits.")
            focus = ""
        self.change("the reload", replace(old, kb=kb, given=given, focus=focus).checked())
        return misfits
