"""Problems on Dempster's rule and their worked solutions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import SystemRandom

from evshell.api.knowledge_base import loads
from evshell.api.teaching.problems import (
    CONFLICTS,
    ConflictLevel,
    Problem,
    ProblemSize,
    draw_problem,
)
from evshell.errors import Error
from evshell.io.files import AnyPath, write_text
from evshell.render.document import Block, Heading, Item, Items, PageBreak, Paragraph, Table
from evshell.render.explanations import explanation_document
from evshell.render.formats import SUFFIXES, Renderable, rendered
from evshell.render.wording import decimal, verdict_sentence

TITLE = "Exercises on Dempster's rule"
# The least and the most of each option.
LIMITS = {"count": (1, 200), "values": (2, 6), "sources": (2, 4), "sets": (1, 3)}


@dataclass(frozen=True, slots=True)
class Exercise(Renderable):
    """A sheet of problems. `problems[0].rules` is the first as a knowledge base."""

    problems: tuple[Problem, ...]
    solution: bool

    def document(self) -> Iterator[Block]:
        """The solutions come last, so that a reader does not meet one too soon."""
        several = len(self.problems) > 1
        numbered = {f" {n}" if several else "": each for n, each in enumerate(self.problems, 1)}
        for number, problem in numbered.items():
            yield Heading(f"Problem{number}: {problem.setting.title} (seed {problem.seed})")
            yield from _statement(problem)
        if self.solution:
            yield PageBreak()
            for number, problem in numbered.items():
                yield Heading(f"Solution{number}: {problem.setting.title}")
                yield from _solution(problem, with_method=problem is self.problems[0])

    def write(self, path: AnyPath, *, replace: bool = False) -> None:
        """The suffix sets the format: .txt, .md, .tex, .html or, for one problem, .ev."""
        suffix = Path(path).suffix.lower()
        if suffix == ".ev" and len(self.problems) == 1:
            text = self.problems[0].rules
        elif suffix in SUFFIXES:
            text = rendered(SUFFIXES[suffix], TITLE, self.document())
        else:
            names = ", ".join(SUFFIXES)
            raise Error(f"cannot write {path}: end its name in {names} or, for one problem, .ev")
        write_text(path, text.rstrip() + "\n", replace=replace)


def exercise(
    seed: int | None = None,
    *,
    count: int = 1,
    solution: bool = True,
    values: int = 3,
    sources: int = 2,
    sets: int = 2,
    conflict: ConflictLevel = "low",
) -> Exercise:
    """`count` problems, from consecutive seeds. The same seed and options give the same ones.

    Each has a frame of `values` values, and `sources` sources that put mass on `sets` sets.
    """
    for (name, (least, most)), given in zip(
        LIMITS.items(), (count, values, sources, sets), strict=True
    ):
        if not isinstance(given, int) or not least <= given <= most:
            raise Error(f"{name} is a whole number from {least} to {most}, not {given!r}")
    if conflict not in CONFLICTS:
        raise Error(f"conflict is none, low or high, not {conflict!r}")
    first = SystemRandom().randrange(100_000) if seed is None else seed
    if not isinstance(first, int) or first < 0:
        raise Error(f"seed is a whole number, 0 or more, not {seed!r}")
    shape = ProblemSize(values, sources, sets, conflict)
    return Exercise(tuple(draw_problem(first + n, shape) for n in range(count)), solution)


def _braced(values: Sequence[str]) -> str:
    return f"{{{', '.join(values)}}}"


def _statement(problem: Problem) -> Iterator[Block]:
    yield Paragraph(
        f"{problem.setting.story} The {problem.setting.frame} is one of {_braced(problem.values)}. "
        "These sources are independent, and each leaves the rest of its mass on the whole frame."
    )
    rows = (
        ("" if place else name, _braced(values), str(tenths / 10))
        for name, claims in problem.sources.items()
        for place, (values, tenths) in enumerate(claims)
    )
    yield Table(("source", "set", "mass"), tuple(rows), "llr")
    pair = f", and of {_braced(problem.pair)}" if problem.pair else ""
    asked = (
        "Combine the sources by Dempster's rule. Give the mass of each set, and the conflict.",
        f"Find the belief and the plausibility of each value{pair}.",
        "Which value leads, by Bel + Pl? Which others have a Pl that reaches its Bel?",
    )
    yield Items(tuple(map(Item, asked)), numbered=True)


def _solution(problem: Problem, with_method: bool) -> Iterator[Block]:
    result = loads(problem.rules).infer()
    method, *working = explanation_document(result.steps(full=True).data)
    if with_method:
        yield method
    for block in working:
        # The frame's heading says nothing here, and the warning names a shell command.
        warns = isinstance(block, Paragraph) and block.tone == "warning"
        if not warns and not isinstance(block, Heading):
            yield block
    if not result.conflict:
        yield Paragraph("The conflict is 0.")
    if problem.pair:
        bel, pl = result.interval(problem.claim(problem.pair))
        yield Paragraph(
            f"For {_braced(problem.pair)}, the sets inside it give Bel = {decimal(bel, 4)}, "
            f"and the sets that meet it give Pl = {decimal(pl, 4)}."
        )
    yield Paragraph(_leaders(result.intervals(problem.setting.frame)))
    yield Paragraph(f"Verdict: {verdict_sentence(result.verdict(problem.setting.frame))}")


def _leaders(intervals: Mapping[str, tuple[float, float]]) -> str:
    """The answer to the last question. The verdict weighs sets too, so it may name fewer rivals."""
    scores = {value: round(bel + pl, 9) for value, (bel, pl) in intervals.items()}
    best = [value for value in scores if scores[value] == max(scores.values())]
    bel = max(intervals[value][0] for value in best)
    rivals = [x for x, (_, pl) in intervals.items() if x not in best and pl >= bel - 1e-9]
    return (
        f"Highest Bel + Pl: {_braced(best)}. Others whose Pl reaches {decimal(bel, 4)}: "
        f"{_braced(rivals) if rivals else 'none'}."
    )
