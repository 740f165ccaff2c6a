"""Trains the model of a project's tags: snapshot and features → regions → estimates."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image

from annotator.common.arrays import Bools, Floats, Ints
from annotator.features.feature_set import FeatureSet
from annotator.features.vectors import RegionVectors
from annotator.labels.estimates import Estimates, Likeness, Refit
from annotator.labels.kinds import TAGS
from annotator.labels.masks import decode_mask
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import CLASSIC, OWN_VECTORS, Tagger
from annotator.learn.aspects.axes import AspectAxes, ItemDetails
from annotator.learn.kinds import fit_kinds
from annotator.learn.measures import VECTORS, Measures
from annotator.learn.memo import Memo
from annotator.learn.methods import tag_models
from annotator.learn.preparation import Preparation
from annotator.learn.stacking.problem import Inputs, Problem, Target, tag_targets
from annotator.learn.tags.visual_words import DescribedRegions
from annotator.training.earlier import earlier_on_images, started_from
from annotator.training.inputs.clues import clues_on, describe_clues
from annotator.training.inputs.measures import ImageMeasures
from annotator.training.inputs.reduction import ALL_STEPS, NO_STEPS, name_vectors, region_features
from annotator.training.rules import training_answers
from annotator.training.sheet_layout import describe_basis, laid_on_sheet, refuse_nan
from annotator.training.snapshot import Snapshot
from annotator.training.trained_sheet import TrainedSheet
from annotator.training.verdicts import learnt_tags, said_tags, with_cuts


@dataclass(frozen=True, eq=False)
class PreparedImages:
    """What the taggers make of the analysed images before any answer is read."""

    encoder: str
    images: Ints
    """The images' row numbers in the project."""
    preparation: Preparation
    inputs: Inputs
    regions: DescribedRegions
    likeness: Likeness

    @classmethod
    def of(
        cls, described: RegionVectors, tagger: Tagger, details: ItemDetails | None
    ) -> "PreparedImages":
        steps = NO_STEPS if tagger == "plsa-words" else ALL_STEPS
        reducer, regions = region_features(described, steps)
        features = regions.regions.wholes
        axes = AspectAxes.fit(details) if details else None
        aspects = axes.columns(features, details) if axes and details else None
        return cls(
            described.encoder,
            described.images,
            Preparation(reducer, None, axes, regions.reducer.prefix + VECTORS),
            Inputs(
                features, features[:, :0], aspects, None, {VECTORS: described.wholes}.__getitem__
            ),
            regions,
            fit_kinds(features, None, Memo()),
        )


class TrainedTags(TrainedSheet):
    def __init__(
        self, feature_set: FeatureSet, snapshot: Snapshot, prepared: PreparedImages, memo: Memo
    ) -> None:
        self._feature_set = feature_set
        self.prepared = prepared
        self.known = np.ones(len(prepared.images), bool)
        earlier = earlier_on_images(feature_set, prepared.images, memo)
        reads_names = prepared.encoder == feature_set.plan.encoder
        problem = Problem(
            prepared.inputs,
            self._targets(snapshot),
            name_vectors(feature_set, TAGS, snapshot.columns) if reads_names else {},
            prepared.regions,
            self._pins(snapshot),
            earlier=earlier.as_other_model(snapshot) if earlier else None,
        )
        self.clues = clues_on(feature_set.plan.clues, TAGS, prepared.images, memo)
        models = tag_models(snapshot.settings.tagger, self.clues)
        super().__init__(models, problem, prepared.preparation, earlier, memo)

    def catch_up(self, snapshot: Snapshot) -> Refit:
        """All tags are fitted again, since tagging an image says something of each."""
        columns = snapshot.columns
        if not len(columns):
            return Refit(snapshot.revision, columns, np.empty((len(snapshot.said), 0), np.float32))
        problem = replace(self.problem, targets=self._targets(snapshot), pins=self._pins(snapshot))
        self.pipeline.refit(problem)
        return Refit(snapshot.revision, columns, self.chances(snapshot, problem)[:, columns])

    def chances(self, snapshot: Snapshot, problem: Problem) -> Floats:
        """For the whole sheet. An image that is not analysed yet has each tag's rate."""
        rows = snapshot.rows
        images = self.prepared.images
        chances = np.hstack([self.pipeline.chances(target) for target in problem.targets])
        refuse_nan(chances, problem.answers)
        values = laid_on_sheet(snapshot.said.shape, images, snapshot.columns, chances)
        if (waiting := ~np.isin(rows, images)).any():
            values[np.ix_(rows[waiting], snapshot.columns)] = _frequencies(snapshot)[waiting]
        return values

    def example_measures(self) -> Measures:
        images = self.prepared.images[:2]
        return ImageMeasures(self._feature_set, self.prepared.images).at(np.arange(len(images)))

    def said(self) -> list[Ints]:
        return list(said_tags(self.problem.answers).T)

    def looked_at(self) -> Bools:
        return (self.problem.answers != OPEN).any(axis=1)

    def _targets(self, snapshot: Snapshot) -> list[Target]:
        columns = snapshot.columns
        answers = training_answers(snapshot, self.prepared.images, columns)
        targets = tag_targets(answers, [(TAGS, row) for row in columns.tolist()])
        ties = snapshot.rule_set.ties(snapshot.said.shape[1])[columns].tolist()
        return [replace(own, tie=tie) for own, tie in zip(targets, ties, strict=True)]

    @property
    def _region_images(self) -> Ints:
        return self.prepared.images[self.prepared.regions.regions.images]

    def _pins(self, snapshot: Snapshot) -> Ints:
        """Rows of (region, column) for the regions that lie mostly under a pin's mask."""
        pins = []
        owners = self._region_images
        for image, tag, shape in snapshot.pins:
            regions = np.flatnonzero(owners == image)
            is_held_out = snapshot.learnable is not None and not snapshot.learnable[image]
            if not len(regions) or tag not in snapshot.columns or is_held_out:
                continue
            found = self._feature_set.region_map(image)
            is_cut = found is not None and found.max() + 1 == len(regions)
            if self.prepared.encoder != OWN_VECTORS and found is not None and is_cut:
                mask = Image.fromarray(decode_mask(shape)).resize(found.shape[::-1])
                inside = np.bincount(found[found >= 0], np.asarray(mask)[found >= 0])
                regions = regions[inside > np.bincount(found[found >= 0]) / 2]
            pins += [(region, np.searchsorted(snapshot.columns, tag)) for region in regions]
        return np.array(pins, np.int64).reshape(-1, 2)


