import csv
import datetime
import io
import random

import polars as pl
import pytest
import xlsxwriter

import evshell
from evshell.io.numbers import plain_number
from evshell.io.reading import read_blocks, read_table
from evshell.io.writing import Format, open_output

CLEAN = "id,fièvre,heat\n007,yes,38\n8,,40\n"
ROWS = [("007", "yes", "38"), ("8", None, "40")]
SAVED = {
    "clean": CLEAN.encode(),
    "marked": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "hinted": ("sep=|\n" + CLEAN.replace(",", "|")).encode(),
    "title": ("Ward 3, winter\n\n" + CLEAN).encode(),
    "padded title": ("Ward 3,,\n,,\n" + CLEAN).encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n , ,\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "quoted": '"id","fièvre","heat"\n"007","yes","38"\n"8","","40"'.encode(),
    "spaced quotes": 'id, "fièvre", heat\n007, "yes", 38\n8, "", 40\n'.encode(),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.split()).encode(),
    "trailing commas": "id,fièvre,heat\n007,yes,38,\n8,,40,\n".encode(),
    "fenced": f"```csv\n{CLEAN}```\n".encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(data, name="t.csv"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("expected", [(), ("HEAT",)])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(saved, way, expected):
    frame = read_table(saved(SAVED[way]), expected=expected).frame
    assert (frame.columns, frame.rows()) == (["id", "fièvre", "heat"], ROWS)


def test_places_count_the_lines_of_the_file(saved):
    table = read_table(saved('Title\n\na,b\n1,"two\nlines"\n\n3,5" nail\n'))
    assert table.frame.rows() == [("1", "two\nlines"), ("3", '5" nail')]
    assert table.place(1).endswith("t.csv, line 7")


@pytest.mark.parametrize("seed", range(6))
def test_blocks_hold_what_was_written_wherever_they_are_cut(saved, seed):
    rng, text = random.Random(seed), io.StringIO()
    cells = ["a", "b c", "é", "1", "x,y", 'say "so"', "two\nlines", '"', " pad "]
    rows = [tuple(rng.choices(cells[: 4 + seed], k=3)) for _ in range(60)]
    csv.writer(text).writerows([("p", "q", "r"), *rows])
    blocks = list(read_blocks(saved(text.getvalue()), rows=2))
    assert len(blocks) > 10
    assert [row for block in blocks for row in block.frame.rows()] == rows


def test_the_encoding_is_found_from_an_accent_far_down(saved):
    path = saved(("a,b\n" + "plain,text\n" * 20_000 + "café,€\n").encode("cp1252"))
    assert read_table(path).frame.row(-1) == ("café", "€")


def test_blank_and_repeated_headings_get_names(saved):
    table = read_table(saved(",a,a,a_2\n0,1,2,3\n"))
    assert table.frame.columns == ["column_1", "a", "a_3", "a_2"]


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ("\n \n", "t.csv", "is empty"),
        ('a,b\n1,"open\n2,3\n', "t.csv", "line 2: a cell opens with a quote"),
        ('a,b\n"5 in,1\n"6 in,2\n', "t.csv", "line 2: a cell opens with a quote"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "t.csv", "line 4: the row has more cells"),
        (b"a,b\n\0\1", "t.csv", "is not text"),
        (b"PK\3\4junk", "t.xlsx", "as a workbook"),
        ("a,b\n", "t.parquet", "cannot read"),
        ('{"a": 1}\n\n{"a": \n', "t.jsonl", "line 3: each line must be a JSON object"),
        ('{"a": {"b": 1}}\n{"a": 2}\n', "t.jsonl", "line 2: `a` is an object on other lines"),
        ('[{"a": 1}]\n', "t.json", "line 1: each line must be a JSON object"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(saved, data, name, message):
    with pytest.raises(evshell.Error, match=message):
        read_table(saved(data, name))


@pytest.mark.parametrize(
    ("text", "mark", "plain"),
    [
        ("38,5", "point", "38.5"),
        ("0,125", "point", "0.125"),
        ("1,234", "comma", "1.234"),
        ("1.234", "point", "1.234"),
        ("1.234,5", "comma", "1234.5"),
        ("1,234.5", "point", "1234.5"),
        ("1\u00a0234", "comma", "1234"),
        ("\u22125", "point", "-5"),
        ("1.234", "comma", "1234"),
        ("12,00,000", None, "1200000"),
        ("a,b", "comma", "a,b"),
    ],
)
def test_numbers_become_plain(text, mark, plain):
    assert plain_number(text, mark) == plain


@pytest.mark.parametrize(
    ("text", "readings"), [("1,234", "1234 or 1.234"), ("1.500", "1.5 or 1500")]
)
def test_an_ambiguous_number_is_not_guessed(text, readings):
    with pytest.raises(evshell.Error, match=f"could be {readings}.*decimal="):
        plain_number(text, None)


def test_a_workbook_gives_the_sheet_that_fits_and_keeps_its_types(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("About").write_row(0, 0, ["made", "by"])
        sheet = book.add_worksheet("Cases")
        sheet.write(1, 1, "A title")
        sheet.write_row(3, 1, ["id", "fever", "age", "seen"])
        for row, cells in ((4, ["007", True, 30]), (6, ["NA", False, 4])):
            sheet.write_row(row, 1, cells)
        day = datetime.date(2020, 1, 2)
        sheet.write_datetime(4, 4, day, book.add_format({"num_format": "yyyy-mm-dd"}))
    (table,) = read_blocks(tmp_path / "t.xlsx", expected=["fever"])
    assert table.frame.rows() == [("007", True, 30, day), ("NA", False, 4, None)]
    assert table.lines.tolist() == [5, 7]
    assert read_table(tmp_path / "t.xlsx", sheet="about").frame.columns == ["made", "by"]


def test_json_lines_may_bring_a_key_or_a_type_late(saved, monkeypatch):
    monkeypatch.setattr("evshell.io.records._STRETCH", 1)
    path = saved('{"a": 1, "c": 1}\n{"a": 2.5, "b": [1]}\n{"c": "x"}\n', "t.jsonl")
    frame = pl.concat(block.frame for block in read_blocks(path))
    assert frame.to_dict(as_series=False) == {
        "a": [1, 2.5, None],
        "b": [None, [1], None],
        "c": ["1", None, "x"],
    }


@pytest.mark.parametrize("stretch", [1, 1000])
def test_json_lines_may_mix_kinds_and_hold_nan(saved, monkeypatch, stretch):
    monkeypatch.setattr("evshell.io.records._STRETCH", stretch)
    path = saved('{"a": 1, "n": NaN, "s": "NaN"}\n{"a": true, "n": 2.5}\n', "t.jsonl")
    assert read_table(path).frame.rows() == [("1", None, "NaN"), ("1", "2.5", None)]


def test_a_number_beside_text_in_a_workbook_keeps_its_digits(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["n", "?", "007", 1.2e-10, 0.123456789012])
    cells = read_table(tmp_path / "t.xlsx").frame["n"].to_list()
    assert cells == ["?", "007", "1.2e-10", "0.123456789012"]


def test_a_line_just_past_the_limit_is_refused(saved):
    with pytest.raises(evshell.LimitError, match="line past the limit"):
        read_table(saved("a,b\n1," + "x" * (2**24 + 9) + "\n"))


def test_an_empty_column_of_a_workbook_is_read_quietly(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["a", "b"])
        sheet.write("A2", "yes")
    assert read_table(tmp_path / "t.xlsx").frame.rows() == [("yes", None)]
    assert not caplog.records


def numbers_in(blocks, column=1):
    return [
        plain_number(cell, block.mark(column))
        for block in blocks
        for cell in block.frame.to_series(column)
    ]


@pytest.mark.parametrize(
    ("last", "first"), [("1.200.000", "1500"), ("2,5", "1500"), ("2.5", "1.500"), ("7", "1.500")]
)
def test_the_last_row_of_a_stream_settles_the_first(saved, last, first):
    path = saved("id\tNet Pay\n" + "a\t1.500\n" * 50 + f"b\t{last}\n")
    blocks = list(read_blocks(path, rows=3, numbers=["net_pay"]))
    assert len(blocks) > 5
    assert numbers_in(blocks)[0] == first


def test_a_stream_that_changes_its_mark_is_refused(saved):
    path = saved("id\tn\na\t2.5\n" + "a\t1.500\n" * 50 + "b\t2,5\n")
    with pytest.raises(evshell.Error, match="`n` has both decimal points and decimal commas"):
        list(read_blocks(path, rows=3, numbers=["n"]))


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("a;n\nx;1.500\n", None),
        ("a;n\n0,5;1,500\n", "comma"),
        ("a;n\n0,5;1.500\n", None),
        ("a,n\nx,1.500\n", "point"),
        ('a,n\nx,"1,500"\n', None),
        ('a,n\nx,"1,500"\ny,"2,000,000"\n', "point"),
        ("a;n\nx;1,500\ny;2.5\nz;2,5\n", None),
    ],
)
def test_a_columns_mark(saved, text, mark):
    assert read_table(saved(text)).mark(1) == mark


def test_a_workbooks_own_numbers_are_never_thousands(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["n", 1.234, "38,5", "1.500"])
    found = numbers_in([read_table(tmp_path / "t.xlsx")], 0)
    assert list(map(float, found)) == [1.234, 38.5, 1500]


def test_merged_cells_spread_but_titles_and_notes_do_not(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "A title")
        sheet.write_row("A2", ["sign", "flu", "cold"])
        sheet.merge_range("A3:A4", "fever")
        sheet.merge_range("B3:C3", 0.5)
        sheet.merge_range("A5:C5", "A note")
        sheet.merge_range("E8:F9", None)
    assert read_table(tmp_path / "t.xlsx").frame.rows() == [
        ("fever", "0.5", "0.5"),
        ("fever", None, None),
        ("A note", None, None),
    ]


def test_a_formulas_placeholder_is_not_its_result(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["n", 0, "=1+1"])
        sheet.write_formula("A4", "=1+2", None, 3)
        sheet.write_formula("A5", "=1+3", None, "")
    never = "#FORMULA NEVER COMPUTED"
    assert read_table(tmp_path / "t.xlsx").frame["n"].to_list() == ["0", never, "3", never]


def test_what_excel_cannot_hold_is_written_as_text(tmp_path):
    frame = pl.DataFrame({"id": [2**60 + 1], "day": [datetime.date(1800, 1, 2)], "p": [1.4e-8]})
    form = Format("xlsx")
    with open_output(tmp_path / "t.xlsx", form, frame.columns) as write:
        write(form.packed(frame))
    (table,) = read_blocks(tmp_path / "t.xlsx")
    assert table.frame.rows() == [("1152921504606846977", "1800-01-02", 1.4e-8)]


def test_reading_changes_nothing_in_the_process(saved):
    limit = csv.field_size_limit()
    assert read_table(saved(f'a,b\n1,"{"x" * 300_000}"\n')).frame["b"].str.len_bytes()[0] == 300_000
    assert csv.field_size_limit() == limit


def test_one_column_keeps_its_blank_cells_wherever_blocks_end(saved):
    blocks = read_blocks(saved("x\n" + "a\n\n\n" * 20 + "a\n\n"), rows=2, padded=True)
    assert [cell for block in blocks for cell in block.frame["x"]] == ["a", None, None] * 20 + ["a"]
