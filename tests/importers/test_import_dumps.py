"""Databases and dumps as their own tools write them."""

import random
import sqlite3
import zipfile
from contextlib import closing

import pytest

import evshell
from evshell.io.reading import read_tables

LINKS = "CREATE TABLE links (disease TEXT, symptom TEXT, weight REAL DEFAULT 0.25);\n"
FLU = "INSERT INTO links VALUES ('flu', 'fever', 0.5);\n"
COLD = "INSERT INTO links VALUES ('cold', 'cough', 0.5);\n"


def dumped(tmp_path, text):
    pytest.importorskip("sqlglot")
    path = tmp_path / "dump.sql"
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"replace('a\nb','\n',char(10))", "a\nb"),
        (r"replace(replace('a\r\nb','\r',char(13)),'\n',char(10))", "a\r\nb"),
        (r"unistr('a\u000ab\\c')", "a\nb\\c"),
        (r"'ENGINE in `C:\new`'", r"ENGINE in `C:\new`"),
        ('"fever"', "fever"),
    ],
)
def test_text_is_read_as_sqlite_meant_it(tmp_path, written, meant):
    text = f"BEGIN TRANSACTION;\n{LINKS}INSERT INTO links VALUES ('flu', {written}, -0.5);"
    assert read_tables(dumped(tmp_path, text))["links"].frame.rows() == [("flu", meant, "-0.5")]


@pytest.mark.parametrize(
    "text",
    [
        LINKS + FLU + "CREATE TRIGGER t AFTER DELETE ON links BEGIN SELECT 1;" + COLD + "END;",
        LINKS + COLD + "DROP TABLE links;" + LINKS + FLU.replace("links", "LINKS"),
        LINKS + FLU + "CREATE TABLE spare AS SELECT * FROM links;",
        LINKS + "INSERT INTO links (symptom, disease) VALUES ('fever', 'flu');",
        "CREATE TABLE links (id INTEGER PRIMARY KEY, name); INSERT INTO links (name) VALUES ('a');",
    ],
)
def test_a_dump_gives_the_rows_that_running_it_would(tmp_path, text):
    with closing(sqlite3.connect(":memory:")) as base:
        base.executescript(text)
        expected = [tuple(map(str, row)) for row in base.execute("SELECT * FROM links")]
    assert read_tables(dumped(tmp_path, text))["links"].frame.rows() == expected


@pytest.mark.parametrize(
    "change",
    [
        "TRUNCATE TABLE links;",
        "ALTER TABLE links RENAME COLUMN weight TO old;",
        "INSERT INTO links VALUES ('flu', lower('ACHE'), 0.5);",
    ],
)
def test_a_table_that_needs_its_sql_run_is_refused(tmp_path, change):
    with pytest.raises(evshell.Error, match=r"line 4 .* never run"):
        evshell.import_file(dumped(tmp_path, LINKS + FLU + COLD + change))


def test_other_tables_do_no_harm_and_no_file_is_left_beside_a_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db")) as base:
        base.executescript(
            f"PRAGMA journal_mode = WAL; {LINKS} {FLU} {COLD} CREATE TABLE users (name);"
            "INSERT INTO users VALUES (CAST(x'4a6f73e9' AS TEXT));"
            "ALTER TABLE users ADD filler AS (zeroblob(9));"
        )
    kb = evshell.import_file(tmp_path / "app.db").kb
    assert kb.infer({"fever": "yes"}).interval("disease is flu") == (0.5, 1)
    assert read_tables(tmp_path / "app.db")["users"].frame.columns == ["name"]
    assert not list(tmp_path.glob("app.db-*"))


def test_a_stray_cell_far_out_in_ods_is_refused(tmp_path):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    with zipfile.ZipFile(tmp_path / "far.ods", "w") as book:
        book.writestr(
            "content.xml",
            f'<t:table xmlns:t="{space}:table:1.0" xmlns:o="{space}:office:1.0" t:name="s">'
            '<t:table-row t:number-rows-repeated="900000"/><t:table-row>'
            '<t:table-cell t:number-columns-repeated="99"/><t:table-cell o:value-type="float"/>'
            "</t:table-row></t:table>",
        )
    with pytest.raises(evshell.LimitError, match="900,001 rows and 100 columns"):
        evshell.import_file(tmp_path / "far.ods")


def test_a_damaged_database_or_history_is_refused(tmp_path):
    path = tmp_path / "visits.db"
    evshell.History(path, create=True).add(evshell.load("flu").consult({"fever": "yes"}))
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b'{"fever": ', b'{"fever"; '))
    with pytest.raises(evshell.Error, match="cannot use"):
        evshell.History(path).records()
    path.write_bytes(whole.replace(b"CREATE TABLE rules", b"CREATE \x90ABLE rules"))
    for read in evshell.History, evshell.import_file:
        with pytest.raises(evshell.Error, match="cannot"):
            read(path)


def test_too_many_rows_matter_only_in_a_table_that_is_used(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "app.db")) as base:
        base.executescript(f"{LINKS} {FLU} {COLD} CREATE TABLE users (name);")
        base.executescript("INSERT INTO users VALUES ('a'), ('b'), ('c');")
    monkeypatch.setattr("evshell.io.databases.MOST_ROWS", 2)
    assert len(evshell.import_file(tmp_path / "app.db").kb.sources) == 2
    monkeypatch.setattr("evshell.io.databases.MOST_ROWS", 1)
    with pytest.raises(evshell.Error, match=r"`links` in .* passes the limit"):
        evshell.import_file(tmp_path / "app.db")


def test_a_network_too_long_to_write_out_is_refused(tmp_path):
    parents = [f"p{n}" for n in range(14)]
    blocks = [f"variable {p} {{ type discrete [2] {{ {'a' * 99}, b }}; }}" for p in [*parents, "t"]]
    blocks += [f"probability ({p}) {{ table 0.5, 0.5; }}" for p in parents]
    blocks += [f"probability (t | {', '.join(parents)}) {{ default 0.5, 0.5; }}"]
    (tmp_path / "wide.bif").write_text("\n".join(blocks))
    with pytest.raises(evshell.LimitError, match="written out"):
        evshell.import_file(tmp_path / "wide.bif")


def test_random_text_survives_a_dump(tmp_path):
    rng = random.Random(0)
    pieces = [*"';\"`\\(),#\n é", "--", "/*", "*/", "NULL", "VALUES (1)", "END"]
    rows = [("<" + "".join(rng.choices(pieces, k=4)) + ">", str(n)) for n in range(300)]
    with closing(sqlite3.connect(":memory:")) as base:
        base.execute("CREATE TABLE links (disease, symptom)")
        base.executemany("INSERT INTO links VALUES (?, ?)", rows)
        text = "\n-- it's a comment;\n".join(base.iterdump())
    assert read_tables(dumped(tmp_path, text))["links"].frame.rows() == rows
