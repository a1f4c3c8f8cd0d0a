"""Everything that there is to say about one consultation, as data to be rendered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from evshell.consult.caveats import (
    Uncovered,
    sources_are_opposed,
    uncovered,
    unfamiliar_notes,
)
from evshell.consult.inference import Inference
from evshell.consult.notes import Amount, amounts, answers_call_for, noted_frames, passes_line
from evshell.consult.verdict import (
    Reversal,
    Verdict,
    judge_one,
    with_leading_set,
    with_majority_set,
)
from evshell.engine import as_set
from evshell.errors import Error, LimitError, TotalConflict
from evshell.language.model import MODES, TOLERANCE, Mode, Note, Quantity, Query, RuleBase
from evshell.language.propositions import TRUE, Is, Proposition, mentioned
from evshell.language.variables import Variable
from evshell.translation import _, in_english

HIGH_CONFLICT = 0.5

# (Bel, Pl), or the one figure of another mode; None where the mode has no figure.
Figure = tuple[float, ...] | None


@dataclass(frozen=True, slots=True)
class Row:
    query: Query
    figures: Mapping[Mode, Figure]  # for each mode of the report


@dataclass(frozen=True, slots=True)
class Withheld:
    """A note that the evidence alone calls for, on a verdict that the priors reverse."""

    note: Note
    probability: float


@dataclass(frozen=True, slots=True)
class Report:
    title: str | None
    modes: tuple[Mode, ...]  # the first has figures; it ranks the values and picks the notes
    rows: tuple[Row, ...]  # in the order asked; a frame's values in declared order
    verdicts: Mapping[str, Mapping[Mode, Verdict | None]]  # by the name of a frame queried whole
    advice: tuple[str, ...]  # the file's notes that apply
    unfamiliar: tuple[str, ...]  # sentences on the answers outside what the rules know
    withheld: tuple[Withheld, ...]
    awaiting: tuple[Note, ...]  # those that lack only their conditions on inputs and numbers
    amounts: tuple[Amount, ...]
    conflict: float | None  # None if it is out of reach
    total_conflict: bool  # only certainty factors are reported in spite of it
    network: bool  # of full tables, where the conflict only says how rare the answers are
    fitted: bool  # to cases, with the conflict allowed for
    opposed: bool  # the conflict is high, and two sources back different values of one frame
    even_odds: tuple[str, ...]  # the frames that Bayes gave a uniform prior
    uncovered: tuple[Uncovered, ...]  # where Bayes found no rule
    unused_priors: tuple[str, ...]  # the frames with a prior, if Bayes was not asked for
    gaps: tuple[str, ...]  # sentences on why some figures are None
    errors: Mapping[Mode, float]  # a 95% bound for each mode; 0 if it is exact
    plans: tuple[str, ...]
    variables: Mapping[str, Variable] = field(compare=False, repr=False)  # for their labels
    # A frame's focal sets, or None if they would be slow to find. Few readers want them.
    masses: Callable[[Variable], Mapping[int, float] | None] = field(compare=False, repr=False)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.unfamiliar, *self.advice)

    @property
    def error(self) -> float:
        return max(self.errors.values())

    @property
    def high_conflict(self) -> bool:
        """Whether it is worth a warning."""
        return (self.conflict or 0) >= HIGH_CONFLICT and not self.network and not self.fitted

    @property
    def exact(self) -> bool:
        return not self.error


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


def verdict_on(inference: Inference, frame: Variable, mode: Mode | None = None) -> Verdict | None:
    """The verdict on one frame, as a report would give it."""
    found, _ = _work_out(inference, chosen_modes(inference.kb, mode), [frame], [])
    return next(iter(found.values())).verdicts[frame]


def make_report(
    inference: Inference,
    queries: Sequence[Query] | None = None,
    modes: Sequence[Mode] | None = None,
    quantities: Sequence[Quantity] = (),
) -> Report:
    """Answer what is asked, or else the file's own. Total conflict in the first mode is raised."""
    kb = inference.kb
    modes = modes or chosen_modes(kb, None)
    if not queries and not quantities:
        queries, quantities = kb.queries, kb.quantities
    queries = list({(q.text, q.whole): q for q in queries or ()}.values())
    queried = dict.fromkeys(query.whole for query in queries if query.whole)
    propositions = [query.proposition for query in queries]
    propositions += (note.proposition for note in kb.notes if note.proposition != TRUE)
    found, gaps = _work_out(inference, modes, [*queried, *noted_frames(kb)], propositions)

    by_mode = found | {mode: _Findings({}, {}, 0.0) for mode in modes if mode not in found}
    rows = [
        Row(query, {mode: own.figures.get(query.proposition) for mode, own in by_mode.items()})
        for query in queries
    ]
    verdicts = {
        frame.name: {mode: own.verdicts.get(frame) for mode, own in by_mode.items()}
        for frame in queried
    }
    first = next(iter(found.values()))
    due = {
        note: answers_call_for(inference, note) for note in kb.notes if _is_called_for(note, first)
    }
    notes, withheld = _notes([note for note, met in due.items() if met], found)
    conflict = inference.conflict if "ds" in found else inference.conflict_if_cheap
    high = (conflict or 0) >= HIGH_CONFLICT and not inference.network and not inference.fitted
    return Report(
        title=kb.title,
        modes=tuple(by_mode),
        rows=tuple(rows),
        verdicts=verdicts,
        advice=notes,
        unfamiliar=unfamiliar_notes(inference),
        withheld=withheld,
        awaiting=tuple(note for note, met in due.items() if not met),
        amounts=amounts(inference, dict.fromkeys(quantities)),
        conflict=conflict,
        total_conflict=inference.total_conflict,
        network=bool(inference.network),
        fitted=inference.fitted,
        opposed=high and sources_are_opposed(inference.evidence),
        even_odds=inference.even_odds if "bayes" in found else (),
        uncovered=_uncovered(inference, propositions) if "bayes" in found else (),
        unused_priors=() if "bayes" in modes else tuple(kb.priors),
        gaps=tuple(gaps),
        errors={mode: own.error for mode, own in by_mode.items()},
        plans=tuple(inference.plans),
        variables=kb.variables,
        masses=inference.focal_sets_if_cheap,
    )


