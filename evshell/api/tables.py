"""`KnowledgeBase.batch` and `KnowledgeBase.evaluate`, for each kind of table."""

import os
import warnings
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

from evshell.api.options import checked_options
from evshell.consult.report import modes_named
from evshell.errors import Error
from evshell.io.files import AnyPath
from evshell.language.model import RuleBase
from evshell.run.memory import run_in_memory
from evshell.run.outcomes import RowSolver

if TYPE_CHECKING:
    from evshell.scoring.scoring import Evaluation


def batch(
    kb: RuleBase,
    table: Any,
    mode: str,
    pignistic: bool,
    truth: str | None,
    scheduler: str | None,
    /,
    output: AnyPath | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **given: Any,
) -> Any:
    if truth is not None:
        _check_truth(truth)
    options = checked_options(**given)
    solver = RowSolver(kb, modes_named(mode), options, pignistic)
    if not _is_file(table, output=output, encoding=encoding, sheet=sheet):
        result, notes = run_in_memory(solver, table, truth, scheduler, options.progress)
        _warn(notes)
        return result
    from evshell.run.batch import run_batch

    frames: list[Any] = []
    summary = run_batch(
        solver,
        table,
        frames if output is None else output,
        truth=truth,
        encoding=encoding,
        sheet=sheet,
        scheduler=scheduler,
        progress=options.progress,
    )
    _warn(summary.notes)
    if output is not None:
        return summary
    import polars as pl

    return pl.concat(frames)


def evaluate(
    kb: RuleBase,
    table: Any,
    truth: str,
    mode: str,
    frame: str | None,
    against: RuleBase | None,
    scheduler: str | None,
    /,
    encoding: str | None = None,
    sheet: str | None = None,
    **given: Any,
) -> "Evaluation":
    from evshell.io.reading import read_blocks
    from evshell.run.memory import as_polars
    from evshell.scoring import scoring

    _check_truth(truth)
    if against is not None and not isinstance(against, RuleBase):
        raise Error(f"`against` is a loaded knowledge base, not {type(against).__name__}")
    modes, options = modes_named(mode), checked_options(**given)

    def score(cases: Any) -> "Evaluation":
        return scoring.evaluate(
            kb, cases, truth, modes, options, target=frame, against=against, scheduler=scheduler
        )

    if not _is_file(table, encoding=encoding, sheet=sheet):
        return score(as_polars(table))
    with closing(read_blocks(table, encoding, sheet, [truth, *kb.questions])) as blocks:
        return score(blocks)


def _check_truth(truth: object) -> None:
    if not isinstance(truth, str):
        raise Error(f"`truth` is the name of a column, not {type(truth).__name__}")


def _is_file(table: Any, **for_files: Any) -> bool:
    if isinstance(table, str | os.PathLike):
        return True
    for name, given in for_files.items():
        if given is not None:
            raise Error(f"`{name}` goes with a file's path, not with a table in memory")
    return False


def _warn(notes: Iterable[str]) -> None:
    if text := " ".join(notes):
        warnings.warn(text, stacklevel=4)
