"""A rule file that is not yet saved, and learning one from labelled cases."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

from evshell.api.knowledge_base import KnowledgeBase, load
from evshell.api.options import ModeChoice
from evshell.api.saving import flattened
from evshell.consult.report import chosen_modes, modes_named
from evshell.errors import Error, option
from evshell.importers.drafting import Written
from evshell.io import files
from evshell.io.files import AnyPath
from evshell.io.numbers import Mark
from evshell.language.model import RuleBase
from evshell.language.reading import read_text
from evshell.words import listed

if TYPE_CHECKING:
    from evshell.io.table import DataTable
    from evshell.learning.folds import Validation
    from evshell.render.drafts import DraftData


@dataclass(frozen=True, slots=True)
class Draft:
    """A rule file that is not yet saved. Made by `import_file` or `learn`."""

    text: str = field(repr=False)
    kb: KnowledgeBase  # as loaded from that text
    remarks: tuple[str, ...]  # gaps, guesses and things left out
    sources: tuple[AnyPath, ...] = field(default=(), repr=False)  # the files that it came from
    validation: "Validation | None" = field(default=None, repr=False)  # if folds were asked for

    @classmethod
    def of(cls, written: Written, *sources: AnyPath) -> "Draft":
        kb = KnowledgeBase.of(read_text(written.text, "<new file>"))
        return cls(written.text, kb, written.remarks, sources)

    def save(self, path: AnyPath, *, replace: bool = False) -> None:
        """Whole or not at all, and never over a file that it came from.

        Unless `replace`, a file that is there already must be evshell's own, and unedited.
        """
        files.write_text(path, self.text, self.sources, replace=replace)

    def json(self) -> "DraftData":
        """What `evshell learn --json` prints."""
        from evshell.render.drafts import draft_data

        return draft_data(self.kb, self.remarks, self.validation)


def check_output(path: AnyPath, *inputs: AnyPath, replace: bool = False) -> None:
    """Raises what `Draft.save` would, but now, rather than after minutes of fitting."""
    files.check_writable(path, inputs, replace=replace)


def learn(
    table: Any,
    truth: str,
    *,
    start: KnowledgeBase | AnyPath | None = None,
    target: str | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    coverage: float | None = None,
    findings: str | Sequence[str] = (),
    unlisted: Literal["unknown", "no"] = "unknown",
    folds: int | None = None,
    mode: ModeChoice | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: Mark | None = None,
    progress: Callable[[str, float], None] = lambda what, done: None,
) -> Draft:
    """Rules fitted to a table's cases, whose labels are in the column `truth`.

    `table` is a path, a pandas or polars frame, or a dict of columns. `start` is a knowledge base
    whose rules stay and whose masses are fitted, and `target` its frame that the labels belong to.
    With `folds`, the draft's `validation` holds cross-validated scores in that `mode`: by default
    Dempster-Shafer's and, if `start` has priors, Bayes's too. `findings` and `unlisted` are as in
    `KnowledgeBase.batch`. The numbers in `categorical` columns are codes, and those in `numeric`
    ones are amounts. `coverage` is how often the shortlist must hold the truth.
    """
    from evshell.learning.folds import cross_validate
    from evshell.learning.learner import Learner
    from evshell.run.matching import ListOptions

    if not isinstance(truth, str) or not truth.strip():
        raise Error("name the column that holds the labels")
    modes = modes_named(mode or "ds")
    if folds is not None and not isinstance(folds, Integral):
        raise Error(f"the folds must be a whole number, not {folds!r}")
    if target is not None and start is None:
        raise Error(
            f"{option('--for', 'target=')} names a frame of the knowledge base given by "
            f"{option('--from', 'start=')}"
        )
    if coverage is not None and not (isinstance(coverage, Real) and 0 < coverage < 1):
        raise Error(f"the coverage lies between 0 and 1, as 0.9 does, not {coverage!r}")
    cases = _as_table(table, truth, sheet, encoding, decimal)
    kept = frozenset(cases.header[place] for place in _places(cases, keep))
    coded, measured = _places(cases, categorical), _places(cases, numeric)
    if both := [cases.header[place] for place in sorted(coded & measured)]:
        raise Error(f"{listed(both)} cannot be both categorical and numeric")
    codes = {cases.header[place]: place in coded for place in coded | measured}
    unwanted = _places(cases, ignore) - _places(cases, truth)
    ignored = tuple(cases.header[place] for place in unwanted)
    cases = _without(cases, unwanted)
    sources = [table] if isinstance(table, str | os.PathLike) else []
    listing = ListOptions.of(findings, unlisted)
    remarks: tuple[str, ...] = ()
    if start is None:
        learner = Learner.from_scratch(cases, truth, kept, listing)
        learner = replace(learner, codes=codes, coverage=coverage, ignored=ignored)
    elif codes or coverage is not None:
        raise Error(
            f"with {option('--from', 'start=')}, that file's own declarations say which columns "
            "are codes and what the shortlist is"
        )
    else:
        expert = start if isinstance(start, KnowledgeBase) else load(start)
        modes = chosen_modes(expert, mode)
        sources += expert.program.paths if expert.program else ()
        whole: RuleBase = expert
        if len(expert.texts) > 1:
            whole = read_text("".join(flattened(expert)).strip() + "\n")
            remarks = ("The included files were written in place, so that their rules are fitted.",)
        learner = Learner.from_rules(whole, cases, truth, target, "bayes" in modes, listing)
    written = learner.learn(cases, lambda done: progress("Fitting", done))
    draft = Draft.of(replace(written, remarks=(*remarks, *written.remarks)), *sources)
    if folds is None:
        return draft
    found = cross_validate(learner, cases, folds, modes, lambda done: progress("Folds", done))
    return replace(draft, validation=found)


def _as_table(
    table: Any, truth: str, sheet: str | None, encoding: str | None, decimal: Mark | None
) -> "DataTable":
    from evshell.io.reading import read_table
    from evshell.run.memory import as_table

    if isinstance(table, str | os.PathLike):
        return read_table(table, encoding, sheet, [truth], decimal=decimal)
    return as_table(table, decimal)


def _places(table: "DataTable", names: Iterable[str]) -> set[int]:
    from evshell.run.matching import find_columns

    wanted = [names] if isinstance(names, str) else names
    return {i for name in wanted for i in find_columns(table.header, str(name), table.name)}


def _without(table: "DataTable", places: set[int]) -> "DataTable":
    kept = [place for place in range(table.frame.width) if place not in places]
    return replace(table, frame=table.frame[:, kept], header=tuple(table.header[i] for i in kept))
