"""The model of images: from measures to the chance of each tag."""

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.graphs.tracing import smallest
from annotator.learn.kernels import squared_distances
from annotator.learn.logits import sigmoid, softmax
from annotator.learn.measures import AREAS, REGIONS, VECTORS, Measures
from annotator.learn.saved.format1.attributes import AttributeInputs, attribute_chances
from annotator.learn.saved.format1.inputs import (
    Part1,
    aspect_blocks,
    clipped,
    families,
    kind_memberships,
    logit,
    name_likeness,
    only_yes_chances,
    reduced,
    with_columns,
)

VIEWS = [0, 6], [2], [3], [4], [5], [12, 13, 14, 15]
"""For each kernel, its places among the `aspect_blocks`."""


def tag_chances(model: Part1, measures: Measures, prefix: str) -> Floats:
    vectors = measures(prefix + VECTORS).astype(np.float32)
    wholes = reduced(model.reducer.wholes, vectors)
    counts = _word_counts(model, wholes, measures(prefix + REGIONS), measures(prefix + AREAS))
    chances = _suggested(model.tags, _topic_scores(model.tags.topics, counts), wholes)
    if scattered := model.scattered:
        kinds = kind_memberships(scattered.kinds, wholes)
        items = AttributeInputs(wholes, wholes[:, :0], kinds, measures)
        chances += scattered.share * (attribute_chances(scattered.attributes, items) - chances)
    if model.aspects and model.views:
        blocks = aspect_blocks(model.aspects, wholes, measures)
        chances = sigmoid(logit(chances) + _view_shifts(model.views, blocks))
    if model.hints:
        by_name = sigmoid(1.5 * name_likeness(model.hints, vectors) - 3.5)
        chances += model.hint_weights * (by_name - chances)
    return clipped(chances)


def _word_counts(model: Part1, wholes: Floats, regions: Floats, areas: Floats) -> Floats:
    reducer = model.reducer
    words = model.tags.words
    points = [reduced(reducer.regions, regions)]
    if reducer.families:
        points += families(reducer.families, reduced(reducer.before_families, regions))
    amounts = (np.sqrt(areas) / np.sqrt(areas).sum(axis=1, keepdims=True))[:, :, None]
    counts = [(own * amounts).sum(axis=1) for own in map(_soft_words, words.for_regions, points)]
    if words.for_wholes:
        counts.append(_soft_words(words.for_wholes, wholes))
    return np.hstack(counts)


def _soft_words(book: Part1, points: Floats) -> Floats:
    distances = squared_distances(points, book.centres[:, : points.shape[-1]])
    is_near = distances <= smallest(distances, min(8, len(book.centres))).max(-1, keepdims=True)
    return book.weight * softmax(np.where(is_near, -2 * distances / book.spread, -np.inf))


def _topic_scores(topics: Part1, counts: Floats) -> Floats:
    words = topics.word_topics
    mixtures = np.full((1, len(words)), 1 / len(words), np.float32)
    for _ in range(topics.steps.images):
        mixtures = np.maximum(mixtures * (counts / (mixtures @ words) @ words.T), 1e-12)
        mixtures = mixtures / mixtures.sum(axis=1, keepdims=True)
    return mixtures @ topics.tag_topics


def _kernel_scores(tagger: Part1, vectors: Floats) -> Floats:
    points = vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)), 1e-6)
    scores = [
        np.exp(-own.sharpness * squared_distances(points, own.centres)) @ own.weights + own.rates
        for own in tagger.groups
    ]
    return sum(scores[1:], scores[0]) / len(scores)


def _suggested(model: Part1, topic: Floats, wholes: Floats) -> Floats:
    mix = model.mix
    expected = mix.tags_per_image * topic
    scores = np.log(expected + 1e-30)
    if model.kernel:
        kernel = _kernel_scores(model.kernel, wholes)
        mixed = kernel + mix.topic_share * (expected - kernel)
        positive = (mixed + np.sqrt(mixed * mixed + 0.03**2)) / 2
        boost = 0.45 * np.log(0.5 / mix.yes_scores.clip(0.05, 0.5))
        scores = np.log(positive + 1e-9) + boost * np.maximum(1 - 2 * positive, 0)
    chances = sigmoid(model.scale.slope * scores + model.scale.intercept)
    common = {
        (tag,): chances[:, tag : tag + 1] ** (1 - share) * only_yes_chances(alone, wholes) ** share
        for tag, (share, alone) in model.only_yes.items()
    }
    return with_columns(chances, common) * np.where(mix.yeses == 0, 0.01, 1)


def _view_shifts(views: Part1, blocks: list[Floats]) -> Floats:
    summary, *others = (
        _kernel_scores(tagger, np.hstack([blocks[place] for place in places])) - means
        for tagger, places, means in zip(views.taggers, VIEWS, views.overlap.means, strict=True)
    )
    leads = (
        own - slopes * summary for own, slopes in zip(others, views.overlap.slopes, strict=True)
    )
    shifts = [lead * pulls for lead, pulls in zip(leads, views.pulls.T, strict=True)]
    return sum(shifts[1:], shifts[0])