@dataclass(frozen=True, slots=True)
class _Findings:
    """One mode's figures and verdicts."""

    figures: dict[Proposition, Figure]
    verdicts: dict[Variable, Verdict | None]
    error: float


def _work_out(
    inference: Inference,
    modes: Sequence[Mode],
    frames: Iterable[Variable],
    propositions: Sequence[Proposition],
) -> tuple[dict[Mode, _Findings], list[str]]:
    """The findings of each mode that has any, and a sentence on each gap."""
    values = {frame: each_value(frame) for frame in dict.fromkeys(frames)}
    asked = [value for own in values.values() for value in own] + list(propositions)
    found: dict[Mode, _Findings] = {}
    gaps = []
    for mode in modes:
        try:
            figures = dict(zip(asked, figures_of(inference, mode, asked), strict=True))
        except (TotalConflict, LimitError) as problem:
            another_may_do = isinstance(problem, LimitError) and mode != modes[-1]
            if not found and not another_may_do:
                raise
            name = "Dempster-Shafer" if mode == "ds" else "Bayes"
            gaps.append(
                _("{mode} has no figure here. {reason}", mode=name, reason=_reason(problem))
            )
            continue
        verdicts = {
            frame: _verdict(inference, frame, mode, [figures[value] for value in own])
            for frame, own in values.items()
        }
        found[mode] = _Findings(figures, verdicts, inference.errors[mode])
    if "cf" in modes:
        gaps += (
            _("No certainty factor: {reason}", reason=reason)
            for reason in inference.without_certainty
        )
    if inference.kb.priors and "ds" in found and "bayes" in found:
        for frame in values:
            _mark_reversal(inference, frame, found["ds"], found["bayes"])
    return found, gaps


def _reason(problem: TotalConflict | LimitError) -> str:
    if isinstance(problem, TotalConflict):
        return str(problem)
    # The lines after a limit's first are for the author, and none of them is translated.
    return str(problem).split("\n")[0] if in_english() else _("It would take too long to work out.")


