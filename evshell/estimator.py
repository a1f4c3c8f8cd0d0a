"""Learned rules as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evshell.api.building import learn
from evshell.consult.verdict import shortlisted
from evshell.errors import Error
from evshell.extras import needs_extra
from evshell.learning.columns import hypotheses
from evshell.words import fold

with needs_extra("sklearn", "EvidenceClassifier"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data

_ANY_CELLS = {"dtype": None, "ensure_all_finite": False}


class EvidenceClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits rules as `evshell.learn` does, and predicts by consulting them.

    Columns may hold numbers or text, and have gaps. `categorical` and `numeric` give the names or
    places of columns whose numbers are codes or amounts. `coverage` is how often `predict_set` must
    hold the truth. After `fit`, `kb_` is the knowledge base and `draft_` has its text and remarks.
    """

    def __init__(
        self,
        categorical: Sequence[str | int] = (),
        numeric: Sequence[str | int] = (),
        coverage: float | None = None,
    ) -> None:
        self.categorical, self.numeric, self.coverage = categorical, numeric, coverage

    def fit(self, X: Any, y: Any) -> Self:
        cells, y = validate_data(self, _with_blanks(X), y, **_ANY_CELLS)
        check_classification_targets(y)
        self.classes_, truths = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("the labels are of one class; learning needs two or more")
        self._values = _value_names(self.classes_)
        columns = self._columns(cells)
        names, truth = list(columns), "label"
        while fold(truth) in map(fold, names):
            truth += "_"

        def named(wanted: Sequence[str | int]) -> list[str]:
            listed = [wanted] if isinstance(wanted, str) else wanted
            return [each if isinstance(each, str) else names[each] for each in listed]

        try:
            self.draft_ = learn(
                columns | {truth: np.array(self._values, object)[truths]},
                truth,
                keep=[name for name, column in columns.items() if column.dtype.kind in "biuf"],
                categorical=named(self.categorical),
                numeric=named(self.numeric),
                coverage=self.coverage,
            )
        except Error as error:
            raise ValueError(str(error)) from None
        self.kb_ = self.draft_.kb
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Cases by classes: each Pl as a share of their sum, the figure of mode `bayes`."""
        plausibility = self.predict_interval(X)[..., 1]
        return np.asarray(plausibility / plausibility.sum(axis=1, keepdims=True))

    def predict_interval(self, X: Any) -> NDArray[np.float64]:
        """Cases by classes by (Bel, Pl)."""
        check_is_fitted(self)
        cells = validate_data(self, _with_blanks(X), reset=False, **_ANY_CELLS)
        found = self.kb_.batch(self._columns(cells))
        if faults := [status for status in found["status"] if status != "ok"]:
            raise ValueError(faults[0])
        frame = self.kb_.queries[0].whole
        assert frame is not None
        stems = dict(zip(frame.values, (query.column for query in self.kb_.queries), strict=True))
        figures = [[found[f"{stems[v]}_{end}"] for end in ("bel", "pl")] for v in self._values]
        return np.array(figures).transpose(2, 0, 1)

    def predict_set(self, X: Any) -> NDArray[np.bool_]:
        """Cases by classes: whether each is on the shortlist."""
        chances, frame = self.predict_proba(X), self.kb_.queries[0].whole
        if frame is None or frame.shortlist is None:
            raise ValueError("a shortlist needs `coverage`, such as 0.9")
        return shortlisted(chances.T, frame.shortlist).T

    def _columns(self, cells: NDArray[Any]) -> dict[str, NDArray[Any]]:
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(cells.shape[1])])
        return {name: _typed(column) for name, column in zip(names, cells.T, strict=True)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _with_blanks(table: Any) -> Any:
    """Pandas' own types of column, such as categories, have no one NumPy type to be read as."""
    has_own_types = hasattr(table, "iloc") and any(
        not isinstance(t, np.dtype) for t in table.dtypes
    )
    return table.astype(object).where(table.notna(), None) if has_own_types else table


def _typed(column: NDArray[Any]) -> NDArray[Any]:
    """A column of numbers gets its type back, if it came in an array of objects."""
    if column.dtype != object:
        return np.ascontiguousarray(column)
    cells = [None if cell is None or cell != cell else cell for cell in column.tolist()]
    if all(cell is None or isinstance(cell, int | float | np.number) for cell in cells):
        return np.array(cells, float)
    return np.array([None if cell is None else str(cell) for cell in cells], object)


def _value_names(classes: NDArray[Any]) -> list[str]:
    """The labels as a frame's values, or else numbered, if some would be read as blank or alike."""
    texts = pl.Series([str(label) for label in classes])
    names = [name for i in range(len(texts)) for name in hypotheses(texts[i : i + 1], "point")]
    if len(names) == len(texts) and sorted(names) == sorted(hypotheses(texts, "point")):
        return names
    return [f"class_{i}" for i in range(len(texts))]
