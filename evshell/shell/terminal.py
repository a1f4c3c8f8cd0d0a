"""The console at a terminal: editing, completion, highlighting, history and the status line."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from platformdirs import user_data_path
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.lexers import Lexer, PygmentsLexer
from prompt_toolkit.styles import Style

from evshell.render.lexer import COLOURS, EvLexer
from evshell.shell.console import Console, Prompt
from evshell.words import printable

_STYLE = Style.from_dict(
    {"prompt": "bold", "command": "bold"}
    | {f"pygments.{'.'.join(kind).lower()}": f"ansi{colour}" for kind, colour in COLOURS.items()}
)


class Terminal(Console):
    interactive = True

    def __init__(self) -> None:
        super().__init__()
        self._commands: PromptSession[str] = PromptSession(history=_history())
        self._answers: PromptSession[str] = PromptSession()  # answers stay out of the history

    def read(self, prompt: Prompt) -> str:
        session = self._answers if prompt.is_question else self._commands
        return session.prompt(
            [("class:prompt", prompt.text)],
            completer=_Completer(prompt),
            complete_while_typing=False,
            reserve_space_for_menu=4,
            lexer=_Lexer(prompt),
            style=_STYLE,
            include_default_pygments_style=False,
            bottom_toolbar=prompt.status,
            default=prompt.draft,
        )


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):  # a full disk is no reason to lose the session
            super().store_string(string)


def _history() -> History:
    """Readable by its owner alone, since answers can be private."""
    path = user_data_path("evshell", appauthor=False) / "history"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    except OSError:
        return InMemoryHistory()
    return _History(path)


class _Completer(Completer):
    def __init__(self, prompt: Prompt) -> None:
        self.complete = prompt.complete

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        for each in self.complete(document.text_before_cursor):
            yield Completion(each.text, -each.replaces, printable(each.text), printable(each.about))


class _Lexer(Lexer):
    """A command's name in bold, and the rest as the rule language."""

    def __init__(self, prompt: Prompt) -> None:
        self.commands = prompt.commands
        self.language = PygmentsLexer(EvLexer)

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        found = re.match(r"[ \t]*(\w+)(?!\S)", document.text)
        name = found[0] if found and found[1].lower() in self.commands else ""
        rest = self.language.lex_document(Document(document.text[len(name) :]))
        return lambda line: [("class:command", name * (line == 0)), *rest(line)]
