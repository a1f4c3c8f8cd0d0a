import json
import random
import re
from pathlib import Path

import pytest
import xlsxwriter

import evshell

RICE = Path(__file__).parents[3] / "shared/data/tables/rice_symptoms.csv"
LONG = "disease,symptom,weight\nFlu,fièvre,0.9\nFlu,cough,0.4\nCold,fièvre,0.6\nCold,rash,0.25\n"
WEIGHTS = {"fièvre": (0.9, 0.6), "cough": (0.4, 0), "rash": (0, 0.25)}


@pytest.fixture
def imported(tmp_path):
    def run(text, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return evshell.import_file(tmp_path / "table.csv", **options)

    return run


def assert_weights(kb, weights=WEIGHTS, diseases=("Flu", "Cold")):
    assert kb.variables["disease"].values == tuple(diseases)
    for symptom, own in weights.items():
        result = kb.infer({symptom: "yes"})
        assert [result.certainty(f'disease is "{d}"') for d in diseases] == pytest.approx(own)


def test_weights_are_nested_in_one_rule(imported):
    draft = imported(LONG)
    assert "if fièvre then disease is Flu @ 0.3, disease in {Flu, Cold} @ 0.6\n" in draft.text
    assert len(draft.kb.sources) == 3
    assert draft.kb.infer({"fièvre": "yes"}).conflict == 0
    assert_weights(draft.kb)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG.replace(",", ";").replace(".", ","), {"saved_as": "cp1252"}),
        (LONG + "Total,,2.15", {}),
        (LONG.replace(",", "\t"), {"saved_as": "utf-16"}),
        ("Our table\n\n" + LONG.replace("\n", "\r\n\r\n").replace(",", " , "), {}),
        (LONG.replace("disease", "DISEASE").replace("Flu,c", "FLU,c").replace("d,fi", "d,FI"), {}),
        (LONG.replace("Flu,cough", ",cough").replace("Cold,rash", ",rash"), {}),
        (LONG.replace("disease,symptom,weight", "a,b,c"), {"disease": "A", "symptom": "b"}),
        ("Symptom,Disease,CF\nfièvre,Flu,90%\n,Cold,60 %\ncough,Flu,40%\nrash,Cold,25%", {}),
        ("Disease,fièvre,cough,rash\nFlu,0.9,0.4,\nCold,0.6,0,0.25", {}),
        ("No,Symptom \\ Disease,Flu,Cold\n1,fièvre,.9,.6\n2,cough,.4,-\n3,rash,,.25", {}),
        (",Flu,Cold\nfièvre,90,60\ncough,40,\nrash,,25", {"rows": "symptoms", "scale": 100}),
        ("fièvre,cough,rash,notes,diagnosis\n.9,.4,,hot,Flu\n.6,,.25,mild,Cold", {}),
    ],
)
def test_every_layout_gives_the_same_weights(imported, text, options):
    assert_weights(imported(text, **options).kb)


@pytest.mark.parametrize(
    "text",
    [
        "disease_code,disease,symptom_code,symptom,weight\nP1,Blast,G1,Spots,.5\nP2,Rot,G1,,.2",
        "Kode Penyakit,Nama Penyakit,Kode Gejala,Nama Gejala,Bobot\nP1,Blast,G1,Spots,.5\n"
        "P2,Rot,G1,Spots,.2",
        "code,symptom,P1: Blast,P2: Rot\nG1,Spots,.5,.2",
        "code,symptom,P1 (Blast),P2 (Rot)\nG1,Spots,.5,.2",
        "code,symptom,P1,P2\n,,Blast,Rot\nG1,Spots,.5,.2",
    ],
)
def test_codes_keep_their_labels(imported, text):
    kb = imported(text).kb
    assert kb.variables["disease"].labels == ("Blast", "Rot")
    assert kb.variables["G1"].label == "Spots"
    assert_weights(kb, {"G1": (0.5, 0.2)}, ("P1", "P2"))


@pytest.mark.parametrize(
    "text",
    [
        "Disease,Symptom_1,Symptom_2\nFlu,fever,ache\nCold,fever,",
        'disease,symptoms\nFlu,"fever, ache"\nCold,fever;',
        "disease,fever,ache\nFlu,x,yes\nCold,1,no",
    ],
)
def test_ticks_and_lists_weigh_one(imported, text):
    assert_weights(imported(text).kb, {"fever": (1, 1), "ache": (1, 0)})


