"""A file's tree as models, each pooled with its tuned encoder and with the model before it."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from annotator.common.arrays import Array, Floats
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.learn.kernels import squared_distances
from annotator.learn.logits import softmax
from annotator.learn.measures import (
    OF_CLASSIC,
    OF_TUNED,
    VECTORS,
    Judgement,
    Measures,
    SavedModel,
    with_categories,
)
from annotator.learn.saved.format1.fields import item_chances
from annotator.learn.saved.format1.inputs import Part1, clipped, reduced, with_columns
from annotator.learn.saved.format1.tags import tag_chances


def read_format1(tree: Any, arrays: Sequence[Array]) -> dict[SheetKind, SavedModel]:
    whole = _built(tree, arrays)
    parts = {ATTRIBUTES: whole.fields, TAGS: whole.tags}
    return {what: Format1Model(part) for what, part in parts.items() if part}


def _built(tree: Any, arrays: Sequence[Array]) -> Any:
    if isinstance(tree, list):
        return [_built(own, arrays) for own in tree]
    if not isinstance(tree, dict):
        return tree
    if "array" in tree:
        return arrays[tree["array"]].astype(tree["type"], copy=False)
    if "pairs" in tree:
        return dict(_built(tree["pairs"], arrays))
    fields = {name: _built(own, arrays) for name, own in tree["fields"].items()}
    return SimpleNamespace(kind=tree["part"], **fields)


class Format1Model:
    """A `SavedModel`."""

    def __init__(self, part: Part1) -> None:
        self._part = part
        self.references = part.familiarity.references

    def judge(self, measures: Measures) -> Judgement:
        part = self._part
        if part.kind == "LearntTags":
            prefix = OF_CLASSIC if part.is_classic else ""
            chances = tag_chances(part.model, measures, prefix)
        else:
            prefix = ""
            chances = item_chances(part.model, with_categories(measures, part.category_numbers))
            if part.tuned_pools:
                chances = _pooled(part.tuned_pools, chances, measures(OF_TUNED + part.tuning))
        unfamiliar = _unfamiliar(part.familiarity, measures(prefix + VECTORS))
        if part.earlier:
            if part.kind == "LearntFields":
                measures = with_categories(measures, part.earlier_places)
            earlier = Format1Model(part.earlier).judge(measures)
            chances = np.where(
                earlier.unfamiliar[:, None],
                _pooled(part.inheritance.on_unfamiliar, chances, earlier.chances),
                _pooled(part.inheritance.on_familiar, chances, earlier.chances),
            )
        return Judgement(clipped(chances), unfamiliar)


def _pooled(pools: list[Part1], chances: Floats, others: Floats) -> Floats:
    """Each pool's weighted geometric mean of two models' chances, where the other has any."""
    columns = {}
    for pool in pools:
        known = pool.other_places >= 0
        own = chances[:, pool.places[known]]
        other = others[:, pool.other_places[known]]
        if len(pool.places) == 1:
            own = np.hstack([1 - own, own])
            other = np.hstack([1 - other, other])
        logits = (1 - pool.share) * np.log(own + 1e-30) + pool.share * np.log(other + 1e-4)
        pooled = np.where(np.isnan(other), own, softmax(logits) * own.sum(axis=1, keepdims=True))
        columns[tuple(pool.places[known])] = pooled[:, -np.count_nonzero(known) :]
    return with_columns(chances, columns)


def _unfamiliar(familiarity: Part1, vectors: Floats) -> Any:
    if np.isinf(familiarity.reach):
        return vectors[:, 0] > np.inf
    centres = reduced(familiarity.preparation, familiarity.references)
    middle = centres.mean(axis=0)
    points = reduced(familiarity.preparation, vectors) - middle
    return squared_distances(points, centres - middle).min(axis=1) > familiarity.reach
