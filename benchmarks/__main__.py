"""Runs evshell beside its peers, compares their answers, and prints a Markdown table.

Install the peers with `pip install -e ".[benchmarks]"`. Each job runs in a process of its own,
and its time is the quickest of up to seven runs. Times are medians over the seeds, ratios are a
range over them, and a target is met only if every seed meets it. The exit status is 1
if any row is not met.
"""

import argparse
import sys

from benchmarks.measuring import Measurement, measure
from benchmarks.report import HEADINGS, Outcome, table_line
from benchmarks.rows import ROWS, Job, Row, with_seed


def run(row: Row, seeds: list[int]) -> Outcome:
    ours: list[Measurement] = []
    theirs: list[Measurement] = []

    def measured(job: Job, seed: int) -> Measurement:
        return measure(*with_seed(job, seed), limit=row.limit)

    for seed in row.seeds(seeds):
        ours.append(measured(row.ours, seed))
        if ours[-1].failure or ours[-1].timed_out:
            break
        if row.theirs:
            theirs.append(measured(row.theirs, seed))
    return Outcome(row, ours, theirs)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], metavar="N")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="rows whose names hold any TEXT")
    args = parser.parse_args()
    for text in args.only or ():
        if not any(text in row.name for row in ROWS):
            parser.error(f"no row is named {text!r}: {'; '.join(row.name for row in ROWS)}")
    rows = [row for row in ROWS if any(text in row.name for text in args.only or [""])]
    print(table_line(*HEADINGS), table_line(*["---"] * len(HEADINGS)), sep="\n")
    good = 0
    for row in rows:
        outcome = run(row, args.seeds)
        print(outcome.line(), flush=True)
        good += outcome.good
    print(f"\n{good} of {len(rows)} rows hold, on seeds {', '.join(map(str, args.seeds))}.")
    return int(good < len(rows))


if __name__ == "__main__":
    sys.exit(main())
