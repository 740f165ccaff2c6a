"""Measures of a ranking against yes/no truth. Uses numpy alone, so the window may import it."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats

FEWEST = 3
"""With fewer yeses or fewer noes than this, a measure is only noise."""


class Curve(NamedTuple):
    """A precision-recall curve, with one point for each distinct score from the highest down."""

    recall: Floats
    precision: Floats
    thresholds: Floats

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def precision_recall(truth: Bools, scores: Floats) -> Curve:
    """The precision-recall curve of some scores. Needs at least one yes."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(truth[order])[ends]
    return Curve(hits / hits[-1], hits / (ends + 1), scores[order][ends])


def area_under_roc(truth: Bools, scores: Floats) -> float:
    """The chance that a yes outranks a no, with ties as half. Needs one of each."""
    noes = np.sort(scores[~truth])
    below = np.searchsorted(noes, scores[truth]) + np.searchsorted(noes, scores[truth], "right")
    return float(below.mean() / (2 * len(noes)))
