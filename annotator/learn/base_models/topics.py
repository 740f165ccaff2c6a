"""Tian's SSPLSA, or without its transductive SVM the paper's baseline, as a base model."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN, YES
from annotator.learn.logits import tag_logits
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms
from annotator.learn.tags.ssplsa import LoopLengths, Ssplsa
from annotator.learn.validation import folds_of

ENOUGH_HELD_OUT = 400


class Topics(BaseModel):
    """Among other models it holds out only some answered images, and passes over the others."""

    def __init__(self, is_alone: bool = False, mining: bool = True) -> None:
        self.is_slow = not is_alone
        self._mining = mining

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        assert problem.regions
        self._regions = problem.regions
        make = partial(Ssplsa, self._regions.regions, self._regions.counts, self._mining)
        self._ssplsa = memo.get("ssplsa", (self._regions, self._mining), make)
        self._places: dict[Terms, int] = {}
        self._steps = LoopLengths()
        self._scores = self._cross_validated(problem.answers, problem.pins)
        self._fit_all(problem)

    def refit(self, problem: Problem) -> None:
        """An answered image keeps its scores, which come from before its answers."""
        old = np.array([self._places.get(target.terms, -1) for target in problem.targets])
        self._scores = np.where(old >= 0, self._scores[:, old], np.float32(0))
        self._fit_all(problem)

    def weight(self, target: Target) -> Weight | None:
        return Weight(0.15, 0, 0.1) if target.terms in self._places else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        scores = self._scores[rows, self._places[target.terms], None]
        return np.where(np.isnan(scores), before, tag_logits(self._tags_per_image * scores))

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        def compute() -> Floats:
            return self.model.scores(self._regions.count_in(inputs.features, inputs.measures))

        places = np.array([self._places[target.terms] for target in targets])
        return tag_logits(self._tags_per_image * inputs.memo.get(self, (), compute)[:, places])

    def _fit_all(self, problem: Problem) -> None:
        """Fit on all the answers, and score the images that have none."""
        answers = problem.answers
        self._places = {target.terms: place for place, target in enumerate(problem.targets)}
        self.model = self._ssplsa.fit(answers, problem.pins, self._steps)
        rows = np.flatnonzero((answers == OPEN).all(axis=1))
        self._scores[rows] = self.model.scores(self._regions.counts.of_images[rows])
        # This turns P(tag | image) into a rate.
        yes = answers == YES
        self._tags_per_image = int(yes.sum()) / max(1, int(yes.any(axis=1).sum()))

    def _cross_validated(self, answers: Ints, pins: Ints) -> Floats:
        """Scores for answered images by folds, and NaN for the rest. Also sets the EM steps."""
        answered = np.flatnonzero((answers != OPEN).any(axis=1))
        folds = folds_of(answered, 0)
        scores = np.full(answers.shape, np.nan, np.float32)
        for fold in np.unique(folds).tolist():
            has_enough = np.count_nonzero(folds < fold) >= ENOUGH_HELD_OUT
            if has_enough and self.is_slow:
                break
            rows = answered[folds == fold]
            seen = answers.copy()
            seen[rows] = OPEN
            hidden = None if has_enough else np.where(seen == answers, np.int8(OPEN), answers)
            model = self._ssplsa.fit(seen, pins, self._steps, hidden, fold)
            self._steps = model.steps
            scores[rows] = model.scores(self._regions.counts.of_images[rows])
        return scores
