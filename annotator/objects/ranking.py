"""Turns one kind's proposals into suggestions, in the light of what people have said."""

import numpy as np
from scipy.special import expit

from annotator.common.arrays import Floats, Ints
from annotator.common.boxes import overlap, pairs_by_owner
from annotator.labels.suggestions import SAME_OBJECT, Suggestions
from annotator.learn.objects.proposals import Proposals, relearnt_logits
from annotator.objects.search import ObjectSearch, WantedKind

LEAST_SCORE = 0.02
# However unsure the model is, a page or two of its best guesses are worth a look.
ALWAYS_KEPT = 80


def ranked(search: ObjectSearch, kind: WantedKind, by_image: dict[int, Proposals]) -> Suggestions:
    """`by_image` has boxes in pixels."""
    if not by_image:
        return Suggestions()
    images = np.repeat(list(by_image), [len(own.logits) for own in by_image.values()])
    proposals = Proposals(*map(np.concatenate, zip(*by_image.values(), strict=True)))
    boxes = proposals.boxes.round(1)
    is_own = search.made.kinds == kind.name
    dismissed = search.dismissed.take(search.dismissed.kinds == kind.name)
    right = _matched(images, boxes, search.made.take(is_own))
    wrong = _matched(images, boxes, Suggestions.joined([dismissed, search.made.take(~is_own)]))
    scores = expit(relearnt_logits(proposals, right, np.setdiff1d(wrong, right)))
    count = len(scores)
    every = Suggestions(
        images, boxes, np.full(count, kind.category), np.full(count, kind.name, object), scores
    )
    least = ALWAYS_KEPT + len(right) + len(wrong) if kind.is_asked_for else 0
    kept = max(least, int((scores >= LEAST_SCORE).sum()))
    return every.take(np.argsort(-scores, kind="stable")[:kept])


def _matched(images: Ints, boxes: Floats, marked: Suggestions) -> Ints:
    ours, theirs = pairs_by_owner(images, marked.images)
    return np.unique(ours[overlap(boxes[ours], marked.boxes[theirs]) >= SAME_OBJECT])
