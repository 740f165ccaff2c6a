"""A ridge regression on a choice's options, with exact leave-one-out scores.

minimise  ‖(X·s)W + m − Y‖² + λ‖W‖²

Y is one-hot, m holds the options' rates, and s scales each column to its prior. X holds the
features and the auxiliary labels. Where there are aspects, it holds those that serve the choice in
place of the features, and the other choices' chances by their aspects as further auxiliary labels.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from annotator.common.arrays import Floats, with_constant
from annotator.common.tasks import checkpoint
from annotator.learn.aspects.regression import LEADING_COLUMNS, AspectMetric, AspectRegression
from annotator.learn.base_models.aspect_kernel import remembered_regression, scores_of_others
from annotator.learn.logits import softmax
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, choice_sharpness
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms
from annotator.learn.validation import examples

PENALTY = 0.4
# More answers than this add little to a linear model, and would slow the refit after a tick.
MOST_EXAMPLES = 10_000
# The prior deviation of an auxiliary label's weight; that of all the features together is 1.
AUXILIARY_SCALE = 0.27
MOST_CONTEXT = 128
# How far the principal components are evened out: fine detail lies in the small ones.
WHITENING = 0.25


class _Ridge(NamedTuple):
    weights: Floats
    """The columns of X, and then a constant, × options."""
    scores: Floats
    """Of all rows, and held out where a row is answered."""


class OptionRidge(BaseModel):
    """The first base model of a choice."""

    def __init__(self, category_only: bool = False) -> None:
        self._category_only = category_only

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._inputs = problem.inputs
        self._by_aspects: dict[object, AspectRegression] = {}
        self._choices = list(filter(self.weight, problem.targets))
        self._ridges: dict[Terms, _Ridge] = {}
        scores = []
        for target in self._choices if self._inputs.aspects else []:
            self._by_aspects[target.terms[0]], own = remembered_regression(
                self._inputs, target, memo
            )
            scores.append(own)
        chances = self._chances(self._inputs, scores)
        self._kept = np.sort(np.argsort(-chances.var(axis=0), kind="stable")[:MOST_CONTEXT])
        self._mean = chances[:, self._kept].mean(axis=0)
        self._context = chances[:, self._kept] - self._mean
        for target in self._choices:
            given = self._inputs, self._context, target.terms, target.values
            compute = partial(self._fit_ridge, target)
            self._ridges[target.terms] = memo.get(("ridge", target.terms[0]), given, compute)
            checkpoint()

    def refit(self, problem: Problem) -> None:
        for target in filter(self.weight, problem.targets):
            self._ridges[target.terms] = self._fit_ridge(target)

    def weight(self, target: Target) -> Weight | None:
        serves = target.is_category if self._category_only else target.is_choice
        return Weight(1) if serves else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return choice_sharpness(target) * self._ridges[target.terms].scores[rows]

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        (target,) = targets
        scores = [scores_of_others(inputs, own) for own in self._by_aspects.values()]
        context = self._chances(inputs, scores)[:, self._kept] - self._mean
        weights = self._ridges[target.terms].weights
        return choice_sharpness(target) * self._scores(inputs, context, target, weights)

    def _chances(self, inputs: Inputs, scores: list[Floats]) -> Floats:
        """All the choices' chances side by side, from their scores by aspects."""
        pairs = zip(self._choices, scores, strict=False)
        chances = [softmax(choice_sharpness(target) * own) for target, own in pairs]
        return np.hstack([inputs.features[:, :0], *chances])

    def _auxiliary(self, auxiliary: Floats, context: Floats, target: Target) -> Floats:
        """The auxiliary labels and the context, without what would give a target's answer away."""
        ties = np.array([own.tie for own in self._choices for _ in own.terms], int)[self._kept]
        others = context[:, np.flatnonzero(ties != target.tie)]
        return others if target.is_category else np.hstack([auxiliary, others])

    def _scores(self, inputs: Inputs, context: Floats, target: Target, weights: Floats) -> Floats:
        """The parts of X are not joined, since they may be very long."""
        features = inputs.features
        if inputs.aspects and (regression := self._by_aspects.get(target.terms[0])):
            features = regression.metric.points(inputs.aspects.values, LEADING_COLUMNS)
        width = features.shape[1]
        return (
            features @ weights[:width]
            + self._auxiliary(inputs.auxiliary, context, target) @ weights[width:-1]
            + weights[-1]
        )

    def _fit_ridge(self, target: Target) -> _Ridge:
        inputs = self._inputs
        rows = examples(target.values, MOST_EXAMPLES)
        fit = partial(
            fit_ridge,
            auxiliary=self._auxiliary(inputs.auxiliary[rows], self._context[rows], target),
            truth=target.one_hot(rows),
        )
        if (aspects := inputs.aspects) and (regression := self._by_aspects.get(target.terms[0])):
            values = aspects.values[rows]

            def under(metric: AspectMetric) -> tuple[Floats, Floats]:
                return fit(metric.points(values, LEADING_COLUMNS), metric.deviations(aspects))

            weights = under(regression.metric)[0]
            held_out = regression.by_folds(rows, lambda metric: under(metric)[1])
        else:
            sample = inputs.features[:: len(inputs.features) // MOST_EXAMPLES + 1]
            weights, held_out = fit(inputs.features[rows], sample.std(axis=0))
        scores = self._scores(inputs, self._context, target, weights)
        scores[rows] = held_out
        return _Ridge(weights, scores)


def fit_ridge(
    features: Floats, deviations: Floats, auxiliary: Floats, truth: Floats
) -> tuple[Floats, Floats]:
    """The weights, and each row's scores had it been left out. `deviations` are the features'."""
    scales = (deviations + 1e-6) ** -WHITENING
    scales /= np.linalg.norm(scales * deviations) + 1e-6
    scales = np.concatenate([scales, [AUXILIARY_SCALE] * auxiliary.shape[1], [1]], dtype=np.float32)
    design = with_constant(np.hstack([features, auxiliary])) * scales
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
