"""A ridge regression on a choice's options, with exact leave-one-out scores.

minimise  ‖(X·s)W + m − Y‖² + λ‖W‖²

Y is one-hot, m holds the options' rates, and s scales each column to its prior. X holds the
features or, where there are aspects, those that serve the choice. It may have further columns, the
*context*: see `other_choices.py`.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from annotator.common.arrays import Floats, with_constant
from annotator.common.tasks import checkpoint
from annotator.learn.aspects.regression import LEADING_COLUMNS, AspectMetric, AspectRegression
from annotator.learn.base_models.aspect_kernel import remembered_regression
from annotator.learn.graphs.tracing import in_batches
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, choice_sharpness
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms
from annotator.learn.validation import examples

PENALTY = 0.4
# More answers than this add little to a linear model, and would slow the refit after a tick.
MOST_EXAMPLES = 10_000
# Among this many answers, one more hardly moves the others' held-out scores.
MANY_ANSWERS = 2000
# The prior deviation of a weight in the context; that of all the features together is 1.
CONTEXT_SCALE = 0.27
# How far the principal components are evened out: fine detail lies in the small ones.
WHITENING = 0.25


class _Ridge(NamedTuple):
    weights: Floats
    """The columns of X, and then a constant, × options."""
    logits: Floats
    """Of all rows, and held out where a row is answered."""


class OptionRidge(BaseModel):
    """The first base model of a choice."""

    def __init__(self, category_only: bool = False) -> None:
        self._category_only = category_only
        self._ridges: dict[Terms, _Ridge] = {}
        self._last = Memo()
        self.by_aspects: dict[object, tuple[AspectRegression, Floats]] = {}

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._inputs = inputs = problem.inputs
        for target in filter(self.weight, problem.targets):
            if inputs.aspects:
                self.by_aspects[target.terms[0]] = remembered_regression(inputs, target, memo)
            given = inputs, target.terms, target.values
            compute = partial(self.fitted, target, inputs.features[:, :0])
            self._ridges[target.terms] = memo.get(("ridge", target.terms[0]), given, compute)

    def refit(self, problem: Problem) -> None:
        for target in filter(self.weight, problem.targets):
            old = self._ridges.get(target.terms)
            if old and target.answered > MANY_ANSWERS:
                self._ridges[target.terms] = self._on_open_rows(target, old)
            else:
                self._ridges[target.terms] = self.fitted(target, self._inputs.features[:, :0])

    def _on_open_rows(self, target: Target, old: _Ridge) -> _Ridge:
        """A new fit for the open rows. The others keep their logits, which are held out already."""
        # Ticks come in runs on one field, so the last one's columns are kept.
        gather = partial(self._features, self._inputs, target)
        features = self._last.get("features", (target.terms,), gather)
        rows = examples(target.values, MOST_EXAMPLES)
        taught = features[rows]
        weights, _ = fit_ridge(taught, taught.std(axis=0), taught[:, :0], target.one_hot(rows))
        logits = choice_sharpness(target) * (features @ weights[:-1] + weights[-1])
        logits[rows] = old.logits[rows]
        return _Ridge(weights, logits)

    def weight(self, target: Target) -> Weight | None:
        serves = target.is_category if self._category_only else target.is_choice
        return Weight(1) if serves else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return self._ridges[target.terms].logits[rows]

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        (target,) = targets
        return self.logits(
            inputs, inputs.features[:, :0], target, self._ridges[target.terms].weights
        )

    def logits(self, inputs: Inputs, context: Floats, target: Target, weights: Floats) -> Floats:
        """The parts of X are not joined, since they may be very long."""
        features = self._features(inputs, target)
        width = features.shape[1]
        scores = features @ weights[:width] + context @ weights[width:-1] + weights[-1]
        return choice_sharpness(target) * scores

    def _features(self, inputs: Inputs, target: Target) -> Floats:
        if inputs.aspects and (own := self.by_aspects.get(target.terms[0])):
            points = partial(own[0].metric.points, most=LEADING_COLUMNS)
            return in_batches(points, inputs.aspects.values, 2 * LEADING_COLUMNS)
        return inputs.features

    def fitted(self, target: Target, context: Floats) -> _Ridge:
        """With some further columns for the problem's rows."""
        checkpoint()
        inputs = self._inputs
        rows = examples(target.values, MOST_EXAMPLES)
        fit = partial(fit_ridge, context=context[rows], truth=target.one_hot(rows))
        if (aspects := inputs.aspects) and (own := self.by_aspects.get(target.terms[0])):
            values = aspects.values[rows]

            def under(metric: AspectMetric) -> tuple[Floats, Floats]:
                return fit(metric.points(values, LEADING_COLUMNS), metric.deviations(aspects))

            weights = under(own[0].metric)[0]
            held_out = own[0].by_folds(rows, lambda metric: under(metric)[1])
        else:
            sample = inputs.features[:: len(inputs.features) // MOST_EXAMPLES + 1]
            weights, held_out = fit(inputs.features[rows], sample.std(axis=0))
        logits = self.logits(inputs, context, target, weights)
        logits[rows] = choice_sharpness(target) * held_out
        return _Ridge(weights, logits)


def fit_ridge(
    features: Floats, deviations: Floats, context: Floats, truth: Floats
) -> tuple[Floats, Floats]:
    """The weights, and each row's scores had it been left out. `deviations` are the features'."""
    checkpoint()
    scales = (deviations + 1e-6) ** -WHITENING
    scales /= np.linalg.norm(scales * deviations) + 1e-6
    scales = np.concatenate([scales, [CONTEXT_SCALE] * context.shape[1], [1]], dtype=np.float32)
    design = with_constant(np.hstack([features, context])) * scales
    rates = (truth.sum(axis=0) + 1) / (len(truth) + truth.shape[1])
    gram = design.T @ design
    gram.flat[:: len(gram) + 1] += PENALTY
    factor = cho_factor(gram, lower=True, check_finite=False)
    solved = cho_solve(factor, design.T @ (truth - rates), check_finite=False)
    whitened = solve_triangular(factor[0], design.T, lower=True, check_finite=False)
    leverage = np.einsum("ij,ij->j", whitened, whitened)
    errors = (truth - rates - design @ solved) / np.maximum(1 - leverage, 1e-3)[:, None]
    weights = scales[:, None] * solved
    weights[-1] += rates
    return weights, truth - errors
