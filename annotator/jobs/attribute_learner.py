"""Runs the attribute models on a project's arrays."""

import numpy as np

from annotator.jobs.auxiliary_labels import auxiliary_labels
from annotator.jobs.catalogue import Catalogue, has_categories
from annotator.jobs.gathering import Gatherer, similarity
from annotator.jobs.messages import Snapshot
from annotator.jobs.placing import basis, placed, with_new_columns
from annotator.jobs.preparing import item_features
from annotator.jobs.ruling import obey_rules, taught
from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.edit import Vocabulary
from annotator.labels.estimates import Estimates
from annotator.labels.tables import NONE
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.likeness import likeness_of
from annotator.learn.names import category_prior, hinted_attributes, standardised
from annotator.learn.pause import Pause


class FittedAttributes:
    def __init__(
        self, gatherer: Gatherer, catalogue: Catalogue, snapshot: Snapshot, pause: Pause
    ) -> None:
        rows = self._rows = snapshot.rows
        self._columns = snapshot.columns
        described = gatherer.best_items(catalogue)
        known = described.known[rows]
        pause()
        features = item_features(described, rows)
        pause()

        def name_cosines(vocabulary: Vocabulary, terms: Ints) -> Floats | None:
            texts = gatherer.phrases(catalogue, vocabulary, terms)
            usable = known.any() and described.encoder == catalogue.encoder
            return (
                similarity(described.vectors[rows], texts) if usable and texts is not None else None
            )

        cosines = name_cosines("attributes", self._columns)
        self._hints = None if cosines is None else standardised(cosines, known)
        cosines = name_cosines("categories", np.array(list(snapshot.senses)))
        prior = None if cosines is None else category_prior(cosines, known)
        auxiliary = auxiliary_labels(gatherer, catalogue, snapshot, features, prior, pause)
        self._warnings = auxiliary.warnings
        self._categories, self._informed = auxiliary.categories, known
        categories = snapshot.categories[rows]
        likeness = likeness_of(features, categories if has_categories(categories) else None)
        self._likeness = likeness.spread(rows)
        pause()
        self._basis = "category rates alone, until images are analysed"
        if known.any():
            self._basis = basis(described.encoder, int(known.sum()), len(rows), "items")
            self._basis += f", with {auxiliary.source}" if auxiliary.source else ""
        problem = Problem(
            features,
            taught(snapshot, rows, self._columns),
            auxiliary.z,
            catalogue.item_boxes[rows],
            likeness.kinds,
            snapshot.logic.ties(snapshot.answers.shape[1])[self._columns],
        )
        self._completer = Completer(problem, snapshot.settings.method, pause)

    def catch_up(self, snapshot: Snapshot) -> Estimates:
        self._columns = with_new_columns(self._columns, snapshot)
        self._completer.refit(taught(snapshot, self._rows, self._columns))
        return self.estimates(snapshot, settled=False)

    def estimates(self, snapshot: Snapshot, settled: bool) -> Estimates:
        probabilities = self._completer.probabilities()
        if self._hints is not None:
            answers = snapshot.answers[np.ix_(self._rows, self._columns)]
            probabilities = hinted_attributes(
                probabilities, padded(self._hints, answers.shape, 0), answers
            )
        values = placed(snapshot, self._rows, self._columns, probabilities)
        obey_rules(snapshot, self._rows, values)
        suggested, sureness = self._suggestions(snapshot)
        return Estimates(
            snapshot.revision,
            values,
            suggested,
            basis=self._basis,
            settled=settled,
            warnings=self._warnings,
            likeness=self._likeness,
            sureness=sureness,
        )

    def _suggestions(self, snapshot: Snapshot) -> tuple[Ints, Floats]:
        """By item row, the likeliest category and its probability."""
        count = len(snapshot.categories)
        suggested, sureness = np.full(count, NONE), np.zeros(count, np.float32)
        rejected = snapshot.rejections[np.isin(snapshot.rejections[:, 0], self._rows)]
        rejected[:, 0] = np.searchsorted(self._rows, rejected[:, 0])
        suggested[self._rows], sureness[self._rows] = self._categories.likeliest(rejected)
        suggested[self._rows[~self._informed]] = NONE
        return suggested, sureness
