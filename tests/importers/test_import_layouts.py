"""Tables as different people type them. Each is read right, or refused with its cause."""

import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import xlsxwriter

import evshell

# What most tables here say: each symptom's weight for the first disease and for the second.
BY_PAIR = [(0.9, 0.6), (0.4, 0), (0, 0.7)]
BY_SYMPTOM = [(0.9, 0.9), (0.4, 0), (0, 0.7)]
TICKED = [(1, 1), (1, 0), (0, 1)]

DISEASES = "Kode;Nama Penyakit;Solusi\nP1;Blas;Semprot fungisida.\nP2;Tungro;Cabut tanaman.\n"
SYMPTOMS = (
    "No;Kode;Nama Gejala;Bagian;Bobot\n1;G1;Bercak pada daun, batang dan malai;Daun;0,9\n"
    "2;G2;Leher malai patah;Malai;0,4\n3;G3;Daun kuning;Daun;0,7\n"
)
LINKS = "Kode Penyakit;Kode Gejala\nP1;G1\nP1;G2\nP2;G1\nP2;G3\n"
WEIGHED = "Kode Penyakit;Kode Gejala;CF\nP1;G1;0,9\nP1;G2;0,4\nP2;G1;0,6\nP2;G3;0,7\n"
RULES = "Aturan;Kaidah\nR1;JIKA G1 DAN G2 MAKA P1\nR2;JIKA G1 DAN G3 MAKA P2\n"
DUMP = r"""-- A dump; with a comment
SET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";
START TRANSACTION;
/*!40101 SET NAMES utf8mb4 */;
CREATE TABLE `admin` (`id` int(11) NOT NULL, `role` enum('a','b'), `password` text) ENGINE=InnoDB;
INSERT INTO `admin` VALUES (1, 'a', 'rahasia');
UPDATE `admin` SET `role` = 'b';
CREATE TABLE IF NOT EXISTS `tb_gejala` (
  `id` int(11) NOT NULL AUTO_INCREMENT, `kode` varchar(5), `nama` varchar(99), PRIMARY KEY (`id`)
) ENGINE = MyISAM CHARACTER SET = latin1;
INSERT INTO `tb_gejala` (`kode`, `nama`) VALUES ('G1', 'Bercak; \'mata\''), ('G2', 'Patah'),
('G3', 'Daun kuning');
CREATE TABLE `tb_penyakit` (`id` int, `kode` text, `nama` text, `saran` text, `gambar` text);
INSERT INTO `tb_penyakit` VALUES (7,'P1','Blas','<p>Semprot\r\n&amp; bakar.</p>','a.png'),
(8,'P2','Tungro',NULL,NULL);
CREATE TABLE `tb_rules` (`id` int, `id_problem` int, `id_evidence` int, `mb` double(11,1),
  `md` double(11,1), `deleted_at` timestamp NULL DEFAULT NULL);
INSERT INTO `tb_rules` VALUES (1,7,1,1.0,0.1,NULL),(2,7,2,0.6,0.2,NULL),(3,8,1,0.6,0.0,NULL),
(4,8,3,0.9,0.2,NULL),(5,8,2,0.5,0.0,'2020-01-01'),(6,99,2,0.5,0.0,NULL);
CREATE TABLE `riwayat` (`id` int, `id_penyakit` int, `id_gejala` int, `nilai` float);
INSERT INTO `riwayat` VALUES (1, 7, 3, 0.2);
CREATE TABLE `diagnosa` (`id` int, `nama` text, `id_penyakit` int, `nilai` float);
INSERT INTO `diagnosa` VALUES (1, 'rahasia', 7, 0.2), (2, 'rahasia juga', 8, 0.9);
ALTER TABLE `tb_rules` ADD PRIMARY KEY (`id`);
COMMIT;
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(tables):
    files = {"t.csv": tables} if isinstance(tables, str) else tables
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    return list(files)


def imported(tables, **options):
    return evshell.import_file(*saved(tables), **options)


def weights(kb):
    """For each symptom alone, the certainty factor of each disease."""
    diseases = kb.variables["disease"].values
    results = [kb.infer({symptom: "yes"}) for symptom in kb.questions]
    return [
        tuple(round(r.certainty(f'disease in {{"{d}"}}'), 9) for d in diseases) for r in results
    ]


def workbook(**sheets):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for title, text in sheets.items():
            sheet = book.add_worksheet(title)
            for row, line in enumerate(text.splitlines()):
                sheet.write_row(row, 0, line.split(";"))
    return "book.xlsx"


@pytest.mark.parametrize(
    "tables",
    [
        "symptom,D1,D2,D3,weight\nS1,x,x,,0.6\nS2,,x,,0.5\nS3,,,x,0.7",
        {
            "links.csv": "symptom code,disease code\nS1,D1\nS1,D2\nS2,D2\nS3,D3",
            "symptoms.csv": "symptom code,symptom name,weight\nS1,Hot,0.6\nS2,Loud,.5\nS3,Mute,.7",
        },
    ],
)
def test_a_weight_for_each_symptom(tables):
    result = imported(tables).kb.infer({"S1": "yes", "S2": "yes"})
    found = [end for d in ("D1", "D2", "D3") for end in result.interval(f"disease is {d}")]
    assert found == pytest.approx([0, 0.5, 0.5, 1, 0, 0.2])


def test_several_diseases_in_a_cell():
    text = 'symptom,weight,disease\nspots,0.8,"rust, blight"\nwilt,0.6,"blight, mildew"'
    text += "\nfilm,.4,mildew"
    result = imported(text).kb.infer({"spots": "yes", "wilt": "yes"})
    assert (result.interval("disease is blight")[0], result.conflict) == pytest.approx((0.48, 0))


def test_merged_diseases():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["symptom", "S1", "S2", "S3", "S4"])
        sheet.write_column(0, 2, ["cf", 0.5, 0.6, 0.3, 0.9])
        sheet.write(0, 1, "disease")
        sheet.merge_range(1, 1, 2, 1, "rot")
        sheet.merge_range(3, 1, 4, 1, "wilt")
    result = evshell.import_file("t.xlsx").kb.infer({"S1": "yes", "S2": "yes"})
    assert result.certainty("disease is rot") == pytest.approx(0.8)


def test_a_head_count_is_no_weight():
    draft = imported(
        "disease,number of patients,symptom\nrot,120,soft\n,,smell\nwilt,45,soft\n,,droop"
    )
    assert weights(draft.kb) == TICKED
    assert "Left out `number of patients`" in draft.remarks[0]


def test_conditions():
    text = imported("rule,condition,disease\nR1,S1 AND S2,D1\nR2,S3 OR S4,D2").text
    assert (
        "rule R1: if S1 and S2 then disease is D1\nrule R2: if S3 or S4 then disease is D2" in text
    )


def test_mb_minus_md():
    kb = imported("disease,symptom,mb,md\nD1,S1,0.9,0.4\nD1,S2,0.5,0.1\nD2,S2,0.6,0.4").kb
    result = kb.infer({"S1": "yes @ 0.8", "S2": "yes @ 0.5"})
    assert result.certainty("disease is D1") == pytest.approx(0.52)


@pytest.mark.parametrize(
    "header", ["{X},{Y},{X \u222a Y}", "m(X),m(Y),m(Θ)", 'X,Y,"X, Y"', "X,Y,X or Y", "X,Y,Theta"]
)
def test_a_row_of_masses_for_each_source(header):
    kb = imported(f"source,{header}\ns1,0.6,0.1,0.3\ns2,0.5,0.3,0.2").kb
    assert kb.infer({}).interval("disease is X") == pytest.approx((57 / 77, 63 / 77))


READ = {
    "three Indonesian files": ({"a.csv": LINKS, "b.csv": SYMPTOMS, "c.csv": DISEASES}, BY_SYMPTOM),
    "a thesis's decision table": (
        "Tabel 3.2 Keputusan\n\nNo;Kode Gejala;P1;P2;Nilai Belief\n1;G1;√;√;0,9\n2;G2;√;-;0,4\n"
        "3;G3;-;√;0,7",
        BY_SYMPTOM,
    ),
    "codes in a cell, with a list of symptoms": (
        {"a.csv": "Penyakit;Gejala\nP1;G1 G2\nP2;G1, dan G3", "gejala.csv": SYMPTOMS},
        BY_SYMPTOM,
    ),
    "diseases in a cell of the list of symptoms": (
        "kode;gejala;penyakit;densitas\nG1;Bercak, kering;{P1,P2};0,9\nG2;Patah;{P1};0,4\n"
        "G3;Kuning;{P2};0,7",
        BY_SYMPTOM,
    ),
    "a last row of weights": (
        "Fault,hot,loud,mute\nFan,✔️,●,\nChip,1,✗,ü\nWeight,90%,40%,70%",
        BY_SYMPTOM,
    ),
    "a weight written once for its symptom": (
        "Sign,Belief,Cause\nhot,0.9,Fan\n,,Chip\nloud,0.4,Fan\nmute,0.7,Chip",
        BY_SYMPTOM,
    ),
    "bullets in a cell": (
        'Illness,Signs,Advice\nFlu,"- hot\n- sore (back, legs)",Rest\nCold,"1. hot\n2. runny",Tea',
        TICKED,
    ),
    "names with commas and `and`": (
        'disease,symptom,cf\n"Diabetes, type 1",nausea and vomiting,.9\n'
        '"Diabetes, type 1","pain, chest",.4\nGout,nausea and vomiting,.6\nGout,pain,.7',
        BY_PAIR,
    ),
    "a header repeated on each printed page": (
        "disease,symptom,cf\nA,s,.9\nA,t,.4\ndisease,symptom,cf\nB,s,.6\nB,u,.7",
        BY_PAIR,
    ),
    "symptoms spread under one heading": (
        "Disease,Symptoms,\nFlu,hot,sore\nCold,hot,runny",
        TICKED,
    ),
    "a matrix with a count and a weight loss": (
        "disease,cases,fever,weight loss,back problem\nA,120,.9,.4,\nB,45,.6,,.7",
        BY_PAIR,
    ),
    "an application's exports, joined on ids": (
        {
            "problems.csv": "id,code,name\n5,P1,Blast\n6,P2,Tungro",
            "evidences.csv": "id,code,name\n3,1,Spots\n1,2,Broken\n2,3,Yellow",
            "rules.csv": "id,id_problem,id_evidence,cf\n1,5,3,.9\n2,5,1,.4\n3,6,3,.6\n4,6,2,.7",
        },
        BY_PAIR,
    ),
    "rules and their details": (
        {
            "aturan.csv": "id,penyakit_id\n4,P1\n9,P2",
            "detail.csv": "id,aturan_id,gejala_id,cf\n1,4,G1,.9\n2,4,G2,.4\n3,9,G1,.6\n4,9,G3,.7",
        },
        BY_PAIR,
    ),
    "headings that only look like codes or sets": (
        "fault,error code 5,hum,hum/error code 5\nA,.9,.4,\nB,.6,,.7",
        BY_PAIR,
    ),
    "a share of the patients": (
        "disease,symptom,cases,prevalence\nA,s,50,90%\nA,t,50,40%\nB,s,20,60%\nB,u,20,70%",
        BY_PAIR,
    ),
    "a heading that spans the diseases": (
        "No;Gejala;Penyakit;;Bobot\n;;P1;P2;\n1;Bercak;x;x;0,9\n2;Patah;x;;0,4\n3;Kuning;;x;0,7",
        BY_SYMPTOM,
    ),
    "a slash between diseases": ("sign,fault,cf\ns,Fan/Chip,.9\nt,Fan,.4\nu,Chip,.7", BY_SYMPTOM),
    "a blank MB is no evidence against": (
        "disease,symptom,mb,md\nA,s,.9,\nA,t,.5,.1\nB,s,.6,0\nB,t,,.3\nB,u,.7,0",
        BY_PAIR,
    ),
    "a dump": ({"pakar.sql": DUMP}, BY_PAIR),
}


@pytest.mark.parametrize(("tables", "expected"), READ.values(), ids=READ)
def test_layouts_that_are_read(tables, expected):
    assert weights(imported(tables).kb) == expected


def test_names_notes_groups_and_language():
    draft = evshell.import_file(
        workbook(Petunjuk="Diisi oleh;pakar\nVersi;2", Relasi=LINKS, Gejala=SYMPTOMS, Hama=DISEASES)
    )
    assert weights(draft.kb) == BY_SYMPTOM
    for line in (
        'language "id"',
        'input G2 label "Leher malai patah"',
        'group "Daun": G1, G3',
        'note disease is P2: "Cabut tanaman."',
    ):
        assert line in draft.text.splitlines()
    assert draft.kb.variables["disease"].labels == ("Blas", "Tungro")
    assert "Left out the tables `Petunjuk`." in draft.remarks
    assert 'language "en"' in evshell.import_file("book.xlsx", language="en").text
    assert "language" not in imported("disease,symptom\nflu,fever").text


def test_sentences_become_rules():
    text = (
        "No,Rule,CF\n1,IF hot AND (sore OR NOT runny) THEN flu OR cold,0.8\n2,IF runny THEN cold,.5"
    )
    kb = imported(text).kb
    assert kb.infer({"hot": "yes", "runny": "no"}).interval("disease in {flu, cold}")[0] == 1
    assert "if hot and (sore or not runny) then disease in {flu, cold} @ 0.8" in imported(text).text
    assert kb.infer({"runny": "yes"}).interval("disease is cold") == pytest.approx((0.5, 1))


def test_a_dump_gives_only_its_knowledge():
    draft = imported({"pakar.sql": DUMP})
    assert draft.kb.variables["G1"].label == "Bercak; 'mata'"
    assert 'note disease is P1: "Semprot & bakar."' in draft.text
    said = " ".join(draft.remarks)
    assert "Left out the tables `admin`, `riwayat`, `diagnosa`" in said and "lack: `99`" in said
    assert "rahasia" not in draft.text + said


def test_a_dump_is_never_run():
    rows = "CREATE TABLE r (disease, symptom); INSERT INTO r VALUES ('a', 'b');"
    assert weights(imported({"t.sql": f"ATTACH DATABASE 'made.db' AS m; {rows}"}).kb) == [(1,)]
    assert not Path("made.db").exists()


def test_a_sqlite_database_and_its_dump():
    with closing(sqlite3.connect("t.db")) as base:
        for title, text in (("p", DISEASES), ("g", SYMPTOMS), ('"the ""links"""', LINKS)):
            header, *rows = (line.split(";") for line in text.splitlines())
            base.execute(f"CREATE TABLE {title} ({', '.join(map(repr, header))})")
            base.executemany(f"INSERT INTO {title} VALUES ({','.join('?' * len(header))})", rows)
        base.commit()
        dump = "\n".join(base.iterdump())
    assert weights(evshell.import_file("t.db").kb) == BY_SYMPTOM
    assert weights(imported({"t.sql": dump}).kb) == BY_SYMPTOM


