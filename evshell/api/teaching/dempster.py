"""A combination problem on paper: its statement, its questions and its solution."""

from collections.abc import Iterator, Mapping, Sequence

from evshell.api.knowledge_base import loads
from evshell.api.teaching.problems import Problem
from evshell.api.teaching.questions import ExerciseQuestion
from evshell.belief.combination import combine
from evshell.belief.frame import Frame
from evshell.belief.mass import Mass
from evshell.render.document import TO_FILL, Blanks, Block, Heading, Paragraph, Room, Table
from evshell.render.explanations import explanation_document
from evshell.render.wording import decimal, verdict_sentence

Masses = Mapping[frozenset[str], float]


def _braced(values: Sequence[str]) -> str:
    return f"{{{', '.join(values)}}}"


def statement(problem: Problem) -> Iterator[Block]:
    yield Paragraph(
        f"{problem.setting.story} The {problem.setting.frame} is one of {_braced(problem.values)}: "
        "that is the frame of discernment, Θ. These sources are independent, and each leaves the "
        "rest of its mass on Θ."
    )
    rows = (
        ("" if place else name, _braced(values), str(tenths / 10))
        for name, claims in problem.sources.items()
        for place, (values, tenths) in enumerate(claims)
    )
    yield Table(("source", "set", "mass"), tuple(rows), "llr")


def tasks(problem: Problem) -> list[tuple[str, list[Block]]]:
    """What is asked, each with a place for its answer."""
    pair = f", and of {_braced(problem.pair)}" if problem.pair else ""
    sets = [*((value,) for value in problem.values), *filter(None, [problem.pair])]
    rows = [(_braced(values), TO_FILL, TO_FILL) for values in sets]
    return [
        (
            "Combine the sources by Dempster's rule. Give the mass of each set, and the conflict.",
            [*empty_grid(problem), Blanks(["Conflict"])],
        ),
        (
            f"Find the belief and the plausibility of each value{pair}.",
            [Table(("set", "Bel", "Pl"), rows, "lll", grid=True)],
        ),
        (
            "Which value leads, by Bel + Pl? Which others have a Pl that reaches its Bel?",
            [Blanks(["Leader", "Others"])],
        ),
    ]


def empty_grid(problem: Problem) -> list[Block]:
    """For the first two sources. The rows of a later grid would give the first one's sets away."""
    (first, down), (second, across), *later = problem.sources.items()
    columns = [*(_braced(values) for values, _ in across), "Θ"]
    rows = [*(_braced(values) for values, _ in down), "Θ"]
    cells = [(row, *[TO_FILL] * len(columns)) for row in rows]
    grid = Table((f"{first} \\ {second}", *columns), cells, "l" * (len(columns) + 1), grid=True)
    return [grid, Room(4 + 10 * len(later))]


def questions(problem: Problem) -> tuple[ExerciseQuestion, ...]:
    """Figures that can be marked: the conflict, and the intervals of a value and of a pair."""
    frame = Frame(problem.values)
    sources = [
        Mass(frame, {values: tenths / 10 for values, tenths in claims})
        for claims in problem.sources.values()
    ]
    pooled = combine(sources, "conjunctive")
    conflict = pooled.conflict
    masses = {
        frozenset(value for place, value in enumerate(problem.values) if mask >> place & 1): mass
        for mask, mass in pooled.masks.items()
        if mask
    }
    leader = max(problem.values, key=lambda value: round(masses.get(frozenset([value]), 0), 9))
    found = [
        ExerciseQuestion(
            "What is the conflict, K?",
            conflict,
            "The sum of the products whose sets have nothing in common",
            {"1 - K given for K": 1 - conflict},
        )
    ]
    for values in filter(None, [(leader,), problem.pair]):
        found += _interval(values, masses, conflict)
    return tuple(found)


def _interval(values: Sequence[str], masses: Masses, conflict: float) -> Iterator[ExerciseQuestion]:
    """`masses` are the sums of the products, before they are divided by 1 - K."""
    asked, kept = frozenset(values), 1 - conflict
    inside = [mass for each, mass in masses.items() if each <= asked]
    meeting = [mass for each, mass in masses.items() if each & asked]
    bel, pl = sum(inside), sum(meeting)
    open_ = min(masses.items(), key=lambda item: -len(item[0]))[1]
    singles = sum(masses.get(frozenset([value]), 0) for value in values)
    slips = {
        "Bel": {
            "Pl given for Bel": pl / kept,
            "the set's own mass given for Bel": masses.get(asked, 0) / kept,
            "the beliefs of its values added": singles / kept,
        },
        "Pl": {
            "Bel given for Pl": bel / kept,
            "the mass of Θ left out": (pl - open_) / kept,
            "1 - Bel given for Pl": 1 - bel / kept,
        },
    }
    for name, terms in (("Bel", inside), ("Pl", meeting)):
        own = {"not normalised": sum(terms), **slips[name]}
        if conflict:
            own["divided by K, not by 1 - K"] = sum(terms) / conflict
        added = " + ".join(f"{term:.4g}" for term in terms) or "0"
        working = f"{f'({added})' if terms[1:] else added} / {kept:.4g}"
        yield ExerciseQuestion(
            f"What is {name}({_braced(values)})?", sum(terms) / kept, working, own
        )


def solution(problem: Problem, with_method: bool) -> Iterator[Block]:
    result = loads(problem.rules).infer()
    method, *working = explanation_document(result.steps(full=True).data)
    if with_method:
        yield method
    for block in working:
        # The frame's heading says nothing here, and the warning names a shell command.
        warns = isinstance(block, Paragraph) and block.tone == "warning"
        if not warns and not isinstance(block, Heading):
            yield block
    if not result.conflict:
        yield Paragraph("The conflict is 0.")
    if problem.pair:
        bel, pl = result.interval(problem.claim(problem.pair))
        yield Paragraph(
            f"For {_braced(problem.pair)}, the sets inside it give Bel = {decimal(bel, 4)}, "
            f"and the sets that meet it give Pl = {decimal(pl, 4)}."
        )
    yield Paragraph(_leaders(result.intervals(problem.setting.frame)))
    yield Paragraph(f"Verdict: {verdict_sentence(result.verdict(problem.setting.frame))}")


def _leaders(intervals: Mapping[str, tuple[float, float]]) -> str:
    """The answer to the last question. The verdict weighs sets too, so it may name fewer rivals."""
    scores = {value: round(bel + pl, 9) for value, (bel, pl) in intervals.items()}
    best = [value for value in scores if scores[value] == max(scores.values())]
    bel = max(intervals[value][0] for value in best)
    rivals = [x for x, (_, pl) in intervals.items() if x not in best and pl >= bel - 1e-9]
    return (
        f"Highest Bel + Pl: {_braced(best)}. Others whose Pl reaches {decimal(bel, 4)}: "
        f"{_braced(rivals) if rivals else 'none'}."
    )
