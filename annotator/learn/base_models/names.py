"""What a text encoder makes of the names of options and tags: a prior that fades with answers."""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.records import NO, YES
from annotator.learn.logits import log_odds, sigmoid
from annotator.learn.measures import VECTORS
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight
from annotator.learn.stacking.problem import Inputs, Problem, Target
from annotator.learn.text_likeness import cosines

# The logits that a name adds for each standard deviation of likeness.
FOR_YES_NO = 0.75
FOR_OPTION = 1.5
FOR_TAG = 1.5
TAG_LOGIT = -3.5
# The number of yeses at which half of that is left. A no teaches less, as it is the commoner.
HALF_LIFE = 4.0
TAG_HALF_LIFE = 2.0
WORTH_OF_NO = 0.05
# No name rules a category out further than this.
LEAST_PRIOR = 0.01


class NamePrior(BaseModel):
    """It fits nothing to the answers, and only counts them."""

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._inputs = problem.inputs
        self._places = {term: place for place, term in enumerate(problem.name_vectors)}
        if self._places:
            self._texts = np.array(list(problem.name_vectors.values()))
            self._mean, self._deviation = self._inputs.memo.get(
                "usual likeness", (self._texts,), self._usual_likeness
            )

    def weight(self, target: Target) -> Weight | None:
        if target.is_category:
            return None if self._inputs.category_prior is None else Weight(1)
        return Weight(1) if any(term in self._places for term in target.terms) else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return self.predict(self._inputs, [target], before, rows)

    def predict(
        self, inputs: Inputs, targets: Sequence[Target], before: Floats, rows: Rows = slice(None)
    ) -> Floats:
        first = targets[0]
        left = np.concatenate([_left_of_prior(target) for target in targets])
        if first.is_category:
            assert inputs.category_prior is not None
            return before + left * np.log(1 + inputs.category_prior[rows] / LEAST_PRIOR)
        terms = [term for target in targets for term in target.terms]
        left *= [term in self._places for term in terms]
        places = np.array([self._places.get(term, 0) for term in terms])
        likeness = self._likeness(inputs)[:, places][rows]
        if first.silent_noes is None:
            return before + left * likeness * (FOR_OPTION if first.is_choice else FOR_YES_NO)
        # Chances are mixed, since a tagger gives next to nothing to a tag that it has never seen.
        by_name = sigmoid(TAG_LOGIT + FOR_TAG * likeness)
        return log_odds(left * by_name + (1 - left) * sigmoid(before))

    def _usual_likeness(self) -> tuple[Floats, Floats]:
        vectors = self._inputs.measures(VECTORS)
        found = cosines(vectors[vectors.any(axis=1)], self._texts)
        return found.mean(axis=0), found.std(axis=0) + 1e-4

    def _likeness(self, inputs: Inputs) -> Floats:
        """Rows × names, in deviations from each name's mean, as some match everything a little."""

        def compute() -> Floats:
            vectors = inputs.measures(VECTORS)
            likeness = (cosines(vectors, self._texts) - self._mean) / self._deviation
            return likeness * vectors.any(axis=1, keepdims=True)

        return inputs.memo.get("likeness to names", (self._texts,), compute)


def _left_of_prior(target: Target) -> Floats:
    """For each term, from 1 towards 0 as answers arrive."""
    taught = (target.answers == YES).sum(axis=0)
    if not target.is_choice:
        taught = taught + WORTH_OF_NO * (target.answers == NO).sum(axis=0)
    half_life = HALF_LIFE if target.silent_noes is None else TAG_HALF_LIFE
    return (half_life / (half_life + taught)).astype(np.float32)
