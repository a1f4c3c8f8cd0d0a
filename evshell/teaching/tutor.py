"""The shell with a lesson in it: which lines are guesses, and what comes after a lesson."""

from pathlib import Path

from evshell.api.phrases import uncommented
from evshell.api.teaching.guesses import read_guess
from evshell.api.teaching.lesson import Lesson, Pause, Prediction, WritingTask
from evshell.api.teaching.reading import bundled_lessons, find_lesson, read_lesson
from evshell.errors import Error
from evshell.render.document import Block, Group, Heading, Paragraph
from evshell.render.terminal import Screen
from evshell.render.text import document_text
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry
from evshell.teaching.player import Player, lesson_screen, tell
from evshell.teaching.script import check_lesson
from evshell.words import printable

GROUP = "The tutorial"
_HOW = "Answer as 0.62, 62% or 5/8. `hint`, `skip` and all shell commands work too."


def lesson_list(screen: Screen) -> str:
    blocks: list[Block] = [Heading("Lessons", 2)]
    for number, (name, path) in enumerate(bundled_lessons().items(), 1):
        lesson = read_lesson(path)
        blocks.append(Paragraph(lesson.title, lead=f"  {number}  {name:<11}", hang=16))
        blocks.append(Paragraph(lesson.summary, "faint", " " * 16))
    return document_text([Group(blocks)], screen)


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
            self.shell.say(lesson_list(lesson_screen(self.shell)) + "\n")
            if self.shell.console.interactive:
                self.offered = "1"
                tell(
                    self.shell,
                    "Press Enter for the first, or type a number or a name. `quit` leaves.",
                )
            else:
                self.start(find_lesson("1"))
        self._set_prompt()
        return self.shell.run(self.handle)

    def start(self, lesson: Lesson) -> None:
        check_lesson(lesson)
        if self.shell.consultation.kb.added not in self.shell.safe:
            tell(
                self.shell,
                "The statements that you typed were not saved; `undo` steps back to them.",
            )
        number = _number(lesson)
        heading = f"Lesson {number}: {lesson.title}" if number else lesson.title
        tell(self.shell, heading, bold=True, underline=True)
        tell(self.shell, _HOW, dim=True)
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
        command = word in self.shell.commands and self.shell.consultation.kb.variables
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
                tell(
                    self.shell,
                    _HOW if isinstance(waiting, Prediction) else "Type a statement, or `hint`.",
                )
        elif (guess := read_guess(text)) is None:
            self._command(player, line)
        elif isinstance(waiting, Prediction):
            player.guess(waiting, guess)
        else:
            what = "Enter goes on" if isinstance(waiting, Pause) else "type a statement, or `hint`"
            raise Error(f"no figure is asked for just now; {what}")

    def _command(self, player: Player, line: str) -> None:
        waiting, before = player.waiting, self.shell.consultation.kb
        try:
            command, _ = self.shell.parse(line)
        except Error as error:
            if isinstance(waiting, Prediction):
                raise Error(f"that is not a figure such as 0.62, and {error}") from None
            raise
        self.shell.execute(line)
        written = (
            command.name in ("add", "load", "reload") and self.shell.consultation.kb is not before
        )
        if isinstance(waiting, WritingTask) and written:
            player.mark(waiting)

    def _close_if_over(self) -> None:
        player = self.player
        if player is None or player.waiting:
            return
        self.player, names = None, list(bundled_lessons())
        number = _number(player.lesson)
        score = f"{player.right_first_time} of {player.total} right first time."
        self.shell.say("")
        tell(self.shell, f"End of the lesson. {score if player.total else ''}", bold=True)
        onward = "`lesson` lists the lessons"
        if 0 < number < len(names):
            self.offered = str(number + 1)
            key = "Enter" if self.shell.console.interactive else f"`lesson {number + 1}`"
            onward = f"{key} starts the next"
        tell(self.shell, f"The shell is yours to experiment in. {onward}; `quit` leaves.")

    def _set_prompt(self) -> None:
        """The usual status line shows the leader's figures, which would give answers away."""
        shell, player = self.shell, self.player
        if player is None:
            shell.prompt, shell.toolbar = "tutorial> ", None
            if not shell.consultation.kb.variables:
                shell.toolbar = " lesson | help | quit"
            return
        keys = "hint | skip | again"
        match player.waiting:
            case Prediction():
                shell.prompt = "figure> "
            case WritingTask():
                shell.prompt = "statement> "
            case _:
                shell.prompt, keys = "[Enter]> ", "Enter goes on"
        shell.toolbar = f" {player.asked}/{player.total} | {keys} | help | quit"

    def _playing(self) -> Player:
        if self.player is None:
            raise Error("no lesson is under way; `lesson` lists them")
        return self.player

    def _add_commands(self, commands: Registry[Shell]) -> None:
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
                shell.say(lesson_list(lesson_screen(shell)))


def _number(lesson: Lesson) -> int:
    """Its place among the bundled lessons, or 0 for a teacher's own."""
    paths = list(bundled_lessons().values())
    return paths.index(Path(lesson.path)) + 1 if Path(lesson.path) in paths else 0
