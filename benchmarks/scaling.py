"""Draws time against size, for evshell and the fastest peer: `python -m benchmarks.scaling`."""

import argparse
import sys
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.measuring import measure
from benchmarks.report import duration

PROBLOG = "ProbLog", "peers.problog"
# Shape: what it is, what its size counts, the sizes, and the peer.
PANELS = {
    "singletons": (
        "for and against each hypothesis",
        "hypotheses",
        (10, 25, 50, 100, 250, 700, 2000),
        PROBLOG,
    ),
    "taxonomy": (
        "for and against each class of a tree",
        "hypotheses",
        (9, 27, 81, 243, 729),
        PROBLOG,
    ),
    "plant": ("chained rules", "rules", (20, 50, 100, 300, 1000, 3000), PROBLOG),
    "overlap": (
        "overlapping subsets",
        "hypotheses",
        (12, 24, 33, 42, 51, 60),
        ("torchbelief", "peers.torchbelief_sparse"),
    ),
}


def draw_line(axes: Axes, name: str, job: str, shape: str, args: argparse.Namespace) -> None:
    """Rising sizes, until one fails, is only estimated, or runs out of time."""
    colour = "#0072b2" if name == "evshell" else "#d55e00"
    points = []
    for size in PANELS[shape][2]:
        found = measure(job, shape, size, args.seed, limit=args.limit)
        time = "out of time" if found.timed_out else duration(found.seconds)
        print(shape, size, name, found.failure or time, file=sys.stderr)
        if found.timed_out:
            axes.plot(size, found.seconds, "^", color=colour, mfc="none", label="out of time")
        if found.failure or found.timed_out or not found.exact:
            break
        points.append((size, found.seconds))
    axes.plot([x for x, _ in points], [y for _, y in points], "o-", color=colour, label=name)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default="scaling.png")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=20, help="seconds for each point")
    args = parser.parse_args()
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    figure.suptitle("Time to exact Bel and Pl of every hypothesis, for one case")
    for axes, shape in zip(figure.subplots(2, 2, sharey=True).flat, PANELS, strict=True):
        about, unit, sizes, peer = PANELS[shape]
        for name, job in (("evshell", "ours.one_case"), peer):
            draw_line(axes, name, job, shape, args)
        axes.set(xscale="log", yscale="log", xlabel=unit)
        axes.set_title(f"{shape}: {about}", fontsize=10, loc="left")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(lambda seconds, _: duration(seconds))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        lines = sorted(axes.lines, key=lambda line: line.get_marker() != "o")
        axes.legend(handles=lines, frameon=False, fontsize=9)
    args.output.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(args.output, dpi=110)


if __name__ == "__main__":
    main()
