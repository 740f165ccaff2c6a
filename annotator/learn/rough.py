"""Estimates that take seconds where a complete fit takes minutes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Floats, Ints, batches
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, Target
from annotator.learn.validation import best_answered_rows

COMPONENTS = 48


def rough_estimates(inputs: Inputs, targets: Sequence[Target]) -> Floats:
    """Rows × terms, from plain regressions on the leading components of the best-answered rows."""

    def of(rows: Ints | slice) -> Inputs:
        return Inputs(inputs.features[rows, :COMPONENTS], inputs.auxiliary[rows])

    sample = best_answered_rows([target.answers for target in targets])
    sampled = [replace(target, answers=target.answers[sample]) for target in targets]
    pipeline = Pipeline(field_models("concat"), Problem(of(sample), sampled), Memo())
    shape = len(inputs.features), sum(len(target.terms) for target in targets)
    estimates = np.empty(shape, np.float32, order="F")
    for rows in batches(*shape, 5_000_000):
        estimates[rows] = pipeline.predict(of(rows), sampled)
    # These are held out, as the other rows' are by not being in the sample.
    estimates[sample] = np.hstack([pipeline.chances(target) for target in sampled])
    return estimates
