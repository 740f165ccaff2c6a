"""Datasets with some answers given at random, on which changed models are tried."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from common import mean_scores
from corel import summary
from from_nothing import from_nothing
from labeller import Labeller

from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS
from annotator.labels.records import OPEN, YES
from annotator.labels.settings import DEFAULT_ENCODER
from annotator.learn.memo import Memo
from annotator.training.item_features import ItemFeatures
from annotator.training.learner import train
from annotator.training.tags import PreparedImages

ANSWERED = 0.1
CORELS_TRAINING_SPLIT = 4500


class Result(NamedTuple):
    figure: float
    """Fields right for choices, mAP for aPascal, and F1 of five tags; all in percent."""
    loss: float
    """The mean of minus the logarithm of the chance given to the truth."""


class FieldTrial:
    """A tenth of the fields are answered, and the open ones judged.

    Where the category is the only choice, it is given, and the yes/no fields are judged by mAP.
    """

    def __init__(self, labeller: Labeller, draws: int) -> None:
        self._labeller = labeller
        self._by_precision = len(labeller.project.labels.fields.choices) <= 1
        self._draws = []
        project = labeller.project
        for draw in range(draws):
            given = np.random.default_rng(draw).random(labeller.truth.shape) < ANSWERED
            if self._by_precision:
                given[:, 0] = True
            cells = np.indices(given.shape).reshape(2, -1)
            labeller.give(*cells, np.where(given, labeller.truth, OPEN).ravel())
            snapshot = project.snapshot(labeller.what)
            self._draws.append((replace(snapshot, said=snapshot.said.copy(order="F")), ~given))
        labeller.give(*cells, np.full(given.size, OPEN))
        self.items = ItemFeatures.of(labeller.features, snapshot)

    def run(self) -> Result:
        labeller = self._labeller
        truth = labeller.truth
        results = []
        for snapshot, hidden in self._draws:
            with patch.object(ItemFeatures, "of", return_value=self.items):
                labeller.estimates = train(labeller.features, snapshot)[1]
            cells = labeller.cells()
            chances = [cells.chances(place) for place in range(truth.shape[1])]
            rows = np.arange(len(truth))
            right = np.stack([c[rows, t] for c, t in zip(chances, truth.T, strict=True)], axis=1)
            figure = 100 * np.mean((cells.completed == truth)[hidden])
            if self._by_precision:
                plain = cells.yes_no()[0]
                yes = cells.shown_chance[:, plain]
                figure = mean_scores(truth[:, plain], yes, hidden[:, plain])[0]
            results.append([figure, -np.log(right[hidden] + 1e-6).mean()])
        return Result(*np.mean(results, axis=0))


class TagTrial:
    """A tenth of the images have their tags typed, and the others are judged."""

    def __init__(self, labeller: Labeller, draws: int) -> None:
        project = labeller.project
        self._features = labeller.features
        self._truth = labeller.truth[:CORELS_TRAINING_SPLIT] == YES
        if labeller.what.has_items:
            counts = labeller.option_counts()
            options = (
                np.eye(n, dtype=bool)[v] for n, v in zip(counts, labeller.truth.T, strict=True)
            )
            self._truth = np.hstack(list(options))
            project.edit(operations.add_terms, TAGS, [f"tag {n}" for n in range(counts.sum())])
        self._snapshot = project.snapshot(TAGS)
        # Mining regions takes most of the time, so each draw keeps what it has mined.
        self._mined = [Memo() for _ in range(draws)]
        described = self._features.regions(DEFAULT_ENCODER, self._snapshot.rows)
        details = self._features.image_details(described.images)
        self.prepared = PreparedImages.of(described, "auto", details)

    def run(self) -> Result:
        results = []
        for draw, mined in enumerate(self._mined):
            self.prepared.suggester._ssplsa._mined = mined
            tagged = np.random.default_rng(draw).random(len(self._truth)) < ANSWERED
            said = np.full_like(self._snapshot.said, OPEN)
            said[: len(tagged)][self._truth & tagged[:, None]] = YES
            with patch.object(PreparedImages, "of", return_value=self.prepared):
                estimates = train(self._features, replace(self._snapshot, said=said))[1]
            chances = estimates.values[: len(tagged)][~tagged]
            truth = self._truth[~tagged]
            right = np.where(truth, chances, 1 - chances)
            results.append([summary(truth, chances)[2], -np.log(right + 1e-6).mean()])
        return Result(*np.mean(results, axis=0))


@contextmanager
def trial(data: Path, title: str, draws: int) -> Iterator[FieldTrial | TagTrial]:
    """A title is a dataset's name, with " tags" after it to take its options as tags."""
    name = title.removesuffix(" tags")
    with from_nothing(data, name, encoder="" if name == "apascal" else DEFAULT_ENCODER) as labeller:
        yield (FieldTrial if name == title else TagTrial)(labeller, draws)
