"""The model of items: from measures to the chance of each option."""

from typing import Any

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.graphs.tracing import column_of
from annotator.learn.kernels import squared_distances
from annotator.learn.logits import sigmoid, softmax
from annotator.learn.measures import CATEGORIES, POSTERIORS, VECTORS, Measures
from annotator.learn.saved.format1.attributes import AttributeInputs, attribute_chances
from annotator.learn.saved.format1.inputs import (
    Part1,
    aspect_blocks,
    clipped,
    kind_memberships,
    logit,
    name_likeness,
    reduced,
    with_columns,
    with_ones,
)


def item_chances(model: Part1, measures: Measures) -> Floats:
    choices = model.choices
    vectors = measures(VECTORS).astype(np.float32)
    categories = measures(CATEGORIES)
    features = reduced(model.reducer, vectors)
    aspects = np.hstack(aspect_blocks(model.aspects, features, measures)) if model.aspects else None
    prior = None
    if (texts := model.category_texts) is not None:
        prior = softmax(100 * vectors[:, : texts.shape[1]] @ texts.T)
    chances = column_of(0, features) + np.zeros(len(choices.blended), np.float32)
    if choices.blended.any():
        auxiliary = _auxiliary_labels(model, features, prior, measures)
        kinds = kind_memberships(model.kinds, features, categories)
        items = AttributeInputs(features, auxiliary, kinds, measures)
        blended = attribute_chances(model.attributes, items)
        chances = with_columns(chances, {tuple(np.flatnonzero(choices.blended)): blended})
    likeness = name_likeness(model.hints, vectors) if model.hints else None
    offsets = _name_offsets(choices, likeness, prior)
    of_choices = _choice_chances(choices, features, aspects, categories, chances, offsets)

    corrected = {}
    for column, correction in model.corrections.items():
        own = chances[:, column : column + 1]
        logits = logit(own) + correction.pull * (
            _lens_scores(correction.lens, aspects)[:, 1:] - own
        )
        corrected[column,] = sigmoid(_bent(correction.stretch * logits))
    chances = with_columns(chances, corrected)
    if likeness is not None:
        chances = sigmoid(logit(chances) + model.hint_weights * likeness)
    chances = with_columns(chances, dict(zip(map(tuple, choices.places), of_choices, strict=False)))
    return clipped(np.hstack([chances, *of_choices[len(choices.places) :]]))


def _auxiliary_labels(model: Part1, features: Floats, prior: Any, measures: Measures) -> Floats:
    if not model.semantic:
        guesses = with_ones(features) @ model.categories.weights + (0 if prior is None else prior)
        return _with_given(guesses.clip(0, 1), measures(CATEGORIES), model.categories.names)
    if model.semantic.kind == "SemanticPropagation":
        return measures(POSTERIORS) @ model.semantic.transfer
    kept = measures(POSTERIORS)[:, model.semantic.classes]
    return kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-12)


def _with_given(guesses: Floats, categories: Any, names: Any) -> Floats:
    given = categories[:, None] == names
    return np.where(given.any(axis=1, keepdims=True), given, guesses)


def _lens_scores(lens: Part1, aspects: Any) -> Floats:
    distances = squared_distances(aspects[:, lens.columns] * lens.scales, lens.centres)
    return np.exp(-distances / 2) @ lens.coefficients + lens.rates


def _name_offsets(choices: Part1, likeness: Any, prior: Any) -> list[Any]:
    """What the options' names add to each choice's logits."""
    offsets = [0.0] * len(choices.model.first)
    for place, columns in enumerate([] if likeness is None else choices.places):
        offsets[place] = 1.5 * likeness[:, columns] * choices.hint_weights[place]
    if prior is not None and choices.categories is not None:
        offsets[-1] = np.log(1 + prior / 0.01) * choices.hint_weights[-1]
    return offsets


def _choice_chances(
    choices: Part1, features: Floats, aspects: Any, categories: Any, blended: Floats, offsets: Any
) -> list[Floats]:
    """Each choice is completed once, and then again with the others as further columns."""
    model = choices.model
    inputs = []
    from_lenses = []
    beliefs = []
    for stage, offset in zip(model.first, offsets, strict=True):
        lens = stage.lens
        inputs.append(aspects[:, lens.columns[:256]] * lens.scales[:256] if lens else features)
        scores = inputs[-1] @ stage.scores.weights + stage.scores.intercepts
        from_lenses.append(stage.share * (_lens_scores(lens, aspects) - scores) if lens else 0)
        beliefs.append(_as_chances(stage.sharpness * (scores + from_lenses[-1]) + offset))
    if choices.categories is not None:
        beliefs[-1] = _with_given(beliefs[-1], categories, choices.categories)
    context = np.hstack([features[:, :0], *beliefs])[:, model.context_columns] - model.context_mean
    found = []
    for place, stage in enumerate(model.second):
        scores = np.hstack([inputs[place], context]) @ stage.scores.weights
        scores = scores + stage.scores.intercepts + from_lenses[place]
        if place < len(choices.places) and choices.blended[choices.places[place]].all():
            shares = blended[:, choices.places[place]]
            shares = shares / (shares.sum(axis=1, keepdims=True) + 1e-30)
            scores = scores + stage.share * (shares - scores)
        found.append(_as_chances(stage.sharpness * scores + offsets[place]))
    return found


def _as_chances(logits: Floats) -> Floats:
    if logits.shape[1] <= 3:
        return softmax(-_bent(logits.max(axis=1, keepdims=True) - logits))
    return 0.2 * softmax(0.5 * logits) + 0.8 * softmax(logits)


def _bent(logits: Floats) -> Floats:
    return logits * (1 + 0.15 * abs(logits))
