"""A table's labels, and the frame that they are values of."""

import unicodedata
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from evshell.errors import Error, option
from evshell.io.numbers import Mark
from evshell.io.table import DataTable, as_text
from evshell.language.answers import choose, find_variable
from evshell.language.model import Answer, RuleBase
from evshell.language.variables import Variable
from evshell.run.cells import plain_cell
from evshell.run.matching import variable_named
from evshell.run.naming import NameFinder
from evshell.run.series import code_text
from evshell.run.ticks import Ticks
from evshell.words import listed, shown


def read_labels(
    frame: Variable, table: DataTable, column: int
) -> tuple[list[str], NDArray[np.intp]]:
    """The frame's values and then other labels; and each row's place there, or -1 if blank."""
    coded = code_text(as_text(table.frame.to_series(column)))
    places = {value: place for place, value in enumerate(frame.values)}
    mark = table.mark(column) if coded.has_marks else None
    texts = coded.values
    if frame.yes is not None:
        meanings = map(Ticks([texts]).meaning, texts)
        texts = ["x?" if isinstance(meaning, Error) else meaning for meaning in meanings]
    pairs = zip(frame.values, frame.labels or frame.values, strict=True)
    names = NameFinder({value: [title] for value, title in pairs})
    found = []
    for text in texts:
        label = _label(frame, text or "", mark, names)
        found.append(-1 if label is None else places.setdefault(label, len(places)))
    return list(places), np.array(found, np.intp).take(coded.codes)


def _label(frame: Variable, text: str, mark: Mark | None, names: NameFinder) -> str | None:
    for spelling in (text, text.strip().removesuffix(".") or text):
        with suppress(Error):
            answer = choose(frame, [plain_cell(frame, spelling, mark)])
            return frame.named(answer.mask)[0] if isinstance(answer, Answer) else None
    with suppress(Error):
        # A sign tells labels apart, as in `-1` or `A-`.
        if "-" not in (text.strip()[:1], text.strip()[-1:]) and (value := names.find(text)):
            return value
    return unicodedata.normalize("NFC", " ".join(text.split()))


def scored_frame(kb: RuleBase, table: DataTable, column: int, target: str | None) -> Variable:
    """The frame named by `target` or by the column, or else the one that most labels fit."""
    heading = table.header[column]
    named = variable_named(kb, heading) if target is None else find_variable(kb, target)
    if named and named.kind == "frame":
        return named
    if named and target is not None:
        raise Error(f"{shown(named.name)} is not a frame, so there is no verdict on it to score")
    frames = [variable for variable in kb.variables.values() if variable.kind == "frame"]
    if not frames:
        raise Error("the knowledge base has no frame, so there is no verdict to score")
    queried = {query.whole for query in kb.queries}
    fits = {}
    for frame in frames:
        _, truth = read_labels(frame, table, column)
        fits[frame] = (int(((truth >= 0) & (truth < len(frame.values))).sum()), frame in queried)
    most = max(fits.values())
    best = [frame for frame in frames if fits[frame] == most]
    if len(best) > 1:
        raise Error(
            f"the labels in {shown(heading)} could be of any of {listed(f.name for f in best)}; "
            f"name the frame with {option('--for', 'frame=')}"
        )
    return best[0]
