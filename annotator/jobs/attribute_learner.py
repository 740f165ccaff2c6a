"""Runs the attribute models on a project's arrays."""

import numpy as np

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.gathering import Gatherer
from annotator.jobs.messages import Snapshot
from annotator.jobs.placing import basis, placed, with_new_columns
from annotator.jobs.preparing import item_features
from annotator.labels.estimates import Estimates
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import from_categories
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.pause import Pause


class FittedAttributes:
    def __init__(
        self, gatherer: Gatherer, catalogue: Catalogue, snapshot: Snapshot, pause: Pause
    ) -> None:
        rows, self._columns = snapshot.rows, snapshot.columns
        self._rows = rows
        described = gatherer.best_items(catalogue)
        known = described.known[rows]
        pause()
        features = item_features(described, rows)
        pause()
        auxiliary, likeliest = from_categories(features, snapshot.categories[rows])
        self._suggested = np.full(len(snapshot.categories), NONE)
        self._suggested[rows] = likeliest
        self._basis = "category rates alone, until images are analysed"
        if features.size:
            self._basis = basis(described.encoder, int(known.sum()), len(rows), "items")
        answers = snapshot.answers[np.ix_(rows, self._columns)]
        problem = Problem(features, answers, auxiliary, catalogue.item_boxes[rows])
        self._completer = Completer(problem, snapshot.settings.method, pause)

    def catch_up(self, snapshot: Snapshot) -> Estimates:
        self._columns = with_new_columns(self._columns, snapshot)
        self._completer.refit(snapshot.answers[np.ix_(self._rows, self._columns)])
        return self.estimates(snapshot, settled=False)

    def estimates(self, snapshot: Snapshot, settled: bool) -> Estimates:
        values = placed(snapshot, self._rows, self._columns, self._completer.probabilities())
        return Estimates(snapshot.revision, values, self._suggested, None, self._basis, settled)
