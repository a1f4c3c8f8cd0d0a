"""Dempster's rule as a textbook lays it out: one intersection table for each combination.

    m(C) = sum of m1(A) m2(B) over A and B that meet in C, divided by 1 - K

where K is that sum for the empty set (Shafer 1976).

Rules that share a premise are not independent evidence about their conclusion, and cannot be
multiplied in one by one. But groups of sources that have only one frame in common are: the
marginals of the groups on that frame combine to the marginal of the whole (Shenoy and Shafer's
third axiom). So each group enters the table as one operand, which the engine works out.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evshell.belief.focal import WorkLimit, normalised
from evshell.belief.frame import Frame
from evshell.belief.mass import Mass
from evshell.belief.products import product
from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import (
    ROUNDING,
    Contributor,
    Contributors,
    Interval,
    Observation,
    frames_in,
    mass_function,
    restricted,
)
from evshell.consult.explanations.marginals import Share, marginal
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.engine import GroundRule, independent_groups
from evshell.errors import Error
from evshell.language.model import Answer, Source, numbers_needed
from evshell.language.propositions import Is, mentioned, tidy
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class StepLimits:
    frames: int
    operands: int  # for each frame
    rules: int  # that the frames' inferences may take in, all together
    sets: int  # in a mass function, and along each side of a table


SHORT, LONG = StepLimits(8, 6, 2500, 8), StepLimits(40, 100, 25_000, 100)
CORNER = 4, 3  # the rows and columns that are kept of a table that is too large


@dataclass(frozen=True, slots=True)
class ListedMasses:
    shares: tuple[Share, ...]
    left_out: int


@dataclass(frozen=True, slots=True)
class IntersectionTable:
    """What was known so far, by rows, against one more operand, by columns."""

    cells: tuple[tuple[Share, ...], ...]  # intersections and products; an empty set is conflict
    conflict: float
    surviving: float
    sums: tuple[float, ...]  # of the products, for each set of `result`, before normalising
    result: ListedMasses


@dataclass(frozen=True, slots=True)
class Operand:
    """One source, or a group that hangs together by way of other frames."""

    contributors: tuple[Contributor, ...]  # those that speak of the frame itself
    through: tuple[Variable, ...]  # the other frames and the doubtful answers that they read
    masses: ListedMasses
    premise: float | None  # its belief, where the masses are just a rule's own times that
    conflict: float  # within the group, already normalised away
    table: IntersectionTable | None  # None for the first


@dataclass(frozen=True, slots=True)
class Stage:
    frame: Variable
    partial: bool  # True if it leaves out the rules that lead on to later frames
    operands: tuple[Operand, ...]
    sources_left_out: int  # on this frame, and in `result`, but without a table
    result: ListedMasses | None  # None if the sets are too many to list
    intervals: Mapping[str, Interval]  # by value
    unworked: tuple[Contributor, ...]  # the sources that are left out


@dataclass(frozen=True, slots=True)
class Steps(Explanation):
    stages: tuple[Stage, ...]  # premises first; the last is the frame asked for
    frames_left_out: bool
    conflict: float
    unused: tuple[Observation, ...]  # the answers that play no part in the frame's figures


def steps(
    inference: Inference,
    frame: Variable | None = None,
    full: bool = False,
    by_answers: bool = False,
) -> Steps:
    """The working for a frame, or for the first that the file queries. `full` shortens less."""
    frame = frame or first_frame(inference)
    inference.bounds(each_value(frame))
    limits, contributors = LONG if full else SHORT, Contributors(inference)
    stages: list[Stage] = []
    waiting, seen, error = [(frame, inference)], {frame}, 0.0
    skipped, room = False, limits.rules
    while waiting and len(stages) < limits.frames and room > 0:
        current, case = waiting.pop(0)
        room -= len(case.evidence.rules)
        stage = _stage(case, current, contributors, limits, bool(stages), by_answers)
        error = max(error, case.error)
        if stage.operands or stage.sources_left_out or not stages:
            stages.append(stage)
        rest = [each for each in case.evidence.rules if current not in each.frames]
        # Of a large group's many premises, the first few would be an arbitrary choice.
        small = [each for each in stage.operands if len(each.through) <= limits.frames]
        skipped |= len(small) < len(stage.operands)
        for earlier in (v for operand in small for v in operand.through):
            if earlier.kind == "frame" and earlier not in seen:
                seen.add(earlier)
                waiting.append((earlier, restricted(inference, rest)))
    shortened, unused = skipped or bool(waiting), _unused(inference, frame, contributors)
    return Steps(tuple(reversed(stages)), shortened, inference.conflict, unused, error=error)


def first_frame(inference: Inference) -> Variable:
    for query in inference.kb.queries:
        for frame in mentioned(query.proposition):
            return frame
    raise Error("there is nothing to explain: no frame is declared")


def _read(contributor: Contributor) -> tuple[Variable, ...]:
    if isinstance(contributor, Observation):
        return (contributor.variable,)
    return (*mentioned(contributor.premise), *numbers_needed(contributor))


def arrival(inference: Inference) -> Callable[[Contributor], int]:
    """The place of the last answer that a source reads; -1 if it reads none."""
    places = {name: place for place, name in enumerate(inference.answers)}
    return lambda source: max((places.get(v.name, -1) for v in _read(source)), default=-1)


def _unused(
    inference: Inference, frame: Variable, contributors: Contributors
) -> tuple[Observation, ...]:
    bearing = inference.evidence.bearing_on(each_value(frame)) & contributors.by_name.keys()
    used = {variable for name in bearing for variable in _read(contributors.by_name[name])}
    return tuple(given for given in contributors.given if given.variable not in used)


def _stage(
    case: Inference,
    frame: Variable,
    contributors: Contributors,
    limits: StepLimits,
    partial: bool,
    by_answers: bool,
) -> Stage:
    operands: list[Operand] = []
    so_far: dict[int, float] | None = None
    left_out: list[GroundRule] = []
    groups, place = list(independent_groups(case.evidence.rules, frame)), arrival(case)
    if by_answers:
        known = contributors.by_name
        groups.sort(key=lambda group: max(place(known[r.name]) for r in group if r.name in known))
    for group in groups:
        own = [each for each in group if frame in each.frames]
        if left_out or len(operands) == limits.operands or len(so_far or ()) > 2 * limits.sets:
            left_out += own
            continue
        masses, conflict = _masses(case, group, frame)
        if masses is None:
            left_out += own
        elif list(masses) != [frame.everything]:
            table, so_far = (
                _combine(frame, so_far, masses, limits.sets) if so_far else (None, masses)
            )
            direct, through = _direct(own, frame, contributors)
            listed = _listed(frame, masses, limits.sets)
            premise = _premise(direct, frame, masses, contributors)
            operands.append(Operand(direct, through, listed, premise, conflict, table))
    final = marginal(case, frame) if left_out else so_far or {frame.everything: 1.0}
    result = _listed(frame, final, limits.sets) if final else None
    bounds = _bounds(frame, final) if partial and final else case.bounds(each_value(frame))
    intervals = dict(zip(frame.values, bounds, strict=True))
    unworked = tuple(contributors.by_name[each.name] for each in left_out)
    return Stage(frame, partial, tuple(operands), len(unworked), result, intervals, unworked)


def _bounds(frame: Variable, masses: Mapping[int, float]) -> list[Interval]:
    return list(Mass.from_masks(Frame(frame.values), masses).intervals().values())


def _masses(
    case: Inference, group: list[GroundRule], frame: Variable
) -> tuple[dict[int, float] | None, float]:
    if group[0].frames == (frame,) and 0 not in (masses := mass_function(group[0], frame)):
        return masses, 0.0
    alone = restricted(case, group)
    found = marginal(alone, frame) if not case.errors["ds"] else None
    return found, alone.conflict if found else 0.0


def _direct(
    own: list[GroundRule], frame: Variable, contributors: Contributors
) -> tuple[tuple[Contributor, ...], tuple[Variable, ...]]:
    direct = [contributors.by_name[each.name] for each in own]
    fired = [s for s in direct if contributors.has_fired(s)]
    through: list[Variable] = []
    for source in fired or direct:
        if isinstance(source, Source):
            through += frames_in([source.premise, *(claim.conclusion for claim in source.claims)])
            through += (
                given.variable
                for given in contributors.answers_to(mentioned(source.premise))
                if isinstance(given.answer, Answer) and given.answer.confidence < 1 - ROUNDING
            )
    ordered = dict.fromkeys([*fired, *direct])
    return tuple(ordered), tuple(v for v in dict.fromkeys(through) if v is not frame)


def _premise(
    direct: Sequence[Contributor],
    frame: Variable,
    masses: dict[int, float],
    contributors: Contributors,
) -> float | None:
    """A lone rule from other frames to this one speaks exactly when its premise must be true."""
    source, *others = direct
    if others or isinstance(source, Observation) or frame in mentioned(source.premise):
        return None
    claims = [tidy(claim.conclusion) for claim in source.claims]
    if not all(isinstance(p, Is) and p.variable is frame for p in claims):
        return None
    given = sum(mass for mask, mass in masses.items() if mask != frame.everything)
    belief = given / sum(contributors.masses(source))
    return belief if belief < 1 - ROUNDING else None


def _listed(frame: Variable, masses: Mapping[int, float], most: int) -> ListedMasses:
    shares = (Share(frame.named(mask), float(masses[mask])) for mask in _order(frame, masses, most))
    return ListedMasses(tuple(shares), max(len(masses) - most, 0))


def _order(frame: Variable, masses: Mapping[int, float], most: int) -> list[int]:
    """The heaviest sets first but, as in the textbooks, the whole frame last if all are shown."""
    last = frame.everything if len(masses) <= most else None
    return sorted(masses, key=lambda mask: (mask == last, -float(masses[mask]), mask))[:most]


def _combine(
    frame: Variable, first: dict[int, float], second: dict[int, float], most: int
) -> tuple[IntersectionTable, dict[int, float]]:
    rows, columns = _order(frame, first, most), _order(frame, second, most)
    if max(len(first), len(second)) > most and most == SHORT.sets:
        rows, columns = rows[: CORNER[0]], columns[: CORNER[1]]
    cells = tuple(
        tuple(Share(frame.named(a & b), float(first[a]) * second[b]) for b in columns) for a in rows
    )
    products = product(first, second, len(frame.values), WorkLimit())
    conflict = float(products.get(0, 0.0))
    surviving = sum(float(mass) for mask, mass in products.items() if mask)
    combined = dict(normalised(products).items())
    result = _listed(frame, combined, most)
    sums = tuple(share.mass * surviving for share in result.shares)
    return IntersectionTable(cells, conflict, surviving, sums, result), combined
