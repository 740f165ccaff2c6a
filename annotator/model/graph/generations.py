"""A saved model in the graph: its own heads, pooled with tuned encoders and earlier models."""

import torch
from torch import Tensor

from annotator.labels.tables import NONE
from annotator.learn.pooling import FLOOR, FieldPool
from annotator.learn.saved.learnt import LearntFields, LearntTags
from annotator.model.graph.fields import item_chances
from annotator.model.graph.networks import Measured
from annotator.model.graph.reductions import unfamiliar
from annotator.model.graph.tags import tag_chances
from annotator.model.graph.tensors import clipped, joined, places, with_columns


def judged(learnt: LearntFields | LearntTags, measured: Measured) -> tuple[Tensor, Tensor]:
    """The two parts of a `Judgement`."""
    if isinstance(learnt, LearntTags):
        chances = tag_chances(learnt.model, measured)
    else:
        chances = item_chances(learnt.model, measured)
        if measured.tuned and learnt.tuning:
            chances = _pooled(learnt.tuned_pools, chances, measured.tuned[learnt.tuning])
    if learnt.earlier and learnt.inheritance:
        earlier, is_strange = judged(learnt.earlier, measured)
        chances = torch.where(
            is_strange[:, None],
            _pooled(learnt.inheritance.on_unfamiliar, chances, earlier),
            _pooled(learnt.inheritance.on_familiar, chances, earlier),
        )
    return clipped(chances), unfamiliar(learnt.familiarity, measured.vectors)


def _pooled(pools: tuple[FieldPool, ...], chances: Tensor, others: Tensor) -> Tensor:
    columns: dict[int, Tensor] = {}
    for pool in pools:
        known = pool.other_places != NONE
        own = chances[:, places(pool.places[known])]
        other = others[:, places(pool.other_places[known])]
        if len(pool.places) == 1:
            own = joined(1 - own, own)
            other = joined(1 - other, other)
        logits = (1 - pool.share) * (own + 1e-30).log() + pool.share * (other + FLOOR).log()
        pooled = logits.softmax(dim=1) * own.sum(dim=1, keepdim=True)
        targets = pool.places[known].tolist()
        columns |= dict(zip(targets, pooled[:, -len(targets) :].unbind(1), strict=True))
    return with_columns(chances, columns)
