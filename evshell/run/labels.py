"""Columns of text that repeat a few labels: verdicts and statuses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Flags


@dataclass(frozen=True, slots=True)
class Labels:
    texts: list[str]
    codes: NDArray[np.integer[Any]]

    def array(self) -> NDArray[np.object_]:
        return np.array(self.texts, object).take(self.codes)

    def put(self, span: slice, block: "Labels") -> None:
        """Fill in some rows from a block that has a numbering of its own."""
        np.add(block.codes, len(self.texts), out=self.codes[span], dtype=np.intp)
        self.texts.extend(block.texts)

    def replaced(self, by_row: Mapping[int, str]) -> "Labels":
        if not by_row:
            return self
        codes = self.codes.astype(np.intp)
        codes[list(by_row)] = len(self.texts) + np.arange(len(by_row))
        return Labels([*self.texts, *by_row.values()], codes)


def joined_labels(values: Sequence[str], chosen: Flags) -> Labels:
    """Each case's chosen values, joined by `|`. `chosen` is values by cases."""
    small = np.min_scalar_type(len(values))
    marks = chosen.view(np.uint8)
    numbers = np.arange(1, len(values) + 1, dtype=small)
    codes = (marks * numbers[:, np.newaxis]).max(axis=0).astype(np.intp)
    texts = ["", *values]
    tied = np.flatnonzero(marks.sum(axis=0, dtype=small) > 1)
    if len(tied):
        ties = chosen.take(tied, axis=1)
        keys, kinds = np.unique(_keys(ties), return_inverse=True)
        examples = np.empty(len(keys), np.intp)
        examples[kinds] = np.arange(len(tied))  # `return_index` would take a slower, stable sort
        codes[tied] = len(texts) + kinds
        names = np.array(values, object)
        texts += ["|".join(names[tie]) for tie in ties.T[examples]]
    return Labels(texts, codes)


def _keys(flags: Flags) -> NDArray[Any]:
    """One sortable key for each column."""
    if len(flags) <= 52:
        return 2.0 ** np.arange(len(flags)) @ flags
    packed = np.ascontiguousarray(np.packbits(flags, axis=0).T)
    return packed.view(np.dtype((np.void, packed.shape[1]))).ravel()
