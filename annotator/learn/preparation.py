"""From the measures of new rows to the inputs that the base models were fitted on."""

from dataclasses import dataclass

from annotator.learn.aspects.axes import AspectAxes
from annotator.learn.attributes.auxiliary import AuxiliaryModel
from annotator.learn.measures import VECTORS, Measures
from annotator.learn.projections import Reducer
from annotator.learn.stacking.problem import Inputs


@dataclass(frozen=True)
class Preparation:
    reducer: Reducer
    auxiliary: AuxiliaryModel | None = None
    aspect_axes: AspectAxes | None = None
    vectors: str = VECTORS
    """The measure that the features are made from."""

    def inputs(self, measures: Measures) -> Inputs:
        """It can be traced."""
        features = self.reducer.apply(measures(self.vectors))
        aspects = self.aspect_axes.of_measures(features, measures) if self.aspect_axes else None
        if not self.auxiliary:
            return Inputs(features, features[:, :0], aspects, None, measures)
        labels, category_prior = self.auxiliary.labels(features, measures)
        return Inputs(features, labels, aspects, category_prior, measures)
