"""Measurements, judged and written as a Markdown table."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

from benchmarks.measuring import Measurement
from benchmarks.rows import Row

AGREEMENT = 1e-5  # maps are stored as float32
HEADINGS = (
    "Work",
    "evshell",
    "Loading",
    "Peer",
    "Peer's time",
    "Ratio",
    "Target",
    "Result",
    "Largest difference",
    "Peak MB",
    "Peer's MB",
)


@dataclass(frozen=True)
class Outcome:
    """A row's measurements, one for each seed."""

    row: Row
    ours: Sequence[Measurement]
    theirs: Sequence[Measurement]

    @property
    def ratios(self) -> list[float]:
        if not self.theirs or _trouble(self.ours) or any(m.failure for m in self.theirs):
            return []
        if self.row.overall == "sum":
            return [sum(m.seconds for m in self.theirs) / sum(m.seconds for m in self.ours)]
        ratios = [b.seconds / a.seconds for a, b in zip(self.ours, self.theirs, strict=True)]
        return ratios if self.row.overall == "each" else [geometric_mean(ratios)]

    @property
    def differences(self) -> list[float]:
        pairs = zip(self.ours, self.theirs, strict=False) if self.row.same_work else ()
        both = [zip(a.answer, b.answer, strict=True) for a, b in pairs if a.answer and b.answer]
        compared = [pair for figures in both for pair in figures]
        if self.row.digits:
            return [abs(x - y) / (max(abs(x), abs(y)) or 1) for x, y in compared]
        return [abs(x - y) for x, y in compared]

    @property
    def result(self) -> str:
        """`met` only if it holds on every seed; a row with no peer can only be `exact`."""
        if trouble := _trouble(self.ours):
            return f"FAILED: {trouble}"
        allowed = 10.0**-self.row.digits if self.row.digits else self.row.error or AGREEMENT
        if not all(difference <= allowed for difference in self.differences):
            return "ANSWERS DIFFER"
        exact = all(m.exact for m in self.ours)
        if not exact and not self.row.error:
            return "MISSED: approximate"
        if self.row.target is None:
            return "exact" if exact else "met"
        if not self.ratios:
            return f"PEER FAILED: {_trouble(self.theirs)}"
        if self.row.megabytes and _peak(self.ours) > self.row.megabytes:
            return "MISSED: memory"
        return "met" if min(self.ratios) >= self.row.target else "MISSED"

    @property
    def good(self) -> bool:
        return self.result in ("met", "exact")

    def line(self) -> str:
        row, loads = self.row, [m.loading for m in self.ours if m.loading]
        target = "" if row.target is None else _ratios([row.target], row.target)
        return table_line(
            row.name,
            _time(self.ours, row),
            duration(median(loads)) if loads else "",
            row.peer,
            _time(self.theirs, row),
            "over " * (any(m.timed_out for m in self.theirs) and bool(self.ratios))
            + _ratios(self.ratios, row.target or 1),
            target + (f", under {row.megabytes:.0f} MB" if row.megabytes else ""),
            self.result,
            f"{max(self.differences):.0e}" if self.differences else "",
            *(f"{peak:,.0f}" if (peak := _peak(side)) else "" for side in (self.ours, self.theirs)),
        )


def table_line(*cells: str) -> str:
    return f"| {' | '.join(cell.replace('|', '/') for cell in cells)} |"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_rounded(seconds * scale)} {unit}"


def _rounded(figure: float) -> str:
    return f"{float(f'{figure:.3g}'):,.10g}"


def _trouble(side: Sequence[Measurement]) -> str | None:
    troubles = ("out of time" if m.timed_out else m.failure for m in side)
    return next((trouble[:80] for trouble in troubles if trouble), None)


def _peak(side: Sequence[Measurement]) -> float:
    return max((m.megabytes or 0 for m in side), default=0)


def _time(side: Sequence[Measurement], row: Row) -> str:
    if not side or any(m.failure for m in side):
        return ""
    seconds = (sum if row.overall == "sum" else median)([m.seconds for m in side])
    if all(m.cases for m in side):
        return f"{_rounded(1 / seconds)} cases/s"
    return "over " * any(m.timed_out for m in side) + duration(seconds)


def _ratios(ratios: Sequence[float], target: float) -> str:
    """Their range over the seeds. A target below 1 is a cost that must not be passed."""
    figures = [ratio if target >= 1 else 1 / ratio for ratio in ratios]
    ends = [min(figures), max(figures)] if figures else []
    shown = dict.fromkeys(map(_rounded, ends))
    return " to ".join(shown) + ("x faster" if target >= 1 else "x as long") if ends else ""
