"""What is compared with what, and the target of each comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, Literal

from benchmarks.measuring import data_folder
from benchmarks.relatives import SIZES

SEED = object()  # stands for each seed in a job's arguments, or for each of a row's `files`
RELEASE = "0.1.0"  # as a row's peer: its job is run by a Python that has this release
Job = tuple[Any, ...]  # `module.function`, then its arguments


@dataclass(frozen=True)
class Row:
    name: str
    ours: Job
    peer: str = ""
    theirs: Job | None = None
    target: float | None = None  # the least ratio of the peer's time to evshell's
    same_work: bool = True  # so that the answers must agree
    summed: int = 0  # the number of seeds over which times are summed, if they are
    megabytes: float | None = None  # the most memory allowed
    limit: float = 40.0  # seconds for each process
    files: tuple[str, ...] = ()  # in the data folder; their paths take the place of seeds
    overall: Literal["each", "sum", "geometric mean"] = "each"  # what must meet the target
    needs: tuple[str, ...] = ()  # the peer's modules or programs
    error: float = 0.0  # the largest difference allowed of an estimate; 0 if it must be exact
    digits: int = 0  # the significant digits to which answers must agree, however small

    def seeds(self, given: Sequence[int]) -> Sequence[int | str]:
        if self.files:
            return [str(data_folder() / name) for name in self.files]
        if SEED not in self.ours:
            return [given[0]]
        return [*given, *islice(count(max(given) + 1), max(self.summed - len(given), 0))]


def with_seed(job: Job, seed: int | str) -> Job:
    return tuple(seed if part is SEED else part for part in job)


def _beside(peer: str, job: str, shape: str, size: int, target: float, summed: int = 0) -> Row:
    args = shape, size, SEED
    name = f"{shape} {size}" + f", {summed} seeds summed" * bool(summed)
    row = Row(name, ("ours.one_case", *args), peer, (job, *args), target, needs=(peer.lower(),))
    # ProbLog takes minutes on some seeds, and a lower bound is enough to meet the target.
    return replace(row, summed=summed, overall="sum", limit=8) if summed else row


def _beyond(shape: str, size: int, *smaller: Any) -> Row:
    peer = f"ProbLog on {smaller[0]} {smaller[1]}"
    ours, theirs = ("ours.one_case", shape, size, SEED), ("peers.problog", *smaller)
    return Row(f"{shape} {size}", ours, peer, theirs, 1, same_work=False, needs=("problog",))


def _table(size: int, peer: str, target: float) -> Row:
    theirs = f"peers.{peer}_table", size, SEED
    ours = "ours.table", size, SEED
    return Row(f"clinic {size}, in memory", ours, peer, theirs, target, needs=(peer,))


def _explained(call: str, shape: str, size: int) -> Row:
    args = shape, size, SEED, 0.5 if call == "next" else 1.0
    ours, theirs = ("ours.explained", call, *args), ("ours.explained", "query", *args)
    return Row(f"{call} on {shape} {size}", ours, "one query", theirs, 1 / 10, same_work=False)


ROWS = [
    _beside("torchbelief", "peers.torchbelief_sparse", "overlap", 42, 3),
    _beside("ProbLog", "peers.problog", "singletons", 50, 50),
    _beyond("singletons", 2000, "singletons", 50, SEED),
    _beside("ProbLog", "peers.problog", "taxonomy", 27, 50),
    _beyond("taxonomy", 729, "taxonomy", 27, SEED),
    _beside("ProbLog", "peers.problog", "plant", 100, 200, summed=5),
    _beyond("plant", 3000, "plant", 50, 1),
    _beyond("advisor", 60, "singletons", 50, SEED),
    _table(8, "torchbelief", 20),
    _table(20, "pybelief", 50),
    Row(
        "clinic 20, CSV to CSV",
        ("files.table", 20, SEED),
        "pybelief",
        ("peers.pybelief_table", 20, SEED),
        20,
        limit=90,
        needs=("pybelief",),
    ),
    _table(40, "pybelief", 30),
    Row(
        "dense masses on 20",
        ("ours.dense", 20, SEED),
        "evtools",
        ("peers.evtools_dense", 20, SEED),
        2,
        needs=("evtools",),
    ),
    Row("small masses", ("ours.small",), "pyds", ("peers.pyds_small",), 1, needs=("pyds",)),
    Row(
        "habitat map, 6,000 x 6,000",
        ("files.habitat", "evshell", 6000),
        "NumPy",
        ("files.habitat", "numpy", 6000),
        3,
        megabytes=400,
        limit=90,
    ),
    Row("start-up", ("ours.start_up",), "import numpy, lark", ("peers.imports",), 1 / 2.5, False),
    *(
        _explained(call, shape, size)
        for call in ("why", "next")
        for shape, size in (("clinic", 40), ("plant", 1000))
    ),
    *(
        Row(f"{shape.__name__} {size}", ("ours.relative", shape.__name__, SEED), limit=20)
        for shape, size in SIZES.items()
    ),
]
