"""Turns fitted models into JSON and arrays, and back.

The names of these classes and of their fields are the model file's format. To change one, raise
the archive's version, and convert older trees before they are built.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from annotator.common.arrays import Array
from annotator.common.wild_values import UsualRanges
from annotator.learn import projections
from annotator.learn.aspects.axes import AspectAxes
from annotator.learn.aspects.corrections import Correction
from annotator.learn.aspects.field_lens import FieldLens
from annotator.learn.aspects.palette import Palette
from annotator.learn.attributes import auxiliary
from annotator.learn.attributes.blend import BlendModel
from annotator.learn.attributes.design import DesignRecipe, Geometry
from annotator.learn.attributes.item_model import ItemModel
from annotator.learn.attributes.methods import OnlyYesColumns, WithOnlyYes
from annotator.learn.attributes.mixing import Mixing
from annotator.learn.attributes.per_attribute import LogisticModel
from annotator.learn.attributes.transductive import TransductiveModel
from annotator.learn.choices.predictor import ChoicePredictor
from annotator.learn.choices.regression import OptionScores
from annotator.learn.choices.stacking import ChoiceModel, Stage
from annotator.learn.kernels import KernelBasis
from annotator.learn.kinds import KindFinder
from annotator.learn.logistic import PlattScale
from annotator.learn.name_priors import NameHints
from annotator.learn.only_yes import OnlyYesModel
from annotator.learn.pooling import FieldPool
from annotator.learn.saved.familiarity import Familiarity
from annotator.learn.saved.learnt import Inheritance, Learnt, LearntFields, LearntTags
from annotator.learn.tags.image_model import ImageModel, RegionReducer
from annotator.learn.tags.kernel import KernelRidge, KernelTagger
from annotator.learn.tags.scattered import ScatteredModel
from annotator.learn.tags.ssplsa import LoopLengths, TopicModel
from annotator.learn.tags.suggester import ScoreMix, TagModel
from annotator.learn.tags.views import Overlap, TagViews
from annotator.learn.tags.visual_words import Codebook, VisualWords

_WHOLE = (Learnt, LearntFields, LearntTags, Inheritance, FieldPool, Familiarity)
_REDUCTIONS = (
    projections.Reducer,
    projections.GaussianNormalisation,
    projections.CommonScale,
    projections.PrincipalAxes,
    projections.FamilyAxes,
    UsualRanges,
)
_SHARED = (AspectAxes, Palette, KindFinder, NameHints, OnlyYesModel, PlattScale)
_ATTRIBUTES = (
    ItemModel,
    auxiliary.CategoryRegression,
    auxiliary.SemanticPooling,
    auxiliary.SemanticPropagation,
    BlendModel,
    LogisticModel,
    TransductiveModel,
    Mixing,
    DesignRecipe,
    Geometry,
    KernelBasis,
    WithOnlyYes,
    OnlyYesColumns,
    Correction,
    FieldLens,
)
_CHOICES = (ChoicePredictor, ChoiceModel, Stage, OptionScores)
_TAGS = (
    ImageModel,
    RegionReducer,
    TagModel,
    TopicModel,
    LoopLengths,
    ScoreMix,
    VisualWords,
    Codebook,
    KernelTagger,
    KernelRidge,
    ScatteredModel,
    TagViews,
    Overlap,
)
PARTS: dict[str, Any] = {
    part.__name__: part
    for group in (_WHOLE, _REDUCTIONS, _SHARED, _ATTRIBUTES, _CHOICES, _TAGS)
    for part in group
}
"""The only classes that a file can name."""
# Kernels' centres are most of a file. They are of about unit length, and half precision will do.
HALVED = "centres"
FEWEST_HALVED = 10_000


def part_fields(part: Any) -> list[str]:
    if dataclasses.is_dataclass(part):
        return [field.name for field in dataclasses.fields(part)]
    return list(part._fields)


def flatten(learnt: Learnt) -> tuple[Any, list[Array]]:
    """A tree that JSON can hold, and the arrays that it names by number."""
    arrays: list[Array] = []

    def node(value: Any, name: str = "") -> Any:
        if isinstance(value, np.ndarray):
            halved = name == HALVED and value.size >= FEWEST_HALVED
            arrays.append(value.astype(np.float16) if halved else value)
            return {"array": len(arrays) - 1, "type": value.dtype.name}
        if type(value).__name__ in PARTS:
            fields = {field: node(getattr(value, field), field) for field in part_fields(value)}
            return {"part": type(value).__name__, "fields": fields}
        if isinstance(value, dict):
            return {"pairs": [[node(key), node(own)] for key, own in value.items()]}
        if type(value) in (tuple, list):
            return [node(own) for own in value]
        return value.item() if isinstance(value, np.generic) else value

    return node(learnt), arrays


def build(tree: Any, arrays: Sequence[Array]) -> Any:
    """The reverse of `flatten`."""
    if isinstance(tree, list):
        return tuple(build(own, arrays) for own in tree)
    if not isinstance(tree, dict):
        return tree
    if "array" in tree:
        return arrays[tree["array"]].astype(tree["type"], copy=False)
    if "pairs" in tree:
        return dict(build(tree["pairs"], arrays))
    return PARTS[tree["part"]](**{name: build(own, arrays) for name, own in tree["fields"].items()})
