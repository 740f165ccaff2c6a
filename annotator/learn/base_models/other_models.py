"""Models that were fitted elsewhere: a tuned encoder, and the file that a project started from."""

import math
from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, YES
from annotator.learn.logits import log_odds, softmax
from annotator.learn.measures import Judgement
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight
from annotator.learn.stacking.problem import Inputs, Problem, Target

# Keeps the other model from a veto.
FLOOR = 1e-4
FEWEST_HELD_OUT = 10
LEAST_ANSWERS = 0.1
# On pictures unlike its own, a model counts as if it had no more examples than this.
EXAMPLES_ON_UNFAMILIAR = 3


class EarlierModel(BaseModel):
    """The project's start, on the rows that are familiar to it and the options that it knows."""

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._other = problem.earlier

    def weight(self, target: Target) -> Weight | None:
        other = self._other
        places = [other.places[t] for t in target.terms if t in other.places] if other else []
        if not other or not places:
            return None
        judgement = other.judgement
        is_judged = self._speaks_on(judgement) & ~np.isnan(judgement.chances[:, places[0]])
        examples = max(other.examples[place] for place in places) if other.examples else 0
        weight = self._weight(target, np.where(is_judged, target.values, OPEN), examples)
        # Answers of an option that it has never heard of are no fault of its.
        fair = 1 - np.count_nonzero(self._is_new(target)) / max(target.answered, 1)
        return weight and weight._replace(deviation=weight.deviation * fair)

    def _is_new(self, target: Target) -> Bools:
        """Rows × the options that are newer than the other model: whether that is the answer."""
        assert self._other
        return target.answers[:, [term not in self._other.places for term in target.terms]] == YES

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        assert self._other
        return self._logits(
            Judgement(*(own[rows] for own in self._other.judgement)), [target], before
        )

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        other = self._other
        assert other
        judgement = inputs.memo.get(other.judge, (), lambda: other.judge(inputs.measures))
        return self._logits(judgement, targets, before)

    def _weight(self, target: Target, values: Ints, examples: int) -> Weight | None:
        """That of its examples among all. `values` are the answers of the rows that it judges."""
        return Weight((examples + 1) / (examples + 1 + target.examples_among(values)), 0.22)

    def _speaks_on(self, judgement: Judgement) -> Bools:
        return ~judgement.unfamiliar

    def _logits(self, judgement: Judgement, targets: Sequence[Target], before: Floats) -> Floats:
        assert self._other
        terms = [term for target in targets for term in target.terms]
        places = np.array([self._other.places.get(term, -1) for term in terms])
        chances = judgement.chances[:, places]
        if targets[0].is_choice:
            # A newer option keeps its chance, once the old ones have answers to tell it from.
            new = np.count_nonzero(self._is_new(targets[0]))
            old = targets[0].answered - new + LEAST_ANSWERS
            own = softmax(before + (places < 0) * math.log(min(1, old / (new + FEWEST_HELD_OUT))))
            known = np.where(places >= 0, chances + FLOOR, 0)
            mixed = known * (own * (places >= 0)).sum(axis=1, keepdims=True) + own * (places < 0)
            # The sum makes a whole row NaN where the other model has no chances.
            logits = np.log(mixed / mixed.sum(axis=1, keepdims=True) + 1e-30)
        else:
            logits = log_odds(chances, FLOOR)
        return np.where(self._speaks_on(judgement)[:, None] & ~np.isnan(logits), logits, before)


class TunedEncoder(EarlierModel):
    """It has no weight until held-out answers give it one."""

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._other = problem.tuned

    def _weight(self, target: Target, values: Ints, examples: int) -> Weight | None:
        return Weight(0, 0.4) if np.count_nonzero(values != OPEN) >= FEWEST_HELD_OUT else None


class EarlierModelOnUnfamiliar(EarlierModel):
    """The same model on the other rows, where it soon gives way."""

    def _weight(self, target: Target, values: Ints, examples: int) -> Weight | None:
        return super()._weight(target, values, min(examples, EXAMPLES_ON_UNFAMILIAR))

    def _speaks_on(self, judgement: Judgement) -> Bools:
        return judgement.unfamiliar
