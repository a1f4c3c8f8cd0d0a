"""What an expert's tables say, whatever their layout."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from evshell.errors import Error
from evshell.io.layout import tidy_name
from evshell.words import fold, shown


@dataclass(eq=False, slots=True)
class Entry:
    """A disease or a symptom."""

    name: str
    label: str = ""
    question: str = ""
    group: str = ""
    notes: list[str] = field(default_factory=list)
    weight: float | None = None  # a symptom's own, for each disease that it is linked to


@lru_cache(1 << 16)
def key(text: str) -> str:
    """Letter case, spacing, leading noughts and a closing full stop make no new name."""
    return re.sub(r"^0+(?=\d+$)", "", fold(tidy_name(text)).rstrip("."))


class Names:
    """The diseases or the symptoms, in order of appearance."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.listed_in = ""  # the table that gives them their codes: any other code is a slip
        self.by_id: dict[str, Entry] = {}
        self._by_name: dict[str, Entry] = {}
        self._by_label: dict[str, Entry] = {}

    def find(self, text: str, is_id: bool = False) -> Entry | None:
        wanted = key(text)
        named = self._by_name.get(wanted) or self._by_label.get(wanted)
        return self.by_id.get(wanted, named) if is_id else named or self.by_id.get(wanted)

    def add(self, name: str, label: str = "", place: str = "") -> Entry:
        name, label = tidy_name(name), tidy_name(label)
        entry = self._by_name.get(key(name))
        if entry is None:
            entry = self._by_name[key(name)] = Entry(name)
            self.entries.append(entry)
        if label and entry.label and key(label) != key(entry.label):
            above = shown(entry.label)
            raise Error(f"{place}: {shown(name)} is {shown(label)} here, but {above} above")
        if label and not entry.label:
            entry.label = label
            self._by_label.setdefault(key(label), entry)
        return entry


Premise = list[Entry | str]  # symptoms, between the language's own operators and brackets


@dataclass(frozen=True, slots=True)
class Rule:
    """A row that is a source by itself. With no premise, it is a piece of evidence."""

    name: str
    premise: Premise
    claims: list[tuple[list[Entry], float]]


@dataclass(slots=True)
class Knowledge:
    diseases: Names = field(default_factory=Names)
    symptoms: Names = field(default_factory=Names)
    weights: dict[tuple[Entry, Entry], float] = field(default_factory=dict)  # symptom, disease
    rules: list[Rule] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    language: str | None = None

    def names(self, which: str) -> Names:
        return self.diseases if which == "disease" else self.symptoms
