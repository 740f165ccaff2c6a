"""What the models are told of the items, answers aside."""

from dataclasses import dataclass, field, replace

import numpy as np

from annotator.common.arrays import Bools, Floats
from annotator.features.feature_set import FeatureSet, TunedChances
from annotator.labels.kinds import ATTRIBUTES
from annotator.learn.aspects.axes import AspectAxes, AspectColumns
from annotator.learn.name_priors import NameHints, category_prior
from annotator.learn.projections import Reducer
from annotator.training.model_inputs import item_features
from annotator.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class ItemFeatures:
    """What the pictures, and a text encoder's reading of names, say of a snapshot's rows."""

    encoder: str
    known: Bools
    reducer: Reducer
    features: Floats
    boxes: Floats
    name_hints: NameHints | None = None
    hints: Floats | None = None
    """rows × attribute rows."""
    category_texts: Floats | None = None
    category_prior: Floats | None = None
    """rows × the snapshot's categories."""
    aspect_axes: AspectAxes | None = None
    aspects: AspectColumns | None = None
    tuned: TunedChances = field(default_factory=dict)

    @classmethod
    def of(cls, feature_set: FeatureSet, snapshot: Snapshot) -> "ItemFeatures":
        rows = snapshot.rows
        described = feature_set.items()
        known = described.known[rows]
        reducer, features = item_features(described, rows)
        items = cls(described.encoder, known, reducer, features, feature_set.plan.item_boxes[rows])
        if not known.any():
            return items
        items = replace(items, tuned=feature_set.tuned(rows))
        # A method that is chosen by name is the paper's alone.
        details = feature_set.details(rows) if snapshot.settings.method == "auto" else None
        if details and any(row is not None for row in details.packed):
            axes = AspectAxes.fit(details)
            items = replace(items, aspect_axes=axes, aspects=axes.columns(features, details))
        texts = feature_set.phrases(ATTRIBUTES, np.arange(snapshot.said.shape[1]))
        if texts is not None:
            hints = NameHints.fit(texts, described.vectors[rows[known]])
            items = replace(items, name_hints=hints, hints=hints.of(described.vectors[rows]))
        texts = feature_set.phrases("categories", np.array(list(snapshot.senses)))
        if texts is not None:
            prior = category_prior(described.vectors[rows], texts)
            items = replace(items, category_texts=texts, category_prior=prior)
        return items
