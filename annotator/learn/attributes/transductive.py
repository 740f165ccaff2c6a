"""Liang et al.'s method, choosing its own γ, α, rank and number of rounds on held-out answers."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from annotator.common.arrays import Floats, Ints, with_constant
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN, YES
from annotator.learn.attributes.alternation import Alternation, Regressor
from annotator.learn.logistic import fit_scale
from annotator.learn.logits import score_log_odds
from annotator.learn.memo import Memo
from annotator.learn.validation import FOLDS, best_answered, folds_of

# The first is kept when there are too few answers to choose.
GAMMAS = (4.0, 0.25, 1.0, 16.0, 64.0)
ALPHAS = (1.0, 10.0, 100.0)
RANK_SHARES = (0.25, 0.5, 0.75)
MAX_ROUNDS = 4
ENOUGH_HELD_OUT = 30
# γ suits the features. The constant and Z are a few dense columns that need far less shrinking.
LIGHT_PENALTY = 0.3


class AlternationSettings(NamedTuple):
    """The α, rank and number of rounds that the alternation runs with."""

    alpha: float = 1.0
    rank: int = 0
    rounds: int = 0
    """With no rounds, the method is its start: a ridge regression for each attribute."""


class TransductiveFit:
    """The method, fitted on construction, with what a quick refit of one attribute needs."""

    def __init__(self, features: Floats, z: Floats, answers: Ints, ties: Ints, memo: Memo) -> None:
        """`answers` is n × L. An item's cells of equal `ties` are held out together."""
        self._width = features.shape[1]
        self._answers = answers
        self._z = z
        self._design = memo.get("design (5)", (), lambda: np.hstack([with_constant(features), z]))
        self._memo = memo
        self._ties = ties
        self.gamma = self._choose_gamma()
        x = self._design[:, : self._width + 1]
        self._regressor = memo.get("regressor", (self.gamma,), lambda: Regressor.of(x, self.gamma))
        # One set of regressions for each fold left out, and a last on all answers.
        weights = np.zeros((FOLDS + 1, self._design.shape[1], self._answers.shape[1]), np.float32)
        for column in range(self._answers.shape[1]):
            weights[:, :, column] = self._remembered(column, [self.gamma])[0]
            checkpoint()

        self._cells = np.nonzero(self._answers != OPEN)
        checkpoint()
        self._folds = folds_of(self._cells[0], ties[self._cells[1]])
        self.choice = self._choose_alternation(weights[0])
        held_out = np.zeros(self._answers.shape, np.float32)
        for fold in range(FOLDS):
            seen, cells = self._without(fold)
            held_out[cells] = self._finish(seen, self._design @ weights[fold])[cells]
        self._weights = weights[FOLDS]
        scores = self._finish(self._answers, self._design @ self._weights)
        self.scores = np.where(self._answers == OPEN, scores, held_out)
        """Ŷ before clipping, with held-out predictions on answered cells."""
        self._scale = fit_scale(
            score_log_odds(held_out[self._cells]), self._answers[self._cells], 1.3
        )

    def logits(self, scores: Floats) -> Floats:
        return self._scale.apply(score_log_odds(scores))

    def start(self, features: Floats, z: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Some attributes' scores by (5), for other items. They have no answers to spread."""
        weights = self._weights[:, columns]
        width = self._width
        return features @ weights[:width] + weights[width] + z @ weights[width + 1 :]

    def refit(self, column: int | None, answers: Ints, tie: int) -> Floats:
        """One attribute's scores from newer answers, holding what the alternation added to it."""
        rows = np.flatnonzero(answers != OPEN)
        folds = folds_of(rows, tie)
        predictions = self._design @ self._regress(rows, answers[rows], folds, [self.gamma])[0].T
        scores = predictions[:, FOLDS]
        if column is not None:
            added = self.scores[:, column] - self._design @ self._weights[:, column]
            scores += added * (self._answers[:, column] == OPEN)
        scores[rows] = predictions[rows, folds]
        return scores

    def _remembered(self, column: int, gammas: list[float]) -> Floats:
        rows = np.flatnonzero(self._answers[:, column] != OPEN)
        inputs = rows, self._answers[rows, column], folds_of(rows, self._ties[column]), gammas
        return self._memo.get(
            ("ridge", column, len(gammas)), inputs, lambda: self._regress(*inputs)
        )

    def _regress(self, rows: Ints, truth: Ints, folds: Ints, gammas: list[float]) -> Floats:
        """The weights of the start (5): gammas × (FOLDS + 1) × design columns."""
        width = self._design.shape[1]
        parts = [self._design[rows[folds == fold]] for fold in range(FOLDS)]
        grams = [part.T @ part for part in parts]
        yes = truth == YES
        sums = [part[yes[folds == fold]].sum(axis=0) for fold, part in enumerate(parts)]
        gram = np.sum(grams, axis=0, dtype=np.float64)
        total = np.sum(sums, axis=0)
        weights = np.empty((len(gammas), FOLDS + 1, width), np.float32)
        for index, gamma in enumerate(gammas):
            penalty = np.where(np.arange(width) < self._width, gamma / 2, LIGHT_PENALTY)
            for fold, (less_gram, less) in enumerate(zip([*grams, 0], [*sums, 0], strict=True)):
                system = gram - less_gram
                system.flat[:: width + 1] += penalty
                factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
                weights[index, fold] = cho_solve(factor, total - less, check_finite=False)
        return weights

    def _choose_gamma(self) -> float:
        errors = np.zeros(len(GAMMAS))
        for column in best_answered(self._answers.T, 12) if self._width else []:
            rows = np.flatnonzero(self._answers[:, column] != OPEN)
            predictions = self._remembered(column, list(GAMMAS)) @ self._design[rows].T
            held_out = predictions[:, folds_of(rows, self._ties[column]), np.arange(len(rows))]
            errors += _error(held_out, self._answers[rows, column])
            checkpoint()
        return GAMMAS[int(errors.argmin())]

    def _choose_alternation(self, weights: Floats) -> AlternationSettings:
        """Choose settings on the first fold, running each while its held-out error falls."""
        answers, cells = self._without(0)
        truth = self._answers[cells]
        checkpoint()
        start = self._design @ weights
        limit = min(answers.shape[1] + self._z.shape[1], len(answers))
        ranks = {int(limit * share) for share in RANK_SHARES} - {0}
        # A rare attribute counts as much as a common one, though its errors are small.
        yeses, counts = (np.bincount(self._cells[1], w) for w in (self._answers[self._cells], None))
        emphasis = ((counts + 4) ** 2 / ((yeses + 2) * (counts - yeses + 2)))[cells[1]]
        errors = {AlternationSettings(): _error(start[cells], truth, emphasis)}
        for alpha, rank in product(ALPHAS, sorted(ranks)) if len(truth) >= ENOUGH_HELD_OUT else []:
            last = errors[AlternationSettings()]
            for rounds, scores in enumerate(self._rounds(answers, start, alpha, rank), 1):
                errors[AlternationSettings(alpha, rank, rounds)] = error = _error(
                    scores[cells], truth, emphasis
                )
                checkpoint()
                if error >= last:
                    break
                last = error
        return min(errors, key=lambda choice: float(errors[choice]))

    def _without(self, fold: int) -> tuple[Ints, tuple[Ints, Ints]]:
        cells = self._cells[0][self._folds == fold], self._cells[1][self._folds == fold]
        answers = self._answers.copy()
        answers[cells] = OPEN
        return answers, cells

    def _rounds(self, answers: Ints, start: Floats, alpha: float, rank: int) -> Iterator[Floats]:
        alternation = Alternation(self._regressor, answers, start, self._z, alpha, rank)
        for _ in range(MAX_ROUNDS):
            checkpoint()
            yield alternation.unconstrained()
            alternation.round()

    def _finish(self, answers: Ints, start: Floats) -> Floats:
        checkpoint()
        rounds = self._rounds(answers, start, self.choice.alpha, self.choice.rank)
        for _ in range(self.choice.rounds):
            start = next(rounds)
            checkpoint()
        return start


def _error(scores: Floats, truth: Ints, weights: Floats | float = 1.0) -> Floats:
    return (weights * np.square(scores.clip(0, 1) - truth)).sum(axis=-1)