def test_a_large_workbook_either_way_round(tmp_path):
    rng, diseases = random.Random(0), [f"Disease {chr(65 + i % 26)}{i}" for i in range(40)]
    weights = {
        f"sign {i}": [rng.randint(1, 9) / 10 * (rng.random() < 0.06) for _ in diseases]
        for i in range(130)
    }
    down = [["Symptom", *diseases], *([s, *(w or None for w in ws)] for s, ws in weights.items())]
    across = [["Disease", *weights], *list(zip(*down, strict=True))[1:]]
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in (("down", down), ("across", across)):
            sheet = book.add_worksheet(name)
            for i, row in enumerate([["Weights"], [], *rows]):
                sheet.write_row(i, 0, row)
    first, second = (
        evshell.import_file(tmp_path / "book.xlsx", sheet=s) for s in ("down", "across")
    )
    assert first.text == second.text
    assert_weights(first.kb, dict(list(weights.items())[::20]), diseases)


def test_negative_weights_are_evidence_against(imported):
    kb = imported("disease,ache\nFlu,0.5\nCold,-0.7\nMumps,-0.2").kb
    assert_weights(kb, {"ache": (0.5, -0.7, -0.2)}, ("Flu", "Cold", "Mumps"))


def test_multiple_lets_diseases_coincide(imported):
    result = imported(LONG, multiple=True).kb.infer({"fièvre": "yes", "rash": "yes"})
    assert result.interval("Flu") == pytest.approx((0.9, 1))
    assert result.interval("Cold") == pytest.approx((1 - 0.4 * 0.75, 1))
    assert result.conflict == 0


def test_other_keeps_what_no_rule_claims(imported):
    result = imported(LONG, other=True).kb.infer({"fièvre": "yes"})
    assert result.interval("disease is other") == pytest.approx((0, 0.1))


def test_blank_weights_are_reported(imported):
    text = LONG.replace("0.4", "")
    assert "1 blank weight (line 3)" in imported(text).remarks[1]
    assert_weights(imported(text, blank=0.4).kb)


def test_weights_of_one_that_clash_are_pointed_out(imported):
    text, both = "disease,a,b\nFlu,1,\nCold,,1", {"a": "yes", "b": "yes"}
    assert "`a` and `b` ends in total conflict. `reliability=" in imported(text).remarks[-1]
    with pytest.raises(evshell.TotalConflict):
        imported(text).kb.infer(both)
    mended = imported(text, reliability=0.9)
    assert mended.kb.infer(both).conflict == pytest.approx(0.81)
    for harmless in (mended, imported(text.replace("Flu,1,", "Flu,1,1"))):
        assert "can clash" not in " ".join(harmless.remarks)


def test_any_name_stays_text(imported):
    names = ['" include "x.ev', "if", "# no", "disease", "answer:x", "a\\", "007", "\x1b[2J"]
    cells = [name.replace('"', '""') for name in names]
    text = "disease,symptom,weight\n" + "".join(f'"{c}","{c}",0.5\n' for c in cells)
    draft = imported(text)
    assert draft.kb.variables["disease"].values == tuple(names)
    assert len(draft.kb.sources) == len(imported(text, multiple=True).kb.sources) == len(names)
    assert "\x1b" not in draft.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("disease,symptom,weight,cf\nA,b,.1,.2", '`weight="weight"` or `weight="cf"`'),
        (LONG + "Flu,cough,0.5", "line 6: `cough` weighs 0.5 for `Flu` here, but 0.4 at line 3"),
        (LONG + "Flu,ache,high", "line 6, column `weight`: `high` is not a weight"),
        (LONG + "Flu,ache,80", "`80` is past 1; correct that cell"),
        (",A,B\nc,.1,.2", 'rows="diseases"'),
        ("disease,thing,weight\nA,b,.1", "disease= and symptom="),
        ("disease_id,disease,symptom\n1,A,x1\n1,B,x2", "`1` is `B` here, but `A` above"),
        ("disease,symptom,weight\n", "no rows"),
        ("disease,symptom,weight\nA,b,0", "no symptom any weight"),
    ],
)
def test_what_is_ambiguous_is_refused(imported, text, message):
    with pytest.raises(evshell.Error, match=re.escape(message)):
        imported(text)


