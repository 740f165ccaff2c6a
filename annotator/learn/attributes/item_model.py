"""All that was learnt about attributes, from an encoder's vectors to probabilities."""

from dataclasses import dataclass, field

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.learn.aspects.axes import AspectAxes, ItemDetails
from annotator.learn.aspects.corrections import Correction
from annotator.learn.attributes.auxiliary import (
    CategoryRegression,
    SemanticPooling,
    SemanticPropagation,
)
from annotator.learn.attributes.problem import AttributeModel, ItemInputs
from annotator.learn.choices.predictor import ChoicePredictor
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
    choices: ChoicePredictor | None = None
    aspects: AspectAxes | None = None
    corrections: dict[int, Correction] = field(default_factory=dict)
    """By column, for yes/no fields."""

    def predict(
        self,
        vectors: Floats,
        categories: Ints,
        boxes: Floats | None = None,
        posteriors: Floats | None = None,
        details: ItemDetails | None = None,
    ) -> Floats:
        """n × L probabilities, and after them each category's, if the category is a choice.

        `categories` has NONE where one is missing.
        """
        features = self.reducer.apply(vectors)
        if self.aspects and not details:
            raise ValueError("this model needs the items' details")
        aspects = self.aspects.columns(features, details) if self.aspects and details else None
        texts = self.category_texts
        prior = None if texts is None else category_prior(vectors, texts)
        if self.semantic:
            if posteriors is None:
                raise ValueError("this model needs the items' ImageNet posteriors")
            auxiliary = self.semantic.labels(posteriors)
        else:
            auxiliary = self.categories.labels(features, categories, prior)
        items = ItemInputs(features, auxiliary, boxes, self.kinds.kinds(features, categories))
        probabilities = self.attributes.predict(items)
        hints = self.hints.of(vectors) if self.hints else None
        chances = []
        if self.choices:
            probabilities = self.choices.widened(probabilities)
            chances = self.choices.predict(
                features, categories, probabilities, hints, prior, aspects
            )
        if aspects:
            for column, correction in self.corrections.items():
                probabilities[:, column] = correction.apply(probabilities[:, column], aspects)
        if hints is not None and self.hint_weights is not None:
            probabilities = hinted_attributes(probabilities, hints, self.hint_weights)
        for places, own in zip(self.choices.places if self.choices else (), chances, strict=False):
            probabilities[:, places] = own
        if self.choices and self.choices.categories is not None:
            probabilities = np.hstack([probabilities, chances[-1]])
        return probabilities.astype(np.float32).clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
