import csv
import datetime
import io
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from evshell.io.reading import read_blocks, read_table

KB = """
frame d = {a, b, c}
input x
input y
number heat in 30..45
if x then d is a @ 0.6
if y then d in {b, c} @ 0.5
if heat > 40 then d is c
if heat > 44 then d is a
"""
CASES = "id,x,y,heat\n007,yes,yes,38.5\n-5,yes @ 0.5,no,\n3,no,no,\n4,no,yes,40.5\n"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def batch(cli):
    def run(cases, *more, kb=KB):
        Path("kb.ev").write_text(kb, encoding="utf-8")
        Path("in.csv").write_bytes(cases if isinstance(cases, bytes) else cases.encode())
        return cli("batch", "kb.ev", "in.csv", *more)

    return run


def test_figures_worked_by_hand(batch):
    # Both signs: 0.3 is conflict, 0.3 goes to a, 0.2 to {b, c} and 0.2 to all.
    done = batch(CASES, "--mode", "all", "--pignistic")
    rows = rows_of(done.stdout)
    expected = {
        "d_a_bel": 3 / 7,
        "d_a_pl": 5 / 7,
        "d_b_pl": 4 / 7,
        "d_a_p": 5 / 13,
        "d_a_cf": 0.6,
        "d_a_betp": 3 / 7 + 2 / 21,
        "conflict": 0.3,
    }
    assert {name: float(rows[0][name]) for name in expected} == pytest.approx(expected)
    assert float(rows[1]["d_a_bel"]) == pytest.approx(0.3)
    assert [(r["id"], r["d_best"], r["status"]) for r in rows] == [
        ("007", "a", "ok"),
        ("-5", "a", "ok"),
        ("3", "", "ok"),
        ("4", "c", "ok"),
    ]
    assert done.exit_code == 0


def test_ties_are_joined_and_missing_columns_are_named(batch):
    done = batch("y,heet\nyes,41\n")
    assert rows_of(done.stdout)[0]["d_best"] == "b|c"
    assert "No column for `x`, `heat`" in done.stderr
    assert "`heet` was not used; did you mean `heat`?" in done.stderr


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_continental_file_gives_the_clean_results(batch, encoding):
    untidy = (
        "Données;;;\r\n;;;\r\nid; X ;Y;HEAT\r\n007;YES ;Yes;38,5\r\n\r\n"
        "-5;yes @ 0,5;N;\r\n3;no;no;\r\n4;No;x; 40,500\r\n"
    )
    results = [
        [list(row.values())[4:] for row in rows_of(batch(cases).stdout)]
        for cases in (CASES, untidy.encode(encoding))
    ]
    assert results[0] == results[1]
    batch(untidy.encode(encoding), "-o", "out.csv", "--same-dialect")
    assert "\n007;YES ;Yes;38,5;0,428571" in Path("out.csv").read_text(encoding)


def test_bad_rows_are_marked_and_the_run_goes_on(batch):
    done = batch("x,y,heat\nmaybe,no,\nyes,no,50\nyes,no,38,5\n0.8,no,\nno,no,45\nyes,no,\n")
    rows = rows_of(done.stdout)
    causes = ["`maybe` is not", "outside the range", "more cells", "ambiguous", "total conflict"]
    for row, cause in zip(rows, causes, strict=False):
        assert cause in row["status"]
        assert row["d_a_bel"] == row["d_best"] == ""
    assert (float(rows[5]["d_a_bel"]), done.exit_code) == (pytest.approx(0.6), 1)
    assert "in.csv, line 2: `maybe`" in done.stderr


def test_total_conflict_alone_leaves_the_status_0(batch):
    done = batch("heat\n45\n", "--pignistic")
    assert (done.exit_code, float(rows_of(done.stdout)[0]["conflict"])) == (0, 1)
    assert "1 in total conflict" in done.stderr


