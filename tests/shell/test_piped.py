"""The shell, fed by a pipe."""

import random
import re
from pathlib import Path

import pytest

import evshell
from evshell.api.bundled import bundled
from evshell.shell.console import Console
from evshell.shell.loop import Quit
from evshell.shell.start import new_shell

WINTER = "observe fever=yes@0.8 cough=wet temperature=37.5"  # pneumonia is [0.172, 0.478] by hand
CLASH = "frame d = {a, b}\ninput x\ninput y\nif x then d is a\nif y then d is b\n"


def test_answers_give_the_figures(shell):
    run = shell("flu", WINTER, "query disease is pneumonia")
    assert run.exit_code == 0 and "0.172   0.47" in run.stdout and not run.stderr


def test_a_bad_line_changes_nothing_and_the_run_goes_on(shell):
    bad = ["observe fever=yes cough=damp", "qery", "if fevr then infection", "load no", "mode x"]
    run = shell("flu", "cough=dry", *bad, "reset now", "whatif", "answers", "undo", "answers")
    assert run.exit_code == 2 and run.stderr.count("error:") == 7
    assert "did you mean `query`" in run.stderr and "line 3 of the input" in run.stderr
    assert run.stdout.splitlines()[-4::3] == ["cough = dry", "No answers yet."]


def test_an_answer_that_makes_a_mass_invalid_is_refused(shell):
    run = shell("", "frame f", "number n", "evidence f @ n", "n=3", "answers")
    assert "not in 0..1" in run.stderr and "No answers yet." in run.stdout


@pytest.mark.parametrize("kb", ["", *bundled()])
def test_every_command_works_or_says_why_not(shell, kb):
    names = [name for name in new_shell(Console()).commands if name != "quit"]
    names = [name for name in names if name not in ("consult", "check")]  # `check` quotes lines
    run = shell(kb, *names, "mode all", "next", "consult")
    assert run.exit_code in (0, 2)
    assert max(map(len, run.stdout.splitlines())) <= 80


def test_a_knowledge_base_is_built_live(shell):
    run = shell(
        "",
        "frame d = {a, \\",
        "  b}  # two",
        "input mode",
        "if mode then d is a @ 0.6",
        "mode=yes",
        "add query d is b",
        "query",
    )
    assert run.exit_code == 0 and re.search(r"b +0.000 +0.400", run.stdout)


def test_whatif_leaves_the_answers(shell):
    run = shell("flu", "whatif temperature=41", "answers")
    assert "[0.504, 1.000]" in run.stdout and "No answers yet." in run.stdout


def test_total_conflict_is_explained_and_survived(shell):
    Path("k.ev").write_text(CLASH)
    run = shell("k.ev", "x=yes", "y=yes", "conflict", "undo", "query")
    assert "the answer y = yes" in run.stdout and "leaves only a" in run.stdout
    assert run.exit_code == 0
    assert shell("k.ev", "x=yes y=yes", "query").exit_code == 3


def test_consult_does_not_take_an_answer_that_clashes(shell):
    rules = "evidence d is not a\nif x is p then d is a\nif x is q then d is b @ 0.5\n"
    Path("k.ev").write_text("frame d = {a, b, c}\ninput x = {p, q}\n" + rules)
    run = shell("k.ev", "consult", "p", "q", "answers")
    assert "the answer x = p" in run.stdout and run.stdout.endswith("x = q\n")


def test_consult_reads_the_pipe(shell):
    lines = ["consult", "pos", "back", "neg", "why", "round", "rod", "unknown", "stop", "answers"]
    run = shell("emycin", *lines)
    assert run.exit_code == 2 and "`round` is not a value" in run.stderr
    assert "It matters to this rule" in run.stdout and "Stopped." in run.stdout
    assert run.stdout.endswith("gram = neg\nshape = rod\nair = unknown\n")


def test_a_value_that_is_also_a_word_is_a_value(shell):
    kb = ["frame d", "input sign = {stop, go}", "if sign is stop then d @ 0.9"]
    assert "sign = stop" in shell("", *kb, "consult", "stop", "answers").stdout
    assert "No answers" in shell("", *kb, "consult", "/stop", "answers").stdout


