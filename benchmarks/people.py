"""Simulated people. Each turns the true values of some cells into what they would say."""

from pathlib import Path

import numpy as np
import pandas

from annotator.common.arrays import Ints
from annotator.labels.fields.field_set import FieldSet


class Faultless:
    def answers(self, rows: Ints, places: Ints, truth: Ints) -> Ints:
        """`places` are those of the fields or tags."""
        return truth

    def corrects(self, rows: Ints, places: Ints, truth: Ints, guesses: Ints) -> Ints:
        """The marks that are left on a page of guesses."""
        return self.answers(rows, places, truth)


class Slipping(Faultless):
    """Now and then gives another option at random, on a second look too."""

    SHARE = 0.05

    def __init__(self, option_counts: Ints, seed: int = 0, share: float = SHARE) -> None:
        self._share = share
        self._counts = option_counts
        self._random = np.random.default_rng(seed)

    def answers(self, rows: Ints, places: Ints, truth: Ints) -> Ints:
        counts = self._counts[places]
        others = (truth + self._random.integers(1, counts)) % counts
        return np.where(self._random.random(len(truth)) < self._share, others, truth)


class Confusing(Faultless):
    """Confuses options as often as a dataset's second labelling does, and sticks to it."""

    def __init__(self, folder: Path, fields: FieldSet, truth: Ints) -> None:
        first, second = (
            pandas.read_csv(folder / name, keep_default_na=False, index_col="image")
            for name in ("table.csv", "second-opinion.csv")
        )
        random = np.random.default_rng(0)
        self._beliefs = truth.copy()
        for place, field in enumerate(fields):
            true = first.loc[second.index, field.name].map(field.value_named).to_numpy()
            said = second[field.name].map(field.value_named).to_numpy()
            for value in np.unique(true):
                own = truth[:, place] == value
                self._beliefs[own, place] = random.choice(said[true == value], own.sum())

    def answers(self, rows: Ints, places: Ints, truth: Ints) -> Ints:
        return self._beliefs[rows, places]


class Skimming(Faultless):
    """Overlooks some of the wrong guesses on a page."""

    SHARE = 0.3

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def corrects(self, rows: Ints, places: Ints, truth: Ints, guesses: Ints) -> Ints:
        return np.where(self._random.random(len(truth)) < self.SHARE, guesses, truth)
