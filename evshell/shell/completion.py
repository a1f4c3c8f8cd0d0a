"""What Tab offers: commands and files, and the names and values that the API supplies."""

import os
from collections.abc import Mapping
from glob import escape, glob
from typing import Any

from evshell.api.bundled import bundled
from evshell.api.completion import Candidates, candidates, last_word, values_of
from evshell.api.consultation import Consultation
from evshell.api.phrases import STATEMENTS
from evshell.shell.console import Suggestion
from evshell.shell.registry import QUESTION_WORDS, REPLACE, Command, command_word
from evshell.words import fold

Asking = str | tuple[str, ...] | None  # the name of a question, or those of a checklist


def complete(
    text: str,
    consultation: Consultation,
    commands: Mapping[str, Command[Any]],
    asking: Asking = None,
) -> list[Suggestion]:
    """`text` stands before the cursor, and `asking` is what it answers."""
    if isinstance(asking, tuple):
        return _findings(text, consultation, asking)
    typed = last_word(text)
    before = text.removesuffix(typed)
    first, _, rest = before.lstrip().partition(" ")
    command = commands.get(command_word(first))
    summaries = {name: each.summary for name, each in commands.items()}
    found: Candidates = {}
    if asking and not command and "=" not in before:
        found = values_of(consultation.kb.variables[asking]) | ({} if first else QUESTION_WORDS)
    elif not first:
        found = summaries
        if typed:
            questions = candidates(consultation, "answers", "")
            found = dict.fromkeys(STATEMENTS, "statement") | summaries | questions
    elif not command:
        is_statement = first.lower() in STATEMENTS
        found = candidates(consultation, "statement" if is_statement else "answers", before)
    elif command.takes == "file":
        typed = (rest + typed).removeprefix(REPLACE).lstrip()
        found = _files(typed) | (dict.fromkeys(bundled(), "bundled") if first == "load" else {})
    elif command.takes == "command":
        found = summaries
    elif command.takes != "nothing" and command.takes != "text":
        found = candidates(consultation, command.takes, before)
    start = typed.lower().lstrip('"')
    return [
        Suggestion(candidate, len(typed), about)
        for candidate, about in found.items()
        if candidate.lower().lstrip('"').startswith(start)
    ]


def _findings(text: str, consultation: Consultation, names: tuple[str, ...]) -> list[Suggestion]:
    """The titles that hold every word typed since the last comma, or whose name starts so."""
    typed = text.rpartition(",")[2].lstrip()
    words, kb = fold(typed).split(), consultation.kb
    found = []
    for name in names:
        title = kb.variables[name].title
        if all(word in fold(title) for word in words) or fold(name).startswith(fold(typed)):
            unique = kb.variables_named(title) == [name]
            found.append(Suggestion(title if unique else name, len(typed), "" if unique else title))
    return sorted(found, key=lambda each: not fold(each.text).startswith(fold(typed)))


def _files(typed: str) -> Candidates:
    stem = os.path.expanduser(typed)
    paths = sorted(glob(escape(stem) + "*")) if typed.isprintable() else []
    return {
        typed + path[len(stem) :] + os.sep * os.path.isdir(path): ""
        for path in paths
        if os.path.isdir(path) or path.lower().endswith(".ev")
    }
