"""The JSON API. `openapi.py` describes it from the types here."""

import json
import logging
import math
import re
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

from evshell.api.consultation import Consultation
from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.options import ModeChoice
from evshell.api.publishing import pack, version_of
from evshell.errors import Error, LimitError, TotalConflict
from evshell.render.report.schema import ReportData
from evshell.web.messages import Request, Response, error_response, json_response
from evshell.words import listed

if TYPE_CHECKING:
    from evshell.api.history import History

log = logging.getLogger("evshell.web")
DIAGNOSIS = re.compile(r"api/consultations/([\w-]{1,40})/diagnosis")
_METHODS = {"api/knowledge-base": "GET", "api/consult": "POST", "api/consultations": "POST"}


class QuestionData(TypedDict):
    """One question.

    Attributes:
        label: What people know it as: its label, or else its question, or else its name.
        values: What it may be answered with; none for a number.
        value_labels: The label of each value that has one.
        minimum, maximum: The range of a number; null at an open end.
    """

    name: str
    label: str
    ask: str | None
    kind: Literal["choice", "number"]
    values: list[str]
    value_labels: dict[str, str]
    minimum: float | None
    maximum: float | None
    group: str | None
    cost: float


class KnowledgeBaseData(TypedDict):
    """What a form needs to know.

    Attributes:
        version: It changes with any change to the rules.
    """

    title: str | None
    language: str
    version: str
    questions: list[QuestionData]


class Case(TypedDict):
    """The answers so far.

    Attributes:
        answers: By question: a value, "a | b", "a @ 0.8", a number, or null for "don't know".
        mode: By default ds, with bayes beside it if the rules have priors.
    """

    answers: NotRequired[dict[str, str | float | bool | list[str] | None]]
    mode: NotRequired[ModeChoice | None]


class NextData(TypedDict):
    """A question whose answer could still change a verdict."""

    name: str
    label: str
    ask: str | None


class Consulted(ReportData):
    """What `evshell query --json` prints, and what to ask next.

    Attributes:
        next: The best question first.
        settled: Whether no further answers could change a verdict.
    """

    next: list[NextData]
    settled: bool


class Stored(Consulted):
    """The same, once it is in the history.

    Attributes:
        id: What a confirmed diagnosis can later be added to. It cannot be guessed.
    """

    id: str


class Diagnosis(TypedDict):
    """What a case turned out to be.

    Attributes:
        diagnosis: A value of the queried frame, or a value for each of some frames.
    """

    diagnosis: str | dict[str, str]


class Refusal(TypedDict):
    """Why a request was refused.

    Attributes:
        clash: If no possibility is left: rules and answers that cannot all be right.
    """

    error: str
    total_conflict: NotRequired[bool]
    clash: NotRequired[list[str]]


def respond(kb: KnowledgeBase, history: "History | None", request: Request) -> Response:
    """Whoever runs the site decides who may send a diagnosis."""
    diagnosis = DIAGNOSIS.fullmatch(request.path)
    method = "PUT" if diagnosis else _METHODS.get(request.path)
    if method is None:
        return error_response("there is no such address; api/openapi.json lists them", 404)
    if request.method != method:
        return error_response(f"{request.path} takes {method} requests", 405)
    try:
        if request.path == "api/knowledge-base":
            return json_response(describe(kb))
        if request.path == "api/consult":
            return json_response(_consulted(_consultation(kb, request.body)))
        if history is None:
            return error_response("this server keeps no history; start it with --history", 404)
        return _store(kb, history, request.body, diagnosis[1] if diagnosis else None)
    except TotalConflict as clash:
        refusal = Refusal(error=str(clash), total_conflict=True, clash=list(clash.clash))
        return json_response(refusal, 422)
    except Error as error:
        return error_response(str(error), 422 if isinstance(error, LimitError) else 400)


def _store(kb: KnowledgeBase, history: "History", body: str, id_: str | None) -> Response:
    from evshell.api.history import NoSuchConsultation, StorageError

    try:
        if id_:
            diagnosis = _object(body, Diagnosis).get("diagnosis", {})
            return json_response(Diagnosis(diagnosis=history.confirm(id_, diagnosis)))
        consultation = _consultation(kb, body)
        stored: Stored = {**_consulted(consultation), "id": history.add(consultation)}
        return json_response(stored, 201)
    except NoSuchConsultation as error:
        return error_response(str(error), 404)
    except StorageError as error:
        log.error("%s", error)  # it names a file, which is the owner's business
        return error_response("the history cannot be written; nothing was stored", 503)


def describe(kb: KnowledgeBase) -> KnowledgeBaseData:
    questions = []
    for name, question in kb.questions.items():
        variable = kb.variables[name]
        labels = zip(variable.values, variable.labels or (), strict=False)
        described = QuestionData(
            name=name,
            label=variable.title,
            ask=question.text,
            kind="number" if variable.kind == "number" else "choice",
            values=list(variable.values),
            value_labels={value: label for value, label in labels if label not in ("", value)},
            minimum=variable.low if math.isfinite(variable.low) else None,
            maximum=variable.high if math.isfinite(variable.high) else None,
            group=question.group,
            cost=question.cost,
        )
        questions.append(described)
    version = version_of(pack(kb))
    return {"title": kb.title, "language": kb.language, "version": version, "questions": questions}


def _consultation(kb: KnowledgeBase, body: str) -> Consultation:
    case = _object(body, Case)
    answers = case.get("answers")
    if answers in (None, []):  # PHP writes an empty mapping as a list
        answers = {}
    if not isinstance(answers, dict):
        raise Error('`answers` must be an object, such as {"fever": "yes"}')
    return kb.consult(answers, case.get("mode"))


def _consulted(consultation: Consultation) -> Consulted:
    report = consultation.result.to_dict(mode=consultation.mode)
    step, variables = consultation.next_step, consultation.kb.variables
    questions = [
        NextData(name=each.name, label=variables[each.name].title, ask=each.text)
        for each in step.questions
    ]
    return {**report, "next": questions, "settled": step.settled}


def _object(body: str, shape: type) -> dict[str, Any]:
    try:
        data = json.loads(body, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Error(f"the body is not JSON: {error}") from None
    known = shape.__annotations__
    if not isinstance(data, dict):
        raise Error(f"the body must be an object, with {listed(known)}")
    if unknown := [key for key in data if key not in known]:
        raise Error(f"the body has {listed(unknown)}, but takes only {listed(known)}")
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if data.setdefault(key, value) is not value:
            raise Error(f"the body gives {listed([key])} twice")
    return data
