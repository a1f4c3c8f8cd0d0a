"""A block of cases: one column of answers for each variable. A consultation is a block of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.language.model import Answer, Answers

# A bool or float that holds for every case, or an array with one entry for each.
PerCase = Any

# By a float32's sign and exponent, the finest power of ten whose steps are wider than its own.
_DECIMAL_SCALES = 10.0 ** np.floor(np.log10(2) * (150 - np.arange(512) % 256))


def as_printed(column: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each float32 as the shortest decimal that reads back as it: 0.3, not 0.30000001192."""
    printed = column.astype(float)
    scale = _DECIMAL_SCALES.take((column.view(np.uint32) >> 23).astype(np.intp), mode="wrap")
    # In place, since maps spend much of their time here.
    with np.errstate(all="ignore"):
        short = printed * scale
        np.rint(short, out=short)
        short /= scale
        too_short = short.astype(np.float32) != column
        scale *= too_short * np.uint8(9) + np.uint8(1)  # one more digit is always enough
        printed *= scale
        np.rint(printed, out=printed)
        printed /= scale
    return printed


@dataclass(frozen=True, slots=True)
class Choices:
    """Answers to an input or frame: case i answers `sets[codes[i]]`, where 0 is unanswered."""

    sets: tuple[int, ...]
    codes: int | NDArray[np.integer[Any]] = 0
    confidence: PerCase = 1.0

    def where(self, chosen: Sequence[bool]) -> PerCase:
        """The cases whose answer is among the `chosen` sets."""
        if isinstance(self.codes, int):
            return chosen[self.codes]
        if sum(chosen) == 1:
            return self.codes == chosen.index(True)
        return any(chosen) and np.array(chosen).take(self.codes)

    def within(self, mask: int) -> PerCase:
        """The cases whose answer makes it certain that the value is in `mask`."""
        return self.where([given != 0 and given & mask == given for given in self.sets])


UNANSWERED = Choices((0,))


@dataclass(frozen=True, slots=True)
class Cases:
    """Columns by declared name. A number's is PerCase, with NaN for unanswered.

    A float32 means the decimal that it prints as, so a stored 0.3 is not above 0.3.
    """

    count: int
    choices: Mapping[str, Choices]
    numbers: Mapping[str, PerCase]
    _printed: dict[str, PerCase] = field(default_factory=dict, init=False, compare=False)

    def number(self, name: str) -> PerCase:
        column = self.numbers.get(name, np.nan)
        if not isinstance(column, np.ndarray):
            return column
        if name not in self._printed:
            single = column.dtype == np.float32
            self._printed[name] = as_printed(column) if single else np.asarray(column, float)
        return self._printed[name]

    @classmethod
    def one(cls, answers: Answers) -> "Cases":
        choices = {
            name: Choices((answer.mask,), 0, answer.confidence)
            for name, answer in answers.items()
            if isinstance(answer, Answer)
        }
        return cls(1, choices, {n: a for n, a in answers.items() if not isinstance(a, Answer)})

    @classmethod
    def of(cls, rows: Sequence[Answers]) -> "Cases":
        choices, numbers = {}, {}
        for name, sample in {name: a for row in rows for name, a in row.items()}.items():
            if isinstance(sample, Answer):
                column: list[Any] = [row.get(name, Answer(0)) for row in rows]
                sets: dict[int, int] = {}
                codes = np.array([sets.setdefault(a.mask, len(sets)) for a in column])
                confidence = np.array([a.confidence for a in column])
                choices[name] = Choices(tuple(sets), codes, confidence)
            else:
                numbers[name] = np.array([row.get(name, np.nan) for row in rows])
        return cls(len(rows), choices, numbers)

    def select(self, rows: slice | NDArray[np.intp]) -> "Cases":
        def part(column: PerCase) -> PerCase:
            return column[rows] if isinstance(column, np.ndarray) else column

        return Cases(
            len(range(self.count)[rows] if isinstance(rows, slice) else rows),
            {
                n: Choices(c.sets, part(c.codes), part(c.confidence))
                for n, c in self.choices.items()
            },
            {name: part(column) for name, column in self.numbers.items()},
        )

    def answers(self, row: int) -> Answers:
        """One case of the block, as a consultation's answers."""

        def cell(column: PerCase) -> Any:
            # Through text, so that a float32 0.3 comes back as 0.3.
            return float(str(column[row])) if isinstance(column, np.ndarray) else column

        answers: dict[str, Answer | float] = {}
        for name, column in self.choices.items():
            if mask := column.sets[int(cell(column.codes))]:
                answers[name] = Answer(mask, cell(column.confidence))
        numbers = {name: cell(column) for name, column in self.numbers.items()}
        return answers | {name: x for name, x in numbers.items() if not np.isnan(x)}
