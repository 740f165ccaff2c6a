"""Liang et al.'s transductive completion, as a base model."""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.records import NO, OPEN
from annotator.learn.attributes.transductive import TransductiveFit
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import (
    BaseModel,
    Consensus,
    Rows,
    Weight,
    choice_sharpness,
    compact_columns,
)
from annotator.learn.stacking.problem import Inputs, Problem, Target
from annotator.learn.validation import best_answered_rows

WEIGHT = Weight(0.15, 0.1, 0.2)
# Each option is a column of the matrix, so larger choices cost more than they gain.
MOST_OPTIONS = 32


class Transductive(BaseModel):
    """Among other models, it is fitted on the best-answered rows. Alone, it takes all."""

    def __init__(self, is_alone: bool = False) -> None:
        self.is_slow = not is_alone
        self._scores: dict[object, Floats] = {}

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._share = problem.cell_by_cell
        targets = list(filter(self._serves, problem.targets))
        if not targets and self.is_slow:
            return
        inputs = problem.inputs
        count = len(inputs.features)
        blocks = [np.zeros((count, 0), np.int8), *(own.answers for own in targets)]
        rows = best_answered_rows(blocks) if self.is_slow else slice(None)
        self._fit = TransductiveFit(
            inputs.features[rows],
            inputs.auxiliary[rows],
            np.hstack([block[rows] for block in blocks]),
            np.array([target.tie for target in targets for _ in target.terms], np.int64),
            memo.within("transductive", inputs, rows),
        )
        terms = [term for target in targets for term in target.terms]
        self._places = {term: place for place, term in enumerate(terms)}
        scores = self._fit.scores
        if not isinstance(rows, slice):
            scores = compact_columns(
                count,
                len(terms),
                lambda some: self._fit.start(inputs.features[some], inputs.auxiliary[some]),
            )
            scores[rows] = self._fit.scores
        self._scores = dict(zip(terms, scores.T, strict=True))

    def refit(self, problem: Problem) -> None:
        for target in filter(self._serves, problem.targets):
            for term, answers in zip(target.terms, target.answers.T, strict=True):
                self._scores[term] = self._fit.refit(self._places.get(term), answers, target.tie)

    def weight(self, target: Target) -> Weight | None:
        if not all(term in self._scores for term in target.terms):
            return None
        mean = WEIGHT.mean
        if target.is_choice:
            # No other model learns from a row that only has options ruled out.
            ruled_out = np.count_nonzero((target.values == OPEN) & (target.answers == NO).any(1))
            mean += (1 - mean) * float(ruled_out / (ruled_out + target.answered + 1e-9))
        return WEIGHT._replace(mean=self._share * mean)

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        columns = [self._scores[term][rows] for term in target.terms]
        return self._logits(np.stack(columns, axis=1, dtype=np.float32), target)

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        places = np.array([self._places[term] for target in targets for term in target.terms])
        return self._logits(self._fit.start(inputs.features, inputs.auxiliary, places), targets[0])

    def _serves(self, target: Target) -> bool:
        is_small = not self.is_slow or len(target.terms) <= MOST_OPTIONS
        return bool(self._share) and is_small and not target.is_category

    def _logits(self, scores: Floats, target: Target) -> Floats:
        return choice_sharpness(target) * scores if target.is_choice else self._fit.logits(scores)
