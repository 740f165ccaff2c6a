"""From an encoder's vectors to the features that the models take."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.wild_values import UsualRanges
from annotator.features.feature_set import FeatureSet
from annotator.features.vectors import RegionVectors, RowVectors
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.learn.measures import OF_CLASSIC
from annotator.learn.projections import (
    CommonScale,
    FamilyAxes,
    GaussianNormalisation,
    PrincipalAxes,
    Reducer,
    ReductionStep,
    affordable_components,
    fit_reducer,
)
from annotator.learn.tags.visual_words import (
    DescribedRegions,
    RegionReducer,
    Regions,
    describe_regions,
)
from annotator.training.targets import Term
from annotator.vision.encoders.classic import FAMILIES, FAMILY_WEIGHTS

REGION_DIMENSIONS = 128

_fit_families = partial(FamilyAxes.fit, sizes=list(FAMILIES.values()), weights=FAMILY_WEIGHTS)
_PREPARATIONS: dict[str, list[Callable[[Floats], ReductionStep]]] = {
    CLASSIC: [GaussianNormalisation.fit, _fit_families],
    OWN_VECTORS: [UsualRanges.fit, CommonScale.fit],
}


def item_features(described: RowVectors, rows: Ints) -> tuple[Reducer, Floats]:
    """How the vectors are reduced, and the rows' features: zero for an item with no vector yet."""
    known = described.known[rows]
    every = known.sum() == len(described.vectors)
    vectors = described.vectors if every else described.vectors[rows[known]]
    preparation = _PREPARATIONS.get(described.encoder, []) if len(vectors) else []
    to_components = partial(PrincipalAxes.fit, most=affordable_components(len(rows)))
    reducer, components = fit_reducer(vectors, *preparation, to_components)
    if known.all():
        return reducer, components
    features = np.zeros((len(rows), components.shape[1]), np.float32)
    features[known] = components
    return reducer, features


class ClassicSteps(NamedTuple):
    """What is done to the classic features of regions. An embedding's scales carry meaning."""

    normalise: bool = True
    """Tian's Gaussian normalisation."""
    weigh_families: bool = True
    whiten: bool = True


ALL_STEPS = ClassicSteps()
NO_STEPS = ClassicSteps(False, False, False)


def region_features(
    described: RegionVectors, steps: ClassicSteps = ALL_STEPS
) -> tuple[Reducer, DescribedRegions]:
    """How the whole images' vectors are reduced, and the regions in visual words."""
    classic = described.encoder == CLASSIC
    fit_families = partial(_fit_families, whiten=steps.whiten)
    preparation: list[Callable[[Floats], ReductionStep]] = []
    if classic and steps.normalise:
        preparation.append(GaussianNormalisation.fit)
    if classic and steps.weigh_families:
        preparation.append(fit_families)
    if described.encoder == OWN_VECTORS:
        preparation.append(UsualRanges.fit)
    to_regions = partial(PrincipalAxes.fit, most=REGION_DIMENSIONS)
    for_regions, features = fit_reducer(described.features, *preparation, to_regions)
    for_wholes, wholes = fit_reducer(described.wholes, *preparation, PrincipalAxes.fit)
    reducer = RegionReducer(for_regions)
    if classic:
        before = Reducer(for_regions.steps[:1] if steps.normalise else ())
        families = fit_families(before.apply(described.features))
        reducer = RegionReducer(for_regions, before, families, OF_CLASSIC)
    parts = reducer.family_parts(described.features)
    regions = Regions(features, described.owners, described.areas, wholes, parts)
    return for_wholes, describe_regions(regions, reducer)


def name_vectors(feature_set: FeatureSet, what: SheetKind, rows: Ints) -> dict[Term, Floats]:
    """What a text encoder has made of these terms' names so far."""
    texts = feature_set.phrases(what, rows)
    pairs = [] if texts is None else zip(rows.tolist(), texts, strict=True)
    return {(what, row): text for row, text in pairs if text.any()}
