"""An evaluation as JSON. The schema is declared here, and docs/tables.md explains its keys."""

from typing import Literal, NotRequired, TypedDict, TypeVar

from evshell.language.model import Mode
from evshell.scoring.scores import Scores
from evshell.scoring.scoring import Evaluation

Data = TypeVar("Data")


class ScoreMeasuresData(TypedDict):
    accuracy: float
    errors: float
    top_three: float
    brier: float
    log_loss: float
    auc: float | None
    abstained: float
    coverage: float
    set_size: float


class BaselineData(ScoreMeasuresData):
    value: str


class BinData(TypedDict):
    count: int
    stated: float
    observed: float
    low: float
    high: float


class MissData(TypedDict):
    line: int
    case: str
    truth: str
    verdict: list[str]
    truth_figures: list[float]
    verdict_figures: list[float]
    margin: float


class ScoresData(ScoreMeasuresData):
    no_figures: int
    approximate: int
    confusion: dict[str, dict[str, int]]  # by truth, and then by verdict
    calibration: list[BinData]
    worst: list[MissData]


class ChangeData(TypedDict):
    mode: Mode
    line: int
    case: str
    truth: str
    before: str
    after: str
    effect: Literal["fixed", "broken", "changed"]


class EvaluationData(TypedDict):
    cases: int
    frame: str
    exact: bool
    modes: dict[Mode, ScoresData]
    baseline: BaselineData
    labels: dict[str, int]
    foreign_labels: dict[str, int]
    never_fired: list[str]
    unlabelled: int
    bad_rows: int
    approximate: int
    disagreements: int
    out_of_reach: list[Mode]
    cases_out_of_reach: dict[Mode, int]
    rule: str
    rules: NotRequired[dict[str, ScoresData]]
    before: NotRequired[dict[Mode, ScoreMeasuresData]]
    changes: NotRequired[list[ChangeData]]


def evaluation_data(found: Evaluation) -> EvaluationData:
    data: EvaluationData = {
        "cases": found.cases,
        "frame": found.frame.name,
        "exact": not found.approximate,
        "modes": {mode: _scores(scores) for mode, scores in found.modes.items()},
        "baseline": {"value": next(iter(found.labels)), **_measures(found.baseline)},
        "labels": dict(found.labels),
        "foreign_labels": found.foreign_labels,
        "never_fired": [source.name for source in found.never_fired],
        "unlabelled": found.unlabelled,
        "bad_rows": found.bad_rows,
        "approximate": found.approximate,
        "disagreements": found.disagreements,
        "out_of_reach": list(found.out_of_reach),
        "cases_out_of_reach": dict(found.missed),
        "rule": found.rule,
    }
    if found.rules:
        data["rules"] = {rule: _scores(scores) for rule, scores in found.rules.items()}
    if found.before:
        data["before"] = {mode: _measures(scores) for mode, scores in found.before.items()}
        data["changes"] = [_declared(ChangeData, change) for change in found.changes]
    return data


def _measures(scores: Scores) -> ScoreMeasuresData:
    return _declared(ScoreMeasuresData, scores)


def _scores(scores: Scores) -> ScoresData:
    return {
        **_measures(scores),
        "no_figures": scores.no_figures,
        "approximate": scores.approximate,
        "confusion": {truth: dict(row) for truth, row in scores.confusion.items()},
        "calibration": [_declared(BinData, band) for band in scores.calibration],
        "worst": [_declared(MissData, miss) for miss in scores.worst],
    }


def _declared(schema: type[Data], record: object) -> Data:
    """The keys that the schema declares, and no others, from the attributes of those names."""
    values = {key: getattr(record, key) for key in schema.__annotations__}
    return schema(**{key: list(v) if isinstance(v, tuple) else v for key, v in values.items()})