def train_tags(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo
) -> tuple[TrainedTags | None, Estimates]:
    """Make a complete fit of the tags, and return it with its estimates.

    There is no model while there are no tags, or no image has been analysed.
    """
    rows = snapshot.rows
    if not len(snapshot.columns):
        return None, Estimates(snapshot.revision, settled=True)
    if not (prepared := _prepared(feature_set, snapshot, memo)):
        values = laid_on_sheet(snapshot.said.shape, rows, snapshot.columns, _frequencies(snapshot))
        basis = "tag frequencies alone, until images are analysed"
        return None, Estimates(
            snapshot.revision, values, basis=basis, settled=True, featureless=rows
        )

    trained = TrainedTags(feature_set, snapshot, prepared, memo)
    images = prepared.images
    estimates = Estimates(
        snapshot.revision,
        trained.chances(snapshot, trained.problem),
        basis=describe_basis(prepared.encoder, len(images), len(rows), "images")
        + describe_clues(trained.clues)
        + started_from(feature_set, trained.earlier is not None),
        settled=True,
        likeness=prepared.likeness.spread(images),
        aspect_weights=trained.aspect_weights(snapshot.said.shape[1])[:-1],
        inherited=trained.inherited,
        featureless=np.setdiff1d(rows, images),
        unfamiliar=images[trained.unfamiliar(feature_set.plan, memo)],
    )
    if snapshot.settings.vocabulary == "classic" and prepared.encoder != CLASSIC:
        lack = "The classic features need the images analysed, so the encoder is used instead."
        estimates = replace(estimates, warnings=(lack,))
    learnt = learnt_tags(estimates, snapshot, trained.problem, images)
    return trained, with_cuts(replace(estimates, learnt=learnt), snapshot, [snapshot.columns])


def _prepared(feature_set: FeatureSet, snapshot: Snapshot, memo: Memo) -> PreparedImages | None:
    """Visual words are made again only when the images or the tagger change."""
    wants_classic = snapshot.settings.vocabulary == "classic"
    encoders = [CLASSIC] * wants_classic + [feature_set.plan.encoder]
    found = (feature_set.regions(encoder, snapshot.rows) for encoder in encoders)
    if not (described := next(filter(None, found), None)):
        return None
    tagger = snapshot.settings.tagger
    # A tagger that is chosen by name is the paper's alone.
    detailed = tagger == "auto" and described.encoder == feature_set.plan.encoder
    details = feature_set.image_details(described.images) if detailed else None
    detailed_count = int(details.is_measured.sum()) if details else 0
    return memo.get(
        "images",
        (tagger, described.images, described.wholes, len(described.areas), detailed_count),
        partial(PreparedImages.of, described, tagger, details),
    )


def _frequencies(snapshot: Snapshot) -> Floats:
    """Each tag's rate, as the estimate for images with no features.

    It is never as much as a half without noes to go by.
    """
    answers = snapshot.answers[np.ix_(snapshot.rows, snapshot.columns)]
    yeses = (answers == YES).sum(axis=0)
    noes = (answers == NO).sum(axis=0)
    rates = (yeses + 0.01) / (yeses + np.where(noes, noes, len(answers)) + 2)
    return np.where(answers == OPEN, rates, np.nan)
