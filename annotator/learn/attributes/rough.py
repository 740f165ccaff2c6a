"""Estimates that take seconds where a complete fit takes minutes."""

import numpy as np

from annotator.common.arrays import Floats, batches
from annotator.learn.attributes.blend import best_answered_rows
from annotator.learn.attributes.methods import complete
from annotator.learn.attributes.problem import ItemInputs, Problem

COMPONENTS = 48


def rough_estimates(problem: Problem) -> Floats:
    """n × L, from plain regressions on the leading components of the best-answered items."""
    items = ItemInputs(problem.items.features[:, :COMPONENTS], problem.items.auxiliary)
    sample = best_answered_rows(problem.answers)
    fitted = complete(Problem(items.take(sample), problem.answers[sample]), "concat")
    estimates = np.empty(problem.answers.shape, np.float32, order="F")
    for rows in batches(*problem.answers.shape):
        estimates[rows] = fitted.model.predict(items.take(rows))
    # These are held out, as the other rows' are by not being in the sample.
    estimates[sample] = fitted.probabilities
    return estimates
