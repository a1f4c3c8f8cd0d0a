"""The weights of a symptom table as rules, one for each symptom."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evshell.errors import Error, option
from evshell.importers import drafting
from evshell.importers.drafting import Written
from evshell.importers.sheets import Sheet
from evshell.language.writing import quote
from evshell.words import fold, listed, shown

Weights = dict[str, float]  # by disease
Claims = list[tuple[str, float]]


@dataclass(frozen=True, slots=True)
class Shape:
    """The knowledge base that is wanted."""

    frame: str = "disease"
    multiple: bool = False  # each disease is a yes/no frame
    other: bool = False  # the frame has a value for none of these
    reliability: float = 1.0


def write_symptoms(sheet: Sheet, shape: Shape, origin: str) -> Written:
    diseases = dict(sheet.diseases.labels)
    if shape.other:
        diseases[_unused("other", diseases, "none of these")] = "None of these"
    weights: dict[str, Weights] = defaultdict(dict)
    for (symptom, disease), weight in sheet.weights.items():
        if weight:
            weights[symptom][disease] = weight
    if not weights:
        raise Error(f"{origin} gives no symptom any weight")
    frames = list(diseases) if shape.multiple else [shape.frame]
    inputs, rules = [], []
    for symptom, label in sheet.symptoms.labels.items():
        name = _unused(symptom, frames, f"{symptom} (symptom)")
        inputs.append(drafting.declaration("input", name, ask=label.removesuffix("?") + "?"))
        rules += _rules(name, weights.get(symptom, {}), shape)
    nesting = (
        " A symptom's claims are nested, so that the masses of those that name a disease add up "
        "to its weight in the table."
    )
    heading = drafting.comment(f"Imported from {origin}." + nesting * (not shape.multiple))
    query = drafting.flowed("query ", list(map(quote, frames)))
    text = drafting.document(heading, _frames(diseases, shape), inputs, rules, [query])
    return Written(text, (*sheet.remarks, *_gaps(sheet, weights), *_clashes(weights, shape)))


def _unused(name: str, taken: Iterable[str], instead: str) -> str:
    return instead if fold(name) in map(fold, taken) else name


def _frames(diseases: dict[str, str], shape: Shape) -> list[str]:
    if not shape.multiple:
        return [drafting.declaration("frame", shape.frame, [*diseases], [*diseases.values()])]
    return [
        line
        for name, label in diseases.items()
        for line in (*drafting.comment(label * (label != name)), f"frame {quote(name)}")
    ]


def _rules(symptom: str, weights: Weights, shape: Shape) -> list[str]:
    remark = f"reliability {drafting.figure(shape.reliability)}" * (shape.reliability < 1)
    stem = symptom.replace(":", " -")  # `answer:` and `prior:` may not start a rule's name
    named = _apart(weights) if shape.multiple else _nested(weights, shape.frame)
    return [
        drafting.rule(stem + suffix, quote(symptom), claims, remark)
        for suffix, claims in named.items()
        if claims
    ]


def _nested(weights: Weights, frame: str) -> dict[str, Claims]:
    """Negative weights, as certainty factors have, make a second rule: the evidence against."""
    diseases = list(weights)
    return {
        suffix: [
            (drafting.among(frame, [diseases[i] for i in held], sign < 0), mass)
            for held, mass in drafting.nested([sign * weight for weight in weights.values()])
        ]
        for sign, suffix in ((1, ""), (-1, " (against)"))
    }


def _apart(weights: Weights) -> dict[str, Claims]:
    """Diseases that can coincide never conflict, and one rule for all would tie them together."""
    return {
        f" for {disease}": [("not " * (weight < 0) + quote(disease), abs(weight))]
        for disease, weight in weights.items()
    }


def _gaps(sheet: Sheet, weights: dict[str, Weights]) -> list[str]:
    supported = {d for own in weights.values() for d, weight in own.items() if weight > 0}
    remarks = []
    if idle := [symptom for symptom in sheet.symptoms.labels if symptom not in weights]:
        remarks.append(f"No weight, and so no rule, for {listed(idle)}.")
    if unsupported := [disease for disease in sheet.diseases.labels if disease not in supported]:
        remarks.append(f"No symptom speaks for {listed(unsupported)}.")
    return remarks


def _clashes(weights: dict[str, Weights], shape: Shape) -> list[str]:
    """Symptoms whose rules leave no doubt, if together they can rule out everything."""
    if shape.reliability < 1:
        return []
    sure = {s: own for s, own in weights.items() if 1 in map(abs, own.values())}
    allowed = {s: {d for d in own if own[d] > 0} for s, own in sure.items() if 1 in own.values()}
    denied = {d for own in sure.values() for d in own if own[d] == -1}
    if shape.multiple:
        clash = any(own.get(d) == 1 for own in sure.values() for d in denied)
    else:
        clash = bool(allowed) and not set.intersection(*allowed.values()) - denied
    if not clash:
        return []
    few = list(allowed)[:300]
    pair = next(((a, b) for a in few for b in few if allowed[a].isdisjoint(allowed[b])), None)
    who = f"{shown(pair[0])} and {shown(pair[1])}" if pair and not shape.multiple else listed(sure)
    return [
        f"Weights of 1 can clash: a case with {who} ends in total conflict. "
        f"`{option('--reliability 0.9', 'reliability=0.9')}` leaves room for doubt."
    ]
