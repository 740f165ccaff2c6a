"""Any tagger behind one interface: scores, held-out checks, and confidences."""

import numpy as np
from scipy.special import expit

from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.records import OPEN, YES
from annotator.labels.settings import Tagger
from annotator.learn.attributes.problem import FOLDS, folds_of
from annotator.learn.logistic import fit_scale
from annotator.learn.only_yes import from_yeses, lopsidedness, only_yes_design
from annotator.learn.pause import Pause, no_pause
from annotator.learn.tags.kernel import kernel_scores, silence_weight
from annotator.learn.tags.ssplsa import Ssplsa
from annotator.learn.tags.vocabulary import Regions

ENOUGH_HELD_OUT = 400
# SSPLSA's share in the default, with the prior belief in it counted as this many squared errors.
SHARE = 0.15
SHARE_WEIGHT = 3.0
MIN_SHARE = 0.03
RARE_BOOST = 0.12
SOFTNESS = 0.03


class Suggester:
    """Keeps its visual words, and the regions it has mined, from one fit to the next."""

    def __init__(self, regions: Regions, tagger: Tagger = "auto") -> None:
        self.topics = Ssplsa(regions, mining=tagger != "plsa-words")
        self._wholes = regions.wholes
        self._blended = tagger == "auto"
        self.share = SHARE
        self._scale = (1.0, 0.0)
        self._held_out: Floats = np.zeros((len(regions.wholes), 0), np.float32)

    def fit(self, answers: Ints, pins: Ints, pause: Pause = no_pause) -> Floats:
        """Confidences, images × tags. An answered cell has a held-out one, or NaN."""
        self.topics.forget_steps()
        answered = np.flatnonzero((answers != OPEN).any(axis=1))
        folds = folds_of(answered, 0)
        held_out = np.full(answers.shape, np.nan, np.float32)
        for fold in range(FOLDS):
            if np.count_nonzero(folds < fold) >= ENOUGH_HELD_OUT:
                break
            if len(rows := answered[folds == fold]):
                seen = answers.copy()
                hidden = np.full_like(answers, OPEN)
                seen[rows] = OPEN
                hidden[rows] = answers[rows]
                held_out[rows] = self.topics.scores(seen, pins, hidden, fold, pause)[rows]
        kernel = kernel_scores(self._wholes, answers, pause) if self._blended else None

        checked = ~np.isnan(held_out).any(axis=1)
        said = answers[checked]
        weights = np.where(said == OPEN, silence_weight(answers), 1.0).ravel()
        truth = (said == YES).ravel()
        topic = _per_image(answers) * held_out[checked]
        if kernel is not None:
            # Least squares, in closed form, for the one weight between the two parts.
            towards = (topic - kernel[checked]).ravel()
            rest = truth - kernel[checked].ravel()
            best = (weights * towards) @ rest + SHARE * SHARE_WEIGHT
            self.share = float(np.clip(best / (weights @ towards**2 + SHARE_WEIGHT), MIN_SHARE, 1))
        scores = self._scores(
            answers, held_out[checked], None if kernel is None else kernel[checked]
        )
        self._scale = fit_scale(scores.ravel(), truth, 1.5, 1.0, weights)
        topic = self.topics.scores(answers, pins, pause=pause)
        # Set after the last pause, in which `refit` may still be called with the old columns.
        self._held_out = held_out
        return self._confidences(answers, topic, kernel)

    def refit(self, answers: Ints, pins: Ints) -> Floats:
        """Like `fit`, with the weights and held-out scores of the last one. New tags come last."""
        self._held_out = padded(self._held_out, answers.shape, np.nan)
        kernel = kernel_scores(self._wholes, answers) if self._blended else None
        return self._confidences(answers, self.topics.scores(answers, pins), kernel)

    def _scores(self, answers: Ints, topic: Floats, kernel: Floats | None) -> Floats:
        """Roughly log P(yes)."""
        expected = _per_image(answers) * topic
        if kernel is None:
            return np.log(expected + 1e-30)
        mix = kernel + self.share * (expected - kernel)
        # Regression scores go below zero; this keeps them positive and in order.
        positive = (mix + np.sqrt(mix**2 + SOFTNESS**2)) / 2
        counts = (answers == YES).sum(axis=0) + 1
        # Topics favour rare tags already.
        boost = RARE_BOOST * max(0.0, 1 - 3 * self.share)
        return np.log(positive + 1e-9) - boost * np.log(counts / counts.mean())

    def _confidences(self, answers: Ints, topic: Floats, kernel: Floats | None) -> Floats:
        topic = np.where(answers == OPEN, topic, self._held_out)
        slope, intercept = self._scale
        confidences = expit(slope * self._scores(answers, topic, kernel) + intercept)
        # Tags are told apart by contrast with other tagged images. One that is on most of them,
        # as the first tag always is, has none, and would be suggested everywhere.
        yes = answers == YES
        common = yes.sum(axis=0) / max(1, np.count_nonzero(yes.any(axis=1)))
        shares = 0.8 * lopsidedness(answers) * np.clip(4 * common - 1, 0, 1)
        for tag in np.flatnonzero(shares):
            alone = from_yeses(only_yes_design(self._wholes), answers[:, tag])
            confidences[:, tag] = confidences[:, tag] ** (1 - shares[tag]) * alone ** shares[tag]
        confidences[:, ~yes.any(axis=0)] *= 0.01
        return confidences.astype(np.float32)


def _per_image(answers: Ints) -> float:
    """The usual number of tags on an image, which turns P(tag | image) into a rate."""
    tagged = (answers == YES).sum(axis=1)
    return float(tagged[tagged > 0].mean()) if tagged.any() else 0.0
