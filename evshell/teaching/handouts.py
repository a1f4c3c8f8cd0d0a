"""Problems and their worked solutions, as documents."""

from collections.abc import Iterator, Sequence

from evshell.api.knowledge_base import loads
from evshell.render.document import Block, Document, Heading, Item, Items, Paragraph, Table
from evshell.render.explanations import explanation_document
from evshell.render.explanations.english import Figures
from evshell.render.wording import verdict_sentence
from evshell.teaching.problems import Problem

_figure = Figures(places=4)


def handout(problems: Sequence[Problem], solved: bool) -> list[Document]:
    """The solutions are a part of their own, so that a reader does not meet one too soon."""
    sheet: list[Block] = []
    solutions: list[Block] = []
    for place, problem in enumerate(problems, 1):
        number = f" {place}" * (len(problems) > 1)
        sheet.append(Heading(f"Problem{number}: {problem.setting.title} (seed {problem.seed})"))
        sheet += _statement(problem)
        if solved:
            solutions.append(Heading(f"Solution{number}: {problem.setting.title}"))
            solutions += _solution(problem, with_method=place == 1)
    return [tuple(part) for part in (sheet, solutions) if part]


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
            f"For {_braced(problem.pair)}, the sets inside it give Bel = {_figure(bel)}, "
            f"and the sets that meet it give Pl = {_figure(pl)}."
        )
    yield Paragraph(f"Verdict: {verdict_sentence(result.verdict(problem.setting.frame))}")
