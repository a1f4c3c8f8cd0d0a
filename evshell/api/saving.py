"""A consultation as one `.ev` text that needs no other file, and back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from evshell.api.bundled import bundled
from evshell.api.options import MODE_CHOICES, Mode, ModeChoice
from evshell.api.rule_file import ADDED, RuleFile
from evshell.consult.inference import Inference
from evshell.consult.report import chosen_modes, figures_of
from evshell.engine import Options
from evshell.errors import LimitError, TotalConflict
from evshell.io import files
from evshell.language.answers import Given, find_variable
from evshell.language.model import RuleBase
from evshell.language.syntax import File, Syntax, Token, copies_of, parts
from evshell.language.tokens import tokenize
from evshell.language.writing import quote, write_answer, write_proposition

CASE = "saved_consultation"


def resumed(
    kb: RuleBase, mode: ModeChoice | None = None
) -> tuple[dict[str, Given], ModeChoice | None]:
    """The answers and the mode of the consultation that a file holds; if none, `mode` stays."""
    case = next((case for case in kb.cases if case.name == CASE), None)
    if case is None:
        return {}, mode
    statement = next(s for s in _statements(kb) if _case_name(s) == CASE)
    # The case itself has no entry for an `unknown`, which must not be asked again.
    lines = (line for line in parts(statement) if line.type == "given")
    names = [find_variable(kb, parts(a)[0].text).name for x in lines for a in parts(x)[1::2]]
    given = {name: case.answers.get(name) for name in names}
    # The heading may be the whole statement, so its comment is read from the file.
    whole = statement.whole()
    heading = kb.texts[whole.file.name][whole.start :].partition("\n")[0]
    written = heading.partition("# mode ")[2].strip()
    if written:
        return given, next((each for each in MODE_CHOICES if each == written), None)
    # Release 0.1.0 recorded a mode only through the `expect` lines, and ds was its default.
    modes = {line.mode for line in case.expectations if line.query}
    if modes <= {"ds"}:
        return given, None
    return given, "all" if len(modes) > 1 else modes.pop()


def is_origin(kb: RuleFile, path: files.AnyPath) -> bool:
    """Whether the path names the file that was loaded."""
    return kb.path is not None and kb.path.resolve() == Path(files.checked_name(path)).resolve()


def save(
    kb: RuleFile,
    given: Mapping[str, Given],
    mode: ModeChoice | None,
    options: Options,
    path: files.AnyPath,
    replace: bool,
) -> list[str]:
    """Returns the names of older cases that fail now, and so are kept as comments."""
    from evshell.consult.expectations import run_case

    options = Options(progress=options.progress)  # as `evshell test` will have them
    failing = [
        case.name
        for case in kb.cases
        if case.name != CASE and not all(line.passed for line in run_case(kb, case, options))
    ]
    rules = "".join(flattened(kb, failing)).strip()
    text = "\n".join([rules, "", *_case(kb, given, mode, options), ""]).lstrip()
    files.write_text(path, text, _protected(kb, path), replace=replace, precious=True)
    return failing


def _protected(kb: RuleFile, path: files.AnyPath) -> list[files.AnyPath]:
    """Rules that were read are never written over, unless they are a saved consultation."""
    was_saved = any(case.name == CASE and case.span.file != ADDED for case in kb.cases)
    if was_saved and is_origin(kb, path):
        return []
    return [*(kb.program.paths if kb.program else ()), *bundled().values()]


def _statements(kb: RuleBase) -> tuple[Syntax, ...]:
    return kb.program.statements if kb.program else ()


def _case_name(statement: Syntax) -> str | None:
    return (
        parts(statement)[1].text if statement.type == "case" and not copies_of(statement) else None
    )


def flattened(kb: RuleBase, failing: Sequence[str] = ()) -> Iterator[str]:
    """Every statement as it was written, with its comments.

    Included files stand in place, and each copy between its `begin` and `end`.
    """
    reached = dict.fromkeys(kb.texts, 0)
    settings = {"title": kb.title, "language": kb.language}
    last: Token | None = None
    for statement in _statements(kb):
        whole = statement.whole()
        name, text, copies = whole.file.name, whole.text, whole.file.copies
        before = last.file.copies if last else ()
        if last and (last.file.name != name or before != copies or whole.start < last.end):
            yield _rest_of_line(kb, last, reached) + "\n"
        shared = max(n for n in range(len(copies) + 1) if before[:n] == copies[:n])
        yield from (f"end {quote(copy)}\n" for copy in reversed(before[shared:]))
        gap = _comments(kb.texts[name][reached[name] : whole.start])
        yield gap
        yield from (f"begin {quote(copy)}\n" for copy in copies[shared:])
        if last and not gap:
            yield "\n" * (last.file.name == name and before == copies)
        reached[name], last = max(whole.end, reached[name]), whole
        if statement.type in ("title", "language"):
            if copies or settings.get(statement.type) != parts(statement)[1].text:
                text = _commented(text)
            else:
                del settings[statement.type]
        elif _case_name(statement) in failing or (_case_name(statement), name) == (CASE, ADDED):
            text = _commented(text)
        elif _case_name(statement) == CASE:
            text = ""
        yield text
    if last and last.file.copies:
        yield _rest_of_line(kb, last, reached) + "\n"
        yield from (f"end {quote(copy)}\n" for copy in reversed(last.file.copies))
    for name, text in kb.texts.items():
        yield _comments(text[reached[name] :]).rstrip() + "\n"


def _rest_of_line(kb: RuleBase, statement: Token, reached: dict[str, int]) -> str:
    name = statement.file.name
    found = re.compile(r"[ \t]*#.*").match(kb.texts[name], statement.end)
    reached[name] = max(reached[name], found.end() if found else statement.end)
    return found[0] if found else ""


def _comments(gap: str) -> str:
    """What stands between statements, less the words of includes, blocks and deleted rules."""
    tokens = list(tokenize(File("", gap)))
    ends = [0, *(token.end for token in tokens)]
    kept = "".join(gap[end : token.start] for end, token in zip(ends, tokens, strict=False))
    return re.sub(r"[ \t]*\n\s*\n", "\n", kept) if tokens[1:] else kept


def _commented(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.split("\n"))


def _case(
    kb: RuleBase, given: Mapping[str, Given], mode: ModeChoice | None, options: Options
) -> Iterator[str]:
    yield f"case {CASE}:  # mode {mode or 'default'}"
    for name, answer in given.items():
        yield f"  given {quote(name)} = {write_answer(kb.variables[name], answer)}"
    known = {name: answer for name, answer in given.items() if answer is not None}
    inference = Inference(kb, known, options)
    modes = chosen_modes(kb, mode)
    for each in modes:
        # The answers are worth keeping even where a mode has no figures for them.
        with suppress(TotalConflict, LimitError):
            yield from _expectations(inference, each)
    if "ds" in modes:
        with suppress(LimitError):
            yield f"  expect conflict: {_conflict(inference):z.6g}{_within(inference)}"


def _expectations(inference: Inference, mode: Mode) -> Iterator[str]:
    asked = [query.proposition for query in inference.kb.queries]
    for proposition, figure in zip(asked, figures_of(inference, mode, asked), strict=True):
        if figure is not None:
            written = ", ".join(f"{part:z.6g}" for part in figure)
            subject = write_proposition(proposition)
            line = f"{subject}: [{written}]" if mode == "ds" else f"{mode} {subject}: {written}"
            yield f"  expect {line}{_within(inference)}"


def _conflict(inference: Inference) -> float:
    try:
        return inference.conflict
    except TotalConflict:
        return 1.0


def _within(inference: Inference) -> str:
    return "" if inference.exact else f" within {3 * inference.error:.2g}  # approximate"
