"""From chances to each field's value and confidence, as `FieldCells` decides them."""

from graphlib import TopologicalSorter
from typing import NamedTuple

import torch
from torch import Tensor

from annotator.labels.fields.field import Field
from annotator.labels.labels import Labels
from annotator.model.graph.tensors import constant, joined, places
from annotator.training.pooling.pooled_fields import Term

DOES_NOT_APPLY = -1


class FieldValue(NamedTuple):
    option: Tensor
    confidence: Tensor
    chances: Tensor
    """Rows × options."""


def field_values(labels: Labels, terms: list[Term], chances: Tensor) -> list[FieldValue]:
    """For each of the labels' fields. `terms` has the term of each column of `chances`."""
    columns = {term: place for place, term in enumerate(terms)}
    fields = labels.fields
    controllers = {field.key: [key for key, _ in field.conditions] for field in fields}
    values: dict[int, FieldValue] = {}
    for key in TopologicalSorter(controllers).static_order():
        field = fields[key]
        own = chances[:, places([columns[field.vocabulary, row] for row in field.terms.tolist()])]
        values[key] = _under_conditions(field, _likeliest(labels, field, own), values)
    return [values[field.key] for field in fields]


def _likeliest(labels: Labels, field: Field, chances: Tensor) -> FieldValue:
    thresholds = constant(labels.terms(field.vocabulary).threshold[field.terms])
    if field.is_choice:
        chances = chances / chances.sum(dim=1, keepdim=True)
        option = (chances - thresholds).argmax(dim=1, keepdim=True)
    else:
        option = (chances >= thresholds).long()
        chances = joined(1 - chances, chances)
    return FieldValue(option[:, 0], chances.gather(1, option)[:, 0], chances)


def _under_conditions(field: Field, own: FieldValue, others: dict[int, FieldValue]) -> FieldValue:
    if not field.conditions:
        return own
    applies = torch.ones_like(own.option, dtype=torch.bool)
    relevance = torch.ones_like(own.confidence)
    for key, allowed in field.conditions:
        controller = others[key]
        applies = applies & (controller.option[:, None] == places(allowed)).any(dim=1)
        chance = controller.chances[:, places(allowed)].sum(dim=1)
        is_out = controller.option == DOES_NOT_APPLY
        relevance = relevance * torch.where(is_out, 1 - controller.confidence, chance)
    return FieldValue(
        torch.where(applies, own.option, DOES_NOT_APPLY),
        torch.where(applies, relevance * own.confidence, 1 - relevance),
        own.chances,
    )
