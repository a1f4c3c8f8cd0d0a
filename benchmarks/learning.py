"""Learned rules beside scikit-learn's models: `python -m benchmarks.learning TABLE...`.

A TABLE is a CSV file whose labels are in the column `class`, or else in the last; or one of
scikit-learn's `iris`, `wine`, `breast_cancer` and `digits`. All models get the same five folds and
their default settings. The peers read text as one column for each value, numbers standardised, and
gaps as the mean. Log losses clip probabilities at 0.001. `--alone` leaves the peers out.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import datasets
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from evshell.estimator import EvidenceClassifier
from evshell.learning.weights import dealt

FOLDS = 5
COVERAGE = 0.9
LINES = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
PEERS = {
    "logistic": lambda: LogisticRegression(max_iter=2000),
    "boosting": lambda: GradientBoostingClassifier(random_state=0),
}


def load(name):
    if not Path(name).suffix:
        cells, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        return pl.DataFrame(cells, orient="row"), labels
    table = pl.read_csv(name, null_values=["?", ""], infer_schema_length=None)
    labels = table["class" if "class" in table.columns else table.columns[-1]]
    names = [c.name for c in table if c.dtype == pl.String and c.n_unique() > len(c) / 2]
    return table.drop(labels.name, *names), np.unique(labels, return_inverse=True)[1]


def half_hidden(table):
    random = np.random.default_rng(0)
    return pl.DataFrame([c.set(pl.Series(random.random(len(c)) < 0.5), None) for c in table])


def encoded(table, training):
    """Centred on the training rows, so that a gap is their mean."""
    columns = []
    for cells, known in zip(table, training, strict=True):
        if cells.dtype.is_numeric():
            columns.append((cells - (known.mean() or 0)) / (known.std() or 1))
        else:
            for value in known.drop_nulls().unique().sort():
                columns.append((cells == value).cast(pl.Float64) - (known == value).mean())
    return np.column_stack([column.fill_null(0).to_numpy() for column in columns])


def scores(chances, truths):
    of_truth = chances[np.arange(len(truths)), truths]
    return 100 * (chances.argmax(axis=1) == truths).mean(), -np.log(of_truth.clip(0.001)).mean()


def lower_bounds(belief, truths):
    """For each line: among the claims with that Bel or more, how many were right, of how many."""
    right = np.arange(belief.shape[1]) == truths[:, np.newaxis]
    return ", ".join(f"{x}: {right[belief >= x].sum()}/{(belief >= x).sum()}" for x in LINES)


def measure(name, peers):
    table, truths = load(name)
    views, shape = (table, half_hidden(table)), (2, len(truths), truths.max() + 1)
    chances = {model: np.zeros(shape) for model in ("evshell", *peers)}
    belief, listed, rules, seconds = np.zeros(shape), np.zeros(shape, bool), [], 0.0
    for fold in range(FOLDS):
        held = dealt(truths) % FOLDS == fold
        training, labels = table.filter(~held), truths[~held]
        start = time.process_time()
        ours = EvidenceClassifier(coverage=COVERAGE).fit(training, labels)
        seconds += time.process_time() - start
        rules.append(len(ours.kb_.sources))
        others = {peer: PEERS[peer]().fit(encoded(training, training), labels) for peer in peers}
        cells = np.ix_(held, ours.classes_)
        for i, view in enumerate(views):
            cases = view.filter(held)
            chances["evshell"][i][cells] = ours.predict_proba(cases)
            belief[i][cells] = ours.predict_interval(cases)[..., 0]
            listed[i][cells] = ours.predict_set(cases)
            for peer, model in others.items():
                chances[peer][i][cells] = model.predict_proba(encoded(cases, training))
    print(f"{Path(name).stem}: {np.mean(rules):.0f} rules, {seconds / FOLDS:.1f} s of CPU to learn")
    found = {model: [scores(own, truths) for own in both] for model, both in chances.items()}
    show(found)
    for i, view in enumerate(("all answers", "half hidden")):
        covered, size = listed[i][np.arange(len(truths)), truths].mean(), listed[i].sum(1).mean()
        print(f"  {view}: shortlist {covered:.3f} of size {size:.2f}")
        print(f"    right at Bel {lower_bounds(belief[i], truths)}", flush=True)
    return found


def show(found):
    for model, (whole, hidden) in found.items():
        print("  {:9} {:.1f}%, {:.3f}; half hidden {:.1f}%, {:.3f}".format(model, *whole, *hidden))


if __name__ == "__main__":
    peers = () if "--alone" in sys.argv else tuple(PEERS)
    results = [measure(name, peers) for name in sys.argv[1:] if name != "--alone"]
    if not results:
        sys.exit(__doc__)
    print("mean")
    show({model: np.mean([each[model] for each in results], axis=0) for model in results[0]})
