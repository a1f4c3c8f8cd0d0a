"""An evaluation as JSON."""

from dataclasses import asdict
from typing import Any

from evshell.render.evaluation import MEASURES
from evshell.scoring.scoring import Evaluation


def evaluation_data(found: Evaluation) -> dict[str, Any]:
    def measures(scores: object) -> dict[str, float]:
        return {name: getattr(scores, name) for name, _, _ in MEASURES}

    data = {
        "cases": found.cases,
        "frame": found.frame.name,
        "exact": not found.approximate,
        "modes": {mode: asdict(scores) for mode, scores in found.modes.items()},
        "baseline": {"value": next(iter(found.labels))} | measures(found.baseline),
        "labels": found.labels,
        "foreign_labels": found.foreign_labels,
        "never_fired": [source.name for source in found.never_fired],
        "unlabelled": found.unlabelled,
        "bad_rows": found.bad_rows,
        "approximate": found.approximate,
    }
    if found.before:
        data["before"] = {mode: measures(scores) for mode, scores in found.before.items()}
        data["changes"] = [asdict(change) | {"effect": change.effect} for change in found.changes]
    return data
