"""Any tagger behind one interface: its scores, their check on held-out images, and confidences."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from annotator.common.arrays import Bools, Floats, Ints, padded
from annotator.labels.records import OPEN, YES
from annotator.labels.settings import Tagger
from annotator.learn.logistic import PlattScale, fit_scale
from annotator.learn.only_yes import OnlyYesModel, fit_only_yes, lopsidedness, only_yes_design
from annotator.learn.tags.kernel import KernelTagger, fit_kernel_tagger, silence_weight
from annotator.learn.tags.ssplsa import LoopLengths, Ssplsa, TopicModel
from annotator.learn.tags.visual_words import Regions, VisualWords, fit_visual_words
from annotator.learn.validation import FOLDS, folds_of

ENOUGH_HELD_OUT = 400
# SSPLSA's share in the default, with the prior belief in it counted as this many squared errors.
SHARE = 0.15
SHARE_WEIGHT = 3.0
MIN_SHARE = 0.03
# A tag that is hard to see scores low even where it applies, and would never be among an image's
# best. Its scores are raised by this power of how low they are, while they are below a half.
FAINT_BOOST = 0.45
USUAL_YES_SCORE = 0.3
SOFTNESS = 0.03
# What is left of the confidence in a tag that has no yes.
UNSEEN_FACTOR = 0.01
# Up to this distinctness, a tag's images pass for a fair sample of all.
FAIR_SAMPLE = 1.3


@dataclass(frozen=True)
class ScoreMix:
    """Joins the topics' scores and the kernel's into roughly log P(yes)."""

    tags_per_image: float
    """Turns P(tag | image) into a rate."""
    yeses: Ints
    """The number of yeses for each tag."""
    topic_share: float
    yes_scores: Floats
    """For each tag, the kernel's mean held-out score where it applies."""

    @classmethod
    def of(cls, answers: Ints, topic_share: float, kernel: Floats | None) -> Self:
        yes = answers == YES
        sums = 0 if kernel is None else np.where(yes, kernel, 0).sum(axis=0)
        yes_scores = (sums + USUAL_YES_SCORE) / (yes.sum(axis=0) + 1)
        return cls(_tags_per_image(answers), yes.sum(axis=0), topic_share, yes_scores)

    def scores(self, topic: Floats, kernel: Floats | None) -> Floats:
        expected = self.tags_per_image * topic
        if kernel is None:
            return np.log(expected + 1e-30)
        mix = kernel + self.topic_share * (expected - kernel)
        # Regression scores go below zero; this keeps them positive and in order.
        positive = (mix + np.sqrt(mix**2 + SOFTNESS**2)) / 2
        faintness = np.log(0.5 / self.yes_scores.clip(0.05, 0.5))
        return np.log(positive + 1e-9) + FAINT_BOOST * faintness * (1 - 2 * positive).clip(0)


@dataclass(frozen=True)
class TagModel:
    """Scores images that it was not fitted on. It holds arrays and numbers only."""

    words: VisualWords
    topics: TopicModel
    kernel: KernelTagger | None
    mix: ScoreMix
    scale: PlattScale
    only_yes: dict[int, tuple[float, OnlyYesModel]]
    """For tags that are on most tagged images: a model for yeses alone, and its share."""

    def predict(self, regions: Regions) -> Floats:
        """Confidences, images × tags."""
        topic = self.topics.scores(self.words.count(regions).of_images)
        kernel = self.kernel.scores(regions.wholes) if self.kernel else None
        design = only_yes_design(regions.wholes)
        alone = {tag: model.predict(design) for tag, (_, model) in self.only_yes.items()}
        return self.confidences(topic, kernel, alone)

    def confidences(self, topic: Floats, kernel: Floats | None, alone: dict[int, Floats]) -> Floats:
        """Confidences, images × tags, from the scores of the model's parts."""
        confidences = expit(self.scale.apply(self.mix.scores(topic, kernel)))
        for tag, (share, _) in self.only_yes.items():
            confidences[:, tag] = confidences[:, tag] ** (1 - share) * alone[tag] ** share
        confidences[:, self.mix.yeses == 0] *= UNSEEN_FACTOR
        return confidences.astype(np.float32)


class TagTuning(NamedTuple):
    """What a complete fit finds on held-out images, and a quick one uses again."""

    steps: LoopLengths
    topic_share: float
    scale: PlattScale
    held_out: Floats
    """The topics' scores for images that were left out; NaN for the others."""


class TagFit(NamedTuple):
    """The result of fitting a tagger: its model, its confidences and its tuning."""

    model: TagModel
    confidences: Floats
    """images × tags. An answered cell has a held-out one, or NaN."""
    tuning: TagTuning


