"""What a workbook's libraries would lose or choke on."""

from datetime import datetime

import openpyxl
import polars as pl
import pytest

import evshell


def test_the_part_of_a_second_is_kept(tmp_path):
    times = [datetime.fromisoformat("2020-01-02T03:04:05.678")]
    pl.DataFrame({"fever": ["yes"], "time": times}).write_parquet(tmp_path / "in.parquet")
    with pytest.warns(UserWarning, match="No column"):
        evshell.load("flu").batch(tmp_path / "in.parquet", output=tmp_path / "out.xlsx")
    written = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value
    assert datetime.fromisoformat(written) == times[0]
