"""With no knowledge base to go by: which columns list findings, and which findings there are."""

import re
from collections import Counter
from collections.abc import Sequence

from evshell.io.layout import heads_a_list, stem_of
from evshell.io.table import DataTable, as_text
from evshell.language.tokens import as_number
from evshell.learning.columns import is_yes_or_no, language_of
from evshell.run.findings import denied_by, is_filler, items_of, subject_of
from evshell.run.naming import spelling_key

_CODES = re.compile(r"[A-Za-z]{1,3}\d+(?:[\s+&]+[A-Za-z]{1,3}\d+)+")  # `G01 G02`
_SAMPLE = 1000  # rows


def list_columns(table: DataTable, label: int) -> list[int]:
    """Those headed `symptoms`, `symptom_1` or the like, unless each is a question of its own."""
    families: dict[str, list[int]] = {}
    for place, heading in enumerate(table.header):
        if place != label and heads_a_list(heading):
            families.setdefault(stem_of(heading), []).append(place)
    return sorted(i for places in families.values() if holds_lists(table, places) for i in places)


def holds_lists(table: DataTable, places: Sequence[int]) -> bool:
    """Some row names several things, and few name one twice, as rows of grades would."""
    columns = [as_text(table.frame.to_series(place).head(_SAMPLE)).to_list() for place in places]
    cells = {cell.strip() for column in columns for cell in column if cell}
    cells = {cell for cell in cells if not is_filler(cell)}
    are_figures = all(as_number(cell.replace(",", ".")) is not None for cell in cells)
    if are_figures or is_yes_or_no(cells, language_of([cells])):
        return False
    rows = [[spelling_key(item) for item in _items(row)] for row in zip(*columns, strict=True)]
    several = [row for row in rows if len(row) > 1]
    return sum(len(set(row)) < len(row) for row in several) < 0.2 * len(several)


def findings_in(table: DataTable, places: Sequence[int], others: Sequence[str]) -> list[str]:
    """Each under its commonest spelling, but for the `others`, which have columns of their own."""
    counts: Counter[str] = Counter()
    for place in places:
        for cell, rows in as_text(table.frame.to_series(place)).value_counts().iter_rows():
            for item in _items(cell):
                counts[re.sub(r"\s*_\s*", "_", " ".join(subject_of(item)[0].split()))] += rows
    names = {spelling_key(name): name for name in others}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        if "=" not in name and not name.endswith("?"):
            names.setdefault(spelling_key(name), name)
    return [
        name
        for key, name in sorted(names.items())
        if key and name not in others and spelling_key(denied_by(name) or "?") not in names
    ]


def _items(cell: object) -> list[str]:
    items = (item for item in items_of(cell) if not is_filler(item))
    return [p for i in items for p in (re.findall(r"\w+", i) if _CODES.fullmatch(i) else [i])]
