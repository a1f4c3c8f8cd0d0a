"""Whole consultations through a pseudo-terminal."""

import io
import os
import re
import sys

import pytest

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


@pytest.fixture
def start(tmp_path):
    children = []

    def spawn(*args, **more):
        home = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data")}
        terminal = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "PYTHONIOENCODING": "utf-8"}
        child = pexpect.spawn(
            sys.executable,
            ["-m", "evshell", *args],
            env=os.environ | home | terminal | more,
            cwd=tmp_path,
            dimensions=(40, 80),
            encoding="utf-8",
            timeout=60,
        )
        child.logfile_read, child.delaybeforesend = io.StringIO(), None
        children.append(child)
        return child

    yield spawn
    for child in children:
        child.close(force=True)


def prompt(child):
    """The name in the next prompt, which starts by turning bracketed paste on."""
    child.expect(r"(?s)\x1b\[\?2004h.*?(?:\x1b\[[0-9;?]*[a-zA-Z])([A-Za-z_ ]+)>")
    return child.match[1]


def send(child, keys):
    child.send(keys)
    child.expect_exact("\x1b[?2004l")


def consult(child, kb, answers):
    asked = []
    assert prompt(child) == kb
    send(child, "consult\r")
    while (name := prompt(child)) != kb:
        asked.append(name)
        send(child, answers.get(name, "no") + "\r")
    return asked


def leave(child):
    child.sendeof()
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0
    return child.logfile_read.getvalue()


def test_a_car_with_its_lights_left_on(start, tmp_path):
    child = start("car")
    answers = {"headlight beam": "dim", "Left on or left standing": "yes", "overheating": "never"}
    answers |= {"cranking": "clicks", "resting voltage": "11.8", "Jump start works": "yes"}
    answers |= {"running voltage": "14.2", "fuel gauge": "plenty"}
    asked = consult(child, "car", answers)
    screen = leave(child)
    assert asked[0] == "cranking" and len(set(asked)) == len(asked) and "Tester sparks" not in asked
    assert "points to flat battery" in screen and "Charge the battery" in screen
    (history,) = tmp_path.rglob("history")
    assert "+consult" in history.read_text() and history.stat().st_mode & 0o077 == 0


def test_the_first_organism_without_colour(start):
    child = start("emycin", "--mode", "cf", NO_COLOR="1")
    answers = {"gram": "neg", "shape": "rod", "air": "aerobic", "burn": "serious"}
    asked = consult(child, "emycin", answers | {"Blood culture": "y", "Compromised host": "y"})
    screen = leave(child)
    # Pseudomonas can reach 0.76 at most, so air settles it.
    assert sorted(asked) == ["air", "gram", "shape"]
    assert re.search(r"enterobacteriaceae +0\.800", screen)
    assert not re.search(r"\x1b\[(?:\d+;)*(?:3|9)\d[;m]", screen)


def test_a_home_that_takes_no_history_is_no_obstacle(start, tmp_path):
    (tmp_path / "data").write_text("a file where the folder should be")
    child = start("flu")
    prompt(child)
    send(child, "fever=yes\r")
    prompt(child)
    assert "disease:" in leave(child)


def test_ctrl_c_and_unsaved_work_keep_the_session(start):
    child = start("flu")
    for keys in ("input rash\r", "consult\r", "yes\r", "\x03", "half a li\x03", "\x04"):
        prompt(child)
        send(child, keys)
    child.expect("not saved")
    prompt(child)
    send(child, "retract rash\r")
    assert prompt(child) == "flu"
    assert "Cancelled." in leave(child)