def test_an_invalid_mass_and_a_clash_with_priors_mark_their_rows(batch):
    kb = "frame d\nnumber n\nevidence r: d @ n\nprior d = {yes: 0, no: 1}"
    rows = rows_of(batch("n\n2\n1\n0.5\n", "--mode", "bayes", kb=kb).stdout)
    assert "in r, a mass is 2" in rows[0]["status"]
    assert [row["status"] for row in rows[1:]] == ["total conflict with the priors", "ok"]


@pytest.mark.parametrize(
    ("cases", "more", "message"),
    [
        ("p,q\n1,2\n", ["-o", "out.csv"], "no column of in.csv names a question"),
        ('x,y\nyes,"no\n', ["-o", "out.parquet"], "not closed"),
        (CASES, ["-o", "in.csv"], "will not overwrite"),
        (CASES, ["-o", "out.xls"], "cannot write a `.xls` table"),
        (CASES, ["--truth", "idd"], "did you mean `id`"),
        (CASES, ["--encoding", "klingon"], "no text encoding"),
    ],
)
def test_refusals_leave_no_file(batch, cases, more, message):
    done = batch(cases, *more)
    assert (done.exit_code, message in done.stderr) == (2, True)
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "kb.ev"]
    assert Path("in.csv").read_text() == cases


def test_results_that_differ_only_in_case_are_refused(batch):
    done = batch("x\nyes\n", kb="frame d = {a, A}\ninput x\nif x then d is a @ 0.5")
    assert (done.exit_code, "would both be called" in done.stderr) == (2, True)


def test_a_label_is_never_read_as_an_answer(batch):
    asked = KB.replace("{a, b, c}", '{a, b, c} ask "Which?"')
    runs = [(KB, []), (asked, ["--truth", "D"]), (asked, [])]
    best = [rows_of(batch("x,d\nyes,b\n", *more, kb=kb).stdout)[0]["d_best"] for kb, more in runs]
    assert best == ["a", "a", "b"]


def test_a_column_named_like_a_result_is_kept(batch):
    (row,) = rows_of(batch("x,Status,input_status\nyes,open,old\n").stdout)
    assert (row["input_input_Status"], row["input_status"], row["status"]) == ("open", "old", "ok")


def test_text_never_becomes_a_formula(batch):
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "-5", "+1.5e3", "007", "-", "<r>&</r>"]
    cases = "=id,x\n" + "".join(f"{text},{text}\n" for text in texts)
    rows = rows_of(batch(cases).stdout)
    guarded = ["'" + text for text in texts[:5]] + texts[5:]
    assert [row["'=id"] for row in rows] == [row["x"] for row in rows] == guarded
    batch(cases, "-o", "out.xlsx")
    with zipfile.ZipFile("out.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    assert next(read_blocks("out.xlsx")).frame["=id"].to_list() == texts


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "xlsx", "tsv"])
def test_each_format_goes_in_and_out_in_blocks(batch, cli, kind, monkeypatch):
    monkeypatch.setattr("evshell.run.batch.BLOCK_ROWS", 2)
    batch(CASES)
    own = {"id": ["007", "8"] * 5, "n": range(10), "x": [True, None] * 5, "w": [0.5, None] * 5}
    if kind in ("parquet", "xlsx"):
        own["day"] = [datetime.date(2020, 1, 2)] * 10
    frame = pl.DataFrame(own)
    frame.write_parquet("in.parquet")
    assert cli("batch", "kb.ev", "in.parquet", "-o", f"a.{kind}").exit_code == 0
    assert cli("batch", "kb.ev", f"a.{kind}", "-o", f"b.{kind}").exit_code == 0
    found = pl.concat(block.frame for block in read_blocks(f"b.{kind}"))
    expected = frame.cast(pl.String) if kind == "tsv" else frame
    assert found[frame.columns].schema == expected.schema
    assert found[frame.columns].rows() == expected.rows()
    assert found["d_a_bel"].cast(float).to_list() == pytest.approx([0.6, 0] * 5)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_a_header_alone_gives_a_header(batch, kind):
    assert batch("x,y\n", "-o", f"out.{kind}").exit_code == 0
    frame = read_table(f"out.{kind}").frame
    assert (frame.height, frame.columns[-1]) == (0, "status")


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx", "jsonl"])
def test_a_heading_is_never_a_pattern(batch, kind):
    kb = 'frame d\nnumber "^n$"\nif "^n$" > 1 then d @ 0.5'
    assert batch("*,^a.*$,^n$\np,q,2\n", "-o", f"out.{kind}", kb=kb).exit_code == 0
    assert read_table(f"out.{kind}").frame.row(0)[:4] == ("p", "q", "2", "0.5")


