"""Sheets for a class, and marking what comes back."""

import csv
import json
from pathlib import Path

import pytest

import evshell
from evshell.api.teaching.exercises import questions_of
from evshell.api.teaching.key import read_key
from evshell.api.teaching.marking import mark_answer
from evshell.api.teaching.roster import file_stem

ODD = ["007", "7", "李雷", "Ann Lee", "ann  lee", "../up", "a/b", "a:b", "CON", "=1+1", "é" * 300]


def table(name, rows, delimiter=","):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def right(folder):
    return {s.id: [q.value for q in own] for s, own in read_key(folder).questions.items()}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("topic", ["ds", "bayes", "cf"])
def test_any_identifier_gets_a_sheet_and_its_own_marks(cli, topic):
    table("r.csv", [["Student"], *([x] for x in ODD)])
    assert cli("exercise", "--topic", topic, "--roster", "r.csv", "-o", "c").exit_code == 0
    sheets = list(Path("c/sheets").iterdir())
    assert len({sheet.name.lower() for sheet in sheets}) == len(ODD)
    assert not any("seed" in sheet.read_text(encoding="utf-8") for sheet in sheets)
    with open("c/answers.csv", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    pairs = zip(rows, right("c").values(), strict=True)
    table("c/answers.csv", [header, *([row[0], *(f"{x:.3f}" for x in own)] for row, own in pairs)])
    assert [each.score for each in evshell.mark("c", "c/answers.csv").students] == [5] * len(ODD)
    assert cli("mark", "c", "c/answers.csv", "-o", "marks.csv").exit_code == 0
    assert "\n=1+1" not in Path("marks.csv").read_text(encoding="utf-8")


def test_a_growing_roster_changes_no_problem_and_loses_no_answers():
    before = evshell.class_sheets(["ann", "bob"], "c")
    sheet, answers = before.sheets["bob"].read_bytes(), right("c")
    before.answers.write_text("student,q1\nann,0.5\n")
    after = evshell.class_sheets(["abe", "bob"], "c", replace=True)
    assert after.sheets["bob"].read_bytes() == sheet and answers.items() <= right("c").items()
    assert "0.5" in after.answers.read_text()
    assert evshell.class_sheets(["Bob"], "d") and right("d")["Bob"] == answers["bob"]
    with pytest.raises(evshell.Error, match="seed 0"):
        evshell.class_sheets(["ann"], "c", seed=1, replace=True)


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("No,NIM,Nama\n1,0012,Sri\n2,0013,Sri\n2,0013,Sri\n", ["0012", "0013"]),
        ("AI 101\n\nSurname;First name\nLee;Ann\n\nLee;Bo\n", ["Lee Ann", "Lee Bo"]),
        ("0012\n0013\n", ["0012", "0013"]),
        ("name\nSri\nSri\n", ["Sri", "Sri (2)"]),
    ],
)
def test_rosters_as_people_keep_them(text, students):
    Path("r.csv").write_text(text)
    assert list(evshell.class_sheets("r.csv", "c").sheets) == students


def test_a_roster_with_no_known_heading_is_not_guessed_at(cli):
    Path("r.csv").write_text("Ann Lee\nBo Li\n")
    assert "--id" in cli("exercise", "--roster", "r.csv", "-o", "c").stderr
    assert not Path("c").exists()


def test_a_forms_table():
    evshell.class_sheets(["0042", "ann", "bob", "cy"], "c", topic="cf")
    key = right("c")
    fraction = f"{key['bob'][0] * 100:.0f}/100"
    rows = [
        ["Timestamp", "Your number", *(f"{n}. What is it?" for n in range(1, 6))],
        ["2027/01/04 1:05:00 PM GMT+1", "ANN", *(f"{x:.3f}".replace(".", ",") for x in key["ann"])],
        ["2027/01/04 9:00:00 AM GMT+1", "ann", *["0.99"] * 5],
        ["2027/01/04 9:10:00 AM GMT+1", "42", *(f"{x:.1%}" for x in key["0042"])],
        ["2027/01/04 9:20:00 AM GMT+1", "bob", fraction, "", "4-Jan", "?", "x"],
        ["2027/01/04 9:30:00 AM GMT+1", "zed", *["0.5"] * 5],
    ]  # fmt: skip
    marks = evshell.mark("c", table("a.csv", rows, ";"))
    assert [each.score for each in marks.students] == [5, 5, 1, None]
    outcomes = [answer.outcome for answer in marks.students[2].answers]
    assert outcomes[:3] == ["right", "blank", "unreadable"]
    assert [who for who, _ in marks.unmarked] == ["zed"]


def test_rows_that_could_be_two_students_are_not_marked():
    evshell.class_sheets(["007", "7"], "c")
    rows = [["id", "q1", "q2", "q3", "q4", "q5"], *[["7", *["0.5"] * 5]] * 2]
    assert [each.score for each in evshell.mark("c", table("a.csv", rows)).students] == [None] * 2


def test_slips_are_named_only_where_the_figure_matches():
    # The products are drone 0.3, helicopter 0.4, {drone, helicopter} 0.1, the rest 0.1; K is 0.1.
    conflict, bel, pl, *_ = questions_of(evshell.exercise(7).problems[0])
    assert (conflict.value, bel.value, pl.value) == pytest.approx((0.1, 4 / 9, 0.56 / 0.9))
    assert mark_answer("0.4", bel).slips == ("not normalised",)
    assert mark_answer("4/9", pl).slips == ("Bel given for Pl",)
    assert (mark_answer("0.405", bel).outcome, mark_answer("0.405", bel).slips) == ("wrong", ())
    assert {mark_answer(x, bel).outcome for x in ("0.44", "Bel = 0,444", "44.4")} == {"right"}


@pytest.mark.parametrize("seed", range(15))
def test_the_keys_figures_are_the_engines(seed):
    for topic in ("bayes", "cf"):
        kb = evshell.loads(evshell.exercise(seed, topic=topic).problems[0].rules)
        assert [outcome.passed for outcome in kb.test()] == [True]
    (problem,) = evshell.exercise(seed, sources=3).problems
    result = evshell.loads(problem.rules).infer()
    conflict, _, _, bel, pl = (question.value for question in questions_of(problem))
    expected = (result.conflict, *result.interval(problem.claim(problem.pair)))
    assert (conflict, bel, pl) == pytest.approx(expected)


def test_a_later_or_damaged_key_is_refused():
    key = evshell.class_sheets(["ann"], "c").key
    data = json.loads(key.read_text(encoding="utf-8"))
    for text, message in ((json.dumps({**data, "version": 2}), "later"), ("[]", "damaged")):
        key.write_text(text)
        with pytest.raises(evshell.Error, match=message):
            evshell.mark("c", "c/answers.csv")


def test_plain_identifiers_are_their_files_names():
    assert [file_stem(x) for x in ("007", "Ann Lee", "प्रिया")] == ["007", "Ann Lee", "प्रिया"]
