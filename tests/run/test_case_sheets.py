"""Case sheets as people keep them, alike in batch, evaluate and learn."""

import csv
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import evshell

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SHEETS = Path(__file__).parents[1] / "faults" / "cases"
RICE = """
language "id"
frame penyakit = {P1: "Blas", P2: "Busuk batang", P3: "Tungro"}
input G1 label "Daun kuning" ask "Are the leaves yellow?"
input G2 label "Bercak, lalu kering"
input G3 label "Tidak berbuah"
number suhu
let panas = suhu * 2
if G1 then penyakit in {P1, P2} @ 0.6
if G2 then penyakit is P2 @ 0.5
if G3 then penyakit is P3 @ 0.7
if not G3 then penyakit is P2 @ 0.2
query penyakit, panas
"""
# Bel(P2) for G1 and G2, and then for G3 alone. Denying G3 makes the first 1 - 0.5 * 0.8.
LISTED, DENIED = [0.5, 0], [0.6, 0]
LAYOUTS = [
    ("case,symptoms\na,G1;G2\nb,G3\n", LISTED),
    ("no;gejala\n1;g1, g2\n2;g3\n", LISTED),
    ("no,Kode Gejala\n1,G1 G2\n2,G3\n", LISTED),
    ("no,keluhan\n1,G1 dan G2\n2,G3.\n", LISTED),
    ("symptoms\nG1,G2\nG3\n", LISTED),
    ('Timestamp,What do you see?\n1,"Daun kuning, Bercak, lalu kering"\n2,Tidak berbuah\n', LISTED),
    ('id,signs\n1,"- G1\n- G2"\n2,- G3\n', LISTED),
    ("id,findings\n1,\"['G1', 'G2']\"\n2,['G3']\n", LISTED),
    ("Symptom_1,Symptom_2,Symptom_3\n daun_ kuning, G2,\n tidak_berbuah,,\n", LISTED),
    ("Data pasien\n\nNama,Gejala 1,Gejala 2\nAni,G1,G2\nBudi,G3,-\n", LISTED),
    ("who,a1,a2\nx,G2,G1\ny,NA,G3\n", LISTED),
    ("nama,gejala\nAni,G1 - Daun kuning; G2 (+); G3 (-)\nBudi,G3\n", DENIED),
    ("case,symptoms\na,G1; G2; no G3\nb,G3=ya\n", DENIED),
    ("G3,symptoms\ntidak,G1|G2\nya,\n", DENIED),
    ('1. Are the leaves yellow?,"Gejala [Bercak, lalu kering]",Tidak berbuah (G3)\n'
     'Ya,Ya,Tidak\n,,Ya\n', DENIED),
    ("G1,G2,G3\n✓,✔️,x\nx,x,✓\n", DENIED),
    ("G1,G2,G3\nv,V,-\n-,-,√\n", DENIED),
    ("G1,G2,G3\nChecked,☒,☐\nUnchecked,☐,☒\n", DENIED),
    ("G1,G2,G3\nx,X,\n,,x\n", LISTED),
    ("G1,G2,G2,G3\n1,0,1,0\n0,0,0,1\n", DENIED),
]  # fmt: skip


@pytest.fixture
def kb():
    return evshell.loads(RICE)


def saved(tmp_path, text):
    path = tmp_path / "cases.csv"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(("text", "beliefs"), LAYOUTS)
def test_layouts(kb, tmp_path, text, beliefs):
    tables = [saved(tmp_path, text)]
    header, *rows = csv.reader(io.StringIO(text))
    if len(header) > 1:
        tables.append(pd.DataFrame(rows, columns=header))
    for table in tables:
        found = kb.batch(table)
        assert list(found["status"]) == ["ok", "ok"]
        assert list(found["penyakit_P2_bel"]) == approx(beliefs)
        assert list(found["penyakit_best_label"]) == ["Busuk batang", "Tungro"]


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_lists_in_memory(kb, kind):
    table = kind({"seen": [["G1", "G2"], ["G3"]], "truth": ["busuk_batang", "P3 - Tungro"]})
    assert list(kb.batch(table)["penyakit_P2_bel"]) == approx(LISTED)
    assert list(kb.batch(table, unlisted="no")["penyakit_P2_bel"]) == approx(DENIED)
    evaluation = kb.evaluate(table, "truth")
    assert evaluation.modes["ds"].accuracy == 1
    assert "Busuk batang" in str(evaluation) and "P2" not in str(evaluation)


