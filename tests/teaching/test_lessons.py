"""Every bundled lesson, played through with figures that are worked by hand."""

import re
from pathlib import Path

import pytest
from click import unstyle

from evshell.api.teaching.guesses import agrees
from evshell.api.teaching.lesson import Pause, Prediction, WritingTask
from evshell.api.teaching.reading import bundled_lessons, find_lesson
from evshell.shell.console import Console
from evshell.teaching.tutor import Tutor

BY_HAND = {
    "ignorance": [0, 1 - 0, 1 - 0.5, 1 / 4, 0],
    "masses": [1 - 0.2 - 0.1 - 0.4, 0.2, 0.2 + 0.4 + 0.3, 0.2 + 0.4, 0.1 + 0.3, 0.4 + 0.3],
    "dempster": [
        0.6 * 0.5,
        0.4 * 0.5,
        (0.3 + 0.2) * 0.4,
        (0.3 + 0.2) * 0.4 / 0.8,
        (0.3 + 0.3 + 0.2 + 0.2) * 0.6 / 0.8,
    ],
    "conflict": [
        1,
        1 - 0.01**2,
        1 - 0.01**2,
        0.99**2,
        0.891 * 0.1 / (1 - 0.891**2 - 2 * 0.891 * 0.009),
        0,
    ],
    "chains": [0.6 * 0.5, 0.6 + 0.6 - 0.36, 0.6, 1 - 0.4**3, 1 - 0.4**2],
    "bayes": [0.08 / 0.26, 0.08 / 0.26, 0.1 / (0.1 + 0.9 * 0.25), 0.75, 1 / 1.25],
    "writing": [
        "frame Trouble = {pests, rot, thirst}",
        "input soil = {wet, dry}",
        "if soil = wet then trouble in {rot, pests} @ 0.5",
        0.8 * 0.5,
        0,
        "if webs is yes then trouble is pests @ 0.9",
    ],
    "odds": [
        0.2 * 0.9 + 0.8 * 0.15,
        0.18 / 0.3,
        0.25 * 6,
        0.25 * 6 * 0.125,
        0.1875 / 1.1875,
        1 / 3,
    ],
    "certainty": [0.7 * 0.6, 0.5 * 0.8, 0.42 + 0.4 - 0.168, 0.3, (0.652 - 0.3) / 0.7, 0],
}


def typed(reply):
    return reply if isinstance(reply, str) else f"{reply:.6f}"


def test_every_lesson_is_played():
    assert list(bundled_lessons()) == list(BY_HAND)


@pytest.mark.parametrize("name", BY_HAND)
def test_the_figures_worked_by_hand_are_right(cli, name):
    replies = BY_HAND[name]
    run = cli("tutorial", name, input="\n".join(map(typed, replies)))
    assert (run.exit_code, run.stderr) == (0, "")
    assert f"{len(replies)} of {len(replies)} right first time" in run.stdout
    figures = [float(x) for x in re.findall(r"^Right: (\S+)\.$", run.stdout, re.MULTILINE)]
    assert figures == pytest.approx([x for x in replies if not isinstance(x, str)], abs=6e-4)


@pytest.mark.parametrize("name", BY_HAND)
def test_no_listed_slip_is_the_right_answer(name):
    steps = [step for step in find_lesson(name).steps if isinstance(step, Prediction | WritingTask)]
    for step, right in zip(steps, BY_HAND[name], strict=True):
        assert step.hint
        assert not any(agrees(slip, right) for slip, _ in getattr(step, "wrong_guesses", ()))


class Learner(Console):
    """Sits at a terminal, presses Enter at pauses, and keeps each screen."""

    interactive = True

    def __init__(self, replies):
        super().__init__()
        self.replies, self.screens, self.tutor = iter(replies), [[]], None

    def read(self, prompt):
        self.screens.append([])
        player = self.tutor.player
        if player and isinstance(player.waiting, Pause):
            return ""
        return typed(next(self.replies, "quit"))

    def say(self, text):
        self.screens[-1] += unstyle(text).split("\n")


def attend(name, replies):
    learner = Learner(replies)
    learner.tutor = Tutor(learner)
    assert learner.tutor.run(name) == 0
    return learner.screens


@pytest.mark.parametrize("name", BY_HAND)
def test_each_screen_fits_80_by_24(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    screens = attend(name, BY_HAND[name])
    assert [screen for screen in screens if len(screen) > 22] == []  # with prompt and status
    assert [line for screen in screens for line in screen if len(line) > 80] == []
    warned = any("not saved" in line for screen in screens for line in screen)
    assert warned == (name == "writing")


def test_enter_starts_the_first_lesson_and_then_the_next():
    text = str(attend(None, ["", *BY_HAND["ignorance"], ""]))
    assert text.index("Lessons") < text.index("Lesson 1:") < text.index("Lesson 2:")


@pytest.mark.parametrize("name", BY_HAND)
def test_the_commands_that_a_lesson_suggests_work(cli, name):
    suggested = {
        "dempster": (5, "steps"),
        "conflict": (3, "combine"),
        "chains": (2, "compare alarm --arithmetic"),
        "writing": (6, "check\nsave plant.ev\nconsult\nyes\nwhy"),
    }
    after, command = suggested.get(name, (1, "masses"))
    run = cli("tutorial", name, input="skip\n" * after + command)
    assert (run.exit_code, run.stderr) == (0, "")


@pytest.mark.parametrize("name", BY_HAND)
def test_a_worksheet_gives_no_answer_away(cli, name):
    """An answer may stand on it only where the lesson's own statements hold the same number."""
    sheet = cli("tutorial", name, "--no-solution").stdout
    lesson, words = find_lesson(name), " ".join(sheet.split())
    lines = [line.text for step in lesson.steps for line in getattr(step, "lines", ())]
    data = {float(x) for x in re.findall(r"\d*\.\d+", " ".join(lines))}
    printed = {float(x) for x in re.findall(r"\d*\.\d+", sheet)} - data
    answers = [reply for reply in BY_HAND[name] if not isinstance(reply, str)]
    assert [x for x in printed if any(abs(x - answer) < 0.005 for answer in answers)] == []
    assert not re.search(r"\d\.\d00\b|Verdict|Solution", sheet)  # nothing from the engine
    for step in lesson.steps:
        told = [getattr(step, "working", ""), *(x.text for x in getattr(step, "model", ()))]
        assert not [text for text in told if text and " ".join(text.split()) in words]
    assert "Name ___" in sheet and len(re.findall(r"Question \d", sheet)) == len(BY_HAND[name])


def test_a_teachers_own_text_gives_none_away(cli):
    Path("own.lesson").write_text(
        "title: T\n> frame d\n> evidence d @ 0.5\n> evidence d @ 0.25\n> query\n"
        "ask: Bel?\nfigure: bel d\n\nSo 0.625, or 62.5%, or 0.63, from 0.25.\n"
    )
    sheet = cli("tutorial", "own.lesson", "--no-solution").stdout
    assert "So ____, or ____, or ____, from 0.25." in sheet and "0.6" not in sheet
