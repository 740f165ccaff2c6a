"""Trains the taggers on a project: snapshot and features → regions → estimates."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image

from annotator.common.arrays import Floats, Ints, padded
from annotator.common.aspects import ASPECTS
from annotator.features.feature_set import FeatureSet
from annotator.features.vectors import RegionVectors
from annotator.labels.estimates import Estimates, Likeness, TagSupport
from annotator.labels.kinds import TAGS
from annotator.labels.masks import decode_mask
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import CLASSIC, OWN_VECTORS, Tagger
from annotator.learn.aspects.axes import AspectAxes, AspectColumns, ItemDetails
from annotator.learn.aspects.corrections import shifted
from annotator.learn.kinds import KindFinder, fit_kinds
from annotator.learn.memo import Memo
from annotator.learn.name_priors import NameHints, hinted_tags, tag_hint_weights
from annotator.learn.tags.image_model import ImageModel, RegionReducer
from annotator.learn.tags.kernel import with_silent_noes
from annotator.learn.tags.scattered import Scattered, scattered_share
from annotator.learn.tags.suggester import Suggester
from annotator.learn.tags.views import fit_tag_views
from annotator.learn.tags.visual_words import Regions
from annotator.training.model_inputs import ALL_STEPS, NO_STEPS, region_features
from annotator.training.pooling.earlier import Earlier, earlier_on_images, started_from
from annotator.training.pooling.inherited import InheritedFields
from annotator.training.pooling.pooled_fields import OwnEstimates
from annotator.training.sheet_layout import (
    checked_estimates,
    describe_basis,
    laid_on_sheet,
    with_new_columns,
)
from annotator.training.snapshot import Snapshot
from annotator.training.verdicts.learnt import learnt_tags
from annotator.training.verdicts.unfamiliar import Familiar


@dataclass(frozen=True, eq=False)
class PreparedImages:
    """What the taggers make of the analysed images before any answer is read."""

    encoder: str
    images: Ints
    """The images' row numbers in the project."""
    reducer: RegionReducer
    regions: Regions
    suggester: Suggester
    finder: KindFinder
    likeness: Likeness
    aspect_axes: AspectAxes | None
    aspects: AspectColumns | None

    @classmethod
    def of(
        cls, described: RegionVectors, tagger: Tagger, details: ItemDetails | None
    ) -> "PreparedImages":
        steps = NO_STEPS if tagger == "plsa-words" else ALL_STEPS
        reducer, regions = region_features(described, steps)
        suggester = Suggester(regions, tagger)
        axes = AspectAxes.fit(details) if details else None
        return cls(
            described.encoder,
            described.images,
            reducer,
            regions,
            suggester,
            *fit_kinds(regions.wholes),
            axes,
            axes.columns(regions.wholes, details) if axes and details else None,
        )


