"""One field's kernel ridge regression, on the aspects as far as each serves that field.

The aspects' weights are chosen by the answers. So an answered item is scored with weights that
were chosen without its fold, and by a regression that leaves it out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cholesky, get_lapack_funcs

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.aspects.weights import aspect_weights
from annotator.learn.graphs.tracing import in_batches
from annotator.learn.kernels import half_precision, rbf_kernel
from annotator.learn.validation import FOLDS, examples, folds_of

MOST_COLUMNS = 1024
LEADING_COLUMNS = 256
# The regression's cost grows with the cube of this.
MOST_EXAMPLES = 2000
# With more answers, two folds choose the weights nearly as well as five.
MOST_FOR_ALL_FOLDS = 200
# The ridge penalty, for a field whose aspects explain as much as its noise.
PENALTY = 0.4


class AspectMetric(NamedTuple):
    """The columns that serve a field best, scaled by its aspects' weights."""

    weights: Floats
    """Each aspect's share."""
    columns: Ints
    scales: Floats
    penalty: float

    @classmethod
    def fit(cls, aspects: AspectColumns, values: Ints) -> Self:
        strengths = aspect_weights(aspects, values)
        total = float(strengths.sum()) + 1e-6
        by_column = (strengths / total)[aspects.owners]
        columns = np.argsort(-by_column * aspects.variances, kind="stable")[:MOST_COLUMNS]
        return cls(
            strengths / total, columns, np.sqrt(by_column[columns]), max(PENALTY / total, 0.01)
        )

    def points(self, values: Floats, most: int = MOST_COLUMNS) -> Floats:
        """From rows of `AspectColumns.values`."""
        return values[:, self.columns[:most]] * self.scales[:most]

    def deviations(self, aspects: AspectColumns) -> Floats:
        """Those of the leading columns, over all items."""
        return self.points(np.sqrt(aspects.variances)[None], LEADING_COLUMNS)[0]


@dataclass(frozen=True, eq=False)
class AspectRegression:
    metric: AspectMetric
    without_fold: tuple[AspectMetric, ...]
    """For each fold, the metric that has not seen its answers."""
    taught_on: AspectColumns
    examples: Ints
    """The rows that are its centres. A copy of them would take 8 MB for each field."""
    coefficients: Floats
    rates: Floats

    def scores(self, aspects: AspectColumns) -> Floats:
        """Items × options. A score is much like a chance, but may stray past 0 or 1."""
        centres = half_precision(self.metric.points(self.taught_on.values[self.examples]))

        def of(values: Floats) -> Floats:
            return rbf_kernel(self.metric.points(values), centres) @ self.coefficients

        return in_batches(of, aspects.values, 2 * (len(centres) + MOST_COLUMNS)) + self.rates

    def by_folds(self, rows: Ints, score: Callable[[AspectMetric], Floats]) -> Floats:
        """Each row's scores under the metric that has not seen it. `score` gives all the rows'."""
        folds = folds_of(rows, 0, len(self.without_fold))
        return np.array([score(metric) for metric in self.without_fold])[
            folds, np.arange(len(rows))
        ]


def fit_aspect_regression(
    aspects: AspectColumns, values: Ints, count: int
) -> tuple[AspectRegression, Floats]:
    """The regression for a field of `count` options, and all scores, held out if answered."""
    rows = examples(values, MOST_EXAMPLES)
    taught = aspects.values[rows]
    truth = (values[rows, None] == np.arange(count)).astype(np.float32)
    rates = (truth.sum(axis=0) + 1) / (len(rows) + count)

    def solved(metric: AspectMetric) -> tuple[Floats, Floats]:
        """The coefficients and the leave-one-out scores."""
        checkpoint()
        centres = half_precision(metric.points(taught))
        checkpoint()
        gram = rbf_kernel(centres, centres)
        gram.flat[:: len(rows) + 1] += metric.penalty
        # The inverse is taken in two steps, since a tick has to wait for one to end.
        checkpoint()
        factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        checkpoint()
        (invert,) = get_lapack_funcs(["trtri"], [factor])
        # Given an empty matrix, LAPACK complains on the standard output.
        root = invert(factor, lower=True, overwrite_c=True)[0] if len(rows) else factor
        checkpoint()
        coefficients = root.T @ (root @ (truth - rates))
        return coefficients, truth - coefficients / np.einsum("ij,ij->j", root, root)[:, None]

    fold_count = FOLDS if len(rows) <= MOST_FOR_ALL_FOLDS else 2
    folds = folds_of(np.arange(len(values)), 0, fold_count)
    without = [
        AspectMetric.fit(aspects, np.where(folds == n, OPEN, values)) for n in range(fold_count)
    ]
    metric = AspectMetric.fit(aspects, values)
    regression = AspectRegression(metric, tuple(without), aspects, rows, solved(metric)[0], rates)
    scores = regression.scores(aspects)
    scores[rows] = regression.by_folds(rows, lambda own: solved(own)[1])
    return regression, scores
