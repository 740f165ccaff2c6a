"""The attribute methods in the graph."""

from typing import NamedTuple

import torch
from torch import Tensor

from annotator.learn.attributes import design, transductive
from annotator.learn.attributes.blend import BlendModel
from annotator.learn.attributes.methods import WithOnlyYes
from annotator.learn.attributes.per_attribute import PRIOR_LOGIT, LogisticModel
from annotator.learn.attributes.problem import AttributeModel
from annotator.model.graph.reductions import only_yes_chances
from annotator.model.graph.tensors import (
    constant,
    expit,
    joined,
    rbf_kernel,
    times,
    with_columns,
    with_ones,
)


class InputTensors(NamedTuple):
    """As in `ItemInputs`."""

    features: Tensor
    auxiliary: Tensor
    boxes: Tensor | None
    kinds: Tensor
    """From `kind_memberships`."""


def attribute_chances(model: AttributeModel, items: InputTensors) -> Tensor:
    match model:
        case WithOnlyYes():
            return _with_only_yes(model, items)
        case BlendModel():
            return expit(_blend_logits(model, items))
        case LogisticModel():
            return expit(_logistic_logits(model, items))
        case transductive.TransductiveModel():
            return expit(_transductive_logits(model, items))
    raise TypeError(f"no graph for {type(model).__name__}")


def _with_only_yes(model: WithOnlyYes, items: InputTensors) -> Tensor:
    chances = attribute_chances(model.main, items)
    z = times(items.auxiliary, model.columns.auxiliary_map) - constant(model.columns.auxiliary_mean)
    moved = {
        column: chances[:, column].lerp(only_yes_chances(alone, items.features, z), share)
        for column, (share, alone) in model.only_yes.items()
    }
    return with_columns(chances, moved)


def _blend_logits(model: BlendModel, items: InputTensors) -> Tensor:
    mixing = model.mixing
    own = _logistic_logits(model.logistic, items)
    mixed = own.lerp(_transductive_logits(model.transductive, items), mixing.share)
    pooled = times(own - times(with_ones(items.auxiliary), mixing.by_category), mixing.pooling)
    of_mix, of_pooling, _, intercept = mixing.weights.tolist()
    logits = of_mix * mixed + of_pooling * pooled + intercept + times(items.kinds, model.absence)
    return float(model.scale.slope) * logits + float(model.scale.intercept)


def _logistic_logits(model: LogisticModel, items: InputTensors) -> Tensor:
    recipe = model.recipe
    features = items.features
    if kernel := recipe.kernel:
        points = joined(features, design.DAMPING * items.auxiliary)
        features = times(rbf_kernel(points, kernel.centres), kernel.axes) - constant(kernel.mean)
    parts = [features, times(items.auxiliary, recipe.auxiliary_map)]
    if recipe.geometry:
        parts.append(_geometry(recipe.geometry, items))
    parts.append(features.new_full((features.shape[0], 1), design.CONSTANT))
    return times(joined(*parts), model.weights.T) + PRIOR_LOGIT


def _geometry(geometry: design.Geometry, items: InputTensors) -> Tensor:
    if items.boxes is None:
        return items.features.new_zeros(items.features.shape[0], len(geometry.mean))
    x, y, width, height = items.boxes.unbind(1)
    sizes = width.log1p(), height.log1p(), width.log1p() - height.log1p()
    edges = (x <= 0).float(), (y <= 0).float()
    measures = torch.stack([*sizes, *edges, x + width / 2, y + height / 2, y + height], dim=1)
    scores = ((measures - constant(geometry.mean)) / constant(geometry.deviation)).clamp(-4, 4)
    return torch.where(x[:, None].isnan(), 0, scores) * design.GEOMETRY_VARIANCE**0.5


def _transductive_logits(model: transductive.TransductiveModel, items: InputTensors) -> Tensor:
    scores = times(joined(with_ones(items.features), items.auxiliary), model.weights)
    softness = transductive.SOFTNESS
    log_odds = (scores / softness).asinh() - ((1 - scores) / softness).asinh()
    return float(model.scale.slope) * log_odds + float(model.scale.intercept)
