"""Parquet and JSON Lines, whose columns have types."""

import json
import os
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Lock

import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.io.table import DataTable
from evshell.io.text import TextFile
from evshell.words import shown

_STRETCH = 1 << 22
# Python writes NaN for a missing number.
_DECODER = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else float(word))


_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
_ENVIRONMENT = Lock()


@contextmanager
def _any_time_zone() -> Iterator[None]:
    """Polars panics on a zone that is an offset, and only the environment can tell it not to."""
    with _ENVIRONMENT:
        was_set = _ANY_ZONE in os.environ
        os.environ.setdefault(_ANY_ZONE, "1")
        try:
            yield
        finally:
            if not was_set:
                del os.environ[_ANY_ZONE]


def read_parquet(path: str, name: str, rows: int) -> Iterator[DataTable]:
    with open(path, "rb") as file:  # polars would take some names for patterns or addresses
        scan = pl.scan_parquet(file)
        # Polars cannot write a zone that is a bare offset, such as +05:30.
        with _any_time_zone():
            schema = scan.collect_schema()
        zones = {c: getattr(t, "time_zone", None) or "" for c, t in schema.items()}
        offsets = pl.selectors.by_name([c for c, zone in zones.items() if ":" in zone])
        scan = scan.with_columns(offsets.dt.convert_time_zone("UTC"))
        with _any_time_zone():
            height = max(scan.select(pl.len()).collect().item(), 1)
        for start in range(0, height, 4 * rows):
            with _any_time_zone():
                frame = scan.slice(start, 4 * rows).collect()
            for block in DataTable.of(frame).blocks(rows):
                yield replace(block, name=name, lines=block.lines + start, done=start / height)


def read_json_lines(file: TextFile, rows: int) -> Iterator[DataTable]:
    """A key or a wider type may first turn up on the last line, so the rows wait on disk."""
    columns, count, shares = pl.DataFrame(), 0, []
    with tempfile.TemporaryFile() as waiting:
        for text, done in file.stretches(_STRETCH):
            numbered = enumerate(text.split("\n"), count + 1)
            count += text.count("\n")
            if lines := {n: _record(file.name, n, line) for n, line in numbered if line.strip()}:
                frame = _frame(file.name, lines)
                columns = pl.concat([columns, frame.clear()], how="diagonal_relaxed")
                pickle.dump((frame, np.array(list(lines))), waiting)
                shares.append(done)
        if not columns.width:
            raise Error(f"{file.name} is empty")
        waiting.seek(0)
        for done in shares:
            frame, numbers = pickle.load(waiting)
            frame = pl.concat([columns, frame], how="diagonal_relaxed")
            for block in DataTable(frame, numbers, file.name, tuple(frame.columns)).blocks(rows):
                yield replace(block, done=done)


def _frame(name: str, records: dict[int, dict[str, object]]) -> pl.DataFrame:
    frame = pl.from_dicts(list(records.values()), infer_schema_length=None)
    # Polars would blank a plain value in a column of objects.
    for key in (key for key, dtype in frame.schema.items() if dtype == pl.Struct):
        for number, record in records.items():
            if not isinstance(record.get(key), dict | None):
                raise Error(f"{name}, line {number}: {shown(key)} is an object on other lines")
    return frame


def _record(name: str, number: int, line: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := _DECODER.decode(line), dict):
            return record
    raise Error(f"{name}, line {number}: each line must be a JSON object")
