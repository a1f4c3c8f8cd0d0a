"""The JSON of a consultation's report. Keys are only ever added.

The types are plain enough for a JSON Schema or an OpenAPI description to be generated from them.
"""

from typing import NotRequired, TypedDict

from evshell.consult.verdict import Kind, Strength
from evshell.language.model import Mode


class ResultData(TypedDict):
    """The figures of one query, or of one value of a frame that is queried whole.

    Attributes:
        query: The proposition, as a rule file writes it.
        label: Present if this is a value of a frame that is queried whole, and has a label.
        bel, pl, p, cf: Present for the modes reported; null where a mode has no figure.
    """

    query: str
    label: NotRequired[str]
    bel: NotRequired[float | None]
    pl: NotRequired[float | None]
    p: NotRequired[float | None]
    cf: NotRequired[float | None]


class LeadingSetData(TypedDict):
    """Several values that, as a set, have more mass than any single value."""

    values: list[str]
    bel: float
    pl: float


class VerdictData(TypedDict):
    """One mode's verdict on one frame.

    Attributes:
        best: The best values; none unless `kind` is `leads`, `narrow` or `tied`.
        running: The other values that are still in the running, by rank.
        undecided: Whether this is a yes/no frame on which neither side has Bel above 0.5.
        strength: Of the support for the value that is ranked first.
        reversed_to: The best values of Bayes, if the file has priors and none is in `best`.
        text: The verdict as an English sentence.
    """

    best: list[str]
    running: list[str]
    nothing_known: bool
    undecided: bool
    kind: Kind
    strength: Strength
    leading_set: LeadingSetData | None
    reversed_to: list[str] | None
    text: str


class MassData(TypedDict):
    """The combined mass on exactly this set of values."""

    values: list[str]
    mass: float


class UncoveredData(TypedDict):
    """No rule concludes `effect` when each cause has one of its values.

    Bayes took a likelihood of 1 there.
    """

    effect: str
    causes: dict[str, list[str]]


class ReportData(TypedDict):
    """What `evshell query --json` prints.

    Attributes:
        conflict: The mass on the empty set, without priors; null if it is out of reach.
        exact, error: Whether all figures are exact, and a 95% bound on their error if not.
        verdicts: By frame, the best values of the first of `modes`.
        notes: The advice that applies.
        verdict_details: By frame and mode; null where a mode has no figures.
        total_conflict: Whether no world survives. Only certainty factors are reported then.
        even_odds: The frames to which Bayes gave a uniform prior.
        gaps: Sentences on why some figures are null.
        modes: The modes reported. The first picks the verdicts and the notes.
        labels: By frame queried whole, the label of each value that has one.
        masses: By frame queried whole, its focal sets from the heaviest down; null if they
            are many or slow to find, or if `ds` is not among the modes.
        withheld_notes: Advice that the evidence alone calls for, but that the priors undo.
        unused_priors: The frames that have a prior, if Bayes was not asked for.
        numbers: Each number that is queried; null if it lacks an answer or is undefined.
        plan: How the figures were computed, if that was asked.
    """

    conflict: float | None
    exact: bool
    error: float
    verdicts: dict[str, list[str] | None]
    notes: list[str]
    results: list[ResultData]
    verdict_details: dict[str, dict[Mode, VerdictData | None]]
    total_conflict: bool
    even_odds: list[str]
    gaps: list[str]
    modes: list[Mode]
    labels: dict[str, dict[str, str]]
    masses: dict[str, list[MassData] | None]
    withheld_notes: list[str]
    unused_priors: list[str]
    uncovered: list[UncoveredData]
    numbers: dict[str, float | None]
    plan: NotRequired[list[str]]


class TotalConflictData(TypedDict):
    """What is printed in place of a report when no world survives.

    Attributes:
        conflict: 1, unless it is a prior that clashes with the evidence.
        clash: Names of sources and answers that cannot all be right, of which none can be dropped.
    """

    conflict: NotRequired[float | None]
    total_conflict: bool
    clash: list[str]
    message: str