def test_a_list_in_another_column_sets_no_decimal_mark(batch):
    done = batch('wards,n\n"1,2","1,234"\n', kb="frame d\nnumber n\nif n > 9 then d @ 0.5")
    assert "could be 1234 or 1.234" in rows_of(done.stdout)[0]["status"]


@pytest.mark.parametrize(
    ("cases", "beliefs"),
    [
        ("x,y\nyes,no\n,\n\nyes,no\n,\n\n", [0.6, 0, 0.6, 0]),
        ("x\ty\r\n\t\r\n\r\nyes\tno\r\n", [0, 0.6]),
        ('x,y,note\nyes,no,"a\nb"\n\n,,\nyes,no,\n', [0.6, 0, 0.6]),
        ('x\nyes\n\n""\nyes\n\n\n', [0.6, 0, 0, 0.6]),
        ("id,x,y\n1,yes,no\n,,\n2,,\n\n3,yes,no\n,,\n", [0.6, 0, 0.6]),
    ],
)
def test_a_blank_row_is_a_case_unless_cases_have_names(batch, cases, beliefs):
    assert [float(row["d_a_bel"]) for row in rows_of(batch(cases).stdout)] == pytest.approx(beliefs)


def test_a_workbooks_error_cell_is_a_bad_cell_and_its_blank_row_a_case(batch, cli):
    batch(CASES)
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet("notes").write_formula("C4", "=1/0", None, "#DIV/0!")
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["x", "yes", "yes", None, "no"])
        sheet.write_column("C2", ["heat", 38.123456789012])
        sheet.write_formula("C4", "=1/0", None, "#DIV/0!")
        sheet.write_formula("C6", "=NA()", None, "#N/A")
    rows = rows_of(cli("batch", "kb.ev", "in.xlsx").stdout)
    assert [row["heat"] for row in rows] == ["38.123456789012", "#DIV/0!", "", "#N/A"]
    assert [float(row["d_a_bel"] or -1) for row in rows] == pytest.approx([0.6, -1, 0, 0])
    assert "#DIV/0!" in rows[1]["status"]


def test_a_stray_far_cell_is_refused_but_a_far_format_is_not(batch, cli):
    batch(CASES)
    for stray, status in (("x", 4), (None, 0)):
        with xlsxwriter.Workbook("in.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["x", "yes"])
            sheet.write("XFD9000", stray, book.add_format({"bold": True}))
        assert cli("batch", "kb.ev", "in.xlsx").exit_code == status


@pytest.mark.parametrize("shared_plan", [True, False])
def test_pignistic_probabilities_through_a_chain(batch, monkeypatch, shared_plan):
    if not shared_plan:
        monkeypatch.setattr("evshell.engine.limits.BLOCK_WORK", 0)
        monkeypatch.setattr("evshell.engine.limits.BLOCK_RULE_WORK", 0)
    kb = """frame d = {a, b, c}\nframe f\ninput x\ninput y\nquery d
    if x then f @ 0.5\nif f then d in {a, b} @ 0.8\nif y then d is c @ 0.5"""
    rows = rows_of(batch("x,y\nyes,no\nno,yes\noops,no\nyes,no\n", "--pignistic", kb=kb).stdout)
    found = [float(row["d_a_betp"] or -1) for row in rows]
    assert found == pytest.approx([0.4 / 2 + 0.6 / 3, 0.5 / 3, -1, 0.4])
