"""The choices' models, joined to the attributes' columns and to what names suggest."""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.choices.stacking import ChoiceModel, ChoiceProblem
from annotator.learn.name_priors import OPTION_WEIGHT, category_hints


@dataclass(frozen=True)
class ChoicePredictor:
    """Scores the choices of items that it was not fitted on. It holds arrays and numbers only."""

    model: ChoiceModel
    places: tuple[Ints, ...]
    """For each choice but the category, its options' places among the attributes."""
    categories: Ints | None
    """The categories, ascending, if they are a choice. It then comes last in `model`."""
    hint_weights: tuple[Floats, ...]
    blended: Bools
    """Which attributes the blend gives. The others are options of large choices."""

    def widened(self, from_blend: Floats) -> Floats:
        """The blend's probabilities as n × all attributes, with NaN for those outside it."""
        probabilities = np.full((len(from_blend), len(self.blended)), np.nan, np.float32)
        probabilities[:, self.blended] = from_blend
        return probabilities

    def predict(
        self,
        features: Floats,
        categories: Ints,
        blended: Floats,
        hints: Floats | None,
        prior: Floats | None,
        aspects: AspectColumns | None = None,
    ) -> list[Floats]:
        """Each choice's chances.

        `blended` comes from `widened`. `hints` are n × attributes, and `prior` n × categories.
        """
        unanswered = np.full(len(features), OPEN)
        problems = []
        for places, weights in zip(self.places, self.hint_weights, strict=False):
            offsets = None if hints is None else OPTION_WEIGHT * hints[:, places] * weights
            own = None if np.isnan(blended[:, places]).any() else blended[:, places]
            problems.append(ChoiceProblem(unanswered, len(places), offsets, own))
        if self.categories is not None:
            given = np.isin(categories, self.categories)
            values = np.where(given, np.searchsorted(self.categories, categories), OPEN)
            offsets = None if prior is None else category_hints(prior) * self.hint_weights[-1]
            problems.append(ChoiceProblem(values, len(self.categories), offsets))
        return self.model.predict(features, problems, aspects)
