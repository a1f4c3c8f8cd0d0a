"""Lessons with no terminal, and progress that is kept."""

import json

import pytest
from click import unstyle

from evshell.api.teaching.progress import ProgressStore
from evshell.errors import Error
from evshell.render.document import Table, flattened
from evshell.render.formats import rendered
from evshell.shell.console import Console
from evshell.teaching.session import LessonSession
from evshell.teaching.tutor import Tutor


def words(blocks):
    return " ".join(rendered("text", "", blocks).split())


def played(name, *lines):
    session = LessonSession(name)
    for line in lines:
        session.send(line)
    return session


def test_a_line_gives_blocks_with_real_tables():
    session = played("dempster", "0.6 x 0.5")
    assert (session.waiting, session.prompt) == ("figure", "figure> ")
    assert any(isinstance(block, Table) for block in flattened(session.send("20%")))
    assert session.waiting == "enter"
    assert "there is no command" in words(session.send("qery"))


def test_the_state_resumes_to_the_same_transcript():
    session = played("dempster", "0.9", "hint", "0.3", "oops", "skip", "", "steps")
    again = LessonSession.resume(json.loads(json.dumps(session.state())))
    assert again.turns == session.turns and again.state() == session.state()
    assert "Right: 0.200" in words(again.send("0.2"))


def test_a_command_that_asks_does_not_block():
    session = played("writing", *["skip"] * 6, "consult")
    assert session.waiting == "reply"
    for _ in range(3):
        if session.waiting == "reply":
            session.send("unknown")
    assert session.waiting == "command" and session.progress.finished


def test_a_stored_state_cannot_save_and_a_changed_lesson_starts_afresh(tmp_path):
    state = played("dempster", "0.3").state()
    LessonSession.resume({**state, "lines": [f"save {tmp_path}/x.ev"]})
    assert not (tmp_path / "x.ev").exists()
    changed = LessonSession.resume({**state, "digest": "0"})
    assert changed.progress.asked == 1 and "has changed" in words(changed.turns[0].blocks)
    for damaged in ({**state, "version": 2}, {**state, "lines": [1]}, []):
        with pytest.raises(Error):
            LessonSession.resume(damaged)


@pytest.mark.parametrize("line", ["I don't know", "i dont know.", "No idea!", "idk", "??"])
def test_not_knowing_gets_the_hint_and_then_the_answer(line):
    session = played("dempster")
    assert "Multiply their masses" in words(session.send(line))
    assert "it is 0.300" in words(session.send(line))


@pytest.mark.parametrize("slip", ["frame trouble = {thirst, rot}", "frame truble = {a, b}"])
def test_a_retyped_statement_replaces_the_mistyped_one(slip):
    session = played("writing", slip, "frame trouble = {thirst, rot, pests}", "skip")
    assert list(session.consultation.kb.variables) == ["trouble", "wilting", "soil"]
    session.send("if soil is wet then trouble is thirst @ 0.5")
    session.send("soil = wet")
    said = words(session.send("if soil is wet then trouble is not thirst @ 0.5"))
    assert "That replaces" in said and "That does it" in said


class Keyboard(Console):
    interactive = True

    def say(self, text):
        self.said += " ".join(unstyle(text).split()) + " "


def sit(name, *lines):
    keyboard = Keyboard(lines)
    keyboard.said = ""
    Tutor(keyboard, ProgressStore()).run(name)
    return keyboard.said


def test_the_terminal_keeps_progress(tmp_path, monkeypatch):
    monkeypatch.setenv("EVSHELL_STATE", str(tmp_path))
    sit("1", "0", "1", "quit")
    assert "(at 3 of 5)" in sit(None)
    said = sit("1", "0.5", "", "0.25", "0")
    assert "where you left off" in said and "5 of 5 right first time" in said
    assert "(done, 5 of 5)" in sit(None) and "Enter for lesson 2" in sit(None)
    sit("2", "skip", "restart")
    assert "left off" not in sit("2")
    for file in tmp_path.glob("progress-v1/*"):
        file.write_text("{")
    assert "Enter for lesson 1" in sit(None)
