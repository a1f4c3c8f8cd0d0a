"""Tables that release 0.1.0 misread, with figures worked by hand."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import evshell

FAULTS = Path(__file__).parents[1] / "faults" / "tables"


@pytest.fixture
def batch(cli):
    def run(table, *more, kb="clinic.ev"):
        done = cli("batch", FAULTS / kb, FAULTS / table, *more)
        return done.exit_code, list(csv.DictReader(io.StringIO(done.stdout)))

    return run


def figures(rows, column):
    return pytest.approx([float(row[column]) for row in rows])


def test_points_beside_millions_part_thousands(batch):
    status, rows = batch("income_points.csv", kb="income.ev")
    assert (status, [0, 0, 0]) == (0, figures(rows, "d_yes_bel"))


def test_commas_that_nothing_settles_name_the_option(batch):
    status, rows = batch("income_commas.csv", kb="income.ev")
    assert status == 1
    assert "`1,500` could be 1500 or 1.5" in rows[0]["status"]
    assert "--decimal" in rows[0]["status"]


@pytest.mark.parametrize(("mark", "beliefs"), [("point", [0, 0, 0.9]), ("comma", [0.9] * 3)])
def test_the_option_settles_them(batch, mark, beliefs):
    _, rows = batch("income_commas.csv", "--decimal", mark, kb="income.ev")
    assert beliefs == figures(rows, "d_yes_bel")


@pytest.mark.parametrize(
    ("table", "column", "beliefs"),
    [
        ("value_called_none.xlsx", "d_cold_bel", [0.7, 0]),
        ("merged.xlsx", "d_flu_bel", [0.6, 0.6]),
        ("hidden.xlsx", "d_flu_bel", [0]),
        ("duration.xlsx", "d_flu_bel", [0.9, 0]),
        ("clock_time.ods", "d_flu_bel", [0.9, 0]),
    ],
)
def test_workbooks(batch, table, column, beliefs):
    status, rows = batch(table)
    assert (status, beliefs) == (0, figures(rows, column))


def test_a_hidden_sheet_is_read_when_named(batch):
    assert batch("hidden.xlsx", "--sheet", "cases")[1][0]["id"] == "old"


def test_a_formula_never_computed_is_a_bad_cell(batch):
    status, rows = batch("formula_never_computed.xlsx")
    assert status == 1
    assert "NEVER COMPUTED" in rows[0]["status"]
    assert rows[1]["status"] == "ok"


def test_an_assumed_encoding_is_named_with_the_option(cli):
    said = " ".join(cli("import", FAULTS / "cp1251.csv").stderr.split())
    assert "as Windows-1252" in said and "--encoding" in said
    assert "грипп" in evshell.import_file(FAULTS / "cp1251.csv", encoding="cp1251").text


def test_a_charset_in_a_cell_says_nothing_of_the_file(batch):
    assert batch("charset_in_a_cell.csv")[1][0]["id"] == "Müller"


@pytest.mark.parametrize("kind", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize(("table", "column"), [("list_column", "u"), ("far_date", "d")])
def test_a_column_that_cannot_be_written_is_named(cli, capfd, table, column, kind):
    arguments = ["batch", FAULTS / "clinic.ev", FAULTS / f"{table}.parquet", "-o"]
    done = cli(*arguments, f"out.{kind}")
    assert (done.exit_code, os.listdir()) == (2, [])
    assert f"the column `{column}`" in done.stderr
    assert "panicked" not in capfd.readouterr().err
    assert cli(*arguments, "out.parquet").exit_code == 0


def test_a_time_zone_that_is_an_offset():
    command = [sys.executable, "-m", "evshell", "batch", "clinic.ev", "time_zone.parquet"]
    environment = {**os.environ, "PYTHONPATH": str(Path(evshell.__file__).parents[1])}
    done = subprocess.run(command, cwd=FAULTS, env=environment, capture_output=True, text=True)
    assert done.returncode == 0
    assert figures(csv.DictReader(io.StringIO(done.stdout)), "d_flu_bel") == [0.6, 0]


@pytest.mark.parametrize(
    ("network", "state"), [("spaces_in_names", "very high"), ("intervals_as_names", "(0, 10]")]
)
def test_networks_as_pgmpy_writes_them(network, state):
    kb = evshell.import_file(FAULTS / f"{network}.bif").kb
    posterior = kb.infer({"b": "y"}).probability(f'a is "{state}"')
    assert posterior == pytest.approx(0.2 * 0.9 / (0.2 * 0.9 + 0.8 * 1e-5))