def test_odd_tables_give_a_result_or_an_error(imported):
    rng = random.Random(0)
    headings = ["disease", "symptom", "weight", "code", "name", "symptom 1", "No", "", "a", "total"]
    cells = ["", "", "x", "0.5", "1", "-1", "a", "A", "b; c", "?", "\u200b", "disease"]
    refused = 0
    for _ in range(250):
        width = rng.randint(1, 4)
        rows = [rng.choices(cells if i else headings, k=width) for i in range(rng.randint(2, 4))]
        options = rng.choice([{}, {}, {"rows": "symptoms"}, {"multiple": True}, {"other": True}])
        try:
            imported("\n".join(map(",".join, rows)), **options)
        except evshell.Error as error:
            assert "table.csv" in str(error)
            refused += 1
    assert 0 < refused < 250


def test_the_command_never_overwrites_its_input(cli):
    Path("t.csv").write_text(LONG, encoding="utf-8")
    assert cli("import", "t.csv", "-o", "t.csv").exit_code == 2
    assert Path("t.csv").read_text(encoding="utf-8") == LONG
    assert "3 inputs and 3 rules" in cli("import", "t.csv", "-o", "t.ev").stderr
    assert cli("import", "t.csv").stdout == Path("t.ev").read_text(encoding="utf-8")


@pytest.mark.skipif(not RICE.exists(), reason="the table is not here")
def test_rice_symptoms(cli):
    assert "--weight" in cli("import", RICE, "-o", "rice.ev").stderr
    assert "13 blank" in cli("import", RICE, "-o", "rice.ev", "--weight", "pair_weight").stderr
    found = json.loads(cli("query", "rice.ev", "G9=yes", "--json").stdout)
    assert (found["results"][1]["bel"], found["results"][0]["pl"]) == pytest.approx((0.55, 0.45))


@pytest.mark.parametrize(
    "table", [LONG, "disease,fièvre,cough,rash\nFlu,0.9,0.4,\nCold,0.6,,0.25\nTotal,1.5,0.4,0.25\n"]
)
def test_notes_under_the_table_name_no_disease(imported, table):
    draft = imported(table + ",,\nSource: the ward\n* estimated\n")
    assert_weights(draft.kb)
    assert "Skipped the notes" in draft.remarks[0]


def test_a_first_sheet_of_notes_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for rows in ("Compiled by,the ward\nVersion,3", LONG):
            sheet = book.add_worksheet()
            for row, line in enumerate(rows.splitlines()):
                sheet.write_row(row, 0, line.split(","))
    assert_weights(evshell.import_file(tmp_path / "t.xlsx").kb)


def test_base_rates_are_no_symptom(imported):
    draft = imported("disease,Prevalence,fièvre,cough,rash\nFlu,5%,0.9,0.4,\nCold,20%,0.6,,0.25\n")
    assert list(draft.kb.questions) == list(WEIGHTS)


def test_a_table_of_cases_is_sent_to_learn(imported):
    with pytest.raises(evshell.Error, match="use learn"):
        imported("patient,fever,disease\n" + "".join(f"{i}7,yes,flu\n" for i in range(5)))


def test_a_dash_is_standard_output(cli):
    Path("t.csv").write_text(LONG, "utf-8")
    assert_weights(evshell.loads(cli("import", "t.csv", "-o", "-").stdout))


@pytest.mark.parametrize(
    "table",
    [
        "Names,,Values\n" + LONG,
        ",General,Chest,Skin\ndisease,fièvre,cough,rash\nFlu,0.9,0.4,\nCold,0.6,,0.25\n",
    ],
)
def test_a_header_under_a_row_of_groups(imported, table):
    assert_weights(imported(table).kb)


def test_a_full_stop_makes_no_new_name(tmp_path):
    (tmp_path / "t.csv").write_text('disease,symptoms\nflu,"fever, cough"\ncold,"ache, cough."\n')
    assert list(evshell.import_file(tmp_path / "t.csv").kb.questions) == ["fever", "cough", "ache"]
