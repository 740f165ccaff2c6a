"""Answers are given at random, and the open cells are judged. Each draw is a seed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from labeller import Labeller
from measures import mean_scores, summary
from protocol import add_schema, from_nothing

from annotator.common.arrays import Bools, Floats, Ints
from annotator.features.feature_set import FeatureSet
from annotator.labels.kinds import TAGS
from annotator.labels.records import YES
from annotator.labels.settings import QUICK_ENCODER

ANSWERED = 0.1
CORELS_TRAINING_SPLIT = 4500


def hidden_at_random(labeller: Labeller, share: float, draw: int) -> Bools:
    """Leave a random share of the cells answered, and return the others."""
    chosen = np.random.default_rng(draw).random(labeller.truth.shape) < share
    labeller.answer_only(chosen)
    return ~chosen & ~labeller.given


def right_on_other_items(labeller: Labeller, count: int, draw: int) -> Floats:
    """Leave some random items answered in full. By field, the percentage right on the others."""
    order = np.random.default_rng(draw).permutation(len(labeller.truth))
    chosen = np.zeros(labeller.truth.shape, bool)
    chosen[order[:count]] = True
    labeller.answer_only(chosen)
    return 100 * (labeller.cells().completed == labeller.truth)[order[count:]].mean(axis=0)


def yes_no_ranking(labeller: Labeller, judged: Bools) -> tuple[Ints, Floats, Bools]:
    """For the yes/no fields: the truth, the chances of yes, and which cells are judged."""
    plain = labeller.option_counts() == 2
    return labeller.truth[:, plain], labeller.cells().shown_chance[:, plain], judged[:, plain]


def without_aspects() -> AbstractContextManager[object]:
    """While it lasts, the models get the encoder's last layer alone."""
    return patch.multiple(FeatureSet, details=lambda *_: None, image_details=lambda *_: None)


class Result(NamedTuple):
    figure: float
    """Fields right for choices, mAP for aPascal, and F1 of five tags; all in percent."""
    loss: float
    """The mean of minus the logarithm of the chance given to the truth."""


@dataclass
class FieldTrial:
    """A tenth of the fields are answered. Where the category is given, the figure is mAP."""

    labeller: Labeller
    draws: int

    def run(self) -> Result:
        return Result(*np.mean([self._draw(draw) for draw in range(self.draws)], axis=0))

    def _draw(self, draw: int) -> tuple[float, float]:
        labeller = self.labeller
        truth = labeller.truth
        hidden = hidden_at_random(labeller, ANSWERED, draw)
        cells = labeller.cells()
        rows = np.arange(len(truth))
        right = np.stack([cells.chances(p)[rows, own] for p, own in enumerate(truth.T)], axis=1)
        figure = 100 * np.mean((cells.completed == truth)[hidden])
        if labeller.given.any():
            figure = mean_scores(*yes_no_ranking(labeller, hidden))[0]
        return figure, -np.log(right[hidden] + 1e-6).mean()


class TagTrial(FieldTrial):
    """A tenth of the images have their tags typed, and the others are judged."""

    def _draw(self, draw: int) -> tuple[float, float]:
        labeller = self.labeller
        truth = labeller.truth[:CORELS_TRAINING_SPLIT] == YES
        tagged = np.random.default_rng(draw).random(len(truth)) < ANSWERED
        chosen = np.zeros(labeller.truth.shape, bool)
        chosen[np.flatnonzero(tagged)] = True
        labeller.answer_only(chosen, tags_typed=True)
        chances = labeller.cells().shown_chance[: len(truth)][~tagged]
        right = np.where(truth[~tagged], chances, 1 - chances)
        return summary(truth[~tagged], chances)[2], -np.log(right + 1e-6).mean()


def _with_options_as_tags(labeller: Labeller) -> Labeller:
    pairs = zip(labeller.option_counts(), labeller.truth.T, strict=True)
    truth = np.hstack([np.eye(count, dtype=np.int8)[values] for count, values in pairs])
    names = [f"tag {number}" for number in range(truth.shape[1])]
    add_schema(labeller.project, {"fields": {}, "tags": names})
    return Labeller(labeller.project, truth, TAGS)


@contextmanager
def trial(data: Path, title: str, draws: int) -> Iterator[FieldTrial]:
    """A title is a dataset's name, with " tags" after it to take its options as tags."""
    name = title.removesuffix(" tags")
    encoder = "" if name == "apascal" else QUICK_ENCODER
    categories = "given" if name == "apascal" else "asked"
    with from_nothing(data, name, encoder=encoder, categories=categories) as labeller:
        if name == title:
            yield FieldTrial(labeller, draws)
        else:
            is_of_fields = labeller.what.has_items
            yield TagTrial(_with_options_as_tags(labeller) if is_of_fields else labeller, draws)
