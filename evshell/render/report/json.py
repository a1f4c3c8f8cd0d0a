"""A consultation's report as JSON, in the shapes that `schema.py` declares."""

import json

from evshell.consult.report import Report, Row
from evshell.consult.verdict import Verdict
from evshell.errors import TotalConflict
from evshell.language.propositions import Is
from evshell.language.variables import Variable
from evshell.render.report.schema import (
    MassData,
    ReportData,
    ResultData,
    TotalConflictData,
    VerdictData,
)
from evshell.render.wording import value_labels, verdict_sentence

_MOST_MEMBERS = 10_000  # of all of a frame's focal sets together, lest they swamp the figures


def json_text(data: object) -> str:
    """ASCII only, so it is harmless on a terminal and the same in any encoding."""
    return json.dumps(data, indent=2, allow_nan=False)


def report_data(report: Report) -> ReportData:
    first = {frame: by_mode[report.modes[0]] for frame, by_mode in report.verdicts.items()}
    frames = dict.fromkeys(row.query.whole for row in report.rows if row.query.whole)
    return {
        "conflict": report.conflict,
        "exact": report.exact,
        "error": report.error,
        "verdicts": {frame: list(v.best) if v else None for frame, v in first.items()},
        "notes": list(report.notes),
        "results": [_result_data(row) for row in report.rows],
        "verdict_details": {
            frame: {mode: verdict_data(v) if v else None for mode, v in by_mode.items()}
            for frame, by_mode in report.verdicts.items()
        },
        "total_conflict": report.total_conflict,
        "even_odds": list(report.even_odds),
        "gaps": list(report.gaps),
        "modes": list(report.modes),
        "labels": {frame.name: value_labels(frame) for frame in frames},
        "masses": {frame.name: _masses_data(report, frame) for frame in frames},
        "withheld_notes": [each.note.text for each in report.withheld],
        "unused_priors": list(report.unused_priors),
        "uncovered": [
            {"effect": gap.effect.name, "causes": {v.name: list(x) for v, x in gap.causes.items()}}
            for gap in report.uncovered
        ],
        "numbers": {each.quantity.name: each.value for each in report.amounts},
    }


def total_conflict_data(clash: TotalConflict) -> TotalConflictData:
    return {"total_conflict": True, "clash": list(clash.clash), "message": str(clash)}


def verdict_data(verdict: Verdict) -> VerdictData:
    leading = verdict.leading_set
    return {
        "best": list(verdict.best),
        "running": list(verdict.running),
        "nothing_known": verdict.nothing_known,
        "undecided": verdict.undecided,
        "kind": verdict.kind,
        "strength": verdict.strength,
        "leading_set": (
            {"values": list(leading.values), "bel": leading.bel, "pl": leading.pl}
            if leading
            else None
        ),
        "reversed_to": list(verdict.reversal.best) if verdict.reversal else None,
        "text": verdict_sentence(verdict),
    }


def _result_data(row: Row) -> ResultData:
    data: ResultData = {"query": row.query.text}
    frame, proposition = row.query.whole, row.query.proposition
    if frame and frame.labels and isinstance(proposition, Is):
        place = proposition.holds.bit_length() - 1
        if frame.labels[place] not in ("", frame.values[place]):
            data["label"] = frame.labels[place]
    for mode, figure in row.figures.items():
        first, last = (figure[0], figure[-1]) if figure else (None, None)
        if mode == "ds":
            data["bel"], data["pl"] = first, last
        elif mode == "bayes":
            data["p"] = first
        else:
            data["cf"] = first
    return data


def _masses_data(report: Report, frame: Variable) -> list[MassData] | None:
    masses = report.masses(frame) if report.verdicts[frame.name].get("ds") else None
    if masses is None or sum(mask.bit_count() for mask in masses) > _MOST_MEMBERS:
        return None
    heaviest_first = sorted(masses, key=masses.__getitem__, reverse=True)
    return [{"values": list(frame.named(mask)), "mass": masses[mask]} for mask in heaviest_first]
