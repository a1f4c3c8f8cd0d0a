"""evshell's side of each row, through its public interfaces alone."""

import subprocess
import sys
from dataclasses import replace

import numpy as np

import evshell
from benchmarks import inputs, relatives
from benchmarks.measuring import Measurement, best_of, per_case, ready

CASES = 500_000


def _consult(text: str, answers: dict[str, str]) -> Measurement:
    """From a freshly loaded knowledge base to Bel and Pl of all that it queries."""
    exact = []

    def load() -> evshell.KnowledgeBase:
        kb = evshell.loads(text)
        ready()
        return kb

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        result = kb.infer(answers)
        if all(query.whole and query.whole.name == "fault" for query in kb.queries):
            bounds = list(result.intervals("fault").values())
        else:
            bounds = [row.figures["ds"] for row in result.report().rows]
        exact.append(result.exact)
        return [x for pair in bounds for x in pair]

    return replace(best_of(solve, load), exact=all(exact))


def one_case(shape: str, size: int, seed: int) -> Measurement:
    work, case = inputs.one_case(shape, size, seed)
    return _consult(str(work), case)


def relative(shape: str, seed: int) -> Measurement:
    problem = relatives.make(shape, seed=seed)
    return _consult(problem.text, problem.answers)


def table(size: int, seed: int) -> Measurement:
    work, cases = inputs.table(size, seed, CASES)
    columns = {name: cases[:, i] for i, name in enumerate(work.inputs)}
    names = [f"fault_{h}_{bound}" for h in work.frames["fault"] for bound in ("bel", "pl")]

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        found = kb.batch(columns)
        return np.transpose([found[name][: inputs.COMPARED] for name in names]).ravel().tolist()

    return per_case(best_of(solve, lambda: evshell.loads(str(work))), CASES)


def explained(call: str, shape: str, size: int, seed: int, answered: float) -> Measurement:
    """`why` the leading fault, `next` or a plain `query`, with a share of the inputs answered."""
    work, case = inputs.one_case(shape, size, seed)
    draws = np.random.default_rng(seed).random(len(case))
    given = {name: case[name] for name, draw in zip(case, draws, strict=True) if draw < answered}
    bounds = evshell.loads(str(work)).infer(given).intervals("fault")
    leader = max(bounds, key=lambda fault: sum(bounds[fault]))
    calls = {
        "query": lambda result: result.intervals("fault"),
        "why": lambda result: result.why(f"fault is {leader}"),
        "next": lambda result: result.next_questions(),
    }

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        calls[call](kb.infer(given))
        return []

    return best_of(solve, lambda: evshell.loads(str(work)))


def dense(size: int, seed: int) -> Measurement:
    """Arrays in and an array out, validated."""
    frame, (first, second) = evshell.Frame(range(size)), inputs.dense_pair(size, seed)

    def solve(_: None) -> list[float]:
        pooled = evshell.Mass.from_array(frame, first) & evshell.Mass.from_array(frame, second)
        return inputs.dense_sample(pooled.to_array())

    return best_of(solve)


def small() -> Measurement:
    from evshell import Frame, Mass

    frame, (first, second) = Frame(inputs.DISEASES), inputs.SMALL

    def solve(_: None) -> list[float]:
        for _ in range(inputs.REPEATS):
            pooled = Mass(frame, first) & Mass(frame, second)
            bounds = [pooled.bel("cold"), pooled.pl(("flu", "cold"))]
        return bounds

    found = best_of(solve)
    return replace(found, seconds=found.seconds / inputs.REPEATS)


def start_up() -> Measurement:
    command = [sys.executable, "-m", "evshell", "query", "zadeh"]

    def start(_: None) -> list[float]:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return []

    return best_of(start)
