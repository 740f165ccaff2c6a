"""What a text encoder makes of names, as a prior that fades as answers arrive."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, softmax

from annotator.common.arrays import Floats, Ints, padded
from annotator.labels.records import NO, YES

ATTRIBUTE_WEIGHT = 1.0
ATTRIBUTE_HALF_LIFE = 4.0
OPTION_WEIGHT = 1.5
TAG_WEIGHT = 1.5
TAG_LOGIT = -3.5
TAG_HALF_LIFE = 2.0
# SigLIP multiplies cosines by about this much to make logits.
CATEGORY_SCALE = 100.0
# No name rules a category out further than this.
LEAST_PRIOR = 0.01


def cosines(pictures: Floats, texts: Floats) -> Floats:
    """Cosines, pictures × texts. The first half of a picture's vector is in the texts' space."""
    return pictures[:, : texts.shape[1]].astype(np.float32) @ texts.T


@dataclass(frozen=True)
class NameHints:
    """Gives each name's cosines in deviations from its mean, as some match everything a little."""

    texts: Floats
    mean: Floats
    deviation: Floats

    @classmethod
    def fit(cls, texts: Floats, pictures: Floats) -> Self:
        similarity = cosines(pictures, texts)
        return cls(texts, similarity.mean(axis=0), similarity.std(axis=0) + 1e-4)

    def of(self, pictures: Floats) -> Floats:
        """The hints, pictures × names; zero for a picture whose vector is zero."""
        hints = (cosines(pictures, self.texts) - self.mean) / self.deviation
        return hints * pictures.any(axis=1, keepdims=True)

    def only(self, names: Ints) -> "NameHints":
        """The hints for some of the names. An index past the last gives no hint."""
        count = max(len(self.texts), names.max(initial=-1) + 1)
        return NameHints(
            padded(self.texts, (count, self.texts.shape[1]), 0)[names],
            padded(self.mean, (count,), 0)[names],
            padded(self.deviation, (count,), 1)[names],
        )


def _remaining(answers: Ints, half_life: float) -> Floats:
    """How much of its hint each column keeps, from 1 towards 0 as answers arrive.

    A no teaches less than a yes, which is the rarer.
    """
    training_answers = (answers == YES).sum(axis=0) + 0.05 * (answers == NO).sum(axis=0)
    return (half_life / (half_life + training_answers)).astype(np.float32)


def attribute_hint_weights(answers: Ints) -> Floats:
    return ATTRIBUTE_WEIGHT * _remaining(answers, ATTRIBUTE_HALF_LIFE)


def hinted_attributes(probabilities: Floats, hints: Floats, weights: Floats) -> Floats:
    """The probabilities with the weighted hints added to their logits."""
    return expit(logit(probabilities) + weights * hints)


def option_hint_weights(values: Ints, count: int) -> Floats:
    """How much of its name's hint each option keeps, given the items' values."""
    examples = np.bincount(values[values >= 0], minlength=count)
    return (ATTRIBUTE_HALF_LIFE / (ATTRIBUTE_HALF_LIFE + examples)).astype(np.float32)


def category_hints(prior: Floats) -> Floats:
    """Probabilities by name as logits, which are zero where a name says nothing."""
    return np.log1p(prior / LEAST_PRIOR, dtype=np.float32)


def tag_hint_weights(answers: Ints, hints: Floats) -> Floats:
    """How much each tag's hint counts; zero for a tag whose name has not been read yet."""
    return _remaining(answers, TAG_HALF_LIFE) * hints.any(axis=0)


def hinted_tags(confidences: Floats, hints: Floats, weights: Floats) -> Floats:
    """The confidences, mixed with what the tags' names suggest.

    It is a mixture, since a tagger gives next to nothing to a tag that it has never seen.
    """
    return confidences + weights * (expit(TAG_LOGIT + TAG_WEIGHT * hints) - confidences)


def category_prior(pictures: Floats, texts: Floats) -> Floats:
    """Probabilities by name alone, pictures × categories; zero where a picture's vector is zero."""
    prior = softmax(CATEGORY_SCALE * cosines(pictures, texts), axis=1)
    return prior * pictures.any(axis=1, keepdims=True)
