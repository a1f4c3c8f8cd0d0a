"""Diagnosis on one frame: signs that are seen and signs that are denied, for many diseases."""

import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

import evshell
from benchmarks.field_workloads import Answers, Signs, diagnosis, patient, random_signs, read_signs
from benchmarks.measuring import Measurement, best_of, per_case
from benchmarks.rows import RELEASE, SEED, Row

COLUMBIA = ("tables/columbia_symptoms.csv",)
CASES = 1000
COMPARED = 5  # cases of a table
CLOSE_ENOUGH = 1e-4


def _random(size: int, seed: int, count: int) -> tuple[str, list[Answers]]:
    """Every sign is answered. Patients have one illness and two in turn, with all their signs."""
    rng = random.Random(seed)
    signs = random_signs(size, rng)
    cases = [patient(signs, rng, len(signs), len(signs), 1 + i % 2) for i in range(count)]
    return diagnosis(signs, 0.8), cases


def _columbia(path: str, denied: int, count: int) -> tuple[Signs, list[Answers]]:
    with open(path, encoding="utf-8") as lines:
        signs = read_signs(lines)
    rng = random.Random(denied)
    return signs, [patient(signs, rng, 8, denied) for _ in range(count)]


def _queries(text: str, cases: list[Answers]) -> Measurement:
    """The mean time of a case. A refusal counts for the time that it took."""
    errors = [0.0]

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        figures: list[float] = []
        for case in cases:
            errors.append(1.0)
            with suppress(evshell.LimitError):
                result = kb.infer(case)
                figures += (x for pair in result.intervals("disease").values() for x in pair)
                errors[-1] = result.error
        return figures

    found = best_of(solve, lambda: evshell.loads(text))
    return replace(found, seconds=found.seconds / len(cases), exact=max(errors) <= CLOSE_ENOUGH)


def _table(text: str, cases: list[Answers]) -> Measurement:
    signs = evshell.loads(text).questions
    # 1 is yes, 0 is no, and NaN is unanswered.
    columns = {sign: np.array([case.get(sign, np.nan) for case in cases], float) for sign in signs}

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        found = kb.batch(columns)
        figures = [found[name][:COMPARED] for name in found if name.endswith(("_bel", "_pl"))]
        return np.transpose(figures).ravel().tolist()

    return per_case(best_of(solve, lambda: evshell.loads(text)), len(cases))


def random_queries(size: int, seed: int) -> Measurement:
    """It counts as exact if every case has a bound of 1e-4 or less."""
    return _queries(*_random(size, seed, 4))


def random_table(size: int, seed: int, count: int) -> Measurement:
    return _table(*_random(size, seed, count))


def columbia_queries(path: str) -> Measurement:
    signs, cases = _columbia(path, 30, 6)
    return _queries(diagnosis(signs, 0.5), cases)


def columbia_table(path: str) -> Measurement:
    signs, cases = _columbia(path, 0, CASES)
    return _table(diagnosis(signs, 0.5), cases)


def columbia_loop(path: str) -> Measurement:
    """The same table by Dempster's rule on dictionaries of bit masks."""
    signs, cases = _columbia(path, 0, CASES)
    diseases = sorted({disease for weights in signs.values() for disease in weights})
    bits = {disease: 1 << place for place, disease in enumerate(diseases)}
    everything = sum(bits.values())
    sources = {}
    for sign, weights in signs.items():
        levels = [*sorted(set(weights.values()), reverse=True), 0]
        sources[sign] = {everything: 1 - levels[0]} | {
            sum(bits[d] for d in weights if weights[d] >= high): high - low
            for high, low in pairwise(levels)
        }

    def intervals(case: Answers) -> list[float]:
        masses = {everything: 1.0}
        for sign in case:
            pooled: dict[int, float] = defaultdict(float)
            for first, x in masses.items():
                for second, y in sources[sign].items():
                    if both := first & second:
                        pooled[both] += x * y
            masses = pooled
        total = sum(masses.values())
        plausibility = dict.fromkeys(bits.values(), masses.pop(everything))
        for values, mass in masses.items():
            while values:
                lowest = values & -values
                plausibility[lowest] += mass
                values ^= lowest
        pairs = ((masses.get(bit, 0.0), figure) for bit, figure in plausibility.items())
        return [figure / total for pair in pairs for figure in pair]

    def solve(_: None) -> list[float]:
        found = [intervals(case) for case in cases]
        return [figure for own in found[:COMPARED] for figure in own]

    return per_case(best_of(solve), CASES)


def explained(call: str, size: int, source: Any) -> Measurement:
    """An explanation, or a `query`, of a random case or, with a size of 0, a Columbia one."""
    if size:
        text, (case,) = _random(size, source, 1)
    else:
        signs, (case,) = _columbia(source, 30, 1)
        text = diagnosis(signs, 0.5)
    bounds = evshell.loads(text).infer(case).intervals("disease")
    first, second, *_ = (f'disease is "{d}"' for d in sorted(bounds, key=lambda d: -sum(bounds[d])))
    calls = {
        "query": lambda result: result.intervals("disease"),
        "why": lambda result: result.why(first),
        "whynot": lambda result: result.explain("whynot", second),
        "next": lambda result: result.next_questions(),
        "conflict": lambda result: result.explain("conflict"),
        "sensitivity": lambda result: result.explain("sensitivity", first),
    }

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        calls[call](kb.infer(case))
        return []

    return best_of(solve, lambda: evshell.loads(text))


def allowance(size: int, source: Any) -> Measurement:
    """What an explanation may take: 10 times the query, or 0.2 s."""
    return Measurement(max(10 * explained("query", size, source).seconds, 0.2))


def _explanation(call: str, size: int) -> Row:
    name = f"{call} on " + (f"random_signs {size}" if size else "Columbia, 30 denied")
    ours, theirs = ("diagnosis.explained", call, size, SEED), ("diagnosis.allowance", size, SEED)
    files = () if size else COLUMBIA
    return Row(name, ours, "10 queries, or 0.2 s", theirs, 1, same_work=False, files=files)


def _beside_release(size: int) -> list[Row]:
    """0.1.0 solves these rows one by one, and refuses some, so its queries stand for its table."""
    query, table = ("diagnosis.random_queries", size, SEED), ("diagnosis.random_table", size, SEED)
    name = f"random_signs {size}"
    return [
        Row(name, query, RELEASE, query, 50, same_work=False),
        Row(f"{name}, 1,000 rows", (*table, CASES), RELEASE, query, 500, same_work=False),
    ]


_DENIALS = "diagnosis.columbia_queries", SEED
_ROWS, _LOOP = ("diagnosis.columbia_table", SEED), ("diagnosis.columbia_loop", SEED)
ROWS = [
    *(row for size in (40, 100, 300) for row in _beside_release(size)),
    Row("Columbia, 30 denied", _DENIALS, RELEASE, _DENIALS, 10, files=COLUMBIA),
    Row("Columbia, 1,000 rows", _ROWS, "a loop over dictionaries", _LOOP, 3, files=COLUMBIA),
    *(
        _explanation(call, size)
        for size in (300, 0)
        for call in ("why", "whynot", "next", "conflict", "sensitivity")
    ),
]
