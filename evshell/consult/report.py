"""Everything that there is to say about one consultation, as data for the views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evshell.consult.inference import Inference
from evshell.consult.verdict import Verdict, judge_one
from evshell.engine.targets import target
from evshell.errors import Error, TotalConflict
from evshell.language.model import MODES, TOLERANCE, Mode, Note, Query, RuleBase
from evshell.language.propositions import Is, Proposition, mentioned
from evshell.language.variables import Variable

HIGH_CONFLICT = 0.5

# (Bel, Pl), or the one figure of another mode; None where the mode has no figure.
Figure = tuple[float, ...] | None


@dataclass(frozen=True, slots=True)
class Row:
    query: Query
    figures: Mapping[Mode, Figure]  # for each mode of the report


@dataclass(frozen=True, slots=True)
class Report:
    title: str | None
    modes: tuple[Mode, ...]  # the first ranks the values and picks the notes
    rows: tuple[Row, ...]  # in the order asked; a frame's values in declared order
    verdicts: Mapping[str, Mapping[Mode, Verdict | None]]  # by the name of a frame queried whole
    notes: tuple[str, ...]
    conflict: float | None  # None if only other modes were asked for and it is out of reach
    total_conflict: bool  # only certainty factors are reported in spite of it
    even_odds: tuple[str, ...]  # the frames that Bayes gave a uniform prior
    gaps: tuple[str, ...]  # sentences on why some figures are None
    exact: bool
    error: float  # a 95% bound; 0 if exact
    plans: tuple[str, ...]


def modes_named(name: str) -> tuple[Mode, ...]:
    """The modes that `ds`, `bayes`, `cf` or `all` stands for."""
    modes = tuple(mode for mode in MODES if isinstance(name, str) and name.lower() in (mode, "all"))
    if not modes:
        raise Error(f"no mode is called {name!r}; choose from {', '.join(MODES)}, all")
    return modes


def chosen_modes(kb: RuleBase, name: str | None) -> tuple[Mode, ...]:
    """The modes to report. If the user named none: `ds`, and Bayes too if the file has priors."""
    if name is not None:
        return modes_named(name)
    return ("ds", "bayes") if kb.priors else ("ds",)


def each_value(frame: Variable) -> list[Proposition]:
    return [Is(frame, 1 << place) for place in range(len(frame.values))]


def figures_of(inference: Inference, mode: Mode, asked: Sequence[Proposition]) -> list[Figure]:
    if mode == "ds":
        return list(inference.bounds(asked))
    single = inference.probabilities(asked) if mode == "bayes" else inference.certainties(asked)
    return [None if figure is None else (figure,) for figure in single]


def verdict_of(
    frame: Variable, mode: Mode, figures: Sequence[Figure], error: float = 0.0
) -> Verdict | None:
    """The verdict from the figures of a frame's values, if it has them."""
    known = [figure for figure in figures if figure is not None]
    return judge_one(frame, mode, known, error) if len(known) == len(figures) else None


def make_report(
    inference: Inference,
    queries: Sequence[Query] | None = None,
    modes: Sequence[Mode] | None = None,
) -> Report:
    """Answer `queries`, or the knowledge base's own. Total conflict in the first mode is raised."""
    kb = inference.kb
    modes = modes or chosen_modes(kb, None)
    queries = list({(q.text, q.whole): q for q in queries or kb.queries}.values())
    first = _Findings(inference, modes[0], queries, kb.notes)
    found = {modes[0]: first}
    gaps: list[str] = []
    for mode in modes[1:]:
        try:
            found[mode] = _Findings(inference, mode, queries, ())
        except TotalConflict as clash:
            gaps.append(f"Bayes has no figure here. {clash}")
    if "cf" in modes:
        gaps += (f"No certainty factor: {reason}" for reason in inference.without_certainty)
    conflict = inference.conflict if "ds" in modes else inference.conflict_if_cheap
    return Report(
        title=kb.title,
        modes=tuple(modes),
        rows=tuple(
            Row(q, {m: found[m].figure(q.proposition) if m in found else None for m in modes})
            for q in queries
        ),
        verdicts={
            frame.name: {m: found[m].verdicts[frame] if m in found else None for m in modes}
            for frame in _whole_frames(queries)
        },
        notes=tuple(dict.fromkeys(note.text for note in kb.notes if first.calls_for(note))),
        conflict=conflict,
        total_conflict=conflict == 1 and _is_total(inference),
        even_odds=inference.even_odds if "bayes" in found else (),
        gaps=tuple(gaps),
        exact=inference.exact,
        error=inference.error,
        plans=tuple(inference.plans),
    )


class _Findings:
    """One mode's figures and verdicts for some queries and notes, from one call to the engine."""

    def __init__(
        self, inference: Inference, mode: Mode, queries: Sequence[Query], notes: Sequence[Note]
    ) -> None:
        noted = (_single_value(note.proposition) for note in notes)
        frames = dict.fromkeys([*_whole_frames(queries), *(value[0] for value in noted if value)])
        self._starts: dict[Variable, int] = {}
        asked: list[Proposition] = []
        for frame in frames:
            self._starts[frame] = len(asked)
            asked += each_value(frame)
        self._places: dict[Proposition, int] = {}
        for p in (*(q.proposition for q in queries), *(note.proposition for note in notes)):
            if self._place_in_frame(p) is None and p not in self._places:
                self._places[p] = len(asked)
                asked.append(p)
        self._figures = figures_of(inference, mode, asked)
        self.verdicts = {
            frame: verdict_of(frame, mode, self._figures[start : start + len(frame.values)])
            for frame, start in self._starts.items()
        }

    def _place_in_frame(self, p: Proposition) -> int | None:
        # A negative form has a certainty factor of its own, so it is asked apart.
        value = _single_value(p) if isinstance(p, Is) and not p.negated else None
        return self._starts[value[0]] + value[1] if value and value[0] in self._starts else None

    def figure(self, p: Proposition) -> Figure:
        place = self._place_in_frame(p)
        return self._figures[self._places[p] if place is None else place]

    def calls_for(self, note: Note) -> bool:
        if value := _single_value(note.proposition):
            frame, place = value
            verdict = self.verdicts[frame]
            if verdict and verdict.best == (frame.values[place],):
                return True
        figure = self.figure(note.proposition)
        return figure is not None and figure[0] > 0.5 + TOLERANCE


def _is_total(inference: Inference) -> bool:
    try:
        inference.check()
    except TotalConflict:
        return True
    return False


def _whole_frames(queries: Sequence[Query]) -> list[Variable]:
    return list(dict.fromkeys(query.whole for query in queries if query.whole))


def _single_value(p: Proposition) -> tuple[Variable, int] | None:
    """The frame and the index of the value, if just one value makes `p` true."""
    found = target(p) if len(mentioned(p)) == 1 else None
    if found and not found.pieces and found.plausible.bit_count() == 1:
        return found.frame, found.plausible.bit_length() - 1
    return None
