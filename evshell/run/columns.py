"""The names of the results in a table or a map folder, and where each comes from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine import Figures, Floats, as_set
from evshell.errors import Error
from evshell.language.model import Mode, Query, RuleBase
from evshell.language.propositions import Proposition
from evshell.words import fold, shown

_KINDS: dict[Mode, tuple[str, ...]] = {"ds": ("bel", "pl"), "bayes": ("p",), "cf": ("cf",)}
_FIELDS = {"bel": "belief", "pl": "plausibility", "p": "probability", "cf": "certainty"}


@dataclass(frozen=True, slots=True)
class ResultColumn:
    name: str  # safe as a file's name
    kind: str  # bel, pl, width, betp, p, cf or conflict
    query: Query | None = None  # None for the conflict
    row: int = 0  # its place among `ResultColumns.propositions`

    def take(self, figures: Figures, betp: Floats | None = None) -> Floats:
        """Its figure for each case. `betp` comes from `pignistic.pignistic`."""
        if self.kind == "conflict":
            return figures.conflict
        if self.kind == "width":
            return self._of(figures.plausibility) - self._of(figures.belief)
        return self._of(betp if self.kind == "betp" else getattr(figures, _FIELDS[self.kind]))

    def _of(self, rows: Floats | None) -> Floats:
        """NaN if the mode was out of reach."""
        assert rows is not None, f"{self.name} was not computed"
        figures: Floats = rows[self.row] if len(rows) else np.full(rows.shape[1], np.nan)
        return figures


@dataclass(frozen=True, slots=True)
class ResultColumns:
    queries: tuple[Query, ...]
    columns: tuple[ResultColumn, ...]  # query by query, and then the conflict

    @property
    def propositions(self) -> list[Proposition]:
        """What to give the `BlockSolver`."""
        return [query.proposition for query in self.queries]


def result_columns(
    kb: RuleBase,
    modes: Sequence[Mode],
    pignistic: bool = False,
    width: bool = False,
    queries: Sequence[Query] = (),
) -> ResultColumns:
    """The figures of `queries`, or of the knowledge base's own. Maps ask for `width`.

    A proposition over several frames has no pignistic probability.
    """
    asked = tuple({q.text: q for q in queries or kb.queries}.values())
    kinds = [kind for mode in modes for kind in _KINDS[mode]]
    if width and "ds" in modes:
        kinds.insert(kinds.index("pl") + 1, "width")
    columns = []
    for row, query in enumerate(asked):
        own = [*kinds, "betp"] if pignistic and as_set(query.proposition) else kinds
        columns += [ResultColumn(f"{query.column}_{kind}", kind, query, row) for kind in own]
    refuse_duplicates((column.name, column.query.text) for column in columns if column.query)
    return ResultColumns(asked, (*columns, ResultColumn("conflict", "conflict")))


def refuse_duplicates(results: Iterable[tuple[str, str]]) -> None:
    """Each result is a name and what it is of. Spreadsheets and some disks ignore letter case."""
    seen: dict[str, str] = {}
    for name, origin in results:
        if fold(name) in seen:
            raise Error(
                f"the results of {shown(seen[fold(name)])} and {shown(origin)} would both be "
                f"called {shown(name)}; rename one, or query it under a name given by `let`"
            )
        seen[fold(name)] = origin
