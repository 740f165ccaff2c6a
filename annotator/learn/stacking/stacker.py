"""Learns from held-out scores how much each base model counts for one field or tag.

    logits = exp(θ₀) · (consensus + θ₁ + Σ θⱼ · leadⱼ)

The *consensus* is what the base models say together at their prior weights. A model's *lead* is how
far it differs from the models before it. θ maximises the answers' likelihood under a Gaussian
prior around zero, so without answers the base models keep their prior weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from annotator.common.arrays import Bools, Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import NO, OPEN
from annotator.learn.logits import chances_of
from annotator.learn.stacking.problem import YESES_PER_NO, Target

SCALE, CONSTANT, FIRST_LEAD = range(3)
"""Places in θ. The leads follow in the order of the base models."""
MOST_EXAMPLES = 3000
# An answer counts as at least this likely, so that one slip cannot move all the weights.
SLIP = 0.003
# A model of no prior weight must earn one: by this many standard errors.
LEAST_EVIDENCE = 1.5


class Sample(NamedTuple):
    """The answered rows that a target's weights are fitted on."""

    rows: Ints
    truth: Floats
    """Rows × terms, of 0 and 1."""
    counts: Floats
    """How much each row counts."""
    stands_for: Floats
    """How many like rows each stands for, since only some of a common value's are taken."""

    @classmethod
    def of(cls, target: Target) -> "Sample":
        silent = target.silent_noes
        is_open = target.values == OPEN
        rows = np.flatnonzero(~is_open if silent is None else ~is_open | (silent > 0))
        values = np.where(is_open[rows], NO, target.values[rows])
        counts = np.ones(len(rows)) if silent is None else np.where(is_open, silent, 1)[rows]
        if not target.is_choice:
            # Yeses alone would only teach that everything is yes.
            yeses = max(values.sum(), 1)
            counts *= min(1, YESES_PER_NO * counts[values == NO].sum() / yeses)
        stands_for = np.zeros(len(rows))
        each = MOST_EXAMPLES // (target.option_count if target.is_choice else 4) + 1
        for value in np.unique(values) if len(rows) > each else []:
            checkpoint()
            places = np.flatnonzero(values == value)
            taken = places[:: len(places) // each + 1]
            stands_for[taken] = len(places) / len(taken)
        stands_for += len(rows) <= each
        kept = stands_for * counts > 0
        return cls(rows[kept], target.one_hot(rows[kept]), counts[kept], stands_for[kept])


class StackerRows(NamedTuple):
    """A sample's answers, with what the base models said of them."""

    truth: Floats
    weights: Floats
    floors: Floats
    """The chance of each answer as a slip."""
    predictors: Floats
    """Rows × terms × θ: the logits' derivatives at θ = 0. The first are the logits themselves."""

    @property
    def logits(self) -> Floats:
        return self.predictors[..., SCALE]

    @classmethod
    def of(cls, sample: Sample, predictors: Floats) -> "StackerRows":
        weights = sample.counts * sample.stands_for
        floors = np.full(len(weights), SLIP)
        if sample.truth.shape[1] == 1:
            # A rare yes must count in full, so the floor follows how common the answer is.
            rate = weights @ sample.truth / (weights.sum() + 1e-9)
            floors *= 2 * chances_of_answers(rate, sample.truth)
        return cls(sample.truth, weights, floors, predictors)

    def loss(self, chances: Floats) -> float:
        """The answers' negative log-likelihood."""
        return float(-np.log(chances_of_answers(chances, self.truth) + self.floors) @ self.weights)

    def errors(self, chances: Floats) -> Floats:
        """The derivatives of each row's loss by its logits, for a weight of one."""
        right = chances_of_answers(chances, self.truth)
        return (chances - self.truth) * (right / (right + self.floors))[:, None]

    @classmethod
    def joined(cls, parts: Sequence["StackerRows"]) -> "StackerRows":
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def moved(self, changes: Floats) -> "StackerRows":
        """The examples with θ = 0 where it was `changes`."""
        changes = changes.astype(np.float32)
        predictors = self.predictors * np.exp(changes[SCALE])
        predictors[..., SCALE] += predictors[..., CONSTANT:] @ changes[CONSTANT:]
        return self._replace(predictors=predictors)


class ChangePrior(NamedTuple):
    """For each θ, its prior deviation and its bounds. One of no deviation stays zero."""

    deviations: Floats
    lowest: Floats
    highest: Floats


def fit_changes(examples: StackerRows, prior: ChangePrior) -> Floats:
    """The most probable θ."""
    changes = np.zeros(len(prior.deviations))
    free = np.flatnonzero(prior.deviations)
    if not len(free) or not len(examples.truth):
        return changes
    # In units of posterior deviation, the optimiser needs only a few steps.
    units = np.diag(_precision(examples, prior, free)) ** -0.5
    predictors = examples.predictors.reshape(-1, len(changes))
    penalties = (units / prior.deviations[free]) ** 2

    def loss(point: Floats) -> tuple[float, Floats]:
        changes[free] = point * units
        scale = np.exp(changes[SCALE])
        mix = np.append(1, changes[CONSTANT:]).astype(np.float32)
        logits = scale * (predictors @ mix).reshape(examples.truth.shape)
        chances = chances_of(logits)
        errors = examples.errors(chances) * examples.weights[:, None]
        gradient = scale * (errors.ravel().astype(np.float32) @ predictors)
        gradient[SCALE] = np.vdot(errors, logits)
        value = examples.loss(chances) + penalties @ point**2 / 2
        return value, gradient[free] * units + penalties * point

    bounds = np.transpose([prior.lowest[free] / units, prior.highest[free] / units])
    options = {"gtol": 0.02, "ftol": 1e-6}
    best = minimize(loss, changes[free], jac=True, bounds=bounds, options=options)
    changes[free] = best.x * units
    return changes


def is_borne_out(examples: StackerRows) -> Bools:
    """For each θ, whether the answers clearly pull it above zero."""
    errors = -examples.errors(chances_of(examples.logits)) * examples.weights[:, None]
    pulls = np.einsum("nk,nkj->j", errors, examples.predictors)
    every = np.arange(len(pulls))
    return pulls > LEAST_EVIDENCE * np.sqrt(np.square(_whitened(examples, every)).sum(axis=0))


def left_out_shifts(fitted: StackerRows, prior: ChangePrior, counts: Floats) -> Floats:
    """What to add to each example's logits to take its own answer out of θ, by one Newton step.

    `fitted` are the examples moved by θ, and `counts` what each would weigh alone.
    """
    # The scale changes no ranking, so there is nothing to take out of it.
    free = FIRST_LEAD + np.flatnonzero(prior.deviations[FIRST_LEAD:])
    predictors = fitted.predictors[..., free]
    errors = fitted.errors(chances_of(fitted.logits)) * counts[:, None]
    gradients = np.einsum("nk,nkj->nj", errors, predictors)
    steps = gradients @ np.linalg.inv(_precision(fitted, prior, free))
    return np.einsum("nkj,nj->nk", predictors, steps).astype(np.float32)


def chances_of_answers(chances: Floats, truth: Floats) -> Floats:
    """Each row's chance of the answer that it has."""
    return abs(1 - truth - chances)[:, 0] if truth.shape[1] == 1 else (chances * truth).sum(axis=1)


def _precision(examples: StackerRows, prior: ChangePrior, free: Ints) -> Floats:
    """The Hessian of the loss in some of θ."""
    whitened = _whitened(examples, free)
    return whitened.T @ whitened + np.diag(prior.deviations[free] ** -2.0)


def _whitened(examples: StackerRows, free: Ints) -> Floats:
    """Rows whose products sum to the likelihood's Hessian."""
    chances = chances_of(examples.logits)[..., None]
    predictors = examples.predictors[..., free]
    if chances.shape[1] == 1:
        chances = chances * (1 - chances)
    else:
        predictors = predictors - (chances * predictors).sum(axis=1, keepdims=True)
    whitened = predictors * np.sqrt(chances * examples.weights[:, None, None])
    return whitened.reshape(chances.size, len(free))
