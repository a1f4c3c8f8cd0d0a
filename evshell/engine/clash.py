"""Total conflict: whether there is any, and a set of sources and answers that causes it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from evshell.engine.cases import Cases
from evshell.engine.grounding import answer_name, ground
from evshell.engine.options import Options
from evshell.engine.pieces import Piece, piece
from evshell.engine.solver import Solver
from evshell.errors import TotalConflict
from evshell.language.model import Answers, RuleBase
from evshell.language.propositions import any_of
from evshell.language.writing import quote, write_answer


def is_total(pieces: Sequence[Piece]) -> bool:
    """Only a source that leaves nothing to ignorance must rule a world out, whatever its masses."""
    binding = [
        piece(each.name, each.premise, [any_of(each.outcomes)], [1.0])
        for each in pieces
        if each.certain
    ]
    return bool(binding) and bool(Solver(Options()).solve(binding, [], 1).impossible[0])


def total_conflict(kb: RuleBase, answers: Answers, priors: Sequence[Piece] = ()) -> TotalConflict:
    """The error for a case in total conflict, naming a clash from which nothing can be dropped."""
    certain = {each.name for each in ground(kb, Cases.one(answers)).pieces if each.certain}
    sources = {source.name: source for source in kb.sources if source.name in certain}
    given = {answer_name(name): name for name in answers}
    stated = {each.name: each for each in priors if each.name.startswith("prior:")}

    def clashes(names: list[str]) -> bool:
        fewer = replace(kb, sources=tuple(sources[name] for name in names if name in sources))
        case = Cases.one({given[name]: answers[given[name]] for name in names if name in given})
        return is_total([*ground(fewer, case).pieces, *(stated[n] for n in names if n in stated)])

    names = _minimal([], [*sources, *stated, *given], clashes)

    def line(name: str) -> str:
        if name in given:
            variable = kb.variables[given[name]]
            answer = write_answer(variable, answers[variable.name])
            return f"the answer {quote(variable.name)} = {answer}"
        if name in stated:
            return f"the prior on {quote(name.removeprefix('prior:'))}"
        return f"{sources[name].span}: {' '.join(sources[name].text.split()) or name}"

    lines = "".join(f"\n  {line(name)}" for name in names)
    return TotalConflict(
        f"Total conflict: these cannot all be right, and none leaves room for doubt.{lines}\n"
        "Take one of them back, or give it a mass below 1.",
        tuple(names),
    )


def _minimal(kept: list[str], names: list[str], clashes: Callable[[list[str]], bool]) -> list[str]:
    """Those of `names` that a clash needs beside `kept`, found by halves (Junker's QuickXplain)."""
    if kept and clashes(kept):
        return []
    if len(names) <= 1:
        return names
    first, second = names[: len(names) // 2], names[len(names) // 2 :]
    from_second = _minimal(kept + first, second, clashes)
    return _minimal(kept + from_second, first, clashes) + from_second
