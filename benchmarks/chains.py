"""Long chains with hard spots, tangles that must be estimated, and explanations of both."""

import random

from benchmarks.field_workloads import tangle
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
ROWS: list[object] = []
