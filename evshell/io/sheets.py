"""Writing an Excel sheet row by row. Every cell is written by its type, so none is a formula."""

from pathlib import Path

import polars as pl
from rustpy_xlsxwriter import write_worksheet

from evshell.errors import LimitError
from evshell.io.table import as_text, nameless, printable_column


def write_sheet(path: Path, parts: list[Path]) -> None:
    """From blocks that wait in Parquet files."""
    frames = (_for_excel(pl.read_parquet(part, glob=False)) for part in parts)
    rows = (row for frame in frames for row in frame.iter_rows(named=True))
    first = pl.scan_parquet(parts, glob=False, hive_partitioning=False).head(1).collect()
    try:
        write_worksheet(
            rows if first.height else first,  # no rows would give no header
            str(path),
            "results",
            freeze_row=1,
            bold_headers=True,
            column_widths=[min(max(len(name) + 2, 12), 40) for name in first.columns],
            inf_value="inf",
        )
    except RuntimeError as error:  # too many rows, columns or characters
        raise LimitError(f"{error} Write .csv or .parquet.") from None


def _for_excel(frame: pl.DataFrame) -> pl.DataFrame:
    # A float32 means the decimal that it prints as.
    frame = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
    return pl.DataFrame({c.name: c if _fits(c) else as_text(c) for c in frame.iter_columns()})


def _fits(column: pl.Series) -> bool:
    """Excel keeps 15 digits, and has neither time zones nor dates before 1900.

    The library would drop the part of a second.
    """
    cells = nameless(printable_column(column))
    if column.dtype.is_integer() or column.dtype.is_decimal():
        return bool((as_text(cells).str.strip_chars("-0.").str.len_bytes() <= 15).all())
    if column.dtype == pl.Datetime and (cells.dt.nanosecond() != 0).any():
        return False
    if column.dtype in (pl.Date, pl.Datetime):
        return not getattr(column.dtype, "time_zone", None) and (cells.dt.year() >= 1900).all()
    return column.dtype == pl.Boolean or column.dtype.is_float()
