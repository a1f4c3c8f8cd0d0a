"""Which of a table's columns answer which questions."""

from collections.abc import Sequence
from dataclasses import dataclass

from evshell.errors import Error
from evshell.io.layout import loose_name
from evshell.language.model import RuleBase
from evshell.language.variables import Variable
from evshell.words import did_you_mean, listed, shown, suggest

_MOST_PAIRS = 100_000  # of names compared in search of near misses


@dataclass(frozen=True, slots=True)
class Matching:
    answered: tuple[tuple[str, int], ...]  # a question's name, and its column's place
    notes: tuple[str, ...]  # on questions with no column, and columns that were not used


def match_columns(
    kb: RuleBase,
    header: Sequence[str],
    truth: str | None = None,
    name: str = "the table",
    scored: Variable | None = None,
) -> Matching:
    """Refuses a table in which no column answers anything.

    The `truth` column never does, nor any other that names the same variable or the `scored` frame.
    """
    label = None if truth is None else find_column(header, truth, name)
    barred = {scored, None if label is None else variable_named(kb, header[label])}
    places: dict[str, int] = {}
    unused, unasked = [], []
    for place, heading in enumerate(header):
        variable = variable_named(kb, heading)
        if place == label or (variable and variable in barred):
            continue
        if variable is None:
            unused.append(heading)
        elif variable.name not in kb.questions:
            unasked.append(heading)
        elif (first := places.setdefault(variable.name, place)) != place:
            raise Error(
                f"{name} has two columns for {shown(variable.name)}, numbers {first + 1} and "
                f"{place + 1}; rename or remove one"
            )
    missing = [q for q in kb.questions if q not in places and kb.variables[q] not in barred]
    notes = [
        f"The column {shown(column)} was not used; did you mean {shown(question)}?"
        for question, column in _near_misses(missing, unused).items()
    ]
    if unasked:
        notes.append(f"Not read as answers, being frames without `ask`: {listed(unasked)}.")
    if not places:
        lines = [
            f"no column of {name} names a question of the knowledge base",
            f"its columns: {listed(header) or 'none'}",
            f"the questions: {listed(missing) or 'none (see `input` and `ask`)'}",
        ]
        raise Error("\n  ".join(lines + notes))
    if missing:
        notes.insert(0, f"No column for {listed(missing, 30)}: left unanswered.")
    return Matching(tuple(places.items()), tuple(notes))


def number_questions(kb: RuleBase) -> list[str]:
    return [name for name in kb.questions if kb.variables[name].kind == "number"]


def variable_named(kb: RuleBase, heading: str) -> Variable | None:
    """By its name as written, else in any letter case, else with any mark between its words."""
    names = kb.variables_named(heading)
    if not names:
        wanted = loose_name(heading)
        names = [name for name in kb.variables if loose_name(name) == wanted]
    if len(names) > 1:
        raise Error(f"the column {shown(heading)} could be any of {listed(names)}")
    return kb.variables[names[0]] if names else None


def find_column(header: Sequence[str], wanted: str, name: str = "the table") -> int:
    """A column's place: by its name as written, or else as loosely as `variable_named` reads."""
    places = [i for i, heading in enumerate(header) if heading == wanted]
    if not places:
        places = [
            i for i, heading in enumerate(header) if loose_name(heading) == loose_name(wanted)
        ]
    if len(places) > 1:
        raise Error(f"{name} has {len(places)} columns called {shown(wanted)}")
    if not places:
        hint = did_you_mean(wanted, header) or f"its columns are {listed(header)}"
        raise Error(f"{name} has no column {shown(wanted)}; {hint}")
    return places[0]


def _near_misses(missing: Sequence[str], unused: Sequence[str]) -> dict[str, str]:
    """For each question that lacks a column, the unused heading that is most like it."""
    found: dict[str, str] = {}
    for heading in unused[: _MOST_PAIRS // max(len(missing), 1)]:
        if close := suggest(heading, missing):
            found[close] = suggest(close, [found.get(close, heading), heading]) or heading
    return found
