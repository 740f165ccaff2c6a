"""What details and hints add: first by the names in them, and then by what answers teach."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import inv

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.learn.clues.clue import Clue, Times
from annotator.learn.logits import chances_of, log_odds
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms
from annotator.learn.stacking.stacker import Sample

# At full weight, a name is taken to be right this often.
BEST_RELIABILITY = 0.98
BY_NAME = Weight(0.7, 0.35, 0.35)
BY_ANSWERS = Weight(0.6, 0.3, 0.3)
# The prior deviations, in logits, of all that a text adds, and of what a hint adds: on the field
# itself, and on all others together.
OF_TEXT = 6.0
OF_OWN_HINT = 2.0
OF_OTHER_HINTS = 0.7
# An answer that was expected for sure still weighs this much against one that was a toss-up.
LEAST_CURVATURE = 0.05
FEWEST_EXAMPLES = 5
MOST_EXAMPLES = 1500


class ClueModel(BaseModel):
    """It adds to the models before it, so a row that lacks the clue is judged without it."""

    def __init__(self, clue: Clue) -> None:
        self.clue = clue

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        if not self.clue.is_detail:
            return before
        others = inputs.memo.get(self.clue, (), lambda: self.clue.on_others(inputs.measures))
        return before + self._lead(targets, *others, before)

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        lengths = self.clue.lengths[rows]
        return before + self._lead([target], self.clue.on_rows(rows), lengths, before)

    @abstractmethod
    def _lead(
        self, targets: Sequence[Target], times: Times, lengths: Floats, before: Floats
    ) -> Floats:
        """What it adds to the logits of one choice, or of yes/no targets side by side."""


class NamedInClue(ClueModel):
    """Believes a hint, or a text that holds an option's name. It needs no answers."""

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._is_used = abs(self.clue.matrix).sum(axis=0) > 0

    def weight(self, target: Target) -> Weight | None:
        columns = [own for term in target.terms for own in self.clue.naming.get(term, ())]
        return BY_NAME if self._is_used[columns].any() else None

    def _lead(
        self, targets: Sequence[Target], times: Times, lengths: Floats, before: Floats
    ) -> Floats:
        terms = [term for target in targets for term in target.terms]
        naming = np.zeros((len(self._is_used), len(terms)), np.float32)
        for place, term in enumerate(terms):
            naming[self.clue.naming.get(term, []), place] = 1
        said = np.minimum(times(naming), 1)
        if not targets[0].is_choice:
            lead = log_odds((1 + BEST_RELIABILITY * said) / 2)
            is_tag = targets[0].silent_noes is not None
            # A tagger gives next to nothing to a tag that it has never seen.
            return lead - said.clip(0) * np.minimum(before, 0) if is_tag else lead
        if self.clue.is_detail:
            said = (said - said @ self._within(terms)).clip(0)
        total = said.sum(axis=1, keepdims=True)
        chances = (said + (1 - total).clip(0) / len(terms)) / np.maximum(total, 1)
        return np.log(1 + BEST_RELIABILITY * (len(terms) * chances - 1))

    def _within(self, terms: Sequence[object]) -> Floats:
        """1 where a row's name holds a column's, as “navy blue” does “blue”."""
        keys = [self.clue.keys.get(term, "") for term in terms]
        return np.array([[short in long != short for short in keys] for long in keys], np.float32)


class _Fit(NamedTuple):
    weights: Floats
    """The clue's columns × the target's terms."""
    rows: Ints
    held_out: Floats
    """The lead in those rows, each had it been left out."""


class LearntFromClue(ClueModel):
    """Learns where the models before it go wrong, from a text's words or a source's own values.

    It takes one Newton step of a logistic regression that has their logits as an offset. That is a
    weighted ridge regression, whose leave-one-out scores are exact.
    """

    is_slow = True

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._fits: dict[Terms, _Fit] = {}
        for target in problem.targets:
            checkpoint()
            sample = Sample.of(target)
            has_clue = abs(self.clue.matrix[sample.rows]) @ self.clue.is_learnable > 0
            kept = np.flatnonzero(has_clue)[:: has_clue.sum() // MOST_EXAMPLES + 1]
            if len(kept) >= FEWEST_EXAMPLES:
                sample = Sample(*(own[kept] for own in sample))
                self._fits[target.terms] = self._fitted(target, sample, consensus)

    def weight(self, target: Target) -> Weight | None:
        return BY_ANSWERS if target.terms in self._fits else None

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        _, answered, held_out = self._fits[target.terms]
        logits = super().scores(target, rows, before)
        wanted = np.arange(len(target.values))[rows]
        _, places, own = np.intersect1d(wanted, answered, True, return_indices=True)
        logits[places] = before[places] + held_out[own]
        return logits

    def _lead(
        self, targets: Sequence[Target], times: Times, lengths: Floats, before: Floats
    ) -> Floats:
        blank = np.zeros((len(self.clue.is_learnable), 1), np.float32)
        fits = (self._fits.get(target.terms) for target in targets)
        return times(np.hstack([fit.weights if fit else blank for fit in fits])) / lengths

    def _deviations(self, target: Target) -> Floats:
        clue = self.clue
        if clue.is_detail:
            return OF_TEXT * clue.is_learnable
        others = OF_OTHER_HINTS / np.sqrt(len(set(clue.about)))
        return np.where([term in target.terms for term in clue.about], OF_OWN_HINT, others)

    def _fitted(self, target: Target, sample: Sample, consensus: Consensus) -> _Fit:
        rows = sample.rows
        chances = chances_of(consensus(target, rows))
        spread = (chances * (1 - chances)).max(axis=1, keepdims=True)
        curvature = spread + LEAST_CURVATURE / 4
        roots = np.sqrt(curvature * (sample.counts * sample.stands_for)[:, None])
        deviations = self._deviations(target)
        design = (
            self.clue.matrix[rows].multiply(roots / self.clue.lengths[rows]).multiply(deviations)
        )
        wanted = roots * (sample.truth - chances) / curvature
        weights, held_out = _ridge(design.tocsr(), wanted)
        weights = (deviations[:, None] * weights).astype(np.float32)
        return _Fit(weights, rows, (held_out / roots).astype(np.float32))


def _ridge(design: Any, wanted: Floats) -> tuple[Floats, Floats]:
    """The weights under a penalty of 1, and each row's scores had it been left out."""
    count, width = design.shape
    if width < count:
        solved = inv((design.T @ design).toarray() + np.eye(width), assume_a="pos") @ design.T
        weights = solved @ wanted
        leverages = design.multiply(solved.T).sum(axis=1)[:, None]
        return weights, wanted - (wanted - design @ weights) / (1 - leverages)
    gram = (design @ design.T).toarray() + np.eye(count)
    checkpoint()
    inverse = inv(gram, assume_a="pos")
    duals = inverse @ wanted
    return design.T @ duals, wanted - duals / np.diag(inverse)[:, None]


def clue_models(clues: Sequence[Clue]) -> list[BaseModel]:
    return [*map(NamedInClue, clues), *map(LearntFromClue, clues)]
