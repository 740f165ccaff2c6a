"""The default for attributes: the transductive model and a kernel logistic one, mixed in logits.

Further terms let attributes help each other. Related attributes pool what they learnt from the
features, and an item's surprising answers move its related cells.
"""

import numpy as np
from scipy.special import expit

from annotator.labels.answers import OPEN
from annotator.labels.arrays import Bools, Floats, Ints
from annotator.learn.attributes.absence import Absence
from annotator.learn.attributes.couplings import Couplings
from annotator.learn.attributes.per_attribute import PerAttribute
from annotator.learn.attributes.problem import Problem, clear_winner
from annotator.learn.attributes.transductive import Transductive
from annotator.learn.features import kernel_basis
from annotator.learn.logistic import fit_logistic, fit_scale, log_loss
from annotator.learn.pause import Pause, no_pause

# The transductive model's share. The first is kept unless another clearly wins.
SHARES = (0.15, 0.5, 0.85)
# Prior mean and deviation of the weights of: the mix, pooling, surprises, a constant.
PRIOR = np.array([[1.0, 0.4, 1.0, 0.0], [0.15, 0.15, 0.4, 0.2]], np.float32)
# Prior variances: of a category's own rate, of what like-looking categories share, of box geometry.
OWN, SHARED, GEOMETRY = 2.0, 20.0, 0.03
DAMPING = 0.7
SAMPLE = 20_000


def auxiliary_columns(problem: Problem) -> Floats:
    """Z, transformed so that a plain Gaussian prior gives like-looking categories like rates."""
    z = problem.auxiliary
    looks = (z.T @ problem.features) / np.maximum(z.sum(axis=0), 1)[:, None]
    covariance = SHARED * (looks @ looks.T) + OWN * np.eye(z.shape[1]) * (1 if looks.size else 3)
    return z @ np.linalg.cholesky(covariance).astype(np.float32)


def geometry_columns(boxes: Floats | None, count: int) -> Floats:
    """Size, shape and place, standardised; zero for an item without a box."""
    columns = np.zeros((count, 8), np.float32)
    if boxes is None or not (boxed := ~np.isnan(boxes[:, 0])).any():
        return columns[:, :0]
    x, y, width, height = boxes[boxed].T
    sizes = np.log1p(width), np.log1p(height), np.log1p(width) - np.log1p(height)
    raw = np.stack([*sizes, x <= 0, y <= 0, x + width / 2, y + height / 2, y + height], axis=1)
    columns[boxed] = ((raw - raw.mean(axis=0)) / (raw.std(axis=0) + 1e-6)).clip(-4, 4)
    return columns * GEOMETRY**0.5


class Blend:
    def __init__(self, problem: Problem, pause: Pause = no_pause) -> None:
        self._problem = problem
        answers = self._answers = problem.answers
        # Items of different categories count as less alike. One without features stays at zero.
        damping = DAMPING * problem.auxiliary * problem.features.any(axis=1, keepdims=True)
        basis = kernel_basis(np.hstack([problem.features, damping], dtype=np.float32))
        pause()
        fixed = np.hstack(
            [auxiliary_columns(problem), geometry_columns(problem.boxes, len(answers))]
        )
        self.logistic = PerAttribute(answers, basis, fixed, pause)
        self.transductive = Transductive(problem, pause)
        # What the constant and Z explain is taken out, which leaves what the features add.
        z = np.hstack([problem.auxiliary, np.ones((len(answers), 1), np.float32)])
        inverse = np.linalg.inv((z.T @ z).astype(np.float64) + 0.01 * np.eye(z.shape[1]))
        self._z, self._z_inverse = z, inverse.astype(np.float32)

        answered = answers != OPEN
        truth, parts = answers[answered], (self.logistic.logits, self.transductive.logits())
        own, other = (part[answered] for part in parts)
        losses = [log_loss(own + share * (other - own), truth) for share in SHARES]
        self.share = SHARES[clear_winner(losses)]
        terms, surprises = self._terms()
        design = np.stack([*(t[answered] for t in terms), np.ones(len(truth), np.float32)], axis=1)
        change, _ = fit_logistic(design * PRIOR[1], truth, design @ PRIOR[0], tolerance=1e-3)
        self.weights = PRIOR[0] + change * PRIOR[1]
        self.couplings: Couplings | None = Couplings(
            answers, self._summed(terms), surprises, self._untied(), pause
        )
        kinds = problem.kinds
        self.absence = None if kinds is None else Absence(answers, kinds, problem.features)
        self._scale = fit_scale(self._logits()[answered], truth, 1.0, 0.0)

    def refit(self, answers: Ints, columns: Ints) -> None:
        self._answers = answers
        self.logistic.refit(answers, columns)
        self.transductive.refit(answers, columns)

    def probabilities(self) -> Floats:
        slope, intercept = self._scale
        return expit(slope * self._logits() + intercept)

    def _logits(self) -> Floats:
        terms, surprises = self._terms()
        logits = self._summed(terms)
        if self.couplings:
            logits += self.couplings.shifts(self._answers, surprises)
        if self.absence:
            logits += self.absence.shifts(self._answers, expit(logits))
        return logits

    def _summed(self, terms: list[Floats]) -> Floats:
        return sum((w * t for w, t in zip(self.weights, terms, strict=False)), self.weights[-1])

    def _untied(self) -> Bools:
        ties = self._problem.ties_for(self._answers.shape[1])
        return ties != ties[:, None]

    def _terms(self) -> tuple[list[Floats], Floats]:
        """The terms and the surprises, n × L each. No term reads a cell's own answer."""
        own, other = self.logistic.logits, self.transductive.logits()
        mix = own + np.float32(self.share) * (other - own)
        p, step = expit(mix), len(mix) // SAMPLE + 1
        alike = np.maximum(_correlations(p[::step]), 0) ** 2
        pooled = self._within_categories(own) @ (alike / (alike.sum(axis=0) + 1))
        surprises = np.where(self._answers == OPEN, 0, self._answers - p)
        related = _correlations(self._within_categories(p)[::step]) * self._untied()
        return [mix, pooled, surprises @ related], surprises

    def _within_categories(self, values: Floats) -> Floats:
        return values - self._z @ (self._z_inverse @ (self._z.T @ values))


def _correlations(values: Floats) -> Floats:
    """Between different columns. Those that hardly vary correlate with nothing."""
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / len(values)
    deviation = np.sqrt(np.diag(covariance) + 1e-5)
    np.fill_diagonal(covariance, 0)
    return covariance / deviation / deviation[:, None]