def test_a_blank_list_denies_nothing(kb):
    found = kb.batch({"gejala": ["G1", "", "-", "tidak ada"]}, unlisted="no")
    assert list(found["penyakit_P2_bel"]) == approx([0.2, 0, 0.2, 0.2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,symptoms\n1,G1\n2,G2; daun kunign\n", "did you mean `Daun kuning`"),
        ("id,symptoms\n1,G1\n2,G2; G1?\n", "`G1?` is not in the knowledge base"),
        ("id,symptoms\n1,G1\n2,G2; no G1 and G3\n", "is not in the knowledge base"),
        ("id,symptoms\n1,G1\n2,G1; no G1\n", "two answers"),
        ("id,symptoms\n1,G1\n2,suhu\n", "without `=`"),
        ("G1,G1\nya,ya\nya,tidak\n", "`Daun kuning` (`G1`) has two different answers"),
        ("G1,G2\n✓,\n,x\n", "could mean yes or no"),
    ],
)
def test_what_is_not_understood_marks_its_row(kb, tmp_path, text, cause):
    found = kb.batch(saved(tmp_path, text))
    assert found["status"][0] == "ok" and cause in found["status"][1]
    assert found["penyakit_P2_bel"][1] is None


def test_a_case_is_never_the_header(kb, tmp_path):
    with pytest.raises(evshell.Error, match="no header"):
        kb.batch(saved(tmp_path, 'a,"G1;G2"\nb,"G2;G3"\n'))


def test_a_late_tick_is_not_read_like_an_early_x(kb):
    with pytest.raises(evshell.Error, match="both ticks and `x`"):
        kb.batch({"G1": ["x"] * 5000 + ["✓"]})


def test_a_queried_number_is_a_column(kb):
    found = kb.batch({"gejala": ["G1, suhu=20,126", "suhu=20,1262, G2", "G1"]}, digits=2)
    assert list(found["panas"]) == approx([np.nan, 40.25, np.nan], nan_ok=True)
    assert found["status"][0] != "ok"  # 20,126 could be twenty thousand
    assert list(kb.batch({"suhu": [3]}, queries="panas")["panas"]) == [6]


def test_the_shared_sheets():
    found = evshell.load(SHEETS / "listed.ev").batch(SHEETS / "listed_cases.csv")
    assert (found.height, found["disease_D2_bel"][0]) == (3, 0.5)
    learned = evshell.loads(evshell.learn(SHEETS / "slots.csv", "disease").text)
    assert learned.evaluate(SHEETS / "slots_swapped.csv", "disease").modes["ds"].accuracy == 1
    repeated = SHEETS / "repeated_heading.csv"
    draft = evshell.learn(repeated, "disease")
    assert any("read as one" in remark for remark in draft.remarks)
    assert evshell.loads(draft.text).evaluate(repeated, "disease").modes["ds"].accuracy == 1
    assert "input swelling" not in evshell.learn(repeated, "disease", ignore=["swelling"]).text


@pytest.mark.parametrize(
    "columns",
    [
        {"gejala": ["demam, batuk", "Batuk; tidak demam"]},
        {"Symptom_1": [" demam", "batuk "], "Symptom_2": ["batuk", None]},
        {"demam": ["Ya", "Tidak"], "batuk": ["ada", "tidak tahu"]},
        {"demam": ["✓", "x"]},
        {"demam": ["v", "-"]},
    ],
)
def test_learning_finds_yes_or_no_questions(columns):
    table = {name: cells * 10 for name, cells in (columns | {"sakit": ["flu", "asma"]}).items()}
    draft = evshell.learn(table, "sakit", folds=3)
    kb = evshell.loads(draft.text)
    assert kb.variables["demam"].values == ("yes", "no")
    assert list(kb.batch({"demam": [True]})["sakit_best"]) == ["flu"]
    assert kb.evaluate(table, "sakit").bad_rows == 0


