"""A case on one frame, under every rule of combination."""

from collections.abc import Sequence
from dataclasses import dataclass

from evshell.belief.combination import RULES, combine
from evshell.belief.frame import Frame
from evshell.belief.mass import Mass
from evshell.belief.rules import WEIGHING, Rule
from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import mass_function
from evshell.consult.inference import Inference
from evshell.consult.verdict import Verdict, judge_one
from evshell.engine import GroundRule
from evshell.errors import Error, LimitError, TotalConflict
from evshell.language.model import RuleBase
from evshell.language.phrasing import short_name
from evshell.language.propositions import TRUE, mentioned
from evshell.language.source_names import source_name, source_words
from evshell.language.variables import Variable

LIMIT = 400_000  # products for each rule, so that all of them answer within a second or two


@dataclass(frozen=True, slots=True)
class Pooled:
    """One rule's result or, with no `mass`, the reason why it has none."""

    rule: str
    mass: Mass | None = None
    intervals: tuple[tuple[float, float], ...] = ()  # of each value, in declared order
    verdict: Verdict | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Combinations(Explanation):
    frame: Variable
    sources: tuple[tuple[str, Mass], ...]
    rules: tuple[Pooled, ...]
    conflict: float | None  # None if there are too many focal sets to list
    total_conflict: bool
    left_out: tuple[str, ...]  # the sources in force that are about other frames


def combinations(inference: Inference, frame: Variable | None = None) -> Combinations:
    """Raises Error if a source ties the frame to anything else. Total conflict is no error here."""
    active = [
        each for each in inference.evidence.rules if any(o is not TRUE for o in each.outcomes)
    ]
    chosen = _frame(inference, active, frame)
    # A claim that nothing can satisfy names no frame.
    alone = sum(v.kind == "frame" for v in inference.kb.variables.values()) == 1
    own = [each for each in active if chosen in each.frames or (alone and not each.frames)]
    for each in own:
        require_one_frame(each, chosen, inference.kb)
    hypotheses = Frame(chosen.values)
    sources = tuple(
        (each.name, Mass.from_masks(hypotheses, mass_function(each, chosen), open_world=True))
        for each in own
    )
    masses = [mass for _, mass in sources] or [Mass(hypotheses)]
    weights = source_weights(inference.kb, [name for name, _ in sources]) or None
    rules = {rule: _pooled(rule, chosen, masses, sources, weights) for rule in RULES}
    unnormalised, names = rules["conjunctive"].mass, {name for name, _ in sources}
    return Combinations(
        chosen,
        sources,
        tuple(rules.values()),
        None if unnormalised is None else unnormalised.conflict,
        unnormalised is not None and len(unnormalised) == 1 and [] in unnormalised,
        tuple(each.name for each in active if each.name not in names),
    )


def source_weights(kb: RuleBase, names: Sequence[str]) -> list[float]:
    """A source that states no `weight`, and an answer to the frame, weigh 1."""
    stated = {source.name: source.weight for source in kb.sources if source.weight is not None}
    return [stated.get(name, 1.0) for name in names]


def _frame(inference: Inference, active: Sequence[GroundRule], frame: Variable | None) -> Variable:
    kb = inference.kb
    if frame is not None:
        return frame
    queried = list({v: None for query in kb.queries for v in mentioned(query.proposition)})
    concerned = {v for each in active for v in each.frames}
    candidates = [v for v in queried if v in concerned] or queried
    if not candidates:
        raise Error("there is nothing to combine: no frame is declared")
    if len(candidates) > 1:
        names = ", ".join(f"`{v.name}`" for v in candidates[:8]) + ", ..." * (len(candidates) > 8)
        raise Error(f"the rules of combination are compared on one frame; name one of {names}")
    return candidates[0]


def require_one_frame(rule: GroundRule, frame: Variable, kb: RuleBase | None = None) -> None:
    """With `kb`, the message has labels in place of codes."""
    if others := [v for v in rule.frames if v is not frame]:
        declared = [short_name(v) for v in others if v.span]
        doubted, name = others[0].name.removeprefix("answer:"), short_name(frame)
        who = f"`{rule.name}`"
        if kb and doubted in kb.variables:
            doubted = short_name(kb.variables[doubted])
        for source in kb.sources if kb else ():
            if source.name == rule.name != source_name(source):
                who = source_words(source)
        tie = (
            f"ties `{name}` to the frame `{declared[0]}`"
            if declared
            else f"rests on doubt about `{doubted}`"
        )
        raise Error(
            f"this case is not on one frame: {who} {tie}. The rules of combination are "
            f"compared only for independent sources about `{name}` alone; `query` has "
            "Dempster's answer."
        )


def _pooled(
    rule: Rule,
    frame: Variable,
    masses: Sequence[Mass],
    sources: Sequence[tuple[str, Mass]],
    weights: Sequence[float] | None,
) -> Pooled:
    if rule == "cautious":
        for name, mass in sources:
            if frame.everything not in mass.masks:
                need = "it needs every source to leave some mass on the whole frame"
                who = "the answer" if name.startswith("answer:") else f"`{name}`"
                return Pooled(rule, reason=f"{need}, and {who} leaves none")
    try:
        mass = combine(masses, rule, weights=weights if rule in WEIGHING else None, limit=LIMIT)
    except TotalConflict:
        return Pooled(rule, reason="the conflict is total, so nothing is left to rescale")
    except LimitError:
        return Pooled(rule, reason="these sources make too many combinations of sets to list")
    except Error as error:
        return Pooled(rule, reason=str(error))
    intervals = tuple(mass.intervals().values())
    try:  # mass on the empty set lowers every figure alike, and must not read as a tie
        verdict = judge_one(frame, "ds", list(mass.normalised().intervals().values()))
    except TotalConflict:
        verdict = None
    return Pooled(rule, mass, intervals, verdict)
