"""Kernel ridge regression from whole-image vectors to tags."""

import numpy as np
from scipy.linalg import inv

from annotator.labels.arrays import Floats, Ints
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.features import squared_distances
from annotator.learn.pause import Pause, no_pause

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


def kernel_scores(vectors: Floats, answers: Ints, pause: Pause = no_pause) -> Floats:
    """images × tags. An image with answers gets the scores of a fit that left it out."""
    points = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    answered = np.flatnonzero((answers != OPEN).any(axis=1))
    groups = len(answered) // GROUP + 1
    scores = np.zeros(answers.shape, np.float32)
    for group in range(groups):
        scores += _group_scores(points, answered[group::groups], answers, pause) / groups
    return scores


def _group_scores(points: Floats, rows: Ints, answers: Ints, pause: Pause) -> Floats:
    centres = points[rows]
    said = answers[rows]
    # The more examples there are, the closer the nearest are, and the narrower the kernel can be.
    sharpness = np.float32(np.log(len(rows) + 2) / 4.5)
    gram = np.exp(-sharpness * squared_distances(centres, centres))
    gram.flat[:: len(rows) + 1] += RIDGE
    inverse = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    pause()
    yes = (said == YES).astype(np.float32)
    unsaid = (said == OPEN) * np.float32(1 - silence_weight(said))
    rates = yes.sum(axis=0) / (len(rows) + 2 - unsaid.sum(axis=0))
    left_out = np.broadcast_to(rates, yes.shape)
    # An open cell takes the model's own guess, as far as silence does not speak against it.
    for _ in range(6 if unsaid.any() else 1):
        targets = yes + unsaid * left_out.clip(0, 1)
        weights = inverse @ (targets - rates)
        left_out = targets - weights / np.diag(inverse)[:, None]
    blocks = np.array_split(points, len(points) // 2000 + 1)
    scores = np.concatenate(
        [np.exp(-sharpness * squared_distances(b, centres)) @ weights for b in blocks]
    )
    scores += rates
    scores[rows] = left_out
    return scores
