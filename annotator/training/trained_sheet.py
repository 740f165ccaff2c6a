"""What a complete fit of either sheet leaves behind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.common.aspects import ASPECTS
from annotator.features.plan import AnalysisPlan
from annotator.labels.estimates import Refit
from annotator.learn.base_models.clues import ClueModel
from annotator.learn.clues.clue import Clue
from annotator.learn.evaluation.learnt import is_learnt
from annotator.learn.measures import VECTORS, Measures
from annotator.learn.memo import Memo
from annotator.learn.preparation import Preparation
from annotator.learn.saved.familiarity import Familiarity
from annotator.learn.stacking.base_model import BaseModel
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Problem, Terms
from annotator.training.earlier import Earlier, learnt_keys
from annotator.training.snapshot import Snapshot
from annotator.training.targets import keys_of


class TrainedSheet(ABC):
    """A complete fit, made on construction. It gives quick refits until the next, and is saved."""

    known: Bools
    """The problem's rows that have features."""
    clues: list[Clue]

    def __init__(
        self,
        models: Sequence[BaseModel],
        problem: Problem,
        preparation: Preparation,
        earlier: Earlier | None,
        memo: Memo,
    ) -> None:
        self.problem = problem
        self.preparation = preparation
        self.earlier = earlier
        self.inherited = learnt_keys(earlier.places, earlier.columns) if earlier else np.arange(0)
        self.pipeline = Pipeline(models, problem, memo)

    @abstractmethod
    def catch_up(self, snapshot: Snapshot) -> Refit:
        """Quickly refit to newer answers."""

    @abstractmethod
    def example_measures(self) -> Measures:
        """Those of a few rows, to trace the model on."""

    @abstractmethod
    def looked_at(self) -> Bools:
        """The problem's rows that somebody has answered."""

    @abstractmethod
    def said(self) -> list[Ints]:
        """Each target's values, as far as they can show whether it is learnt."""

    def needing(self, are_lacking: Callable[[Clue], bool]) -> set[Terms]:
        """The targets that would not be learnt without some of the clues."""
        models = [own for own in self.pipeline.models if isinstance(own, ClueModel)]
        if not (lacking := [own for own in models if are_lacking(own.clue)]):
            return set()
        return {
            target.terms
            for target, values in zip(self.problem.targets, self.said(), strict=True)
            if any(own.weight(target) for own in lacking)
            and not is_learnt(values, self.pipeline.chances(target, lacking))
        }

    def familiarity(self) -> Familiarity:
        vectors = self.problem.inputs.measures(VECTORS)
        inherited = self.earlier.saved.references if self.earlier else None
        return Familiarity(
            self.preparation.reducer, vectors, self.looked_at() & self.known, inherited
        )

    def unfamiliar(self, plan: AnalysisPlan, memo: Memo) -> Bools:
        """The problem's rows. Within a first batch, the questions find new kinds by themselves."""
        if not (plan.has_batches or self.earlier) or not self.known.any():
            return np.zeros_like(self.known)
        memo = memo.within("unfamiliar", self.problem.inputs.features)
        return self.familiarity().unfamiliar_rows(memo) & self.known

    def aspect_weights(self, column_count: int) -> Floats:
        """`Estimates.aspect_weights`."""
        weights = np.zeros((column_count + 1, len(ASPECTS)), np.float32)
        for target in self.problem.targets if self.problem.inputs.aspects else []:
            rows = -1 if target.is_category else keys_of(target)
            weights[rows] = self.pipeline.aspect_shares(target)
        return weights
