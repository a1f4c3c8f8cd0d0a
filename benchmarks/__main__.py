"""Runs evshell beside its peers, compares their answers, and prints a Markdown table.

Install the peers with `pip install -e ".[benchmarks]"`. Each job runs in a process of its own,
and its time is the quickest of up to seven runs. Times are medians over the seeds, ratios are a
range over them, and a target is met only if every seed meets it. The exit status is 1
if any row is not met. A row whose peer or data is not at hand is skipped, and says so.
"""

import argparse
import os
import shutil
import sys
from importlib import import_module
from importlib.util import find_spec

from benchmarks.measuring import Measurement, data_folder, measure
from benchmarks.report import HEADINGS, Outcome, table_line
from benchmarks.rows import RELEASE, Job, Row, with_seed

MODULES = (
    "rows",
    "diagnosis",
    "networks",
    "trees",
    "chains",
    "fusion",
)  # each has a list called ROWS


def all_rows() -> list[Row]:
    """Not on import, since some rows list what the data folder holds."""
    return [row for module in MODULES for row in import_module(f"benchmarks.{module}").ROWS]


def lacking(row: Row, release: str | None) -> str | None:
    """Why the row cannot be run here, if it cannot."""
    for name in row.files:
        if not (data_folder() / name).exists():
            return f"no {name} in the folder that --data names"
    for name in row.needs:
        if not find_spec(name) and not shutil.which(name):
            return f"{name} is not installed"
    if row.peer == RELEASE and not release:
        return f"--release names no Python with evshell {RELEASE}"
    return None


def run(row: Row, seeds: list[int], release: str | None = None) -> Outcome:
    ours: list[Measurement] = []
    theirs: list[Measurement] = []

    def measured(job: Job, seed: int | str, python: str | None = None) -> Measurement:
        return measure(*with_seed(job, seed), limit=row.limit, python=python)

    for seed in row.seeds(seeds):
        ours.append(measured(row.ours, seed))
        if ours[-1].failure or ours[-1].timed_out:
            break
        if row.theirs:
            theirs.append(measured(row.theirs, seed, release if row.peer == RELEASE else None))
    return Outcome(row, ours, theirs)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], metavar="N")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="rows whose names hold any TEXT")
    parser.add_argument("--data", metavar="FOLDER", help="public data (default: ../shared/data)")
    parser.add_argument("--release", metavar="PYTHON", help=f"a Python with evshell {RELEASE}")
    args = parser.parse_args()
    if args.data:
        os.environ["BENCHMARK_DATA"] = args.data
    release = args.release and shutil.which(args.release)
    if args.release and not release:
        parser.error(f"--release: {args.release} is not a program")
    known = all_rows()
    for text in args.only or ():
        if not any(text in row.name for row in known):
            parser.error(f"no row is named {text!r}: {'; '.join(row.name for row in known)}")
    rows = [row for row in known if any(text in row.name for text in args.only or [""])]
    print(table_line(*HEADINGS), table_line(*["---"] * len(HEADINGS)), sep="\n")
    good = skipped = 0
    for row in rows:
        if reason := lacking(row, release):
            cells = {"Work": row.name, "Peer": row.peer, "Result": f"skipped: {reason}"}
            print(table_line(*(cells.get(heading, "") for heading in HEADINGS)))
            skipped += 1
            continue
        outcome = run(row, args.seeds, release and os.path.abspath(release))
        print(outcome.line(), flush=True)
        good += outcome.good
    ran = len(rows) - skipped
    print(f"\n{good} of {ran} rows hold, on seeds {', '.join(map(str, args.seeds))}.")
    if skipped:
        print(f"Skipped: {skipped}.")
    return int(good < ran)


if __name__ == "__main__":
    sys.exit(main())
