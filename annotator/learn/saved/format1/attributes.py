"""The attribute methods."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.graphs.tracing import column_of
from annotator.learn.kernels import squared_distances
from annotator.learn.logits import sigmoid
from annotator.learn.measures import BOXES, Measures
from annotator.learn.saved.format1.inputs import Part1, only_yes_chances, with_columns, with_ones


class AttributeInputs(NamedTuple):
    features: Floats
    auxiliary: Floats
    kinds: Floats
    """From `kind_memberships`."""
    measures: Measures


def attribute_chances(model: Part1, items: AttributeInputs) -> Floats:
    if model.kind != "WithOnlyYes":
        methods = {"BlendModel": _blend, "LogisticModel": _logistic, "TransductiveModel": _ridge}
        return sigmoid(methods[model.kind](model, items))
    chances = attribute_chances(model.main, items)
    z = items.auxiliary @ model.columns.auxiliary_map - model.columns.auxiliary_mean
    moved = {
        (column,): (1 - share) * chances[:, column : column + 1]
        + share * only_yes_chances(alone, items.features, z)
        for column, (share, alone) in model.only_yes.items()
    }
    return with_columns(chances, moved)


def _blend(model: Part1, items: AttributeInputs) -> Floats:
    mixing = model.mixing
    own = _logistic(model.logistic, items)
    mixed = own + mixing.share * (_ridge(model.transductive, items) - own)
    pooled = (own - with_ones(items.auxiliary) @ mixing.by_category) @ mixing.pooling
    of_mix, of_pooling, _, intercept = mixing.weights.tolist()
    logits = of_mix * mixed + of_pooling * pooled + intercept
    if len(model.absence):
        logits = logits + items.kinds @ model.absence
    return model.scale.slope * logits + model.scale.intercept


def _logistic(model: Part1, items: AttributeInputs) -> Floats:
    recipe = model.recipe
    features = items.features
    if kernel := recipe.kernel:
        points = np.hstack([features, 0.7 * items.auxiliary])
        features = (
            np.exp(-squared_distances(points, kernel.centres) / 2) @ kernel.axes - kernel.mean
        )
    parts = [features, items.auxiliary @ recipe.auxiliary_map]
    if recipe.geometry:
        parts.append(_geometry(recipe.geometry, items.measures(BOXES)))
    return np.hstack([*parts, column_of(1.5, features)]) @ model.weights.T - 1.5


def _geometry(geometry: Part1, boxes: Floats) -> Floats:
    x, y, width, height = (boxes[:, place : place + 1] for place in range(4))
    sizes = np.log(1 + width), np.log(1 + height), np.log((1 + width) / (1 + height))
    found = np.hstack([*sizes, x <= 0, y <= 0, x + width / 2, y + height / 2, y + height])
    scores = ((found - geometry.mean) / geometry.deviation).clip(-4, 4)
    return np.where(np.isnan(x), 0, scores) * 0.03**0.5


def _ridge(model: Part1, items: AttributeInputs) -> Floats:
    scores = np.hstack([with_ones(items.features), items.auxiliary]) @ model.weights
    log_odds = np.arcsinh(scores / 0.06) - np.arcsinh((1 - scores) / 0.06)
    return model.scale.slope * log_odds + model.scale.intercept
