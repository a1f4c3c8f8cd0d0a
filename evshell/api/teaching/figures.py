"""The figures that a lesson can ask for. Each comes from the engine."""

from dataclasses import dataclass

from evshell.api.result import Result
from evshell.belief.combination import RULES
from evshell.errors import Error, TotalConflict
from evshell.language.propositions import Is, tidy
from evshell.language.reading import read_queries
from evshell.language.variables import Variable
from evshell.words import did_you_mean, shown

# Each kind of figure, and the shell command that shows where it comes from.
KINDS = {
    "bel": "why {}",
    "pl": "why {}",
    "bayes": "compare {}",
    "odds": "compare {}",
    "cf": "compare {} --arithmetic",
    "mb": "compare {} --arithmetic",
    "md": "compare {} --arithmetic",
    "mass": "steps",
    "conflict": "conflict",
}


@dataclass(frozen=True, slots=True)
class AskedFigure:
    value: float
    explanation: str  # the shell command that shows where it comes from


def figure_of(result: Result, name: str) -> AskedFigure:
    """For a name such as `bel disease is flu`, `conflict` or `yager mass disease`."""
    kind, subject = _first_word(name)
    if kind in RULES:
        return AskedFigure(_under_rule(result, kind, *_first_word(subject)), "combine")
    if kind not in KINDS:
        hint = did_you_mean(kind, [*KINDS, *RULES]) or f"choose from {', '.join(KINDS)}"
        raise Error(f"there is no figure called {shown(kind)}\n{hint}")
    return AskedFigure(_value(result, kind, subject), KINDS[kind].format(subject))


def _value(result: Result, kind: str, subject: str) -> float:
    if kind == "conflict":
        if subject:
            raise Error("`conflict` takes nothing after it")
        try:
            return result.conflict
        except TotalConflict:
            return 1.0
    if not subject:
        raise Error(f"`{kind}` needs a proposition, as in `{kind} disease is flu`")
    if kind == "mass":
        frame, values = _set_of(result, subject)
        return result.masses(frame.name)[values]
    if kind == "bayes":
        return result.probability(subject)
    if kind == "odds":
        if (chance := result.probability(subject)) >= 1:
            raise Error(f"{shown(subject)} is certain, so its odds are infinite")
        return chance / (1 - chance)
    if kind in ("mb", "md"):
        mb, md = _measures(result, subject)
        return mb if kind == "mb" else md
    if kind == "cf":
        if (factor := result.certainty(subject)) is None:
            raise Error(f"{shown(subject)} has no certainty factor here")
        return factor
    bel, pl = result.interval(subject)
    return bel if kind == "bel" else pl


def _measures(result: Result, subject: str) -> tuple[float, float]:
    frame, values = _set_of(result, subject)
    if frame.yes is not None and len(values) == 2:  # its name stands for yes
        values = (frame.values[frame.yes],)
    if len(values) != 1:
        raise Error("MB and MD are those of one value, as in `mb disease is flu`")
    if result.certainty(subject) is None:
        raise Error(f"{shown(subject)} has no certainty factor here")
    for each in result.steps(frame.name, mode="cf").measures:
        if each.frame is frame and each.value == values[0]:
            return each.mb, each.md
        if each.frame is frame and frame.yes is not None:  # what is against yes is for no
            return each.md, each.mb
    return 0.0, 0.0


def _first_word(text: str) -> tuple[str, str]:
    first, *rest = text.split() or [""]
    return first.lower(), " ".join(rest)


def _set_of(result: Result, subject: str) -> tuple[Variable, tuple[str, ...]]:
    """A frame's name stands for the set of all its values."""
    first, *others = read_queries(result.inference.kb, subject)
    if first.whole and all(query.whole is first.whole for query in others):
        return first.whole, first.whole.values
    proposition = tidy(first.proposition)
    if others or not isinstance(proposition, Is):
        raise Error("name some values of one frame here, or the frame itself for all of them")
    return proposition.variable, proposition.variable.named(proposition.mask)


def _under_rule(result: Result, rule: str, kind: str, subject: str) -> float:
    if kind not in ("bel", "pl", "mass") or not subject:
        raise Error(f"`{rule}` is followed by bel, pl or mass, as in `{rule} bel disease is flu`")
    frame, values = _set_of(result, subject)
    combined = next(each for each in result.combine(frame.name).data.rules if each.rule == rule)
    if (mass := combined.mass) is None:
        raise Error(f"`{rule}` has no result here: {combined.reason}")
    return {"bel": mass.bel(values), "pl": mass.pl(values), "mass": mass[values]}[kind]
