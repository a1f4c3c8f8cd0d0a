"""Where exact answers end, shape by shape: `python -m benchmarks.reach`. One run of each size."""

import time

import evshell
from benchmarks import chains, inputs, relatives
from benchmarks.measuring import Measurement, measure
from benchmarks.report import duration, table_line

SIZES = {
    "overlap": (64, 80),
    "singletons": (20_000,),
    "taxonomy": (6561,),
    "plant": (10_000, 30_000),
    "tangle": (1000, 2000),
    "advisor": (80, 100, 1000),
    "negatives": (100, 200),
    "grid": (64, 100),
    "mesh": (60, 100),
}
SEED = 1


def attempt(shape: str, size: int) -> Measurement:
    """Its answer is the error bound, and nothing if the case is refused."""
    if shape in relatives.RELATIVES:
        problem = relatives.make(shape, size, SEED)
        text, answers = problem.text, problem.answers
    elif shape == "tangle":
        text, answers = chains.make(shape, size, SEED)
    else:
        work, answers = inputs.one_case(shape, size, SEED)
        text = str(work)
    result = evshell.loads(text).infer(answers)
    began = time.perf_counter()
    try:
        result.report()
    except evshell.LimitError:
        return Measurement(time.perf_counter() - began)
    return Measurement(time.perf_counter() - began, [result.error])


def outcome(found: Measurement) -> str:
    if not found.answer:
        return found.failure or "refused"
    return f"estimated to {found.answer[0]:.1g}" if found.answer[0] else "exact"


if __name__ == "__main__":
    print(table_line("Work", "Result", "Time", "Peak MB"), table_line(*["---"] * 4), sep="\n")
    for shape, sizes in SIZES.items():
        for size in sizes:
            found = measure("reach.attempt", shape, size, limit=120)
            cells = outcome(found), duration(found.seconds), f"{found.megabytes or 0:,.0f}"
            print(table_line(f"{shape} {size}", *cells), flush=True)
