"""Each field's kernel ridge regression on the aspects that serve it, such as colour at the top."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.records import YES
from annotator.learn.aspects.regression import AspectRegression, fit_aspect_regression
from annotator.learn.logits import score_log_odds
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, choice_sharpness
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms, unusual_count

FEWEST_UNUSUAL = 2
WEIGHT_IN_CHOICE = 0.7
# For a yes/no field: with many answers of each kind, and the number of the rarer that gives half.
WEIGHT_IN_YES_NO = 0.5
ANSWERS_FOR_HALF = 4
DEVIATION = 0.25


def remembered_regression(
    inputs: Inputs, target: Target, memo: Memo
) -> tuple[AspectRegression, Floats]:
    """A target's regression and its scores, which the ridge regression uses too."""
    aspects = inputs.aspects
    assert aspects
    fit = partial(fit_aspect_regression, aspects, target.values, target.option_count)
    given = target.option_count, target.values.tobytes()
    return memo.within("aspects", aspects).get(target.terms[0], given, fit)


def scores_of_others(inputs: Inputs, regression: AspectRegression) -> Floats:
    """For rows that it was not fitted on."""
    assert inputs.aspects
    return inputs.memo.get(regression, (), partial(regression.scores, inputs.aspects))


class AspectKernel(BaseModel):
    is_slow = True

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._fits: dict[Terms, tuple[AspectRegression, Floats]] = {}
        self._weights: dict[Terms, Weight] = {}
        for target in problem.targets if problem.inputs.aspects else ():
            rarer = unusual_count(target.values)
            if target.is_choice or rarer >= FEWEST_UNUSUAL:
                self._fits[target.terms] = remembered_regression(problem.inputs, target, memo)
                mean = WEIGHT_IN_YES_NO * rarer / (rarer + ANSWERS_FOR_HALF)
                mean = WEIGHT_IN_CHOICE if target.is_choice else mean
                self._weights[target.terms] = Weight(mean, DEVIATION)

    def weight(self, target: Target) -> Weight | None:
        return self._weights.get(target.terms)

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return _logits(self._fits[target.terms][1][rows], target)

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        scores = (scores_of_others(inputs, self._fits[target.terms][0]) for target in targets)
        return np.hstack(list(map(_logits, scores, targets)))

    def aspect_shares(self, target: Target) -> Floats:
        return self._fits[target.terms][0].metric.weights


def _logits(scores: Floats, target: Target) -> Floats:
    if target.is_choice:
        return choice_sharpness(target) * scores
    return score_log_odds(scores[:, YES:])
