"""Chooses and computes a project's auxiliary labels."""

from dataclasses import dataclass

import numpy as np

from annotator.jobs.catalogue import Catalogue, has_categories
from annotator.jobs.gathering import Gatherer
from annotator.jobs.snapshot import Snapshot
from annotator.labels.arrays import Floats
from annotator.labels.errors import some
from annotator.learn.attributes.auxiliary import (
    CategoryLabels,
    from_categories,
    semantic_pooling,
    semantic_propagation,
)
from annotator.learn.pause import Pause
from annotator.store.cache import classifier_key


@dataclass(frozen=True)
class AuxiliaryLabels:
    z: Floats
    categories: CategoryLabels
    """What category suggestions are made from."""
    source: str = ""
    """Empty for categories."""
    warnings: tuple[str, ...] = ()


def auxiliary_labels(
    gatherer: Gatherer,
    catalogue: Catalogue,
    snapshot: Snapshot,
    features: Floats,
    by_name: Floats | None,
    pause: Pause,
) -> AuxiliaryLabels:
    """`by_name` is a text encoder's prior over the snapshot's categories."""
    source = snapshot.settings.auxiliary
    categories = snapshot.categories[snapshot.rows]
    prior = None if by_name is None else CategoryLabels(by_name, np.array(list(snapshot.senses)))
    given = from_categories(features, categories, prior)
    if source == "categories" or (source == "auto" and has_categories(categories)):
        return AuxiliaryLabels(given.z, given)
    described = gatherer.items(catalogue, classifier_key(catalogue.classifier))
    if not described.known[snapshot.rows].any():
        lack = f"Semantic {source} needs the images analysed, so categories are used instead."
        return AuxiliaryLabels(given.z, given, warnings=() if source == "auto" else (lack,))

    posteriors = described.vectors[snapshot.rows]
    warnings = list[str]()
    if source == "propagation" or (source == "auto" and len(snapshot.senses) > 1):
        # Imported late: nltk and WordNet take seconds to load.
        from annotator.jobs import wordnet

        similarity = {}
        unknown = []
        for category, (name, choice) in snapshot.senses.items():
            if sense := wordnet.chosen_sense(name, choice):
                similarity[category] = wordnet.imagenet_similarity(sense)
            else:
                unknown.append(name)
            pause()
        if unknown:
            warnings.append(
                f"No WordNet sense, so left out of semantic propagation: {some(unknown)}."
            )
        if len(similarity) > 1:
            spread = semantic_propagation(posteriors, np.stack(list(similarity.values()), axis=1))
            if not has_categories(categories):
                prior = CategoryLabels(spread, np.array(list(similarity)))
                given = from_categories(features, categories, prior)
            return AuxiliaryLabels(spread, given, "semantic propagation", tuple(warnings))
        warnings.append(
            "Semantic propagation needs two category names, so pooling is used instead."
        )
    return AuxiliaryLabels(semantic_pooling(posteriors), given, "semantic pooling", tuple(warnings))
