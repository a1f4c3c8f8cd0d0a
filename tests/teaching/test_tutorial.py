"""Guesses, commands between them, and teachers' own lesson files."""

from pathlib import Path

import pytest

from evshell.api.teaching.guesses import agrees, read_guess

CASE = "title: T\n\n> frame d = {a, b}\n> evidence e: d is a @ 0.62\n\n"
OWN = CASE + "ask: Bel?\nfigure: bel d is a\nhint: Look at e.\nif 0.38: That is the rest.\n"


@pytest.fixture
def play(cli):
    def run(text, *lines, encoding="utf-8"):
        Path("own.lesson").write_text(text, encoding=encoding, newline="")
        return cli("tutorial", "own.lesson", input="".join(f"{line}\n" for line in lines))

    return run


@pytest.mark.parametrize(
    "text",
    [
        "0.62",
        ".62",
        "62%",
        "62 %",
        "0,62",
        "31/50",
        "0.31 / 0.5",
        "1 - 0.38",
        "0.31 x 2",
        "(0,5 + 0,12)",
        "0.2(3 + 0.1)",
        "1-0.38 = .62",
    ],
)
def test_ways_to_write_a_figure(text):
    assert read_guess(text) == pytest.approx(0.62)


@pytest.mark.parametrize("text", ["9^9^9", "0.5 0.6", "x=1", "()", "1e99^9", "(-1)^.5", "-" * 199])
def test_what_is_no_figure(text):
    assert read_guess(text) is None


@pytest.mark.parametrize(
    ("guess", "figure", "right"),
    [
        (0.67, 2 / 3, True),
        (0.66, 2 / 3, True),
        (0.7, 2 / 3, False),
        (0.61, 0.62, False),
        (1, 0.9999, False),
        (0, 0.0001, False),
        (0.999, 1, False),
        (-0.33, -1 / 3, True),
    ],
)
def test_how_close_is_right(guess, figure, right):
    assert agrees(guess, figure) == right


def test_a_wrong_guess_gets_a_hint_and_then_the_working(play):
    out = play(OWN + "working: It is the mass.\n", "0.9", "0.1").stdout
    assert out.index("Too high. Look at e.") < out.index("No: it is 0.620.\nIt is the mass.")
    assert "0 of 1 right first time" in out


def test_a_foreseen_slip_gets_its_own_hint_and_the_engine_explains(play):
    out = play(OWN, "38%", "skip").stdout
    assert "Too low. That is the rest." in out and 'Why "d is a"?' in out


def test_what_is_no_guess_costs_no_try(play):
    run = play(OWN, "62", "1/0", "perhaps", "qery", "", "0.62")
    for message in ("type 62%", "0 below the line", "not a figure", "mean `query`"):
        assert message in run.stderr
    assert "1 of 1 right first time" in run.stdout and run.exit_code == 2


def test_experiments_do_not_change_the_question(play):
    out = play(OWN + "\n> masses\n", "evidence d is b @ 0.5", "load car", "0.62", "undo").stdout
    assert "Right: 0.620" in out and "Back to the lesson's own case" in out and "0.380" in out


def test_the_end_of_input_ends_it_cleanly(cli):
    run = cli("tutorial", input="")
    assert (run.exit_code, run.stderr) == (0, "")
    assert "7  writing" in run.stdout and "Lesson 1:" in run.stdout


def test_lessons_are_found_by_number_and_name(cli):
    assert "Lesson 4:" in cli("tutorial", "Conflict", input="").stdout
    assert "Lesson 6:" in cli("tutorial", "2", input="lesson 6").stdout
    assert "did you mean `dempster`" in cli("tutorial", "demster").stderr
    assert "choose 1 to 9" in cli("tutorial", "10").stderr


def test_a_task_is_marked_by_what_the_rules_do(cli):
    start = "skip\nskip\n"
    tries = "evidence trouble is not thirst @ 0.5\nundo\nif soil=wet then trouble != thirst @ .5\n"
    out = " ".join(cli("tutorial", "7", input=start + tries).stdout.split())
    assert "with soil=dry, `trouble is thirst` is [0.000, 0.500] and should be [0.000, 1" in out
    assert out.count("That does it") == 1


