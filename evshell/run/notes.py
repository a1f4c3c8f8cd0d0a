"""The notes that each case of a block calls for, as a report on that case would give them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from evshell.consult.notes import cases_calling_for, noted_frames, passes_line
from evshell.consult.report import each_value
from evshell.consult.verdict import Verdicts
from evshell.engine import BlockSolver, Cases, Figures, Flags, as_set
from evshell.language.model import Mode, Note, RuleBase
from evshell.language.propositions import TRUE, Proposition, mentioned
from evshell.language.variables import Variable
from evshell.run.fusion import Fusion
from evshell.run.labels import Labels, joined_labels
from evshell.run.solving import solve_in_reach, verdicts_of

_ByFrame = Mapping[Variable, Mapping[Mode, Verdicts]]


class NoteColumn:
    """It has a solver of its own, since a note may be on something that is not queried."""

    def __init__(
        self, kb: RuleBase, solver_of: Callable[[Sequence[Proposition]], BlockSolver | Fusion]
    ) -> None:
        self.kb = kb
        asked = list(dict.fromkeys(n.proposition for n in kb.notes if n.proposition != TRUE))
        self._rows = {proposition: row for row, proposition in enumerate(asked)}
        self._first_rows: dict[Variable, int] = {}
        for frame in dict.fromkeys(noted_frames(kb)):
            self._first_rows[frame] = len(asked)
            asked += each_value(frame)
        self._solver = solver_of(asked)

    def __call__(self, cases: Cases, invalid: Flags) -> Labels:
        solved = solve_in_reach(self._solver, cases, {})
        found = solved.figures
        verdicts = {v: verdicts_of(found, v, row) for v, row in self._first_rows.items()}
        due = {"": np.zeros(cases.count, bool)}  # by text; the first is for a file with no notes
        for note in self.kb.notes:
            called = np.full(cases.count, note.proposition == TRUE)
            open_rows = ~called  # each is for the first mode that has it in reach
            for mode in found.modes if note.proposition != TRUE else ():
                called |= open_rows & self._called_for(note, mode, found, verdicts)
                open_rows &= solved.missed[mode]
            called &= cases_calling_for(self.kb, cases, note) & ~invalid
            due[note.text] = called | due.get(note.text, False)
        return joined_labels(list(due), np.array(list(due.values())))

    def _called_for(self, note: Note, mode: Mode, found: Figures, verdicts: _ByFrame) -> Flags:
        row = self._rows[note.proposition]
        called: Flags = passes_line(note, found.of(mode)[0][row] - found.error_of(mode))
        if mode != "ds" or note.above is not None:
            return called
        if (value := as_set(note.proposition)) and value.holds.bit_count() == 1:
            verdict = verdicts[value.variable]["ds"]
            is_alone = verdict.running.sum(axis=0) == 1
            called |= is_alone & verdict.best[value.holds.bit_length() - 1]
        if self.kb.priors and "bayes" in found.modes:
            for frame in verdicts.keys() & mentioned(note.proposition):
                is_reversed = verdicts[frame]["ds"].differs_from(verdicts[frame]["bayes"])
                called &= ~(is_reversed & (found.probability[row] <= 0.5))
        return called
