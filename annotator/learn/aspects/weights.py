"""How much each aspect counts for one field.

Each aspect gives a kernel, and the answers are taken as a Gaussian process on their weighted sum.
MacKay's updates raise the answers' marginal likelihood, which is the product of the chances of each
answer given the ones before it. So an aspect gains weight only by predicting unseen answers.
"""

import numpy as np
from scipy.linalg import inv

from annotator.common.arrays import Floats, Ints
from annotator.common.aspects import ASPECTS
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.kernels import centred_kernel

MOST_EXAMPLES = 400
ROUNDS = 10
FIRST_NOISE = 0.2
LEAST_NOISE = 0.02
# The prior of equal weights, counted in degrees of freedom.
PRIOR_STRENGTH = 4.0
# Many options are not as many independent outputs, since most are no on most items.
MOST_OUTPUTS = 4


def aspect_weights(columns: AspectColumns, values: Ints) -> Floats:
    """For each of the `ASPECTS`, the variance that it explains over that of the noise."""
    present = np.unique(columns.owners)
    weights = np.full(len(present), 1 / max(len(present), 1), np.float32)
    noise = FIRST_NOISE
    rows = _examples(values)
    options = np.unique(values[rows])
    if len(options) > 1 and len(present):
        points = columns.values[rows].astype(np.float32)
        kernels = np.stack([_flat_kernel(points[:, columns.owners == a]) for a in present])
        weights, noise = _most_likely(kernels, values[rows, None] == options, weights)
    found = np.zeros(len(ASPECTS), np.float32)
    found[present] = weights / noise
    return found


def _examples(values: Ints) -> Ints:
    """The answered rows; if they are too many, as evenly from each option as can be."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(values != OPEN))
    rows = rows[np.argsort(values[rows], kind="stable")]
    turns = np.arange(len(rows)) - np.searchsorted(values[rows], values[rows])
    return rows[np.argsort(turns, kind="stable")[:MOST_EXAMPLES]]


def _flat_kernel(points: Floats) -> Floats:
    """One aspect's kernel as a row, scaled so that all aspects start with the same variance."""
    kernel = centred_kernel(points)
    return (kernel / max(kernel.diagonal().mean(), 0.05)).ravel()


def _most_likely(kernels: Floats, one_hot: Floats, weights: Floats) -> tuple[Floats, float]:
    """The kernels' weights and the noise. Each kernel is one flat row."""
    count, options = one_hot.shape
    targets = (one_hot - one_hot.mean(axis=0)).astype(np.float32)
    targets /= np.sqrt(np.square(targets).sum() / count)
    outputs = min(options - 1, MOST_OUTPUTS)
    noise = FIRST_NOISE
    for _ in range(ROUNDS):
        checkpoint()
        covariance = (weights @ kernels).reshape(count, count)
        covariance.flat[:: count + 1] += noise
        precision = inv(covariance, overwrite_a=True, check_finite=False, assume_a="pos")
        solved = precision @ targets
        explained = outputs * weights * (kernels @ (solved @ solved.T).ravel())
        spent = outputs * weights * (kernels @ precision.ravel())
        weights = (
            weights
            * (explained + PRIOR_STRENGTH / len(weights))
            / (spent + PRIOR_STRENGTH * weights)
        )
        noise = max(LEAST_NOISE, noise * float(np.square(solved).sum() / precision.trace()))
    return weights, noise
