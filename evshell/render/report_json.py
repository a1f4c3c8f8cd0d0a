"""A consultation's report as JSON."""

import json
from typing import Any

from evshell.consult.report import Report, Row
from evshell.consult.verdict import Verdict
from evshell.errors import TotalConflict
from evshell.language.model import Mode

KEYS: dict[Mode, tuple[str, ...]] = {"ds": ("bel", "pl"), "bayes": ("p",), "cf": ("cf",)}


def json_text(data: Any) -> str:
    """ASCII only, so it is harmless on a terminal and the same in any encoding."""
    return json.dumps(data, indent=2, allow_nan=False)


def report_data(report: Report) -> dict[str, Any]:
    """`verdicts` holds the first mode's best values; `verdict_details` holds every mode's."""
    first = {frame: by_mode[report.modes[0]] for frame, by_mode in report.verdicts.items()}
    return {
        "conflict": report.conflict,
        "exact": report.exact,
        "error": report.error,
        "verdicts": {frame: list(v.best) if v else None for frame, v in first.items()},
        "notes": list(report.notes),
        "results": [_row_data(row) for row in report.rows],
        "verdict_details": {
            frame: {mode: _verdict_data(v) if v else None for mode, v in by_mode.items()}
            for frame, by_mode in report.verdicts.items()
        },
        "total_conflict": report.total_conflict,
        "even_odds": list(report.even_odds),
        "gaps": list(report.gaps),
    }


def total_conflict_data(clash: TotalConflict) -> dict[str, Any]:
    return {"total_conflict": True, "clash": list(clash.clash), "message": str(clash)}


def _row_data(row: Row) -> dict[str, Any]:
    data: dict[str, Any] = {"query": row.query.text}
    for mode, figure in row.figures.items():
        data |= zip(KEYS[mode], figure, strict=True) if figure else dict.fromkeys(KEYS[mode])
    return data


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    return {
        "best": list(verdict.best),
        "running": list(verdict.running),
        "nothing_known": verdict.nothing_known,
        "undecided": verdict.undecided,
    }
