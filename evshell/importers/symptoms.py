"""An expert's knowledge as a rule file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evshell.errors import Error, option
from evshell.importers import drafting
from evshell.importers.drafting import Written
from evshell.importers.knowledge import Entry, Knowledge, Rule
from evshell.language.writing import quote, quote_text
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
    language: str | None = None


def write_symptoms(knowledge: Knowledge, shape: Shape, origin: str) -> Written:
    language = shape.language or knowledge.language
    diseases, symptoms = list(knowledge.diseases.entries), knowledge.symptoms.entries
    if shape.other:
        name = _unused("other", [disease.name for disease in diseases], "none of these")
        diseases.append(Entry(name, "Lainnya" if language == "id" else "None of these"))
    frames = [disease.name for disease in diseases] if shape.multiple else [shape.frame]
    for symptom in symptoms:
        symptom.name = _unused(symptom.name, frames, f"{symptom.name} (symptom)")
    weights: dict[str, Weights] = defaultdict(dict)
    for (symptom, disease), weight in knowledge.weights.items():
        if weight:
            weights[symptom.name][disease.name] = weight
    if not weights and not knowledge.rules:
        raise Error(f"{origin} gives no symptom any weight")
    writer = _RuleWriter(shape)
    for symptom in symptoms:
        writer.add_symptom(symptom.name, weights.get(symptom.name, {}))
    for rule in knowledge.rules:
        writer.add_rule(rule, origin)
    heading = f"Imported from {origin}. To add to it, include it from a file of your own."
    if weights and not shape.multiple:
        heading += (
            " A symptom's claims are nested, so that the masses of those that name a disease add "
            "up to its weight in the table."
        )
    text = drafting.document(
        drafting.comment(heading),
        [f"language {quote_text(language)}"] if language else [],
        _frames(diseases, shape, language),
        (f"input {quote(symptom.name)}{_wording(symptom)}" for symptom in symptoms),
        _groups(symptoms),
        writer.rules,
        [*_notes(diseases, shape), *_notes(symptoms, None)],
        [drafting.flowed("query ", list(map(quote, frames)))],
    )
    remarks = [*knowledge.remarks, *_gaps(knowledge), *_clashes(weights, shape)]
    if language and not shape.language:
        choosing = option("--language en", 'language="en"')
        remarks.append(f"Took the language to be Indonesian; `{choosing}` says otherwise.")
    return Written(text, tuple(remarks))


def _unused(name: str, taken: Iterable[str], instead: str) -> str:
    return instead if fold(name) in map(fold, taken) else name


def _wording(entry: Entry) -> str:
    """A label that is itself a question is asked as it stands."""
    label, question = entry.label, entry.question
    if label.endswith("?") and not question:
        label, question = "", label
    clauses = [("label", label), ("ask", question)]
    return "".join(f" {word} {quote_text(text)}" for word, text in clauses if text)


def _frames(diseases: list[Entry], shape: Shape, language: str | None) -> list[str]:
    if shape.multiple:
        return [f"frame {quote(disease.name)}{_wording(disease)}" for disease in diseases]
    names = [disease.name for disease in diseases]
    labels = [disease.label or disease.name for disease in diseases]
    label = '\n  label "penyakit"' if (language, shape.frame) == ("id", "disease") else ""
    return [drafting.declaration("frame", shape.frame, names, labels) + label]


def _groups(symptoms: list[Entry]) -> list[str]:
    groups: dict[str, list[Entry]] = {}
    for symptom in symptoms:
        if symptom.group:
            groups.setdefault(fold(symptom.group), []).append(symptom)
    return [
        drafting.flowed(f"group {quote_text(own[0].group)}: ", [quote(s.name) for s in own])
        for own in groups.values()
    ]


def _notes(entries: list[Entry], shape: Shape | None) -> list[str]:
    """`shape` is None for symptoms."""
    notes = []
    for entry in entries:
        is_value = shape and not shape.multiple
        about = (
            drafting.among(shape.frame, [entry.name]) if shape and is_value else quote(entry.name)
        )
        notes += [f"note {about}: {quote_text(note)}" for note in entry.notes]
    return notes


class _RuleWriter:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.rules: list[str] = []
        self._names: set[str] = set()

    def add_symptom(self, symptom: str, weights: Weights) -> None:
        """Negative weights, as certainty factors have, make a second rule: the evidence against."""
        if self.shape.multiple:
            self._add_apart(symptom, quote(symptom), weights)
            return
        diseases = list(weights)
        for sign, suffix in ((1, ""), (-1, " (against)")):
            claims = [
                (drafting.among(self.shape.frame, [diseases[i] for i in held], sign < 0), mass)
                for held, mass in drafting.nested([sign * weight for weight in weights.values()])
            ]
            self._add(symptom + suffix, quote(symptom), claims)

    def add_rule(self, rule: Rule, origin: str) -> None:
        words = [part if isinstance(part, str) else quote(part.name) for part in rule.premise]
        premise = ""
        for before, word in zip(["(", *words], words, strict=False):
            premise += word if before == "(" or word == ")" else f" {word}"
        name = rule.name or f"R{len(self._names) + 1}"
        sets = [([disease.name for disease in own], mass) for own, mass in rule.claims]
        if not self.shape.multiple:
            frame = self.shape.frame
            claims = [(drafting.among(frame, own, mass < 0), abs(mass)) for own, mass in sets]
            self._add(name, premise, claims)
        elif len(sets) == 1 and premise:
            self._add_apart(name, premise, dict.fromkeys(*sets[0]))
        else:
            multiple = option("--multiple", "multiple=True")
            raise Error(f"the masses in {origin} are over one frame, so {multiple} does not apply")

    def _add_apart(self, name: str, premise: str, weights: Weights) -> None:
        """Diseases that can coincide never conflict, and one rule would tie them together."""
        for disease, weight in weights.items():
            claim = "not " * (weight < 0) + quote(disease)
            self._add(f"{name} for {disease}", premise, [(claim, abs(weight))])

    def _add(self, name: str, premise: str, claims: Claims) -> None:
        if not claims:
            return
        name = stem = name.replace(":", " -")  # `answer:` and `prior:` may not start a rule's name
        copy = 1
        while fold(name) in self._names:
            copy += 1
            name = f"{stem} ({copy})"
        self._names.add(fold(name))
        reliability = self.shape.reliability
        remark = f"reliability {drafting.figure(reliability)}" * (reliability < 1)
        if premise:
            self.rules.append(drafting.rule(name, premise, claims, remark))
        else:
            masses = [f"{claim} @ {drafting.figure(mass)}" for claim, mass in claims]
            opening = f"evidence {quote(name)}: "
            self.rules.append(drafting.flowed(opening, masses, f" {remark}".rstrip()))


def _gaps(knowledge: Knowledge) -> list[str]:
    used: set[Entry | str] = {symptom for (symptom, _), own in knowledge.weights.items() if own}
    used.update(disease for (_, disease), own in knowledge.weights.items() if own > 0)
    for rule in knowledge.rules:
        used.update(rule.premise, *(own for own, mass in rule.claims if mass > 0))
    remarks = []
    if idle := [entry.name for entry in knowledge.symptoms.entries if entry not in used]:
        remarks.append(f"No weight, and so no rule, for {listed(idle)}.")
    if idle := [entry.name for entry in knowledge.diseases.entries if entry not in used]:
        remarks.append(f"No symptom speaks for {listed(idle)}.")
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
