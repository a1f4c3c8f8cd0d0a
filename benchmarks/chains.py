"""Long chains with hard spots, tangles that must be estimated, and explanations of both."""

import random

import evshell
from benchmarks.field_workloads import tangle
from benchmarks.measuring import Measurement, best_of
from benchmarks.rows import SEED, Row
from benchmarks.workloads import Rule, Workload, mass, plant

SPOTS = 4


def short_cycles(work: Workload, rng: random.Random) -> None:
    """The last state of a few units feeds their first."""
    for unit in rng.sample(range(len(work.inputs) // 3), SPOTS):
        work.rules.append(Rule([f"u{unit}_t3"], f"u{unit}_t0", ["yes"], mass(rng)))


def long_cycles(work: Workload, rng: random.Random) -> None:
    """A few runs of 30 units, each a chain whose end feeds its start."""
    for start in rng.sample(range(0, len(work.inputs) // 3 - 30, 40), SPOTS):
        ring = [f"u{unit}_t1" for unit in range(start, start + 30, 2)]
        for cause, effect in zip(ring, ring[1:] + ring[:1], strict=True):
            work.rules.append(Rule([cause], effect, ["yes"], mass(rng)))


def denials(work: Workload, rng: random.Random) -> None:
    """In a few units, one state speaks against another."""
    for unit in rng.sample(range(len(work.inputs) // 3), SPOTS):
        work.rules.append(Rule([f"u{unit}_t1"], f"u{unit}_t2", ["no"], mass(rng)))


def cases(work: Workload, rng: random.Random) -> None:
    """A few states tell of the fault both when they hold and when they do not."""
    for unit in rng.sample(range(len(work.inputs) // 3), SPOTS):
        faults = rng.sample(work.frames["fault"], 3)
        work.rules.append(Rule([f"not u{unit}_t{rng.randrange(3)}"], "fault", faults, mass(rng)))


HARD_SPOTS = {spot.__name__: spot for spot in (short_cycles, long_cycles, denials, cases)}


def make(shape: str, size: int, seed: int) -> tuple[str, dict[str, str]]:
    """A tangle, a plant, or a plant with one kind of hard spot; and its case."""
    rng = random.Random(seed)
    if shape == "tangle":
        text, answers = tangle(size, rng)
        return text, {name: "yes" if answer else "no" for name, answer in answers.items()}
    work = plant(size, rng)
    (case,) = work.cases(1, rng)
    if shape != "plant":
        HARD_SPOTS[shape](work, rng)
    return str(work), case


def case(shape: str, size: int, seed: int) -> Measurement:
    """Bel and Pl of each value of the fault."""
    text, answers = make(shape, size, seed)

    def work(kb: evshell.KnowledgeBase) -> list[float]:
        result = kb.infer(answers, exact=True)
        return [bound for interval in result.intervals("fault").values() for bound in interval]

    return best_of(work, lambda: evshell.loads(text))


def _with_hard_spots(shape: str) -> Row:
    name = f"plant 3000 with {shape.replace('_', ' ')}"
    ours, theirs = ("chains.case", shape, 3000, SEED), ("chains.case", "plant", 3000, SEED)
    return Row(name, ours, "the plant without them", theirs, 1 / 3, same_work=False)


def explained(call: str, shape: str, size: int, seed: int) -> Measurement:
    """A plain `query` of one proposition, or an explanation of it. `next` has half the answers."""
    text, answers = make(shape, size, seed)
    asked = "f3_0" if shape == "tangle" else "fault is h0"
    given = dict(list(answers.items())[::2]) if call.startswith("next") else answers
    calls = {
        "query": lambda result: result.interval(asked),
        "why": lambda result: result.why(asked),
        "whynot": lambda result: result.whynot(asked),
        "sensitivity": lambda result: result.sensitivity(asked),
        "conflict": lambda result: result.conflicts(),
        "next": lambda result: result.next_questions(),
        "next's query": lambda result: result.report(mode="ds"),
    }

    def work(kb: evshell.KnowledgeBase) -> list[float]:
        calls[call](kb.infer(given))
        return []

    return best_of(work, lambda: evshell.loads(text))


def _explained(call: str, shape: str, size: int) -> Row:
    query = "next's query" if call == "next" else "query"
    ours, theirs = (("chains.explained", each, shape, size, SEED) for each in (call, query))
    name = f"{call} on {shape.replace('_', ' ')} {size}"
    return Row(name, ours, "one query", theirs, 1 / 10, same_work=False, limit=120)


ROWS = [
    *map(_with_hard_spots, HARD_SPOTS),
    *(
        _explained(call, shape, size)
        for shape, size in (("short_cycles", 3000), ("tangle", 1000))
        for call in ("why", "whynot", "sensitivity", "conflict", "next")
    ),
]
