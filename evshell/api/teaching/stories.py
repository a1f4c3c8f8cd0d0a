"""Problems on Bayes's rule and on certainty factors, drawn from a seed.

Changing the stories, or how they are drawn from, changes the problems that teachers have set.
"""

from dataclasses import dataclass
from random import Random

from evshell.api.teaching.questions import ExerciseQuestion, one_of, sample, tells_slips_apart
from evshell.render.document import Block, Listing, Paragraph, Table


@dataclass(frozen=True, slots=True)
class Story:
    title: str
    things: str
    hypothesis: str
    signs: tuple[str, ...]  # four that speak for it
    doubt: str  # and one that speaks against it


@dataclass(frozen=True, slots=True)
class StoryProblem:
    seed: int
    title: str
    statement: tuple[Block, ...]
    method: str
    questions: tuple[ExerciseQuestion, ...]
    rules: str  # as a knowledge base, whose `case` holds the findings


_STORIES = (
    Story("The survey", "sites", "ore", ("granite", "veins", "staining", "faults"), "clay"),
    Story("The clinic", "patients", "flu", ("fever", "aches", "cough", "chills"), "sneezing"),
    Story("The inbox", "messages", "spam", ("links", "urgency", "prizes", "typos"), "signature"),
    Story("The orchard", "trees", "blight", ("spots", "wilting", "cankers", "ooze"), "fruit"),
    Story("The workshop", "pumps", "wear", ("noise", "heat", "leaks", "shaking"), "pressure"),
)
_TENTHS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def bayes_problem(seed: int) -> StoryProblem:
    random = Random(seed)
    story = one_of(random, _STORIES)
    signs = sample(random, story.signs, 2)
    while True:
        prior = one_of(random, (0.05, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4))
        rates = [
            (
                one_of(random, (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9)),
                one_of(random, (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)),
            )
            for _ in signs
        ]
        questions = _bayes_questions(story.hypothesis, signs, prior, rates)
        if tells_slips_apart(questions):
            break
    h, table = story.hypothesis, list(zip(signs, rates, strict=True))
    statement = (
        Paragraph(
            f"Of all {story.things}, {prior:.0%} have {h}. The table gives the chance of each sign "
            f"with {h} and without it. In either case, the signs are independent."
        ),
        Table(
            ("sign", f"P(sign | {h})", f"P(sign | no {h})"),
            [(sign, f"{hit:g}", f"{alarm:g}") for sign, (hit, alarm) in table],
            "lrr",
        ),
    )
    rules = [
        f'title "{story.title} (seed {seed})"',
        f"frame {h}",
        f"prior {h} = {{yes: {prior:g}, no: {1 - prior:g}}}",
        *(f"input {sign}" for sign in signs),
        *(
            f"if {sign} then {h} ls {hit:g} / {alarm:g} ln {1 - hit:g} / {1 - alarm:g}"
            for sign, (hit, alarm) in table
        ),
        f"case problem:\n  given {signs[0]} = yes, {signs[1]} = no",
        f"  expect bayes {h}: {questions[-1].value:.4f}",
    ]
    method = (
        "P(H|E) = P(H) P(E|H) / P(E). In odds, O = P / (1 - P): a sign that is present multiplies "
        "them by LS = P(E|H) / P(E|not H), and one that is absent by LN = P(not E|H) / "
        "P(not E|not H). Then P = O / (1 + O)."
    )
    return StoryProblem(seed, story.title, statement, method, questions, "\n".join(rules))


def _chance(odds: float) -> float:
    return odds / (1 + odds)


def _bayes_questions(
    h: str, signs: list[str], prior: float, rates: list[tuple[float, float]]
) -> tuple[ExerciseQuestion, ...]:
    (seen, absent), ((hit, alarm), (hit2, alarm2)) = signs, rates
    total = prior * hit + (1 - prior) * alarm
    ls, ln, odds = hit / alarm, (1 - hit2) / (1 - alarm2), prior / (1 - prior)
    return (
        ExerciseQuestion(
            f"What is P({seen}), the chance of {seen} in one taken at random?",
            total,
            f"{prior:g} x {hit:g} + {1 - prior:g} x {alarm:g}",
            {
                "the false alarms left out": prior * hit,
                "the base rate forgotten": (hit + alarm) / 2,
            },
        ),
        ExerciseQuestion(
            f"What is P({h} | {seen})?",
            prior * hit / total,
            f"{prior:g} x {hit:g} / {total:.4g}",
            {
                "the base rate forgotten": hit / (hit + alarm),
                "P(E|H) given for P(H|E)": hit,
                "not divided by the total": prior * hit,
                "odds given for a probability": odds * ls,
            },
        ),
        ExerciseQuestion(
            f"What is LS, the sufficiency ratio, of {seen}?",
            ls,
            f"{hit:g} / {alarm:g}",
            {"the ratio upside down": 1 / ls, "LN given for LS": (1 - hit) / (1 - alarm)},
            odds=True,
        ),
        ExerciseQuestion(
            f"What is LN, the necessity ratio, of {absent}?",
            ln,
            f"{1 - hit2:g} / {1 - alarm2:g}",
            {
                "the ratio upside down": 1 / ln,
                "LS given for LN": hit2 / alarm2,
                "LN taken as 1 / LS": alarm2 / hit2,
            },
            odds=True,
        ),
        ExerciseQuestion(
            f"What is P({h} | {seen}, no {absent})?",
            _chance(odds * ls * ln),
            f"The odds are {prior:g} / {1 - prior:g} x {ls:.4g} x {ln:.4g} = {odds * ls * ln:.4g}, "
            f"and {odds * ls * ln:.4g} / {1 + odds * ls * ln:.5g}",
            {
                "the base rate forgotten": _chance(ls * ln),
                "the absent sign ignored": _chance(odds * ls),
                "LS used for an absent sign": _chance(odds * ls * hit2 / alarm2),
                "odds given for a probability": odds * ls * ln,
                "the prior probability used as odds": _chance(prior * ls * ln),
            },
        ),
    )


