"""Bayesian networks, imported from BIF, beside pyAgrum's lazy propagation."""

import gzip
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import evshell
from benchmarks.measuring import Measurement, best_of, per_case
from benchmarks.rows import SEED, Row
from evshell.importers.bif import read_network

FILES = (
    *("child.bif", "alarm.bif", "water.bif.gz", "barley.bif.gz", "hailfinder.bif.gz"),
    *("win95pts.bif.gz", "pathfinder.bif.gz", "pigs.bif.gz"),
)
LEAVES, CASES, ROWS_IN_TABLE = 5, 10, 1000
Answers = dict[str, str]


def generated(sizes: list[int], parents: list[list[int]], seed: int) -> str:
    """A BIF with random tables, in which each row gives a few neighbouring values a chance."""
    rng = random.Random(seed)
    lines = ["network generated { }"]
    for i, size in enumerate(sizes):
        states = ", ".join(f"v{value}" for value in range(size))
        lines.append(f"variable x{i} {{ type discrete [ {size} ] {{ {states} }}; }}")
    for i, (size, own) in enumerate(zip(sizes, parents, strict=True)):
        given = " | " + ", ".join(f"x{parent}" for parent in own) if own else ""
        lines.append(f"probability ( x{i}{given} ) {{")
        for values in product(*(range(sizes[parent]) for parent in own)):
            first = rng.randrange(size)
            weights = [rng.random() * ((value - first) % size < 5) for value in range(size)]
            total = sum(weights)
            head = f"({', '.join(f'v{value}' for value in values)})" if own else "table"
            lines.append(f"  {head} {', '.join(f'{w / total:.7g}' for w in weights)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def like_mildew(seed: int) -> str:
    """35 variables of up to 100 values, in stages, with some 550,000 probabilities."""
    sizes, parents = [20, 5, 30], [[], [0], []]
    for matter in (50, 80, 100, 100):
        leaves, mildew, before = len(sizes) - 3, len(sizes) - 2, len(sizes) - 1
        new = len(sizes)
        sizes += [4, 4, 4, 4, 22, 20, 5, matter]
        parents += [[], [], [], [leaves, new, new + 1], [leaves, new + 1, new + 2]]
        parents += [[leaves, mildew], [mildew, new + 3], [before, new + 4]]
    return generated(sizes, parents, seed)


def like_diabetes(seed: int) -> str:
    """413 variables of up to 21 values, in 24 linked slices, with some 460,000 probabilities."""
    sizes, parents = [5, 11, 21, 11, 11], [[], [], [], [], []]
    glucose, gut = 1, 2
    for _ in range(24):
        n = len(sizes)
        sizes += [11, 21, 17, 11, 11, 19, 6, 11, 11, 11, 13, 13, 14, 15, 21, 11, 11]
        parents += [[], [gut, n], [n + 1], [], [n + 3, 0], [glucose, n + 4], [glucose], [glucose]]
        parents += [[n + 7, n + 6], [n + 4, 0], [n + 5], [n + 8, n + 10], [n + 11, n + 9]]
        parents += [[n + 2, n + 12], [n + 1], [glucose, n + 13], [n + 15]]
        glucose, gut = n + 15, n + 14
    return generated(sizes, parents, seed)


@contextmanager
def _bif(source: str | int, shape: str = "") -> Iterator[Path]:
    """A plain file in which no state has a character that pyAgrum refuses."""
    if shape:
        text = {"mildew": like_mildew, "diabetes": like_diabetes}[shape](int(source))
    else:
        data = Path(str(source)).read_bytes()
        text = (gzip.decompress(data) if str(source).endswith(".gz") else data).decode()
        text = re.sub(r"[^\s,(){};]*[/<>+][^\s,(){};]*|\b\d+-\d\w*", _plain, text)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.bif")
        path.write_text(text, encoding="utf-8")
        yield path


def _plain(word: re.Match[str]) -> str:
    is_number = re.fullmatch(r"[\d.]+[eE][-+]\d+", word[0])
    return word[0] if is_number else "s" + word[0].encode().hex()


def _cases(path: Path, count: int, same_leaves: bool) -> list[Answers]:
    """Answers to five leaves, drawn from the network itself so that they are possible."""
    network, rng = read_network(path.read_text("utf-8"), path.name), random.Random(0)
    inner = {parent for own in network.parents.values() for parent in own}
    leaves = [name for name in network.states if name not in inner]
    order = list(TopologicalSorter(network.parents).static_order())
    cases, seen = [], list[str]()
    for _ in range(count):
        if not (seen and same_leaves):
            seen = rng.sample(leaves, min(LEAVES, len(leaves)))
        world: Answers = {}
        for name in order:
            row = network.tables[name][tuple(world[parent] for parent in network.parents[name])]
            (world[name],) = rng.choices(network.states[name], row)
        cases.append({name: world[name] for name in seen})
    return cases


def marginals(source: str | int, shape: str = "") -> Measurement:
    with _bif(source, shape) as path:
        kb, cases = evshell.import_file(path).kb, _cases(path, CASES, same_leaves=False)
    frames = sorted(kb.frames)

    def work(_: None) -> list[float]:
        for answers in cases:
            result = kb.infer(answers)
            found = [result.intervals(frame) for frame in frames]
        return [bel for intervals in found for bel, _ in intervals.values()]

    kb.infer()
    return per_case(best_of(work), CASES)


def table(source: str) -> Measurement:
    with _bif(source) as path:
        kb, cases = evshell.import_file(path).kb, _cases(path, ROWS_IN_TABLE, same_leaves=True)
    columns = {name: [case[name] for case in cases] for name in cases[0]}
    by_frame = sorted(kb.queries, key=lambda query: query.whole.name if query.whole else "")
    wanted = [query.column for query in by_frame]

    def work(_: None) -> list[float]:
        found = kb.batch(columns)
        return [found[f"{column}_bel"][0] for column in wanted]

    kb.infer()
    return per_case(best_of(work), ROWS_IN_TABLE)


def extended(source: str, more: bool) -> Measurement:
    """A report on each case. With `more`, a further rule concludes a further frame."""
    with _bif(source) as path:
        made, cases = evshell.import_file(path), _cases(path, 3, same_leaves=False)
    frame = made.kb.variables[list(made.kb.frames)[-1]]
    rule = f'\nframe act\nif "{frame.name}" is "{frame.values[0]}" then act @ 0.8\nquery act'
    kb = evshell.loads(made.text + rule * more)

    def work(_: None) -> list[float]:
        for answers in cases:
            kb.infer(answers).report()
        return []

    return per_case(best_of(work), len(cases))


def load(source: str | int, shape: str = "") -> Measurement:
    with _bif(source, shape) as path:
        rules = path.with_suffix(".ev")
        rules.write_text(evshell.import_file(path).text, encoding="utf-8")
        return best_of(lambda _: [len(evshell.load(rules).frames)])


def _propagation(path: Path) -> Any:
    import pyagrum

    network = pyagrum.loadBN(str(path))
    engine, names = pyagrum.LazyPropagation(network), sorted(network.names())

    def posteriors(answers: Answers) -> list[Any]:
        engine.setEvidence(answers)
        engine.makeInference()
        return [engine.posterior(name) for name in names]

    posteriors.network = network  # type: ignore[attr-defined]  # the engine does not keep it alive
    return posteriors


def _peer(path: Path, cases: list[Answers]) -> Measurement:
    """The last case's figures are compared."""
    posteriors = _propagation(path)

    def work(_: None) -> list[float]:
        for answers in cases:
            found = posteriors(answers)
        return list(np.concatenate([tensor.toarray() for tensor in found]).tolist())

    return per_case(best_of(work), len(cases))


def pyagrum_marginals(source: str | int, shape: str = "") -> Measurement:
    with _bif(source, shape) as path:
        return _peer(path, _cases(path, CASES, same_leaves=False))


def pyagrum_table(source: str) -> Measurement:
    """Every row costs it about the same, so the first twenty stand for all."""
    with _bif(source) as path:
        return _peer(path, _cases(path, 2 * CASES, same_leaves=True)[::-1])


def pyagrum_load(source: str | int, shape: str = "") -> Measurement:
    import pyagrum

    with _bif(source, shape) as path:
        return best_of(lambda _: [pyagrum.loadBN(str(path)).size()])


def _row(name: str, job: str, target: float, *shape: str, files: tuple[str, ...] = ()) -> Row:
    return Row(
        name,
        (f"networks.{job}", SEED, *shape),
        "pyAgrum",
        (f"networks.pyagrum_{job}", SEED, *shape),
        target,
        limit=120,
        files=tuple(f"networks/{file}" for file in files),
        overall="geometric mean",
        needs=("pyagrum",),
        digits=4,  # pyAgrum reads a BIF's numbers as float32, and does not rescale its rows
    )


ROWS = [
    _row("networks, all marginals", "marginals", 2, files=FILES),
    _row("networks, 1,000 rows", "table", 20, files=FILES),
    Row(
        "pathfinder with a further rule",
        ("networks.extended", SEED, True),
        "the network alone",
        ("networks.extended", SEED, False),
        1 / 10,
        same_work=False,
        files=("networks/pathfinder.bif.gz",),
    ),
    _row("loading barley", "load", 1 / 10, files=("barley.bif.gz",)),
    _row("a network like mildew", "marginals", 2, "mildew"),
    *(_row(f"loading a network like {s}", "load", 1 / 10, s) for s in ("mildew", "diabetes")),
]
