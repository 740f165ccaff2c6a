"""Kernel ridge regression from whole images to all tags at once, with exact leave-one-out scores.

An open cell of an answered image is taught as a no as far as silence counts as one, and otherwise
as the tag's rate. The model's own guess would serve better there, but has seen the other answers.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import inv

from annotator.common.arrays import Bools, Floats, Ints
from annotator.common.aspects import ASPECTS, COLOURS, EXTREMES, MEANS, SUMMARY, Aspect
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN, YES
from annotator.learn.graphs.tracing import in_batches
from annotator.learn.kernels import half_precision, squared_distances
from annotator.learn.logits import tag_logits
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import BaseModel, Consensus, Rows, Weight
from annotator.learn.stacking.problem import Inputs, Problem, Target, silent_noes

RIDGE = 0.3
# More answered images are split into groups whose predictions are averaged, to keep cost linear.
GROUP = 5000
# Tags are too many for a kernel each, so they share these.
VIEWS = (
    *([aspect] for aspect in COLOURS),
    [*(aspect for aspect in MEANS if aspect.trait == "texture"), EXTREMES],
)
# A tag that is hard to see scores low even where it applies, and would never be among an image's
# best. Its logits are raised by this times the logarithm of how low, while they are below a half.
# From 1.3 on, a higher score could give a lower logit.
FAINT_BOOST = 1.25
USUAL_YES_SCORE = 0.3
# What is taken from the logits of a tag that has no yes.
UNSEEN_PENALTY = 4.6


class _GroupRidge(NamedTuple):
    centres: Floats
    sharpness: float
    weights: Floats
    rates: Floats

    def scores(self, points: Floats) -> Floats:
        def of(some: Floats) -> Floats:
            return np.exp(-self.sharpness * squared_distances(some, self.centres)) @ self.weights

        return in_batches(of, points, len(self.centres)) + self.rates


class TagKernel(BaseModel):
    """On the encoder's own vector. It is the first base model of tags."""

    aspects: Sequence[Aspect] = (SUMMARY,)

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        self._fit(problem, memo.within(self.aspects[0], problem.inputs))

    def refit(self, problem: Problem) -> None:
        self._fit(problem, Memo())

    def weight(self, target: Target) -> Weight | None:
        return Weight(1)

    def scores(self, target: Target, rows: Rows, before: Floats) -> Floats:
        place = self._places[target.terms]
        return self._logits(self._scores[rows, place, None], [place])

    def predict(self, inputs: Inputs, targets: Sequence[Target], before: Floats) -> Floats:
        def compute() -> Floats:
            points = self._points(inputs)
            first, *others = (group.scores(points) for group in self._groups)
            return sum(others, first) / len(self._groups)

        places = [self._places[target.terms] for target in targets]
        return self._logits(inputs.memo.get(self, (), compute)[:, np.array(places)], places)

    def aspect_shares(self, target: Target) -> Floats:
        shares = np.zeros(len(ASPECTS))
        shares[[ASPECTS.index(aspect) for aspect in self.aspects]] = 1 / len(self.aspects)
        return shares

    def _vectors(self, inputs: Inputs) -> Floats:
        return inputs.features

    def _points(self, inputs: Inputs) -> Floats:
        vectors = self._vectors(inputs)
        return vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + 1e-12)

    def _fit(self, problem: Problem, memo: Memo) -> None:
        answers = problem.answers
        self._places = {target.terms: place for place, target in enumerate(problem.targets)}
        fit = partial(_fit_groups, self._points(problem.inputs), answers)
        self._groups, self._scores = memo.get("groups", (answers,), fit)
        yes = answers == YES
        yes_scores = ((yes * self._scores).sum(axis=0) + USUAL_YES_SCORE) / (yes.sum(axis=0) + 1)
        self._boosts = FAINT_BOOST * np.log(0.5 / yes_scores.clip(0.05, 0.5), dtype=np.float32)
        self._penalties = np.float32(UNSEEN_PENALTY) * ~yes.any(axis=0)

    def _logits(self, scores: Floats, places: list[int]) -> Floats:
        boosts = self._boosts[places] * (1 - 2 * scores).clip(0, 1) ** 2
        return tag_logits(scores) + boosts - self._penalties[places]


class TagView(TagKernel):
    """On some aspects. A tag follows it as far as held-out answers show that it sees more."""

    is_slow = True

    def __init__(self, aspects: Sequence[Aspect]) -> None:
        self.aspects = aspects
        self._places = {}

    def fit(self, problem: Problem, memo: Memo, consensus: Consensus) -> None:
        if problem.inputs.aspects and (problem.answers == YES).any():
            super().fit(problem, memo, consensus)

    def weight(self, target: Target) -> Weight | None:
        return Weight(0, 0.25, 0.1) if target.terms in self._places else None

    def _vectors(self, inputs: Inputs) -> Floats:
        assert inputs.aspects
        members = [ASPECTS.index(aspect) for aspect in self.aspects]
        columns = np.flatnonzero(np.isin(inputs.aspects.owners, members))
        return inputs.aspects.values[:, columns].astype(np.float32)


def _fit_groups(points: Floats, answers: Ints) -> tuple[list[_GroupRidge], Floats]:
    """The regressions, and all images' scores. An answered image's are of a fit without it."""
    answered = np.flatnonzero((answers != OPEN).any(axis=1))
    unsaid = (answers == OPEN) - silent_noes(answers)
    count = len(answered) // GROUP + 1
    groups = []
    scores = np.zeros(answers.shape, np.float32)
    for group in range(count):
        rows = answered[group::count]
        ridge, held_out = _fit_group(points[rows], answers[rows] == YES, unsaid[rows])
        own = np.empty_like(scores)
        own[rows] = held_out
        others = np.delete(np.arange(len(points)), rows)
        own[others] = ridge.scores(points[others])
        scores += own / count
        groups.append(ridge)
    return groups, scores


def _fit_group(points: Floats, yes: Bools, unsaid: Floats) -> tuple[_GroupRidge, Floats]:
    centres = half_precision(points)
    count = len(centres)
    # The more examples there are, the closer the nearest are, and the narrower the kernel can be.
    sharpness = float(np.log(count + 2) / 4.5)
    gram = np.exp(-sharpness * squared_distances(centres, centres))
    gram.flat[:: count + 1] += RIDGE
    inverse = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    checkpoint()
    rates = yes.sum(axis=0, dtype=np.float32) / (count + 2 - unsaid.sum(axis=0))
    deviations = yes - (1 - unsaid) * rates
    weights = inverse @ deviations
    held_out = rates + deviations - weights / np.diag(inverse)[:, None]
    return _GroupRidge(centres, sharpness, weights, rates), held_out
