"""The JSON of each explanation. These keys are a promise to programs: add, but never rename.

Rules, frames and answers stand as their names, and propositions as their text. An interval is
[Bel, Pl]. `why`, `whynot`, `sensitivity` and `compare` also hold the keys of `query --json`.
"""

from typing import TypedDict

from evshell.render.report.schema import ReportData


class ExplanationData(TypedDict):
    error: float
    exact: bool
    mode: str
    priors: list[str]
    beside: ReportData | None


class IntervalData(ExplanationData):
    query: str
    bel: float
    pl: float
    conflict: float


class ShareData(TypedDict):
    values: list[str]
    mass: float


class EffectData(TypedDict):
    name: str
    bel_without: float
    pl_without: float
    change: float
    fired: bool


class PortionData(TypedDict):
    shares: list[ShareData]
    count: int


class MakeupData(TypedDict):
    frame: str
    support: PortionData
    against: PortionData
    open: PortionData


class ChainLinkData(TypedDict):
    name: str
    masses: list[float]
    answers: dict[str, str]
    fired: bool


class FindingData(TypedDict):
    proposition: str
    interval: list[float]


class WhyData(IntervalData):
    makeup: MakeupData | None
    sources: list[EffectData]
    chain: list[ChainLinkData]
    links_left_out: int
    findings: list[FindingData]
    findings_left_out: int


class LackData(TypedDict):
    condition: str | None
    gap: str
    answers: dict[str, str]
    rules: list["CandidateData"]
    rules_left_out: int
    told: bool


class CandidateData(TypedDict):
    source: str
    bearing: str
    lacks: list[LackData]
    masses: list[float]


class WhyNotData(IntervalData):
    blocked: list[CandidateData]
    blocked_left_out: int
    applied: list[CandidateData]
    against: list[EffectData]
    beliefs: dict[str, list[float]]


class ListedMassesData(TypedDict):
    shares: list[ShareData]
    left_out: int


class IntersectionData(TypedDict):
    cells: list[list[ShareData]]
    conflict: float
    surviving: float
    sums: list[float]
    result: ListedMassesData


class OperandData(TypedDict):
    witnesses: list[str]
    through: list[str]
    masses: ListedMassesData
    premise: float | None
    conflict: float
    table: IntersectionData | None


class StageData(TypedDict):
    frame: str
    partial: bool
    operands: list[OperandData]
    sources_left_out: int
    result: ListedMassesData | None
    intervals: dict[str, list[float]]


class StepsData(ExplanationData):
    stages: list[StageData]
    frames_left_out: bool
    conflict: float
    unused: dict[str, str]


class ClashData(TypedDict):
    first: str
    second: str
    first_claim: str
    second_claim: str
    conflict: float
    kind: str


class BlameData(TypedDict):
    name: str
    conflict_without: float


class ConflictData(ExplanationData):
    conflict: float
    total: bool
    clashes: list[ClashData]
    more_clashes: bool
    sources: list[BlameData]


class DifferenceData(TypedDict):
    cause: str
    query: str | None
    variable: str | None
    sources: list[str]
    figures: list[float]


class CertaintyStepData(TypedDict):
    source: str
    frame: str
    value: str
    contribution: float
    before: float | None
    after: float | None


class FiringData(TypedDict):
    source: str
    premise: float | None
    outcome: str
    steps: list[CertaintyStepData]


class TraceData(TypedDict):
    threshold: float
    firings: list[FiringData]
    steps: list[CertaintyStepData]
    factors: dict[str, list[float] | None]
    reasons: list[str]


class ArithmeticData(ExplanationData):
    arithmetic: TraceData | None


class MeasuresData(TypedDict):
    frame: str
    value: str
    mb: float
    md: float
    cf: float | None


class CertaintyStepsData(ArithmeticData):
    measures: list[MeasuresData]


class FactorData(TypedDict):
    contributors: list[str]
    likelihoods: list[float | None]
    relative: bool


class BayesStepsData(ExplanationData):
    frame: str
    values: list[str]
    start: str
    prior: list[float]
    factors: list[FactorData]
    likelihood: list[float]
    products: list[float]
    total: float
    posterior: list[float]


class SubsetData(ShareData):
    bel: float
    pl: float


class SubsetsData(ExplanationData):
    frame: str
    subsets: list[SubsetData]
    conflict: float


class ComparisonData(ArithmeticData):
    threshold: float
    differences: list[DifferenceData]


class AnswerEffectData(TypedDict):
    name: str
    without: float


class InfluenceData(ArithmeticData):
    query: str
    figure: float
    at_first: float | None
    without_priors: float | None
    answers: list[AnswerEffectData]


class ParameterData(TypedDict):
    name: str
    claim: int
    mass: float
    most: float


class SwingData(TypedDict):
    dial: ParameterData
    at_zero: list[float]
    at_most: list[float] | None
    swing: float


class FlipData(TypedDict):
    dial: ParameterData
    to: float
    turn: str
    proposition: str


class StandingVerdictData(TypedDict):
    frame: str
    mode: str
    best: list[str]
    running: list[str]
    ranking: list[str]
    nothing_known: bool
    undecided: bool


class SensitivityData(IntervalData):
    verdict: StandingVerdictData | None
    swings: list[SwingData]
    flips: list[FlipData]
    rivals_left_out: int


class SetMassData(TypedDict):
    set: list[str]
    mass: float


class SourceMassesData(TypedDict):
    name: str
    masses: list[SetMassData]


class PooledData(TypedDict):
    masses: list[SetMassData] | None
    intervals: dict[str, dict[str, float]] | None
    best: list[str] | None
    reason: str | None


class CombinationsData(ExplanationData):
    frame: str
    conflict: float | None
    total_conflict: bool
    sources: list[SourceMassesData]
    left_out: list[str]
    rules: dict[str, PooledData]
