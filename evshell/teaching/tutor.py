"""The shell with a lesson in it: which lines are guesses, and what comes after a lesson."""

from dataclasses import replace

from evshell.api.phrases import blocks_open, uncommented
from evshell.api.teaching.guesses import is_odds, means_unsure, read_guess
from evshell.api.teaching.lesson import Lesson, Pause, Prediction, WritingTask
from evshell.api.teaching.progress import Progress, ProgressStore
from evshell.api.teaching.reading import bundled_lessons, find_lesson, lesson_name, read_lesson
from evshell.errors import Error
from evshell.render.document import Block, Group, Heading, Paragraph
from evshell.shell.console import Console
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry
from evshell.shell.start import new_shell
from evshell.teaching.consoles import Recorder
from evshell.teaching.player import Player
from evshell.teaching.script import check_lesson
from evshell.words import printable

GROUP = "The tutorial"
_HOW = "Answer as 0.62, 62%, 5/8 or 0.9 x 0.7. `hint`, `skip` and shell commands work."


def lesson_list(store: ProgressStore | None = None) -> Block:
    blocks: list[Block] = [Heading("Lessons", 2)]
    for number, (name, path) in enumerate(bundled_lessons().items(), 1):
        lesson, kept = read_lesson(path), store.get(name) if store else None
        standing = f" ({kept.standing})" if kept and kept.standing else ""
        blocks.append(Paragraph(lesson.title + standing, lead=f"  {number}  {name:<11}", hang=16))
        blocks.append(Paragraph(lesson.summary, "faint", " " * 16))
    return Group(blocks)


class Tutor:
    """With a `store`, progress is kept after each line, and a lesson is taken up where it was."""

    def __init__(self, console: Console, store: ProgressStore | None = None) -> None:
        self.recorder, self.store = Recorder(console), store
        self.shell = new_shell(self.recorder)
        self.player: Player | None = None  # of the lesson under way
        self.latest: Player | None = None  # which stays when its lesson is over
        self.offered: str | None = None  # the lesson that Enter starts
        self.can_quit = True
        self._add_commands(self.shell.commands)

    def run(self, name: str | None) -> int:
        if name is not None:
            self.start(find_lesson(name))
        else:
            self.shell.show(lesson_list(self.store))
            self.shell.say("")
            if self.shell.console.interactive:
                self.offered = self._first_unfinished()
                self.shell.tell(
                    f"Press Enter for lesson {self.offered}, or type a number or a name. "
                    "`quit` leaves."
                )
                self._set_prompt()
            else:
                self.start(find_lesson("1"))
        return self.shell.run(self.handle)

    def _first_unfinished(self) -> str:
        for number, name in enumerate(bundled_lessons(), 1):
            kept = self.store.get(name) if self.store else None
            if not kept or not kept.finished:
                return str(number)
        return "1"

    def start(self, lesson: Lesson, progress: Progress | None = None) -> None:
        """The lines of `progress`, or else those of the store, are played again."""
        check_lesson(lesson)
        if self.shell.consultation.kb.added not in self.shell.safe:
            self.shell.tell(
                "The statements that you typed were not saved; `undo` steps back to them."
            )
        if progress is None and self.store:
            kept = self.store.get(lesson_name(lesson))
            progress = kept if kept and not kept.finished else None
        if progress and progress.digest != lesson.digest:
            self.shell.tell("This lesson has changed since you left it, so it starts afresh.")
            progress = None
        self.recorder.start(progress.lines if progress else ())
        number = _number(lesson)
        self.shell.show(Heading(f"Lesson {number}: {lesson.title}" if number else lesson.title))
        self.shell.tell(_HOW, "faint")
        self.player = self.latest = Player(lesson, self.shell)
        self.offered = None
        self.player.advance()
        self._close_if_over()
        self._set_prompt()

    @property
    def progress(self) -> Progress | None:
        if (player := self.latest) is None:
            return None
        return Progress(
            lesson_name(player.lesson),
            player.lesson.digest,
            tuple(self.recorder.lines),
            player.asked,
            player.total,
            player.right_first_time,
            finished=player.waiting is None,
        )

    def handle(self, line: str) -> None:
        if line.strip() and not self.shell.console.interactive:  # so that it reads as a dialogue
            self.shell.say(printable(f"{self.shell.prompt or '> '}{line}"))
        playing, replayed = self.player, self.recorder.replayed
        try:
            if playing:
                self._in_lesson(playing, line)
            else:
                self._between_lessons(line)
        finally:
            self._close_if_over()
            self._set_prompt()
            if self.store and playing and playing is self.latest and not self.recorder.pending:
                self._keep(self.store, replayed)

    def _keep(self, store: ProgressStore, replayed: bool) -> None:
        if replayed:
            self.shell.tell("(This is where you left off; `restart` starts afresh.)", "faint")
        elif progress := self.progress:
            store.put(progress)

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
        odds = isinstance(waiting, Prediction) and is_odds(waiting.figure.text)
        if not text:
            if isinstance(waiting, Pause):
                player.advance()
            elif self.shell.console.interactive:
                self.shell.tell(
                    _HOW if isinstance(waiting, Prediction) else "Type a statement, or `hint`.",
                )
        elif means_unsure(text) and not isinstance(waiting, Pause):
            player.give_up()
        elif (guess := read_guess(text, odds=odds)) is None:
            self._command(player, line)
        elif isinstance(waiting, Prediction):
            player.guess(waiting, guess)
        else:
            what = "Enter goes on" if isinstance(waiting, Pause) else "type a statement, or `hint`"
            raise Error(f"no figure is asked for just now; {what}")

    def _command(self, player: Player, line: str) -> None:
        waiting, before = player.waiting, self.shell.consultation.kb
        try:
            command, argument = self.shell.parse(line)
        except Error as error:
            if isinstance(waiting, Prediction):
                raise Error(f"that is not a figure such as 0.62, and {error}") from None
            raise
        writing = command.name == "add" and argument and not blocks_open(argument)
        if isinstance(waiting, WritingTask) and writing:
            player.write(waiting, argument)
            return
        self.shell.execute(line)
        editing = command.name in ("add", "change", "delete", "load", "reload")
        written = editing and self.shell.consultation.kb is not before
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
        self.shell.tell(f"End of the lesson. {score if player.total else ''}", "strong")
        onward = "`lesson` lists the lessons"
        if 0 < number < len(names):
            self.offered = str(number + 1)
            key = "Enter" if self.shell.console.interactive else f"`lesson {number + 1}`"
            onward = f"{key} starts the next"
        leaving = "; `quit` leaves" if self.can_quit else ""
        self.shell.tell(f"The shell is yours to experiment in. {onward}{leaving}.")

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

        @commands.command("restart", GROUP, atomic=False)
        def restart(_: Shell, __: str) -> None:
            """Start the lesson afresh."""
            if self.latest is None or (progress := self.progress) is None:
                raise Error("no lesson is under way; `lesson` lists them")
            self.start(self.latest.lesson, replace(progress, lines=()))
            if self.store and self.progress:
                self.store.put(self.progress)

        @commands.command("lesson [LESSON]", GROUP, "text", atomic=False)
        def lesson(shell: Shell, name: str) -> None:
            """List the lessons, or start one by name, number or file."""
            if name:
                self.start(find_lesson(name.strip("\"'")))
            else:
                shell.show(lesson_list(self.store))


def _number(lesson: Lesson) -> int:
    """Its place among the bundled lessons, or 0 for a teacher's own."""
    names, name = list(bundled_lessons()), lesson_name(lesson)
    return names.index(name) + 1 if name in names else 0
