"""The model of images in the graph: from measures to the chance of each tag."""

import numpy as np
import torch
from torch import Tensor

from annotator.learn import name_priors
from annotator.learn.tags import suggester, visual_words
from annotator.learn.tags.image_model import ImageModel
from annotator.learn.tags.kernel import KernelTagger
from annotator.learn.tags.plsa import TINY
from annotator.learn.tags.ssplsa import TopicModel
from annotator.learn.tags.views import MEMBERS, TagViews
from annotator.model.graph.attributes import InputTensors, attribute_chances
from annotator.model.graph.networks import Measured
from annotator.model.graph.reductions import (
    aspect_columns,
    kind_memberships,
    name_hints,
    only_yes_chances,
    reduced,
)
from annotator.model.graph.tensors import (
    clipped,
    constant,
    expit,
    joined,
    logit,
    squared_distances,
    times,
    unit,
    with_columns,
)


def tag_chances(model: ImageModel, measured: Measured) -> Tensor:
    wholes = reduced(model.reducer.wholes, measured.vectors)
    regions = reduced(model.reducer.regions, measured.regions.flatten(0, 1))
    words = model.tags.words
    counts = _word_counts(words.for_regions[0], regions)
    counts = counts.reshape(wholes.shape[0], measured.regions.shape[1], -1).mean(dim=1)
    if words.for_wholes:
        counts = joined(counts, _word_counts(words.for_wholes, wholes))
    chances = _suggested(model.tags, _topic_scores(model.tags.topics, counts), wholes)
    if scattered := model.scattered:
        items = InputTensors(wholes, wholes[:, :0], None, kind_memberships(scattered.kinds, wholes))
        chances = chances.lerp(attribute_chances(scattered.attributes, items), scattered.share)
    if model.aspects and model.views:
        shifts = _view_shifts(model.views, aspect_columns(model.aspects, wholes, measured))
        chances = expit(logit(chances) + shifts)
    if model.hints:
        hints = name_hints(model.hints, measured.vectors)
        by_name = expit(name_priors.TAG_LOGIT + name_priors.TAG_WEIGHT * hints)
        chances = chances + constant(model.hint_weights) * (by_name - chances)
    return clipped(chances)


def _word_counts(book: visual_words.Codebook, points: Tensor) -> Tensor:
    distances = squared_distances(points, book.centres[:, : points.shape[1]])
    nearest, words = distances.topk(min(visual_words.NEAREST, len(book.centres)), largest=False)
    weights = book.weight * (-visual_words.SHARPNESS * nearest / book.spread).softmax(dim=1)
    return torch.zeros_like(distances).scatter(1, words, weights)


def _topic_scores(topics: TopicModel, counts: Tensor) -> Tensor:
    word_topics = constant(topics.word_topics)
    mixtures = counts.new_full((counts.shape[0], len(word_topics)), 1 / len(word_topics))
    for _ in range(topics.steps.images):
        ratios = counts / (mixtures @ word_topics)
        mixtures = (mixtures * (ratios @ word_topics.T)).clamp(min=TINY)
        mixtures = mixtures / mixtures.sum(dim=1, keepdim=True)
    return times(mixtures, topics.tag_topics)


def _kernel_scores(tagger: KernelTagger, vectors: Tensor) -> Tensor:
    points = unit(vectors)
    scores = [
        times((-group.sharpness * squared_distances(points, group.centres)).exp(), group.weights)
        + constant(group.rates)
        for group in tagger.groups
    ]
    return torch.stack(scores).mean(dim=0)


def _suggested(model: suggester.TagModel, topic: Tensor, wholes: Tensor) -> Tensor:
    mix = model.mix
    expected = mix.tags_per_image * topic
    scores = (expected + 1e-30).log()
    if model.kernel:
        mixed = _kernel_scores(model.kernel, wholes).lerp(expected, mix.topic_share)
        positive = (mixed + (mixed.square() + suggester.SOFTNESS**2).sqrt()) / 2
        boost = constant(suggester.FAINT_BOOST * np.log(0.5 / mix.yes_scores.clip(0.05, 0.5)))
        scores = (positive + 1e-9).log() + boost * (1 - 2 * positive).clamp(min=0)
    chances = expit(float(model.scale.slope) * scores + float(model.scale.intercept))
    common = {
        tag: chances[:, tag] ** float(1 - share) * only_yes_chances(alone, wholes) ** float(share)
        for tag, (share, alone) in model.only_yes.items()
    }
    unseen = np.where(mix.yeses == 0, suggester.UNSEEN_FACTOR, 1)
    return with_columns(chances, common) * constant(unseen)


def _view_shifts(views: TagViews, aspects: list[Tensor]) -> Tensor:
    scores = [
        _kernel_scores(tagger, joined(*(aspects[place] for place in np.flatnonzero(members))))
        for tagger, members in zip(views.taggers, MEMBERS, strict=True)
    ]
    centred = torch.stack(scores) - constant(views.overlap.means)
    leads = centred[1:] - constant(views.overlap.slopes) * centred[0]
    return (leads * constant(views.pulls.T[:, None])).sum(dim=0)
