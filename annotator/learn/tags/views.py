"""Lets each tag learn which aspects of an image serve it.

Tags are too many for a lens each. So they share a few views, each with a kernel regression, and a
tag follows a view as far as held-out answers show that it sees more than the summary does.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from annotator.common.arrays import Bools, Floats, Ints
from annotator.common.aspects import ASPECTS, COLOURS, EXTREMES, MEANS, SUMMARY
from annotator.labels.estimates import HIGHEST_ESTIMATE
from annotator.labels.records import OPEN, YES
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.logistic import fit_logistic
from annotator.learn.tags.kernel import KernelTagger, fit_kernel_tagger, silence_weight

VIEWS = (
    *([aspect] for aspect in COLOURS),
    [*(aspect for aspect in MEANS if aspect.trait == "texture"), EXTREMES],
)
MEMBERS = np.array([[aspect in view for aspect in ASPECTS] for view in ([SUMMARY], *VIEWS)])
"""Which of the `ASPECTS` the summary, and then each view, is made of."""
# The prior deviation of a pull: the logits that a view adds for each unit of its lead.
PULL_DEVIATION = 2.0
# With this pull, a view counts as much as the summary.
EVEN_PULL = 2.0


@dataclass(frozen=True)
class Overlap:
    """How far each view's scores follow from the summary's, which come first among them."""

    means: Floats
    slopes: Floats

    @classmethod
    def fit(cls, scores: Floats) -> "Overlap":
        means = scores.mean(axis=1, keepdims=True)
        products = ((scores - means) * (scores[0] - means[0])).sum(axis=1, keepdims=True)
        return cls(means, products[1:] / (products[0] + 1e-6))

    def leads(self, scores: Floats) -> Floats:
        """Views × images × tags: what each view sees beyond the summary."""
        centred = scores - self.means
        return centred[1:] - self.slopes * centred[0]


@dataclass(frozen=True)
class TagViews:
    """The regressions of the summary and of each view, and how hard the views pull."""

    taggers: tuple[KernelTagger, ...]
    overlap: Overlap
    pulls: Floats
    """Tags × views."""

    def shifts(self, aspects: AspectColumns) -> Floats:
        """What to add to the logits of images that it was not fitted on, images × tags."""
        scores = [
            tagger.scores(_seen(aspects, members))
            for tagger, members in zip(self.taggers, MEMBERS, strict=True)
        ]
        return np.einsum("vit,tv->it", self.overlap.leads(np.array(scores)), self.pulls)

    def aspect_weights(self) -> Floats:
        """Tags × `ASPECTS`: each aspect's share."""
        by_view = np.hstack([np.full((len(self.pulls), 1), EVEN_PULL), self.pulls])
        weights = by_view @ (MEMBERS / MEMBERS.sum(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)


def fit_tag_views(
    aspects: AspectColumns, answers: Ints, confidences: Floats
) -> tuple[TagViews, Floats]:
    """The views, and these images' shifts. Answered cells have held-out `confidences`, or NaN."""
    taggers, scores = zip(
        *(fit_kernel_tagger(_seen(aspects, members), answers) for members in MEMBERS), strict=True
    )
    overlap = Overlap.fit(np.array(scores))
    leads = overlap.leads(np.array(scores))
    answered = answers != OPEN
    weights = np.where(answered, 1, silence_weight(answers) * answered.any(axis=1, keepdims=True))
    weights[np.isnan(confidences)] = 0
    pulls = np.zeros((answers.shape[1], len(VIEWS)), np.float32)
    for tag in np.flatnonzero((answers == YES).any(axis=0)):
        rows = np.flatnonzero(weights[:, tag])
        offsets = logit(confidences[rows, tag].clip(1e-6, HIGHEST_ESTIMATE))
        truth = answers[rows, tag] == YES
        pulls[tag] = _pulls(leads[:, rows, tag].T, truth, offsets, weights[rows, tag])
    return TagViews(taggers, overlap, pulls), np.einsum("vit,tv->it", leads, pulls)


def _pulls(leads: Floats, truth: Bools, offsets: Floats, weights: Floats) -> Floats:
    """None is negative: a view that misleads is left out, and the others are fitted again."""
    design = PULL_DEVIATION * leads
    design *= fit_logistic(design, truth, offsets, weights)[0] > 0
    return PULL_DEVIATION * fit_logistic(design, truth, offsets, weights)[0].clip(0)


def _seen(aspects: AspectColumns, members: Bools) -> Floats:
    return aspects.values[:, members[aspects.owners]]
