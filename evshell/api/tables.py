"""`KnowledgeBase.batch` and `KnowledgeBase.evaluate`. Loading this imports no table library."""

from __future__ import annotations

import dataclasses
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypeVar, Unpack, cast, overload

from evshell.api.options import InferenceOptions, ModeChoice, checked_options
from evshell.api.phrases import spelled_out
from evshell.consult.report import chosen_modes
from evshell.errors import Error
from evshell.io.files import AnyPath, check_writable, write_text
from evshell.language.model import Mode, RuleBase
from evshell.language.reading import read_reported

if TYPE_CHECKING:
    import polars as pl

    from evshell.api.evaluation import Evaluation
    from evshell.belief.rules import Rule
    from evshell.io.numbers import Mark
    from evshell.run.batch import Summary
    from evshell.run.matching import Unlisted


class _PandasFrame(Protocol):
    """Enough to tell one, whether or not pandas' types are installed."""

    def itertuples(self) -> Any: ...


Frame = TypeVar("Frame", bound=_PandasFrame)
PolarsFrame: TypeAlias = "pl.DataFrame | pl.LazyFrame"
AnyTable: TypeAlias = "AnyPath | Mapping[str, Any] | PolarsFrame | _PandasFrame"
Output = AnyPath | Callable[[bytes], object]


class BatchOptions(InferenceOptions, total=False):
    queries: str | Sequence[str]
    rule: Rule
    pignistic: bool
    notes: bool
    truth: str | None
    findings: str | Sequence[str]
    unlisted: Unlisted
    digits: int | None
    decimal: Mark | None
    scheduler: str | None


class FileOptions(BatchOptions, total=False):
    encoding: str | None
    sheet: str | None


@overload
def batch(
    kb: RuleBase,
    table: AnyPath,
    mode: ModeChoice | None = None,
    *,
    output: Output,
    replace: bool = False,
    same_dialect: bool = False,
    **options: Unpack[FileOptions],
) -> Summary: ...
@overload
def batch(
    kb: RuleBase,
    table: AnyPath | PolarsFrame,
    mode: ModeChoice | None = None,
    **options: Unpack[FileOptions],
) -> pl.DataFrame: ...
@overload
def batch(
    kb: RuleBase, table: Frame, mode: ModeChoice | None = None, **options: Unpack[BatchOptions]
) -> Frame: ...
@overload
def batch(
    kb: RuleBase,
    table: Mapping[str, Any],
    mode: ModeChoice | None = None,
    **options: Unpack[BatchOptions],
) -> dict[str, Any]: ...
def batch(
    kb: RuleBase,
    table: AnyTable,
    mode: ModeChoice | None = None,
    *,
    queries: str | Sequence[str] = (),
    rule: Rule = "dempster",
    pignistic: bool = False,
    notes: bool = False,
    truth: str | None = None,
    findings: str | Sequence[str] = (),
    unlisted: Unlisted = "unknown",
    digits: int | None = None,
    decimal: Mark | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    output: Output | None = None,
    replace: bool = False,
    same_dialect: bool = False,
    **given: Unpack[InferenceOptions],
) -> Any:
    """Put many cases: a dict of arrays, a pandas or polars frame, or a file's path.

    The result is of the same kind (polars for a file): the table's own columns, then the figures,
    the verdicts and a `status`. A bad cell or a total conflict marks its row. With no `mode`, a
    knowledge base that has priors gets the Bayesian columns too.

    `queries` replace the file's own, the column `truth` is never read as answers, and `digits`
    rounds the figures. `decimal` ("point" or "comma"), `encoding` and `sheet` say how to read the
    table. `scheduler` is a Dask cluster's address. The other options are those of `infer`.

    `rule` is another rule of combination, for a knowledge base with one frame. `notes` adds a
    column of the notes that each case calls for.

    `findings` names the columns that list findings, where that is not plain. A finding that is not
    listed is unanswered, unless `unlisted` is "no".

    With a file, `output` streams the results to a path, or as CSV to a function that takes bytes,
    and a summary is returned. `same_dialect` keeps the input's separator, decimal mark and
    encoding. Someone's own work is written over only with `replace`.
    """
    from evshell.run.matching import ListOptions
    from evshell.run.memory import run_in_memory
    from evshell.run.outcomes import RowSolver

    _check_truth("" if truth is None else truth)
    if digits not in (None, *range(1, 15)):
        raise Error(f"`digits` is a whole number from 1 to 14, not {digits!r}")
    options, listing = checked_options(**given), ListOptions.of(findings, unlisted)
    texts = [queries] if isinstance(queries, str) else queries
    reported = [read_reported(kb, spelled_out(kb, text)) for text in texts]
    asked = [query for own, _ in reported for query in own]
    quantities = [each for _, own in reported for each in own] if texts else kb.quantities
    modes, remarks = _modes_under(kb, mode, [rule])
    solver = RowSolver(kb, modes, options, pignistic, asked, digits, quantities, rule, notes)
    if not isinstance(table, str | os.PathLike):
        _refuse_in_memory(output=output, encoding=encoding, sheet=sheet, same_dialect=same_dialect)
        result, on_reading = run_in_memory(
            solver, table, truth, decimal, scheduler, options.progress, listing
        )
        _warn([*on_reading, *remarks])
        return result

    import polars as pl

    from evshell.run.batch import run_batch

    frames: list[pl.DataFrame] = []
    summary = run_batch(
        solver,
        table,
        frames if output is None else output,
        truth=truth,
        listing=listing,
        encoding=encoding,
        sheet=sheet,
        decimal=decimal,
        same_dialect=same_dialect,
        replace=replace,
        scheduler=scheduler,
        progress=options.progress,
    )
    summary = dataclasses.replace(summary, notes=(*summary.notes, *remarks))
    _warn(summary.notes)
    return pl.concat(frames) if output is None else summary


