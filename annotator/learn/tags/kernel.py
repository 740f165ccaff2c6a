"""Kernel ridge regression from whole-image vectors to tags."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.kernels import squared_distances

RIDGE = 0.3
# More answered images are split into groups whose predictions are averaged, to keep cost linear.
GROUP = 5000
NOES_PER_YES = 5


def silence_weight(answers: Ints) -> float:
    """How far an open tag on an answered image hints that the tag is absent, from 0 to 1.

    People who give only yeses leave out what does not apply. Those who also give noes do not.
    """
    yeses = int((answers == YES).sum())
    noes = int((answers == NO).sum())
    return max(0.0, 1 - noes / (NOES_PER_YES * max(yeses, 1)))


def with_silent_noes(answers: Ints) -> Ints:
    """The answers, with a no for each tag that was left out, if people do leave such tags out."""
    silent = (answers == OPEN) & (answers == YES).any(axis=1, keepdims=True)
    return np.where(silent & (silence_weight(answers) > 0.5), np.int8(NO), answers)


@dataclass(frozen=True)
class KernelRidge:
    """The kernel ridge regression of one group of answered images."""

    centres: Floats
    sharpness: float
    weights: Floats
    rates: Floats

    def scores(self, points: Floats) -> Floats:
        blocks = np.array_split(points, len(points) // 2000 + 1)
        kernels = (np.exp(-self.sharpness * squared_distances(b, self.centres)) for b in blocks)
        scores = np.concatenate([kernel @ self.weights for kernel in kernels])
        scores += self.rates
        return scores


@dataclass(frozen=True)
class KernelTagger:
    """Scores tags by the mean of its groups' regressions."""

    groups: tuple[KernelRidge, ...]

    def scores(self, vectors: Floats) -> Floats:
        """The scores, images × tags."""
        points = _unit_length(vectors)
        return np.mean([group.scores(points) for group in self.groups], axis=0)


def fit_kernel_tagger(vectors: Floats, answers: Ints) -> tuple[KernelTagger, Floats]:
    """Fit a tagger, and return it with these images' scores.

    An image with answers gets the scores of a fit that left it out.
    """
    points = _unit_length(vectors)
    answered = np.flatnonzero((answers != OPEN).any(axis=1))
    count = len(answered) // GROUP + 1
    groups = []
    scores = np.zeros(answers.shape, np.float32)
    for group in range(count):
        rows = answered[group::count]
        ridge, held_out = _fit_group(points[rows], answers[rows])
        own = ridge.scores(points)
        own[rows] = held_out
        scores += own / count
        groups.append(ridge)
    return KernelTagger(tuple(groups)), scores


def _unit_length(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _fit_group(centres: Floats, answers: Ints) -> tuple[KernelRidge, Floats]:
    """The regression, and each image's scores had it been left out."""
    count = len(centres)
    # The more examples there are, the closer the nearest are, and the narrower the kernel can be.
    sharpness = np.float32(np.log(count + 2) / 4.5)
    gram = np.exp(-sharpness * squared_distances(centres, centres))
    gram.flat[:: count + 1] += RIDGE
    inverse = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    checkpoint()

    yes = (answers == YES).astype(np.float32)
    unsaid = (answers == OPEN) * np.float32(1 - silence_weight(answers))
    rates = yes.sum(axis=0) / (count + 2 - unsaid.sum(axis=0))
    held_out = np.broadcast_to(rates, yes.shape)
    # An open cell takes the model's own guess, as far as silence does not speak against it.
    for _ in range(6 if unsaid.any() else 1):
        targets = yes + unsaid * held_out.clip(0, 1)
        weights = inverse @ (targets - rates)
        held_out = targets - weights / np.diag(inverse)[:, None]
    return KernelRidge(centres, float(sharpness), weights, rates), held_out
