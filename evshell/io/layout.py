"""Where a table stands among the first rows of a file: under a title, beside empty columns."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile

from evshell.io.numbers import Clues, Mark
from evshell.words import fold

SAMPLE_ROWS = 200
Rows = Sequence[Sequence[str]]

_LIST_HEADING = re.compile(
    r"((list of|daftar|kode|observed|presenting|main|other) )?"
    r"(symptom|sign|finding|complaint|gejala|keluhan|temuan)s?"
    r"( (list|codes?|seen|observed|present|gejala|pasien|terpilih|utama|lain(nya)?"
    r"|(yang )?di(alami|pilih|amati)))?"
)
_ITEM = re.compile(r'[^,;|\n"]+')


@dataclass(frozen=True)
class Layout:
    sample: Rows  # the file's first rows
    separator: str | None
    row: int  # the header's index
    kept: tuple[int, ...]  # the columns that have a heading or a cell
    matched: tuple[int, ...]  # the columns whose heading was expected
    fit: tuple[int, ...]  # greater for a likelier way of reading the file

    @property
    def width(self) -> int:
        return len(self.sample[self.row])

    @cached_property
    def header(self) -> tuple[str, ...]:
        return tuple(tidy_name(self.sample[self.row][j]) for j in self.kept)

    @property
    def names(self) -> list[str]:
        return unique_names(self.header)

    @cached_property
    def mark(self) -> Mark | None:
        """The file's usual decimal mark. Between semicolons, a point may part thousands."""
        import polars as pl

        # Between commas, a `1,2` in some other column is as likely a list as a decimal.
        telling = self.matched if self.matched and self.separator == "," else self.kept
        cells = [row[j] for row in self.sample[self.row + 1 :] for j in telling if j < len(row)]
        figures = {cell.rpartition("@")[2] for cell in cells}  # a confidence counts too
        proven = Clues.of(pl.Series(list(figures), dtype=pl.String)).proven
        if len(proven) == 1:
            return min(proven)
        return None if self.separator == ";" else "point"

    def notes(self, unit: str) -> tuple[str, ...]:
        if not any(cell.strip() for row in self.sample[: self.row] for cell in row):
            return ()
        return (f"Took {unit} {self.row + 1} as the header, and skipped what is above it.",)


def tidy_name(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").replace("\u200b", "").split())


def loose_name(name: str) -> str:
    """The same for `Dim Lights`, `dim-lights` and `dim_lights`."""
    return fold(tidy_name(name.replace("_", " ").replace("-", " ")))


def stem_of(heading: str) -> str:
    """The same for `Symptom_1` and `symptom 17`."""
    return re.sub(r" ?(ke |#)?\d+$", "", loose_name(heading))


def heads_a_list(heading: str) -> bool:
    return bool(_LIST_HEADING.fullmatch(stem_of(heading)))


def find_layout(
    rows: Rows, expected: Collection[str], separator: str | None = None
) -> Layout | None:
    """The header holds most `expected` names or, failing that, is the first row of full width.

    A case that lists its findings holds such names too, and is told by the cells around them.
    """
    counts = {i: n for i, row in enumerate(rows) if (n := sum(bool(c.strip()) for c in row))}
    if not counts:
        return None
    loose = cache(loose_name)  # most cells repeat
    wanted = set(map(loose, expected)) - {""}
    usual = Counter(len(rows[i]) for i in reversed(counts)).most_common(1)[0][0]
    most = max(counts.values())

    def likeness(i: int) -> tuple[int, bool]:
        matches = len(wanted.intersection(map(loose, rows[i])))
        wide = len(rows[i]) >= usual or counts[i] == most
        return matches, wide and (2 * counts[i] > most or _heads_an_index(rows[i], most))

    def lists_names(cell: str) -> bool:
        return any(loose(item) in wanted for item in _ITEM.findall(cell) if not item.isdigit())

    at = max(counts, key=likeness)
    named = [j for j, cell in enumerate(rows[at]) if loose(cell) in wanted]
    above = [i for i in counts if i < at]
    if named and above and _is_a_case([rows[i] for i in above], rows[at:], named, lists_names):
        headed = [i for i in above if counts[i] > 1 and any(map(heads_a_list, rows[i]))]
        plain = takewhile(lambda i: not any(map(lists_names, rows[i])), above)
        at = max(headed or list(plain) or above, key=likeness)
    below = [rows[i] for i in counts if i >= at]
    kept = [j for j in range(len(rows[at])) if any(r[j].strip() for r in below if j < len(r))]
    regular = sum(len(row) == len(rows[at]) for row in below)
    fit = (likeness(at)[0], len(kept) > 1, regular, len(kept))
    matched = tuple(j for j in kept if loose(rows[at][j]) in wanted)
    return Layout(rows, separator, at, tuple(kept), matched, fit)


def _is_a_case(
    above: Rows, rows: Rows, named: Sequence[int], lists_names: Callable[[str], bool]
) -> bool:
    """Whether the first of `rows` is one. Under a header's `named` columns, there are answers."""
    over = [[row[j] for j in named if j < len(row) and row[j].strip()] for row in above]
    headed = [cells for cells in over if len(cells) == len(named)]
    if headed and all(rows[0][j].strip().isdigit() for j in named):
        return True
    # One word over several columns heads a group of questions.
    distinct = [cell for cells in headed if len(set(cells)) == len(cells) for cell in cells]
    if len(above[-1]) > 1 and any(map(heads_a_list, distinct)):
        return True
    under = [row[j] for row in rows if row != rows[0] for j in named if j < len(row)]
    filled = [cell for cell in under if cell.strip()]
    if filled:
        return 2 * sum(map(lists_names, filled)) >= len(filled)
    return bool(headed) or not under


def _heads_an_index(row: Sequence[str], most: int) -> bool:
    """Data frames are saved with no heading over their first column."""
    return len(row) == most > 1 and not row[0].strip() and all(c.strip() for c in row[1:])


def unique_names(header: Iterable[str]) -> list[str]:
    typed = list(header)
    names: dict[str, None] = {}
    taken = set(typed)
    for place, heading in enumerate(typed, 1):
        name, copy = heading or f"column_{place}", 1
        while name in names or (name != heading and name in taken):
            copy += 1
            name = f"{heading or f'column_{place}'}_{copy}"
        names[name] = None
    return list(names)
