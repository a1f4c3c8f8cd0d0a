"""An explanation as JSON data. Rules, frames and propositions stand as their names or text."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.combinations import Combinations
from evshell.consult.explanations.contributors import Observation
from evshell.consult.explanations.why import ChainLink
from evshell.consult.explanations.whynot import Lack
from evshell.consult.inference import Inference
from evshell.consult.report import Report, make_report
from evshell.language.model import Query, Source
from evshell.language.propositions import Proposition
from evshell.language.variables import Variable
from evshell.language.writing import write_answer, write_proposition
from evshell.render.combinations import combinations_data
from evshell.render.report_json import report_data


def explanation_json(explanation: Explanation, inference: Inference) -> dict[str, Any]:
    if isinstance(explanation, Combinations):
        return combinations_data(explanation)
    query = getattr(explanation, "query", None)
    modes = None if explanation.mode == "ds" else (explanation.mode,)
    report = make_report(inference, [query], modes) if query else None
    return explanation_data(explanation, report)


def explanation_data(explanation: object, report: Report | None = None) -> dict[str, Any]:
    """The keys of `query --json` for the report, if any, and then the explanation's fields."""
    own: dict[str, Any] = _plain(explanation)
    data: dict[str, Any] = own.pop("report", {}) | (report_data(report) if report else {}) | own
    return data | {"exact": not data["error"]}


def _plain(thing: Any) -> Any:
    if isinstance(thing, Source | Observation | Variable):
        return thing.name
    if isinstance(thing, Query):
        return thing.text
    if isinstance(thing, Proposition):
        return write_proposition(thing)
    if isinstance(thing, Report):
        return report_data(thing)
    if isinstance(thing, Mapping):
        return {_plain(key): _plain(value) for key, value in thing.items()}
    if isinstance(thing, tuple):
        return [_plain(each) for each in thing]
    if not is_dataclass(thing):
        return thing
    data = {field.name: _plain(getattr(thing, field.name)) for field in fields(thing)}
    if isinstance(thing, ChainLink | Lack):
        written = {g.variable.name: write_answer(g.variable, g.answer) for g in thing.answers}
        data["answers"] = written
    data = {
        {"parameter": "dial", "contributors": "witnesses"}.get(k, k): v for k, v in data.items()
    }
    return {"name": data.pop("contributor"), **data} if "contributor" in data else data
