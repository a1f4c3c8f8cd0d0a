"""The peers' side of each row. An answer is Bel and Pl of h0, then of h1, and so on."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace

from benchmarks import inputs
from benchmarks.measuring import Measurement, best_of, per_case, ready
from benchmarks.workloads import Workload


def problog_text(work: Workload, case: dict[str, str]) -> str:
    """A fired rule puts out the hypotheses that it excludes; not all of them are out."""
    faults = work.frames["fault"]
    lines = [f"{name} :- fail." for name in work.frames if name != "fault"]
    lines += [f"out({fault}) :- fail." for fault in faults]
    for i, rule in enumerate(work.rules):
        if any(case.get(premise) == "no" for premise in rule.premises):
            continue
        body = ", ".join(premise for premise in rule.premises if premise not in case)
        head = f"r{i}" if rule.target == "fault" else rule.target
        lines.append(f"{rule.mass}::{head}{f' :- {body}' if body else ''}.")
        if rule.target == "fault":
            lines += [f"out({h}) :- r{i}." for h in faults if (h in rule.values) == rule.negated]
    lines.append(f"none :- {', '.join(f'out({h})' for h in faults)}. evidence(none, false).")
    for fault in faults:
        others = ", ".join(f"out({h})" for h in faults if h != fault)
        lines.append(f"only({fault}) :- {others}. query(only({fault})). query(out({fault})).")
    return "\n".join(lines)


def problog(shape: str, size: int, seed: int) -> Measurement:
    """Grounding, compiling to an SDD and evaluating. Parsing is loading, as for evshell."""
    from problog.engine import DefaultEngine
    from problog.program import PrologString
    from problog.sdd_formula import SDD

    work, case = inputs.one_case(shape, size, seed)
    text = problog_text(work, case)

    def load() -> object:
        database = DefaultEngine().prepare(PrologString(text))
        ready()
        return database

    def solve(database: object) -> list[float]:
        found = {str(term): p for term, p in SDD.create_from(database).evaluate().items()}
        faults = work.frames["fault"]
        return [x for h in faults for x in (found[f"only({h})"], 1 - found[f"out({h})"])]

    return best_of(solve, load)


def _on_best_threads(timed: Callable[[], Measurement]) -> Measurement:
    """torch may be quicker on one thread than on all."""
    import torch

    torch.set_grad_enabled(False)
    found = []
    for threads in {torch.get_num_threads(), 1}:
        torch.set_num_threads(threads)
        found.append(timed())
    return min(found, key=lambda each: each.seconds)


def torchbelief_sparse(shape: str, size: int, seed: int) -> Measurement:
    """Normalised once, at the end, which is quicker than `dempster` at each step."""
    import torch
    from torchbelief.sparse import SparseMass

    work, _ = inputs.one_case(shape, size, seed)
    count = len(work.frames["fault"])
    singles = 1 << torch.arange(count)

    def load() -> list[SparseMass]:
        ready()
        return [
            SparseMass.simple_support(count, inputs.mask_of(r, work), r.mass) for r in work.rules
        ]

    def solve(sources: list[SparseMass]) -> list[float]:
        pooled = sources[0]
        for source in sources[1:]:
            pooled = pooled.conjunctive(source)
        bounds = torch.stack([pooled.belief(singles), pooled.contour()], dim=1)
        return (bounds / pooled.weight[pooled.focal != 0].sum()).flatten().tolist()

    return _on_best_threads(lambda: best_of(solve, load))


def torchbelief_table(size: int, seed: int) -> Measurement:
    """In blocks of cases: the fired rules' commonalities multiply, and are turned back once."""
    import torch
    from torchbelief import Frame, decision, mass, transforms

    work, cases = inputs.table(size, seed, 16_384)
    frame = Frame(size)

    certain = torch.stack(
        [mass.categorical(frame, inputs.mask_of(r, work), dtype=torch.float64) for r in work.rules]
    )
    weights = torch.tensor([[rule.mass] for rule in work.rules], dtype=torch.float64)
    logs = torch.log1p(weights * (transforms.commonality(certain, frame) - 1))

    def block(fired: torch.Tensor) -> torch.Tensor:
        masses = transforms.mass_from_commonality((fired @ logs).exp(), frame)
        masses[:, 0] = 0
        return torch.stack(decision.interval(masses / masses.sum(1, keepdim=True), frame), dim=2)

    def solve(_: None) -> list[float]:
        bounds = torch.cat([block(rows) for rows in torch.from_numpy(cases).double().split(512)])
        return bounds[: inputs.COMPARED].flatten().tolist()

    return per_case(_on_best_threads(lambda: best_of(solve)), len(cases))


def pybelief_table(size: int, seed: int) -> Measurement:
    """Each rule's mass function is built once, and those that fire are combined."""
    from pybelief import MassFunction

    work, cases = inputs.table(size, seed, 40_000 // size)
    faults, rows = work.frames["fault"], [row.nonzero()[0].tolist() for row in cases]
    whole, singles = (1 << size) - 1, [1 << i for i in range(size)]
    sources = [
        MassFunction(faults, {inputs.mask_of(rule, work): rule.mass, whole: 1 - rule.mass})
        for rule in work.rules
    ]

    def diagnose(fired: list[int]) -> list[float]:
        pooled = sources[fired[0]] if fired else MassFunction(faults)
        for rule in fired[1:]:
            pooled &= sources[rule]
        return [x for h in singles for x in (pooled[h], pooled.plausibility(h))]

    def solve(_: None) -> list[float]:
        return [x for bounds in [*map(diagnose, rows)][: inputs.COMPARED] for x in bounds]

    return per_case(best_of(solve), len(cases))


def evtools_dense(size: int, seed: int) -> Measurement:
    """The bare transforms: its `DSVector` would spend far longer making a dict of the result."""
    from evtools.conversions import mtoq, qtom

    first, second = inputs.dense_pair(size, seed)

    def solve(_: None) -> list[float]:
        masses = qtom(mtoq(first) * mtoq(second))
        masses[0] = 0
        return inputs.dense_sample(masses / masses.sum())

    return best_of(solve)


def pyds_small() -> Measurement:
    from pyds import MassFunction

    first, second = ({**given, inputs.DISEASES: 1 - sum(given.values())} for given in inputs.SMALL)

    def solve(_: None) -> list[float]:
        for _ in range(inputs.REPEATS):
            pooled = MassFunction(first) & MassFunction(second)
            bounds = [pooled.bel(("cold",)), pooled.pl(("flu", "cold"))]
        return bounds

    found = best_of(solve)
    return replace(found, seconds=found.seconds / inputs.REPEATS)


def imports() -> Measurement:
    def start(_: None) -> list[float]:
        subprocess.run([sys.executable, "-c", "import numpy, lark"], check=True)
        return []

    return best_of(start)
