"""All that was learnt about attributes, from an encoder's vectors to probabilities."""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.learn.attributes.auxiliary import (
    CategoryRegression,
    SemanticPooling,
    SemanticPropagation,
)
from annotator.learn.attributes.problem import AttributeModel, ItemInputs
from annotator.learn.kinds import KindFinder
from annotator.learn.name_priors import NameHints, category_prior, hinted_attributes
from annotator.learn.projections import Reducer


@dataclass(frozen=True)
class ItemModel:
    """Scores items that it was not fitted on. It holds arrays and numbers only."""

    reducer: Reducer
    categories: CategoryRegression
    kinds: KindFinder
    attributes: AttributeModel
    semantic: SemanticPooling | SemanticPropagation | None = None
    """If set, the auxiliary labels come from ImageNet instead of the categories."""
    category_texts: Floats | None = None
    hints: NameHints | None = None
    hint_weights: Floats | None = None
    """These three hold what a text encoder made of the names."""

    def predict(
        self,
        vectors: Floats,
        categories: Ints,
        boxes: Floats | None = None,
        posteriors: Floats | None = None,
    ) -> Floats:
        """n × L probabilities. `categories` has NONE where one is missing."""
        features = self.reducer.apply(vectors)
        if self.semantic:
            if posteriors is None:
                raise ValueError("this model needs the items' ImageNet posteriors")
            auxiliary = self.semantic.labels(posteriors)
        else:
            texts = self.category_texts
            prior = None if texts is None else category_prior(vectors, texts)
            auxiliary = self.categories.labels(features, categories, prior)
        items = ItemInputs(features, auxiliary, boxes, self.kinds.kinds(features, categories))
        probabilities = self.attributes.predict(items)
        if self.hints and self.hint_weights is not None:
            probabilities = hinted_attributes(
                probabilities, self.hints.of(vectors), self.hint_weights
            )
        return probabilities.astype(np.float32).clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