def certainty_problem(seed: int) -> StoryProblem:
    random = Random(seed)
    story = one_of(random, _STORIES)
    while True:
        strengths = [one_of(random, _TENTHS) for _ in range(3)]
        answers = [one_of(random, _TENTHS) for _ in range(5)]
        questions = _certainty_questions(story.hypothesis, strengths, answers)
        if tells_slips_apart(questions):
            break
    h, (a, b, c, d), signs = story.hypothesis, story.signs, (*story.signs, story.doubt)
    written = [
        f"rule R1: if {a} and {b} then {h} @ {strengths[0]}",
        f"rule R2: if {c} or {d} then {h} @ {strengths[1]}",
        f"rule R3: if {story.doubt} then not {h} @ {strengths[2]}",
    ]
    statement = (
        Paragraph(
            f"An adviser like MYCIN looks for {h} in {story.things}. It has three rules, each with "
            "its strength after the @, and the user has given a certainty factor for each sign."
        ),
        Listing("\n".join(written), rules=True),
        Table(("sign", *signs), [("CF", *map(str, answers))], "lrrrrr"),
    )
    given = ", ".join(f"{sign} = yes @ {cf}" for sign, cf in zip(signs, answers, strict=True))
    rules = [
        f'title "{story.title} (seed {seed})"',
        f"frame {h}",
        *(f"input {sign}" for sign in signs),
        *written,
        f"case problem:\n  given {given}\n  expect cf {h}: {questions[-1].value:.4f}",
    ]
    method = (
        "A rule gives its strength times its premise's factor: the least over `and`, the greatest "
        "over `or`. MB pools the rules in favour by a + b - ab, and MD those against."
    )
    return StoryProblem(seed, story.title, statement, method, questions, "\n".join(rules))


def _certainty_questions(
    h: str, strengths: list[float], answers: list[float]
) -> tuple[ExerciseQuestion, ...]:
    (s1, s2, s3), (a, b, c, d, e) = strengths, answers
    first, second, md = s1 * min(a, b), s2 * max(c, d), s3 * e
    mb = first + second - first * second
    return (
        ExerciseQuestion(
            f"What certainty factor does R1 alone give to {h}?",
            first,
            f"{s1} x min({a}, {b})",
            {
                "the greatest taken for `and`": s1 * max(a, b),
                "the conditions multiplied": s1 * a * b,
                "the rule's strength left out": min(a, b),
            },
        ),
        ExerciseQuestion(
            f"What certainty factor does R2 alone give to {h}?",
            second,
            f"{s2} x max({c}, {d})",
            {
                "the least taken for `or`": s2 * min(c, d),
                "the conditions pooled as if they were rules": s2 * (c + d - c * d),
                "the rule's strength left out": max(c, d),
            },
        ),
        ExerciseQuestion(
            f"What is MB, the measure of belief in {h}?",
            mb,
            f"{first:g} + {second:g} - {first:g} x {second:g}",
            {
                "the factors added, without taking off their product": first + second,
                "the greater factor taken alone": max(first, second),
                "the factors multiplied": first * second,
            },
        ),
        ExerciseQuestion(
            f"What is MD, the measure of disbelief in {h}?",
            md,
            f"{s3} x {e}",
            {"MD given a minus sign": -md, "the premise's factor left out": s3},
        ),
        ExerciseQuestion(
            f"What is the certainty factor of {h}, by (MB - MD) / (1 - min(MB, MD))?",
            (mb - md) / (1 - min(mb, md)),
            f"({mb:g} - {md:g}) / (1 - {min(mb, md):g})",
            {
                "MB - MD not divided": mb - md,
                "divided by 1 less the greater": (mb - md) / (1 - max(mb, md)),
                "the evidence against pooled as if in favour": mb + md - mb * md,
            },
        ),
    )
