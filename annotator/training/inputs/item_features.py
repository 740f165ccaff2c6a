"""What the models are told of the items, answers aside."""

from dataclasses import dataclass, field, replace

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.features.feature_set import FeatureSet
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.learn.aspects.axes import AspectAxes, AspectColumns
from annotator.learn.measures import OF_TUNED, Judgement, Measures
from annotator.learn.projections import Reducer
from annotator.learn.stacking.problem import OtherModel
from annotator.training.inputs.measures import ItemMeasures
from annotator.training.inputs.reduction import item_features, name_vectors
from annotator.training.snapshot import Snapshot
from annotator.training.targets import Term


@dataclass(frozen=True, eq=False)
class ItemFeatures:
    """What the pictures, and a text encoder's reading of names, say of a snapshot's rows."""

    encoder: str
    known: Bools
    reducer: Reducer
    features: Floats
    measures: ItemMeasures
    name_vectors: dict[Term, Floats] = field(default_factory=dict)
    aspect_axes: AspectAxes | None = None
    aspects: AspectColumns | None = None
    tuned: OtherModel | None = None

    @classmethod
    def of(cls, feature_set: FeatureSet, snapshot: Snapshot) -> "ItemFeatures":
        rows = snapshot.rows
        described = feature_set.items()
        known = described.known[rows]
        reducer, features = item_features(described, rows)
        items = cls(described.encoder, known, reducer, features, ItemMeasures(feature_set, rows))
        if not known.any():
            return items
        # A method that is chosen by name is the paper's alone.
        details = feature_set.details(rows) if snapshot.settings.method == "auto" else None
        if details and details.is_measured.any():
            axes = AspectAxes.fit(details)
            items = replace(items, aspect_axes=axes, aspects=axes.columns(features, details))
        names = name_vectors(feature_set, ATTRIBUTES, np.arange(snapshot.said.shape[1]))
        return replace(items, name_vectors=names, tuned=tuned_model(feature_set, rows))


def tuned_model(feature_set: FeatureSet, rows: Ints) -> OtherModel | None:
    """The tuned encoder, which has nothing to say where it has seen the answer."""
    tuning = feature_set.plan.tuning()
    if not tuning or not (described := feature_set.from_tuning(tuning.name)).known.any():
        return None
    places = tuning.places()
    chances = np.where(described.known[:, None], described.vectors, np.nan)
    for own in tuning.fields:
        seen = [item for item in own.seen if item < len(chances)]
        columns = [places[own.vocabulary, term] for term in own.terms if term != NONE]
        chances[np.ix_(seen, columns)] = np.nan

    def judge(measures: Measures) -> Judgement:
        found = measures(OF_TUNED + tuning.name)
        return Judgement(found, found[:, 0] < 0)

    return OtherModel(judge, Judgement(chances[rows], np.zeros(len(rows), bool)), places)
