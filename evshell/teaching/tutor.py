"""The shell with a lesson in it: which lines are guesses, and what comes after a lesson."""

from pathlib import Path

import click

from evshell.api.teaching.guesses import read_guess
from evshell.api.teaching.lesson import Lesson, Pause, Prediction, Task
from evshell.api.teaching.reading import bundled_lessons, find_lesson, read_lesson
from evshell.errors import Error
from evshell.render.terminal import Screen, printable
from evshell.shell.loop import Shell, uncommented
from evshell.shell.registry import Registry
from evshell.teaching.player import Player, page_of
from evshell.teaching.script import check_lesson

GROUP = "The tutorial"
_HOW = "Answer as 0.62, 62% or 5/8. `hint`, `skip` and all shell commands work too."


def lesson_list(screen: Screen) -> str:
    lines = [click.style("Lessons", bold=True)]
    for number, (name, path) in enumerate(bundled_lessons().items(), 1):
        lesson = read_lesson(path)
        lines.append(screen.wrap(lesson.title, f"  {number}  {name:<11}", " " * 16))
        lines.append(click.style(screen.wrap(lesson.summary, " " * 16), dim=True))
    return "\n".join(lines)


class Tutor:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.player: Player | None = None
        self.offered: str | None = None  # the lesson that Enter starts
        self._add_commands(shell.commands)

    def run(self, name: str | None) -> int:
        if name is not None:
            self.start(find_lesson(name))
        else:
            self.shell.say(lesson_list(page_of(self.shell)) + "\n")
            if self.shell.console.interactive:
                self.offered = "1"
                self._tell("Press Enter for the first, or type a number or a name. `quit` leaves.")
            else:
                self.start(find_lesson("1"))
        self._set_prompt()
        return self.shell.run(self.handle)

    def start(self, lesson: Lesson) -> None:
        check_lesson(lesson)
        if self.shell.session.state.typed not in self.shell.safe:
            self._tell("The statements that you typed were not saved; `undo` steps back to them.")
        number = _number(lesson)
        heading = f"Lesson {number}: {lesson.title}" if number else lesson.title
        self.shell.say(click.style(page_of(self.shell).wrap(heading), bold=True, underline=True))
        self.shell.say(click.style(page_of(self.shell).wrap(_HOW), dim=True))
        self.player, self.offered = Player(lesson, self.shell), None
        self.player.advance()
        self._close_if_over()

    def handle(self, line: str) -> None:
        if line.strip() and not self.shell.console.interactive:  # so that it reads as a dialogue
            self.shell.say(printable(f"{self.shell.prompt or '> '}{line}"))
        try:
            if self.player:
                self._in_lesson(self.player, line)
            else:
                self._between_lessons(line)
        finally:
            self._close_if_over()
            self._set_prompt()

    def _between_lessons(self, line: str) -> None:
        word = line.strip().lower()
        if not word and self.offered and self.shell.console.interactive:
            word = self.offered
        # Once there is a case, `conflict` and `masses` are the commands, not the lessons.
        command = word in self.shell.commands and self.shell.session.kb.variables
        if word.isdecimal() or (word in bundled_lessons() and not command):
            self.start(find_lesson(word))
        else:
            self.shell.execute(line)

    def _in_lesson(self, player: Player, line: str) -> None:
        text, waiting = uncommented(line), player.waiting
        if not text:
            if isinstance(waiting, Pause):
                player.advance()
            elif self.shell.console.interactive:
                self._tell(
                    _HOW if isinstance(waiting, Prediction) else "Type a statement, or `hint`."
                )
        elif (guess := read_guess(text)) is None:
            self._command(player, line)
        elif isinstance(waiting, Prediction):
            player.guess(waiting, guess)
        else:
            what = "Enter goes on" if isinstance(waiting, Pause) else "type a statement, or `hint`"
            raise Error(f"no figure is asked for just now; {what}")

    def _command(self, player: Player, line: str) -> None:
        waiting, before = player.waiting, self.shell.session.kb
        try:
            command, _ = self.shell.parse(line)
        except Error as error:
            if isinstance(waiting, Prediction):
                raise Error(f"that is not a figure such as 0.62, and {error}") from None
            raise
        self.shell.execute(line)
        written = command.name in ("add", "load", "reload") and self.shell.session.kb is not before
        if isinstance(waiting, Task) and written:
            player.mark(waiting)

    def _close_if_over(self) -> None:
        player = self.player
        if player is None or player.waiting:
            return
        self.player, names = None, list(bundled_lessons())
        number = _number(player.lesson)
        score = f" {player.right_first_time} of {player.total} right first time." * bool(
            player.total
        )
        self.shell.say("\n" + click.style(f"End of the lesson.{score}", bold=True))
        onward = "`lesson` lists the lessons"
        if 0 < number < len(names):
            self.offered = str(number + 1)
            key = "Enter" if self.shell.console.interactive else f"`lesson {number + 1}`"
            onward = f"{key} starts the next"
        self._tell(f"The shell is yours to experiment in. {onward}; `quit` leaves.")

    def _set_prompt(self) -> None:
        """The usual status line shows the leader's figures, which would give answers away."""
        shell, player = self.shell, self.player
        if player is None:
            shell.prompt, shell.toolbar = "tutorial> ", None
            if not shell.session.kb.variables:
                shell.toolbar = " lesson | help | quit"
            return
        prompts = {Prediction: "figure> ", Task: "statement> "}
        shell.prompt = next((p for k, p in prompts.items() if isinstance(player.waiting, k)), None)
        keys = (
            "hint | skip | again | help | quit" if shell.prompt else "Enter goes on | help | quit"
        )
        shell.prompt = shell.prompt or "[Enter]> "
        shell.toolbar = printable(f" {player.asked}/{player.total} | {keys}")

    def _playing(self) -> Player:
        if self.player is None:
            raise Error("no lesson is under way; `lesson` lists them")
        return self.player

    def _tell(self, text: str) -> None:
        self.shell.say(page_of(self.shell).wrap(text))

    def _add_commands(self, commands: Registry) -> None:
        @commands.command("hint", GROUP, atomic=False)
        def hint(_: Shell, __: str) -> None:
            """Get a hint."""
            self._playing().hint()

        @commands.command("skip", GROUP, atomic=False)
        def skip(_: Shell, __: str) -> None:
            """See the answer and its working, and go on."""
            self._playing().skip()

        @commands.command("again", GROUP, atomic=False)
        def again(_: Shell, __: str) -> None:
            """Put back the lesson's case, and repeat the question."""
            self._playing().repeat()

        @commands.command("lesson [LESSON]", GROUP, "text", atomic=False)
        def lesson(shell: Shell, name: str) -> None:
            """List the lessons, or start one by name, number or file."""
            if name:
                self.start(find_lesson(name.strip("\"'")))
            else:
                shell.say(lesson_list(page_of(shell)))


def _number(lesson: Lesson) -> int:
    """Its place in the course, or 0 for a teacher's own."""
    paths = list(bundled_lessons().values())
    return paths.index(Path(lesson.path)) + 1 if Path(lesson.path) in paths else 0