class TrainedTags:
    """A complete fit, made on construction, and quick refits until the next one."""

    def __init__(
        self,
        feature_set: FeatureSet,
        snapshot: Snapshot,
        prepared: PreparedImages,
        wholes: Floats,
        earlier: Earlier | None,
    ) -> None:
        """`wholes` are the encoder's vectors for the prepared images."""
        self._feature_set = feature_set
        self._prepared = prepared
        self._columns = snapshot.columns
        answers = self._answers(snapshot)
        self._scattered = None
        if snapshot.settings.tagger == "auto" and scattered_share(answers):
            kinds = prepared.likeness.kinds
            self._scattered = Scattered(prepared.regions.wholes, prepared.finder, kinds, answers)
        self._fit = prepared.suggester.fit(answers, self._pins(snapshot))
        self.model = ImageModel(
            prepared.reducer, self._fit.model, self._scattered.model if self._scattered else None
        )
        """The fitted model, whose columns are the snapshot's."""

        self._shifts = None
        if prepared.aspects and (answers == YES).any():
            views, self._shifts = fit_tag_views(prepared.aspects, answers, self._mixed(answers))
            self.model = replace(self.model, aspects=prepared.aspect_axes, views=views)

        self._hints = None
        texts = feature_set.phrases(TAGS, snapshot.columns)
        if texts is not None and prepared.encoder == feature_set.plan.encoder:
            names = NameHints.fit(texts, wholes)
            self._hints = names.of(wholes)
            weights = tag_hint_weights(answers, self._hints)
            self.model = replace(self.model, hints=names, hint_weights=weights)
        self.inherited = None
        if earlier:
            own = OwnEstimates(with_silent_noes(answers), self._own(answers), np.empty(0))
            self.inherited = InheritedFields(snapshot, earlier, own)
        self.is_classic = prepared.encoder == CLASSIC
        self.unfamiliar = np.arange(0)
        self._learnt = np.arange(0)
        self.familiar = Familiar(
            prepared.reducer.wholes,
            wholes,
            (answers != OPEN).any(axis=1),
            earlier.model.familiarity if earlier else None,
        )

    def catch_up(self, snapshot: Snapshot) -> Estimates:
        """Quickly refit to newer answers, and return estimates marked as not settled."""
        self._columns = with_new_columns(self._columns, snapshot)
        answers = self._answers(snapshot)
        self._fit = self._prepared.suggester.refit(answers, self._pins(snapshot), self._fit.tuning)
        return self.estimates(snapshot).unsettled()

    def estimates(self, snapshot: Snapshot) -> Estimates:
        """The estimates for the snapshot of the last fit or refit."""
        rows = snapshot.rows
        columns = self._columns
        images = self._prepared.images
        answers = self._answers(snapshot)
        confidences = self._own(answers)
        for pool in self.inherited.pools if self.inherited else []:
            pool.pool(snapshot, columns, confidences)
        confidences = checked_estimates(confidences, answers)
        values = laid_on_sheet(snapshot.said.shape, images, columns, confidences)
        waiting = ~np.isin(rows, images)
        values[np.ix_(rows[waiting], columns)] = _frequencies(snapshot, columns)[waiting]
        analysed = len(rows) - int(waiting.sum())
        return Estimates(
            snapshot.revision,
            values,
            support=self._support(values.shape[1]),
            basis=describe_basis(self._prepared.encoder, analysed, len(rows), "images")
            + started_from(self._feature_set, self.inherited is not None),
            settled=True,
            likeness=self._prepared.likeness.spread(images),
            aspect_weights=self._aspect_weights(values.shape[1]),
            inherited=self.inherited.keys if self.inherited else np.arange(0),
            learnt=self._learnt,
            featureless=rows[waiting],
            unfamiliar=self.unfamiliar,
        )

    def judged(self, snapshot: Snapshot) -> Estimates:
        """The estimates, with a new verdict on which tags are learnt. Refits keep that verdict."""
        prepared = self._prepared
        estimates = self.estimates(snapshot)
        verdicts = learnt_tags(
            self._answers(snapshot),
            estimates.at(prepared.images, self._columns),
            prepared.aspects.values if prepared.aspects else prepared.regions.wholes,
            np.isin(self._columns, np.union1d(estimates.inherited, snapshot.corrected)),
        )
        self._learnt = self._columns[verdicts]
        return replace(estimates, learnt=self._learnt)

    def _own(self, answers: Ints) -> Floats:
        """The confidences that the project's own answers give."""
        confidences = self._mixed(answers).copy()
        if self._shifts is not None:
            confidences = shifted(confidences, padded(self._shifts, answers.shape, 0))
        if self._hints is not None:
            hints = padded(self._hints, answers.shape, 0)
            confidences = hinted_tags(confidences, hints, tag_hint_weights(answers, hints))
        return confidences

    def _mixed(self, answers: Ints) -> Floats:
        """The taggers' confidences, before aspects and names have their say."""
        confidences = self._fit.confidences
        return self._scattered.mixed(answers, confidences) if self._scattered else confidences

    def _aspect_weights(self, tag_count: int) -> Floats:
        weights = np.zeros((tag_count, len(ASPECTS)), np.float32)
        if views := self.model.views:
            weights[self._columns[: len(views.pulls)]] = views.aspect_weights()
        return weights

    def _answers(self, snapshot: Snapshot) -> Ints:
        return snapshot.answers[np.ix_(self._prepared.images, self._columns)]

    @property
    def _region_images(self) -> Ints:
        return self._prepared.images[self._prepared.regions.images]

    def _support(self, tag_count: int) -> TagSupport:
        by_column = self._fit.model.topics.evidence()
        evidence = np.zeros((len(by_column), tag_count), np.float32)
        evidence[:, self._columns] = by_column
        words, weights = self._prepared.suggester.counts.of_regions
        return TagSupport(self._region_images, words, weights, evidence)

    def _pins(self, snapshot: Snapshot) -> Ints:
        """Rows of (region, column) for the regions that lie mostly under a pin's mask."""
        pins = []
        owners = self._region_images
        for image, tag, shape in snapshot.pins:
            regions = np.flatnonzero(owners == image)
            is_held_out = snapshot.learnable is not None and not snapshot.learnable[image]
            if not len(regions) or tag not in self._columns or is_held_out:
                continue
            found = self._feature_set.region_map(image)
            is_cut = found is not None and found.max() + 1 == len(regions)
            if self._prepared.encoder != OWN_VECTORS and found is not None and is_cut:
                mask = Image.fromarray(decode_mask(shape)).resize(found.shape[::-1])
                inside = np.bincount(found[found >= 0], np.asarray(mask)[found >= 0])
                regions = regions[inside > np.bincount(found[found >= 0]) / 2]
            pins += [(region, np.flatnonzero(self._columns == tag)[0]) for region in regions]
        return np.array(pins, np.int64).reshape(-1, 2)


