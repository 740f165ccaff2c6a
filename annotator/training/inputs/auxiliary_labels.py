"""Chooses and computes a project's auxiliary labels."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.common.wording import first_few
from annotator.features.feature_set import FeatureSet
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import (
    AuxiliaryModel,
    CategoryRegression,
    SemanticPooling,
    SemanticPropagation,
)
from annotator.learn.measures import CATEGORIES, POSTERIORS, VECTORS, Measures
from annotator.learn.stacking.problem import Inputs
from annotator.learn.text_likeness import chances_by_name
from annotator.training.inputs.item_features import ItemFeatures
from annotator.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class AuxiliaryLabels:
    """A project's auxiliary labels Z, with the model that made them."""

    model: AuxiliaryModel
    inputs: Inputs
    """The items' inputs, Z among them."""
    warnings: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """Where Z comes from, in words; empty if from the categories."""
        if isinstance(self.model.source, SemanticPropagation):
            return "ImageNet's classes matched to the categories"
        return "ImageNet's classes" if isinstance(self.model.source, SemanticPooling) else ""


def has_categories(categories: Ints) -> bool:
    """Whether the items have at least two different categories, which can tell them apart."""
    given = categories[categories != NONE]
    return len(given) > 0 and bool(np.ptp(given))


def auxiliary_labels(
    feature_set: FeatureSet, snapshot: Snapshot, items: ItemFeatures
) -> AuxiliaryLabels:
    """Compute Z from the categories or from ImageNet, as the settings and the data allow."""
    categories = snapshot.categories[snapshot.rows]
    measures = items.measures.at(slice(None), categories)
    names = np.array(list(snapshot.senses), np.int64)
    texts = feature_set.phrases("categories", names) if items.known.any() else None
    model, warnings = _from_imagenet(feature_set, snapshot, measures)
    if model:
        model = replace(model, category_texts=texts)
    else:
        learnable = True if snapshot.learnable is None else snapshot.learnable[snapshot.rows]
        taught = np.where(learnable, categories, NONE)
        prior = None if texts is None else chances_by_name(measures(VECTORS), texts)
        names = np.unique(taught[taught != NONE]) if prior is None else names
        model = AuxiliaryModel(CategoryRegression.fit(items.features, taught, names, prior), texts)
    z, prior = model.labels(items.features, measures)
    return AuxiliaryLabels(
        model, Inputs(items.features, z, items.aspects, prior, measures), warnings
    )


def _from_imagenet(
    feature_set: FeatureSet, snapshot: Snapshot, measures: Measures
) -> tuple[AuxiliaryModel | None, tuple[str, ...]]:
    """Semantic pooling or propagation, or None if the categories are to be used; and warnings."""
    source = snapshot.settings.auxiliary
    is_given = has_categories(measures(CATEGORIES))
    if source == "categories" or (source == "auto" and is_given):
        return None, ()
    if not feature_set.posteriors().known[snapshot.rows].any():
        lack = f"Semantic {source} needs the images analysed, so categories are used instead."
        return None, () if source == "auto" else (lack,)
    warnings: tuple[str, ...] = ()
    if source == "propagation" or (source == "auto" and len(snapshot.senses) > 1):
        similarity, warnings = _imagenet_similarities(snapshot)
        if len(similarity) > 1:
            propagation = SemanticPropagation.fit(np.stack(list(similarity.values()), axis=1))
            same = np.equal.outer(list(similarity), list(snapshot.senses)).astype(np.float32)
            return AuxiliaryModel(propagation, None, None if is_given else same), warnings
        warnings += ("Semantic propagation needs two category names, so pooling is used instead.",)
    return AuxiliaryModel(SemanticPooling.fit(measures(POSTERIORS))), warnings


def _imagenet_similarities(snapshot: Snapshot) -> tuple[dict[int, Floats], tuple[str, ...]]:
    """By category, its likeness to ImageNet's classes; and a warning for those with no sense."""
    # Imported late: nltk and WordNet take seconds to load.
    from annotator.training.wordnet.senses import chosen_sense, imagenet_similarity

    similarity = {}
    unknown = []
    for category, (name, choice) in snapshot.senses.items():
        if sense := chosen_sense(name, choice):
            similarity[category] = imagenet_similarity(sense)
        else:
            unknown.append(name)
        checkpoint()
    warning = f"No WordNet sense, so left out of semantic propagation: {first_few(unknown)}."
    return similarity, (warning,) if unknown else ()
