"""Runs the attribute models on a project's arrays."""

import numpy as np

from annotator.jobs.auxiliary_labels import auxiliary_labels
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.gathering import Gatherer, similarity
from annotator.jobs.messages import Snapshot
from annotator.jobs.placing import basis, placed, with_new_columns
from annotator.jobs.preparing import item_features
from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.edit import Vocabulary
from annotator.labels.estimates import Estimates
from annotator.labels.tables import NONE
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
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

        def likeness(vocabulary: Vocabulary, terms: Ints) -> Floats | None:
            texts = gatherer.phrases(catalogue, vocabulary, terms)
            usable = known.any() and described.encoder == catalogue.encoder
            return (
                similarity(described.vectors[rows], texts) if usable and texts is not None else None
            )

        cosines = likeness("attributes", self._columns)
        self._hints = None if cosines is None else standardised(cosines, known)
        cosines = likeness("categories", np.array(list(snapshot.senses)))
        prior = None if cosines is None else category_prior(cosines, known)
        auxiliary = auxiliary_labels(gatherer, catalogue, snapshot, features, prior, pause)
        self._warnings = auxiliary.warnings
        self._suggested = np.full(len(snapshot.categories), NONE)
        self._suggested[rows] = auxiliary.likeliest
        self._basis = "category rates alone, until images are analysed"
        if known.any():
            self._basis = basis(described.encoder, int(known.sum()), len(rows), "items")
            self._basis += f", with {auxiliary.source}" if auxiliary.source else ""
        answers = snapshot.answers[np.ix_(rows, self._columns)]
        problem = Problem(features, answers, auxiliary.z, catalogue.item_boxes[rows])
        self._completer = Completer(problem, snapshot.settings.method, pause)

    def catch_up(self, snapshot: Snapshot) -> Estimates:
        self._columns = with_new_columns(self._columns, snapshot)
        self._completer.refit(snapshot.answers[np.ix_(self._rows, self._columns)])
        return self.estimates(snapshot, settled=False)

    def estimates(self, snapshot: Snapshot, settled: bool) -> Estimates:
        probabilities = self._completer.probabilities()
        if self._hints is not None:
            answers = snapshot.answers[np.ix_(self._rows, self._columns)]
            probabilities = hinted_attributes(
                probabilities, padded(self._hints, answers.shape, 0), answers
            )
        values = placed(snapshot, self._rows, self._columns, probabilities)
        return Estimates(
            snapshot.revision, values, self._suggested, None, self._basis, settled, self._warnings
        )