def train_tags(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo
) -> tuple[TrainedTags | None, Estimates]:
    """Make a complete fit of the tags, and return it with its estimates.

    There is no model while there are no tags, or no image has been analysed.
    """
    if not len(snapshot.columns):
        return None, Estimates(snapshot.revision, settled=True)
    wants_classic = snapshot.settings.vocabulary == "classic"
    for encoder in [CLASSIC] * wants_classic + [feature_set.plan.encoder]:
        if described := feature_set.regions(encoder, snapshot.rows):
            break
    else:
        frequencies = _frequencies(snapshot, snapshot.columns)
        values = laid_on_sheet(snapshot.said.shape, snapshot.rows, snapshot.columns, frequencies)
        basis = "tag frequencies alone, until images are analysed"
        return None, Estimates(
            snapshot.revision, values, basis=basis, settled=True, featureless=snapshot.rows
        )

    # Visual words are made again only when the images or the tagger change.
    tagger = snapshot.settings.tagger
    # A tagger that is chosen by name is the paper's alone.
    detailed = tagger == "auto" and described.encoder == feature_set.plan.encoder
    details = feature_set.image_details(described.images) if detailed else None
    detailed_count = sum(row is not None for row in details.packed) if details else 0
    prepared = memo.get(
        "images",
        (tagger, described.images, described.wholes, len(described.areas), detailed_count),
        partial(PreparedImages.of, described, tagger, details),
    )
    earlier = earlier_on_images(feature_set, described.images, memo)
    trained = TrainedTags(feature_set, snapshot, prepared, described.wholes, earlier)
    if feature_set.plan.has_batches or earlier:
        found = trained.familiar.unfamiliar(memo.within("unfamiliar", prepared))
        trained.unfamiliar = described.images[found]
    estimates = trained.judged(snapshot)
    if wants_classic and described.encoder != CLASSIC:
        lack = "The classic features need the images analysed, so the encoder is used instead."
        estimates = replace(estimates, warnings=(lack,))
    return trained, estimates


def _frequencies(snapshot: Snapshot, columns: Ints) -> Floats:
    """Each tag's rate, as the estimate for images with no features.

    It is never as much as a half without noes to go by.
    """
    answers = snapshot.answers[np.ix_(snapshot.rows, columns)]
    yeses = (answers == YES).sum(axis=0)
    noes = (answers == NO).sum(axis=0)
    rates = (yeses + 0.01) / (yeses + np.where(noes, noes, len(answers)) + 2)
    return np.where(answers == OPEN, rates, np.nan)
