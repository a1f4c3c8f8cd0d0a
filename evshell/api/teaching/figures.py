"""The figures that a lesson can ask for. Each comes from the engine."""

from dataclasses import dataclass

from evshell.belief.combination import RULES
from evshell.consult.explanations.combinations import combinations
from evshell.consult.inference import Inference
from evshell.consult.report import figures_of
from evshell.errors import Error, TotalConflict
from evshell.language.model import Mode
from evshell.language.propositions import Is, tidy
from evshell.language.reading import read_proposition, read_queries
from evshell.language.variables import Variable
from evshell.words import did_you_mean, shown

# The mode, and which of its figures.
_PLACES: dict[str, tuple[Mode, int]] = {
    "bel": ("ds", 0),
    "pl": ("ds", 1),
    "bayes": ("bayes", 0),
    "cf": ("cf", 0),
}
KINDS = (*_PLACES, "mass", "conflict")


@dataclass(frozen=True, slots=True)
class AskedFigure:
    value: float
    explanation: str  # the shell command that shows where it comes from


def figure_of(inference: Inference, name: str) -> AskedFigure:
    """For a name such as `bel disease is flu`, `conflict` or `yager mass disease`."""
    kind, subject = _first_word(name)
    if kind in RULES:
        return _under_rule(inference, kind, *_first_word(subject))
    if kind not in KINDS:
        hint = did_you_mean(kind, [*KINDS, *RULES]) or f"choose from {', '.join(KINDS)}"
        raise Error(f"there is no figure called {shown(kind)}\n{hint}")
    if kind == "conflict":
        if subject:
            raise Error("`conflict` takes nothing after it")
        return AskedFigure(_conflict(inference), "conflict")
    if not subject:
        raise Error(f"`{kind}` needs a proposition, as in `{kind} disease is flu`")
    if kind == "mass":
        frame, mask = _set_of(inference, subject)
        return AskedFigure(inference.focal_sets(frame).get(mask, 0.0), "steps")
    mode, place = _PLACES[kind]
    [figure] = figures_of(inference, mode, [read_proposition(inference.kb, subject).proposition])
    if figure is None:
        raise Error(f"{shown(subject)} has no certainty factor here")
    command = {"ds": "why {}", "bayes": "compare {}", "cf": "compare {} --arithmetic"}[mode]
    return AskedFigure(figure[place], command.format(subject))


def _first_word(text: str) -> tuple[str, str]:
    first, *rest = text.split() or [""]
    return first.lower(), " ".join(rest)


def _conflict(inference: Inference) -> float:
    try:
        return inference.conflict
    except TotalConflict:
        return 1.0


def _set_of(inference: Inference, subject: str) -> tuple[Variable, int]:
    """A frame's name stands for the set of all its values."""
    first, *others = read_queries(inference.kb, subject)
    if first.whole and all(query.whole is first.whole for query in others):
        return first.whole, first.whole.everything
    proposition = tidy(first.proposition)
    if others or not isinstance(proposition, Is):
        raise Error("name some values of one frame here, or the frame itself for all of them")
    return proposition.variable, proposition.mask


def _under_rule(inference: Inference, rule: str, kind: str, subject: str) -> AskedFigure:
    if kind not in ("bel", "pl", "mass") or not subject:
        raise Error(f"`{rule}` is followed by bel, pl or mass, as in `{rule} bel disease is flu`")
    frame, mask = _set_of(inference, subject)
    pooled = next(each for each in combinations(inference, frame).rules if each.rule == rule)
    if pooled.mass is None:
        raise Error(f"`{rule}` has no result here: {pooled.reason}")
    mass, values = pooled.mass, frame.named(mask)
    figures = {"bel": mass.bel(values), "pl": mass.pl(values), "mass": mass[values]}
    return AskedFigure(figures[kind], "combine")
