"""From an encoder's vectors to the features that the models take."""

import numpy as np

from annotator.jobs.gathering import Described, DescribedRegions
from annotator.labels.arrays import Floats, Ints
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.learn.features import (
    commensurate,
    family_components,
    gaussian_normalise,
    principal_components,
)
from annotator.learn.pause import Pause
from annotator.learn.tags.vocabulary import Regions
from annotator.vision.classic import FAMILIES, FAMILY_WEIGHTS

REGION_DIMENSIONS = 128

Families = list[tuple[Floats, float]]


def _families(classic: Floats) -> Families:
    components = family_components(classic, list(FAMILIES.values()))
    return list(zip(components, FAMILY_WEIGHTS, strict=True))


def _joined(families: Families) -> Floats:
    return np.hstack([weight * components for components, weight in families])


def item_features(described: Described, rows: Ints, pause: Pause) -> Floats:
    """Zero for an item that has no vector yet."""
    known = described.known[rows]
    whole = known.sum() == len(described.vectors)
    vectors = described.vectors if whole else described.vectors[rows[known]]
    if described.encoder == CLASSIC and len(vectors):
        vectors = _joined(_families(gaussian_normalise(vectors)))
    elif described.encoder == OWN_VECTORS and len(vectors):
        vectors = commensurate(vectors)
    components = principal_components(vectors, pause=pause)
    if known.all():
        return components
    features = np.zeros((len(rows), components.shape[1]), np.float32)
    features[known] = components
    return features


def region_features(described: DescribedRegions, normalise: bool = True) -> Regions:
    """Only classic features are normalised: an embedding's scales carry meaning."""
    features = described.features
    wholes = described.wholes
    families = Families()
    if described.encoder == CLASSIC and normalise:
        families = _families(gaussian_normalise(features))
        features = _joined(families)
        wholes = _joined(_families(gaussian_normalise(wholes)))
    elif described.encoder == CLASSIC:
        blocks = np.split(features, np.cumsum(list(FAMILIES.values()))[:-1], axis=1)
        families = [
            (principal_components(b, 48), w) for b, w in zip(blocks, FAMILY_WEIGHTS, strict=True)
        ]
    features = principal_components(features, REGION_DIMENSIONS)
    return Regions(
        features, described.owners, described.areas, principal_components(wholes), families
    )
