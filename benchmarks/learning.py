"""Accuracy, size and time of learned knowledge bases: `python -m benchmarks.learning [TABLE]...`.

A table's labels are in its last column. Row i is in fold i mod 10. With scikit-learn installed,
its logistic regression is scored on the same folds, with every column but identifiers as given.
With no table, a seeded one of 20,000 cases is used.
"""

import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl

import evshell
from evshell.io.reading import read_table
from evshell.learning.columns import describe_column

FOLDS = 10


def seeded(cases=20_000, signs=40, diseases=10):
    random = np.random.default_rng(0)
    truth = random.integers(diseases, size=cases)
    chances = np.where(random.random((signs, diseases)) < 0.15, 0.75, 0.1)
    columns = {f"sign{i}": random.random(cases) < own[truth] for i, own in enumerate(chances)}
    return pl.DataFrame({**columns, "disease": [f"d{i}" for i in truth]}).cast(pl.String)


def logistic(table):
    from sklearn.linear_model import LogisticRegression

    *signs, truth = table.get_columns()
    blocks = []
    for cells in signs:
        column = describe_column(cells, cells.name, "point")
        if column.declaration.startswith("number") and not column.unfit:
            figures = cells.cast(pl.Float64, strict=False)
            blocks.append(((figures - figures.mean()) / figures.std()).fill_null(0).to_frame())
        elif not column.unfit:
            blocks.append(cells.to_dummies())
    x, y = np.hstack([block.to_numpy() for block in blocks]), truth.to_numpy()
    folds, right = np.arange(len(y)) % FOLDS, 0
    for fold in range(FOLDS):
        model = LogisticRegression(max_iter=2000).fit(x[folds != fold], y[folds != fold])
        right += (model.predict(x[folds == fold]) == y[folds == fold]).sum()
    return right / len(y)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def mean_width(kb, table, truth, share):
    """Of the true value's interval, with only that share of the answers given."""
    random, signs = np.random.default_rng(0), [n for n in kb.questions if n in table.columns]
    hidden = [table[n].set(pl.Series(random.random(len(table)) >= share), None) for n in signs]
    found = kb.batch(pl.DataFrame(hidden))
    widths = {
        value: (found[f"{query.column}_pl"] - found[f"{query.column}_bel"]).to_numpy()
        for value, query in zip(kb.variables[truth].values, kb.queries, strict=True)
    }
    return np.mean([widths[label][row] for row, label in enumerate(table[truth])])


def measure(name, table):
    truth = table.columns[-1]
    draft, learning = timed(lambda: evshell.learn(table, truth))
    _, scoring = timed(lambda: draft.kb.evaluate(table, truth))
    accuracy = evshell.learn(table, truth, folds=FOLDS).validation.modes["ds"].accuracy
    peer = f"{logistic(table):.1%}" if find_spec("sklearn") else "not measured"
    widths = " ".join(f"{mean_width(draft.kb, table, truth, s):.3f}" for s in (1, 0.5, 0.1))
    print(
        f"{name}: {accuracy:.1%} (logistic regression {peer}), {len(draft.kb.sources)} rules; "
        f"CPU {learning:.2f} s to learn, {scoring:.2f} s to score; "
        f"width with all, half and a tenth of the answers {widths}",
        flush=True,
    )


if __name__ == "__main__":
    evshell.learn({"a": ["x", "y"], "b": ["p", "q"]}, "b")  # so that imports are not timed
    for path in sys.argv[1:]:
        measure(Path(path).stem, read_table(path).frame)
    if not sys.argv[1:]:
        measure("seeded", seeded())
