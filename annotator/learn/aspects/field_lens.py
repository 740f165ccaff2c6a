"""One field's own view of the items, and a kernel ridge regression that looks through it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.tasks import checkpoint
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.aspects.weights import aspect_weights
from annotator.learn.kernels import rbf_kernel
from annotator.learn.validation import examples

MOST_COLUMNS = 1024
LEADING_COLUMNS = 256
# The regression's cost grows with the cube of this.
MOST_EXAMPLES = 2000
# The ridge penalty, for a field whose aspects explain as much as its noise.
PENALTY = 0.4


@dataclass(frozen=True, eq=False)
class FieldLens:
    """The columns that serve a field best, scaled by its aspects' weights, and the regression."""

    weights: Floats
    """Each aspect's share."""
    columns: Ints
    scales: Floats
    centres: Floats
    coefficients: Floats
    rates: Floats

    def leading(self, aspects: AspectColumns) -> Floats:
        """The items in the few columns that matter most, for models that must be quick."""
        return aspects.values[:, self.columns[:LEADING_COLUMNS]] * self.scales[:LEADING_COLUMNS]

    def scores(self, aspects: AspectColumns) -> Floats:
        """Items × options. A score is much like a chance, but may stray past 0 or 1."""
        scores = np.tile(self.rates, (len(aspects.values), 1))
        for rows in batches(len(scores), len(self.centres) + len(self.columns), 2_000_000):
            checkpoint()
            points = aspects.values[rows, self.columns] * self.scales
            scores[rows] += rbf_kernel(points, self.centres) @ self.coefficients
        return scores


def fit_lens(aspects: AspectColumns, values: Ints, count: int) -> tuple[FieldLens, Floats]:
    """The lens for a field of `count` options, and the items' scores, held out if answered."""
    strengths = aspect_weights(aspects, values)
    total = float(strengths.sum()) + 1e-6
    by_column = (strengths / total)[aspects.owners]
    columns = np.argsort(-by_column * aspects.variances, kind="stable")[:MOST_COLUMNS]
    scales = np.sqrt(by_column[columns])

    rows = examples(values, MOST_EXAMPLES)
    centres = aspects.values[np.ix_(rows, columns)] * scales
    truth = (values[rows, None] == np.arange(count)).astype(np.float32)
    rates = (truth.sum(axis=0) + 1) / (len(rows) + count)
    gram = rbf_kernel(centres, centres)
    gram.flat[:: len(rows) + 1] += max(PENALTY / total, 0.01)
    inverse = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    coefficients = inverse @ (truth - rates)

    lens = FieldLens(strengths / total, columns, scales, centres, coefficients, rates)
    scores = lens.scores(aspects)
    scores[rows] = truth - coefficients / inverse.diagonal()[:, None]
    return lens, scores
