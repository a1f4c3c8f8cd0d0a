"""Sheets of problems in any of the three calculi, and their worked solutions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import SystemRandom
from typing import Literal

from evshell.api.teaching import dempster
from evshell.api.teaching.problems import (
    CONFLICTS,
    ConflictLevel,
    Problem,
    ProblemSize,
    draw_problem,
)
from evshell.api.teaching.questions import ExerciseQuestion
from evshell.api.teaching.stories import StoryProblem, bayes_problem, certainty_problem
from evshell.errors import Error, option
from evshell.io.files import AnyPath, write_text
from evshell.render.document import (
    Blanks,
    Block,
    Heading,
    Item,
    Items,
    PageBreak,
    Paragraph,
    Room,
)
from evshell.render.formats import SUFFIXES, Renderable, rendered
from evshell.render.wording import decimal

Topic = Literal["ds", "bayes", "cf"]
AnyProblem = Problem | StoryProblem
TITLES: dict[Topic, str] = {
    "ds": "Exercises on Dempster's rule",
    "bayes": "Exercises on Bayes's rule",
    "cf": "Exercises on certainty factors",
}
# The least and the most of each option.
LIMITS = {"count": (1, 200), "values": (2, 6), "sources": (2, 4), "sets": (1, 3)}
NAME_AND_DATE = Blanks(["Name", "Date"])


@dataclass(frozen=True, slots=True)
class Exercise(Renderable):
    """A sheet of problems. `problems[0].rules` is the first as a knowledge base."""

    problems: tuple[AnyProblem, ...]
    solution: bool
    topic: Topic = "ds"

    def document(self) -> Iterator[Block]:
        """With no solutions it is a worksheet. Solutions come last, on a new page."""
        several = len(self.problems) > 1
        numbered = {f" {n}" if several else "": each for n, each in enumerate(self.problems, 1)}
        if not self.solution:
            yield NAME_AND_DATE
        for number, problem in numbered.items():
            if not self.solution and problem is not self.problems[0]:
                yield PageBreak()
            yield Heading(f"Problem{number}: {problem.title} (seed {problem.seed})")
            yield from statement_of(problem)
            yield from self._asked(problem)
        if self.solution:
            yield PageBreak()
            for number, problem in numbered.items():
                yield Heading(f"Solution{number}: {problem.title}")
                yield from _solution(problem, with_method=problem is self.problems[0])

    def _asked(self, problem: AnyProblem) -> Iterator[Block]:
        if isinstance(problem, Problem):
            tasks = dempster.tasks(problem)
        else:
            tasks = [(question.text, place_to_answer()) for question in problem.questions]
        if self.solution:
            yield Items([Item(text) for text, _ in tasks], numbered=True)
            return
        for number, (text, place) in enumerate(tasks, 1):
            yield from (Paragraph(f"{number}. {text}", "strong"), *place)

    def write(self, path: AnyPath, *, replace: bool = False) -> None:
        """The suffix sets the format: .txt, .md, .tex, .html or, for one problem, .ev."""
        suffix = Path(path).suffix.lower()
        if suffix == ".ev" and len(self.problems) == 1:
            text = self.problems[0].rules
        elif suffix in SUFFIXES:
            text = rendered(SUFFIXES[suffix], TITLES[self.topic], self.document())
        else:
            names = ", ".join(SUFFIXES)
            raise Error(f"cannot write {path}: end its name in {names} or, for one problem, .ev")
        write_text(path, text.rstrip() + "\n", replace=replace)


def exercise(
    seed: int | None = None,
    *,
    topic: Topic = "ds",
    count: int = 1,
    solution: bool = True,
    values: int = 3,
    sources: int = 2,
    sets: int = 2,
    conflict: ConflictLevel = "low",
) -> Exercise:
    """`count` problems, from consecutive seeds. The same seed and options give the same ones.

    One on `ds` has a frame of `values` values, and `sources` sources that put mass on `sets` sets.
    """
    first = SystemRandom().randrange(100_000) if seed is None else seed
    shape = ProblemSize(values, sources, sets, conflict)
    check_options(topic, first, count, shape)
    return Exercise(tuple(draw(topic, first + n, shape) for n in range(count)), solution, topic)


def check_options(topic: Topic, seed: int, count: int, shape: ProblemSize) -> None:
    sizes = (count, shape.values, shape.sources, shape.sets)
    for (name, (least, most)), given in zip(LIMITS.items(), sizes, strict=True):
        if not isinstance(given, int) or not least <= given <= most:
            raise Error(f"{name} is a whole number from {least} to {most}, not {given!r}")
    if shape.conflict not in CONFLICTS:
        raise Error(f"conflict is none, low or high, not {shape.conflict!r}")
    if not isinstance(seed, int) or seed < 0:
        raise Error(f"seed is a whole number, 0 or more, not {seed!r}")
    if topic not in TITLES:
        raise Error(f"topic is ds, bayes or cf, not {topic!r}")
    if topic != "ds" and shape != ProblemSize():
        names = option("--values, --sources, --sets and --conflict", "its size and conflict")
        raise Error(f"only a problem on Dempster's rule takes {names}")


def draw(topic: Topic, seed: int, shape: ProblemSize) -> AnyProblem:
    if topic == "ds":
        return draw_problem(seed, shape)
    return bayes_problem(seed) if topic == "bayes" else certainty_problem(seed)


def statement_of(problem: AnyProblem) -> list[Block]:
    return list(dempster.statement(problem) if isinstance(problem, Problem) else problem.statement)


def questions_of(problem: AnyProblem) -> Sequence[ExerciseQuestion]:
    return dempster.questions(problem) if isinstance(problem, Problem) else problem.questions


def place_to_answer(lines: int = 2) -> list[Block]:
    return [Room(lines), Blanks(["Answer"])]


def worked(questions: Sequence[ExerciseQuestion]) -> Items:
    items = (Item(q.text, [f"{q.working} = {decimal(q.value, 4)}"]) for q in questions)
    return Items(tuple(items), numbered=True)


def _solution(problem: AnyProblem, with_method: bool) -> Iterator[Block]:
    if isinstance(problem, Problem):
        yield from dempster.solution(problem, with_method)
        return
    if with_method:
        yield Paragraph(problem.method)
    yield worked(problem.questions)
