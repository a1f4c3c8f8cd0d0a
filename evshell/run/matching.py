"""Which of a table's columns answer which questions, and the cases that they hold."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Literal

from evshell.engine import Cases
from evshell.errors import Error, option
from evshell.io.layout import heads_a_list, loose_name, stem_of
from evshell.language.model import RuleBase
from evshell.language.variables import Variable
from evshell.run.cells import Coded, Faults, merged, read_cases
from evshell.run.findings import ListReader, known_share
from evshell.run.naming import NameFinder, called, spellings_of
from evshell.run.ticks import Ticks
from evshell.words import did_you_mean, in_words, listed, shown, suggest

Unlisted = Literal["unknown", "no"]
Cells = Callable[[int, Variable], Coded]  # a block's column, by its place and its question
LIST = Variable("", "input")  # in place of a question, for a column of findings

_MOST_PAIRS = 100_000  # of names compared in search of near misses
_SAMPLE = 50  # distinct cells that show whether a column is a list
# As forms are exported: `3. Do you cough?` and `Symptoms [Cough]`.
_DECORATED = re.compile(r"(?i)q?\d+[.):]\s+(.+)|.*\[(.+)\]")
_NEGATIVE = re.compile(r"\b(no|not|without|tidak|tanpa|bukan|out)\b|n't|absen|negati|deni|exclu")


@dataclass(frozen=True, slots=True)
class ListOptions:
    """The user's word on lists of findings."""

    columns: Sequence[str] = ()  # `sign` stands for `sign_1`, `sign_2` and so on
    unlisted: Unlisted = "unknown"

    @classmethod
    def of(cls, findings: str | Sequence[str], unlisted: Unlisted) -> "ListOptions":
        if unlisted not in ("unknown", "no"):
            raise Error(f"an unlisted finding is `unknown` or `no`, not {unlisted!r}")
        return cls([findings] if isinstance(findings, str) else list(map(str, findings)), unlisted)

    def places(self, header: Sequence[str], name: str) -> list[int]:
        found: set[int] = set()
        for column in self.columns:
            numbered = [i for i, each in enumerate(header) if stem_of(each) == loose_name(column)]
            found.update(numbered or find_columns(header, column, name))
        return sorted(found)


@dataclass(frozen=True, slots=True)
class Matching:
    kb: RuleBase
    used: Mapping[int, Variable]  # each column's question, or LIST
    ticks: Ticks
    findings: ListReader | None
    denied: tuple[str, ...]  # the questions that are no unless they are listed
    notes: tuple[str, ...]  # on how columns were taken, and on questions that have none

    def cases(self, columns: Mapping[int, Coded], count: int) -> tuple[Cases, Faults]:
        """From a block's `used` columns. A bad cell is left unanswered, and marks its row."""
        faults: Faults = {}
        given: dict[str, list[Coded]] = {}
        for place, variable in self.used.items():
            if variable.name:
                column = columns[place] if variable.yes is None else self.ticks.read(columns[place])
                given.setdefault(variable.name, []).append(column)
        if self.findings:
            lists = [columns[place] for place, variable in self.used.items() if not variable.name]
            for name, column in self.findings.columns(lists, count, self.denied, faults).items():
                given.setdefault(name, []).append(column)
        answers = {n: merged(self.kb, self.kb.variables[n], own) for n, own in given.items()}
        return read_cases(self.kb, answers, count, faults)


def match_columns(
    kb: RuleBase,
    header: Sequence[str],
    sample: Cells,
    truth: str | None = None,
    name: str = "the table",
    scored: Variable | None = None,
    listing: ListOptions = ListOptions(),
) -> Matching:
    """Refuses a table in which no column answers anything. `sample` gives its first rows.

    The `truth` column never does, nor any other that names the same variable or the `scored` frame.
    """
    names = NameFinder.of(kb.variables.values())
    label = None if truth is None else find_column(header, truth, name)
    barred = {scored, None if label is None else variable_named(kb, header[label], names)}
    lists = [place for place in listing.places(header, name) if place != label]
    used: dict[int, Variable] = {}
    unused, unasked = [], []
    for place, heading in enumerate(header):
        variable = variable_named(kb, heading, names)
        if place == label or place in lists or (variable and variable in barred):
            continue
        if variable is None:
            unused.append(place)
        elif variable.name not in kb.questions:
            unasked.append(heading)
        else:
            used[place] = variable
    ticks = Ticks(sample(place, v).values for place, v in used.items() if v.yes is not None)
    notes = [*ticks.notes, *_repeat_notes(used)]
    answered = set(used.values())
    questions = (kb.variables[question] for question in kb.questions)
    missing = [v for v in questions if v not in answered and v not in barred]

    findings = ListReader(kb)
    lists = sorted(
        lists + _find_lists(findings, header, sample, unused, bool(used or lists), notes)
    )
    denied: list[str] = []
    if lists:
        _check_headings(findings, [header[place] for place in lists], name)
        if listing.unlisted == "no":
            denied = [v.name for v in missing if v.yes is not None and v.kind == "input"]
        missing = [variable for variable in missing if variable.yes is None]
        notes.append(_list_note([header[place] for place in lists], listing.unlisted))
        used |= dict.fromkeys(lists, LIST)
    elif listing.unlisted == "no":
        raise Error(f"{name} has no list of findings; name its column with {_findings_option()}")

    spare = [header[place] for place in unused if place not in used]
    notes += [
        f"The column {shown(column)} was not used; did you mean {shown(question)}?"
        for question, column in _near_misses(spellings_of(missing), spare).items()
    ]
    if unasked:
        notes.append(f"Not read as answers, being frames without `ask`: {listed(unasked)}.")
    if not used:
        lines = [
            f"no column of {name} names a question of the knowledge base",
            f"its columns: {listed(header) or 'none'}",
            f"the questions: {_several(missing, 8) or 'none (see `input` and `ask`)'}",
        ]
        raise Error("\n  ".join(lines + notes))
    if missing:
        lacking = ", unless listed" if lists else ""
        notes.insert(0, f"No column for {_several(missing, 30)}: left unanswered{lacking}.")
    return Matching(kb, used, ticks, findings if lists else None, tuple(denied), tuple(notes))


