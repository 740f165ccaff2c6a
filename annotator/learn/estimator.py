"""The attribute models on plain arrays, in scikit-learn's manner."""

from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)
from threadpoolctl import threadpool_limits

from annotator.common.arrays import Floats, Ints
from annotator.common.wild_values import UsualRanges
from annotator.labels.records import OPEN
from annotator.labels.settings import Method
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import AuxiliaryModel, CategoryRegression
from annotator.learn.measures import CATEGORIES, VECTORS
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models
from annotator.learn.preparation import Preparation
from annotator.learn.projections import (
    CommonScale,
    PrincipalAxes,
    fit_reducer,
)
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, yes_no_targets


class AttributeCompleter(BaseEstimator):
    """Completes a matrix of 1, 0 and NaN from a feature vector for each row.

    `method` is `auto`, `transductive`, `concat` or `br`. The models choose their other settings on
    held-out answers, with fixed seeds.

    After `fit`, `probabilities_` (rows × attributes) has the answers where there are any and the
    estimates elsewhere, and `completed_` is that cut at one half.
    """

    def __init__(self, method: Method = "auto") -> None:
        self.method = method

    def fit(self, X: ArrayLike, y: ArrayLike, categories: ArrayLike | None = None) -> Self:
        """Fit on X, rows × features, and y, rows × attributes. A category may be None or NaN."""
        if self.method not in get_args(Method):
            raise ValueError(f"method must be one of {', '.join(get_args(Method))}")
        if y is None:
            raise ValueError("AttributeCompleter requires y to be passed, but the target y is None")
        vectors = validate_data(self, X, dtype=np.float32)
        labels = check_array(y, dtype=np.float32, ensure_all_finite="allow-nan", input_name="y")
        if not np.isin(labels[~np.isnan(labels)], (0, 1)).all():
            raise ValueError("y may hold only 1, 0 and NaN")
        answers = np.where(np.isnan(labels), OPEN, labels).astype(np.int8)
        self._codes = _category_codes(categories)
        coded = self._coded(categories, len(labels))
        check_consistent_length(vectors, labels, coded)
        with threadpool_limits(1):
            estimates = self._fit_pipeline(vectors, answers, coded)
        self.probabilities_ = np.where(np.isnan(labels), estimates, labels)
        self.completed_ = (self.probabilities_ >= 0.5).astype(np.int8)
        return self

    def fit_transform(
        self, X: ArrayLike, y: ArrayLike, categories: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """Fit, and return `probabilities_`."""
        return self.fit(X, y, categories).probabilities_

    def predict_proba(
        self, X: ArrayLike, categories: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """Probabilities, rows × attributes, for rows with no answers. Nothing is fitted again."""
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype=np.float32, reset=False)
        coded = self._coded(categories, len(vectors))
        check_consistent_length(vectors, coded)
        inputs = self._preparation.inputs({VECTORS: vectors, CATEGORIES: coded}.__getitem__)
        return self._pipeline.predict(inputs, self._targets)

    def predict(self, X: ArrayLike, categories: ArrayLike | None = None) -> NDArray[np.int8]:
        """`predict_proba`, cut at one half."""
        return (self.predict_proba(X, categories) >= 0.5).astype(np.int8)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.two_d_labels = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags

    def _fit_pipeline(self, vectors: Floats, answers: Ints, categories: Ints) -> Floats:
        """Returns the estimates for these rows."""
        steps = UsualRanges.fit, CommonScale.fit, PrincipalAxes.fit
        reducer, features = fit_reducer(vectors, *steps)
        regression = CategoryRegression.fit(features, categories, np.arange(len(self._codes)))
        self._preparation = Preparation(reducer, AuxiliaryModel(regression))
        self._targets = yes_no_targets(answers)
        problem = Problem(Inputs(features, regression.labels(features, categories)), self._targets)
        self._pipeline = Pipeline(field_models(self.method), problem, Memo())
        return np.hstack([self._pipeline.chances(target) for target in self._targets])

    def _coded(self, categories: ArrayLike | None, count: int) -> Ints:
        """Each row's category as a number; NONE if it is missing, or was not seen by `fit`."""
        if categories is None:
            return np.full(count, NONE)
        names = np.asarray(categories, object).tolist()
        return np.array([self._codes.get(name, NONE) for name in names], np.int64)


def _category_codes(categories: ArrayLike | None) -> dict[Any, int]:
    """A number for each category, in order of first appearance."""
    names = [] if categories is None else np.asarray(categories, object).tolist()
    # Told by their text, which also covers pandas' own missing value.
    given = (name for name in names if str(name) not in ("None", "nan", "<NA>", ""))
    return {name: code for code, name in enumerate(dict.fromkeys(given))}
