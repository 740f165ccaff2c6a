"""The attribute models on plain arrays, in scikit-learn's manner."""

from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)
from threadpoolctl import threadpool_limits

from annotator.labels.arrays import Floats, Ints
from annotator.labels.records import OPEN
from annotator.labels.settings import Method
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import from_categories
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.features import commensurate, principal_components
from annotator.learn.likeness import likeness_of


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
        """X is rows × features and y rows × attributes. A category may be None or NaN."""
        if self.method not in get_args(Method):
            raise ValueError(f"method must be one of {', '.join(get_args(Method))}")
        self._features = validate_data(self, X, dtype=np.float32)
        labels = check_array(y, dtype=np.float32, ensure_all_finite="allow-nan", input_name="y")
        if not np.isin(labels[~np.isnan(labels)], (0, 1)).all():
            raise ValueError("y may hold only 1, 0 and NaN")
        self._answers = np.where(np.isnan(labels), OPEN, labels).astype(np.int8)
        self._codes: dict[Any, int] = {}
        self._categories = self._coded(categories, len(labels), learn=True)
        check_consistent_length(self._features, labels, self._categories)
        estimates = self._estimate(self._features, self._answers, self._categories)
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
        """For rows with no answers. The models are transductive, so this fits again with them."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float32, reset=False)
        check_consistent_length(
            features, kinds := self._coded(categories, len(features), learn=False)
        )
        answers = np.pad(self._answers, ((0, len(features)), (0, 0)), constant_values=OPEN)
        every = np.vstack([self._features, features]), answers, np.append(self._categories, kinds)
        return self._estimate(*every)[len(self._answers) :]

    def predict(self, X: ArrayLike, categories: ArrayLike | None = None) -> NDArray[np.int8]:
        return (self.predict_proba(X, categories) >= 0.5).astype(np.int8)

    def _coded(self, categories: ArrayLike | None, count: int, learn: bool) -> Ints:
        given = [None] * count if categories is None else np.asarray(categories, object).tolist()
        # Told by their text, which also covers pandas' own missing value.
        for name in (n for n in given if learn and str(n) not in ("None", "nan", "<NA>", "")):
            self._codes.setdefault(name, len(self._codes))
        return np.array([self._codes.get(name, NONE) for name in given], np.int64)

    def _estimate(self, vectors: Floats, answers: Ints, categories: Ints) -> Floats:
        with threadpool_limits(1):
            features = principal_components(commensurate(vectors))
            kinds = likeness_of(features, categories if len(self._codes) > 1 else None).kinds
            problem = Problem(
                features, answers, from_categories(features, categories).z, kinds=kinds
            )
            return Completer(problem, self.method).probabilities().clip(1e-30, 0.999999)