@pytest.mark.parametrize("own", ["input webs", "input soil"])
def test_a_learner_who_runs_ahead_does_not_break_the_lesson(cli, own):
    run = cli("tutorial", "7", input=f"{own} frame trouble={{thirst,rot,pests}}\n" + "skip\n" * 5)
    assert run.stderr == "" and "`undo` returns to yours" in run.stdout
    assert "it is 0.400" in run.stdout and "End of the lesson" in run.stdout


def test_a_file_as_windows_saves_it(play):
    text = OWN.replace("\n", "\r\n").replace("ask:", "Ask:")
    assert "Right: 0.620" in play(text, "0.62", encoding="utf-16").stdout


def test_a_lesson_loads_rules_from_beside_itself(cli):
    Path("week1").mkdir()
    Path("week1/kb.ev").write_text("frame d\nevidence d @ 0.3")
    Path("week1/a.lesson").write_text("title: T\n> load kb.ev\nask: ?\nfigure: pl not d\n")
    assert "Right: 0.700" in cli("tutorial", "week1/a", input="0.7").stdout


def test_a_lesson_can_show_total_conflict(play):
    text = CASE + "> evidence d is a\n> evidence d is b\n> query\nask: K?\nfigure: conflict\n"
    assert "Right: 1.000" in play(text, "1").stdout


@pytest.mark.parametrize(
    ("rest", "place", "message"),
    [
        ("ask: Q", "6:6", "no `figure:`"),
        ("ask: Q\nfigur: conflict", "7:1", "did you mean `figure`"),
        ("aks: Q\nfigure: conflict", "7:9", "did you mean `ask:` on line 6"),
        ("ask: Q\n  figure: conflict", "7:1", "must start its line"),
        ("ask: Q\nmore\nfigure: conflict", "7:1", "indent it"),
        ("ask: Q\nfigure: bell d is a", "7:9", "did you mean `bel`"),
        ("ask: Q\nfigure: bel d is c", "7:9", "`c`"),
        ("ask: Q\nfigure: yager cf d is a", "7:9", "bel, pl or mass"),
        ("ask: Q\nfigure: conflict\nif 50: no", "8:4", "larger than 1"),
        ("task: Q\nmodel: input x\ntry: y=1", "8:6", "`y`"),
        ("> if zz then d is a", "6:3", "`zz`"),
        ("> load absent.ev", "6:3", "no file"),
        ("> save out.ev", "6:3", "cannot run `save`"),
        ("> SAVE --replace own.lesson", "6:3", "cannot run `save`"),
        ("task: Q\nmodel: save out.ev", "7:8", "cannot run `save`"),
        ("> consult", "6:3", "cannot run `consult`"),
    ],
)
def test_mistakes_are_placed_before_anything_is_shown(play, rest, place, message):
    run = play(CASE + rest, "skip")
    assert (run.exit_code, run.stdout) == (2, "")
    assert run.stderr.startswith(f"own.lesson:{place}: error:") and message in run.stderr
    assert [path.name for path in Path().iterdir()] == ["own.lesson"]


def test_an_empty_or_huge_file_is_refused(play):
    assert "starts with `title:" in play("").stderr
    assert play("title: T\n\n" + "word\n" * 300_000).exit_code == 4


def test_control_characters_stay_text(play):
    out = play("title: a\x1b[2J\n\nb\x1b[2J\n\n  c\x1b[2J\n").stdout
    assert "\x1b" not in out and out.count("\\x1b[2J") == 3


def test_a_new_lesson_says_that_typed_statements_are_left_behind(cli):
    assert "were not saved" in cli("tutorial", "1", input="frame mine\nlesson 2").stdout
    assert "were not saved" not in cli("tutorial", "1", input="lesson 2").stdout