@pytest.mark.parametrize("seed", range(5))
def test_any_run_equals_a_fresh_session(seed):
    rng, now, history = random.Random(seed), evshell.load("flu").consult(), [{}]
    choices = {"fever": ["yes", "no@0.7"], "cough": ["wet", "dry|wet"], "temperature": ["39", "?"]}
    for _ in range(25):
        name, step = rng.choice(list(choices)), rng.choice("oooru")
        if step == "o":
            history.append(history[-1] | {name: rng.choice(choices[name])})
            now = now.answer(f"{name}={history[-1][name]}")
        elif step == "r":
            history.append({n: a for n, a in history[-1].items() if n != name})
            now = now.retract(name)
        elif len(history) > 1:
            history.pop()
            now = now.undo()
        fresh = evshell.load("flu").infer(history[-1])
        assert now.result.intervals("disease") == fresh.intervals("disease")


def test_a_caller_can_handle_the_lines(capsys):
    shell, seen = new_shell(Console(["load flu", "0.63", "nonsense", "end", "help"])), []

    def handle(line):
        if line == "end":
            raise Quit
        seen.append(line) if line[0].isdigit() else shell.execute(line)

    assert shell.run(handle) == 2
    assert seen == ["0.63"] and "Answering" not in capsys.readouterr().out


def test_control_characters_stay_text(shell):
    kb = ['frame "d\\u{1b}[2J"', 'input "x\\u{7}" ask "\\u{1b}[2J?"']
    kb.append('if "x\\u{7}" then "d\\u{1b}[2J" @ 0.9 because "\\u{1b}[2J"')
    run = shell("", *kb, "next", "consult", "why", "yes", "answers", "masses", "rules", "undo")
    assert run.exit_code == 0 and "\x1b" not in run.output and "\x07" not in run.output


@pytest.mark.parametrize("mode", ["ds", "bayes", "cf", "all"])
@pytest.mark.parametrize("kb", ["flu", "captain", "asia"])
def test_a_saved_file_passes_its_test(shell, cli, kb, mode):
    answers = {"flu": WINTER, "asia": "xray=yes@0.5"}.get(kb, "")
    assert shell(kb, answers, f"mode {mode}", "save out").exit_code == 0
    run = cli("test", "out.ev")
    assert run.exit_code == 0 and "saved_consultation" in Path("out.ev").read_text()


def test_a_saved_file_stands_alone_and_resumes(shell, cli, tmp_path):
    Path("parts").mkdir()
    Path("parts/base.ev").write_text('title "Base"\nframe d = {a, b} # kept\ninput x input y\n')
    main = 'title "Main"\ninclude "parts/base.ev"\ncase old: expect d is a: [0, 1]\n'
    Path("main.ev").write_text(main)
    typed = "evidence d is a @ 0.5"
    run = shell("main.ev", typed, "x=yes@0.5 y=unknown", "mode bayes", "save parts/my case.ev")
    assert "kept as comments: old" in run.stdout
    Path("parts/base.ev").unlink()
    Path("parts/my case.ev").rename("moved.ev")
    text = Path("moved.ev").read_text()
    assert typed in text and "# kept" in text and evshell.load("moved.ev").title == "Main"
    assert cli("test", "moved.ev").exit_code == 0
    out = shell("", "load moved.ev", "answers", "mode").stdout
    assert "x = yes @ 0.5\ny = unknown\nMode bayes" in out


def test_save_overwrites_nothing_unasked(shell):
    Path("k.ev").write_text(CLASH)
    Path("other.ev").write_text("mine")
    run = shell("k.ev", "save k.ev", "save --replace k.ev", "save other.ev", "save a.ev", "save a")
    assert run.stderr.count("error:") == 3
    assert Path("k.ev").read_text() == CLASH and Path("other.ev").read_text() == "mine"
    lines = ["input z", "z=no", "save a.ev", "save --replace a.ev", "reload", "save a.ev"]
    assert shell("a.ev", *lines).stderr.count("error:") == 1
    assert Path("a.ev").read_text().count("input z") == 1
    assert "z = no" in shell("a.ev", "answers").stdout


def test_reload_keeps_answers_by_their_names(tmp_path):
    path = tmp_path / "k.ev"
    path.write_text("frame d input x = {p, q} input y")
    now = evshell.load(path).consult().add("if x is q then d @ 0.7")
    now = now.answer("x=q y=yes")
    path.write_text("frame d input x = {q, r, p}")
    now, (misfit,) = now.reload()
    assert "answer to y" in misfit
    assert now.result.interval("d") == pytest.approx((0.7, 1))
