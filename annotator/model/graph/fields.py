"""The model of items in the graph: from measures to the chance of each option."""

import numpy as np
from torch import Tensor

from annotator.learn import name_priors
from annotator.learn.aspects.field_lens import LEADING_COLUMNS, FieldLens
from annotator.learn.attributes.auxiliary import SemanticPooling
from annotator.learn.attributes.item_model import ItemModel
from annotator.learn.choices import regression
from annotator.learn.choices.predictor import ChoicePredictor
from annotator.model.graph.attributes import InputTensors, attribute_chances
from annotator.model.graph.networks import Measured
from annotator.model.graph.reductions import aspect_columns, kind_memberships, name_hints, reduced
from annotator.model.graph.tensors import (
    bent,
    clipped,
    constant,
    expit,
    joined,
    logit,
    places,
    rbf_kernel,
    times,
    with_columns,
    with_ones,
)


def item_chances(model: ItemModel, measured: Measured) -> Tensor:
    choices = model.choices
    assert choices
    features = reduced(model.reducer, measured.vectors)
    aspects = joined(*aspect_columns(model.aspects, features, measured)) if model.aspects else None
    prior = None
    if (texts := model.category_texts) is not None:
        cosines = times(measured.vectors[:, : texts.shape[1]], texts.T)
        prior = (name_priors.CATEGORY_SCALE * cosines).softmax(dim=1)
    auxiliary = _auxiliary_labels(model, features, prior, measured.posteriors)
    items = InputTensors(
        features, auxiliary, measured.boxes, kind_memberships(model.kinds, features)
    )
    chances = features.new_zeros(features.shape[0], len(choices.blended))
    if choices.blended.any():
        blended = attribute_chances(model.attributes, items)
        chances = blended[:, places((np.cumsum(choices.blended) - 1).clip(0))]
    hints = name_hints(model.hints, measured.vectors) if model.hints else None
    of_choices = _choice_chances(choices, features, aspects, chances, hints, prior)

    corrected = {}
    for column, correction in model.corrections.items():
        assert aspects is not None
        gaps = _lens_scores(correction.lens, aspects)[:, 1] - chances[:, column]
        logits = logit(chances[:, column]) + correction.pull * gaps
        corrected[column] = expit(bent(correction.stretch * logits))
    chances = with_columns(chances, corrected)
    if hints is not None:
        chances = expit(logit(chances) + constant(model.hint_weights) * hints)
    options: dict[int, Tensor] = {}
    for columns, own in zip(choices.places, of_choices, strict=False):
        options |= dict(zip(columns.tolist(), own.unbind(1), strict=True))
    return clipped(joined(with_columns(chances, options), *of_choices[len(choices.places) :]))


def _auxiliary_labels(
    model: ItemModel, features: Tensor, prior: Tensor | None, posteriors: Tensor | None
) -> Tensor:
    if not model.semantic:
        errors = times(with_ones(features), model.categories.weights)
        return (errors if prior is None else prior + errors).clamp(0, 1)
    assert posteriors is not None
    if isinstance(model.semantic, SemanticPooling):
        kept = posteriors[:, places(model.semantic.classes)]
        return kept / kept.sum(dim=1, keepdim=True).clamp(min=1e-12)
    return times(posteriors, model.semantic.transfer)


def _lens_points(lens: FieldLens, aspects: Tensor) -> Tensor:
    return aspects[:, places(lens.columns)] * constant(lens.scales)


def _lens_scores(lens: FieldLens, aspects: Tensor) -> Tensor:
    if not len(lens.centres):
        return constant(lens.rates).expand(aspects.shape[0], -1)
    kernel = rbf_kernel(_lens_points(lens, aspects), lens.centres)
    return times(kernel, lens.coefficients) + constant(lens.rates)


def _choice_chances(
    choices: ChoicePredictor,
    features: Tensor,
    aspects: Tensor | None,
    blended: Tensor,
    hints: Tensor | None,
    prior: Tensor | None,
) -> list[Tensor]:
    model = choices.model
    offsets = _offsets(choices, hints, prior)
    inputs = []
    from_lenses = []
    beliefs = []
    for stage, offset in zip(model.first, offsets, strict=True):
        own = features
        if stage.lens and aspects is not None:
            own = _lens_points(stage.lens, aspects)[:, :LEADING_COLUMNS]
        scores = times(own, stage.scores.weights) + constant(stage.scores.intercepts)
        seen = _lens_scores(stage.lens, aspects) if stage.lens and aspects is not None else scores
        inputs.append(own)
        from_lenses.append(stage.share * (seen - scores))
        beliefs.append(_as_chances(scores + from_lenses[-1], offset, stage.sharpness))
    context = features[:, :0]
    if len(model.context_columns):
        context = joined(*beliefs)[:, places(model.context_columns)] - constant(model.context_mean)
    found = []
    for place, stage in enumerate(model.second):
        scores = times(joined(inputs[place], context), stage.scores.weights)
        scores = scores + constant(stage.scores.intercepts) + from_lenses[place]
        if place < len(choices.places) and choices.blended[choices.places[place]].all():
            shares = blended[:, places(choices.places[place])]
            scores = scores.lerp(shares / (shares.sum(dim=1, keepdim=True) + 1e-30), stage.share)
        found.append(_as_chances(scores, offsets[place], stage.sharpness))
    return found


def _offsets(
    choices: ChoicePredictor, hints: Tensor | None, prior: Tensor | None
) -> list[Tensor | float]:
    """What the options' names add to each choice's logits."""
    offsets: list[Tensor | float] = [0.0] * len(choices.model.first)
    if hints is not None:
        for place, columns in enumerate(choices.places):
            weights = name_priors.OPTION_WEIGHT * choices.hint_weights[place]
            offsets[place] = hints[:, places(columns)] * constant(weights)
    if prior is not None and choices.categories is not None:
        offsets[-1] = (prior / name_priors.LEAST_PRIOR).log1p() * constant(choices.hint_weights[-1])
    return offsets


def _as_chances(scores: Tensor, offsets: Tensor | float, sharpness: float) -> Tensor:
    logits = sharpness * scores + offsets
    if scores.shape[1] <= regression.FEW_OPTIONS:
        return (-bent(logits.amax(dim=1, keepdim=True) - logits)).softmax(dim=1)
    lingering = (regression.LINGERING_SHARPNESS * logits).softmax(dim=1)
    return logits.softmax(dim=1).lerp(lingering, regression.LINGERING_SHARE)
