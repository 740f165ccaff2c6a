"""The default for attributes: the transductive model and a kernel logistic one, mixed in logits.

Further terms let attributes help each other. Related attributes pool what they learnt from the
features, and an item's surprising answers move its related cells.

The logistic regressions learn from every answer. All that joins attributes is fitted on a core of
the best-answered items, which in most projects is all of them.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from annotator.labels.arrays import Floats, Ints, batches
from annotator.labels.records import OPEN
from annotator.learn.attributes.absence import Absence
from annotator.learn.attributes.couplings import Couplings
from annotator.learn.attributes.design import kernel_design
from annotator.learn.attributes.per_attribute import PerAttribute
from annotator.learn.attributes.problem import Problem, clear_winner
from annotator.learn.attributes.transductive import Transductive
from annotator.learn.logistic import fit_logistic, fit_scale, log_loss
from annotator.learn.memo import Memo
from annotator.learn.pause import Pause, no_pause

# The transductive model's share. The first is kept unless another clearly wins.
SHARES = (0.15, 0.5, 0.85)
# Prior mean and deviation of the weights of: the mix, pooling, surprises, a constant.
PRIOR = np.array([[1.0, 0.4, 1.0, 0.0], [0.15, 0.15, 0.4, 0.2]], np.float32)
CORE = 20_000


def _core(answers: Ints) -> Ints | slice:
    if len(answers) <= CORE:
        return slice(None)
    counts = (answers != OPEN).sum(axis=1, dtype=np.int16)
    ranks = counts + np.random.default_rng(0).random(len(counts))
    return np.sort(np.argpartition(ranks, -CORE)[-CORE:])


class Blend:
    def __init__(self, problem: Problem, pause: Pause, memo: Memo) -> None:
        self._problem = problem
        core = _core(problem.answers)
        design = memo.get("design", (), lambda: kernel_design(problem, pause))
        self.logistic = PerAttribute(problem.answers, *design, pause, memo)
        answers = problem.answers[core]
        z = problem.auxiliary[core]
        part = replace(problem, features=problem.features[core], answers=answers, auxiliary=z)
        self._core = core
        within = memo.within("core", core)
        self.transductive = Transductive(part, pause, within)
        self._own: Floats | None = self.logistic.logits(pause)
        own = self._own[core]
        self._other = self.transductive.logits()

        answered = answers != OPEN
        truth = answers[answered]
        ends = (own[answered], self._other[answered])
        losses = [log_loss(ends[0] + share * (ends[1] - ends[0]), truth) for share in SHARES]
        self.share = SHARES[clear_winner(losses)]
        p = expit(own + np.float32(self.share) * (self._other - own))
        # What the constant and Z explain is taken out, which leaves what the features add.
        z = _with_constant(z)
        inverse = np.linalg.inv((z.T @ z).astype(np.float64) + 0.01 * np.eye(z.shape[1]))
        self._by_category, usual = (inverse.astype(np.float32) @ (z.T @ v) for v in (own, p))
        alike = np.maximum(_correlations(p), 0) ** 2
        ties = problem.ties_for(answers.shape[1])
        self._pooling = alike / (alike.sum(axis=0) + 1)
        self._related = _correlations(p - z @ usual) * (ties != ties[:, None])
        pause()

        terms, surprises = self._terms(core, own, self._other)
        columns = np.stack([*(t[answered] for t in terms), np.ones(len(truth), np.float32)], axis=1)
        change, _ = fit_logistic(columns * PRIOR[1], truth, columns @ PRIOR[0], tolerance=1e-3)
        self.weights = PRIOR[0] + change * PRIOR[1]
        pause()
        self.couplings: Couplings | None = Couplings(
            answers, self._summed(terms), surprises, ties != ties[:, None], pause
        )
        kinds = problem.kinds
        self.absence = (
            None if kinds is None else Absence(problem.answers, kinds, problem.features, pause)
        )
        self._rest = np.zeros((len(problem.answers), 0), np.float32)
        self._scale = (1.0, 0.0)

    def probabilities(self, pause: Pause = no_pause) -> Floats:
        answers = self._problem.answers
        core = self._core
        # Used up: the result takes its place, as there may be no room for both.
        logits = self.logistic.logits(pause) if self._own is None else self._own
        self._own = None
        rest = self._rest = np.empty_like(logits)
        for rows in [] if isinstance(core, slice) else batches(*answers.shape):
            other = self.transductive.logits_beyond(
                self._problem.features[rows], self._problem.auxiliary[rows]
            )
            rest[rows] = self._rest_of(rows, logits[rows], other)
            pause()
        held_out = self.couplings.held_out if self.couplings else 0
        rest[core] = self._rest_of(core, logits[core], self._other) + held_out
        for columns in batches(answers.shape[1], len(answers), 250_000):
            pause()
            logits[:, columns] = self._joined(
                logits[:, columns], rest[:, columns], answers[:, columns]
            )
        answered = answers[core] != OPEN
        self._scale = fit_scale(logits[core][answered], answers[core][answered], 1.0, 0.0)
        for columns in batches(answers.shape[1], len(answers)):
            pause()
            logits[:, columns] = self._calibrated(logits[:, columns])
        return logits

    def column(self, place: int, answers: Ints) -> Floats:
        """Its own regression is fitted again, and what the rest adds to that is held."""
        own = self.logistic.column_logits(place, answers)[:, None]
        rest = self._rest[:, place, None] if place < self._rest.shape[1] else self.weights[-1]
        return self._calibrated(self._joined(own, rest, answers[:, None]))[:, 0]

    def _calibrated(self, logits: Floats) -> Floats:
        return expit(self._scale[0] * logits + self._scale[1])

    def _joined(self, own: Floats, rest: Floats, answers: Ints) -> Floats:
        logits = np.float32(self.weights[0]) * own + rest
        return logits + self.absence.shifts(answers, expit(logits)) if self.absence else logits

    def _rest_of(self, rows: Ints | slice, own: Floats, other: Floats) -> Floats:
        """What everything but absence adds to an attribute's own regression."""
        terms, surprises = self._terms(rows, own, other)
        rest = self._summed(terms) - self.weights[0] * own
        return rest + surprises @ self.couplings.weights if self.couplings else rest

    def _summed(self, terms: list[Floats]) -> Floats:
        return sum((w * t for w, t in zip(self.weights, terms, strict=False)), self.weights[-1])

    def _terms(self, rows: Ints | slice, own: Floats, other: Floats) -> tuple[list[Floats], Floats]:
        """The terms and the surprises, rows × L each. No term reads a cell's own answer."""
        answers = self._problem.answers[rows]
        mix = own + np.float32(self.share) * (other - own)
        within = own - _with_constant(self._problem.auxiliary[rows]) @ self._by_category
        surprises = np.where(answers == OPEN, 0, answers - expit(mix))
        return [mix, within @ self._pooling, surprises @ self._related], surprises


def _with_constant(z: Floats) -> Floats:
    return np.hstack([z, np.ones((len(z), 1), np.float32)])


def _correlations(values: Floats) -> Floats:
    """Between different columns. Those that hardly vary correlate with nothing."""
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / len(values)
    deviation = np.sqrt(np.diag(covariance) + 1e-5)
    np.fill_diagonal(covariance, 0)
    return covariance / deviation / deviation[:, None]
