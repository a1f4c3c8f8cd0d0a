"""The seeded inputs that evshell and its peers share."""

import random

import numpy as np
from numpy.typing import NDArray

from benchmarks.tables import STRETCH, random_cases
from benchmarks.workloads import SHAPES, Rule, Workload

COMPARED = 200  # the cases of a table, or subsets of a dense result, whose answers are compared
SMALL = {("flu", "cold"): 0.6}, {("cold",): 0.3, ("pneumonia",): 0.2}
DISEASES = ("flu", "cold", "pneumonia")
REPEATS = 5000


def one_case(shape: str, size: int, seed: int) -> tuple[Workload, dict[str, str]]:
    rng = random.Random(seed)
    work = SHAPES[shape](size, rng)
    return work, work.cases(1, rng)[0]


def table(size: int, seed: int, count: int) -> tuple[Workload, NDArray[np.bool_]]:
    """A clinic, with cases by inputs. They are the first rows of the CSV that is timed too."""
    work = one_case("clinic", size, seed)[0]
    stretches = (random_cases(work, STRETCH, seed + start) for start in range(0, count, STRETCH))
    return work, np.hstack([[*columns.values()] for columns in stretches]).T[:count]


def mask_of(rule: Rule, work: Workload) -> int:
    faults = work.frames["fault"]
    return sum(1 << i for i, fault in enumerate(faults) if (fault in rule.values) != rule.negated)


def dense_pair(size: int, seed: int) -> NDArray[np.float64]:
    masses = np.random.default_rng(seed).random((2, 1 << size))
    masses[:, 0] = 0
    return masses / masses.sum(axis=1, keepdims=True)


def dense_sample(masses: NDArray[np.float64]) -> list[float]:
    """The masses of the first subsets, which hold the most, and of others spread over the rest."""
    return [*masses[:COMPARED].tolist(), *masses[:: len(masses) // COMPARED].tolist()]