REFUSED = {
    "a slip in a code": ({"a.csv": LINKS + "P2;G33", "b.csv": SYMPTOMS}, "`G33` is not in b.csv"),
    "ticks beside x": ("symptom,A,B\ns,✓,x\nt,x,✓", "`x` could mean yes or no"),
    "words for weights": ("Gejala;P1;P2\nG1;sering;jarang\nG2;selalu;", "`sering` is not a weight"),
    "two lists side by side": (
        "Kode Gejala;Gejala;;Kode Penyakit;Penyakit\nG1;a;;P1;x\nG2;b;;P2;y\nG3;c;;;\nG4;d;;;",
        "two lists side by side",
    ),
    "one table under another": (LINKS + "Gejala;Bobot\nG1;0,5", "line 6: a second table"),
    "AND mixed with OR": ("if,then\nS1 AND S2 OR S3,D1", "add brackets"),
    "an unfinished condition": ("if,then\nS1 AND (S2 OR S3,D1", "is unfinished"),
    "a comparison": ("if,then\ncough AND temperature > 38,flu", "compares a value"),
    "a weight within a sentence": ("no,rule\n1,IF a THEN b (CF=0.8)", "a column of its own"),
    "a range of codes": ("Penyakit;Gejala\nP1;G1-G5\nP2;G6", "write out the codes"),
    "masses past 1": ("source,{a},{b}\ns,.7,.6", "sum to 1.3"),
    "masses the other way round": ('hypothesis,s1,s2\n{a},.6,.5\n"{a,b}",.4,.5', "is a set"),
    "masses in rows": ('evidence,hypothesis,mass\ne,{a},.3\ne,"{b,c}",.4', "several rows of sets"),
    "a wide table of cases": (
        "a,b,c,d,e,f,g,h,i,nerve signs,class\n" + "f," * 10 + "x",
        "use learn",
    ),
    "a column of ANDs": ("if,and,then\nfever,cough,flu", "write each in one cell"),
    "how often, in words": ("disease,symptom,how often\nflu,a,always\nflu,b,never", "says `never`"),
    "two rows of headings and no more": ("No;Gejala;Penyakit;\n;;P1;P2", "t.csv"),
    "only a list": (SYMPTOMS, "no rows in t.csv link"),
    "a dump that is cut off": ({"t.sql": DUMP[: DUMP.index("Patah")]}, "cut off"),
    "a dump that edits its links": ({"t.sql": DUMP + "UPDATE tb_rules SET md = 0;"}, "never run"),
    "no database": ({"t.db": "disease,symptom\n" * 50}, "as a SQLite database"),
}


