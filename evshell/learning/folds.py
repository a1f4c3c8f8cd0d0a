"""Cross-validation: each row is scored by a knowledge base that was learned without it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evshell.errors import Error
from evshell.io.table import DataTable
from evshell.language.model import Mode
from evshell.language.reading import read_text
from evshell.learning.learner import Learner
from evshell.learning.weights import dealt
from evshell.run.matching import find_column
from evshell.scoring.scores import Scores, majority_scores
from evshell.scoring.scoring import Evaluation, evaluate
from evshell.scoring.truth import read_labels

_SHARES = ("accuracy", "top_three", "brier", "abstained", "coverage", "set_size")


@dataclass(frozen=True, slots=True)
class Validation:
    folds: int
    cases: int
    rules: float  # on average
    baseline: Scores  # of always naming the commonest label
    modes: Mapping[Mode, Scores]
    before: Mapping[Mode, Scores] | None  # of the expert's own masses


def cross_validate(
    learner: Learner,
    table: DataTable,
    folds: int,
    modes: Sequence[Mode],
    progress: Callable[[float], None],
) -> Validation:
    """Each label's rows are dealt evenly to the folds. Even the inputs are learned anew."""
    if not 2 <= folds <= table.frame.height:
        raise Error(f"the folds must number from 2 to the {table.frame.height:,} rows, not {folds}")
    _, truths = read_labels(learner.frame, table, find_column(table.header, learner.truth))
    truth, target = learner.truth, learner.frame.name
    score = partial(evaluate, truth=truth, modes=modes, target=target, listing=learner.listing)
    fold_of = dealt(truths) % folds
    found, rules = [], []
    for fold in np.unique(fold_of[truths >= 0]).tolist():
        written = learner.learn(table.only(fold_of != fold), lambda _: None)
        kb = read_text(written.text)
        found.append(score(kb, table.only(fold_of == fold)))
        rules.append(len(kb.sources))
        progress((fold + 1) / folds)
    labels = sum((Counter(each.labels) for each in found), Counter[str]())
    expert = learner.expert
    return Validation(
        folds,
        labels.total(),
        float(np.mean(rules)),
        majority_scores(labels),
        {mode: _pooled(found, mode) for mode in modes},
        score(expert, table).modes if expert else None,
    )


def _pooled(found: list[Evaluation], mode: Mode) -> Scores:
    scores, sizes = [each.modes[mode] for each in found], [each.cases for each in found]
    shares = np.average([[getattr(s, name) for name in _SHARES] for s in scores], 0, sizes)
    return Scores(
        **dict(zip(_SHARES, shares.tolist(), strict=True)),
        errors=sum(each.errors for each in scores),
        log_loss=float(np.average([each.log_loss for each in scores], weights=sizes)),
        auc=None,  # each fold has a model of its own, so their cases have no one order
        no_figures=sum(each.no_figures for each in scores),
    )
