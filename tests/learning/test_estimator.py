import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from evshell.estimator import EvidenceClassifier


@parametrize_with_checks([EvidenceClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "labels",
    [[10, 2], [True, False], [1.0, -1.0], ["NA", "EU"], ["a", "A"], ["y", "n"], ["007", "7"]],
)
def test_labels_keep_their_type(labels):
    x, y = np.linspace(0, 1, 40)[:, None], np.repeat(labels, 20)
    found = EvidenceClassifier().fit(x, y).predict([[0.1], [0.9]])
    assert found.tolist() == labels and found.dtype == y.dtype


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, lambda t: pd.DataFrame(t).convert_dtypes()]
)
def test_frames_may_have_text_gaps_and_unseen_values(make):
    table = make({"skin": ["red", "pale", None] * 30, "label": [1.5, None, 9.5] * 30})
    model = EvidenceClassifier(coverage=0.8).fit(table, ["a", "b", "c"] * 30)
    assert list(model.kb_.questions) == ["skin", "label"]
    new = make({"skin": ["red", "blue"], "label": [1.5, 950.0]})
    assert model.predict_interval(new).shape == (2, 3, 2)
    assert model.predict_proba(new)[1] == pytest.approx([1 / 3] * 3)
    assert model.predict_set(new)[0].tolist() == [True, False, False]