@pytest.mark.parametrize(("tables", "cause"), REFUSED.values(), ids=REFUSED)
def test_layouts_that_are_refused(tables, cause):
    with pytest.raises(evshell.Error, match=re.escape(cause)):
        imported(tables)


# With what each option that the message offers must give, in the message's order.
TWO_READINGS = {
    "weights in two tables": ({"a.csv": WEIGHED, "b.csv": SYMPTOMS}, [BY_PAIR, BY_SYMPTOM]),
    "weights in cells and in a column": (
        "symptom,A,B,cf\ns,.9,.6,.5\nt,.4,,.5\nu,,.7,.5",
        [BY_PAIR],
    ),
    "two experts": ("disease,symptom,cf 1,cf 2\nA,s,.1,.2", [[(0.1,)], [(0.2,)]]),
    "MB, MD and CF": ("disease,symptom,mb,md,cf\nA,s,.8,.3,.1", [[(0.5,)]]),
    "rules and weights": ({"a.csv": RULES, "b.csv": SYMPTOMS}, [BY_SYMPTOM, [(0, 0)] * 3]),
    "a comma": (
        'symptom,disease\ns,"Flu, mild"\nt,Gout',
        [[(1, 0), (0, 1)], [(1, 1, 0), (0, 0, 1)]],
    ),
    "no corner": (",a,b\nc,.1,.2", [[(0.1,), (0.2,)], [(0.1, 0.2)]]),
    "unknown figures": ("disease,symptom,ward\nA,s,12\nA,t,12\nB,s,7\nB,u,7", [TICKED]),
    "a figure for each disease": ("disease,cf,symptom\nA,.5,s\n,,t\nB,.2,s\n,,u", [TICKED]),
    "figures in a matrix": ("disease,s,t,u,beds\nA,x,x,,30\nB,x,,x,12", [TICKED]),
    "an unusual heading": ("sign,A,B,m\ns,x,x,.9\nt,x,,.4\nu,,x,.7", [TICKED, BY_SYMPTOM]),
    "an empty column of weights": ("sign,A,B,weight\ns,x,x,\nt,x,,\nu,,x,", [TICKED]),
    "a list under IF": ("if;then\nG1, G2;P1\nG1, G3;P2", [TICKED]),
    "a disease's weight": ("disease,s,t,u,weight\nA,x,x,,.3\nB,x,,x,.2", [TICKED]),
    "mostly blank": ("disease,symptom,cf\nA,s,.9\nA,t,\nA,u,", [[(0.9,), (0.5,), (0.5,)]]),
    "a column beside masses": ("sign,{a},{b},reliability\ns,.5,,.9", [[(0.5, 0)]]),
}


