"""What a text encoder makes of names, as a prior that fades as answers arrive."""

import numpy as np
from scipy.special import expit, logit, softmax

from annotator.labels.arrays import Bools, Floats, Ints
from annotator.labels.records import NO, YES

ATTRIBUTE_WEIGHT = 1.0
ATTRIBUTE_HALF_LIFE = 4.0
TAG_WEIGHT = 1.5
TAG_LOGIT = -3.5
TAG_HALF_LIFE = 2.0
# SigLIP multiplies cosines by about this much to make logits.
CATEGORY_SCALE = 100.0


def standardised(similarity: Floats, known: Bools) -> Floats:
    """Each name's cosines in deviations from its mean, as some names match everything a little."""
    hints = np.zeros(similarity.shape, np.float32)
    if known.any():
        values = similarity[known]
        hints[known] = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-4)
    return hints


def _remaining(answers: Ints, half_life: float) -> Floats:
    """Per column, from 1 towards 0. A no teaches less than a yes, which is the rarer."""
    taught = (answers == YES).sum(axis=0) + 0.05 * (answers == NO).sum(axis=0)
    return (half_life / (half_life + taught)).astype(np.float32)


def hinted_attributes(probabilities: Floats, hints: Floats, answers: Ints) -> Floats:
    shift = ATTRIBUTE_WEIGHT * _remaining(answers, ATTRIBUTE_HALF_LIFE) * hints
    return expit(logit(probabilities) + shift)


def hinted_tags(confidences: Floats, hints: Floats, answers: Ints) -> Floats:
    """A mixture, since a tagger gives next to nothing to a tag that it has never seen."""
    share = _remaining(answers, TAG_HALF_LIFE) * hints.any(axis=0)
    return confidences + share * (expit(TAG_LOGIT + TAG_WEIGHT * hints) - confidences)


def category_prior(similarity: Floats, known: Bools) -> Floats:
    return softmax(CATEGORY_SCALE * similarity, axis=1) * known[:, None]
