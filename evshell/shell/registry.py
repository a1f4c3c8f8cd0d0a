"""What a command is. One table of them drives dispatch, help and completion."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from evshell.api.completion import Expected

S = TypeVar("S")  # the shell that a command works on
Run = Callable[[S, str], None]  # it is given the text after the command's name
Takes = Expected | Literal["nothing", "file", "command", "text"]  # what may follow the name

REPLACE = "--replace"
QUESTION_WORDS = {
    "why": "what this question is for",
    "unknown": "pass it",
    "back": "return to the one before",
    "stop": "end the consultation",
}
_ALIASES = {"exit": "quit", "?": "help", "explain": "why"}


def command_word(typed: str) -> str:
    return _ALIASES.get(typed.lower(), typed.lower())


@dataclass(frozen=True)
class Command(Generic[S]):
    usage: str  # its name, then its arguments; those in [brackets] are optional
    group: str
    takes: Takes
    run: Run[S]
    summary: str
    details: str = ""
    atomic: bool = True  # whether an error or Ctrl-C takes back all that it did

    @property
    def name(self) -> str:
        return self.usage.split()[0]

    @property
    def needs_argument(self) -> bool:
        return any(not word.startswith("[") for word in self.usage.split()[1:])


class Registry(dict[str, Command[S]]):
    """Commands by name, in the order of `help`. A caller may add to a shell's own copy."""

    def command(
        self, usage: str, group: str, takes: Takes = "nothing", *, atomic: bool = True
    ) -> Callable[[Run[S]], Run[S]]:
        """Registers a function. Its docstring is the help: a summary line, then the details."""

        def register(run: Run[S]) -> Run[S]:
            summary, _, details = (run.__doc__ or "").partition("\n")
            command = Command(usage, group, takes, run, summary, details.strip(), atomic)
            self[command.name] = command
            return run

        return register
