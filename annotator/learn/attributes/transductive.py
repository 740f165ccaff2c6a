"""Liang et al.'s method, choosing its own γ, α, rank and number of rounds on held-out answers."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from annotator.labels.answers import OPEN, YES
from annotator.labels.arrays import Floats, Ints, padded
from annotator.learn.attributes.alternation import Alternation, Regressor
from annotator.learn.attributes.problem import FOLDS, Problem, best_answered, folds_of
from annotator.learn.logistic import fit_scale
from annotator.learn.pause import Pause, no_pause

# The first is kept when there are too few answers to choose.
GAMMAS = (4.0, 0.25, 1.0, 16.0, 64.0)
ALPHAS = (1.0, 10.0, 100.0)
RANK_SHARES = (0.25, 0.5, 0.75)
MAX_ROUNDS = 4
ENOUGH_HELD_OUT = 30
# γ suits the features. The constant and Z are a few dense columns that need far less shrinking.
LIGHT_PENALTY = 0.3
SOFTNESS = 0.06


class Choice(NamedTuple):
    alpha: float = 1.0
    rank: int = 0
    rounds: int = 0
    """With none, the method is its start: a ridge regression for each attribute."""


class Transductive:
    def __init__(self, problem: Problem, pause: Pause = no_pause) -> None:
        count, self._width = problem.features.shape
        self._answers, self._z = problem.answers, problem.auxiliary
        self._problem = problem
        self._design = np.hstack([problem.features, np.ones((count, 1), np.float32), self._z])
        self.gamma = self._choose_gamma(pause)
        self._regressor = Regressor.of(self._design[:, : self._width + 1].copy(), self.gamma)
        # One set of regressions for each fold left out, and a last on all answers.
        weights = np.zeros((FOLDS + 1, self._design.shape[1], self._answers.shape[1]), np.float32)
        for column in range(self._answers.shape[1]):
            weights[:, :, column] = self._regress(column, [self.gamma])[0]
            pause()
        self._cells = np.nonzero(self._answers != OPEN)
        self._folds = self._folds_of(*self._cells)
        self.choice = self._choose_alternation(weights[0], pause)
        self._held_out = np.zeros(self._answers.shape, np.float32)
        for fold in range(FOLDS):
            answers, cells = self._without(fold)
            self._held_out[cells] = self._finish(answers, self._design @ weights[fold])[cells]
            pause()
        self._start = self._design @ weights[FOLDS]
        scores = _log_odds(self._held_out[self._cells])
        self._scale = fit_scale(scores, self._answers[self._cells], 1.3, 0.0)

    def refit(self, answers: Ints, columns: Ints) -> None:
        self._answers = answers
        self._start = padded(self._start, answers.shape, 0)
        self._held_out = padded(self._held_out, answers.shape, 0)
        for column in columns:
            predictions = self._design @ self._regress(column, [self.gamma])[0].T
            rows = np.flatnonzero(answers[:, column] != OPEN)
            self._start[:, column] = predictions[:, FOLDS]
            self._held_out[rows, column] = predictions[rows, self._folds_of(rows, column)]

    def scores(self) -> Floats:
        """Ŷ before clipping, with held-out predictions on answered cells."""
        # The alternation starts afresh each time: rounds that pile up make it worse.
        scores = self._finish(self._answers, self._start)
        return np.where(self._answers == OPEN, scores, self._held_out)

    def logits(self) -> Floats:
        slope, intercept = self._scale
        return slope * _log_odds(self.scores()) + intercept

    def probabilities(self) -> Floats:
        return expit(self.logits())

    def _folds_of(self, rows: Ints, columns: Ints | int) -> Ints:
        return folds_of(rows, self._problem.ties_for(self._answers.shape[1])[columns])

    def _regress(self, column: int, gammas: list[float]) -> Floats:
        """The start (5): gammas × (FOLDS + 1) × design columns."""
        rows = np.flatnonzero(self._answers[:, column] != OPEN)
        folds, width = self._folds_of(rows, column), self._design.shape[1]
        parts = [self._design[rows[folds == fold]] for fold in range(FOLDS)]
        grams = [part.T @ part for part in parts]
        yes = self._answers[rows, column] == YES
        sums = [part[yes[folds == fold]].sum(axis=0) for fold, part in enumerate(parts)]
        gram, total = np.sum(grams, axis=0, dtype=np.float64), np.sum(sums, axis=0)
        weights = np.empty((len(gammas), FOLDS + 1, width), np.float32)
        for index, gamma in enumerate(gammas):
            penalty = np.where(np.arange(width) < self._width, gamma / 2, LIGHT_PENALTY)
            for fold, (less_gram, less) in enumerate(zip([*grams, 0], [*sums, 0], strict=True)):
                system = gram - less_gram
                system.flat[:: width + 1] += penalty
                factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
                weights[index, fold] = cho_solve(factor, total - less, check_finite=False)
        return weights

    def _choose_gamma(self, pause: Pause) -> float:
        errors = np.zeros(len(GAMMAS))
        for column in best_answered(self._answers, 12) if self._width else []:
            rows = np.flatnonzero(self._answers[:, column] != OPEN)
            predictions = self._regress(column, list(GAMMAS)) @ self._design[rows].T
            held_out = predictions[:, self._folds_of(rows, column), np.arange(len(rows))]
            errors += _error(held_out, self._answers[rows, column])
            pause()
        return GAMMAS[int(errors.argmin())]

    def _choose_alternation(self, weights: Floats, pause: Pause) -> Choice:
        """On the first fold; each candidate runs until its held-out answers stop improving."""
        answers, cells = self._without(0)
        truth, start = self._answers[cells], self._design @ weights
        limit = min(answers.shape[1] + self._z.shape[1], len(answers))
        ranks = {int(limit * share) for share in RANK_SHARES} - {0}
        # A rare attribute counts as much as a common one, though its errors are small.
        yeses, counts = (np.bincount(self._cells[1], w) for w in (self._answers[self._cells], None))
        emphasis = ((counts + 4) ** 2 / ((yeses + 2) * (counts - yeses + 2)))[cells[1]]
        errors = {Choice(): _error(start[cells], truth, emphasis)}
        for alpha, rank in product(ALPHAS, sorted(ranks)) if len(truth) >= ENOUGH_HELD_OUT else []:
            last = errors[Choice()]
            for rounds, scores in enumerate(self._rounds(answers, start, alpha, rank), 1):
                errors[Choice(alpha, rank, rounds)] = error = _error(scores[cells], truth, emphasis)
                pause()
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
            yield alternation.unconstrained()
            alternation.round()

    def _finish(self, answers: Ints, start: Floats) -> Floats:
        rounds = self._rounds(answers, start, self.choice.alpha, self.choice.rank)
        for _ in range(self.choice.rounds):
            start = next(rounds)
        return start


def _error(scores: Floats, truth: Ints, weights: Floats | float = 1.0) -> Floats:
    return (weights * np.square(scores.clip(0, 1) - truth)).sum(axis=-1)


def _log_odds(scores: Floats) -> Floats:
    """Scores are like rates, but stray outside [0, 1]; this bends them back in, keeping order."""
    return np.arcsinh(scores / SOFTNESS) - np.arcsinh((1 - scores) / SOFTNESS)
