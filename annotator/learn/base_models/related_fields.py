"""Lets yes/no fields that occur in the same categories share what they learnt from the features.

A field gains the mean of its relatives' logits, less what the category explains of those. How
closely two are related is judged by their rates in the categories alone. Judged by their whole
estimates, it would follow single answers, and give them away.
"""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.base_models.logistic import PRIOR_LOGIT, Logistic
from annotator.learn.logits import sigmoid
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, compact_columns
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms

SAMPLE = 10_000


class RelatedFields(BaseModel):
    """It draws on a logistic regression that is fitted before it."""

    is_slow = True

    def __init__(self, logistic: Logistic) -> None:
        self._logistic = logistic
        self._places: dict[Terms, int] = {}

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        targets = list(filter(self._logistic.weight, problem.targets))
        width = problem.inputs.auxiliary.shape[1] + 1
        if len(targets) < 2 or width < 3:
            return
        self._places = {target.terms: place for place, target in enumerate(targets)}
        columns = self._logistic.columns(problem.inputs)
        sample = columns[:: len(columns) // SAMPLE + 1]
        coefficients = self._logistic.coefficients(targets)
        logits = sample @ coefficients
        auxiliary = sample[:, -width:]
        explain = np.linalg.pinv(auxiliary, 1e-4)
        coefficients[-width:] -= explain @ logits
        rates = auxiliary @ (explain @ sigmoid(logits + PRIOR_LOGIT))
        rates = (rates - rates.mean(axis=0)) / np.sqrt(rates.var(axis=0) + 1e-5)
        related = np.maximum(rates.T @ rates / len(rates), 0) ** 2
        # Fields that a rule ties share answers, which would come back this way.
        ties = np.array([target.tie for target in targets])
        related *= ties != ties[:, None]
        self._coefficients = coefficients @ (related / (related.sum(axis=0) + 1))
        self._shifts = compact_columns(
            len(columns), len(targets), lambda rows: columns[rows] @ self._coefficients
        )

    def weight(self, target: Target) -> Weight | None:
        return Weight(0.4, 0.05, 0.15) if target.terms in self._places else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return before + self._shifts[rows, self._places[target.terms], None]

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        places = [self._places[target.terms] for target in targets]
        return before + self._logistic.columns(inputs) @ self._coefficients[:, places]
