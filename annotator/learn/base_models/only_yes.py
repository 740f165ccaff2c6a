"""For a yes/no field or a tag that has yeses but hardly any noes.

A classifier would conclude that everything is yes. Here the yeses are compared with a sample of all
rows instead, which gives r(x) = p(x | yes) / p(x), and P(yes | x) = P(yes) · r(x). A typical yes is
sure to be one, so P(yes) is 1 / r there (the idea of Elkan and Noto, 2008).
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import NO, YES
from annotator.learn.attributes.auxiliary import category_prior_map
from annotator.learn.graphs.tracing import column_of
from annotator.learn.logistic import fit_logistic
from annotator.learn.logits import log_odds
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, compact
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms

COMPONENTS = 128
FEATURE_DEVIATION = 3.0
BACKGROUND = 3.0
SAMPLE = 600
MOST_WITHOUT_NOES = 0.4
MOST_WEIGHT_IN_TAG = 0.8
# Up to this distinctness, a tag's images pass for a fair sample of all.
FAIR_SAMPLE = 1.3


class _Contrast(NamedTuple):
    """One column's yeses against a sample of all rows."""

    coefficients: Floats
    """They give the logarithm of P(yes) · r(x). The last is the intercept."""
    distinctness: float
    """The ratio of a typical yes that was held out: 1 if yeses look like any other row."""
    logits: Floats
    """Of all rows, and held out where a row is answered."""


class OnlyYes(BaseModel):
    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._inputs = problem.inputs
        self._contrasts: dict[Terms, _Contrast] = {}
        self._weights: dict[Terms, float] = {}
        self._cell_by_cell = problem.cell_by_cell
        # It serves refits too, as they give what a complete fit would.
        self._memo = memo.within("only yes", self._inputs)
        self.refit(problem)

    def refit(self, problem: Problem) -> None:
        yeses = problem.answers == YES if problem.regions else None
        tagged = 0 if yeses is None else np.count_nonzero(yeses.any(axis=1))
        for target in problem.targets:
            self._weights.pop(target.terms, None)
            weight = target.lack_of_noes * self._cell_by_cell
            # Tags are told apart by contrast with other tagged images. One that is on most of
            # them, as the first tag always is, has none, and would be suggested everywhere.
            count = np.count_nonzero(target.values == YES) if tagged else 0
            is_common = float(np.clip(4 * count / max(tagged, 1) - 1, 0, 1))
            as_common = MOST_WEIGHT_IN_TAG * target.lack_of_noes * is_common
            if not weight and not as_common:
                continue
            fit = partial(self._fit_contrast, target.values)
            contrast = self._memo.get(target.terms, (target.values.tobytes(),), fit)
            if yeses is not None and yeses.sum() > count:
                # If other tags are in use, and its images look like any others, it is truly common.
                as_common *= float(np.clip(contrast.distinctness / FAIR_SAMPLE - 1, 0, 1))
            self._contrasts[target.terms] = contrast
            self._weights[target.terms] = max(weight, as_common)
            checkpoint()

    def weight(self, target: Target) -> Weight | None:
        return Weight(self._weights[target.terms]) if target.terms in self._weights else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return self._contrasts[target.terms].logits[rows]

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        coefficients = np.stack([self._contrasts[t.terms].coefficients for t in targets], axis=1)
        return _logits(self._design(inputs) @ coefficients)

    def _design(self, inputs: Inputs) -> Floats:
        def compute() -> Floats:
            fitted = self._inputs
            to_prior = category_prior_map(fitted.features, fitted.auxiliary)
            auxiliary = (inputs.auxiliary - fitted.auxiliary.mean(axis=0)) @ to_prior
            features = FEATURE_DEVIATION * inputs.features[:, :COMPONENTS]
            return np.hstack([features, auxiliary, column_of(1, features)])

        return inputs.memo.get("only yes", (), compute)

    def _fit_contrast(self, answers: Ints) -> _Contrast:
        design = self._design(self._inputs)
        random = np.random.default_rng(0)
        yeses = random.permutation(np.flatnonzero(answers == YES))
        background = random.permutation(len(answers))[:SAMPLE]
        noes = np.flatnonzero(answers == NO)[:SAMPLE]

        def fit(given: Ints, against: Ints) -> Floats:
            """Coefficients that give the logarithm of r(x), which averages 1."""
            given = given[:SAMPLE]
            rows = np.concatenate([given, against, background])
            emphasis = np.ones(len(rows), np.float32)
            emphasis[-len(background) :] = BACKGROUND * len(given) / len(background)
            truth = np.arange(len(rows)) < len(given)
            weights, _ = fit_logistic(design[rows], truth, -np.log(BACKGROUND), emphasis)
            weights[-1] -= np.log(np.exp(design[background] @ weights).mean())
            return weights

        coefficients = fit(yeses, noes)
        log_ratios = design @ coefficients
        for fold in range(min(3, len(yeses))):
            part = np.s_[fold::3]
            hidden = np.concatenate([yeses[part], noes[part]])
            log_ratios[hidden] = design[hidden] @ fit(np.delete(yeses, part), np.delete(noes, part))
        # Yeses that look like any other row say nothing about how common they are. Noes do.
        most = MOST_WITHOUT_NOES + len(noes) / (len(noes) + 2)
        distinctness = float(np.exp(np.median(log_ratios[yeses])))
        log_rate = float(np.log(min(most, 1 / distinctness)))
        coefficients[-1] += log_rate
        return _Contrast(
            coefficients, distinctness, compact(_logits(log_ratios[:, None] + log_rate))
        )


def _logits(log_products: Floats) -> Floats:
    """P(yes) · r(x) may pass 1, so it is bent to stay below."""
    products = np.exp(np.minimum(log_products, 10))
    return log_odds(products / np.sqrt(1 + products * products))