class Suggester:
    """Fits taggers on one set of images. It keeps their visual words from one fit to the next."""

    def __init__(
        self, regions: Regions, tagger: Tagger = "auto", mining: bool | None = None
    ) -> None:
        """`mining` switches the transductive SVM, which by default the tagger decides."""
        self._words, self.counts = fit_visual_words(regions)
        mining = tagger != "plsa-words" if mining is None else mining
        self._ssplsa = Ssplsa(regions, self.counts, mining)
        self._wholes = regions.wholes
        self._blended = tagger == "auto"

    def fit(self, answers: Ints, pins: Ints) -> TagFit:
        """Tune and fit a tagger. `answers` is images × tags; `pins` has rows of (region, tag)."""
        steps, held_out = self._cross_validate(answers, pins)
        tagger, kernel = self._fit_kernel(answers)
        checked = ~np.isnan(held_out).any(axis=1)
        weights = np.where(answers[checked] == OPEN, silence_weight(answers), 1.0).ravel()
        truth = (answers[checked] == YES).ravel()
        checked_kernel = None if kernel is None else kernel[checked]
        share = SHARE
        if checked_kernel is not None:
            topic = _tags_per_image(answers) * held_out[checked]
            share = _best_share(topic.ravel(), checked_kernel.ravel(), truth, weights)
        scores = ScoreMix.of(answers, share, kernel).scores(held_out[checked], checked_kernel)
        scale = fit_scale(scores.ravel(), truth, 1.5, 1.0, weights)
        return self._finish(answers, pins, TagTuning(steps, share, scale, held_out), tagger, kernel)

    def refit(self, answers: Ints, pins: Ints, tuning: TagTuning) -> TagFit:
        """Fit again quickly, with the tuning of an earlier fit. New tags come last."""
        tuning = tuning._replace(held_out=padded(tuning.held_out, answers.shape, np.nan))
        return self._finish(answers, pins, tuning, *self._fit_kernel(answers))

    def _cross_validate(self, answers: Ints, pins: Ints) -> tuple[LoopLengths, Floats]:
        """The loop lengths, and the topics' scores for held-out images.

        Leaves out one fold of the answered images after another, until there are enough.
        """
        steps = LoopLengths()
        answered = np.flatnonzero((answers != OPEN).any(axis=1))
        folds = folds_of(answered, 0)
        held_out = np.full(answers.shape, np.nan, np.float32)
        for fold in range(FOLDS):
            if np.count_nonzero(folds < fold) >= ENOUGH_HELD_OUT:
                break
            rows = answered[folds == fold]
            if not len(rows):
                continue
            seen = answers.copy()
            seen[rows] = OPEN
            hidden = np.full_like(answers, OPEN)
            hidden[rows] = answers[rows]
            topics = self._ssplsa.fit(seen, pins, steps, hidden, fold)
            steps = topics.steps
            held_out[rows] = topics.scores(self.counts.of_images[rows])
        return steps, held_out

    def _fit_kernel(self, answers: Ints) -> tuple[KernelTagger | None, Floats | None]:
        return fit_kernel_tagger(self._wholes, answers) if self._blended else (None, None)

    def _finish(
        self,
        answers: Ints,
        pins: Ints,
        tuning: TagTuning,
        tagger: KernelTagger | None,
        kernel: Floats | None,
    ) -> TagFit:
        topics = self._ssplsa.fit(answers, pins, tuning.steps)
        topic = np.where(answers == OPEN, topics.scores(self.counts.of_images), tuning.held_out)
        # Tags are told apart by contrast with other tagged images. One that is on most of them,
        # as the first tag always is, has none, and would be suggested everywhere.
        yes = answers == YES
        common = yes.sum(axis=0) / max(1, np.count_nonzero(yes.any(axis=1)))
        shares = 0.8 * lopsidedness(answers) * np.clip(4 * common - 1, 0, 1)
        only_yes = {}
        alone = {}
        for tag in np.flatnonzero(shares).tolist():
            from_yeses, alone[tag] = fit_only_yes(only_yes_design(self._wholes), answers[:, tag])
            only_yes[tag] = shares[tag] * _picked_for_it(yes, tag, from_yeses), from_yeses
        mix = ScoreMix.of(answers, tuning.topic_share, kernel)
        model = TagModel(self._words, topics, tagger, mix, tuning.scale, only_yes)
        return TagFit(model, model.confidences(topic, kernel, alone), tuning)


def _picked_for_it(yes: Bools, tag: int, model: OnlyYesModel) -> float:
    """How far the tagged images seem to have been picked for this tag, from 0 to 1.

    If other tags are in use too, and the images look like any others, the tag is truly common.
    """
    if yes.sum() == yes[:, tag].sum():
        return 1.0
    return float(np.clip(model.distinctness / FAIR_SAMPLE - 1, 0, 1))


def _best_share(topic: Floats, kernel: Floats, truth: Bools, weights: Floats) -> float:
    """The topics' share in the mix with the kernel, by least squares in closed form."""
    towards = topic - kernel
    best = (weights * towards) @ (truth - kernel) + SHARE * SHARE_WEIGHT
    return float(np.clip(best / (weights @ towards**2 + SHARE_WEIGHT), MIN_SHARE, 1))


def _tags_per_image(answers: Ints) -> float:
    tagged = (answers == YES).sum(axis=1)
    return float(tagged[tagged > 0].mean()) if tagged.any() else 0.0