def _verdict(
    inference: Inference, frame: Variable, mode: Mode, figures: Sequence[Figure]
) -> Verdict | None:
    """With what the figures of single values cannot tell: factors that cancel, and sets."""
    verdict = verdict_of(frame, mode, figures, inference.errors[mode])
    if verdict is None:
        return None
    if mode == "ds" and inference.network:
        return replace(verdict, precise=True)
    if verdict.nothing_known:
        cancelled = mode == "cf" and frame in inference.frames_given_a_factor
        return replace(verdict, kind="cancelled") if cancelled else verdict
    intervals = [figure for figure in figures if figure]
    if mode != "ds" or not _a_set_could_lead(intervals):
        return verdict
    if (masses := inference.focal_sets_if_cheap(frame)) is not None:
        return with_leading_set(verdict, masses)
    return with_majority_set(verdict, intervals, inference.bounds_if_cheap)


def _a_set_could_lead(intervals: Sequence[tuple[float, ...]]) -> bool:
    """A test that spares most reports the work of finding the focal sets.

    Pl - Bel is the mass on the sets that hold a value and others. A set short of the whole frame
    leaves some value out, so its mass is at most that of all sets less the smallest such gap.
    """
    beliefs = [bel for bel, _ in intervals]
    smallest_gap = min(pl - bel for bel, pl in intervals)
    return 1 - sum(beliefs) - smallest_gap > max(beliefs) + TOLERANCE


def _mark_reversal(inference: Inference, frame: Variable, ds: _Findings, bayes: _Findings) -> None:
    before, after = ds.verdicts[frame], bayes.verdicts[frame]
    if before and after and before.best and after.best and set(before.best).isdisjoint(after.best):
        old, new = frame.values.index(before.best[0]), frame.values.index(after.best[0])
        (_, old_pl), (_, new_pl) = inference.bounds([Is(frame, 1 << old), Is(frame, 1 << new)])
        prior = inference.kb.priors.get(frame.name)
        by_own_prior = prior is not None and prior[new] > prior[old] and old_pl >= new_pl
        ds.verdicts[frame] = replace(before, reversal=Reversal(after.best, by_own_prior))


def _notes(
    due: Sequence[Note], found: Mapping[Mode, _Findings]
) -> tuple[tuple[str, ...], tuple[Withheld, ...]]:
    """The texts of the notes that the first mode calls for, and those that the priors undo."""
    first = next(iter(found.values()))
    reversed_frames = {frame for frame, v in first.verdicts.items() if v and v.reversal}
    texts, withheld = [], []
    for note in due:
        # A note with a line of its own is the author's decision to speak early.
        in_doubt = note.above is None and reversed_frames.intersection(mentioned(note.proposition))
        chance = found["bayes"].figures[note.proposition] if in_doubt else None
        if chance and chance[0] <= 0.5:
            withheld.append(Withheld(note, chance[0]))
        else:
            texts.append(note.text)
    return tuple(dict.fromkeys(texts)), tuple(withheld)


def _is_called_for(note: Note, findings: _Findings) -> bool:
    if note.proposition == TRUE:
        return True
    figure = findings.figures[note.proposition]
    if figure and passes_line(note, figure[0] - findings.error):
        return True
    value = as_set(note.proposition)
    if value is None or note.above is not None:
        return False
    verdict = findings.verdicts.get(value.variable)
    if verdict is None or verdict.mode != "ds":
        return False
    alone = len(verdict.best) == 1 and not verdict.running
    return alone and verdict.best == value.variable.named(value.holds)


def _uncovered(inference: Inference, asked: Sequence[Proposition]) -> tuple[Uncovered, ...]:
    """Of the frames that are observed, and then of those asked about that have no prior."""
    kb = inference.kb
    if inference.evidence.findings("bayes"):  # its tables are full
        return ()
    answered = [kb.variables[name] for name in inference.answers]
    evidence = [claim.conclusion for s in kb.stated if s.premise is TRUE for claim in s.claims]
    observed = answered + [frame for p in evidence for frame in mentioned(p)]
    open_ended = [frame for p in asked for frame in mentioned(p) if frame.name not in kb.priors]
    return tuple(uncovered(kb, dict.fromkeys(observed + open_ended)))