def test_numbered_grades_are_not_a_list():
    table = {"symptom_1": ["mild", "bad"] * 9, "symptom_2": ["mild"] * 18, "ill": ["a", "b"] * 9}
    assert "symptom_1" in evshell.loads(evshell.learn(table, "ill").text).variables


def test_an_unknown_label_counts_once_however_its_accents_are_encoded(kb):
    table = {"G1": [1, 1, 1], "penyakit": ["P1", "caf\u00e9", "cafe\u0301"]}
    assert kb.evaluate(table, "penyakit").foreign_labels == {"caf\u00e9": 2}


def test_a_hard_row_costs_only_itself():
    draw = random.Random(1)
    lines = ["input hard input easy frame ill", "if easy then ill @ 0.6", "query ill"]
    lines += [f"frame f{i} evidence f{i} @ 0.5" for i in range(90)]
    for _ in range(400):
        a, b, c = draw.sample(range(90), 3)
        lines.append(f"if hard and f{a} and f{b} then not f{c} @ 0.5")
    kb = evshell.loads("\n".join([*lines, "if hard and f0 then ill @ 0.5"]))
    table = {"hard": [False, True, False], "easy": [True] * 3, "truth": ["yes"] * 3}
    found = kb.batch(table, exact=True)
    assert list(found["status"]) == ["ok", "mode ds is out of reach", "ok"]
    assert list(found["ill_yes_bel"]) == approx([0.6, np.nan, 0.6], nan_ok=True)
    evaluation = kb.evaluate(table, "truth", frame="ill", exact=True)
    assert (evaluation.missed, evaluation.modes["ds"].errors) == ({"ds": 1}, 1)


def test_a_merged_cell_in_ods_holds_for_all_its_rows(kb, tmp_path):
    def cell(text, more=""):
        opening = f'<table:table-cell office:value-type="string" {more}>'
        return f"{opening}<text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("G1") + cell("G2"),
        cell("ya") + cell("ya", 'table:number-rows-spanned="2"'),
        cell("tidak") + "<table:covered-table-cell/>",
        cell("tidak"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "cases.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="cases">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert list(kb.batch(tmp_path / "cases.ods")["penyakit_P2_bel"]) == approx([0.5, 0.5, 0])


def test_letter_codes_are_not_ticks():
    table = {"spread": ["v", "y", "n"] * 9, "kind": ["a", "b", "c"] * 9}
    kb = evshell.loads(evshell.learn(table, "kind").text)
    assert kb.variables["spread"].values == ("n", "v", "y")


def test_naming_one_list_does_not_hide_the_next(kb):
    table = {"first": ["G1", "G3"], "gejala": ["G2", None]}
    assert list(kb.batch(table, findings="first")["penyakit_P2_bel"]) == approx(LISTED)


def test_a_list_of_what_was_absent_is_not_read_as_present(kb):
    with pytest.warns(UserWarning, match="`lacking` was not used"):
        found = kb.batch({"symptoms": ["G2"], "lacking": ["G3"]})
    assert list(found["penyakit_P2_bel"]) == [0.5]
    for table in {"seen": ["G2"], "lacking": ["G3"]}, {"ruled out": ["G3"]}:
        with pytest.raises(evshell.Error, match="name it with findings="):
            kb.batch(table)


def test_a_word_over_several_codes_is_not_a_list(kb, tmp_path):
    table = saved(tmp_path, "No,Gejala,Gejala,Gejala\n,G1,G2,G3\n1,v,v,\n2,,,v\n")
    assert list(kb.batch(table)["penyakit_P2_bel"]) == approx(LISTED)


def test_a_case_number_is_not_a_heading(tmp_path):
    kb = evshell.loads('frame d = {a, b} input "1" input "12" if "12" then d is b @ 0.5')
    found = kb.batch(saved(tmp_path, "id,seen\n1,1;12\n2,1\n"), findings="seen")
    assert list(found["d_b_bel"]) == [0.5, 0]
