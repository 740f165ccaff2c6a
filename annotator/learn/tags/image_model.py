"""All that was learnt about tags, from an encoder's vectors to confidences."""

from dataclasses import dataclass, field

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.learn.aspects.axes import AspectAxes, ItemDetails
from annotator.learn.aspects.corrections import shifted
from annotator.learn.name_priors import NameHints, hinted_tags
from annotator.learn.projections import FamilyAxes, Reducer
from annotator.learn.tags.scattered import ScatteredModel
from annotator.learn.tags.suggester import TagModel
from annotator.learn.tags.views import TagViews
from annotator.learn.tags.visual_words import Regions


@dataclass(frozen=True)
class RegionReducer:
    """Turns an encoder's vectors for images and their regions into `Regions`."""

    regions: Reducer
    wholes: Reducer
    before_families: Reducer = field(default_factory=lambda: Reducer(()))
    families: FamilyAxes | None = None
    """For vectors whose columns come in families, which get visual words of their own."""

    def apply(self, wholes: Floats, regions: Floats, owners: Ints, areas: Floats) -> Regions:
        """Reduce the vectors. `owners` gives each region's image, as a row of `wholes`."""
        features = self.regions.apply(regions)
        return Regions(
            features, owners, areas, self.wholes.apply(wholes), self.family_parts(regions)
        )

    def family_parts(self, regions: Floats) -> list[tuple[Floats, float]]:
        return self.families.families(self.before_families.apply(regions)) if self.families else []


@dataclass(frozen=True)
class ImageModel:
    """Scores images that it was not fitted on. It holds arrays and numbers only."""

    reducer: RegionReducer
    tags: TagModel
    scattered: ScatteredModel | None = None
    hints: NameHints | None = None
    hint_weights: Floats | None = None
    aspects: AspectAxes | None = None
    views: TagViews | None = None

    def predict(
        self,
        wholes: Floats,
        regions: Floats,
        owners: Ints,
        areas: Floats,
        details: ItemDetails | None = None,
    ) -> Floats:
        """Confidences, images × tags. The first arguments are those of `RegionReducer.apply`."""
        reduced = self.reducer.apply(wholes, regions, owners, areas)
        confidences = self.tags.predict(reduced)
        if self.scattered:
            confidences = self.scattered.mixed(reduced.wholes, confidences)
        if self.aspects and self.views:
            if not details:
                raise ValueError("this model needs the images' details")
            shifts = self.views.shifts(self.aspects.columns(reduced.wholes, details))
            confidences = shifted(confidences, shifts)
        if self.hints and self.hint_weights is not None:
            confidences = hinted_tags(confidences, self.hints.of(wholes), self.hint_weights)
        return confidences.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
