"""Chooses and computes a project's auxiliary labels."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.common.wording import first_few
from annotator.features.feature_set import FeatureSet
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import (
    CategoryLabels,
    CategoryRegression,
    SemanticPooling,
    SemanticPropagation,
)
from annotator.training.snapshot import Snapshot


@dataclass(frozen=True)
class AuxiliaryLabels:
    """A project's auxiliary labels Z, with the models that made them."""

    z: Floats
    regression: CategoryRegression
    prior: CategoryLabels | None
    """What the categories' names alone suggest."""
    semantic: SemanticPooling | SemanticPropagation | None = None
    """What made `z`, if the categories did not."""
    warnings: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """Where `z` comes from, in words; empty if from the categories."""
        if isinstance(self.semantic, SemanticPropagation):
            return "ImageNet's classes matched to the categories"
        return "ImageNet's classes" if self.semantic else ""


def has_categories(categories: Ints) -> bool:
    """Whether the items have at least two different categories, which can tell them apart."""
    given = categories[categories != NONE]
    return len(given) > 0 and bool(np.ptp(given))


def auxiliary_labels(
    feature_set: FeatureSet, snapshot: Snapshot, features: Floats, by_name: Floats | None
) -> AuxiliaryLabels:
    """Compute Z from the categories or from ImageNet, as the settings and the data allow.

    `by_name` is a text encoder's prior over the snapshot's categories.
    """
    source = snapshot.settings.auxiliary
    categories = snapshot.categories[snapshot.rows]
    prior = None if by_name is None else CategoryLabels(by_name, np.array(list(snapshot.senses)))
    learnable = True if snapshot.learnable is None else snapshot.learnable[snapshot.rows]
    regression = CategoryRegression.fit(features, np.where(learnable, categories, NONE), prior)
    plain = AuxiliaryLabels(regression.labels(features, categories, by_name), regression, prior)
    if source == "categories" or (source == "auto" and has_categories(categories)):
        return plain

    described = feature_set.posteriors()
    if not described.known[snapshot.rows].any():
        lack = f"Semantic {source} needs the images analysed, so categories are used instead."
        return replace(plain, warnings=() if source == "auto" else (lack,))
    posteriors = described.vectors[snapshot.rows]
    warnings: tuple[str, ...] = ()
    if source == "propagation" or (source == "auto" and len(snapshot.senses) > 1):
        similarity, warnings = _imagenet_similarities(snapshot)
        if len(similarity) > 1:
            propagation = SemanticPropagation.fit(np.stack(list(similarity.values()), axis=1))
            z = propagation.labels(posteriors)
            if not has_categories(categories):
                # Propagated scores are flatter than probabilities.
                chances = z**2 / (np.square(z).sum(axis=1, keepdims=True) + 0.01)
                prior = CategoryLabels(chances, np.array(list(similarity)))
            return AuxiliaryLabels(z, regression, prior, propagation, warnings)
        warnings += ("Semantic propagation needs two category names, so pooling is used instead.",)
    pooling = SemanticPooling.fit(posteriors)
    return AuxiliaryLabels(pooling.labels(posteriors), regression, prior, pooling, warnings)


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
