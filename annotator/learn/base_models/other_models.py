"""Models that were fitted elsewhere: a tuned encoder, and the file that a project started from."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN
from annotator.learn.logits import log_odds, softmax
from annotator.learn.measures import Judgement
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight
from annotator.learn.stacking.problem import Inputs, OtherModel, Problem, Target, unusual_count

# Keeps the other model from a veto.
FLOOR = 1e-4
FEWEST_HELD_OUT = 10
# On pictures unlike its own, a model counts as if it had no more examples than this.
EXAMPLES_ON_UNFAMILIAR = 3


class _FittedElsewhere(BaseModel):
    """Passes on an `OtherModel`'s chances, for the rows and options that it knows."""

    _other: OtherModel | None

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._other = self._other_of(problem)

    def weight(self, target: Target) -> Weight | None:
        other = self._other
        places = [other.places[t] for t in target.terms if t in other.places] if other else []
        if not other or not places:
            return None
        judgement = other.judgement
        is_judged = self._speaks_on(judgement) & ~np.isnan(judgement.chances[:, places[0]])
        examples = max(other.examples[place] for place in places) if other.examples else 0
        return self._weight(np.where(is_judged, target.values, OPEN), examples)

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        assert self._other
        return self._logits(self._other.judgement, [target], before, rows)

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        other = self._other
        assert other
        judgement = inputs.memo.get(other.judge, (), lambda: other.judge(inputs.measures))
        return self._logits(judgement, targets, before)

    @abstractmethod
    def _other_of(self, problem: Problem) -> OtherModel | None: ...

    @abstractmethod
    def _weight(self, values: Ints, examples: int) -> Weight | None:
        """`values` are the answers of the rows that it judges."""

    def _speaks_on(self, judgement: Judgement) -> Bools:
        return ~judgement.unfamiliar

    def _logits(
        self,
        judgement: Judgement,
        targets: Sequence[Target],
        before: Floats,
        rows: Rows = slice(None),
    ) -> Floats:
        assert self._other
        terms = [term for target in targets for term in target.terms]
        places = np.array([self._other.places.get(term, -1) for term in terms])
        chances = judgement.chances[:, places][rows]
        if targets[0].is_choice:
            # An option that is newer than the other model keeps its chance. NaN spreads by the sum.
            own = softmax(before)
            known = np.where(places >= 0, chances + FLOOR, 0)
            mixed = known * (own * (places >= 0)).sum(axis=1, keepdims=True) + own * (places < 0)
            logits = np.log(mixed / mixed.sum(axis=1, keepdims=True) + 1e-30)
        else:
            logits = log_odds(chances, FLOOR)
        return np.where(self._speaks_on(judgement)[rows, None] & ~np.isnan(logits), logits, before)


class TunedEncoder(_FittedElsewhere):
    """It has no weight until held-out answers give it one."""

    def _other_of(self, problem: Problem) -> OtherModel | None:
        return problem.tuned

    def _weight(self, values: Ints, examples: int) -> Weight | None:
        return Weight(0, 0.4) if np.count_nonzero(values != OPEN) >= FEWEST_HELD_OUT else None


class EarlierModel(_FittedElsewhere):
    """On the rows that are familiar to it. Its weight is that of its examples among all."""

    def _other_of(self, problem: Problem) -> OtherModel | None:
        return problem.earlier

    def _weight(self, values: Ints, examples: int) -> Weight | None:
        return Weight((examples + 1) / (examples + 1 + unusual_count(values)), 0.22)


class EarlierModelOnUnfamiliar(EarlierModel):
    """The same model on the other rows, where it soon gives way."""

    def _weight(self, values: Ints, examples: int) -> Weight | None:
        return super()._weight(values, min(examples, EXAMPLES_ON_UNFAMILIAR))

    def _speaks_on(self, judgement: Judgement) -> Bools:
        return judgement.unfamiliar
