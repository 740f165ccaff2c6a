"""Turns one kind's proposals into suggestions, in the light of what people have said."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from annotator.common.arrays import Floats, Ints
from annotator.common.boxes import overlap, pairs_by_owner
from annotator.labels.suggestions import SAME_OBJECT, Suggestions
from annotator.learn.objects.proposals import Proposals, relearnt_logits
from annotator.objects.search import ObjectSearch, WantedKind

LEAST_SCORE = 0.02
# A box in or around a better one of its kind is mostly the same object again.
NESTED_PENALTY = 2.5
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
    made = search.made.take(is_own)
    dismissed = search.dismissed.take(search.dismissed.kinds == kind.name)
    right = _matched(images, boxes, made)
    wrong = _matched(images, boxes, Suggestions.joined([dismissed, search.made.take(~is_own)]))
    logits = relearnt_logits(proposals, right, np.setdiff1d(wrong, right))
    count = len(logits)
    names = np.full(count, kind.name, object)
    every = Suggestions(images, boxes, np.full(count, kind.category), names, expit(logits))
    every = without_duplicates(every, made)
    scores = every.scores
    least = ALWAYS_KEPT + len(right) + len(wrong) if kind.is_asked_for else 0
    # The detector's proposals have passed a threshold of their own.
    least_score = 0 if kind.is_asked_for and kind.detected_as is not None else LEAST_SCORE
    kept = max(least, int((scores >= least_score).sum()))
    return every.take(np.argsort(-scores, kind="stable")[:kept])


def without_duplicates(found: Suggestions, made: Suggestions) -> Suggestions:
    """The same, with lower scores for those that repeat a likelier one, or an item."""
    is_duplicate = found.duplicates(Suggestions.joined([found, made]))
    return replace(found, scores=expit(logit(found.scores) - NESTED_PENALTY * is_duplicate))


def _matched(images: Ints, boxes: Floats, marked: Suggestions) -> Ints:
    ours, theirs = pairs_by_owner(images, marked.images)
    return np.unique(ours[overlap(boxes[ours], marked.boxes[theirs]) >= SAME_OBJECT])
