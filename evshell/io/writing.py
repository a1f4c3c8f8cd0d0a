"""Writing a table a block at a time, whole or not at all."""

import codecs
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from evshell.errors import Error, option
from evshell.io.files import AnyPath, atomic_output
from evshell.io.table import as_text, printable_column
from evshell.words import shown

Write = Callable[[Any], object]
Target = AnyPath | Write | list[Any]  # a file; what takes CSV as bytes; a list to fill

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_HARMLESS = r"^\s*(?:[-+][\d.,]*\d[.,]?(?:[eE][-+]?\d+)?%?|[-+]+)\s*$"  # a number, or a grade


@dataclass(frozen=True, slots=True)
class Format:
    kind: str = "csv"
    separator: str = ","
    decimal_comma: bool = False
    encoding: str = "utf_8"

    @classmethod
    def of(cls, target: Target) -> "Format":
        if isinstance(target, list) or callable(target):
            return cls("csv" if callable(target) else "frames")
        suffix = Path(target).suffix.lower()
        if suffix not in _FORMATS:
            raise Error(
                f"cannot write a {shown(suffix)} table; "
                "end the name in .csv, .tsv, .xlsx, .parquet or .jsonl"
            )
        return _FORMATS[suffix]

    def packed(self, frame: pl.DataFrame, harmless: Iterable[str] = ()) -> Any:
        """A block, made ready to write by the thread or worker that computed it.

        The `harmless` columns are known to hold no formula.
        """
        if self.kind == "frames":
            return frame
        data = io.BytesIO()
        if self.kind in ("parquet", "xlsx"):
            frame.write_parquet(data, compression="lz4")
        elif self.kind == "jsonl":
            pl.DataFrame(list(map(printable_column, frame.iter_columns()))).write_ndjson(data)
        else:
            skipped = set(harmless)
            columns = [c if c.name in skipped else _inert(c) for c in frame.iter_columns()]
            pl.DataFrame({str(place): c for place, c in enumerate(columns)}).write_csv(
                data,
                include_header=False,
                separator=self.separator,
                decimal_comma=self.decimal_comma,
            )
        return data.getvalue()

    def heading(self, names: Sequence[str]) -> bytes:
        cells = {str(place): [name or None] for place, name in enumerate(names)}
        return bytes(self.packed(pl.DataFrame(cells, dict.fromkeys(cells, pl.String))))


_FORMATS = {
    **dict.fromkeys((".csv", ".txt", ""), Format()),
    **dict.fromkeys((".tsv", ".tab"), Format(separator="\t")),
    **dict.fromkeys((".jsonl", ".ndjson"), Format("jsonl")),
    ".parquet": Format("parquet"),
    ".xlsx": Format("xlsx"),
}


def could_be_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))


def _inert(column: pl.Series) -> pl.Series:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Time):
        return printable_column(column)
    text = as_text(column)
    risky = text.str.contains(_FORMULA)
    if not risky.any():
        return text
    return ("'" + text).zip_with(risky & ~text.str.contains(_HARMLESS), text)


@contextmanager
def open_output(
    target: Target,
    form: Format,
    names: Sequence[str],
    inputs: Iterable[AnyPath] = (),
    *,
    replace: bool = False,
) -> Iterator[Write]:
    """Yields a function that takes `form.packed` blocks."""
    with ExitStack() as stack:
        write: Write
        if isinstance(target, list) or callable(target):
            write = target.append if isinstance(target, list) else target
        else:
            path = stack.enter_context(atomic_output(target, inputs, replace=replace))
            if form.kind in ("parquet", "xlsx"):
                write = stack.enter_context(_joined_at_end(path, form.kind))
            else:
                write = stack.enter_context(path.open("wb")).write
        if form.kind == "csv":
            write = write if form.encoding == "utf_8" else _recoding(write, form.encoding)
            write(form.heading(names))
        yield write


def _recoding(write: Write, encoding: str) -> Write:
    encoder = codecs.getincrementalencoder(encoding)()

    def recode(data: bytes) -> None:
        try:
            write(encoder.encode(data.decode()))
        except UnicodeEncodeError as error:
            character = shown(error.object[error.start])
            same_dialect = option("--same-dialect", "same_dialect=")
            raise Error(f"{encoding} has no {character}; leave out {same_dialect}") from None

    return recode


@contextmanager
def _joined_at_end(path: Path, kind: str) -> Iterator[Write]:
    """Neither Parquet nor Excel can be appended to, so the blocks wait on the same disk."""
    parts: list[Path] = []

    def write(data: bytes) -> None:
        parts.append(Path(folder, f"{len(parts)}.parquet"))
        parts[-1].write_bytes(data)

    with tempfile.TemporaryDirectory(prefix=".evshell-", dir=path.parent) as folder:
        yield write
        try:
            if kind == "xlsx":
                from evshell.io.sheets import write_sheet

                write_sheet(path, parts)
            else:
                with path.open("wb") as file:
                    scan = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
                    scan.sink_parquet(file, row_group_size=1 << 15)
        except pl.exceptions.PolarsError as error:
            raise OSError(str(error).splitlines()[0]) from None
