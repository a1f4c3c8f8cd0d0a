"""Reading lines and running them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from evshell.api.consultation import Consultation
from evshell.api.phrases import STATEMENTS, is_answer, names_question, uncommented
from evshell.errors import Error, LimitError
from evshell.render.document import Block, Paragraph, Tone
from evshell.render.messages import error_text
from evshell.render.terminal import Screen
from evshell.render.wording import counted
from evshell.shell.completion import Asking, complete
from evshell.shell.console import Console, Prompt, Suggestion
from evshell.shell.registry import Command, Registry, command_word
from evshell.words import did_you_mean, printable, shown


class Quit(Exception):
    """Ends the loop."""


class Shell:
    def __init__(
        self, consultation: Consultation, console: Console, commands: Registry["Shell"]
    ) -> None:
        self.consultation = consultation  # a command that changes anything puts a new one here
        self.console = console
        self.commands = commands
        self.encoding: str | None = None  # of the files that `load` reads
        self.status = 0  # the worst exit status that a line has earned
        self.prompt: str | None = None  # in place of the knowledge base's name
        self.toolbar: str | None = None  # in place of the status line
        self.leader: tuple[Consultation | None, str] = None, ""  # the last one told, and of what
        self.advised: set[str] = set()  # the notes on answers that stand, and have been told
        self.saved: dict[Path, bytes] = {}  # what this shell last wrote to each file
        self.safe: set[tuple[object, ...]] = {()}  # typed changes that can be left behind

    @property
    def screen(self) -> Screen:
        return self.console.screen

    def say(self, text: str) -> None:
        """Show rendered text, which is already printable."""
        self._clear_progress()
        self.console.say(text)

    def show(self, *blocks: Block) -> None:
        """The console lays them out, so that a page can have real tables."""
        self._clear_progress()
        self.console.show(*blocks)

    def tell(self, sentence: str, tone: Tone = "plain") -> None:
        self.show(Paragraph(sentence, tone))

    def run(self, handle: Callable[[str], None] | None = None) -> int:
        """Give each line to `handle`, or else `execute`, until `Quit` or the end of the input.

        Returns the exit status: at a terminal, mistakes are dealt with as they come, so it is 0.
        """
        while True:
            try:
                with self.reporting():
                    (handle or self.execute)(self._read_command())
            except Quit:
                return 0 if self.console.interactive else self.status

    def _read_command(self) -> str:
        path = self.consultation.kb.path
        try:
            return self.read(self.prompt or f"{printable(path.stem) if path else 'evshell'}> ")
        except EOFError:
            self.leave()
            return ""

    def read(self, prompt: str, asking: Asking = None, draft: str = "") -> str:
        """One line, with those that a final backslash joins to it."""
        self._clear_progress()
        lines = [self._read_line(prompt, asking, draft)]
        while lines[-1].rstrip().endswith("\\"):
            lines[-1] = lines[-1].rstrip()[:-1]
            try:
                lines.append(self._read_line("...> ", asking))
            except EOFError:
                break
        return "\n".join(lines)

    def _read_line(self, prompt: str, asking: Asking, draft: str = "") -> str:
        def completions(text: str) -> list[Suggestion]:
            return complete(text, self.consultation, self.commands, asking)

        status = self.toolbar or self.status_line()
        return self.console.read(
            Prompt(prompt, bool(asking), status, self.commands, completions, draft)
        )

    def status_line(self) -> str:
        """It computes nothing, so that the prompt never waits."""
        now = self.consultation
        parts = [now.mode or " and ".join(now.modes), counted(len(now.given), "answer")]
        of, leader = self.leader
        if of is now:
            parts.append(leader)
        return printable(" " + " | ".join(parts))

    def leave(self) -> None:
        """Quit, unless that would lose typed statements and the user has not been told."""
        typed = self.consultation.kb.added
        if not self.console.interactive or typed in self.safe:
            raise Quit
        self.safe.add(typed)
        self.tell("What you typed is not saved: `save FILE` keeps it, and `quit` again leaves.")

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns an error, or Ctrl-C at a terminal, into a message."""
        try:
            yield
        except Error as error:
            self.complain(error)
        except MemoryError:
            self.complain(LimitError("this needs more memory than the machine will give"))
        except KeyboardInterrupt:
            if not self.console.interactive:
                raise
            self._clear_progress()
            self.console.warn("Cancelled.")

    def complain(self, error: Error) -> None:
        self._clear_progress()
        self.status = max(self.status, error.exit_status)
        text = error_text(error)
        if "\n" not in str(error) and len(str(error)) + 8 > self.screen.width:
            text = error_text(self.screen.wrap(f"error: {error}", "", "  "))
        if not self.console.interactive:
            text += f"\n  (line {self.console.line_number} of the input)"
        self.console.warn(text)

    def _clear_progress(self) -> None:
        progress = self.consultation.options.progress
        if isinstance(progress, AbstractContextManager):
            with progress:
                pass

    def execute(self, line: str) -> None:
        """Run one command, answer or statement. An error is raised, and changes nothing."""
        if not uncommented(line):
            return
        command, argument = self.parse(line)
        if command.takes != "statement":
            argument = " ".join(uncommented(argument).split("\n"))
        if argument and command.takes == "nothing":
            raise Error(f"`{command.name}` takes nothing after it")
        if not argument and command.needs_argument:
            raise Error(f"`{command.name}` is written `{command.usage}`; see `help {command.name}`")
        before = self.consultation
        try:
            command.run(self, argument)
        except BaseException:
            if command.atomic:
                self.consultation = before
            raise

    def _answers_by_label(self, line: str) -> bool:
        """A label may start with a command's word, as `change of voice` does."""
        return names_question(self.consultation.kb, line.partition("=")[0].strip())

    def parse(self, line: str) -> tuple[Command["Shell"], str]:
        """The command that a line means, and its argument."""
        line = line.strip()
        first, rest = (*line.split(None, 1), "")[:2]
        word = command_word(first)
        if is_answer(line):
            return self.commands["observe"], line
        if (
            "=" in line
            and word not in ("observe", "whatif", "add")
            and self._answers_by_label(line)
        ):
            return self.commands["observe"], line
        if word in self.commands:
            return self.commands[word], rest
        if word in STATEMENTS or line.startswith("#"):
            return self.commands["add"], line
        if self._answers_by_label(line):
            return self.commands["observe"], line
        if word in ("stop", "back", "unknown"):
            raise Error(f"`{word}` is for a question, and none is being asked; see `help consult`")
        hint = did_you_mean(word, [*self.commands, *STATEMENTS]) or "`help` lists them"
        raise Error(f"there is no command {shown(first)}; {hint}")
