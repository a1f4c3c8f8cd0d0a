"""What a command is. One table of them drives dispatch, help and completion."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from evshell.shell.loop import Shell

Run = Callable[["Shell", str], None]  # the shell, and the text after the command's name
# What may follow the name, for completion.
Takes = Literal[
    "nothing", "answers", "answered", "proposition", "frame", "mode", "rule", "file", "command",
    "statement", "text",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Command:
    usage: str  # its name, then its arguments; those in [brackets] are optional
    group: str
    takes: Takes
    run: Run
    summary: str
    details: str = ""
    atomic: bool = True  # whether an error or Ctrl-C takes back all that it did

    @property
    def name(self) -> str:
        return self.usage.split()[0]

    @property
    def needs_argument(self) -> bool:
        return any(not word.startswith("[") for word in self.usage.split()[1:])


class Registry(dict[str, Command]):
    """Commands by name, in the order of `help`. A caller may add to a shell's own copy."""

    def command(
        self, usage: str, group: str, takes: Takes = "nothing", *, atomic: bool = True
    ) -> Callable[[Run], Run]:
        """Registers a function. Its docstring is the help: a summary line, then the details."""

        def register(run: Run) -> Run:
            summary, _, details = (run.__doc__ or "").partition("\n")
            command = Command(usage, group, takes, run, summary, details.strip(), atomic)
            self[command.name] = command
            return run

        return register


def standard_commands() -> Registry:
    from evshell.shell.commands import answering, explaining, knowledge, showing

    modules = (answering, showing, explaining, knowledge)
    return Registry({name: each for m in modules for name, each in m.commands.items()})
