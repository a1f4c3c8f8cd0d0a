"""An explanation as JSON data. The schema alone decides which keys there are."""

from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.combinations import Combinations
from evshell.consult.explanations.compare import Comparison
from evshell.consult.inference import Inference
from evshell.consult.report import Report, make_report
from evshell.language.model import Query
from evshell.language.propositions import Proposition
from evshell.language.writing import write_answer, write_proposition
from evshell.render.explanations import schema
from evshell.render.explanations.combinations import combinations_data
from evshell.render.report.json import report_data

SCHEMAS = {
    "Why": schema.WhyData,
    "WhyNot": schema.WhyNotData,
    "Influence": schema.InfluenceData,
    "Steps": schema.StepsData,
    "CertaintySteps": schema.CertaintyStepsData,
    "BayesSteps": schema.BayesStepsData,
    "Subsets": schema.SubsetsData,
    "Conflict": schema.ConflictData,
    "Comparison": schema.ComparisonData,
    "Sensitivity": schema.SensitivityData,
}
# The keys whose fields go by other names.
_FIELDS = {"name": "contributor", "witnesses": "contributors", "dial": "parameter"}
_keys_of = cache(get_type_hints)


def explanation_json(explanation: Explanation, inference: Inference) -> dict[str, Any]:
    """The keys of its schema, after those of `query --json` for what it explains."""
    if isinstance(explanation, Combinations):
        return dict(combinations_data(explanation, _written(explanation, schema.ExplanationData)))
    own: dict[str, Any] = _written(explanation, SCHEMAS[type(explanation).__name__])
    if isinstance(explanation, Comparison):
        return {**report_data(explanation.report), **own}
    if query := getattr(explanation, "query", None):
        modes = None if explanation.mode == "ds" else (explanation.mode,)
        report = make_report(inference, [query], modes, inference.kb.quantities)
        error = max(report.error, explanation.error)
        return {**report_data(report), **own, "error": error, "exact": not error}
    return own


def _written(thing: Any, declared: Any) -> Any:
    """`thing` as the type that the schema declares for it."""
    container, inner = get_origin(declared), get_args(declared)
    if thing is None:
        return None
    if isinstance(thing, Report):
        return report_data(thing)
    if is_typeddict(declared):
        keys = _keys_of(declared).items()
        return {key: _written(getattr(thing, _FIELDS.get(key, key)), kind) for key, kind in keys}
    if container is UnionType:
        return _written(thing, inner[0])
    if container is list:
        return [_written(each, inner[0]) for each in thing]
    if isinstance(thing, Mapping):
        return {_written(key, str): _written(value, inner[1]) for key, value in thing.items()}
    if container is dict:  # the answers that a rule reads
        return {each.variable.name: write_answer(each.variable, each.answer) for each in thing}
    if isinstance(thing, Proposition):
        return write_proposition(thing)
    return thing.text if isinstance(thing, Query) else getattr(thing, "name", thing)