def follow_hints(cli, files):
    refusal = cli("import", *files)
    assert refusal.exit_code == 2
    hints = re.findall(r"`(--[^`]+)`", " ".join(refusal.stderr.split()))
    results = [cli("import", *files, *shlex.split(h)) for h in hints if "TOP" not in h]
    return [weights(evshell.loads(result.stdout)) for result in results]


@pytest.mark.parametrize(("tables", "expected"), TWO_READINGS.values(), ids=TWO_READINGS)
def test_every_hint_leads_to_the_reading_that_it_names(cli, tables, expected):
    assert follow_hints(cli, saved(tables)) == expected


def test_choosing_a_sheet_of_links_keeps_the_lists(cli):
    book = workbook(Gejala=SYMPTOMS, Lama=LINKS.replace("P1;G2\n", ""), Baru=LINKS)
    assert follow_hints(cli, [book]) == [[(0.9, 0.9), (0, 0), (0, 0.7)], BY_SYMPTOM]


def test_the_only_table_is_read_whatever_its_sheet_is_called():
    book = workbook(About="By;the ward\nVersion;3", Results=WEIGHED)
    assert weights(evshell.import_file(book).kb) == BY_PAIR


def test_a_scale_is_offered_only_if_most_weights_need_one():
    text = "symptom,A,B,weight\ns,1,1,9\nt,1,0,4\nu,0,1,7"
    with pytest.raises(evshell.Error, match="scale=TOP"):
        imported(text)
    assert weights(imported(text, scale=10).kb) == BY_SYMPTOM


def test_naming_the_links_finds_their_lists():
    tables = {
        "kriteria.csv": "id,nama\n1,Murah\n2,Cepat\n3,Luas",
        "strategi.csv": "id_strategi,nama_strategi\n1,Iklan\n2,Pameran",
        "r.csv": "id_kriteria,id_strategi,belief\n1,1,.9\n2,1,.4\n1,2,.6\n3,2,.7",
    }
    kb = imported(tables, disease="id_strategi", symptom="id_kriteria").kb
    assert (weights(kb), kb.variables["disease"].labels) == (BY_PAIR, ("Iklan", "Pameran"))


def test_an_option_that_names_nothing_is_refused():
    with pytest.raises(evshell.Error, match="did you mean `Bobot`"):
        imported({"a.csv": LINKS, "b.csv": SYMPTOMS}, ignore="bobott")


def test_the_bundled_tables_still_give_the_bundled_file():
    folder = Path(evshell.__file__).parent / "knowledge_bases" / "chilli"
    tables = [folder / f"{name}.csv" for name in ("diseases", "symptoms", "links")]
    draft = evshell.import_file(*tables, other=True)
    assert draft.text == (folder / "imported.ev").read_text(encoding="utf-8")
