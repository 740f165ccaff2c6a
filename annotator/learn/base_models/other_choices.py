"""What the auxiliary labels and the other choices' chances add to a choice's ridge regression."""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.base_models.aspect_kernel import scores_of_others
from annotator.learn.base_models.ridge import OptionRidge
from annotator.learn.logits import softmax
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight, choice_sharpness
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms

MOST_COLUMNS = 128
WEIGHT = Weight(0.8, 0.3)


class OtherChoices(BaseModel):
    """It draws on a ridge regression that is fitted before it."""

    is_slow = True

    def __init__(self, ridge: OptionRidge) -> None:
        self._ridge = ridge
        self._fits: dict[Terms, tuple[Floats, Floats]] = {}

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        choices = list(filter(self._ridge.weight, problem.targets))
        # Without aspects, their chances would be linear in the same features, and add nothing.
        self._sources = choices if problem.inputs.aspects else []
        chances = self._chances(problem.inputs, [own for _, own in self._ridge.by_aspects.values()])
        self._kept = np.sort(np.argsort(-chances.var(axis=0), kind="stable")[:MOST_COLUMNS])
        for target in choices:
            if (context := self._context(problem.inputs, chances, target)).size:
                weights, logits = self._ridge.fitted(target, context)
                self._fits[target.terms] = (
                    weights,
                    logits - self._ridge.scores(target, slice(None), logits),
                )

    def weight(self, target: Target) -> Weight | None:
        return WEIGHT if target.terms in self._fits else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        return before + self._fits[target.terms][1][rows]

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        (target,) = targets
        scores = [scores_of_others(inputs, own) for own, _ in self._ridge.by_aspects.values()]
        context = self._context(inputs, self._chances(inputs, scores), target)
        logits = self._ridge.logits(inputs, context, target, self._fits[target.terms][0])
        return before + logits - self._ridge.predict(inputs, targets, before)

    def _chances(self, inputs: Inputs, scores: list[Floats]) -> Floats:
        """All the choices' chances side by side, from their scores by aspects."""
        pairs = zip(self._sources, scores, strict=True)
        chances = [softmax(choice_sharpness(target) * own) for target, own in pairs]
        return np.hstack([inputs.features[:, :0], *chances])

    def _context(self, inputs: Inputs, chances: Floats, target: Target) -> Floats:
        """Without the columns that would give a target's answer away."""
        ties = np.array([own.tie for own in self._sources for _ in own.terms], int)
        others = chances[:, self._kept[ties[self._kept] != target.tie]]
        return others if target.is_category else np.hstack([inputs.auxiliary, others])
