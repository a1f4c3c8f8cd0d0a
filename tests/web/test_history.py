import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import evshell
from evshell import History

STORED = Path(__file__).parent / "history_format_1.sql"


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "visits.db", create=True)


@pytest.mark.parametrize("table", ["cases.csv", "cases.xlsx"])
def test_the_table_is_read_by_evaluate_and_learn(history, cli, table):
    kb = evshell.load("flu")
    for number in range(12):
        answers = {"fever": "yes @ 0.8", "cough": ["wet", "dry", None][number % 3]}
        id_ = history.add(kb.consult(answers | {"temperature": 39 + number / 8}))
        if number:
            typed = id_.lower().replace("-", " ")
            diagnosis = "flu" if number % 3 else "disease=pneumonia"
            assert cli("history", "visits.db", "--confirm", typed, diagnosis).exit_code == 0
    assert "12 consultations, 11 confirmed." in cli("history", "visits.db").stdout
    assert cli("history", "visits.db", "-o", table).exit_code == 0
    scored = cli("evaluate", "flu", table, "--truth", "disease")
    assert (scored.exit_code, "11" in scored.stdout) == (0, True)
    fitted = cli("learn", table, "--truth", "disease", "--from", "flu", "-o", "fitted.ev")
    assert fitted.exit_code == 0, fitted.output


def test_a_visit_counts_once_by_its_last_answers_and_loses_none(history):
    kb = evshell.load("flu")
    wet, dry, again = (history.add(kb.consult(f"cough={c}"), "v") for c in ("wet", "dry", "wet"))
    assert wet == again != dry
    assert [record.id for record in history.records()] == [wet]
    assert len(history.records(superseded=True)) == 2
    history.confirm(dry, "cold")
    history.confirm(dry, "flu")
    assert [record.confirmed for record in history.records()] == [{"disease": "flu"}, {}]


def test_each_consultation_keeps_its_own_rules(history):
    old, new = (evshell.loads(f"frame f = {{a, {other}}} input x") for other in "bc")
    first, _ = (history.add(kb.consult("x=yes")) for kb in (old, new))
    versions = [record.rules for record in history.records()]
    assert [history.rules(v).variables["f"].values[1] for v in versions] == ["b", "c"]
    with pytest.raises(evshell.Error, match="not a value"):
        history.confirm(first, "c")


def test_a_spreadsheet_runs_nothing(history, tmp_path):
    kb = evshell.loads('frame f = {"=1+1", b} input "@x" = {"+cmd", b} number n')
    history.confirm(history.add(kb.consult({"@x": "+cmd", "n": -2})), "=1+1")
    history.write(tmp_path / "t.csv")
    cells = [
        cell for row in csv.reader((tmp_path / "t.csv").read_text().splitlines()) for cell in row
    ]
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == ["-2"]


def test_it_is_private_and_never_written_over(history, cli, tmp_path):
    assert history.path.stat().st_mode & 0o077 == 0
    history.path.rename("visits.csv")
    assert "is an input" in cli("history", "visits.csv", "-o", "visits.csv", "--replace").stderr
    assert "no such file" in cli("history", "visits.db").stderr
    assert not (tmp_path / "visits.db").exists()


@pytest.mark.parametrize(
    ("made", "message"),
    [
        ("CREATE TABLE mine (x)", "not a history"),
        ("PRAGMA application_id = 1163285320; PRAGMA user_version = 2", "needs a later evshell"),
        (None, "not a database"),
    ],
)
def test_another_file_is_left_as_it_is(tmp_path, made, message):
    path = tmp_path / "other.db"
    if made:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(made)
    else:
        path.write_text("someone's notes")
    before = path.read_bytes()
    with pytest.raises(evshell.Error, match=message):
        History(path, create=True)
    assert path.read_bytes() == before


def test_format_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript(STORED.read_text())
    history = History(tmp_path / "old.db")
    (record,) = history.records()
    assert (record.answers, record.confirmed) == ({"x": "yes @ 0.8"}, {"f": "b"})
    assert history.rules(record.rules).infer(record.answers).interval("f is a") == (0.4, 1)
