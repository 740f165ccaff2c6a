"""Runs the taggers on a project's arrays."""

from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.gathering import DescribedRegions, Gatherer, similarity
from annotator.jobs.placing import basis, checked, placed, with_new_columns
from annotator.jobs.preparing import region_features
from annotator.jobs.snapshot import Snapshot
from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.estimates import Estimates, Support
from annotator.labels.masks import decode_mask
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.learn.likeness import likeness_of
from annotator.learn.names import hinted_tags, standardised
from annotator.learn.pause import Pause
from annotator.learn.tags.scattered import Scattered
from annotator.learn.tags.suggester import Suggester
from annotator.store.cache import Cache


class TagLearner:
    """Builds visual words again only when the images or the settings change."""

    def __init__(self, gatherer: Gatherer) -> None:
        self._gatherer = gatherer
        self._fitted: FittedTags | None = None
        self._built_from: object = None

    def fit(
        self, catalogue: Catalogue, snapshot: Snapshot, pause: Pause
    ) -> tuple["FittedTags | None", Estimates]:
        if not len(snapshot.columns):
            return None, Estimates(snapshot.revision, settled=True)
        classic = snapshot.settings.vocabulary == "classic"
        order = (CLASSIC, catalogue.encoder) if classic else (catalogue.encoder, CLASSIC)
        found = (self._gatherer.regions(catalogue, name, snapshot.rows) for name in order)
        if described := next(filter(None, found), None):
            state = snapshot.settings.tagger, described.images.tobytes(), described.wholes.tobytes()
            if not self._fitted or state != self._built_from:
                self._fitted = FittedTags(described, snapshot)
                self._built_from = state
            texts = self._gatherer.phrases(catalogue, "tags", snapshot.columns)
            usable = described.encoder == catalogue.encoder
            cosines = similarity(described.wholes, texts) if usable and texts is not None else None
            estimates = self._fitted.fit(catalogue, snapshot, cosines, pause)
            if classic and described.encoder != CLASSIC:
                lack = (
                    "The classic features need the images analysed, so embeddings are used instead."
                )
                estimates = replace(estimates, warnings=(lack,))
            return self._fitted, estimates
        words = "tag frequencies alone, until images are analysed"
        values = placed(
            snapshot.said.shape,
            snapshot.rows,
            snapshot.columns,
            _frequencies(snapshot, snapshot.columns),
        )
        return None, Estimates(snapshot.revision, values, basis=words, settled=True)


class FittedTags:
    def __init__(self, described: DescribedRegions, snapshot: Snapshot) -> None:
        self._encoder = described.encoder
        self._images = described.images
        self._owners = described.owners
        tagger = snapshot.settings.tagger
        regions = region_features(described, tagger != "plsa-words")
        self._suggester = Suggester(regions, tagger)
        likeness = likeness_of(regions.wholes)
        self._likeness = likeness.spread(self._images)
        self._scatter = (
            partial(Scattered, regions.wholes, likeness.kinds) if tagger == "auto" else None
        )
        self._scattered: Scattered | None = None
        self._hints: Floats | None = None
        self._columns = snapshot.columns

    def fit(
        self, catalogue: Catalogue, snapshot: Snapshot, cosines: Floats | None, pause: Pause
    ) -> Estimates:
        self._catalogue = catalogue
        columns = snapshot.columns
        answers = snapshot.answers[np.ix_(self._images, columns)]
        scattered = self._scatter(answers, pause) if self._scatter else None
        confidences = self._suggester.fit(answers, self._pins(snapshot, columns), pause)
        self._columns = columns
        self._scattered = scattered
        self._hints = (
            None if cosines is None else standardised(cosines, np.ones(len(cosines), bool))
        )
        return self._estimates(snapshot, confidences, settled=True)

    def catch_up(self, snapshot: Snapshot) -> Estimates:
        self._columns = with_new_columns(self._columns, snapshot)
        answers = snapshot.answers[np.ix_(self._images, self._columns)]
        confidences = self._suggester.refit(answers, self._pins(snapshot, self._columns))
        return self._estimates(snapshot, confidences, settled=False)

    def _pins(self, snapshot: Snapshot, columns: Ints) -> Ints:
        """Rows of (region, column) for the regions that lie mostly under a pin's mask."""
        pins = []
        for image, tag, shape in snapshot.pins:
            regions = np.flatnonzero(self._images[self._owners] == image)
            if not len(regions) or tag not in columns:
                continue
            found = Cache(self._catalogue.cache).region_map(self._catalogue.paths[image])
            if self._encoder != OWN_VECTORS and found is not None:
                mask = Image.fromarray(decode_mask(shape)).resize(found.shape[::-1])
                inside = np.bincount(found[found >= 0], np.asarray(mask)[found >= 0])
                regions = regions[inside > np.bincount(found[found >= 0]) / 2]
            pins += [(region, np.flatnonzero(columns == tag)[0]) for region in regions]
        return np.array(pins, np.int64).reshape(-1, 2)

    def _estimates(self, snapshot: Snapshot, confidences: Floats, settled: bool) -> Estimates:
        rows = snapshot.rows
        columns = self._columns
        answers = snapshot.answers[np.ix_(self._images, columns)]
        if self._scattered:
            confidences = self._scattered.mixed(answers, confidences)
        if self._hints is not None:
            confidences = hinted_tags(confidences, padded(self._hints, answers.shape, 0), answers)
        values = placed(snapshot.said.shape, self._images, columns, checked(confidences, answers))
        waiting = ~np.isin(rows, self._images)
        values[np.ix_(rows[waiting], columns)] = _frequencies(snapshot, columns)[waiting]
        topics = self._suggester.topics
        evidence = np.zeros((len(topics.evidence), values.shape[1]), np.float32)
        evidence[:, columns] = topics.evidence
        words = topics.vocabulary
        support = Support(self._images[self._owners], words.words, words.weights, evidence)
        text = basis(self._encoder, len(rows) - int(waiting.sum()), len(rows), "images")
        return Estimates(
            snapshot.revision,
            values,
            support=support,
            basis=text,
            settled=settled,
            likeness=self._likeness,
        )


def _frequencies(snapshot: Snapshot, columns: Ints) -> Floats:
    """For images with no features. Never as much as a half without noes to go by."""
    answers = snapshot.answers[np.ix_(snapshot.rows, columns)]
    yeses = (answers == YES).sum(axis=0)
    noes = (answers == NO).sum(axis=0)
    rates = (yeses + 0.01) / (yeses + np.where(noes, noes, len(answers)) + 2)
    return np.where(answers == OPEN, rates, np.nan)
