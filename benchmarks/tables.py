"""Cases a second on the `clinic` workloads: in memory, and from file to file with peak memory.

    python -m benchmarks.tables [--rows N] [--formats csv parquet ...] [--seed N]

Where pybelief is installed it runs beside them, and the answers are compared.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import evshell
from benchmarks.workloads import Workload, clinic

PEER_CASES = 1000
STRETCH = 50_000


def random_cases(work: Workload, count: int, seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    return {name: rng.random(count) < work.yes_rate for name in work.inputs}


def peer_rate(work: Workload, cases: dict[str, np.ndarray], results: dict) -> float | None:
    """Pybelief in a loop over the first cases, giving Bel and Pl of every value."""
    if not find_spec("pybelief"):
        return None
    from pybelief import MassFunction

    values = work.frames["fault"]
    whole = frozenset(values)
    masses = [
        MassFunction(values, named_focal_elements={frozenset(r.values): r.mass, whole: 1 - r.mass})
        for r in work.rules
    ]
    vacuous = MassFunction(values, named_focal_elements={whole: 1.0})
    rows = np.array([cases[rule.premises[0]][:PEER_CASES] for rule in work.rules]).T.tolist()
    found, began = [], time.perf_counter()
    for row in rows:
        combined = vacuous
        for mass, fired in zip(masses, row, strict=True):
            if fired:
                combined = combined & mass
        found.append([(combined.belief({v}), combined.plausibility({v})) for v in values])
    seconds = time.perf_counter() - began
    ours = [[results[f"fault_{v}_{end}"][:PEER_CASES] for end in ("bel", "pl")] for v in values]
    np.testing.assert_allclose(np.transpose(ours, (2, 0, 1)), found, atol=1e-8)
    return len(rows) / seconds


def in_memory(size: int, count: int, seed: int) -> float | None:
    """Prints the best of three runs, each from a freshly loaded file. Gives the peer's rate."""
    work = clinic(size, random.Random(seed))
    cases, times = random_cases(work, count, seed), []
    for _ in range(3):
        kb = evshell.loads(str(work))
        began, used = time.perf_counter(), time.process_time()
        results = kb.batch(cases)
        times.append((time.perf_counter() - began, time.process_time() - used))
    peer = peer_rate(work, cases, results)
    report(f"clinic {size} in memory", count, *min(times), peer)
    return peer


def write_cases(work: Workload, count: int, seed: int, path: Path) -> None:
    """In stretches: a child process starts out with its parent's peak memory."""
    import polars as pl

    from evshell.tables.writing import Format, open_output

    form = Format.of(path)
    with open_output(path, form, work.inputs) as write:
        for start in range(0, count, STRETCH):
            frame = pl.DataFrame(random_cases(work, min(STRETCH, count - start), seed + start))
            words = pl.all().replace_strict({True: "yes", False: "no"}, return_dtype=pl.String)
            write(form.packed(frame.select(words), work.inputs))


# Run in a small process of its own, so that the peak is the command's alone.
MEASURE = """
import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stderr=subprocess.DEVNULL).pid, 0)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def file_to_file(kind: str, count: int, seed: int, peer: float | None) -> None:
    work = clinic(20, random.Random(seed))
    with tempfile.TemporaryDirectory() as folder:
        kb, cases, out = (Path(folder, name) for name in ("kb.ev", f"in.{kind}", f"out.{kind}"))
        kb.write_text(str(work))
        write_cases(work, count, seed, cases)
        command = [sys.executable, "-m", "evshell", "batch", kb, cases, "-o", out]
        began = time.perf_counter()
        status, cpu, peak = subprocess.check_output(
            [sys.executable, "-c", MEASURE, *command]
        ).split()
        seconds = time.perf_counter() - began
    assert int(status) == 0
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    report(f"clinic 20 {kind} to {kind}", count, seconds, float(cpu), peer, f"{megabytes:.0f} MB")


def report(
    name: str, count: int, seconds: float, cpu: float, peer: float | None, memory: str = ""
) -> None:
    ratio = f"{count / seconds / peer:.0f}x pybelief's {peer:,.0f}/s" if peer else ""
    print(
        f"{name:30}{count / seconds:11,.0f}/s {seconds:6.2f} s {cpu:6.2f} s CPU",
        f"{memory:>7} {ratio}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="*", default=["csv"])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    shares = {8: 1, 20: 4, 40: 20}
    peers = {size: in_memory(size, args.rows // n, args.seed) for size, n in shares.items()}
    for kind in args.formats:
        file_to_file(kind, args.rows, args.seed, peers[20])


if __name__ == "__main__":
    main()