def _find_lists(
    findings: ListReader,
    header: Sequence[str],
    sample: Cells,
    unused: Sequence[int],
    has_answers: bool,
    notes: list[str],
) -> list[int]:
    """By their headings or, if nothing else could answer, by what they hold."""
    families: dict[str, list[int]] = {}
    for place in unused:
        families.setdefault(stem_of(header[place]), []).append(place)
    lists: list[int] = []
    doubtful: dict[str, float] = {}  # by stem: the share of its items that are findings
    for stem, places in families.items():
        is_headed = heads_a_list(stem)
        cells = [cell for i in places for cell in sample(i, LIST).values[:_SAMPLE]]
        if not is_headed:  # a figure is no finding, even if some question has it as its code
            cells = [cell for cell in cells if not isinstance(cell, Number)]
        share = known_share(findings, cells, numbers=is_headed)
        if is_headed and (share is None or share >= 0.5 or (share and not has_answers)):
            lists += places
        elif is_headed or (share and share >= 0.25):
            doubtful[stem] = share or 0
    # Of two such columns, one may well list what was absent.
    if len(doubtful) == 1 and not lists and not has_answers:
        [(stem, share)] = doubtful.items()
        if share >= 0.5 and not _NEGATIVE.search(stem):
            return families[stem]
    notes += [
        f"The column {shown(header[families[stem][0]])} was not used; if it lists findings that "
        f"were present, name it with {_findings_option()}."
        for stem in doubtful
    ]
    return lists


def _findings_option() -> str:
    return option("--findings", "findings=")


def _check_headings(findings: ListReader, headings: Sequence[str], name: str) -> None:
    for heading in headings:
        known = [answer for _, answer in findings.in_cell(heading) if isinstance(answer, str)]
        if known and not heads_a_list(heading):
            raise Error(
                f"{name} seems to have no header: its first row holds {shown(heading)}; "
                "add a row of headings, such as `case,symptoms`"
            )


def _list_note(headings: Sequence[str], unlisted: Unlisted) -> str:
    columns = in_words([shown(heading) for heading in headings], 3)
    if unlisted == "no":
        return f"Read the findings listed in {columns}. One that is not listed is a no."
    return (
        f"Read the findings listed in {columns}. One that is not listed is unanswered; "
        f"""{option("--unlisted no", 'unlisted="no"')} makes it a no."""
    )


def _repeat_notes(used: Mapping[int, Variable]) -> list[str]:
    places: dict[Variable, list[str]] = {}
    for place, variable in used.items():
        places.setdefault(variable, []).append(str(place + 1))
    return [
        f"Columns {in_words(own)} are headed {called(variable)}, and were read as one."
        for variable, own in places.items()
        if len(own) > 1
    ]


def _several(variables: Sequence[Variable], most: int) -> str:
    return ", ".join(map(called, variables[:most])) + ", ..." * (len(variables) > most)


def headings_of(kb: RuleBase, numbers_only: bool = False) -> list[str]:
    """What the columns of its questions may be called."""
    questions = (kb.variables[name] for name in kb.questions)
    return spellings_of(v for v in questions if v.kind == "number" or not numbers_only)


def variable_named(kb: RuleBase, heading: str, names: NameFinder | None = None) -> Variable | None:
    """By its name, label or question, in any letter case and with any mark between its words."""
    if len(exact := kb.variables_named(heading)) == 1:
        return kb.variables[exact[0]]
    names = names or NameFinder.of(kb.variables.values())
    decorated = _DECORATED.fullmatch(heading)
    for text in filter(None, [heading, *(decorated.groups() if decorated else ())]):
        try:
            if name := names.find(text) or names.find(text.rstrip("?* ")):
                return kb.variables[name]
        except Error as error:
            raise Error(f"the column {error}") from None
    return None


def find_columns(header: Sequence[str], wanted: str, name: str = "the table") -> list[int]:
    """The places of a heading: as written, or else with any letter case and marks between words."""
    places = [i for i, heading in enumerate(header) if heading == wanted]
    if not places:
        places = [
            i for i, heading in enumerate(header) if loose_name(heading) == loose_name(wanted)
        ]
    if not places:
        hint = did_you_mean(wanted, header) or f"its columns are {listed(header)}"
        raise Error(f"{name} has no column {shown(wanted)}; {hint}")
    return places


def find_column(header: Sequence[str], wanted: str, name: str = "the table") -> int:
    places = find_columns(header, wanted, name)
    if len(places) > 1:
        raise Error(f"{name} has {len(places)} columns called {shown(wanted)}")
    return places[0]


def _near_misses(missing: Sequence[str], unused: Sequence[str]) -> dict[str, str]:
    """For each question that lacks a column, the unused heading that is most like it."""
    found: dict[str, str] = {}
    for heading in unused[: _MOST_PAIRS // max(len(missing), 1)]:
        if close := suggest(heading, missing):
            found[close] = suggest(close, [found.get(close, heading), heading]) or heading
    return found
