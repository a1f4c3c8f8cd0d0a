"""`clinic 20` from file to file in each format: `python -m benchmarks.tables [FORMAT]...`."""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.workloads import Workload, clinic

STRETCH = 50_000


def random_cases(work: Workload, count: int, seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    return {name: rng.random(count) < work.yes_rate for name in work.inputs}


def write_cases(work: Workload, count: int, seed: int, path: Path) -> None:
    """In stretches: a child process starts out with its parent's peak memory."""
    import polars as pl

    from evshell.io.writing import Format, open_output

    form = Format.of(path)
    with open_output(path, form, work.inputs) as write:
        for start in range(0, count, STRETCH):
            frame = pl.DataFrame(random_cases(work, min(STRETCH, count - start), seed + start))
            words = pl.all().replace_strict({True: "yes", False: "no"}, return_dtype=pl.String)
            write(form.packed(frame.select(words), work.inputs))


def file_to_file(kind: str, count: int, seed: int) -> str:
    from benchmarks.maps import measure

    work = clinic(20, random.Random(seed))
    with tempfile.TemporaryDirectory() as folder:
        kb, cases, out = (Path(folder, name) for name in ("kb.ev", f"in.{kind}", f"out.{kind}"))
        kb.write_text(str(work))
        write_cases(work, count, seed, cases)
        seconds, cpu, megabytes = measure("-m", "evshell", "batch", kb, cases, "-o", out)
    return f"{kind:8}{count / seconds:9,.0f} rows/s {cpu:7.2f} s CPU {megabytes:6.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=["csv", "parquet", "jsonl", "xlsx"])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for kind in args.formats:
        print(file_to_file(kind, args.rows, args.seed), flush=True)