def evaluate(
    kb: RuleBase,
    table: AnyTable,
    truth: str,
    mode: ModeChoice | None = None,
    *,
    frame: str | None = None,
    rule: Rule | Literal["all"] | Sequence[Rule] = "dempster",
    findings: str | Sequence[str] = (),
    unlisted: Unlisted = "unknown",
    against: RuleBase | None = None,
    report: AnyPath | None = None,
    replace: bool = False,
    decimal: Mark | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **given: Unpack[InferenceOptions],
) -> Evaluation:
    """Score the verdicts on a table, as for `batch`, whose column `truth` holds the labels.

    `frame` names the frame that they are values of, and `against` is an earlier version.
    Several rules of combination, or "all", are set side by side, and the first is scored in full.
    `report` is the path of an HTML page to write, over someone's own work only with `replace`.
    """
    from evshell.api.evaluation import Evaluation
    from evshell.belief.rules import RULES
    from evshell.io.reading import read_blocks
    from evshell.render.evaluation.document import evaluation_page
    from evshell.run.matching import ListOptions, headings_of
    from evshell.run.memory import blocks_of
    from evshell.scoring import scoring

    _check_truth(truth)
    if against is not None and not isinstance(against, RuleBase):
        raise Error(f"`against` is a loaded knowledge base, not {type(against).__name__}")
    named = [rule] if isinstance(rule, str) else list(rule) or ["dempster"]
    rules = list(RULES) if "all" in named else cast("list[Rule]", list(dict.fromkeys(named)))
    (modes, remarks), options = _modes_under(kb, mode, rules), checked_options(**given)
    versions = [kb] if against is None else [kb, against]
    inputs: list[AnyPath] = [path for version in versions for path in version.texts]
    if isinstance(table, str | os.PathLike):
        inputs.append(table)
        numbers = [truth, *(name for version in versions for name in headings_of(version, True))]
        expected = [truth, *headings_of(kb)]
        blocks = read_blocks(table, encoding, sheet, expected, decimal=decimal, numbers=numbers)
    else:
        _refuse_in_memory(encoding=encoding, sheet=sheet)
        blocks = blocks_of(table, decimal)
    if report is not None:
        check_writable(report, inputs, replace=replace)
    with closing(blocks):
        found = scoring.evaluate(
            kb,
            blocks,
            truth,
            modes,
            options,
            target=frame,
            against=against,
            scheduler=scheduler,
            listing=ListOptions.of(findings, unlisted),
            rules=rules,
        )
    found = dataclasses.replace(found, notes=(*found.notes, *remarks))
    if report is not None:
        write_text(report, evaluation_page(found), inputs, replace=replace)
    return Evaluation(**vars(found))


def _modes_under(
    kb: RuleBase, mode: ModeChoice | None, rules: Sequence[Rule]
) -> tuple[tuple[Mode, ...], list[str]]:
    """The modes, and a remark if a rule of combination leaves the priors out."""
    from evshell.belief.combination import check_rule

    for rule in rules:
        check_rule(rule)
    if rules[0] == "dempster":
        return chosen_modes(kb, mode), []
    if chosen_modes(kb, mode or "ds") != ("ds",):
        raise Error(f"`{rules[0]}` combines masses, so it goes with the mode ds, not with {mode}")
    return ("ds",), [f"The rule `{rules[0]}` leaves out the file's priors."] if kb.priors else []


def _check_truth(truth: object) -> None:
    if not isinstance(truth, str):
        raise Error(f"`truth` is the name of a column, not {type(truth).__name__}")


def _refuse_in_memory(**for_files: object) -> None:
    for name, given in for_files.items():
        if given not in (None, False):
            raise Error(f"`{name}` goes with a file's path, not with a table in memory")


def _warn(notes: Sequence[str]) -> None:
    if notes:
        warnings.warn(" ".join(notes), stacklevel=3)
