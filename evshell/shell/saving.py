"""A consultation as one `.ev` text that needs no other file, and back."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evshell.consult.expectations import run_case
from evshell.consult.inference import Inference
from evshell.consult.report import figures_of
from evshell.engine.options import Options
from evshell.errors import TotalConflict
from evshell.language.answers import Given, find_variable
from evshell.language.model import Mode, RuleBase
from evshell.language.syntax import Syntax, Token, parts
from evshell.language.tokens import STRING
from evshell.language.writing import quote, write_answer, write_proposition

TYPED = "<typed>"  # the file name of statements typed into the shell
CASE = "saved_consultation"
# Only comments and includes stand between the statements of a program.
_COMMENT_OR_INCLUDE = re.compile(rf"(#.*)|include|{STRING}", re.IGNORECASE)


def resumed(kb: RuleBase) -> tuple[dict[str, Given], str | None]:
    """The answers and the mode of the consultation that a file holds, if it holds one."""
    case = next((case for case in kb.cases if case.name == CASE), None)
    if case is None:
        return {}, None
    statement = next(s for s in _statements(kb) if _case_name(s) == CASE)
    # The case itself has no entry for an `unknown`, which must not be asked again.
    lines = (line for line in parts(statement) if line.type == "given")
    names = [find_variable(kb, parts(a)[0].text).name for x in lines for a in parts(x)[1::2]]
    modes = {line.mode for line in case.expectations if line.query}
    mode = "all" if len(modes) > 1 else next(iter(modes), None)
    return {name: case.answers.get(name) for name in names}, mode


def saved_text(
    kb: RuleBase, given: Mapping[str, Given], modes: Sequence[Mode], options: Options
) -> tuple[str, list[str]]:
    """The text, and the names of older cases that fail now and so are kept as comments."""
    options = Options(progress=options.progress)  # as `evshell test` will have them
    failing = [
        case.name
        for case in kb.cases
        if case.name != CASE and not all(o.passed for o in run_case(kb, case, options))
    ]
    rules = re.sub(r"\n{3,}\Z", "\n", "".join(_flattened(kb, failing))).strip()
    return "\n".join([rules, "", *_case(kb, given, modes, options), ""]).lstrip(), failing


def _statements(kb: RuleBase) -> tuple[Syntax, ...]:
    return kb.program.statements if kb.program else ()


def _case_name(statement: Syntax) -> str | None:
    return parts(statement)[1].text if statement.type == "case" else None


def _flattened(kb: RuleBase, failing: Sequence[str]) -> Iterator[str]:
    """Every statement as it was written, with its comments; included files stand in place."""
    reached = dict.fromkeys(kb.texts, 0)
    last: Token | None = None
    titled = False
    for statement in _statements(kb):
        whole = statement.whole()
        name, text = whole.file.name, whole.text
        if last and last.file.name != name:
            yield _rest_of_line(kb, last, reached) + "\n"
        yield _comments(kb.texts[name][reached[name] : whole.start])
        reached[name], last = whole.end, whole
        if statement.type == "title":
            keep = not titled and parts(statement)[1].text == kb.title
            text, titled = text if keep else _commented(text), titled or keep
        elif _case_name(statement) in failing or (_case_name(statement), name) == (CASE, TYPED):
            text = _commented(text)
        elif _case_name(statement) == CASE:
            text = ""
        yield text
    for name, text in kb.texts.items():
        yield _comments(text[reached[name] :]).rstrip() + "\n"


def _rest_of_line(kb: RuleBase, statement: Token, reached: dict[str, int]) -> str:
    found = re.compile(r"[ \t]*#.*").match(kb.texts[statement.file.name], statement.end)
    reached[statement.file.name] = found.end() if found else statement.end
    return found[0] if found else ""


def _comments(gap: str) -> str:
    return _COMMENT_OR_INCLUDE.sub(lambda found: found[1] or "", gap)


def _commented(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.split("\n"))


def _case(
    kb: RuleBase, given: Mapping[str, Given], modes: Sequence[Mode], options: Options
) -> Iterator[str]:
    yield f"case {CASE}:"
    for name, answer in given.items():
        yield f"  given {quote(name)} = {write_answer(kb.variables[name], answer)}"
    inference = Inference(kb, {n: a for n, a in given.items() if a is not None}, options)
    for mode in modes:
        try:
            figures = figures_of(inference, mode, [query.proposition for query in kb.queries])
        except TotalConflict:
            continue
        for query, figure in zip(kb.queries, figures, strict=True):
            if figure is not None:
                written = ", ".join(f"{round(part, 6):zg}" for part in figure)
                subject = write_proposition(query.proposition)
                line = f"{subject}: [{written}]" if mode == "ds" else f"{mode} {subject}: {written}"
                yield f"  expect {line}{_within(inference)}"
    if "ds" in modes:
        try:
            conflict = inference.conflict
        except TotalConflict:
            conflict = 1.0
        yield f"  expect conflict: {round(conflict, 6):zg}{_within(inference)}"


def _within(inference: Inference) -> str:
    return "" if inference.exact else f" within {3 * inference.error:.2g}  # approximate"
